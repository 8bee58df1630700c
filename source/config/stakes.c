#include "source/config/stakes.h"

#include "events/loop_order.h"
#include "events/recursion.h"

static bool may_get_tasks(const struct loop_source *facts)
{
	struct recursion_facts recursion;
	bool may = recursion_facts_decode(facts->edit, &recursion) && !recursion.obstacle;
	recursion_facts_free(&recursion);
	return may;
}

static bool may_keep_order(const struct loop_source *facts)
{
	enum { LEAST_STAGES = 3 }; // with the header
	struct edit_facts edit;
	struct order_facts order = { 0 };
	bool may = edit_facts_decode(facts->edit, &edit) && order_facts_decode(edit.order, &order) &&
	           !order.obstacle &&
	           ((order.statements.count >= LEAST_STAGES && !order.jumps_out) ||
	            order.search.exits.count || order.wavefront.rows || order.bands.passes.count);
	order_facts_free(&order);
	edit_facts_free(&edit);
	return may;
}

// The text knows forms of a fold, a step or a count that the run takes for a dependence.
static bool may_excuse_dependence(const struct loop_source *facts)
{
	vec_each(written, &facts->written)
		if (written->role == ROLE_CARRIED || (written->role == ROLE_OBSCURE && !written->reduction))
			return false;
	return facts->is_counted && !facts->hides_writes;
}

enum stake stake_of(const struct loop_place *place, const struct loop_source *facts)
{
	if (place->column == WHOLE_FUNCTION)
		return may_get_tasks(facts) ? STAKE_SAFETY : STAKE_REPORT;
	if (!facts->leaving_line && (!place->is_held || may_excuse_dependence(facts)))
		return STAKE_SAFETY;
	return may_keep_order(facts) ? STAKE_ORDER : STAKE_REPORT;
}
