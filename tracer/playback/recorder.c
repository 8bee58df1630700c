#include "tracer/playback/recorder.h"

#include "tracer/process/fixed_layout.h"

/** Higher writers are serials. Nothing depends on the leftovers in a dead frame. */
enum { WRITER_UNSEEN, WRITER_DEAD_FRAME, WRITER_FIRST };

#define DEEPEST_STACK (UINT64_C(1) << 40)

/** A comma inside a template's arguments is part of the name. */
static size_t name_length(const char *names)
{
	size_t length = 0;
	for (int depth = 0; names[length] && (names[length] != ',' || depth > 0); length++)
		depth += (names[length] == '<') - (names[length] == '>');
	return length;
}

struct recorder *recorder_create(const char *names, uint64_t stack_limit)
{
	struct recorder *recorder = ph_new(struct recorder);
	do {
		names += strspn(names, " ");
		size_t length = name_length(names);
		vec_push(&recorder->names, ph_format("%.*s", (int)length, names));
		names += length;
	} while (*names++);
	recorder->first_wary = NEVER;
	recorder->playback.stack_limit = stack_limit;
	recorder->playback.lowest_frame = STACK_TOP - 1;
	recorder->stack_floor = STACK_TOP - ph_min(stack_limit, DEEPEST_STACK);
	return recorder;
}

void recorder_destroy(struct recorder *recorder)
{
	vec_each(name, &recorder->names)
		free(*name);
	vec_each(fragment, &recorder->opened) {
		play_inputs_free(&(*fragment)->inputs);
		vec_free(&(*fragment)->writes);
		free(*fragment);
	}
	vec_free(&recorder->names);
	vec_free(&recorder->places);
	vec_free(&recorder->opened);
	vec_free(&recorder->closed);
	vec_free(&recorder->strands);
	vec_free(&recorder->read);
	vec_free(&recorder->written);
	u64_map_free(&recorder->entries.functions, NULL);
	u64_map_free(&recorder->entries.streams, NULL);
	u64_map_free(&recorder->heap_sizes, NULL);
	writers_free(&recorder->writers);
	playback_free(&recorder->playback);
	free(recorder);
}

static void open_fragment(struct strand *strand, uint32_t thread, uint32_t function)
{
	strand->serial = strand->recorder->opened.count;
	strand->open = *vec_push(&strand->recorder->opened, ph_new(struct recorded_fragment));
	*strand->open =
		(struct recorded_fragment){ .id = STILL_OPEN, .function = function, .thread = thread };
}

static void close_fragment(struct strand *strand)
{
	struct recorded_fragment *fragment = strand->open;
	fragment->id = strand->recorder->closed.count;
	fragment->accesses = strand->accesses;
	strand->accesses = 0;
	vec_push(&strand->recorder->closed, fragment);
	vec_each(input, &fragment->inputs)
		extents_normalise(&input->bytes);
	extents_normalise(&fragment->writes);
	u64_map_free(&strand->inputs, NULL);
}

struct strand *strand_create(struct recorder *recorder, const struct address_space *space)
{
	if (space != recorder->space)
		return NULL;
	struct strand *strand = ph_new(struct strand);
	strand->recorder = recorder;
	open_fragment(strand, recorder->strands.count, BETWEEN_CALLS);
	return *vec_push(&recorder->strands, strand);
}

void strand_destroy(struct strand *strand)
{
	if (!strand)
		return;
	struct recorder *recorder = strand->recorder;
	if (strand_is_in_call(strand))
		strand_obstruct(strand, "never returns");
	strand_settle(strand);
	close_fragment(strand);
	recorder->strands.items[strand->open->thread] = NULL;
	bool is_last = true;
	vec_each(other, &recorder->strands)
		is_last &= !*other;
	if (is_last)
		recorder->space = NULL;
	marks_free(&strand->marks);
	free(strand);
}

/** Another thread's code between calls ends where it is first needed. A call cannot be cut in two. */
static bool close_producer(struct recorder *recorder, const struct recorded_fragment *producer)
{
	struct strand *other = recorder->strands.items[producer->thread];
	if (strand_is_in_call(other)) {
		recorder->has_overlaps = true;
		return false;
	}
	close_fragment(other);
	open_fragment(other, producer->thread, BETWEEN_CALLS);
	return true;
}

static void add_input(struct strand *strand, uint32_t serial, struct extent range)
{
	struct recorded_fragment *consumer = strand->open, *producer = strand->recorder->opened.items[serial];
	if (producer == consumer || (fragment_is_pinned(producer) && fragment_is_pinned(consumer)) ||
	    (producer->id == STILL_OPEN && !close_producer(strand->recorder, producer)))
		return;
	uintptr_t place = (uintptr_t)u64_map_get(&strand->inputs, serial);
	if (!place) {
		vec_push(&consumer->inputs, (struct play_input){ .producer = producer->id });
		u64_map_put(&strand->inputs, serial, (void *)(place = consumer->inputs.count));
	}
	extents_add(&consumer->inputs.items[place - 1].bytes, range.begin, range.end);
}

bool recorder_is_constant(const struct recorder *recorder, uint64_t address)
{
	const struct placed_image *placed = address_space_image_at(recorder->space, address);
	const struct module_info *info = placed ? module_info(placed->image->module) : NULL;
	for (size_t at = 0; info && at < info->segment_count; at++)
		if (address - placed->bias - info->segments[at].address < info->segments[at].size)
			return !info->segments[at].writable;
	return false;
}

static void resolve_read(struct strand *strand, struct extent range)
{
	struct recorder *recorder = strand->recorder;
	for (struct extent run = range; run.begin < range.end; run.begin = run.end) {
		uint32_t writer =
			writers_run(&recorder->writers, (struct extent){ run.begin, range.end }, &run.end);
		if (writer == WRITER_UNSEEN && strand_is_in_call(strand) &&
		    !recorder_is_constant(recorder, run.begin))
			writers_set(&recorder->writers, run, writer = WRITER_FIRST + recorder->latest_mapper);
		if (writer >= WRITER_FIRST)
			add_input(strand, writer - WRITER_FIRST, run);
	}
}

/** Takes the call's own frames off the front of `range`, and declares them dead. */
static void drop_own_frames(struct strand *strand, struct extent *range, bool is_written)
{
	struct recorder *recorder = strand->recorder;
	if (!strand_is_in_call(strand) || range->begin < recorder->stack_floor ||
	    range->begin >= strand->open->stack)
		return;
	struct extent frames = { range->begin, ph_min(range->end, strand->open->stack) };
	recorder->playback.lowest_frame = ph_min(recorder->playback.lowest_frame, frames.begin);
	if (is_written)
		writers_set(&recorder->writers, frames, WRITER_DEAD_FRAME);
	range->begin = frames.end;
}

void strand_settle(struct strand *strand)
{
	struct recorder *recorder = strand->recorder;
	recorder->read.count = recorder->written.count = 0;
	marks_take(&strand->marks, &recorder->read, &recorder->written);
	vec_each(range, &recorder->read) {
		drop_own_frames(strand, range, false);
		resolve_read(strand, *range);
	}
	vec_each(range, &recorder->written) {
		drop_own_frames(strand, range, true);
		writers_set(&recorder->writers, *range, WRITER_FIRST + strand->serial);
		if (strand_is_in_call(strand))
			extents_add(&strand->open->writes, range->begin, range->end);
	}
}

struct recorded_fragment *strand_next(struct strand *strand, uint32_t function)
{
	strand_settle(strand);
	close_fragment(strand);
	strand->dead_below = strand->open->stack >= strand->recorder->stack_floor ? strand->open->stack : 0;
	open_fragment(strand, strand->open->thread, function);
	if (strand->serial > strand->recorder->first_wary)
		strand_gather(strand);
	return strand->open;
}

void strand_forget(struct strand *strand, struct extent range)
{
	strand_settle(strand);
	writers_set(&strand->recorder->writers, range, WRITER_UNSEEN);
	if (!strand_is_in_call(strand))
		strand->recorder->latest_mapper = strand->serial;
}

void strand_pop_frames(struct strand *strand, uint64_t sp)
{
	if (!strand->dead_below || sp <= strand->dead_below || sp > STACK_TOP)
		return;
	strand_settle(strand);
	writers_set(&strand->recorder->writers, (struct extent){ strand->dead_below, sp }, WRITER_DEAD_FRAME);
	strand->dead_below = sp;
}

static void gather_writes(struct strand *strand, uint32_t serial)
{
	const struct recorder *recorder = strand->recorder;
	vec_each(range, &recorder->opened.items[serial]->writes)
		for (struct extent run = *range; run.begin < range->end; run.begin = run.end)
			if (writers_run(&recorder->writers, (struct extent){ run.begin, range->end },
			                &run.end) == WRITER_FIRST + serial)
				add_input(strand, serial, run);
}

void strand_gather(struct strand *strand)
{
	struct recorder *recorder = strand->recorder;
	if (strand_is_in_call(strand) || recorder->is_threaded) // neither can be played
		return;
	strand_settle(strand);
	while (recorder->gathered < recorder->closed.count) // with one thread, ids are serials
		gather_writes(strand, recorder->gathered++);
	recorder->latest_mapper = strand->serial;
}

void strand_grow_wary(struct strand *strand)
{
	strand->recorder->first_wary = ph_min(strand->recorder->first_wary, strand->serial);
}

void strand_obstruct(struct strand *strand, const char *deed)
{
	struct playback *playback = &strand->recorder->playback;
	playback_obstruct(playback, "a call of %s %s", playback->functions.items[strand->open->function].name,
	                  deed);
}
