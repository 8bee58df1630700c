#include "dwarf/frames/cfi_row.h"

#include "dwarf/elf/cfi_entry.h"
#include "dwarf/elf/libdwarf_api.h"

enum { MAX_REMEMBERED = 8, CACHE_BITS = 8, PRIMARY_MASK = 0xc0, OPERAND_MASK = 0x3f };

struct cached_row {
	ph_addr pc;
	bool found;
	struct cfi_row row;
};

struct cfi_cache {
	struct cached_row *rows[1 << CACHE_BITS];
};

struct interpreter {
	const struct cfi_entry *entry;
	struct cursor cursor;
	uint64_t location;
	struct cfi_row *row;
	const struct cfi_row *initial;
	struct cfi_row *remembered;
	size_t remembered_count;
};

static void set_rule(struct interpreter *state, uint64_t column, struct cfi_rule rule)
{
	if (column < CFI_COLUMNS)
		state->row->columns[column] = rule;
}

static void restore_rule(struct interpreter *state, uint64_t column)
{
	if (column < CFI_COLUMNS)
		state->row->columns[column] = state->initial->columns[column];
}

static int64_t scaled(const struct interpreter *state, uint64_t factor)
{
	return (int64_t)(factor * (uint64_t)state->entry->data_alignment);
}

static struct cfi_rule offset_rule(const struct interpreter *state, enum cfi_rule_kind kind, uint64_t factor)
{
	return (struct cfi_rule){ .kind = kind, .offset = scaled(state, factor) };
}

/** For the instructions whose first operand, already read, is a column. */
static bool read_column_rule(struct interpreter *state, uint8_t opcode, struct cfi_rule *ret)
{
	struct cursor *cursor = &state->cursor;
	switch (opcode) {
	case DW_CFA_offset_extended:
		*ret = offset_rule(state, RULE_AT_OFFSET, cursor_uleb(cursor));
		return true;
	case DW_CFA_offset_extended_sf:
		*ret = offset_rule(state, RULE_AT_OFFSET, cursor_sleb(cursor));
		return true;
	case DW_CFA_val_offset:
		*ret = offset_rule(state, RULE_IS_OFFSET, cursor_uleb(cursor));
		return true;
	case DW_CFA_val_offset_sf:
		*ret = offset_rule(state, RULE_IS_OFFSET, cursor_sleb(cursor));
		return true;
	case DW_CFA_undefined:
	case DW_CFA_same_value:
		*ret = (struct cfi_rule){ .kind = opcode == DW_CFA_undefined ? RULE_UNDEFINED : RULE_SAME };
		return true;
	case DW_CFA_register:
		*ret = (struct cfi_rule){ .kind = RULE_IS_REGISTER, .source_register = cursor_uleb(cursor) };
		return true;
	case DW_CFA_expression:
		*ret = (struct cfi_rule){ .kind = RULE_AT_EXPRESSION, .expression = cursor_block(cursor) };
		return true;
	case DW_CFA_val_expression:
		*ret = (struct cfi_rule){ .kind = RULE_IS_EXPRESSION, .expression = cursor_block(cursor) };
		return true;
	default:
		return false;
	}
}

static bool run_column_instruction(struct interpreter *state, uint8_t opcode)
{
	uint64_t column = cursor_uleb(&state->cursor);
	struct cfi_rule rule;
	if (opcode == DW_CFA_restore_extended)
		restore_rule(state, column);
	else if (read_column_rule(state, opcode, &rule))
		set_rule(state, column, rule);
	else
		return false;
	return true;
}

static bool run_cfa_instruction(struct interpreter *state, uint8_t opcode)
{
	struct cfi_rule *cfa = &state->row->cfa;
	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf || opcode == DW_CFA_def_cfa_register) {
		cfa->kind = RULE_IS_REGISTER;
		cfa->source_register = cursor_uleb(&state->cursor);
	}
	if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_offset) {
		cfa->offset = (int64_t)cursor_uleb(&state->cursor);
	} else if (opcode == DW_CFA_def_cfa_sf || opcode == DW_CFA_def_cfa_offset_sf) {
		cfa->offset = scaled(state, cursor_sleb(&state->cursor));
	} else if (opcode == DW_CFA_def_cfa_expression) {
		cfa->kind = RULE_IS_EXPRESSION;
		cfa->expression = cursor_block(&state->cursor);
	}
	return true;
}

static bool advance(struct interpreter *state, uint64_t delta)
{
	state->location += delta * state->entry->code_alignment;
	return true;
}

static bool run_extended_instruction(struct interpreter *state, uint8_t opcode)
{
	switch (opcode) {
	case DW_CFA_nop:
		return true;
	case DW_CFA_GNU_args_size:
		cursor_uleb(&state->cursor);
		return true;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		return advance(state, cursor_unsigned(&state->cursor, 1U << (opcode - DW_CFA_advance_loc1)));
	case DW_CFA_remember_state:
		if (state->remembered_count == MAX_REMEMBERED)
			return false;
		state->remembered[state->remembered_count++] = *state->row;
		return true;
	case DW_CFA_restore_state:
		if (!state->remembered_count)
			return false;
		*state->row = state->remembered[--state->remembered_count];
		return true;
	case DW_CFA_def_cfa:
	case DW_CFA_def_cfa_sf:
	case DW_CFA_def_cfa_register:
	case DW_CFA_def_cfa_offset:
	case DW_CFA_def_cfa_offset_sf:
	case DW_CFA_def_cfa_expression:
		return run_cfa_instruction(state, opcode);
	default:
		return run_column_instruction(state, opcode);
	}
}

static bool run_instruction(struct interpreter *state)
{
	uint8_t opcode = cursor_unsigned(&state->cursor, 1);
	uint8_t operand = opcode & OPERAND_MASK;
	switch (opcode & PRIMARY_MASK) {
	case DW_CFA_advance_loc:
		return advance(state, operand);
	case DW_CFA_offset:
		set_rule(state, operand, offset_rule(state, RULE_AT_OFFSET, cursor_uleb(&state->cursor)));
		return true;
	case DW_CFA_restore:
		restore_rule(state, operand);
		return true;
	default:
		return run_extended_instruction(state, opcode);
	}
}

static bool run_until(struct interpreter *state, struct bytes instructions, ph_addr pc)
{
	state->cursor = cursor_at(instructions, 0);
	while (cursor_left(&state->cursor) && state->location <= pc)
		if (!run_instruction(state))
			return false;
	return !state->cursor.failed;
}

static bool compute_row(struct module *module, ph_addr pc, struct cfi_row *ret)
{
	struct cfi_entry entry;
	if (!cfi_find_entry(module, pc, &entry))
		return false;
	*ret = (struct cfi_row){ .cfa.kind = RULE_UNDEFINED, .is_signal_frame = entry.is_signal_frame };
	struct cfi_row remembered[MAX_REMEMBERED];
	struct interpreter state = { .entry = &entry,
		                     .location = entry.code.begin,
		                     .row = ret,
		                     .initial = ret,
		                     .remembered = remembered };
	if (!run_until(&state, entry.initial_instructions, pc))
		return false;
	struct cfi_row initial = *ret;
	state.initial = &initial;
	return run_until(&state, entry.instructions, pc);
}

const struct cfi_row *cfi_row_at(struct module *module, ph_addr pc)
{
	if (!module->cfi_cache)
		module->cfi_cache = arena_new(&module->arena, struct cfi_cache);
	struct cached_row **slot = &module->cfi_cache->rows[pc * 0x9e3779b97f4a7c15U >> (64 - CACHE_BITS)];
	bool cached = *slot && (*slot)->pc == pc;
	if (!*slot)
		*slot = arena_new(&module->arena, struct cached_row);
	if (!cached) {
		(*slot)->pc = pc;
		(*slot)->found = compute_row(module, pc, &(*slot)->row);
	}
	return (*slot)->found ? &(*slot)->row : NULL;
}
