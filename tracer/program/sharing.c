#include "tracer/program/sharing.h"

bool names_stream_function(const char *name)
{
	static const char *const parts[] = { "printf",
		                             "scanf",
		                             "puts",
		                             "putc",
		                             "gets",
		                             "getc",
		                             "getline",
		                             "fwrite",
		                             "fread",
		                             "fflush",
		                             "perror",
		                             "ostream",
		                             "istream",
		                             "_ZNSo",
		                             "_ZNSi",
		                             "__uflow",
		                             "__overflow",
		                             "_gfortran_st_",
		                             "_gfortran_transfer_" };
	if (strstr(name, "sprintf") || strstr(name, "snprintf") || strstr(name, "sscanf"))
		return false;
	for (size_t at = 0; at < ARRAY_LENGTH(parts); at++)
		if (strstr(name, parts[at]))
			return true;
	return false;
}

bool names_sharing_function(const char *name)
{
	static const char *const stateful[] = { "rand",
		                                "srand",
		                                "random",
		                                "srandom",
		                                "drand48",
		                                "lrand48",
		                                "mrand48",
		                                "srand48",
		                                "strtok",
		                                "gmtime",
		                                "localtime",
		                                "read",
		                                "write",
		                                "_gfortran_random_r4",
		                                "_gfortran_random_r8" };
	for (size_t at = 0; name && at < ARRAY_LENGTH(stateful); at++)
		if (strcmp(name, stateful[at]) == 0)
			return true;
	return name && names_stream_function(name);
}

bool *routine_returning_blocks(const struct routine *routine)
{
	bool *returns = ph_calloc(routine->blocks.count + 1, sizeof(bool));
	index_list pending = { 0 };
	vec_each(step, &routine->steps)
		if (step->insn.flow == FLOW_RETURN || (step->is_tail_call && !step->call.never_returns))
			vec_push(&pending, step->block);
	while (pending.count) {
		uint32_t block = pending.items[--pending.count];
		if (returns[block])
			continue;
		returns[block] = true;
		vec_each(before, &routine->blocks.items[block].predecessors)
			vec_push(&pending, *before);
	}
	vec_free(&pending);
	return returns;
}

/** Looks back along the one way that leads to the step. */
static bool holds_static_address(const struct routine *routine, const struct step *step, int gpr)
{
	enum { MOST_BLOCKS = 8 };
	const struct basic_block *block = &routine->blocks.items[step->block];
	for (int hops = 0; gpr != GPR_NONE && hops < MOST_BLOCKS; hops++) {
		while (step > routine->steps.items + block->first)
			if (step--, (step->effect.targets | step->call.writes) & PLACE_BIT(gpr))
				return step->insn.takes_address && step->insn.address_taken.rip_relative;
		if (block->predecessors.count != 1)
			break;
		block = &routine->blocks.items[block->predecessors.items[0]];
		step = routine->steps.items + block->end;
	}
	return false;
}

bool step_writes_static(const struct routine *routine, const struct step *step)
{
	for (const struct mem_operand *operand = step->insn.operands;
	     operand < step->insn.operands + step->insn.operand_count; operand++)
		if (operand->direction & DIRECTION_WRITE &&
		    (operand->address.base == GPR_NONE ||
		     holds_static_address(routine, step, operand->address.base) ||
		     holds_static_address(routine, step, operand->address.index)))
			return true;
	return false;
}

bool routine_shares(const struct routine *routine)
{
	bool *returns = routine_returning_blocks(routine), shares = false;
	vec_each(step, &routine->steps)
		shares = shares ||
		         (returns[step->block] && (step->call.shares || step_writes_static(routine, step)));
	free(returns);
	return shares;
}
