#include "tracer/loops/build_packets.h"

#include "dwarf/info/builds.h"
#include "dwarf/info/source_file.h"

/** The file of the loop's keyword, or of the call of its algorithm, whether or not that was found. */
static char *path_of(const struct source_loop *loop)
{
	const struct loop_record *record = &loop->record;
	return record->path ? ph_strdup(record->path)
	                    : path_within(record->directory ?: "", record->place.file);
}

static void send_build(struct emitter *emitter, struct unit_build *build)
{
	enum { ROOM_FOR_PATHS = 1 << 20 }; // -source-dir may lengthen them
	byte_buffer packet = { 0 };
	unit_build_encode(&packet, build);
	if (packet.count > PACKET_MAX_BYTES - ROOM_FOR_PATHS) { // less evidence only means more doubt
		vec_each(file, &build->files)
			file->code.count = file->variables.count = 0;
		packet.count = 0;
		unit_build_encode(&packet, build);
	}
	emit(emitter, &(struct event){ EVENT_PACKET, .packet = { TOPIC_LOOPS, packet.count, packet.items } });
	vec_free(&packet);
}

void survey_emit_builds(const struct survey *survey)
{
	struct build_list list = { 0 };
	vec_each(loop, &survey->loops) {
		if (!(*loop)->record.place.file)
			continue;
		char *path = path_of(*loop);
		struct unit_build *build = build_list_find(&list, (*loop)->map->function, path);
		vec_push(&build->loops, (*loop)->record.id);
		free(path);
	}
	build_list_finish(&list);
	vec_each(build, &list.builds)
		send_build(survey->emitter, *build);
	build_list_free(&list);
}
