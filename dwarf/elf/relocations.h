// dwarf/elf/relocations.h: what the loader writes into a module. module_slots is here too.
#pragma once

#include "dwarf/elf/module_state.h"

/** The addend of the RELATIVE relocation of the word at `address`, or 0. Linear time. */
uint64_t relocation_addend_at(const struct elf_file *file, ph_addr address);
/** True if the data at `address` is a library's variable, such as stdout, that the loader copies in. */
bool relocation_copies_to(struct module *module, ph_addr address);
