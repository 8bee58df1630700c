// Plays several traces back as one. Each file's ids are moved past those of the files before it.
#include "core/vec.h"
#include "events/file/trace_file.h"

struct merger {
	struct event_sink sink; // first
	struct event_sink *next;
	uint32_t first_site, first_object, first_thread; // of the file at hand
	uint32_t sites, objects, threads;                // in all
	VEC(bool) alive;                                 // by instance, whose ids each file may use again
	VEC(struct access) accesses;
	bool started, has_ended;
	struct event_end end;
};

static void end_file(struct merger *merger, const struct event_end *end)
{
	// The first run that did not end well speaks for all.
	if (merger->end.how == ENDING_EXITED && !merger->end.code)
		merger->end.how = end->how, merger->end.code = end->code;
	merger->end.nanoseconds += end->nanoseconds;
}

static void move_accesses(struct merger *merger, struct event_accesses *batch)
{
	merger->accesses.count = 0;
	for (uint32_t at = 0; at < batch->count; at++)
		vec_push(&merger->accesses, batch->items[at])->site += merger->first_site;
	batch->items = merger->accesses.items;
}

static void note_birth(struct merger *merger, struct event_birth *birth)
{
	birth->object += merger->first_object;
	if (birth->instance == merger->alive.count)
		vec_push(&merger->alive, true);
	merger->alive.items[birth->instance] = true;
}

static struct ph_error *accept_event(struct event_sink *sink, const struct event *given)
{
	struct merger *merger = (struct merger *)sink;
	struct event event = *given;
	struct run_column columns[RUN_MAX_COLUMNS];
	switch (event.kind) {
	case EVENT_START:
		if (merger->started)
			return NULL;
		merger->started = true;
		break;
	case EVENT_END:
		merger->has_ended = true;
		end_file(merger, &event.end);
		return NULL;
	case EVENT_SITE:
		event.site.id = merger->sites++;
		break;
	case EVENT_OBJECT:
		event.object.id += merger->first_object;
		merger->objects = ph_max(merger->objects, event.object.id + 1);
		break;
	case EVENT_BIRTH:
		note_birth(merger, &event.birth);
		break;
	case EVENT_DEATH:
		merger->alive.items[event.dead_instance] = false;
		break;
	case EVENT_THREAD:
		event.thread += merger->first_thread;
		merger->threads = ph_max(merger->threads, event.thread + 1);
		break;
	case EVENT_ACCESSES:
		move_accesses(merger, &event.accesses);
		break;
	case EVENT_RANGE:
		event.range.access.site += merger->first_site;
		break;
	case EVENT_COUNT:
		event.count.site += merger->first_site;
		break;
	case EVENT_EDIT:
		event.edit.site += merger->first_site;
		break;
	case EVENT_RUN:
		event.run.columns =
			memcpy(columns, event.run.columns, event.run.column_count * sizeof(*columns));
		for (uint32_t at = 0; at < event.run.column_count; at++)
			columns[at].site += merger->first_site;
		break;
	default:
		break;
	}
	return merger->next->accept(merger->next, &event);
}

static struct ph_error *read_next(struct merger *merger, const char *path)
{
	struct ph_error *err = NULL;
	for (uint32_t at = 0; at < merger->alive.count && !err; at++)
		if (merger->alive.items[at])
			err = accept_event(&merger->sink,
			                   &(struct event){ EVENT_DEATH, .dead_instance = at });
	merger->first_site = merger->sites;
	merger->first_object = merger->objects;
	merger->first_thread = merger->threads;
	if (!err && merger->started)
		err = accept_event(&merger->sink, &(struct event){ EVENT_THREAD, .thread = 0 });
	merger->threads = ph_max(merger->threads, 1);
	return err ?: trace_read(path, &merger->sink);
}

struct ph_error *trace_read_all(char *const *paths, size_t count, struct event_sink *sink)
{
	if (count == 1)
		return trace_read(*paths, sink);
	struct merger merger = { .sink = { accept_event }, .next = sink, .end.how = ENDING_EXITED };
	struct ph_error *err = NULL;
	bool all_ended = true;
	for (size_t at = 0; at < count && !err; at++) {
		merger.has_ended = false;
		err = read_next(&merger, paths[at]);
		all_ended &= merger.has_ended;
	}
	if (!err && all_ended)
		err = sink->accept(sink, &(struct event){ EVENT_END, .end = merger.end });
	vec_free(&merger.alive);
	vec_free(&merger.accesses);
	return err;
}
