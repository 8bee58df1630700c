#include "disasm/dataflow/carried.h"

enum { MAX_CHAIN = 64 };

static const struct value *value_at(const struct loop_motion *motion, uint32_t index)
{
	return &motion->values->all.items[index];
}

static void mark(struct store_roles *roles, uint32_t step, enum reduction reduction, bool is_local)
{
	if (!roles->reductions[step]) {
		roles->reductions[step] = reduction;
		roles->are_local[step] = is_local;
	}
}

static void mark_stores(const struct values *values, const struct fold *fold, struct store_roles *roles,
                        bool is_local)
{
	vec_each(store, &fold->stores)
		mark(roles, values->all.items[*store].step, fold->reduction, is_local);
}

static void find_memory_fold(const struct values *values, const struct loop_motion *motion, uint32_t step,
                             struct store_roles *roles)
{
	struct fold fold;
	if (values->loads[step] == NO_INDEX || roles->reductions[step])
		return;
	if (fold_of_load(values, motion, values->loads[step], &fold)) {
		mark(roles, step, fold.reduction, motion);
		mark_stores(values, &fold, roles, motion);
	}
	fold_free(&fold);
}

void find_memory_folds(const struct values *values, struct store_roles *roles)
{
	for (uint32_t step = 0; step < values->routine->steps.count; step++)
		find_memory_fold(values, NULL, step, roles);
}

static bool is_header_join(const struct loop_motion *motion, uint32_t index)
{
	return value_at(motion, index)->kind == VALUE_JOIN &&
	       value_at(motion, index)->block == motion->header;
}

/** Values to go through, each once. */
struct queue {
	index_list items;
	struct u64_map seen;
};

static void enqueue(struct queue *queue, uint32_t index)
{
	if (!u64_map_get(&queue->seen, index))
		vec_push(&queue->items, index);
	u64_map_put(&queue->seen, index, queue);
}

/** Returns `found`. */
static uint32_t queue_finish(struct queue *queue, uint32_t found)
{
	vec_free(&queue->items);
	u64_map_free(&queue->seen, NULL);
	return found;
}

static bool is_inner_join(const struct loop_motion *motion, uint32_t index)
{
	return value_at(motion, index)->kind == VALUE_JOIN && motion_holds(motion, index) &&
	       !is_header_join(motion, index);
}

/** What the loop makes for a join: the first thing, on any path, that is not the join's own old value. */
static uint32_t next_value(const struct loop_motion *motion, uint32_t join)
{
	struct queue queue = { 0 };
	enqueue(&queue, join);
	for (size_t done = 0; done < queue.items.count; done++) {
		const struct value *value = value_at(motion, queue.items.items[done]);
		if (done && !is_inner_join(motion, queue.items.items[done]))
			return queue_finish(&queue, queue.items.items[done]);
		for (size_t at = 0; at < value->operands.count; at++)
			if (motion_holds_edge(motion, value, at))
				enqueue(&queue, value->operands.items[at]);
	}
	return queue_finish(&queue, NO_INDEX);
}

/** Also one that comes after branches have joined. */
static uint32_t store_of(const struct loop_motion *motion, uint32_t index)
{
	struct queue queue = { 0 };
	enqueue(&queue, index);
	for (size_t done = 0; done < queue.items.count; done++) {
		uint32_t value = queue.items.items[done];
		vec_each(user, &value_at(motion, value)->users)
			if (is_inner_join(motion, *user))
				enqueue(&queue, *user);
			else if (value_at(motion, *user)->kind == VALUE_STORE &&
			         motion_holds(motion, *user) &&
			         value_at(motion, *user)->operands.items[1] == value)
				return queue_finish(&queue, *user);
	}
	return queue_finish(&queue, NO_INDEX);
}

/** Its first use in the loop other than by a join, or NO_INDEX. */
static uint32_t first_real_use(const struct loop_motion *motion, uint32_t join)
{
	struct queue queue = { 0 };
	enqueue(&queue, join);
	for (size_t done = 0; done < queue.items.count; done++) {
		uint32_t index = queue.items.items[done];
		if (done && !is_inner_join(motion, index))
			return queue_finish(&queue, index);
		vec_each(user, &value_at(motion, index)->users)
			if (motion_holds(motion, *user) && !is_header_join(motion, *user) &&
			    value_surely_uses(value_at(motion, *user), index))
				enqueue(&queue, *user);
	}
	return queue_finish(&queue, NO_INDEX);
}

/** What follows the loop may first add the lanes of a vector, or a last term. */
static uint32_t store_after_loop(const struct loop_motion *motion, uint32_t made)
{
	struct queue queue = { 0 };
	enqueue(&queue, made);
	for (size_t done = 0; done < ph_min(queue.items.count, MAX_CHAIN); done++) {
		uint32_t index = queue.items.items[done];
		vec_each(user, &value_at(motion, index)->users) {
			const struct value *value = value_at(motion, *user);
			bool is_after = !motion_holds(motion, *user);
			if (value->kind == VALUE_STORE && is_after && value->operands.items[1] == index)
				return queue_finish(&queue, value->step);
			if (value->kind == VALUE_JOIN || (value->kind == VALUE_COMPUTED && is_after))
				enqueue(&queue, *user);
		}
	}
	return queue_finish(&queue, NO_INDEX);
}

static bool comes_from_address(const struct loop_motion *motion, uint32_t join, uint32_t address)
{
	vec_each(operand, &value_at(motion, join)->operands) {
		const struct value *start = value_at(motion, *operand);
		if (start->kind == VALUE_LOAD && !motion_holds(motion, *operand) &&
		    values_are_alike(motion->values, start->operands.items[0], address))
			return true;
	}
	return false;
}

static bool is_recurrence(const struct loop_motion *motion, uint32_t made)
{
	struct queue queue = { 0 };
	enqueue(&queue, made);
	for (size_t done = 0; done < queue.items.count; done++) {
		uint32_t index = queue.items.items[done];
		const struct value *value = value_at(motion, index);
		if (is_header_join(motion, index) && !motion_is_induction(motion, index))
			return queue_finish(&queue, true);
		vec_each(operand, &value->operands)
			if (!is_header_join(motion, index) && *operand != NO_INDEX &&
			    motion_holds(motion, *operand) && value_surely_uses(value, *operand))
				enqueue(&queue, *operand);
	}
	return queue_finish(&queue, false);
}

/** Whether the code after the loop uses it, or what the loop makes of it, other than through memory. */
static bool outlives_loop(const struct loop_motion *motion, uint32_t join, uint32_t made)
{
	struct queue queue = { 0 };
	enqueue(&queue, join);
	enqueue(&queue, made);
	for (size_t done = 0; done < queue.items.count; done++) {
		uint32_t index = queue.items.items[done];
		const struct value *value = value_at(motion, index);
		if (!motion_holds(motion, index) && index != made)
			return queue_finish(&queue, true);
		vec_each(user, &value->users)
			if (value_at(motion, *user)->liveness == LIVE &&
			    value_surely_uses(value_at(motion, *user), index))
				enqueue(&queue, *user);
	}
	return queue_finish(&queue, false);
}

/** As the floating-point copy that clang keeps of a counter. */
static bool steps_evenly(struct loop_motion *motion, uint32_t join, uint32_t made)
{
	const struct value *value = value_at(motion, made);
	if (value_computation(motion->values, value) != COMPUTE_ADD || value->operands.count != 2)
		return false;
	bool is_second = value->operands.items[1] == join;
	return value->operands.items[is_second] == join &&
	       motion_of(motion, value->operands.items[!is_second]) == MOTION_NONE &&
	       loop_always_passes(motion->values->routine, motion->loop, value->block);
}

static bool is_passed_on(const struct loop_motion *motion, uint32_t join)
{
	vec_each(user, &value_at(motion, join)->users)
		if (*user != join && is_header_join(motion, *user))
			return true;
	return false;
}

/** A sum that the compiler keeps in a register may still be stored, always to the same place. */
static bool stores_stay_put(struct loop_motion *motion, const struct fold *fold)
{
	vec_each(store, &fold->stores) {
		uint32_t address = value_at(motion, *store)->operands.items[0];
		if (motion_of(motion, address) != MOTION_NONE ||
		    !values_are_alike(motion->values, address,
		                      value_at(motion, fold->stores.items[0])->operands.items[0]))
			return false;
	}
	return true;
}

static void classify(struct loop_motion *motion, uint32_t join, uint32_t made, struct store_roles *roles,
                     struct carried_value *carried)
{
	struct fold fold;
	fold_of_join(motion, join, &fold);
	bool is_unused = fold.first_use == NO_INDEX && stores_stay_put(motion, &fold);
	carried->stored_stages = fold.stores.count;
	if (is_unused && fold.reduction && !fold.is_replaced && !fold.is_compared) {
		carried->reduction = fold.reduction;
		carried->flags |= fold.is_perhaps_used ? CARRIED_DOUBTFUL : 0;
		mark_stores(motion->values, &fold, roles, true);
	} else if (is_unused && fold.is_replaced && fold.is_compared && !fold.reduction) {
		carried->flags |= CARRIED_DOUBTFUL; // perhaps a least or greatest value, kept by a branch
	} else if (is_unused && !fold.reduction && !fold.is_compared && !fold.stores.count) {
		carried->kind = DEPENDENCE_OUTPUT;
	} else if (motion_of(motion, made) <= MOTION_LOADED && carried->store_step == NO_INDEX) {
		carried->flags |= CARRIED_RELOADED;
	}
	if (fold.stores.count && carried->store_step == NO_INDEX)
		carried->store_step = value_at(motion, fold.stores.items[0])->step;
	fold_free(&fold);
}

static void add_carried(struct loop_motion *motion, uint32_t join, struct store_roles *roles,
                        carried_values *list)
{
	const struct value *value = value_at(motion, join);
	struct carried_value carried = { .place = value->place, .copies = 1 };
	uint32_t made = next_value(motion, join), use = first_real_use(motion, join);
	while (made != NO_INDEX && is_header_join(motion, made) && made != join &&
	       carried.copies < MAX_CHAIN) {
		made = next_value(motion, made);
		carried.copies++;
	}
	if (made == NO_INDEX || value_at(motion, made)->kind == VALUE_GARBAGE ||
	    (use == NO_INDEX && is_passed_on(motion, join) && made != join))
		return;
	uint32_t store = store_of(motion, made);
	carried.store_step = store == NO_INDEX ? NO_INDEX : value_at(motion, store)->step;
	carried.source_step = motion_holds(motion, made) ? value_at(motion, made)->step : value->step;
	carried.sink_step = use == NO_INDEX ? carried.source_step : value_at(motion, use)->step;
	carried.sunk_store_step = store_after_loop(motion, made);
	carried.is_promoted =
		carried.sunk_store_step != NO_INDEX &&
		comes_from_address(
			motion, join,
			value_at(motion, motion->values->stores[carried.sunk_store_step])->operands.items[0]);
	carried.is_recurrence = is_recurrence(motion, made);
	carried.outlives_loop = outlives_loop(motion, join, made);
	classify(motion, join, made, roles, &carried);
	carried.flags |= !carried.reduction && steps_evenly(motion, join, made) ? CARRIED_STEP : 0;
	carried.is_guess = value->liveness == PERHAPS_LIVE;
	carried.flags |= (carried.is_guess ? CARRIED_DOUBTFUL : 0) |
	                 (carried.store_step != NO_INDEX ? CARRIED_STORED : 0);
	vec_push(list, carried);
}

static bool steps_counter(struct loop_motion *motion, const struct value *store)
{
	uint32_t address = store->operands.items[0];
	if (motion_of(motion, address) != MOTION_NONE)
		return false;
	struct linear form = linear_form(motion, store->operands.items[1]);
	bool has_itself = false;
	for (unsigned at = 0; at < form.count; at++) {
		const struct value *term = value_at(motion, form.terms[at].value);
		if (term->kind == VALUE_LOAD && form.terms[at].factor == 1 &&
		    motion_holds(motion, form.terms[at].value) &&
		    values_are_alike(motion->values, term->operands.items[0], address))
			has_itself = true;
		else if (motion_holds(motion, form.terms[at].value))
			return false;
	}
	return has_itself && loop_always_passes(motion->values->routine, motion->loop, store->block);
}

static void study_memory(struct loop_motion *motion, struct store_roles *roles)
{
	const struct routine *routine = motion->values->routine;
	vec_each(index, &routine->loops.items[motion->loop].blocks) {
		const struct basic_block *block = &routine->blocks.items[*index];
		for (uint32_t step = block->first; step < block->end && block->loop == motion->loop; step++) {
			uint32_t store = motion->values->stores[step];
			find_memory_fold(motion->values, motion, step, roles);
			if (store != NO_INDEX &&
			    (roles->counts[step] = steps_counter(motion, value_at(motion, store))))
				loop_motion_add_counter(motion, store);
		}
	}
}

void find_carried_values(struct loop_motion *motion, struct store_roles *roles, carried_values *ret)
{
	study_memory(motion, roles);
	vec_each(join, &motion->values->joins[motion->header])
		if (!motion_is_induction(motion, *join))
			add_carried(motion, *join, roles, ret);
}
