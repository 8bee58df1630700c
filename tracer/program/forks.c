// A child of fork has none of its parent's threads, and hangs in a parallel loop. One that plainly goes on to
// an exec comes to no loop.
#include "dwarf/elf/names.h"
#include "tracer/program/loop_map.h"

enum { BELOW = 2, EQUAL = 4, BELOW_OR_EQUAL = 6, SIGN = 8, LESS = 12, LESS_OR_EQUAL = 14 }; // odd ones negate

static bool calls_fork(const char *callee)
{
	return callee && strcmp(callee, "fork") == 0;
}

/** 1 if a branch on the result of `fork` is taken in the child, 0 if it is not, and -1 for any other branch.
 */
static int child_takes(const struct values *values, uint32_t branch, uint32_t fork)
{
	const index_list *flags = values->branches[branch] == NO_INDEX
	                                  ? NULL
	                                  : &values->all.items[values->branches[branch]].operands;
	const struct value *test = flags && flags->count == 1 ? &values->all.items[flags->items[0]] : NULL;
	if (!test || value_computation(values, test) != COMPUTE_COMPARE || !test->operands.count)
		return -1;
	const struct value *left = &values->all.items[test->operands.items[0]],
			   *right = &values->all.items[vec_last(&test->operands)];
	if (left->kind != VALUE_CALL || left->step != fork ||
	    (right != left && right->kind != VALUE_CONSTANT))
		return -1;
	int32_t other = right == left ? 0 : (int32_t)right->constant;
	uint8_t condition = values->routine->steps.items[branch].insn.condition;
	const int holds[16] = {
		[BELOW] = 1 + (other != 0), [EQUAL] = 1 + (other == 0), [BELOW_OR_EQUAL] = 2,
		[SIGN] = 1 + (other > 0),   [LESS] = 1 + (other > 0),   [LESS_OR_EQUAL] = 1 + (other >= 0)
	};
	return holds[condition & ~1] ? (holds[condition & ~1] - 1) ^ (condition & 1) : -1;
}

static void add_successors(const struct values *values, uint32_t step, uint32_t fork, index_list *waiting)
{
	const struct routine *routine = values->routine;
	const struct step *code = &routine->steps.items[step];
	const struct basic_block *block = &routine->blocks.items[code->block];
	int takes = code->insn.flow == FLOW_BRANCH ? child_takes(values, step, fork) : -1;
	if (step + 1 < block->end) {
		vec_push(waiting, step + 1);
		return;
	}
	vec_each(next, &block->successors) {
		uint32_t first = routine->blocks.items[*next].first;
		if (takes < 0 || takes == (routine->steps.items[first].insn.address == code->insn.target))
			vec_push(waiting, first);
	}
}

static bool ends_child(const char *callee)
{
	return callee && (starts_with(callee, "exec") || strcmp(callee, "fexecve") == 0 ||
	                  strcmp(callee, "_exit") == 0 || strcmp(callee, "_Exit") == 0);
}

static bool may_lead_to_loop(const struct loop_step *step)
{
	const struct step *code = loop_step_code(step);
	if (insn_is_call(&code->insn)) // `exit` runs the program's handlers
		return !step->callee || strcmp(step->callee, "exit") == 0 ||
		       module_function_at(step->map->image->module, code->insn.target);
	return step->is_header || code->is_tail_call || code->insn.flow == FLOW_RETURN ||
	       code->insn.flow == FLOW_INDIRECT_JUMP;
}

static bool child_only_execs(const struct loop_map *map, const struct values *values, uint32_t fork)
{
	bool *seen = ph_calloc(map->routine.steps.count, sizeof(bool)),
	     is_plain = !map->routine.steps.items[fork].is_tail_call;
	index_list waiting = { 0 };
	add_successors(values, fork, fork, &waiting);
	while (waiting.count && is_plain) {
		uint32_t at = waiting.items[--waiting.count];
		if (seen[at] || ends_child(map->steps[at].callee))
			continue;
		seen[at] = true;
		is_plain = !may_lead_to_loop(&map->steps[at]);
		add_successors(values, at, fork, &waiting);
	}
	vec_free(&waiting);
	free(seen);
	return is_plain;
}

void loop_map_study_forks(const struct loop_map *map, const struct values *values)
{
	for (uint32_t at = 0; at < map->routine.steps.count; at++)
		if (calls_fork(map->steps[at].callee))
			map->image->plain_forks += child_only_execs(map, values, at);
}

struct search {
	struct address_space *space;
	const struct code_mapping *code;
};

static bool visit_function(void *context, const struct function *function)
{
	const struct search *search = context;
	struct image *image = search->code->placed.image;
	unsigned before = image->forks;
	insn_list insns = { 0 };
	decode_function(search->space, search->code, function, &insns);
	vec_each(insn, &insns)
		if (insn->flow != FLOW_NEXT && insn->flow != FLOW_BRANCH &&
		    !function_holds(function, insn->target))
			image->forks += calls_fork(library_callee(search->space, search->code, insn));
	vec_free(&insns);
	if (image->forks > before)
		loop_map_of(search->space, search->code, function);
	return image->forks == image->plain_forks;
}

void image_find_forks(struct address_space *space, const struct code_mapping *code)
{
	struct image *image = code->placed.image;
	const struct module_slot *slots;
	bool forks = false, execs = false;
	image->forks_sought = true;
	for (size_t at = 0, count = module_slots(image->module, &slots); at < count; at++) {
		forks |= calls_fork(slots[at].name);
		execs |= ends_child(slots[at].name);
	}
	if (forks && execs)
		module_each_function(image->module, visit_function, &(struct search){ space, code });
	image->forks_plainly = image->forks && image->forks == image->plain_forks;
}
