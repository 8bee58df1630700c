// dwarf/info/lines.h: a unit's line table and its files, read on first use and kept as a sorted array.
#pragma once

#include "dwarf/info/die.h"
#include "dwarf/info/line_program.h"
#include "dwarf/info/text_lines.h"

/** By address. Where several have one address, the last describes the instruction. */
struct line_rows {
	const struct line_row *items;
	size_t count;
};

/** The rows that start at or before `pc`; none if the table does not cover `pc`. */
struct line_rows unit_rows_through(struct unit *unit, ph_addr pc);
/** The rows that start within `range`. */
struct line_rows unit_rows_in(struct unit *unit, struct address_range range);
size_t unit_file_count(struct unit *unit);
/** NULL if there is no such file. */
const struct source_file *unit_file(struct unit *unit, uint64_t index);
/** The 16 bytes that the compiler gave for the file, or NULL. */
const uint8_t *unit_file_md5(struct unit *unit, uint64_t index);
struct file_line die_declared_at(const struct die *die);
struct file_line die_called_at(const struct die *die);
