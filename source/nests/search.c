// Looks for the fastest order. It tries every order of the loops around the costliest statements, goes on
// from the best with the other statements' loops, and at last tries tiles.
#include "source/nests/schedule.h"

enum { MOST_LOOPS = 4, MOST_BODIES = 4 };

// The model cannot tell two orders apart by less than the first. A change, or tiles on top of one, must gain
// more.
static const double LEAST_GAIN = 1.05, SURE_GAIN = 1.3;

static const uint32_t TILE_SIZES[][2] = {
	{ 32, 32 }, { 16, 16 }, { 64, 64 }, { 32, 256 }
}; // the last loop's second

struct search {
	const struct nest_question *question;
	const char *top; // the loop that it keeps within, or NULL
	unsigned depth;  // of that
};

static struct trial priced(const struct schedule *schedule)
{
	struct trial trial = { schedule_copy(schedule), .variant.steps = schedule->steps };
	schedule_promote(&trial.schedule, &trial.variant);
	trial.variant.cycles = schedule_price(&trial.schedule);
	return trial;
}

// This costs far more than the price, so it is left until the trial matters.
static bool is_proved(struct trial *trial, const struct nest_question *question)
{
	if (!trial->is_judged)
		schedule_judge(&trial->schedule, question, &trial->variant);
	trial->is_judged = true;
	return trial->variant.is_proved;
}

struct trial trial_of(const struct schedule *schedule, const struct nest_question *question)
{
	struct trial trial = priced(schedule);
	is_proved(&trial, question);
	return trial;
}

/** The innermost loops around a statement, by name. */
static struct nest_step band_of(const struct search *search, const struct schedule *schedule,
                                const struct part *statement)
{
	struct nest_step step = { .verb = VERB_ORDER };
	spot_list spots = schedule_spots(schedule);
	vec_each(spot, &spots)
		for (unsigned at = search->depth; spot->item->part == statement && at < spot->route.count;
		     at++)
			if (at + MOST_LOOPS >= spot->route.count)
				step.loops[step.loop_count++] = spot->route.loops[at]->level.name;
	vec_free(&spots);
	return step;
}

static void try_step(const struct schedule *base, struct nest_step step, trial_list *trials)
{
	struct schedule schedule = schedule_copy(base);
	if (!sets_are_spent() && !schedule_apply(&schedule, step))
		vec_push(trials, priced(&schedule));
}

// The loops' own order comes first.
static void try_orders(const struct schedule *base, struct nest_step step, unsigned fixed, trial_list *trials)
{
	if (fixed == step.loop_count)
		try_step(base, step, trials);
	for (unsigned at = fixed; at < step.loop_count; at++) {
		const char *chosen = step.loops[at];
		step.loops[at] = step.loops[fixed];
		step.loops[fixed] = chosen;
		try_orders(base, step, fixed + 1, trials);
	}
}

static void try_tiles(const struct schedule *base, struct nest_step band, trial_list *trials)
{
	size_t sizes =
		base->nest->has_conflicts ? ARRAY_LENGTH(TILE_SIZES) : 1; // one tells whether tiles may pay
	for (unsigned first = 0; first + 1 < band.loop_count; first++)
		for (size_t size = 0; size < sizes; size++) {
			struct nest_step step = { VERB_TILE, { band.loops[first] }, .loop_count = 1 };
			for (unsigned at = first; at < band.loop_count; at++)
				step.numbers[step.number_count++] =
					TILE_SIZES[size][at + 1 == band.loop_count];
			try_step(base, step, trials);
		}
}

// Of two that are about as fast, the earlier has moved less.
static struct trial best_of(const struct search *search, struct trial best, trial_list *trials,
                            double least_gain)
{
	double most = best.variant.cycles / least_gain;
	vec_each(trial, trials)
		if (trial->variant.cycles < most && is_proved(trial, search->question)) {
			best = *trial;
			most = best.variant.cycles / LEAST_GAIN;
		}
	return best;
}

/** A statement of each of the costliest bodies. */
static part_list costliest_statements(const struct search *search, const struct schedule *priced)
{
	part_list statements = { 0 };
	spot_list spots = schedule_spots(priced);
	for (const struct spot *best = spots.items; best && statements.count < MOST_BODIES;) {
		struct item *body = NULL;
		best = NULL;
		vec_each(spot, &spots) {
			const struct route *route = &spot->route;
			if (route->count < search->depth + 2 || spot->item->part->is_definition ||
			    strcmp(route->loops[search->depth]->level.name, search->top) != 0 ||
			    route->loops[route->count - 1]->cycles <= (body ? body->cycles : 0))
				continue;
			best = spot;
			body = route->loops[route->count - 1];
		}
		if (body) {
			vec_push(&statements, (struct part *)best->item->part);
			body->cycles = 0;
		}
	}
	vec_free(&spots);
	return statements;
}

static struct trial improve(const struct search *search, struct trial best, const part_list *statements)
{
	trial_list trials = { 0 };
	for (size_t at = 1; at < statements->count; at++, trials.count = 0) {
		try_orders(&best.schedule, band_of(search, &best.schedule, statements->items[at]), 0,
		           &trials);
		best = best_of(search, best, &trials, LEAST_GAIN);
	}
	vec_each(statement, statements) {
		try_tiles(&best.schedule, band_of(search, &best.schedule, *statement), &trials);
		best = best_of(search, best, &trials, SURE_GAIN);
		trials.count = 0;
	}
	vec_free(&trials);
	return best;
}

static bool ranks_before(const struct nest_variant *a, const struct nest_variant *b)
{
	return a->is_illegal != b->is_illegal ? b->is_illegal
	       : a->is_proved != b->is_proved ? a->is_proved
	                                      : a->cycles < b->cycles;
}

trial_list search_trials(const struct schedule *schedule, const struct item *loop,
                         const struct nest_question *question)
{
	struct search search = { question, loop->level.name, route_to(schedule, loop).count - 1 };
	struct trial own = trial_of(schedule, question);
	part_list statements = costliest_statements(&search, &own.schedule);
	trial_list orders = { 0 }, ranked = { 0 };
	if (statements.count)
		try_orders(schedule, band_of(&search, schedule, statements.items[0]), 0, &orders);
	if (orders.count) {
		if (!own.variant.is_proved) // the search may mend an earlier step
			own.variant.cycles = 1e300;
		struct trial best = improve(&search, best_of(&search, own, &orders, LEAST_GAIN), &statements);
		is_proved(&orders.items[0], question);
		vec_push(&ranked,
		         SURE_GAIN * best.variant.cycles > own.variant.cycles ? orders.items[0] : best);
	}
	orders.count = question->is_for_plan ? 0 : orders.count; // it wants no ranking
	vec_each(trial, &orders) {
		size_t at = 1;
		is_proved(trial, question);
		while (at < ranked.count && !ranks_before(&trial->variant, &ranked.items[at].variant))
			at++;
		if (trial->variant.steps != ranked.items[0].variant.steps)
			vec_insert(&ranked, at, *trial);
	}
	vec_free(&orders);
	vec_free(&statements);
	return ranked;
}
