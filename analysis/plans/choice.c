#include "analysis/plans/choice.h"

#include <math.h>

// An outer loop is one change instead of several, and a patch is less work than a change by hand.
static const double INNER_WEIGHT = 0.95, BY_HAND_WEIGHT = 0.8;
static const double FAR_WEIGHT = 0.6; // the real input may not be that much larger
static const double COUNTING_SLACK = 1.02, MOST_COVERED = 0.5;

struct node {
	double best, sure; // savings in it; the second on the traced input
	double covered;    // the share of it that runs in chosen loops
	bool is_weighed, is_placed, wins;
};

struct choice {
	const struct planner *planner;
	bool only_patches;
	struct node *nodes;
};

static bool can_be_patched(const struct loop_finding *loop)
{
	return farm_edit(loop)->is_possible || loop->farm.packet_pragma || loop->farm.is_ordered;
}

static double saving_of(const struct plan *plan, const struct loop_finding *loop)
{
	return loop->farm.seconds - farm_seconds(plan, loop, plan->cores);
}

// Finds whether it is worth more than the best choice inside it. A recursion may lead back to it.
static const struct node *weigh(struct choice *choice, uint32_t id, unsigned depth)
{
	const struct planner *planner = choice->planner;
	const struct loop_finding *loop = &planner->loops->loops.items[id];
	struct node *node = &choice->nodes[id];
	if (node->is_weighed || depth > MOST_NESTING)
		return node;
	node->is_weighed = true;
	double inside = 0, sure_inside = 0;
	vec_each(inner, &notes_of(planner, loop)->inner) {
		const struct node *child = weigh(choice, inner->loop, depth + 1);
		inside += inner->share * child->best;
		sure_inside += inner->share * child->sure;
	}
	double weight = can_be_patched(loop) ? 1 : choice->only_patches ? 0 : BY_HAND_WEIGHT;
	double own = loop->farm.pays ? weight * saving_of(planner->plan, loop) : 0;
	// What a larger input may bring does not outweigh what pays already.
	bool wins_now = own > 0 && own >= INNER_WEIGHT * sure_inside;
	node->sure = wins_now ? own : sure_inside;
	if (choice->only_patches && pays_when_larger(planner, loop))
		own = fmax(own, weight * saving_when_larger(planner->plan, loop) *
		                        (is_far_too_small(loop) ? FAR_WEIGHT : 1));
	node->wins = wins_now || (own > 0 && own >= INNER_WEIGHT * inside);
	node->best = node->wins ? own : inside;
	return node;
}

static bool is_chosen(const struct node *node)
{
	return node->wins && node->covered <= MOST_COVERED;
}

/** The share of it that runs on threads. */
static double place(struct choice *choice, uint32_t id, unsigned depth)
{
	struct node *node = &choice->nodes[id];
	if (!node->is_placed && depth <= MOST_NESTING) {
		node->is_placed = true;
		vec_each(outer, &choice->planner->notes[id].outer)
			node->covered += outer->share * place(choice, outer->loop, depth + 1);
	}
	return is_chosen(node) ? 1 : node->covered;
}

static int by_saving(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;
	return (a->saving < b->saving) - (a->saving > b->saving) ?: (a->loop > b->loop) - (a->loop < b->loop);
}

// A trace may not have all parents. If the chosen loops add up to more than the run, one runs inside another.
static void drop_hidden_nesting(const struct choice *choice, candidate_list *chosen)
{
	double covered = 0;
	size_t kept = 0;
	vec_each(candidate, chosen) {
		double seconds = candidate->loop->farm.seconds *
		                 (1 - choice->nodes[candidate->loop->about.id].covered);
		if (covered + seconds <= COUNTING_SLACK * choice->planner->plan->seconds) {
			covered += seconds;
			chosen->items[kept++] = *candidate;
		}
	}
	chosen->count = kept;
}

candidate_list choose(const struct planner *planner, bool only_patches)
{
	size_t count = planner->loops->loops.count;
	struct choice choice = { planner, only_patches, ph_calloc(count + 1, sizeof(struct node)) };
	candidate_list chosen = { 0 };
	for (size_t at = count; at--;)
		weigh(&choice, at, 0);
	vec_each(loop, &planner->loops->loops) {
		place(&choice, loop->about.id, 0);
		if (is_chosen(&choice.nodes[loop->about.id]))
			vec_push(&chosen, (struct candidate){ loop, saving_of(planner->plan, loop) });
	}
	vec_sort(&chosen, by_saving);
	drop_hidden_nesting(&choice, &chosen);
	free(choice.nodes);
	return chosen;
}
