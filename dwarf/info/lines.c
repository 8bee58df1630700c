#include "dwarf/info/lines.h"

struct line_table {
	struct line_program program;
	const struct source_file **files; // most are never asked about, so each is made on demand
	struct line_rows rows;
	bool rows_read;
};

/** A run of rows with rising addresses. */
struct sequence {
	uint64_t address;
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

static struct line_table *line_table(struct unit *unit)
{
	if (!unit->lines) {
		unit->lines = arena_new(unit->debug->arena, struct line_table);
		unit->lines->program = line_program_open(unit);
		unit->lines->files =
			arena_alloc(unit->debug->arena, unit->lines->program.file_count * sizeof(void *));
	}
	return unit->lines;
}

static struct line_rows all_rows(struct unit *unit)
{
	struct line_table *table = line_table(unit);
	if (!table->rows_read) {
		line_row_list rows = line_program_run(&table->program);
		table->rows = sort_rows(unit->debug->arena, rows.items, rows.count);
		table->rows_read = true;
		vec_free(&rows);
	}
	return table->rows;
}

static size_t count_through(struct line_rows rows, uint64_t pc)
{
	return count_up_to(rows.items, rows.count, sizeof(*rows.items), pc);
}

struct line_rows unit_rows_through(struct unit *unit, uint64_t pc)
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
	return line_table(unit)->program.file_count;
}

const struct source_file *unit_file(struct unit *unit, uint64_t index)
{
	const struct line_table *table = line_table(unit);
	const struct line_file *file =
		index < table->program.file_count ? &table->program.files[index] : NULL;
	if (!file || !file->name || !*file->name)
		return NULL;
	if (!table->files[index])
		table->files[index] = source_file_named(unit, file->folder, file->name);
	return table->files[index];
}

const uint8_t *unit_file_md5(struct unit *unit, uint64_t index)
{
	static const uint8_t none[16]; // an assembler's, for a file that came without one
	const uint8_t *md5 = unit_file(unit, index) ? line_table(unit)->program.files[index].md5 : NULL;
	return md5 && memcmp(md5, none, sizeof(none)) != 0 ? md5 : NULL;
}

const struct source_file *attribute_file(const struct attribute *attribute)
{
	return attribute->kind == ATTRIBUTE_NUMBER ? unit_file(attribute->unit, attribute->number) : NULL;
}
