// dwarf/info/address_lists.h: a DIE's code ranges and location lists, in DWARF 4's form and DWARF 5's.
// They are read from the sections' bytes, since libdwarf gives a listed expression only as decoded
// operations, allocated one by one, and evaluation wants bytes that last.
#pragma once

#include "dwarf/info/die.h"

struct code_ranges {
	size_t count;
	const struct address_range *items;
};

/** In the order given, without what the linker discarded. */
struct code_ranges die_code_ranges(const struct die *die);
void die_index_code(const struct die *die, struct range_index *index, uint64_t value);
bool code_ranges_hold(struct code_ranges ranges, ph_addr pc);
/** From an expression or a list. Entries that no frame could evaluate are left out. */
struct location attribute_location(const struct attribute *attribute);
