#include "source/nest_reader.h"

#include "source/readers.h"

void nest_reader_add(struct nest_reader *reader, const struct event_packet *packet)
{
	struct byte_reader in = packet_reader(packet);
	struct loop_record loop;
	switch (get_number(&in)) {
	case LOOP_PACKET_HEADERS:
		run_units_free(&reader->run);
		run_units_add_headers(&reader->run, &in);
		break;
	case LOOP_PACKET_LOOP:
		if (loop_record_decode(&in, &loop))
			run_units_add_loop(&reader->run, &loop);
		break;
	case LOOP_PACKET_BUILD:
		run_units_add_build(&reader->run, packet);
		break;
	case LOOP_PACKET_SOURCE:
		run_units_add_saved(&reader->run, packet);
		break;
	default:
		break;
	}
}

static struct nest_answer ask_unit(struct run_units *run, struct run_unit *unit,
                                   const struct run_place *place, const char *flags,
                                   const struct nest_question *question)
{
	struct run_unit one = { unit->build, .why_unread = arena_take_text(&unit->arena,
		                                                           unit_build_change(&unit->build)) };
	struct nest_answer answer = { 0 };
	one.build.flags = flags ?: one.build.flags;
	vec_push(&one.places,
	         (struct run_place){ place->path, place->line, place->column,
	                             .question = arena_copy(&unit->arena, question, sizeof(*question)) });
	readers_run_unit(run, &one);
	struct event_packet packet = one.places.items[0].nest_answer;
	packet.bytes = arena_copy(&unit->arena, packet.bytes, packet.size);
	struct byte_reader in = packet_reader(&packet);
	if (!nest_answer_decode(&in, &answer))
		answer.failure = arena_take_text(
			&unit->arena, ph_strdup(one.why_unread ?: "phtrace-source gave no answer"));
	vec_free(&one.places);
	arena_free(&one.arena);
	return answer;
}

struct nest_answer nest_reader_ask(struct nest_reader *reader, uint32_t loop, const char *flags,
                                   const struct nest_question *question)
{
	if (!reader->is_grouped)
		run_units_group(&reader->run);
	reader->is_grouped = true;
	vec_each(unit, &reader->run.units)
		vec_each(place, &unit->places)
			vec_each(id, &place->loops)
				if (*id == loop)
					return ask_unit(&reader->run, unit, place, flags, question);
	return (struct nest_answer){ .failure =
		                             "its source was not found; say where it is with -source-dir" };
}

void nest_reader_free(struct nest_reader *reader)
{
	run_units_free(&reader->run);
}
