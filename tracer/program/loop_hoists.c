// An optimiser reads a thread-local once before a loop, perhaps for several loops and with none of their
// lines. So each loop that uses the value is taken to read the variable.
#include "tracer/program/loop_map.h"

enum { MAX_ADDRESS_DEPTH = 4, MAX_USERS = 512 };

static bool reads_thread_segment(const struct values *values, const struct value *load)
{
	return values->routine->steps.items[load->step].insn.operands[0].address.segment == SEGMENT_FS;
}

static bool may_lead_to_thread_local(const struct loop_map *map, const struct values *values, uint32_t index,
                                     int depth)
{
	if (index == NO_INDEX || depth == MAX_ADDRESS_DEPTH)
		return false;
	const struct value *value = &values->all.items[index];
	if (value->kind == VALUE_CALL)
		return strcmp(map->steps[value->step].callee ?: "", "__tls_get_addr") == 0;
	if (value->kind == VALUE_LOAD && (depth || reads_thread_segment(values, value)))
		return reads_thread_segment(values, value);
	vec_each(operand, &value->operands)
		if (may_lead_to_thread_local(map, values, *operand, depth + 1))
			return true;
	return false;
}

static void add_to_loops(struct loop_step *load, struct machine_loop *user)
{
	for (; user && !loop_holds(&load->map->routine, user->index, loop_step_code(load)->block);
	     user = user->parent)
		if (!user->hoisted_loads.count || vec_last(&user->hoisted_loads) != load) {
			vec_push(&user->hoisted_loads, load);
			load->needs_name = true;
		}
}

static void follow_users(struct loop_step *load, const struct values *values)
{
	uint32_t found[MAX_USERS] = { values->loads[loop_step_index(load)] };
	for (size_t at = 0, count = 1; at < count; at++) {
		const struct value *value = &values->all.items[found[at]];
		struct machine_loop *loop = load->map->steps[value->step].loop;
		if (loop && (!load->loop || loop_holds(values->routine, load->loop->index, value->block)))
			add_to_loops(load, loop);
		if (value->kind == VALUE_CALL || loop != load->loop)
			continue;
		vec_each(user, &value->users) {
			size_t known = 0;
			while (known < count && found[known] != *user)
				known++;
			if (known == count && count < MAX_USERS &&
			    values->all.items[*user].liveness == LIVE &&
			    value_surely_uses(&values->all.items[*user], found[at]))
				found[count++] = *user;
		}
	}
}

void loop_map_find_hoisted_loads(struct loop_map *map, const struct values *values)
{
	for (uint32_t at = 0; map->routine.loops.count && at < map->routine.steps.count; at++)
		if (may_lead_to_thread_local(map, values, values->loads[at], 0))
			follow_users(&map->steps[at], values);
}
