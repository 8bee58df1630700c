// dwarf/elf/cfi_entry.h: finds and decodes the call frame information (an FDE with its CIE) for an address.
// libdwarf would parse every entry of a file before it gave one; this searches .eh_frame_hdr in place.
#pragma once

#include "dwarf/elf/module_state.h"

struct cfi_entry {
	struct address_range code;
	struct bytes initial_instructions, instructions;
	uint64_t code_alignment;
	int64_t data_alignment;
	bool is_signal_frame;
};

/** Looks in .eh_frame, then in .debug_frame. It never looks for a separate debug file. */
bool cfi_find_entry(struct module *module, ph_addr address, struct cfi_entry *ret);
