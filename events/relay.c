#include "events/relay.h"

#include <sched.h>
#include <string.h>

#include "core/memory.h"
#include "core/threads.h"
#include "core/vec.h"
#include "events/narrowing.h"

enum {
	CHUNK_BYTES = 128 << 10,
	CHUNKS = 32,
	CHUNKS_TO_WAKE = 6, // since waking a thread costs as much as filling one
	EVENTS_BEFORE_START = 2000,
	FETCHED_AHEAD = 2048,
	QUESTION = EVENT_COUNT + 1,
};

/** Its accesses, or its columns and their lists, follow it. The lists are narrowed. */
struct parcel {
	uint32_t kind, bytes;
	union {
		struct event event;
		struct question {
			uint32_t site;
			enum apartness answer;
			struct question *earlier; // in the chunk
		} question;
	};
};

struct chunk {
	char *end;
	struct question *questions;
	_Alignas(struct parcel) char bytes[CHUNK_BYTES];
};

struct relay {
	struct event_sink sink; // first
	struct event_sink *next;
	apartness_query *ask;
	void *context;

	// The producer's:
	struct chunk *chunks, *open; // the second is NULL unless the thread runs
	uint64_t events, answered;   // the second counts chunks
	bool is_stopped;
	VEC(struct known_site {
		uint8_t apartness;
		bool is_asked;
	}) sites;
	pthread_t thread;

	atomic_uint_fast64_t filled, passed; // chunks
	_Atomic(struct ph_error *) error;    // that the producer has not had yet
	bool has_failed;
	uint64_t *widened;    // for the parcel that is being passed
	pthread_mutex_t turn; // to call the next sink
	pthread_mutex_t lock; // of the rest
	pthread_cond_t woken;
	bool is_asleep, is_over;
};

static bool shares_list(const struct event_run *run, uint32_t at)
{
	return at && run->columns[at].listed == run->columns[at - 1].listed &&
	       run->columns[at].stride == run->columns[at - 1].stride;
}

/** The parcel's columns still point to the producer's lists, which tells which of them have or share one. */
static void widen_run(struct event_run *run, struct run_column *columns, uint64_t *list)
{
	const char *narrowed = (const char *)(run->columns + run->column_count);
	for (uint32_t at = 0; at < run->column_count; at++) {
		columns[at] = run->columns[at];
		if (!columns[at].listed)
			continue;
		columns[at].stride = 1;
		columns[at].listed = shares_list(run, at) ? columns[at - 1].listed : list;
		if (columns[at].listed == list) {
			narrowed += list_widen(list, narrowed, run->iterations);
			list += run->iterations;
		}
	}
	run->columns = columns;
}

static void pass_parcel(struct relay *relay, struct parcel *parcel)
{
	if (parcel->kind == QUESTION) {
		parcel->question.answer = relay->ask(relay->context, parcel->question.site);
		return;
	}
	struct event event = parcel->event;
	struct run_column columns[RUN_MAX_COLUMNS];
	if (event.kind == EVENT_RUN)
		widen_run(&event.run, columns, relay->widened);
	struct ph_error *err = relay->has_failed ? NULL : relay->next->accept(relay->next, &event);
	if (ph_unlikely(err)) {
		relay->has_failed = true;
		relay->error = err;
	}
}

/** Passes one more chunk on, unless `count` have been by then. */
static void pass_chunk(struct relay *relay, uint64_t count)
{
	pthread_mutex_lock(&relay->turn);
	if (relay->passed < count) {
		struct chunk *chunk = &relay->chunks[relay->passed % CHUNKS];
		for (char *at = chunk->bytes, *end = chunk->end; at < end;
		     at += ((struct parcel *)at)->bytes) {
			__builtin_prefetch(at + FETCHED_AHEAD);
			__builtin_prefetch(at + FETCHED_AHEAD + CACHE_LINE_BYTES);
			pass_parcel(relay, (struct parcel *)at);
		}
		relay->passed++;
	}
	pthread_mutex_unlock(&relay->turn);
}

/** False when it is over. */
static bool await_chunks(struct relay *relay)
{
	pthread_mutex_lock(&relay->lock);
	while ((relay->is_asleep = !relay->is_over && relay->passed == relay->filled))
		pthread_cond_wait(&relay->woken, &relay->lock);
	bool goes_on = !relay->is_over;
	pthread_mutex_unlock(&relay->lock);
	return goes_on;
}

static void *run_thread(void *context)
{
	struct relay *relay = context;
	while (relay->passed < relay->filled || await_chunks(relay))
		pass_chunk(relay, relay->filled);
	return NULL;
}

static void wake(struct relay *relay, bool is_over)
{
	pthread_mutex_lock(&relay->lock);
	relay->is_over = is_over;
	bool was_asleep = relay->is_asleep;
	relay->is_asleep = false;
	pthread_mutex_unlock(&relay->lock);
	if (was_asleep)
		pthread_cond_signal(&relay->woken);
}

static void take_answers(struct relay *relay)
{
	for (; relay->answered < relay->passed; relay->answered++)
		for (const struct question *each = relay->chunks[relay->answered % CHUNKS].questions; each;
		     each = each->earlier)
			relay->sites.items[each->site] = (struct known_site){ each->answer, false };
}

static void open_chunk(struct relay *relay)
{
	relay->open = &relay->chunks[relay->filled % CHUNKS];
	relay->open->end = relay->open->bytes;
	relay->open->questions = NULL;
}

/** Returns when no more than `waiting` chunks do. */
static void hand_over(struct relay *relay, uint64_t waiting)
{
	relay->filled += relay->open->end != relay->open->bytes;
	uint64_t filled = relay->filled;
	if (waiting && filled - relay->passed >= CHUNKS_TO_WAKE)
		wake(relay, false);
	while (filled - relay->passed > waiting)
		pass_chunk(relay, filled - waiting);
	take_answers(relay);
	open_chunk(relay);
}

void relay_drain(struct relay *relay)
{
	if (relay->open)
		hand_over(relay, 0);
}

static void start(struct relay *relay)
{
	cpu_set_t cores;
	if (relay->is_stopped || sched_getaffinity(0, sizeof(cores), &cores) != 0 || CPU_COUNT(&cores) == 1)
		return;
	relay->chunks = ph_calloc(CHUNKS, sizeof(*relay->chunks));
	relay->widened = ph_calloc(1, CHUNK_BYTES);
	struct ph_error *err = quiet_thread_start(&relay->thread, run_thread, relay);
	if (!err)
		open_chunk(relay);
	ph_error_free(err);
}

void relay_stop(struct relay *relay)
{
	relay->is_stopped = true;
	if (!relay->open)
		return;
	relay_drain(relay);
	wake(relay, true);
	pthread_join(relay->thread, NULL);
	relay->open = NULL;
}

/** With room for `most` bytes after it. Call end_parcel when it is filled. */
static inline struct parcel *begin_parcel(struct relay *relay, unsigned kind, size_t most)
{
	if (ph_unlikely(relay->open->end + sizeof(struct parcel) + most > relay->open->bytes + CHUNK_BYTES))
		hand_over(relay, CHUNKS - 1);
	struct parcel *parcel = (struct parcel *)relay->open->end;
	parcel->kind = kind;
	return parcel;
}

static inline void end_parcel(struct relay *relay, struct parcel *parcel, size_t more)
{
	relay->open->end += parcel->bytes = sizeof(*parcel) + more;
	// The other thread has last had those lines.
	for (size_t at = 0; at < ph_min(sizeof(*parcel) + more, FETCHED_AHEAD); at += CACHE_LINE_BYTES)
		__asm__ volatile("prefetchw %0" : : "m"(relay->open->end[FETCHED_AHEAD - at]));
}

static size_t bytes_of_run(const struct event_run *run)
{
	size_t bytes = run->column_count * sizeof(*run->columns);
	for (uint32_t at = 0; at < run->column_count; at++)
		if (run->columns[at].listed && !shares_list(run, at))
			bytes += NARROWED_HEAD + ph_min(run->iterations, CHUNK_BYTES) * sizeof(uint64_t);
	return bytes;
}

/** Returns its bytes. */
static size_t copy_run(const struct event_run *run, char *into)
{
	size_t bytes = run->column_count * sizeof(*run->columns);
	memcpy(into, run->columns, bytes);
	for (uint32_t at = 0; at < run->column_count; at++)
		if (run->columns[at].listed && !shares_list(run, at))
			bytes += list_narrow(into + bytes, run->columns[at].listed, run->columns[at].stride,
			                     run->iterations);
	return bytes;
}

/** At most, for what it points to; or more than a chunk holds, if that is text. */
static size_t bytes_beside(const struct event *event)
{
	switch (event->kind) {
	case EVENT_ACCESSES:
		return event->accesses.count * sizeof(struct access);
	case EVENT_RUN:
		return bytes_of_run(&event->run);
	case EVENT_BIRTH:
	case EVENT_DEATH:
	case EVENT_THREAD:
	case EVENT_RANGE:
	case EVENT_RESIZE:
	case EVENT_EDIT:
	case EVENT_COUNT:
		return 0;
	default:
		return CHUNK_BYTES;
	}
}

static struct ph_error *take_error(struct relay *relay)
{
	return ph_unlikely(atomic_load_explicit(&relay->error, memory_order_relaxed))
	               ? atomic_exchange(&relay->error, NULL)
	               : NULL;
}

static struct ph_error *accept_event(struct event_sink *sink, const struct event *event)
{
	struct relay *relay = (struct relay *)sink;
	if (!relay->open && (event->kind == EVENT_ACCESSES || event->kind == EVENT_RUN) &&
	    ++relay->events == EVENTS_BEFORE_START)
		start(relay);
	size_t bytes = relay->open ? bytes_beside(event) : CHUNK_BYTES;
	if (bytes > CHUNK_BYTES - sizeof(struct parcel)) {
		relay_drain(relay);
		struct ph_error *err = take_error(relay);
		return err && event->kind != EVENT_END
		               ? err
		               : ph_error_first(err, relay->next->accept(relay->next, event));
	}
	struct parcel *parcel = begin_parcel(relay, event->kind, bytes);
	parcel->event = *event;
	if (event->kind == EVENT_ACCESSES) {
		parcel->event.accesses.items = memcpy(parcel + 1, event->accesses.items, bytes);
	} else if (event->kind == EVENT_RUN) {
		bytes = copy_run(&event->run, (char *)(parcel + 1));
		parcel->event.run.columns = (const struct run_column *)(parcel + 1);
	}
	end_parcel(relay, parcel, bytes);
	return take_error(relay);
}

enum apartness relay_apartness(void *context, uint32_t site)
{
	struct relay *relay = context;
	while (site >= relay->sites.count)
		vec_push(&relay->sites, (struct known_site){ .apartness = APART_NOT });
	if (!relay->open)
		relay->sites.items[site].apartness = relay->ask(relay->context, site);
	else if (!relay->sites.items[site].is_asked && relay->sites.items[site].apartness < APART_MIXED) {
		struct parcel *parcel = begin_parcel(relay, QUESTION, 0);
		parcel->question = (struct question){ site, APART_NOT, relay->open->questions };
		relay->open->questions = &parcel->question;
		end_parcel(relay, parcel, 0);
		relay->sites.items[site].is_asked = true;
	}
	return relay->sites.items[site].apartness;
}

struct relay *relay_create(struct event_sink *next, apartness_query *ask, void *context)
{
	struct relay *relay = ph_new(struct relay);
	*relay = (struct relay){ { accept_event },
		                 next,
		                 ask,
		                 context,
		                 .turn = PTHREAD_MUTEX_INITIALIZER,
		                 .lock = PTHREAD_MUTEX_INITIALIZER,
		                 .woken = PTHREAD_COND_INITIALIZER };
	return relay;
}

struct event_sink *relay_sink(struct relay *relay)
{
	return &relay->sink;
}

void relay_destroy(struct relay *relay)
{
	relay_stop(relay);
	ph_error_free(take_error(relay));
	vec_free(&relay->sites);
	free(relay->chunks);
	free(relay->widened);
	free(relay);
}
