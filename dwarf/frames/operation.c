#include "dwarf/frames/operation.h"

#include "dwarf/elf/libdwarf_api.h"

enum operand { NONE, U1, U2, U4, U8, S1, S2, S4, ULEB, SLEB, BLOCK, SHORT_BLOCK };

struct format {
	uint8_t code; // what it is folded to; 0 if unknown
	uint8_t first, second;
};

#define PLAIN(name, ...) [name] = { name, __VA_ARGS__ }

static const struct format formats[256] = {
	PLAIN(DW_OP_addr, U8, NONE),
	PLAIN(DW_OP_addrx, ULEB, NONE),
	PLAIN(DW_OP_constx, ULEB, NONE),
	PLAIN(DW_OP_constu, ULEB, NONE),
	PLAIN(DW_OP_pick, U1, NONE),
	PLAIN(DW_OP_plus_uconst, ULEB, NONE),
	PLAIN(DW_OP_bra, S2, NONE),
	PLAIN(DW_OP_skip, S2, NONE),
	PLAIN(DW_OP_regx, ULEB, NONE),
	PLAIN(DW_OP_bregx, ULEB, SLEB),
	PLAIN(DW_OP_fbreg, SLEB, NONE),
	PLAIN(DW_OP_piece, ULEB, NONE),
	PLAIN(DW_OP_bit_piece, ULEB, ULEB),
	PLAIN(DW_OP_deref_size, U1, NONE),
	PLAIN(DW_OP_implicit_value, BLOCK, NONE),
	PLAIN(DW_OP_implicit_pointer, U4, SLEB),
	PLAIN(DW_OP_entry_value, BLOCK, NONE),
	PLAIN(DW_OP_const_type, ULEB, SHORT_BLOCK),
	PLAIN(DW_OP_regval_type, ULEB, ULEB),
	PLAIN(DW_OP_deref_type, U1, ULEB),
	PLAIN(DW_OP_convert, ULEB, NONE),
	PLAIN(DW_OP_reinterpret, ULEB, NONE),
	PLAIN(DW_OP_call2, U2, NONE),
	PLAIN(DW_OP_call4, U4, NONE),
	PLAIN(DW_OP_GNU_parameter_ref, U4, NONE),
	PLAIN(DW_OP_GNU_variable_value, U4, NONE),
	PLAIN(DW_OP_deref, NONE, NONE),
	PLAIN(DW_OP_nop, NONE, NONE),
	PLAIN(DW_OP_push_object_address, NONE, NONE),
	PLAIN(DW_OP_form_tls_address, NONE, NONE),
	PLAIN(DW_OP_call_frame_cfa, NONE, NONE),
	PLAIN(DW_OP_stack_value, NONE, NONE),
	[DW_OP_const1u] = { DW_OP_constu, U1, NONE },
	[DW_OP_const2u] = { DW_OP_constu, U2, NONE },
	[DW_OP_const4u] = { DW_OP_constu, U4, NONE },
	[DW_OP_const8u] = { DW_OP_constu, U8, NONE },
	[DW_OP_const1s] = { DW_OP_constu, S1, NONE },
	[DW_OP_const2s] = { DW_OP_constu, S2, NONE },
	[DW_OP_const4s] = { DW_OP_constu, S4, NONE },
	[DW_OP_const8s] = { DW_OP_constu, U8, NONE },
	[DW_OP_consts] = { DW_OP_constu, SLEB, NONE },
	[DW_OP_GNU_addr_index] = { DW_OP_addrx, ULEB, NONE },
	[DW_OP_GNU_const_index] = { DW_OP_constx, ULEB, NONE },
	[DW_OP_GNU_uninit] = { DW_OP_nop, NONE, NONE },
	[DW_OP_GNU_push_tls_address] = { DW_OP_form_tls_address, NONE, NONE },
	[DW_OP_GNU_implicit_pointer] = { DW_OP_implicit_pointer, U4, SLEB },
	[DW_OP_GNU_entry_value] = { DW_OP_entry_value, BLOCK, NONE },
	[DW_OP_GNU_const_type] = { DW_OP_const_type, ULEB, SHORT_BLOCK },
	[DW_OP_GNU_regval_type] = { DW_OP_regval_type, ULEB, ULEB },
	[DW_OP_GNU_deref_type] = { DW_OP_deref_type, U1, ULEB },
	[DW_OP_GNU_convert] = { DW_OP_convert, ULEB, NONE },
	[DW_OP_GNU_reinterpret] = { DW_OP_reinterpret, ULEB, NONE },
};

static uint64_t read_operand(struct cursor *cursor, enum operand operand, struct bytes *block_ret)
{
	switch (operand) {
	case U1:
	case U2:
	case U4:
	case U8:
		return cursor_unsigned(cursor, 1U << (operand - U1));
	case S1:
	case S2:
	case S4:
		return cursor_signed(cursor, 1U << (operand - S1));
	case ULEB:
		return cursor_uleb(cursor);
	case SLEB:
		return cursor_sleb(cursor);
	case BLOCK:
		*block_ret = cursor_block(cursor);
		return 0;
	case SHORT_BLOCK:
		*block_ret = cursor_take(cursor, cursor_unsigned(cursor, 1));
		return 0;
	default:
		return 0;
	}
}

bool operation_next(struct cursor *cursor, struct dwarf_op *ret)
{
	if (!cursor_left(cursor))
		return false;
	uint8_t code = cursor_unsigned(cursor, 1);
	const struct format *format = &formats[code];
	*ret = (struct dwarf_op){ .code = code };
	if (format->code) {
		ret->code = format->code;
		ret->first = read_operand(cursor, format->first, &ret->block);
		ret->second = read_operand(cursor, format->second, &ret->block);
	} else if (code >= DW_OP_lit0 && code <= DW_OP_lit31) {
		*ret = (struct dwarf_op){ .code = DW_OP_constu, .first = code - DW_OP_lit0 };
	} else if (code >= DW_OP_reg0 && code <= DW_OP_reg31) {
		*ret = (struct dwarf_op){ .code = DW_OP_regx, .first = code - DW_OP_reg0 };
	} else if (code >= DW_OP_breg0 && code <= DW_OP_breg31) {
		*ret = (struct dwarf_op){ .code = DW_OP_bregx,
			                  .first = code - DW_OP_breg0,
			                  .second = cursor_sleb(cursor) };
	} else if (code < DW_OP_dup || code > DW_OP_ne) { // those between work on the stack alone
		cursor->failed = true;
	}
	return !cursor->failed;
}
