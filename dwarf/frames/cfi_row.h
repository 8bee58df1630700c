// dwarf/frames/cfi_row.h: runs call frame instructions, to give the rules that hold at one address.
#pragma once

#include "dwarf/elf/module_state.h"

/** Columns are DWARF's register numbers. Those of the vector registers are not kept. */
enum { CFI_RETURN_COLUMN = 16, CFI_COLUMNS = 17 };

enum cfi_rule_kind {
	RULE_SAME,
	RULE_UNDEFINED,
	RULE_AT_OFFSET, // from the CFA
	RULE_IS_OFFSET,
	RULE_IS_REGISTER, // plus the offset
	RULE_AT_EXPRESSION,
	RULE_IS_EXPRESSION,
};

struct cfi_rule {
	enum cfi_rule_kind kind;
	uint32_t source_register;
	int64_t offset;
	struct bytes expression;
};

struct cfi_row {
	struct cfi_rule cfa;
	struct cfi_rule columns[CFI_COLUMNS];
	bool is_signal_frame;
};

/** NULL if there is none. Rows come from a small cache: each is valid until the next call. */
const struct cfi_row *cfi_row_at(struct module *module, ph_addr pc);
