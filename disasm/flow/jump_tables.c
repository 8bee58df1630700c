// A switch jumps through a table of addresses, or in position-independent code of offsets from the table.
// The table's length is not read from the code: it ends at the first entry that leads to no instruction,
// or where another table begins.
#include "disasm/flow/routine.h"

enum { MAX_ENTRIES = 4096, LOAD_DISTANCE = 8 };

static uint64_t table_mentioned(const struct insn *insn)
{
	if (insn->takes_address && insn->address_taken.rip_relative)
		return insn->address_taken.displacement;
	const struct address_form *form = &insn->operands[0].address;
	bool is_absolute = insn->operand_count && form->base == GPR_NONE && form->index != GPR_NONE &&
	                   form->scale == sizeof(uint64_t);
	return is_absolute ? form->displacement : 0;
}

static uint64_t next_table(const struct routine *routine, uint64_t table)
{
	uint64_t next = UINT64_MAX;
	vec_each(step, &routine->steps)
		if (table_mentioned(&step->insn) > table)
			next = ph_min(next, table_mentioned(&step->insn));
	return next;
}

static uint32_t entry_target(const struct routine *routine, const struct routine_context *context,
                             uint64_t table, uint64_t at, size_t size)
{
	uint64_t entry = 0;
	if (!context->read(context->context, at, &entry, size))
		return NO_INDEX;
	return routine_step_at(routine, size == sizeof(entry) ? entry : table + (int32_t)entry);
}

static bool read_table(const struct routine *routine, const struct routine_context *context, uint64_t table,
                       size_t size, index_list *ret)
{
	if (!table || entry_target(routine, context, table, table, size) == NO_INDEX)
		return false;
	uint64_t end = ph_min(next_table(routine, table), table + MAX_ENTRIES * size);
	uint32_t target;
	for (uint64_t at = table;
	     at < end && (target = entry_target(routine, context, table, at, size)) != NO_INDEX; at += size)
		vec_push(ret, target);
	return true;
}

/** The register that holds the table's address as its entry is loaded, or GPR_NONE. */
static int table_register(const struct routine *routine, uint32_t jump)
{
	for (uint32_t at = jump + 1; at-- > 0 && at + LOAD_DISTANCE > jump;) {
		const struct insn *insn = &routine->steps.items[at].insn;
		if (insn->operand_count && insn->operands[0].address.index != GPR_NONE)
			return insn->operands[0].address.scale > 1 ? insn->operands[0].address.base
			                                           : GPR_NONE;
	}
	return GPR_NONE;
}

void routine_table_targets(const struct routine *routine, const struct routine_context *context,
                           uint32_t jump, index_list *ret)
{
	int base = table_register(routine, jump);
	size_t count = routine->steps.count;
	// A table's address may have been loaded long before, and in the layout even afterwards.
	for (size_t back = 0; back < (base == GPR_NONE ? ph_min(LOAD_DISTANCE, jump + 1) : count); back++) {
		const struct step *step = &routine->steps.items[(jump + count - back) % count];
		if (base != GPR_NONE && !(step->effect.targets & PLACE_BIT(base)))
			continue;
		uint64_t table = table_mentioned(&step->insn);
		if (read_table(routine, context, table, sizeof(int32_t), ret) ||
		    read_table(routine, context, table, sizeof(uint64_t), ret))
			return;
	}
}
