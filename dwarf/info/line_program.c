#include "dwarf/info/line_program.h"

#include "dwarf/elf/libdwarf_api.h"

struct header_reader {
	struct debug *debug;
	struct debug_source *source;
	struct cursor cursor;
	unsigned offset_size;
};

/** A folder, or a file with its folder's number. */
struct path_entry {
	const char *path;
	uint64_t folder;
	const uint8_t *md5;
};

typedef VEC(struct path_entry) path_list;

static const char *string_in(struct header_reader *reader, enum debug_section section)
{
	uint64_t offset = cursor_unsigned(&reader->cursor, reader->offset_size);
	struct cursor strings = cursor_at(debug_section(reader->source, section), offset);
	const char *text = cursor_string(&strings);
	return strings.failed ? NULL : text;
}

static struct path_entry read_value(struct header_reader *reader, uint64_t form)
{
	struct cursor *cursor = &reader->cursor;
	switch (form) {
	case DW_FORM_string:
		return (struct path_entry){ .path = cursor_string(cursor) };
	case DW_FORM_line_strp:
		return (struct path_entry){ .path = string_in(reader, SECTION_LINE_STR) };
	case DW_FORM_strp:
		return (struct path_entry){ .path = string_in(reader, SECTION_STR) };
	case DW_FORM_udata:
		return (struct path_entry){ .folder = cursor_uleb(cursor) };
	case DW_FORM_data1:
		return (struct path_entry){ .folder = cursor_unsigned(cursor, 1) };
	case DW_FORM_data2:
		return (struct path_entry){ .folder = cursor_unsigned(cursor, 2) };
	case DW_FORM_data4:
	case DW_FORM_data8:
		return (struct path_entry){ .folder =
			                            cursor_unsigned(cursor, form == DW_FORM_data4 ? 4 : 8) };
	case DW_FORM_data16:
		return (struct path_entry){ .md5 = cursor_take(cursor, 16).data };
	case DW_FORM_block:
		cursor_block(cursor);
		return (struct path_entry){ 0 };
	default:
		cursor->failed = true;
		return (struct path_entry){ 0 };
	}
}

/** `format` is at a list of `field_count` pairs: what a field means, and its form. */
static struct path_entry read_dwarf5_path(struct header_reader *reader, struct cursor format,
                                          uint64_t field_count)
{
	struct path_entry entry = { 0 };
	for (uint64_t i = 0; i < field_count; i++) {
		uint64_t meaning = cursor_uleb(&format);
		struct path_entry value = read_value(reader, cursor_uleb(&format));
		if (meaning == DW_LNCT_path)
			entry.path = value.path;
		else if (meaning == DW_LNCT_directory_index)
			entry.folder = value.folder;
		else if (meaning == DW_LNCT_MD5)
			entry.md5 = value.md5;
	}
	return entry;
}

static path_list read_dwarf5_paths(struct header_reader *reader)
{
	uint64_t field_count = cursor_unsigned(&reader->cursor, 1);
	struct cursor format = reader->cursor;
	for (uint64_t i = 0; i < 2 * field_count; i++)
		cursor_uleb(&reader->cursor);
	path_list paths = { 0 };
	for (uint64_t count = cursor_uleb(&reader->cursor); count && field_count && !reader->cursor.failed;
	     count--)
		vec_push(&paths, read_dwarf5_path(reader, format, field_count));
	return paths;
}

/** These count from 1. */
static path_list read_dwarf4_paths(struct cursor *cursor, bool are_files)
{
	path_list paths = { 0 };
	vec_push(&paths, (struct path_entry){ 0 });
	for (const char *path; *(path = cursor_string(cursor));) {
		vec_push(&paths, (struct path_entry){ path, are_files ? cursor_uleb(cursor) : 0, NULL });
		if (are_files) {
			cursor_uleb(cursor); // its time
			cursor_uleb(cursor); // its size
		}
	}
	return paths;
}

static void read_files(struct header_reader *reader, uint64_t version, struct line_program *program)
{
	path_list folders =
		version >= 5 ? read_dwarf5_paths(reader) : read_dwarf4_paths(&reader->cursor, false);
	path_list paths = version >= 5 ? read_dwarf5_paths(reader) : read_dwarf4_paths(&reader->cursor, true);
	struct line_file *files = arena_alloc(reader->debug->arena, paths.count * sizeof(*files));
	for (size_t i = 0; i < paths.count; i++) {
		uint64_t number = paths.items[i].folder;
		const char *folder = number && number < folders.count ? folders.items[number].path : NULL;
		files[i] =
			(struct line_file){ paths.items[i].path, folder ? folder : "", paths.items[i].md5 };
	}
	program->files = files;
	program->file_count = paths.count;
	vec_free(&folders);
	vec_free(&paths);
}

static struct header_reader open_header(const struct unit *unit)
{
	struct cursor section = cursor_at(debug_section(unit->line_source, SECTION_LINE), unit->line_program);
	uint64_t length = cursor_unsigned(&section, 4);
	bool wide = length == UINT32_MAX;
	struct bytes contents = cursor_take(&section, wide ? cursor_unsigned(&section, 8) : length);
	return (struct header_reader){ unit->debug, unit->line_source, cursor_at(contents, 0), wide ? 8 : 4 };
}

struct line_program line_program_open(const struct unit *unit)
{
	struct header_reader reader = open_header(unit);
	struct cursor *cursor = &reader.cursor;
	struct line_program program = { 0 };
	uint64_t version = cursor_unsigned(cursor, 2);
	cursor_take(cursor, version >= 5 ? 2 : 0); // the sizes of an address and a segment
	struct bytes header = cursor_take(cursor, cursor_unsigned(cursor, reader.offset_size));
	program.instructions = cursor_take(cursor, cursor_left(cursor));
	*cursor = cursor_at(header, 0);
	program.instruction_size = cursor_unsigned(cursor, 1);
	cursor_take(cursor,
	            version >= 4 ? 2 : 1); // operations in an instruction, and whether rows are statements
	program.line_base = (int8_t)cursor_signed(cursor, 1);
	program.line_range = cursor_unsigned(cursor, 1);
	program.first_special_opcode = cursor_unsigned(cursor, 1);
	program.operand_counts = cursor_take(cursor, (uint64_t)program.first_special_opcode - 1);
	if (version < 2 || version > 5 || cursor->failed || !program.line_range) {
		unit->debug->is_damaged |= unit->line_program != UINT64_MAX;
		return (struct line_program){ 0 };
	}
	read_files(&reader, version, &program);
	return program;
}

struct line_machine {
	const struct line_program *program;
	struct cursor cursor;
	struct line_row row;
	line_row_list rows;
};

static const struct line_row FIRST_ROW = { .line = 1, .file = 1 };

static void emit_row(struct line_machine *machine)
{
	vec_push(&machine->rows, machine->row);
	machine->row.ends_prologue = false;
}

static void advance(struct line_machine *machine, uint64_t instructions)
{
	machine->row.address += instructions * machine->program->instruction_size;
}

static void run_extended(struct line_machine *machine)
{
	struct cursor instruction = cursor_at(cursor_block(&machine->cursor), 0);
	uint64_t opcode = cursor_unsigned(&instruction, 1);
	if (opcode == DW_LNE_set_address) {
		machine->row.address = cursor_unsigned(&instruction, 8);
	} else if (opcode == DW_LNE_end_sequence) {
		machine->row.ends_sequence = true;
		emit_row(machine);
		machine->row = FIRST_ROW;
	}
}

static void run_standard(struct line_machine *machine, uint8_t opcode)
{
	const struct line_program *program = machine->program;
	switch (opcode) {
	case DW_LNS_copy:
		emit_row(machine);
		break;
	case DW_LNS_advance_pc:
		advance(machine, cursor_uleb(&machine->cursor));
		break;
	case DW_LNS_const_add_pc:
		advance(machine, (UINT8_MAX - program->first_special_opcode) / program->line_range);
		break;
	case DW_LNS_fixed_advance_pc:
		machine->row.address += cursor_unsigned(&machine->cursor, 2);
		break;
	case DW_LNS_advance_line:
		machine->row.line += (uint32_t)cursor_sleb(&machine->cursor);
		break;
	case DW_LNS_set_file:
		machine->row.file = cursor_uleb(&machine->cursor);
		break;
	case DW_LNS_set_column: {
		uint64_t column = cursor_uleb(&machine->cursor);
		machine->row.column = column <= MAX_ROW_COLUMN ? column : 0;
		break;
	}
	case DW_LNS_negate_stmt:
		machine->row.is_no_statement ^= true;
		break;
	case DW_LNS_set_prologue_end:
		machine->row.ends_prologue = true;
		break;
	default:
		for (unsigned i = 0; i < program->operand_counts.data[opcode - 1]; i++)
			cursor_uleb(&machine->cursor);
	}
}

static void run_special(struct line_machine *machine, unsigned number)
{
	advance(machine, number / machine->program->line_range);
	machine->row.line += machine->program->line_base + number % machine->program->line_range;
	emit_row(machine);
}

line_row_list line_program_run(const struct line_program *program)
{
	struct line_machine machine = { .program = program,
		                        .cursor = cursor_at(program->instructions, 0),
		                        .row = FIRST_ROW };
	while (cursor_left(&machine.cursor)) {
		uint8_t opcode = cursor_unsigned(&machine.cursor, 1);
		if (opcode >= program->first_special_opcode)
			run_special(&machine, opcode - program->first_special_opcode);
		else if (opcode)
			run_standard(&machine, opcode);
		else
			run_extended(&machine);
	}
	return machine.rows;
}
