// A C++ static local is initialised once, under the language's own lock. If that uses nothing of the call
// that happens to come first, it is as good as done before any loop.
#include "tracer/program/loop_map.h"

enum { MAX_ORIGIN_DEPTH = 8, MAX_JOINS = 64 };

struct initialiser {
	struct loop_map *map;
	const struct values *values;
	struct loop_step *begin;
	bool *holds;   // by step
	bool *is_seen; // by value: a join within it that has been looked through
};

static bool calls(const struct loop_step *step, const char *name)
{
	return step->callee && strcmp(step->callee, name) == 0;
}

bool loop_step_releases_guard(const struct loop_step *step)
{
	return calls(step, "__cxa_guard_release");
}

/** Goes back from the release of a guard. False unless every way leads to one acquisition. */
static bool find_steps(struct initialiser *self, uint32_t end)
{
	const struct routine *routine = &self->map->routine;
	index_list waiting = { 0 };
	bool is_simple = true;
	vec_push(&waiting, end);
	while (waiting.count && is_simple) {
		uint32_t index = waiting.items[--waiting.count];
		struct loop_step *step = &self->map->steps[index];
		const struct basic_block *block = &routine->blocks.items[loop_step_code(step)->block];
		if (self->holds[index])
			continue;
		self->holds[index] = true;
		is_simple = index == end || !loop_step_releases_guard(step);
		if (calls(step, "__cxa_guard_acquire")) {
			is_simple = !self->begin;
			self->begin = step;
		} else if (index > block->first) {
			vec_push(&waiting, index - 1);
		} else {
			is_simple &= block->predecessors.count > 0;
			vec_each(from, &block->predecessors)
				if (routine->blocks.items[*from].is_reachable)
					vec_push(&waiting, routine->blocks.items[*from].end - 1);
		}
	}
	vec_free(&waiting);
	return is_simple && self->begin;
}

static bool is_callers_variable(const struct initialiser *self, const struct insn *insn,
                                const struct address_form *form)
{
	struct frame_offset at;
	const struct framed_variable *framed = loop_map_frame_offset(self->map, form, insn->address, &at)
	                                               ? loop_map_variable_at(self->map, at)
	                                               : NULL;
	return framed && framed->variable->inline_depth <= self->begin->inline_depth;
}

static bool names_callers_variable(const struct initialiser *self, const struct step *step)
{
	const struct insn *insn = &step->insn;
	return (insn->takes_address && is_callers_variable(self, insn, &insn->address_taken)) ||
	       (insn->operand_count && is_callers_variable(self, insn, &insn->operands[0].address));
}

/** The one value that a join stands for, as when a constant is made again after each call; or NO_INDEX. */
static uint32_t sole_origin(const struct values *values, uint32_t join)
{
	uint32_t joins[MAX_JOINS] = { join }, found = NO_INDEX;
	for (size_t at = 0, count = 1; at < count; at++)
		vec_each(operand, &values->all.items[joins[at]].operands) {
			size_t known = 0;
			while (known < count && joins[known] != *operand)
				known++;
			if (known < count)
				continue;
			if (values->all.items[*operand].kind == VALUE_JOIN && count < MAX_JOINS)
				joins[count++] = *operand;
			else if (found == NO_INDEX)
				found = *operand;
			else if (!values_are_alike(values, found, *operand))
				return NO_INDEX;
		}
	return found;
}

static bool is_same_in_each_call(const struct initialiser *self, uint32_t index, int depth)
{
	if (index == NO_INDEX)
		return true;
	const struct value *value = &self->values->all.items[index];
	if (value->kind == VALUE_ENTRY)
		return value->place == GPR_RSP;
	bool is_within = self->holds[value->step];
	if (is_within && (value->kind != VALUE_JOIN || self->is_seen[index]))
		return true;
	self->is_seen[index] = is_within;
	if (!is_within && value->kind == VALUE_JOIN && depth < MAX_ORIGIN_DEPTH) {
		uint32_t origin = sole_origin(self->values, index);
		return origin != NO_INDEX && is_same_in_each_call(self, origin, depth + 1);
	}
	if (value->kind == VALUE_CALL || depth == MAX_ORIGIN_DEPTH ||
	    names_callers_variable(self, &self->map->routine.steps.items[value->step]))
		return false;
	vec_each(operand, &value->operands)
		if (!is_same_in_each_call(self, *operand, depth + !is_within))
			return false;
	return true;
}

/** Of the registers that an unknown callee may read: the first of each kind, and those set just before. */
static uint64_t likely_arguments(const struct routine *routine, uint32_t call)
{
	const struct step *steps = routine->steps.items;
	uint64_t places = PLACE_BIT(GPR_RDI) | PLACE_BIT(GPR_RSI) | PLACE_BIT(PLACE_VECTOR);
	for (uint32_t at = call;
	     at-- > routine->blocks.items[steps[call].block].first && !insn_is_call(&steps[at].insn);)
		places |= steps[at].effect.targets;
	return places;
}

static bool has_fixed_operands(const struct initialiser *self, const struct value *value)
{
	const struct routine *routine = &self->map->routine;
	const struct call_effects *call = &routine->steps.items[value->step].call;
	uint64_t guesses = call->may_read & ~call->reads;
	for (size_t at = 0; at < value->operands.count; at++) {
		bool is_guess = value->kind == VALUE_CALL && at >= value->sure_operands;
		bool is_used = !is_guess || guesses & -guesses & likely_arguments(routine, value->step);
		guesses &= guesses - is_guess;
		if (is_used && !is_same_in_each_call(self, value->operands.items[at], 0))
			return false;
	}
	return true;
}

static bool uses_nothing_of_call(const struct initialiser *self, uint32_t end)
{
	for (uint32_t at = 0; at < self->map->routine.steps.count; at++)
		if (self->holds[at] && names_callers_variable(self, &self->map->routine.steps.items[at]))
			return false;
	vec_each(value, &self->values->all)
		if (self->holds[value->step] && value->liveness != DEAD &&
		    value->step != loop_step_index(self->begin) && value->step != end &&
		    value->kind != VALUE_JOIN && !has_fixed_operands(self, value))
			return false;
	return true;
}

void loop_map_find_initialisers(struct loop_map *map, const struct values *values)
{
	for (uint32_t at = 0; at < map->routine.steps.count; at++) {
		if (!loop_step_releases_guard(&map->steps[at]))
			continue;
		struct initialiser self = { map, values,
			                    .holds = ph_calloc(map->routine.steps.count, sizeof(bool)),
			                    .is_seen = ph_calloc(values->all.count, sizeof(bool)) };
		if (find_steps(&self, at) && uses_nothing_of_call(&self, at)) {
			self.begin->notice = NOTICE_ONCE_BEGINS;
			map->steps[at].notice = NOTICE_ONCE_ENDS;
		}
		free(self.holds);
		free(self.is_seen);
	}
}
