#include "disasm/dataflow/folds.h"

enum {
	MAX_MEMBERS = 512,
	CONDITION_BELOW = 2,
	CONDITION_LESS = 12,
	CONDITION_NOT_ABOVE = 6,
	CONDITION_NOT_GREATER = 14
};

struct walk {
	const struct values *values;
	const struct loop_motion *motion; // or NULL, for the whole function
	uint32_t seed;
	struct fold *fold;
	index_list comparisons;
	bool is_shuffled;
};

static const struct value *value_at(const struct walk *walk, uint32_t index)
{
	return &walk->values->all.items[index];
}

static bool has(const index_list *list, uint32_t index)
{
	vec_each(item, list)
		if (*item == index)
			return true;
	return false;
}

static void add_once(index_list *list, uint32_t index)
{
	if (!has(list, index))
		vec_push(list, index);
}

static bool is_member(const struct walk *walk, uint32_t index)
{
	return has(&walk->fold->members, index);
}

static void spoil(struct walk *walk, uint32_t user)
{
	if (walk->fold->first_use == NO_INDEX)
		walk->fold->first_use = user;
}

static void agree(struct walk *walk, uint32_t user, enum reduction reduction)
{
	if (walk->fold->reduction && walk->fold->reduction != reduction)
		spoil(walk, user);
	walk->fold->reduction = reduction;
}

static bool is_memory_address(const struct walk *walk, uint32_t index)
{
	const struct value *value = value_at(walk, index);
	return value_effect(walk->values, value)->computation != COMPUTE_ADDRESS;
}

static enum reduction reduction_by(const struct walk *walk, uint32_t index, uint32_t member)
{
	static const enum reduction plain[] = {
		[COMPUTE_ADD] = REDUCTION_SUM, [COMPUTE_MULTIPLY] = REDUCTION_PRODUCT,
		[COMPUTE_MIN] = REDUCTION_MIN, [COMPUTE_MAX] = REDUCTION_MAX,
		[COMPUTE_AND] = REDUCTION_AND, [COMPUTE_OR] = REDUCTION_OR,
		[COMPUTE_XOR] = REDUCTION_XOR, [COMPUTE_SELECT] = REDUCTION_NONE,
	};
	const struct value *user = value_at(walk, index);
	const uint32_t *operands = user->operands.items;
	if (user->kind == VALUE_ADDRESS)
		return !is_memory_address(walk, index) && (operands[1] != member || user->scale == 1)
		               ? REDUCTION_SUM
		               : REDUCTION_NONE;
	switch (value_computation(walk->values, user)) {
	case COMPUTE_SUBTRACT:
		return operands[0] == member && operands[1] != member ? REDUCTION_SUM : REDUCTION_NONE;
	case COMPUTE_MULTIPLY_ADD:
		return operands[0] != member && operands[1] != member ? REDUCTION_SUM : REDUCTION_NONE;
	default:
		return plain[value_computation(walk->values, user)];
	}
}

/** Lanes are spread out and gathered up around a vectorised loop, never within it. */
static bool may_shuffle(const struct walk *walk)
{
	vec_each(loop, &walk->values->routine->loops)
		if (!walk->motion || (loop->parent == walk->motion->loop && loop->blocks.count))
			return true;
	return false;
}

static void follow_use(struct walk *walk, uint32_t member, uint32_t index)
{
	const struct value *user = value_at(walk, index);
	enum computation computation = value_computation(walk->values, user);
	enum reduction reduction = reduction_by(walk, index, member);
	bool is_other_join = walk->motion && user->kind == VALUE_JOIN &&
	                     user->block == walk->motion->header && index != walk->seed;
	if (user->liveness == PERHAPS_LIVE || !value_surely_uses(user, member)) {
		walk->fold->is_perhaps_used = true;
	} else if (user->kind == VALUE_STORE && user->operands.items[0] != member) {
		add_once(&walk->fold->stores, index);
	} else if (computation == COMPUTE_COMPARE) {
		add_once(&walk->comparisons, index);
	} else if (reduction || (user->kind == VALUE_JOIN && !is_other_join) ||
	           (computation == COMPUTE_SHUFFLE && may_shuffle(walk)) ||
	           (computation == COMPUTE_SELECT && vec_last(&user->operands) != member)) {
		if (reduction)
			agree(walk, index, reduction);
		walk->is_shuffled |= computation == COMPUTE_SHUFFLE;
		add_once(&walk->fold->members, index);
	} else {
		spoil(walk, index);
	}
}

/** For `kept = other < kept ? other : kept` in any of its spellings, as a cmp and a cmov. */
static enum reduction extreme_kept(const struct walk *walk, const struct value *select)
{
	const uint32_t *arms = select->operands.items;
	if (select->operands.count != 3 || !has(&walk->comparisons, arms[2]) ||
	    value_effect(walk->values, select)->sources[2] != PLACE_FLAGS)
		return REDUCTION_NONE;
	const uint32_t *sides = value_at(walk, arms[2])->operands.items;
	unsigned condition = value_effect(walk->values, select)->condition, even = condition & ~1U;
	if (even != CONDITION_BELOW && even != CONDITION_LESS && even != CONDITION_NOT_ABOVE &&
	    even != CONDITION_NOT_GREATER)
		return REDUCTION_NONE;
	for (int chosen = 0; chosen < 2; chosen++)
		if (values_are_alike(walk->values, arms[1], sides[chosen]) &&
		    values_are_alike(walk->values, arms[0], sides[!chosen]))
			return (condition == even) == !chosen ? REDUCTION_MIN : REDUCTION_MAX;
	return REDUCTION_NONE;
}

static void check_member(struct walk *walk, uint32_t index)
{
	const struct value *value = value_at(walk, index);
	enum computation computation = value_computation(walk->values, value);
	size_t inside = 0, outside = 0;
	for (size_t at = 0; at < value->operands.count - (computation == COMPUTE_SELECT); at++)
		if (value->kind != VALUE_JOIN || !walk->motion || motion_holds_edge(walk->motion, value, at))
			*(is_member(walk, value->operands.items[at]) ? &inside : &outside) += 1;
	if (computation == COMPUTE_SELECT && outside && extreme_kept(walk, value))
		agree(walk, index, extreme_kept(walk, value));
	else if (value->kind == VALUE_JOIN || computation == COMPUTE_SELECT)
		walk->fold->is_replaced |= outside;
	else if (inside > 1 && !walk->is_shuffled) // twice itself, rather than its lanes gathered up
		spoil(walk, index);
}

static void check_comparison(struct walk *walk, uint32_t comparison)
{
	vec_each(user, &value_at(walk, comparison)->users)
		walk->fold->is_compared |=
			!is_member(walk, *user) ||
			value_computation(walk->values, value_at(walk, *user)) != COMPUTE_SELECT ||
			!extreme_kept(walk, value_at(walk, *user));
}

static void walk_from(struct walk *walk)
{
	struct fold *fold = walk->fold;
	*fold = (struct fold){ .first_use = NO_INDEX };
	vec_push(&fold->members, walk->seed);
	for (size_t at = 0; at < fold->members.count; at++) {
		uint32_t member = fold->members.items[at];
		if (at == MAX_MEMBERS)
			spoil(walk, member);
		if (at == MAX_MEMBERS || (!walk->motion && fold->first_use != NO_INDEX))
			break;
		vec_each(user, &value_at(walk, member)->users)
			if (!walk->motion || motion_holds(walk->motion, *user))
				follow_use(walk, member, *user);
	}
	for (size_t at = value_at(walk, walk->seed)->kind == VALUE_LOAD; at < fold->members.count; at++)
		check_member(walk, fold->members.items[at]);
	vec_each(comparison, &walk->comparisons)
		check_comparison(walk, *comparison);
	vec_free(&walk->comparisons);
}

void fold_of_join(struct loop_motion *motion, uint32_t join, struct fold *ret)
{
	walk_from(&(struct walk){ .values = motion->values, .motion = motion, .seed = join, .fold = ret });
}

/** Takes off the constants that were added to `*value`, and gives their sum. */
static uint64_t peel_offset(const struct values *values, uint32_t *value)
{
	uint64_t offset = 0;
	while (*value != NO_INDEX) {
		const struct value *sum = &values->all.items[*value];
		enum computation computation = value_computation(values, sum);
		if ((computation != COMPUTE_ADD && computation != COMPUTE_SUBTRACT) ||
		    sum->operands.count != 2 || !value_effect(values, sum)->is_64_bit ||
		    values->all.items[sum->operands.items[1]].kind != VALUE_CONSTANT)
			break;
		uint64_t constant = values->all.items[sum->operands.items[1]].constant;
		offset += computation == COMPUTE_ADD ? constant : -constant;
		*value = sum->operands.items[0];
	}
	return offset;
}

// A loop may step its pointer between the load and the store, and make up for that in the displacement.
static bool are_one_address(const struct values *values, uint32_t first, uint32_t second)
{
	const struct value *a = &values->all.items[first], *b = &values->all.items[second];
	if (a->kind != VALUE_ADDRESS || b->kind != VALUE_ADDRESS || a->scale != b->scale)
		return values_are_alike(values, first, second);
	uint64_t gap = (uint64_t)a->constant - (uint64_t)b->constant;
	for (size_t at = 0; at < 2; at++) {
		uint32_t in_a = a->operands.items[at], in_b = b->operands.items[at];
		gap += (peel_offset(values, &in_a) - peel_offset(values, &in_b)) * (at ? a->scale : 1);
		if (!values_are_alike(values, in_a, in_b))
			return false;
	}
	return !gap;
}

bool fold_of_load(const struct values *values, const struct loop_motion *motion, uint32_t load,
                  struct fold *ret)
{
	walk_from(&(struct walk){ .values = values, .motion = motion, .seed = load, .fold = ret });
	if (!ret->reduction || !ret->stores.count || ret->first_use != NO_INDEX || ret->is_replaced ||
	    ret->is_compared)
		return false;
	vec_each(store, &ret->stores)
		if (!are_one_address(values, values->all.items[load].operands.items[0],
		                     values->all.items[*store].operands.items[0]))
			return false;
	return true;
}

void fold_free(struct fold *fold)
{
	vec_free(&fold->members);
	vec_free(&fold->stores);
}
