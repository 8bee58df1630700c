// dwarf/elf/module.h: one executable or shared object: its segments, symbols and relocation slots.
// Every address in dwarf/ is the file's own; add the load bias for a process's. Every record and
// string that dwarf/ returns lives until module_close, and asking twice gives the same pointer.
// Opening reads only ELF headers; all else is read when first asked for. Damage reads as absence.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/error.h"
#include "events/address.h"

struct module;

struct address_range {
	ph_addr begin, end;
};

struct module_segment {
	ph_addr address;
	uint64_t size, file_offset, file_size;
	bool writable, executable;
};

struct module_info {
	const char *path;
	const char *interpreter; // NULL if there is none
	bool position_independent;
	ph_addr entry;
	struct address_range extent; // of all the loaded segments
	struct address_range relro;  // empty if there is none
	ph_addr tls_address;
	uint64_t tls_size, tls_alignment;
	size_t segment_count;
	const struct module_segment *segments;
	size_t rseq_count; // critical sections listed in __rseq_cs
	const struct address_range *rseq_sections;
};

/** Refuses, with advice, what is not a 64-bit x86 ELF program or library. Messages use `path`. */
struct ph_error *module_open(const char *path, struct module **ret);
/** Refuses an ELF file that ends before its segments do. Any other file passes. */
struct ph_error *module_check_loadable(const char *path);
void module_close(struct module *module);
const struct module_info *module_info(const struct module *module);
/** In the file itself, or in one found by build-id or debuglink; and not all in files that are missing. */
bool module_has_debug_info(struct module *module);
/** What module_has_debug_info found to be missing or unreadable, with advice; or NULL. */
struct ph_error *module_missing_debug_info(struct module *module);
/** Whether its debug information has no types, and so no variables that can be used. */
bool module_has_only_lines(struct module *module);
/** Whether any of the debug information that has been wanted so far could not be read. */
bool module_is_damaged(const struct module *module);

enum symbol_kind { SYMBOL_FUNCTION, SYMBOL_INDIRECT_FUNCTION, SYMBOL_DATA, SYMBOL_THREAD_DATA };

struct symbol {
	const char *name; // as linked: mangled, with no version
	ph_addr address;
	uint64_t size;
	enum symbol_kind kind;
};

/** The defined symbols of the file's .symtab and .dynsym, by address. Aliases are all there. */
size_t module_symbols(struct module *module, const struct symbol **ret);
/** The function symbol that covers `address`, a global one for choice; or NULL. */
const struct symbol *module_function_symbol_at(struct module *module, ph_addr address);
/** Demangled, without parameters; or the name as it is. */
const char *module_symbol_display_name(struct module *module, const struct symbol *symbol);

/** A word that the loader fills with a function's address: JUMP_SLOT, GLOB_DAT or IRELATIVE. */
struct module_slot {
	ph_addr address;
	const char *name; // NULL for IRELATIVE
	ph_addr resolver; // for IRELATIVE: the address of its SYMBOL_INDIRECT_FUNCTION
};

size_t module_slots(struct module *module, const struct module_slot **ret);
/** The piece of code around `address`, from unwind tables or symbols. Reads no debug information. */
bool module_code_bounds(struct module *module, ph_addr address, struct address_range *ret);
