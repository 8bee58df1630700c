// dwarf/elf/data_symbols.h: what the symbol table knows of variables: where they lie, and which file made
// each. It tells where no variable can be, and which unit to read first, with no DWARF read at all.
#pragma once

#include "dwarf/elf/module_state.h"

struct data_symbol {
	const char *name;
	ph_addr address;
	uint64_t size;
	const char *file; // the last part of its source file's name; NULL if it is not known
	bool is_thread_local;
	bool may_be_in_function;
};

struct data_symbols {
	size_t count;
	const struct data_symbol *items; // by address; the compiler's own tables are left out
	bool complete;                   // false if local symbols were stripped
};

/** From the debug file's symbol table, or failing that the module's. */
struct data_symbols data_symbols_read(struct module *module);
/** False for code, the GOT, unwind tables and all else that holds no variables; then it sets the extent. */
bool address_may_hold_variable(struct module *module, ph_addr address, struct address_range *extent_ret);
