#include "dwarf/info/lines.h"

struct line_table {
	struct line_program program;
	const struct source_file **files; // most are never asked about, so each is made on demand
	size_t file_count; // one more than the program's, if it does not name the unit's own file
	struct text_lines text_lines;
	struct line_rows rows;
	bool rows_read;
};

/** A run of rows with rising addresses. */
struct sequence {
	ph_addr address;
	size_t first, count;
};

typedef VEC(struct sequence) sequence_list;

static int compare_sequences(const void *left, const void *right)
{
	const struct sequence *a = left;
	const struct sequence *b = right;
	return compare_numbers(a->address, b->address);
}

static sequence_list sorted_sequences(const struct line_row *rows, size_t count)
{
	sequence_list sequences = { 0 };
	for (size_t first = 0, i = 0; i < count; i++) {
		if (!rows[i].ends_sequence)
			continue;
		// Discarded code is put at 0.
		if (rows[first].address > 1 && rows[first].address < rows[i].address)
			vec_push(&sequences, (struct sequence){ rows[first].address, first, i + 1 - first });
		first = i + 1;
	}
	vec_sort(&sequences, compare_sequences);
	return sequences;
}

/** Of sequences that overlap, as after the linker has folded equal functions, the first is kept. */
static struct line_rows sort_rows(struct arena *arena, const struct line_row *rows, size_t count)
{
	sequence_list sequences = sorted_sequences(rows, count);
	struct line_row *sorted = arena_alloc(arena, count * sizeof(*sorted));
	size_t kept = 0;
	vec_each(sequence, &sequences) {
		if (kept && sequence->address < sorted[kept - 1].address)
			continue;
		memcpy(sorted + kept, rows + sequence->first, sequence->count * sizeof(*sorted));
		kept += sequence->count;
	}
	vec_free(&sequences);
	return (struct line_rows){ sorted, kept };
}

static uint32_t index_of(const struct line_table *table, const struct source_file *file)
{
	size_t index = table->file_count;
	while (index && table->files[index - 1] != file)
		index--;
	return index - 1;
}

static void read_text_lines(struct unit *unit, struct line_table *table)
{
	table->text_lines.unit = unit;
	for (size_t at = 0; at < table->file_count; at++)
		text_lines_add(&table->text_lines, unit_file(unit, at));
	text_lines_add(&table->text_lines, unit->file);
	if (table->text_lines.has_changes && unit->file && index_of(table, unit->file) == UINT32_MAX)
		table->files[table->file_count++] = unit->file;
}

static void move_to_text(const struct line_table *table, struct line_row *row)
{
	const struct source_file *named = row->file < table->file_count ? table->files[row->file] : NULL;
	struct file_line place =
		text_lines_find(&table->text_lines, (struct file_line){ named, row->line, row->column });
	row->file = place.file == named ? row->file : index_of(table, place.file);
	row->line = place.line;
	row->column = place.column;
}

static struct line_table *line_table(struct unit *unit)
{
	if (!unit->lines) {
		unit->lines = arena_new(unit->debug->arena, struct line_table);
		unit->lines->program = line_program_open(unit);
		unit->lines->file_count = unit->lines->program.file_count;
		unit->lines->files =
			arena_alloc(unit->debug->arena, (unit->lines->file_count + 1) * sizeof(void *));
		if (text_lines_are_wanted())
			read_text_lines(unit, unit->lines);
	}
	return unit->lines;
}

static struct line_rows all_rows(struct unit *unit)
{
	struct line_table *table = line_table(unit);
	if (!table->rows_read) {
		line_row_list rows = line_program_run(&table->program);
		for (size_t at = 0; table->text_lines.has_changes && at < rows.count; at++)
			move_to_text(table, &rows.items[at]);
		table->rows = sort_rows(unit->debug->arena, rows.items, rows.count);
		table->rows_read = true;
		vec_free(&rows);
	}
	return table->rows;
}

static size_t count_through(struct line_rows rows, ph_addr pc)
{
	return count_up_to(rows.items, rows.count, sizeof(*rows.items), pc);
}

struct line_rows unit_rows_through(struct unit *unit, ph_addr pc)
{
	struct line_rows rows = all_rows(unit);
	size_t count = count_through(rows, pc);
	return (struct line_rows){ rows.items, count && !rows.items[count - 1].ends_sequence ? count : 0 };
}

struct line_rows unit_rows_in(struct unit *unit, struct address_range range)
{
	struct line_rows rows = all_rows(unit);
	size_t first = count_through(rows, range.begin - 1);
	size_t end = count_through(rows, range.end - 1);
	return end > first ? (struct line_rows){ rows.items + first, end - first } : (struct line_rows){ 0 };
}

size_t unit_file_count(struct unit *unit)
{
	return line_table(unit)->file_count;
}

const struct source_file *unit_file(struct unit *unit, uint64_t index)
{
	const struct line_table *table = line_table(unit);
	if (index < table->file_count && table->files[index])
		return table->files[index];
	const struct line_file *file =
		index < table->program.file_count ? &table->program.files[index] : NULL;
	if (!file || !file->name || !*file->name)
		return NULL;
	return table->files[index] = source_file_named(unit, file->folder, file->name);
}

const uint8_t *unit_file_md5(struct unit *unit, uint64_t index)
{
	static const uint8_t none[16]; // an assembler's, for a file that came without one
	const struct line_program *program = &line_table(unit)->program;
	const uint8_t *md5 =
		index < program->file_count && unit_file(unit, index) ? program->files[index].md5 : NULL;
	return md5 && memcmp(md5, none, sizeof(none)) != 0 ? md5 : NULL;
}

static struct file_line place_of(const struct attribute *file, uint32_t line, uint32_t column)
{
	if (file->kind != ATTRIBUTE_NUMBER)
		return (struct file_line){ NULL, line, column };
	return text_lines_find(&line_table(file->unit)->text_lines,
	                       (struct file_line){ unit_file(file->unit, file->number), line, column });
}

struct file_line die_declared_at(const struct die *die)
{
	return place_of(&die->file, attribute_number(&die->line), 0);
}

struct file_line die_called_at(const struct die *die)
{
	return place_of(&die->call_file, attribute_number(&die->call_line),
	                attribute_number(&die->call_column));
}
