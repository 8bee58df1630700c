// A loop with too few iterations to share evenly is dealt out together with the one that is its body.
#include <math.h>

#include "analysis/verdicts/preconditions.h"

// A collapsed loop is not vectorised, and a cheap inner one can take the threads itself.
static const double LEAST_INNER_CYCLES = 200;

enum { FEW_ITERATIONS = 8 };

static bool is_counter(const struct loop_finding *loop, const struct loop_variable *variable)
{
	return strcmp(variable->name, loop->edits.facts.texts[TEXT_COUNTER] ?: "") == 0;
}

static bool has_clause(const struct loop_finding *loop, const struct handled *wanted)
{
	vec_each(handled, &loop_edit(loop)->variables)
		if (strcmp(handled->variable->name, wanted->variable->name) == 0)
			return handled->sharing == wanted->sharing &&
			       handled->variable->reduction == wanted->variable->reduction;
	return false;
}

// What only one of them copies is shared along the other, and a last value would be another iteration's.
static bool clauses_suit(const struct loop_finding *loop, const struct loop_finding *other)
{
	vec_each(handled, &loop_edit(loop)->variables) {
		enum sharing sharing = handled->sharing;
		if (sharing != SHARING_PRIVATE && sharing != SHARING_FIRST_PRIVATE &&
		    sharing != SHARING_REDUCTION)
			return false;
		if (!is_counter(other, handled->variable) && !has_clause(other, handled))
			return false;
	}
	return true;
}

static bool suits_collapse(const struct loop_finding *outer, const struct loop_finding *inner)
{
	return outer->pragma && inner->pragma && !inner->conditions.count &&
	       outer->source->digest == inner->source->digest &&
	       outer->edits.facts.inner_loop == inner->source->offset &&
	       !(inner->edits.facts.hazards & HAZARD_MISDEALT) && (outer->assumption || !inner->assumption) &&
	       !outer->edits.has_float_fold == !inner->edits.has_float_fold && clauses_suit(outer, inner) &&
	       clauses_suit(inner, outer);
}

void loop_try_collapse(struct loop_finding *outer, const struct loop_finding *inner)
{
	if (outer->about.longest > FEW_ITERATIONS || inner->about.iterations <= outer->about.iterations ||
	    (double)inner->about.cost < LEAST_INNER_CYCLES * (double)inner->about.iterations ||
	    !suits_collapse(outer, inner))
		return;
	outer->collapsed = inner;
	free(outer->pragma);
	outer->pragma = edit_directive(outer, loop_edit(outer), NULL);
	if (inner->assumption && !strstr(outer->assumption, inner->assumption)) {
		char *both = ph_format("%s; %s", outer->assumption, inner->assumption);
		free(outer->assumption);
		outer->assumption = both;
	}
}

struct loop_finding loop_as_dealt(const struct loop_finding *loop)
{
	struct loop_finding dealt = *loop;
	if (loop->collapsed) {
		dealt.about.iterations = loop->collapsed->about.iterations;
		dealt.cost_spread = hypot(loop->cost_spread, loop->collapsed->cost_spread);
		dealt.collapsed = NULL;
	}
	return dealt;
}
