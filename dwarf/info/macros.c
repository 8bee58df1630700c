// Reads .debug_macro as bytes: the calls for it differ between libdwarf's versions.
#include "dwarf/info/macros.h"

#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/info/die.h"

enum { WIDE_OFFSETS = 1, HAS_LINE_OFFSET = 2, HAS_OPERAND_TABLE = 4 };

struct macro_reader {
	const struct unit *unit;
	uint64_t string_offsets; // where the unit's begin
	struct unit_build *build;
	bool failed;
};

static const char *string_at(struct macro_reader *reader, uint64_t offset)
{
	struct cursor strings = cursor_at(debug_section(reader->unit->source, SECTION_STR), offset);
	const char *text = cursor_string(&strings);
	reader->failed |= strings.failed;
	return text;
}

static const char *read_text(struct macro_reader *reader, struct cursor *cursor, unsigned opcode,
                             unsigned width)
{
	if (opcode == DW_MACRO_define || opcode == DW_MACRO_undef)
		return cursor_string(cursor);
	if (opcode == DW_MACRO_define_strp || opcode == DW_MACRO_undef_strp)
		return string_at(reader, cursor_unsigned(cursor, width));
	struct cursor offsets = cursor_at(debug_section(reader->unit->source, SECTION_STR_OFFSETS),
	                                  reader->string_offsets + cursor_uleb(cursor) * width);
	uint64_t offset = cursor_unsigned(&offsets, width);
	reader->failed |= offsets.failed || (opcode != DW_MACRO_define_strx && opcode != DW_MACRO_undef_strx);
	return string_at(reader, offset);
}

static void note_macro(struct unit_build *build, const char *text, bool is_defined)
{
	size_t length = strcspn(text, " (");
	for (size_t at = build->macros.count; at-- > 0;)
		if (strncmp(build->macros.items[at], text, length) == 0 &&
		    strchr(" (", build->macros.items[at][length]))
			vec_remove(&build->macros, at);
	if (is_defined)
		vec_push(&build->macros, text);
}

static void read_records(struct macro_reader *reader, uint64_t offset, bool may_import)
{
	struct cursor cursor = cursor_at(debug_section(reader->unit->source, SECTION_MACRO), offset);
	cursor_take(&cursor, 2); // the version
	unsigned flags = cursor_unsigned(&cursor, 1), width = flags & WIDE_OFFSETS ? 8 : 4, open_files = 0;
	cursor_take(&cursor, flags & HAS_LINE_OFFSET ? width : 0);
	reader->failed |= flags & HAS_OPERAND_TABLE;
	for (unsigned opcode; !reader->failed && (opcode = cursor_unsigned(&cursor, 1));) {
		if (opcode == DW_MACRO_start_file) {
			cursor_uleb(&cursor); // the line that includes it
			cursor_uleb(&cursor); // its number
			open_files++;
		} else if (opcode == DW_MACRO_end_file) {
			open_files--;
		} else if (opcode == DW_MACRO_import) {
			uint64_t imported = cursor_unsigned(&cursor, width);
			if (!open_files && may_import)
				read_records(reader, imported, false);
		} else {
			uint64_t line = cursor_uleb(&cursor);
			const char *text = read_text(reader, &cursor, opcode, width);
			if (!line && !open_files)
				note_macro(reader->build, text, opcode & 1); // each define's number is odd
		}
	}
	reader->failed |= cursor.failed;
}

void unit_read_macros(const struct unit *unit, struct unit_build *build)
{
	struct die root;
	if (!die_read(unit->debug, unit->root, &root) || root.macros.kind <= ATTRIBUTE_UNREADABLE ||
	    unit->source->is_split)
		return;
	struct macro_reader reader = { unit, root.string_offsets_base.number, build, false };
	read_records(&reader, root.macros.number, true);
	// Some linkers lose the imports, and with them the command line's macros and the compiler's own.
	bool has_predefined = false;
	vec_each(macro, &build->macros)
		has_predefined |= strcmp(*macro, "__x86_64__ 1") == 0;
	if (reader.failed || !has_predefined)
		vec_free(&build->macros);
}
