// Finds state that one iteration leaves for the next, where the flow graph cannot: in callees, bit-fields
// and copied structs. The compiler may keep it in a register, or make a counter of it, and so hide it from
// the run.
#include "source/facts/study.h"

enum likeness { LIKENESS_APART, LIKENESS_SAME, LIKENESS_UNKNOWN };

/** The same if one is all or a part of the other. */
static enum likeness likeness_of(const struct touch *a, const struct touch *b)
{
	if (!paths_may_meet(&a->path, &b->path))
		return LIKENESS_APART;
	for (unsigned at = 0; at < ph_min(a->path.count, b->path.count); at++) {
		const struct node *in_a = a->path.steps[at].member, *in_b = b->path.steps[at].member;
		int64_t gap;
		if (in_a && in_b && strcmp(in_a->name ?: "", in_b->name ?: "") != 0)
			return in_a->is_bit_field && in_b->is_bit_field ? LIKENESS_APART : LIKENESS_UNKNOWN;
		if (a->path.steps[at].kind != b->path.steps[at].kind ||
		    !polynomial_is_number(polynomial_subtract(a->subscripts[at], b->subscripts[at]), &gap))
			return LIKENESS_UNKNOWN;
		if (gap)
			return LIKENESS_APART;
	}
	return LIKENESS_SAME;
}

/** A function that is given a pointer need not use it, unless it is one of the library's. */
static bool is_guessed(const struct touch *touch)
{
	const struct node *argument = touch->at.node, *call = argument->parent;
	if (!touch->is_by_argument)
		return false;
	if (call->kind != NODE_CALL || call->op < CALL_LIBRARY)
		return true;
	return !is_listed(call->name,
	                  " swap pop pop_back pop_front flip operator+= operator-= operator*= operator/= "
	                  "operator&= operator|= operator^= operator<<= operator>>= ") &&
	       (call->op != CALL_LIBRARY || touch->is_write == argument->is_readonly);
}

static bool could_stay_in_registers(const struct study *study, const struct touch *touch)
{
	if (touch->path.root != ROOT_OUTER || is_guessed(touch))
		return false;
	uint64_t size = path_variable(&touch->path)->type.size;
	return touch_is_fixed(study, touch) ||
	       (!path_depth(&touch->path) && size && size <= REGISTER_BYTES &&
	        (touch->path.is_blurred ? touch->is_by_argument : touch_repeats(study, touch)));
}

static bool is_operand_of(const struct touch *read, const struct touch *write)
{
	struct expression at = read->at;
	while (at.frame && at.frame != write->at.frame)
		at = (struct expression){ at.frame->call, at.frame->caller };
	return at.frame && node_is_within(at.node, write->at.node->parent);
}

static bool comes_before_writes(const touch_list *writes, const struct touch *read)
{
	vec_each(write, writes)
		if ((*write)->time < read->time && likeness_of(*write, read) != LIKENESS_APART)
			return false;
	return true;
}

const struct touch *read_of_state(const struct study *study, const touch_list *writes,
                                  const touch_list *related)
{
	vec_each(read, related) {
		if ((*read)->is_write || !could_stay_in_registers(study, *read) ||
		    !comes_before_writes(writes, *read))
			continue;
		// A flag that is set under a test, as for work that is done once, may well be set already.
		vec_each(write, writes)
			if (could_stay_in_registers(study, *write) &&
			    likeness_of(*write, *read) == LIKENESS_SAME &&
			    (is_operand_of(*read, *write) || !(*write)->context->is_guarded))
				return *read;
	}
	return NULL;
}
