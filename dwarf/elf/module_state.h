// dwarf/elf/module_state.h: the inside of a module, shared by the files of dwarf/. Each part is NULL
// until it is first needed, and then lives in the arena.
#pragma once

#include "core/arena.h"
#include "dwarf/elf/elf_file.h"
#include "dwarf/elf/module.h"

struct module {
	struct module_info info;
	struct elf_file file;
	struct arena arena;
	struct symbol_table *symbols;
	struct slot_table *slots;
	struct cfi_tables *cfi;
	struct cfi_cache *cfi_cache;
	struct elf_file separate_file;
	const struct elf_file *debug_file; // `file`, `separate_file` or NULL
	const char *debug_path;
	const char *missing_link; // the name in a debuglink that leads nowhere, or NULL
	struct debug *debug;
	VEC(struct address_range) data_sections;
	bool data_sections_sought, debug_file_sought, debug_opened;
};

/** The file's bytes from `address` to the end of its segment; empty if there are none. */
struct bytes module_bytes_from(const struct module *module, ph_addr address);
/** NULL if `address` is not loaded. */
const struct module_segment *module_segment_at(const struct module *module, ph_addr address);
/** Where a debug file with that build-id is installed; NULL for an odd id. The caller frees it. */
char *build_id_path(struct bytes id);
/** The file that holds the module's DWARF, or NULL. */
const struct elf_file *module_debug_file(struct module *module);
