// dwarf/elf/joined_sections.h: gcc gives each type unit of a .dwo a section of its own, all with one name,
// and libdwarf takes only one section of a name.
#pragma once

#include "dwarf/elf/elf_file.h"

/** Replaces such a file by a copy in memory that has them joined, as a linker would. */
void elf_file_join_units(struct elf_file *file);
