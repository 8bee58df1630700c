#include "source/loop_sources.h"

#include <sys/stat.h>

#include "dwarf/info/source_file.h"
#include "source/hot_nests.h"
#include "source/moved_sources.h"
#include "source/readers.h"
#include "source/text_file.h"

struct loop_sources {
	struct event_sink sink; // first
	struct event_sink *next;
	enum source_reading reading;
	char *flags;
	bool (*must_stop)(void *context);
	void *context;
	struct run_units run;
};

static struct ph_error *send_packet(const struct loop_sources *sources, struct event_packet packet)
{
	return sources->next->accept(sources->next, &(struct event){ EVENT_PACKET, .packet = packet });
}

static struct ph_error *send_and_free(const struct loop_sources *sources, byte_buffer *bytes)
{
	struct ph_error *err =
		send_packet(sources, (struct event_packet){ TOPIC_LOOPS, bytes->count, bytes->items });
	vec_free(bytes);
	return err;
}

static struct ph_error *send_answer(const struct loop_sources *sources, const struct run_unit *unit,
                                    const struct run_place *place, uint32_t loop)
{
	enum { ROOM_FOR_ID = 5 };
	struct byte_reader in = packet_reader(&place->answer);
	struct loop_source source = { 0 };
	bool fits = place->answer.size + ROOM_FOR_ID <= PACKET_MAX_BYTES;
	if (!fits || get_number(&in) != LOOP_PACKET_SOURCE || !loop_source_decode(&in, &source)) {
		loop_source_free(&source);
		source = (struct loop_source){ .unread = !fits ? "it is too long"
			                                       : unit->why_unread ?: "phtrace-source gave no answer" };
	}
	byte_buffer bytes = { 0 };
	source.loop = loop;
	loop_source_encode(&bytes, &source);
	loop_source_free(&source);
	return send_and_free(sources, &bytes);
}

static struct ph_error *send_nest(const struct loop_sources *sources, const struct run_place *place,
                                  uint32_t loop)
{
	byte_buffer bytes = hot_nest_packet(place, loop);
	if (bytes.count)
		return send_and_free(sources, &bytes);
	vec_free(&bytes);
	return NULL;
}

/** What the run itself read still describes the program that ran. */
static struct ph_error *keep_saved_facts(struct loop_sources *sources, struct run_unit *unit)
{
	vec_each(place, &unit->places)
		place->answer = sources->run.loops.items[place->loops.items[0]].saved;
	char *text = ph_format("the source was not read again: %s", unit->why_unread);
	struct ph_error *err =
		sources->next->accept(sources->next, &(struct event){ EVENT_WARNING, .warning.text = text });
	free(text);
	return err;
}

static struct ph_error *prepare_unit(struct loop_sources *sources, struct run_unit *unit)
{
	unit->build.flags = sources->flags ?: unit->build.flags;
	unit->why_unread = arena_take_text(&unit->arena, unit_build_change(&unit->build));
	if (sources->reading != READ_LIVE_RUN)
		return unit->why_unread && unit->places.count && sources->run.has_builds
		               ? keep_saved_facts(sources, unit)
		               : NULL;
	vec_each(file, &unit->build.files) {
		struct stat status;
		file->was_current =
			stat(file->path, &status) == 0 && !unit_build_is_older(&unit->build, status.st_mtime);
		if (file->was_current || unit->build.has_moved) // else it is not what was compiled
			file->digest = text_file_digest(file->path);
	}
	byte_buffer bytes = { 0 };
	unit_build_encode(&bytes, &unit->build);
	return send_and_free(sources, &bytes);
}

static bool reads_this_run(const struct loop_sources *sources)
{
	return sources->reading != READ_OLD_TRACES || !sources->run.has_builds;
}

static struct ph_error *read_run(struct loop_sources *sources)
{
	struct ph_error *err = NULL;
	run_units_group(&sources->run);
	vec_each(unit, &sources->run.units)
		err = err ?: prepare_unit(sources, unit);
	hot_nests_ask(&sources->run);
	sources->run.must_stop = sources->must_stop;
	sources->run.context = sources->context;
	if (!err)
		readers_run(&sources->run);
	vec_each(unit, &sources->run.units)
		vec_each(place, &unit->places)
			vec_each(loop, &place->loops)
				err = err ?: send_answer(sources, unit, place, *loop) ?: send_nest(sources, place, *loop);
	return err;
}

static struct ph_error *end_run(struct loop_sources *sources)
{
	struct ph_error *err = sources->run.loops.count && reads_this_run(sources) ? read_run(sources) : NULL;
	run_units_free(&sources->run);
	return err;
}

/** The file of a loop whose source the run did not find, if -source-dir knows it. */
static char *find_missing(const struct loop_sources *sources, const struct loop_record *loop)
{
	if (sources->reading != READ_ALL_TRACES || loop->path || !loop->place.file)
		return NULL;
	char *path = path_within(loop->directory ?: "", loop->place.file), *moved = moved_source(path);
	free(moved ? moved : path);
	return moved ? path : NULL;
}

static struct ph_error *pass_loop(struct loop_sources *sources, const struct event_packet *packet,
                                  struct byte_reader *in)
{
	struct loop_record loop;
	if (!loop_record_decode(in, &loop))
		return send_packet(sources, *packet);
	char *found = find_missing(sources, &loop);
	byte_buffer bytes = { 0 };
	if (found) {
		loop.path = found;
		loop.doubts &= ~DOUBT_STALE_SOURCE;
		loop_record_encode(&bytes, &loop);
	}
	run_units_add_loop(&sources->run, &loop);
	free(found);
	return bytes.count ? send_and_free(sources, &bytes) : send_packet(sources, *packet);
}

static struct ph_error *accept_packet(struct loop_sources *sources, const struct event_packet *packet)
{
	struct byte_reader in = packet_reader(packet);
	struct ph_error *err = NULL;
	switch (get_number(&in)) {
	case LOOP_PACKET_HEADERS: // it comes before a run's loops, so those at hand are an earlier run's
		err = end_run(sources);
		run_units_add_headers(&sources->run, &in);
		break;
	case LOOP_PACKET_LOOP:
		return pass_loop(sources, packet, &in);
	case LOOP_PACKET_CARRIED:
		run_units_add_carried(&sources->run, &in);
		break;
	case LOOP_PACKET_BUILD:
		run_units_add_build(&sources->run, packet);
		if (sources->reading != READ_LIVE_RUN) // a live run's are sent once they are complete
			break;
		return NULL;
	case LOOP_PACKET_NEST:
		if (!reads_this_run(sources))
			break;
		return NULL;
	case LOOP_PACKET_SOURCE:
		if (!reads_this_run(sources))
			break;
		run_units_add_saved(&sources->run, packet);
		return NULL;
	default:
		break;
	}
	return err ?: send_packet(sources, *packet);
}

static struct ph_error *accept_event(struct event_sink *sink, const struct event *event)
{
	struct loop_sources *sources = (struct loop_sources *)sink;
	if (event->kind == EVENT_PACKET && event->packet.topic == TOPIC_LOOPS)
		return accept_packet(sources, &event->packet);
	struct ph_error *err = event->kind == EVENT_END ? end_run(sources) : NULL;
	return ph_error_first(err, sources->next->accept(sources->next, event));
}

struct event_sink *loop_sources_create(struct event_sink *next, enum source_reading reading,
                                       const char *flags)
{
	struct loop_sources *sources = ph_new(struct loop_sources);
	*sources = (struct loop_sources){
		.sink = { accept_event }, .next = next, .reading = reading, .flags = ph_strdup(flags)
	};
	return &sources->sink;
}

void loop_sources_stop_if(struct event_sink *sink, bool (*must_stop)(void *context), void *context)
{
	struct loop_sources *sources = (struct loop_sources *)sink;
	sources->must_stop = must_stop;
	sources->context = context;
}

void loop_sources_destroy(struct event_sink *sink)
{
	struct loop_sources *sources = (struct loop_sources *)sink;
	if (!sources)
		return;
	run_units_free(&sources->run);
	free(sources->flags);
	free(sources);
}
