// Tries every order of a nest's loops. With no text to price them by, the jumps stand for the time.
#include "analysis/whatif/attempt.h"
#include "core/in_parallel.h"

enum { MOST_LOOPS = 4 };

struct search {
	const struct attempt *shown, *checked;
	struct whatif *whatif;
	const char *names[MOST_LOOPS];
	unsigned count;
	VEC(struct trial_order {
		struct whatif_candidate candidate;
		struct nest_step step;
		size_t rank;
	}) tried;             // one whose step does not apply gets no text
	_Atomic size_t taken; // by the two threads
};

static unsigned parallel_depth(const struct attempt *attempt, const struct nest_step *step)
{
	carryings carried = find_carryings(attempt->recording, &attempt->order);
	unsigned depth = 0;
	for (unsigned at = step->loop_count; at--;) {
		uint32_t loop;
		ph_error_free(attempt_find_loop(attempt, step->loops[at], &loop));
		if (loop != NO_LOOP && judge_loop(attempt, &carried, loop).after == VERDICT_PARALLEL)
			depth = at + 1;
	}
	vec_free(&carried);
	return depth;
}

/** False if the step does not apply. Free the attempt either way. */
static bool try_on(const struct attempt *base, struct nest_step step, struct attempt *ret)
{
	*ret = attempt_copy(base);
	struct ph_error *err = attempt_apply(ret, &step);
	ph_error_free(err);
	return !err;
}

static struct cuts cuts_of(const struct attempt *attempt, unsigned processors)
{
	struct nest *nest = nest_create(attempt->recording, order_copy(&attempt->order));
	struct cuts cuts = measure_cuts(attempt->recording, &attempt->order, nest, processors);
	nest_destroy(nest);
	return cuts;
}

static void try_order(const struct search *search, struct trial_order *trial)
{
	const struct nest_step *step = &trial->step;
	struct attempt attempt;
	if (try_on(search->checked, *step, &attempt)) {
		struct ruling ruling = attempt_rule(&attempt);
		struct whatif_candidate candidate = { step_text(step), ruling.legality,
			                              .parallel_depth = parallel_depth(&attempt, step) };
		free(ruling.reason);
		if (search->shown != search->checked) {
			attempt_free(&attempt);
			try_on(search->shown, *step, &attempt);
		}
		candidate.cuts = cuts_of(&attempt, search->whatif->processors);
		trial->candidate = candidate;
	}
	attempt_free(&attempt);
}

static void try_orders(void *subject)
{
	struct search *search = subject;
	for (size_t at; (at = search->taken++) < search->tried.count;)
		try_order(search, &search->tried.items[at]);
}

static void list_orders(struct search *search, struct nest_step *step, unsigned used)
{
	if (step->loop_count == search->count)
		vec_push(&search->tried, (struct trial_order){ .step = *step, search->tried.count });
	for (unsigned at = 0; at < search->count; at++)
		if (!(used >> at & 1)) {
			step->loops[step->loop_count++] = search->names[at];
			list_orders(search, step, used | 1U << at);
			step->loop_count--;
		}
}

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int by_merit(const void *left, const void *right)
{
	const struct trial_order *first = left, *second = right;
	const struct whatif_candidate *a = &first->candidate, *b = &second->candidate;
	return compare(ph_max(a->legality, LEGALITY_RECORDED), ph_max(b->legality, LEGALITY_RECORDED))
	       ?: compare(a->cuts.jumps, b->cuts.jumps)
	       ?: compare(a->parallel_depth - 1, b->parallel_depth - 1)
	       ?: compare(a->cuts.between_processors, b->cuts.between_processors)
	       ?: compare(a->cuts.peak_live, b->cuts.peak_live)
	       ?: compare(first->rank, second->rank);
}

struct ph_error *search_orders(const struct attempt *shown, const struct attempt *checked,
                               struct nest_step *step, struct whatif *whatif)
{
	struct search search = { shown, checked, .whatif = whatif };
	uint32_t loop;
	struct ph_error *err = attempt_find_loop(shown, step->loops[0], &loop);
	if (err)
		return err;
	struct band band = attempt_main_band(shown, loop, MOST_LOOPS);
	for (; search.count < band.count; search.count++)
		search.names[search.count] = attempt_loop(shown, band.loops[search.count])->name;
	if (band.count > 1)
		list_orders(&search, &(struct nest_step){ .verb = VERB_ORDER }, 0);
	run_in_parallel((struct job){ try_orders, &search }, (struct job){ try_orders, &search });
	for (size_t at = search.tried.count; at--;)
		if (!search.tried.items[at].candidate.text)
			vec_remove(&search.tried, at);
	if (!search.tried.count) {
		vec_free(&search.tried);
		return explain_shallow_nest(shown, loop);
	}
	vec_sort(&search.tried, by_merit);
	*step = search.tried.items[0].step;
	vec_each(earlier, &whatif->candidates)
		free(earlier->text);
	whatif->candidates.count = 0;
	vec_each(tried, &search.tried)
		vec_push(&whatif->candidates, tried->candidate);
	vec_free(&search.tried);
	return NULL;
}
