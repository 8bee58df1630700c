#include "source/hot_nests.h"

enum { MOST_NESTS = 8, LEAST_PERCENT = 5 }; // in a unit, and of the run
enum { COLD_PERCENT = 1 };

static bool lies_in(const struct run_loop *inner, const struct run_loop *outer)
{
	return inner != outer && inner->path && strcmp(inner->path, outer->path) == 0 &&
	       inner->line >= outer->line && inner->line <= outer->last_line;
}

// The verdicts are not known yet, so no order may rest on one that says more than that names do not overlap.
static struct nest_question *question_about(struct run_units *run, const struct run_loop *outer)
{
	struct nest_question question = { .steps = "search", .is_for_plan = true };
	vec_each(loop, &run->loops)
		if (loop == outer || lies_in(loop, outer))
			vec_push(&question.loops, (struct traced_loop){ loop->line, NULL, loop->longest,
			                                                .is_dependent = true });
	void *loops = question.loops.items;
	question.loops.items =
		arena_copy(&run->arena, loops, question.loops.count * sizeof(*question.loops.items));
	free(loops);
	return question.loops.count > 1 ? arena_copy(&run->arena, &question, sizeof(question)) : NULL;
}

static double share_of(const struct run_units *run, const struct run_place *place)
{
	double share = 0;
	vec_each(id, &place->loops)
		share += (double)run->loops.items[*id].cost /
		         (double)ph_max(run->loops.items[*id].run_cost, 1);
	return share;
}

// Each unit gets its part of isl's work by the share of its hottest nest.
void hot_nests_ask(struct run_units *run)
{
	double *shares = ph_calloc(run->units.count + 1, sizeof(*shares)), all = 0;
	vec_each(unit, &run->units) {
		double *hottest = &shares[unit - run->units.items];
		size_t count = 0;
		vec_each(place, &unit->places) {
			double percent = 100 * share_of(run, place);
			place->heat = percent < COLD_PERCENT    ? "cold:"
			              : percent < LEAST_PERCENT ? "warm:"
			                                        : "";
			if (count < MOST_NESTS && percent >= LEAST_PERCENT)
				place->question =
					question_about(run, &run->loops.items[place->loops.items[0]]);
			count += place->question != NULL;
			*hottest = ph_max(*hottest, place->question ? share_of(run, place) : 0);
		}
		all += *hottest;
	}
	vec_each(unit, &run->units)
		vec_each(place, &unit->places)
			if (place->question)
				place->question->operations =
					(uint64_t)(PLAN_OPERATIONS * shares[unit - run->units.items] / all);
	free(shares);
}

byte_buffer hot_nest_packet(const struct run_place *place, uint32_t loop)
{
	struct byte_reader in = packet_reader(&place->nest_answer);
	struct nest_answer answer = { 0 };
	byte_buffer packet = { 0 };
	if (place->question && nest_answer_decode(&in, &answer) && !answer.failure &&
	    answer.variants.items[0].edit.lines) {
		append_number(&packet, LOOP_PACKET_NEST);
		append_number(&packet, loop);
		nest_answer_encode(&packet, &answer);
	}
	nest_answer_free(&answer);
	packet.count = packet.count > PACKET_MAX_BYTES ? 0 : packet.count;
	return packet;
}
