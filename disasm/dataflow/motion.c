#include "disasm/dataflow/motion.h"

enum { MAX_DEPTH = 200 };

static const struct value *value_at(const struct loop_motion *motion, uint32_t index)
{
	return &motion->values->all.items[index];
}

static struct linear atom(uint32_t value)
{
	return (struct linear){ .count = 1, .terms = { { value, 1 } } };
}

/** False if there would be too many terms. The arithmetic wraps, as the machine's does. */
static bool add_scaled(struct linear *sum, const struct linear *part, uint64_t factor)
{
	struct linear result = { .constant = (int64_t)(sum->constant + part->constant * factor) };
	for (unsigned a = 0, b = 0; a < sum->count || b < part->count;) {
		uint32_t value = ph_min(a < sum->count ? sum->terms[a].value : NO_INDEX,
		                        b < part->count ? part->terms[b].value : NO_INDEX);
		uint64_t total = a < sum->count && sum->terms[a].value == value ? sum->terms[a++].factor : 0;
		total += b < part->count && part->terms[b].value == value ? part->terms[b++].factor * factor
		                                                          : 0;
		if (total && result.count == LINEAR_MAX_TERMS)
			return false;
		if (total) {
			result.terms[result.count].value = value;
			result.terms[result.count++].factor = (int64_t)total;
		}
	}
	*sum = result;
	return true;
}

bool linear_terms_equal(const struct linear *a, const struct linear *b)
{
	for (unsigned at = 0; at < a->count && a->count == b->count; at++)
		if (a->terms[at].value != b->terms[at].value || a->terms[at].factor != b->terms[at].factor)
			return false;
	return a->count == b->count;
}

static struct linear form_at(struct loop_motion *motion, uint32_t index, int depth);

static bool add_operand(struct loop_motion *motion, struct linear *sum, uint32_t operand, uint64_t factor,
                        int depth)
{
	if (operand == NO_INDEX)
		return true;
	struct linear part = form_at(motion, operand, depth + 1);
	return add_scaled(sum, &part, factor);
}

/** The one form that a join has on all the edges from within the loop. */
static bool common_form(struct loop_motion *motion, const struct value *join, int depth, struct linear *ret)
{
	bool has_one = false;
	for (size_t at = 0; at < join->operands.count; at++) {
		if (!motion_holds_edge(motion, join, at))
			continue;
		struct linear form = form_at(motion, join->operands.items[at], depth + 1);
		if (has_one && (form.constant != ret->constant || !linear_terms_equal(&form, ret)))
			return false;
		*ret = form;
		has_one = true;
	}
	return has_one;
}

static bool take_apart_computed(struct loop_motion *motion, const struct value *value, int depth,
                                struct linear *ret)
{
	const struct effect *effect = value_effect(motion->values, value);
	const uint32_t *operands = value->operands.items;
	if (effect->is_floating || value->operands.count != 2)
		return false;
	const struct value *second = value_at(motion, operands[1]);
	switch (effect->computation) {
	case COMPUTE_ADD:
	case COMPUTE_SUBTRACT:
		return add_operand(motion, ret, operands[0], 1, depth) &&
		       add_operand(motion, ret, operands[1], effect->computation == COMPUTE_ADD ? 1 : -1,
		                   depth);
	case COMPUTE_MULTIPLY:
		return second->kind == VALUE_CONSTANT &&
		       add_operand(motion, ret, operands[0], second->constant, depth);
	case COMPUTE_SHIFT_LEFT:
		return second->kind == VALUE_CONSTANT &&
		       add_operand(motion, ret, operands[0], UINT64_C(1) << (second->constant & 63), depth);
	default:
		return false;
	}
}

static bool take_apart(struct loop_motion *motion, uint32_t index, int depth, struct linear *ret)
{
	const struct value *value = value_at(motion, index);
	*ret = (struct linear){ .constant = value->constant };
	switch (value->kind) {
	case VALUE_CONSTANT:
		return true;
	case VALUE_ADDRESS:
		return add_operand(motion, ret, value->operands.items[0], 1, depth) &&
		       add_operand(motion, ret, value->operands.items[1], value->scale, depth);
	case VALUE_COMPUTED:
		return motion_holds(motion, index) && take_apart_computed(motion, value, depth, ret);
	case VALUE_JOIN:
		return motion_holds(motion, index) && value->block != motion->header &&
		       common_form(motion, value, depth, ret);
	default:
		return false;
	}
}

static struct linear form_at(struct loop_motion *motion, uint32_t index, int depth)
{
	struct linear *form = u64_map_get(&motion->forms, index), parts;
	if (form)
		return *form;
	// Meeting it again on the way, in an inner loop, finds this.
	u64_map_put(&motion->forms, index, form = ph_new(struct linear));
	*form = atom(index);
	if (depth < MAX_DEPTH && take_apart(motion, index, depth, &parts))
		*form = parts;
	return *form;
}

struct linear linear_form(struct loop_motion *motion, uint32_t value)
{
	return form_at(motion, value, 0);
}

static const struct induction *induction_of(const struct loop_motion *motion, uint32_t join)
{
	vec_each(induction, &motion->inductions)
		if (induction->join == join)
			return induction;
	return NULL;
}

bool motion_is_induction(const struct loop_motion *motion, uint32_t join)
{
	return induction_of(motion, join);
}

static enum motion motion_at(struct loop_motion *motion, uint32_t index, int depth);

static enum motion motion_of_terms(struct loop_motion *motion, const struct linear *form, int depth)
{
	enum motion most = MOTION_NONE;
	for (unsigned at = 0; at < form->count; at++) {
		enum motion one = motion_at(motion, form->terms[at].value, depth + 1);
		most = ph_max(most, one);
	}
	return most;
}

static enum motion motion_of_operands(struct loop_motion *motion, const struct value *value, int depth)
{
	enum motion most = MOTION_NONE;
	size_t count = value->kind == VALUE_CALL ? value->sure_operands : value->operands.count;
	for (size_t at = 0; at < count; at++) {
		enum motion one = motion_at(motion, value->operands.items[at], depth + 1);
		most = ph_max(most, one);
	}
	return most;
}

static bool loads_counter(const struct loop_motion *motion, const struct value *load)
{
	vec_each(store, &motion->counter_stores)
		if (values_are_alike(motion->values, load->operands.items[0],
		                     value_at(motion, *store)->operands.items[0]))
			return true;
	return false;
}

static enum motion find_motion(struct loop_motion *motion, uint32_t index, int depth)
{
	const struct value *value = value_at(motion, index);
	struct linear form;
	switch (value->kind) {
	case VALUE_JOIN:
		if (value->block == motion->header)
			return induction_of(motion, index) ? MOTION_COUNTED : MOTION_FREE;
		return common_form(motion, value, 0, &form) ? motion_of_terms(motion, &form, depth)
		                                            : MOTION_FREE;
	case VALUE_LOAD:
		if (loads_counter(motion, value))
			return MOTION_COUNTED;
		enum motion address = motion_of_operands(motion, value, depth);
		return address == MOTION_COUNTED ? MOTION_LOADED : address;
	case VALUE_CALL: // its callee's state is memory, and is watched as such
		return value->sure_operands && !motion_of_operands(motion, value, depth) ? MOTION_NONE
		                                                                         : MOTION_FREE;
	case VALUE_GARBAGE:
		return MOTION_FREE;
	default:
		return motion_of_operands(motion, value, depth);
	}
}

static enum motion motion_at(struct loop_motion *motion, uint32_t index, int depth)
{
	static const enum motion motions[] = { MOTION_NONE, MOTION_COUNTED, MOTION_LOADED, MOTION_FREE };
	if (index == NO_INDEX || !motion_holds(motion, index))
		return MOTION_NONE;
	const enum motion *known = u64_map_get(&motion->known, index);
	if (known)
		return *known;
	u64_map_put(&motion->known, index, (void *)&motions[MOTION_FREE]);
	enum motion found = depth < MAX_DEPTH ? find_motion(motion, index, depth) : MOTION_FREE;
	u64_map_put(&motion->known, index, (void *)&motions[found]);
	return found;
}

enum motion motion_of(struct loop_motion *motion, uint32_t value)
{
	return motion_at(motion, value, 0);
}

int64_t linear_stride(struct loop_motion *motion, const struct linear *form)
{
	uint64_t stride = 0;
	for (unsigned at = 0; at < form->count; at++) {
		const struct induction *induction = induction_of(motion, form->terms[at].value);
		if (induction && induction->step)
			stride += (uint64_t)induction->step * form->terms[at].factor;
		else if (motion_of(motion, form->terms[at].value) != MOTION_NONE)
			return 0;
	}
	return (int64_t)stride;
}

/**
 * A join is an induction if the next iteration gets it plus something fixed. So is one that just follows
 * other inductions, as a copy of the counter does.
 */
static bool add_if_induction(struct loop_motion *motion, uint32_t join)
{
	struct linear next, step, self = atom(join);
	if (induction_of(motion, join) || !common_form(motion, value_at(motion, join), 0, &next))
		return false;
	step = next;
	if (add_scaled(&step, &self, -1) && motion_of_terms(motion, &step, 0) == MOTION_NONE)
		vec_push(&motion->inductions, (struct induction){ join, step.count ? 0 : step.constant });
	else if (motion_of_terms(motion, &next, 0) == MOTION_COUNTED && linear_stride(motion, &next))
		vec_push(&motion->inductions, (struct induction){ join, linear_stride(motion, &next) });
	else
		return false;
	u64_map_free(&motion->known, NULL);
	return true;
}

void loop_motion_init(struct loop_motion *motion, const struct values *values, uint32_t loop)
{
	*motion = (struct loop_motion){ .values = values,
		                        .loop = loop,
		                        .header = values->routine->loops.items[loop].header };
	for (bool has_grown = true; has_grown;) {
		has_grown = false;
		vec_each(join, &values->joins[motion->header])
			has_grown |= add_if_induction(motion, *join);
	}
}

void loop_motion_add_counter(struct loop_motion *motion, uint32_t store)
{
	vec_push(&motion->counter_stores, store);
	u64_map_free(&motion->known, NULL);
}

void loop_motion_free(struct loop_motion *motion)
{
	vec_free(&motion->inductions);
	vec_free(&motion->counter_stores);
	u64_map_free(&motion->known, NULL);
	u64_map_free(&motion->forms, free);
}

enum { MAX_ORIGIN_DEPTH = 8 };

/** A bit, by their hashes, for each unknown that a value comes from. What goes round this loop, or one around
 * it, comes from its start. */
static uint64_t unknowns_of(const struct loop_motion *motion, uint32_t index, int depth)
{
	if (index == NO_INDEX)
		return 0;
	const struct value *value = value_at(motion, index);
	const struct routine *routine = motion->values->routine;
	const struct basic_block *block = &routine->blocks.items[value->block];
	bool is_induction = value->kind == VALUE_JOIN && block->loop != NO_INDEX &&
	                    routine->loops.items[block->loop].header == value->block &&
	                    loop_holds(routine, block->loop, motion->header);
	if (depth == MAX_ORIGIN_DEPTH || !(is_induction || value->kind == VALUE_COMPUTED ||
	                                   value->kind == VALUE_ADDRESS || value->kind == VALUE_CONSTANT))
		return UINT64_C(1) << u64_mix(index) % 64;
	uint64_t unknowns = 0;
	for (size_t at = 0; at < value->operands.count; at++)
		if (!is_induction || at >= block->predecessors.count ||
		    !loop_holds(routine, block->loop, block->predecessors.items[at]))
			unknowns |= unknowns_of(motion, value->operands.items[at], depth + 1);
	return unknowns;
}

bool motion_has_fixed_trips(const struct loop_motion *motion, uint32_t branch)
{
	const index_list *flags = &value_at(motion, branch)->operands;
	const index_list *sides = flags->count == 1 ? &value_at(motion, flags->items[0])->operands : NULL;
	return sides && sides->count == 2 &&
	       unknowns_of(motion, sides->items[0], 0) == unknowns_of(motion, sides->items[1], 0);
}
