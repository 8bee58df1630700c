// dwarf/frames/expression.h: the DWARF stack machine. It reads only the registers and memory that an
// expression names. Entry values, implicit pointers and typed operations make the value unavailable.
#pragma once

#include "dwarf/elf/bytes.h"
#include "dwarf/frames/frame.h"

struct location;

/** All but `frame` may be left out; an expression that needs what is missing fails. */
struct expression_context {
	const struct frame_state *frame;
	struct module *module;             // for the CFA
	const struct location *frame_base; // of the out-of-line function
	struct bytes address_table;        // the unit's part of .debug_addr
	const uint64_t *initial_value;     // pushed first
	ph_addr object_address;            // of a descriptor
};

/** The top of the stack at the end, or at DW_OP_stack_value. */
bool expression_evaluate(struct bytes expression, const struct expression_context *context, uint64_t *ret);
/** False if it uses an operation that no frame can supply. */
bool expression_is_supported(struct bytes expression);
bool address_table_entry(struct bytes table, uint64_t index, uint64_t *ret);
