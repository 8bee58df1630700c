// A playback record in packets, and the plan that holds one.
#include "events/file/trace_file.h"
#include "events/playback.h"

enum { PIECE_BYTES = 1 << 20 };

static void append_raw(byte_buffer *out, const uint8_t *bytes, size_t size)
{
	vec_reserve(out, out->count + size);
	memcpy(out->items + out->count, bytes, size);
	out->count += size;
}

struct ph_error *playback_emit(struct event_sink *sink, const struct playback *playback)
{
	byte_buffer whole = { 0 }, piece = { 0 };
	struct ph_error *err = NULL;
	playback_encode(playback, &whole);
	for (size_t at = 0; !err && at < whole.count; at += PIECE_BYTES) {
		piece.count = 0;
		append_number(&piece, FRAGMENT_PACKET_PLAYBACK);
		append_raw(&piece, whole.items + at, ph_min(whole.count - at, PIECE_BYTES));
		err = sink->accept(
			sink, &(struct event){ EVENT_PACKET,
		                               .packet = { TOPIC_FRAGMENTS, piece.count, piece.items } });
	}
	vec_free(&whole);
	vec_free(&piece);
	return err;
}

bool playback_begins_playable(const struct event_packet *packet)
{
	struct byte_reader in = packet_reader(packet);
	get_number(&in); // the kind
	get_number(&in); // the version
	return !get_string(&in) && !in.bad;
}

struct plan_reader {
	struct event_sink sink; // first
	struct fragment_log *log;
	byte_buffer record;
	bool ended;
};

static struct ph_error *take_event(struct event_sink *sink, const struct event *event)
{
	struct plan_reader *reader = (struct plan_reader *)sink;
	reader->ended |= event->kind == EVENT_END;
	if (event->kind != EVENT_PACKET)
		return NULL;
	struct byte_reader in = packet_reader(&event->packet);
	if (event->packet.topic == TOPIC_FRAGMENTS && get_number(&in) == FRAGMENT_PACKET_PLAYBACK)
		append_raw(&reader->record, in.at, in.end - in.at);
	return fragment_log_add(reader->log, &event->packet);
}

static struct ph_error *check_parts(const char *path, const struct plan_reader *reader)
{
	if (!reader->ended)
		return ph_error_hint(ph_error_new("%s is cut or damaged", path), "make the plan again");
	if (!reader->record.count)
		return ph_error_hint(ph_error_new("%s holds no recorded calls", path),
		                     "record them with: phtrace -fragments FUNCTION -o FILE -- PROG");
	if (!reader->log->has_plan)
		return ph_error_hint(ph_error_new("%s is a trace, not a plan", path),
		                     "make one with: phtrace balance %s -nodes N -o PLAN", path);
	return fragment_log_finish(reader->log);
}

static struct ph_error *check_playable(const char *path, const struct play_plan *plan)
{
	if (plan->playback.obstacle)
		return ph_error_hint(ph_error_new("%s cannot be played: %s", path, plan->playback.obstacle),
		                     "phtrace-play(1) says which runs can be");
	bool fits = plan->playback.steps.count == plan->log.slots.count;
	for (size_t id = 0; fits && id < plan->log.slots.count; id++)
		fits = step_is_call(id) || !plan->log.slots.items[id].node;
	return fits ? NULL : ph_error_new("the plan in %s does not fit its recording", path);
}

struct ph_error *play_plan_read(const char *path, struct play_plan *ret)
{
	*ret = (struct play_plan){ 0 };
	struct plan_reader reader = { .sink.accept = take_event, .log = &ret->log };
	struct ph_error *err = trace_read(path, &reader.sink);
	if (err && !err->os_error && !reader.log->records.count)
		ph_error_hint(err,
		              "play takes what `phtrace balance -o` makes of a trace saved with -fragments");
	err = err ?: check_parts(path, &reader);
	err = err ?: playback_decode(reader.record.items, reader.record.count, &ret->playback);
	vec_free(&reader.record);
	return err ?: check_playable(path, ret);
}

struct plan_finder {
	struct event_sink sink; // first
	bool has_plan;
};

static struct ph_error *find_plan(struct event_sink *sink, const struct event *event)
{
	uint64_t kind = event->kind == EVENT_PACKET ? fragment_packet_kind(&event->packet) : 0;
	((struct plan_finder *)sink)->has_plan |= kind == FRAGMENT_PACKET_PLAN;
	bool may_come_before = kind ? kind != FRAGMENT_PACKET_PLAN
	                            : event->kind == EVENT_START || event->kind == EVENT_WARNING;
	return may_come_before ? NULL : ph_error_new("that is enough");
}

bool trace_is_plan(const char *path)
{
	struct plan_finder finder = { .sink.accept = find_plan };
	ph_error_free(trace_read(path, &finder.sink));
	return finder.has_plan;
}

void play_plan_free(struct play_plan *plan)
{
	fragment_log_free(&plan->log);
	playback_free(&plan->playback);
}
