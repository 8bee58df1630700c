// Each block first gets a join for every place that it reads before writing. Those are then filled from the
// predecessors, and the ones that join a single value are replaced by it.
#include "disasm/dataflow/values.h"

#include "core/u64_map.h"

struct builder {
	struct values *values;
	const struct routine *routine;
	struct u64_map latest; // by block and place: one more than the value at the block's end, so far
	index_list unfilled;
	uint32_t *replacements;
	uint32_t block, step;
};

static struct value *value_at(const struct builder *builder, uint32_t index)
{
	return &builder->values->all.items[index];
}

static uint32_t add_value(struct builder *builder, enum value_kind kind)
{
	vec_push(&builder->values->all,
	         (struct value){ .kind = kind, .block = builder->block, .step = builder->step });
	return builder->values->all.count - 1;
}

static void add_operand(struct builder *builder, uint32_t user, uint32_t operand)
{
	vec_push(&value_at(builder, user)->operands, operand);
}

static uint64_t place_key(uint32_t block, uint32_t place)
{
	return (uint64_t)block << 32 | place;
}

static void define(struct builder *builder, uint32_t block, uint32_t place, uint32_t value)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr): the map holds numbers here
	u64_map_put(&builder->latest, place_key(block, place), (void *)((uintptr_t)value + 1));
}

static uint32_t read_in(struct builder *builder, uint32_t block, uint32_t place)
{
	uintptr_t known = (uintptr_t)u64_map_get(&builder->latest, place_key(block, place));
	if (known)
		return known - 1;
	uint32_t join = add_value(builder, VALUE_JOIN);
	value_at(builder, join)->block = block;
	value_at(builder, join)->step = builder->routine->blocks.items[block].first;
	value_at(builder, join)->place = place;
	define(builder, block, place, join);
	vec_push(&builder->unfilled, join);
	return join;
}

static uint32_t read_register(struct builder *builder, int gpr)
{
	return gpr == GPR_NONE ? NO_INDEX : read_in(builder, builder->block, gpr);
}

static uint32_t add_address(struct builder *builder, const struct address_form *form)
{
	uint32_t base = read_register(builder, form->base), index = read_register(builder, form->index);
	uint32_t address = add_value(builder, VALUE_ADDRESS);
	add_operand(builder, address, base);
	add_operand(builder, address, index);
	value_at(builder, address)->scale = form->scale;
	value_at(builder, address)->constant = form->displacement;
	return address;
}

static uint32_t read_source(struct builder *builder, const struct step *step, uint32_t place)
{
	if (place == PLACE_IMMEDIATE) {
		uint32_t constant = add_value(builder, VALUE_CONSTANT);
		value_at(builder, constant)->constant = step->effect.immediate;
		return constant;
	}
	if (place != PLACE_MEMORY || step->slot)
		return read_in(builder, builder->block, place == PLACE_MEMORY ? step->slot : place);
	uint32_t address = add_address(builder, &step->insn.operands[0].address),
		 load = add_value(builder, VALUE_LOAD);
	add_operand(builder, load, address);
	return builder->values->loads[builder->step] = load;
}

static void add_store(struct builder *builder, const struct step *step, uint32_t stored)
{
	if (step->slot) {
		define(builder, builder->block, step->slot, stored);
		return;
	}
	uint32_t address =
		add_address(builder, &step->insn.operands[ph_max(step->insn.operand_count, 1) - 1].address);
	uint32_t store = builder->values->stores[builder->step] = add_value(builder, VALUE_STORE);
	add_operand(builder, store, address);
	add_operand(builder, store, stored);
}

static void use_places(struct builder *builder, uint32_t user, uint64_t places)
{
	for (; places; places &= places - 1)
		add_operand(builder, user, read_in(builder, builder->block, __builtin_ctzll(places)));
}

static void use_some(struct builder *builder, uint32_t user, uint64_t surely, uint64_t perhaps)
{
	use_places(builder, user, surely);
	value_at(builder, user)->sure_operands = value_at(builder, user)->operands.count;
	use_places(builder, user, perhaps & ~surely);
}

static void define_places(struct builder *builder, uint64_t places, uint32_t value)
{
	for (; places; places &= places - 1)
		define(builder, builder->block, __builtin_ctzll(places), value);
}

static enum value_kind kind_of(const struct step *step)
{
	if (insn_is_call(&step->insn))
		return VALUE_CALL;
	if (step->insn.flow != FLOW_NEXT && step->insn.flow != FLOW_SYSCALL && step->insn.flow != FLOW_RETURN)
		return VALUE_BRANCH;
	return step->effect.targets ? VALUE_COMPUTED : VALUE_SINK;
}

static uint32_t add_result(struct builder *builder, const struct step *step)
{
	const struct effect *effect = &step->effect;
	if (effect->computation == COMPUTE_ADDRESS)
		return add_address(builder, &step->insn.address_taken);
	if (effect->computation == COMPUTE_COPY)
		return read_source(builder, step, effect->sources[0]);
	uint32_t result = add_value(builder, kind_of(step));
	for (size_t at = 0; at < effect->source_count; at++)
		add_operand(builder, result, read_source(builder, step, effect->sources[at]));
	if (step->insn.flow == FLOW_SYSCALL)
		use_places(builder, result, PLACE_BIT(GPR_RAX));
	value_at(builder, result)->sure_operands = value_at(builder, result)->operands.count;
	return result;
}

static void add_step(struct builder *builder, const struct step *step, uint64_t returned, uint64_t may_return)
{
	const uint64_t results = PLACE_BIT(GPR_RAX) | PLACE_BIT(GPR_RDX) | UINT64_C(3) << PLACE_VECTOR;
	uint32_t result = add_result(builder, step);
	uint64_t targets = step->effect.targets | (step->insn.flow == FLOW_SYSCALL ? PLACE_BIT(GPR_RAX) : 0);
	if (kind_of(step) == VALUE_BRANCH)
		builder->values->branches[builder->step] = result;
	if (targets & PLACE_BIT(PLACE_MEMORY))
		add_store(builder, step, result);
	if (step->insn.flow == FLOW_RETURN)
		use_some(builder, result, returned, may_return);
	if (step->is_tail_call)
		use_some(builder, add_value(builder, VALUE_SINK), step->call.reads, step->call.may_read);
	if (insn_is_call(&step->insn)) {
		use_some(builder, result, step->call.reads, step->call.may_read);
		define_places(builder, step->call.writes & ~results, add_value(builder, VALUE_GARBAGE));
		targets = step->call.writes & results;
	}
	define_places(builder, targets & ~PLACE_BIT(PLACE_MEMORY), result);
}

static void fill_joins(struct builder *builder)
{
	while (builder->unfilled.count) {
		uint32_t join = builder->unfilled.items[--builder->unfilled.count];
		uint32_t block = value_at(builder, join)->block, place = value_at(builder, join)->place;
		vec_each(from, &builder->routine->blocks.items[block].predecessors)
			add_operand(builder, join, read_in(builder, *from, place));
		if (block == builder->routine->entry) { // after those of its predecessors
			uint32_t entry = add_value(builder, VALUE_ENTRY);
			value_at(builder, entry)->place = place;
			add_operand(builder, join, entry);
		}
	}
}

static uint32_t replaced(struct builder *builder, uint32_t value)
{
	while (value != NO_INDEX && builder->replacements[value] != value)
		value = builder->replacements[value] = builder->replacements[builder->replacements[value]];
	return value;
}

/** A compiler would rather make these again than keep them across a call. */
static bool is_remade(const struct values *values, uint32_t index)
{
	const struct value *value = &values->all.items[index];
	if (value->kind == VALUE_LOAD)
		return is_remade(values, value->operands.items[0]);
	return value->kind == VALUE_CONSTANT ||
	       (value->kind == VALUE_ADDRESS && value->operands.items[0] == NO_INDEX &&
	        value->operands.items[1] == NO_INDEX);
}

static bool replace_if_trivial(struct builder *builder, uint32_t join)
{
	uint32_t only = NO_INDEX;
	vec_each(operand, &value_at(builder, join)->operands) {
		uint32_t value = replaced(builder, *operand);
		if (value == join || value == only ||
		    (only != NO_INDEX && is_remade(builder->values, value) &&
		     values_are_alike(builder->values, value, only)))
			continue;
		if (only != NO_INDEX)
			return false;
		only = value;
	}
	if (only != NO_INDEX)
		builder->replacements[join] = only;
	return only != NO_INDEX;
}

static void drop_trivial_joins(struct builder *builder)
{
	size_t count = builder->values->all.count;
	builder->replacements = ph_calloc(count, sizeof(uint32_t));
	for (uint32_t at = 0; at < count; at++)
		builder->replacements[at] = at;
	for (bool has_changed = true; has_changed;) {
		has_changed = false;
		for (uint32_t at = 0; at < count; at++)
			if (value_at(builder, at)->kind == VALUE_JOIN && builder->replacements[at] == at)
				has_changed |= replace_if_trivial(builder, at);
	}
	vec_each(value, &builder->values->all)
		vec_each(operand, &value->operands)
			*operand = replaced(builder, *operand);
	free(builder->replacements);
}

static bool has_guesses(const struct value *value)
{
	return value->kind == VALUE_CALL || value->kind == VALUE_SINK;
}

bool value_surely_uses(const struct value *user, uint32_t used)
{
	for (size_t at = 0; at < (has_guesses(user) ? user->sure_operands : user->operands.count); at++)
		if (user->operands.items[at] == used)
			return true;
	return false;
}

static void mark_live(struct values *values, enum liveness liveness)
{
	index_list waiting = { 0 };
	for (uint32_t at = 0; at < values->all.count; at++)
		if (values->all.items[at].kind != VALUE_JOIN)
			vec_push(&waiting, at);
	bool *seen = ph_calloc(values->all.count, sizeof(bool));
	while (waiting.count) {
		uint32_t index = waiting.items[--waiting.count];
		if (index == NO_INDEX || seen[index])
			continue;
		struct value *value = &values->all.items[index];
		seen[index] = true;
		value->liveness = ph_max(value->liveness, liveness);
		size_t count =
			liveness == LIVE && has_guesses(value) ? value->sure_operands : value->operands.count;
		for (size_t at = 0; at < count; at++)
			vec_push(&waiting, value->operands.items[at]);
	}
	free(seen);
	vec_free(&waiting);
}

static void list_users(struct values *values)
{
	for (uint32_t at = 0; at < values->all.count; at++) {
		const struct value *value = &values->all.items[at];
		if (value->liveness == DEAD)
			continue;
		if (value->kind == VALUE_JOIN)
			vec_push(&values->joins[value->block], at);
		vec_each(operand, &value->operands)
			if (*operand != NO_INDEX)
				vec_push(&values->all.items[*operand].users, at);
	}
}

static uint32_t *no_values(size_t count)
{
	return memset(ph_calloc(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

void values_build(struct values *values, const struct routine *routine, uint64_t returned,
                  uint64_t may_return)
{
	size_t steps = routine->steps.count;
	*values = (struct values){ .routine = routine,
		                   .joins = ph_calloc(routine->blocks.count, sizeof(index_list)),
		                   .loads = no_values(steps),
		                   .stores = no_values(steps),
		                   .branches = no_values(steps) };
	struct builder builder = { .values = values, .routine = routine };
	for (; builder.step < steps; builder.step++) {
		const struct step *step = &routine->steps.items[builder.step];
		builder.block = step->block;
		if (routine->blocks.items[step->block].is_reachable)
			add_step(&builder, step, returned, may_return);
	}
	builder.step = builder.block = 0;
	fill_joins(&builder);
	u64_map_free(&builder.latest, NULL);
	vec_free(&builder.unfilled);
	drop_trivial_joins(&builder);
	mark_live(values, LIVE);
	mark_live(values, PERHAPS_LIVE);
	list_users(values);
}

void values_free(struct values *values)
{
	vec_each(value, &values->all) {
		vec_free(&value->operands);
		vec_free(&value->users);
	}
	for (size_t at = 0; at < values->routine->blocks.count; at++)
		vec_free(&values->joins[at]);
	vec_free(&values->all);
	free(values->joins);
	free(values->loads);
	free(values->stores);
	free(values->branches);
}

static bool do_the_same(const struct values *values, const struct value *a, const struct value *b)
{
	const struct step *first = &values->routine->steps.items[a->step],
			  *second = &values->routine->steps.items[b->step];
	switch (a->kind) {
	case VALUE_CONSTANT:
	case VALUE_ADDRESS:
		return a->constant == b->constant && a->scale == b->scale;
	case VALUE_LOAD:
		return first->insn.operands[0].size == second->insn.operands[0].size;
	case VALUE_CALL:
		return first->insn.flow == FLOW_CALL && first->insn.target == second->insn.target &&
		       a->sure_operands;
	case VALUE_COMPUTED:
		return first->effect.mnemonic == second->effect.mnemonic;
	default:
		return false;
	}
}

static bool are_alike(const struct values *values, uint32_t first, uint32_t second, int *budget)
{
	if (first == second)
		return true;
	if (first == NO_INDEX || second == NO_INDEX || --*budget < 0)
		return false;
	const struct value *a = &values->all.items[first], *b = &values->all.items[second];
	if (a->kind != b->kind || a->operands.count != b->operands.count || !do_the_same(values, a, b))
		return false;
	for (size_t at = 0; at < (has_guesses(a) ? a->sure_operands : a->operands.count); at++)
		if (!are_alike(values, a->operands.items[at], b->operands.items[at], budget))
			return false;
	return true;
}

bool values_are_alike(const struct values *values, uint32_t first, uint32_t second)
{
	int budget = 200;
	return are_alike(values, first, second, &budget);
}
