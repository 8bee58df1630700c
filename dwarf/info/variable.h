// dwarf/info/variable.h: the inside of a variable, shared by the files that find locals and statics.
#pragma once

#include "dwarf/info/function.h"

struct variable_record {
	struct variable variable;
	uint64_t die, declaration;
	struct location location;          // for a local
	const struct location *frame_base; // for a local
};

/** Fills in what locals and statics have in common, from a resolved DIE. */
struct variable_record *variable_record_new(const struct die *die, const char *name, const char *function);
/** From DW_AT_location or DW_AT_const_value. */
struct location die_value_location(const struct die *die);
enum fixed_kind die_fixed_address(const struct die *die, uint64_t *ret);
/** Of the function's local that is in scope at `pc`, and is the DIE `variable` or a copy of it; or NULL. */
const struct location *function_local_location(const struct function_record *function, uint64_t variable,
                                               ph_addr pc);
