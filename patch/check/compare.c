#include "patch/check/compare.h"

#include <math.h>

#include "core/utf8.h"
#include "patch/check/build_notes.h"

enum { MOST_QUOTED = 60, QUOTED_BEFORE = 30 };

// Runs of the reference that are this close differ by rounding, and the subject must then be near them too.
#define ROUNDING_SPREAD 1e-9
#define ROUNDING_ERROR 1e-6
#define LAST_OF_FOUR_DIGITS 1e-3

/** One run's place in its text. */
struct cursor {
	struct text line, rest; // the line has its newline, and is empty after the last
	size_t lines_left;
	field_list fields;
	const struct field *field;
};

struct reading {
	const struct comparison *comparison;
	struct tally *tally;
	const char *where;
	struct cursor *runs, *subjects, *end; // the reference's, the subject's, and their end
	struct cursor jumped;                 // its line is empty if its text does not pair up with theirs
	size_t line_number;
	bool is_unsteady, is_tolerated; // some field of this line
};

void tally_add_example(struct tally *tally, char *example)
{
	if (tally->examples.count < MOST_EXAMPLES)
		vec_push(&tally->examples, utf8_printable(example, true));
	free(example);
}

/** The part of the line around `near`. */
static char *quoted(struct text line, const char *near)
{
	if (!line.size)
		return ph_strdup("nothing");
	size_t size = line.size - (line.bytes[line.size - 1] == '\n'), offset = near - line.bytes;
	size_t from = size > MOST_QUOTED && offset > QUOTED_BEFORE ? offset - QUOTED_BEFORE : 0;
	char *text = ph_format("\"%s%.*s%s\"", from ? "..." : "", (int)ph_min(size - from, MOST_QUOTED),
	                       line.bytes + from, size - from > MOST_QUOTED ? "..." : "");
	char *printable = utf8_printable(text, true);
	free(text);
	return printable;
}

static char *quoted_line(const struct cursor *run)
{
	return quoted(run->line, run->field ? run->field->text.bytes : run->line.bytes);
}

static double relative_error(const struct field *a, const struct field *b)
{
	return a->value == b->value ? 0 : fabs(a->value - b->value) / fmax(fabs(a->value), fabs(b->value));
}

static bool are_reals(const struct field *a, const struct field *b)
{
	return field_is_number(a) && field_is_number(b) && (a->kind == FIELD_REAL || b->kind == FIELD_REAL);
}

static struct ph_error *difference(const struct reading *reading, const struct cursor *subject)
{
	char *wanted = quoted_line(reading->runs), *got = quoted_line(subject);
	struct ph_error *err =
		ph_error_new("%s's output differs%s on line %zu: %s instead of %s",
	                     reading->comparison->subject, reading->where, reading->line_number, got, wanted);
	free(wanted);
	free(got);
	const struct field *a = reading->runs->field, *b = subject->field;
	if (a && b && are_reals(a, b) && relative_error(a, b) <= LAST_OF_FOUR_DIGITS)
		ph_error_hint(err, "the relative difference is %.2g; -tolerance allows for rounding",
		              relative_error(a, b));
	return err;
}

static bool is_timing(const struct reading *reading, const struct field *field)
{
	return field->seconds_each > 0 && field->value >= 0 &&
	       (field->value - field->last_digit) * field->seconds_each <=
	               reading->comparison->longest_seconds;
}

// The reference's own runs show any finer timing. So a result that a time limit cut short is still compared.
static bool is_coarse_timing(const struct reading *reading)
{
	enum { MOST_STEPS = 10000 }; // of its last digit, as in 100.00
	const struct field *field = reading->runs->field;
	if (reading->jumped.fields.count != reading->runs->fields.count)
		return false;
	const struct field *jumped = &reading->jumped.fields.items[field - reading->runs->fields.items];
	bool is_infinite = field->kind == FIELD_WORD && field->text.size == strlen("inf") &&
	                   (strncasecmp(field->text.bytes, "inf", 3) == 0 ||
	                    strncasecmp(field->text.bytes, "nan", 3) == 0);
	return field_is_number(jumped) && !texts_are_equal(field->text, jumped->text) &&
	       (is_infinite ||
	        (field_is_number(field) && fabs(field->value) < (MOST_STEPS + 0.5) * field->last_digit));
}

static void count_as_same(struct reading *reading, const struct field *field)
{
	reading->tally->has_words |= field->kind == FIELD_WORD;
	reading->tally->has_numbers |= field->kind >= FIELD_CODE && !is_timing(reading, field);
}

static bool is_tolerated(struct reading *reading, const struct field *a, const struct field *b)
{
	struct tolerance tolerance = reading->comparison->tolerance;
	if (!are_reals(a, b) || !tolerance.relative)
		return false;
	double error = relative_error(a, b),
	       steps = fabs(a->value - b->value) / fmin(a->last_digit, b->last_digit);
	if (!(error <= tolerance.relative ||
	      (tolerance.last_digit && steps < 1.5 && error <= LAST_OF_FOUR_DIGITS)))
		return false;
	reading->is_tolerated = true;
	reading->tally->largest_error = fmax(reading->tally->largest_error, error);
	return true;
}

/** Compares the field that each cursor is at. */
static struct ph_error *compare_field(struct reading *reading)
{
	const struct field *first = reading->runs->field;
	bool is_steady = true, is_rounding = true, is_same = true, are_timings = true;
	for (const struct cursor *run = reading->runs; run < reading->end; run++) {
		is_same &= texts_are_equal(first->text, run->field->text);
		are_timings &= is_timing(reading, run->field);
		if (run < reading->subjects) {
			is_steady = is_same;
			is_rounding &= are_reals(first, run->field) &&
			               relative_error(first, run->field) <= ROUNDING_SPREAD;
		}
	}
	bool is_coarse = is_coarse_timing(reading);
	are_timings |= is_coarse;
	if (is_same && is_coarse)
		return NULL;
	if (!is_same && (are_timings || (!is_steady && !is_rounding))) {
		reading->is_unsteady = true;
		reading->tally->has_unsteady_fields |= !are_timings;
		return NULL;
	}
	for (const struct cursor *run = reading->subjects; !is_same && run < reading->end; run++) {
		bool is_near = !is_steady && are_reals(first, run->field) &&
		               relative_error(first, run->field) <= ROUNDING_ERROR;
		if (!texts_are_equal(first->text, run->field->text) && !is_near &&
		    !is_tolerated(reading, first, run->field))
			return difference(reading, run);
	}
	reading->is_unsteady |= !is_steady;
	count_as_same(reading, first);
	return NULL;
}

/** Puts each cursor at its field `index`, counted from the line's end if `from_end`. */
static struct ph_error *go_to_field(struct reading *reading, size_t index, bool from_end)
{
	for (struct cursor *run = reading->runs; run < reading->end; run++) {
		if (index >= run->fields.count)
			return difference(reading, run);
		run->field = &run->fields.items[from_end ? run->fields.count - 1 - index : index];
	}
	return NULL;
}

static bool references_share_kind(const struct reading *reading, size_t index, bool from_end)
{
	const struct field *first = NULL;
	for (const struct cursor *run = reading->runs; run < reading->subjects; run++) {
		if (index >= run->fields.count)
			return false;
		const struct field *field =
			&run->fields.items[from_end ? run->fields.count - 1 - index : index];
		first = first ?: field;
		if (!texts_are_equal(first->text, field->text) &&
		    !(field_is_number(first) && field_is_number(field)))
			return false;
	}
	return true;
}

static void drop_signs(field_list *fields)
{
	size_t kept = 0;
	vec_each(field, fields)
		if (field->kind != FIELD_SIGN)
			fields->items[kept++] = *field;
	fields->count = kept;
}

// The reference's lines have different numbers of fields, as with a progress bar. Their ends still pair up.
static struct ph_error *compare_ends(struct reading *reading)
{
	struct ph_error *err = NULL;
	size_t least = SIZE_MAX, paired = 0;
	for (struct cursor *run = reading->runs; run < reading->end; run++)
		drop_signs(&run->fields);
	reading->jumped.fields.count = 0;
	for (const struct cursor *run = reading->runs; run < reading->subjects; run++)
		least = ph_min(least, run->fields.count);
	reading->is_unsteady = reading->tally->has_unsteady_fields = true;
	for (int from_end = 0; from_end <= 1; from_end++)
		for (size_t at = 0; !err && paired < least && references_share_kind(reading, at, from_end);
		     at++, paired++)
			err = go_to_field(reading, at, from_end) ?: compare_field(reading);
	return err;
}

static struct ph_error *compare_fields(struct reading *reading)
{
	size_t count = reading->runs->fields.count;
	for (const struct cursor *run = reading->runs; run < reading->end; run++)
		if (run->fields.count != count)
			return run < reading->subjects ? compare_ends(reading) : difference(reading, run);
	struct ph_error *err = NULL;
	for (size_t at = 0; !err && at < count; at++)
		err = go_to_field(reading, at, false) ?: compare_field(reading);
	return err;
}

/** The first run whose line is not that of the first; or the end. */
static const struct cursor *first_other(const struct reading *reading)
{
	const struct cursor *run = reading->runs;
	while (run < reading->end && texts_are_equal(reading->runs->line, run->line))
		run++;
	return run;
}

static void note_unsteady_line(struct reading *reading)
{
	char *line = quoted(reading->runs->line, reading->runs->line.bytes);
	reading->tally->unsteady_lines++;
	tally_add_example(reading->tally, ph_format("what varies on line %zu%s, %s", reading->line_number,
	                                            reading->where, line));
	free(line);
}

static bool is_build_note(const struct reading *reading)
{
	bool is_note = first_other(reading) >= reading->subjects;
	for (const struct cursor *run = reading->subjects; is_note && run < reading->end; run++)
		is_note = differ_in_build_notes(reading->runs->line, run->line,
		                                reading->comparison->is_other_build);
	return is_note;
}

static struct ph_error *compare_line(struct reading *reading)
{
	const struct cursor *other = first_other(reading);
	if (other == reading->end && reading->tally->has_numbers)
		return NULL;
	for (struct cursor *run = reading->runs; run < reading->end; run++)
		split_fields(run->line, &run->fields);
	reading->is_unsteady = reading->is_tolerated = false;
	split_fields(reading->jumped.line, &reading->jumped.fields);
	struct ph_error *err = compare_fields(reading);
	if (err && is_build_note(reading)) {
		ph_error_free(err);
		err = NULL;
		reading->is_unsteady = true;
	}
	if (err || other == reading->end)
		return err;
	// White space may differ only as the padding of a field that does.
	if (other >= reading->subjects && !reading->is_unsteady && !reading->is_tolerated)
		return difference(reading, other);
	if (reading->is_unsteady)
		note_unsteady_line(reading);
	reading->tally->tolerated += reading->is_tolerated;
	return NULL;
}

static void next_line(struct cursor *run)
{
	const char *newline = memchr(run->rest.bytes, '\n', run->rest.size);
	size_t size = newline ? (size_t)(newline + 1 - run->rest.bytes) : run->rest.size;
	run->line = (struct text){ run->rest.bytes, size };
	run->rest = (struct text){ run->rest.bytes + size, run->rest.size - size };
	run->lines_left -= size > 0;
	run->field = NULL;
}

static struct cursor cursor_for(struct text text)
{
	struct cursor run = { .rest = { text.bytes ?: "", text.size } }, counter = run;
	for (; counter.rest.size; next_line(&counter))
		run.lines_left++;
	return run;
}

static size_t lines_from_here(const struct cursor *run)
{
	return run->lines_left + (run->line.size > 0);
}

/** Whether the reference has more lines in some runs, as of its progress, and this is where they part. */
static bool references_part_here(struct reading *reading)
{
	bool are_as_long = true, are_alike = true;
	for (const struct cursor *run = reading->runs; run < reading->subjects; run++)
		are_as_long &= lines_from_here(run) == lines_from_here(reading->runs);
	if (are_as_long)
		return false;
	for (struct cursor *run = reading->runs; run < reading->subjects; run++) {
		split_fields(run->line, &run->fields);
		are_alike &= run->fields.count == reading->runs->fields.count &&
		             !run->line.size == !reading->runs->line.size;
	}
	for (size_t at = 0; are_alike && at < reading->runs->fields.count; at++)
		are_alike = references_share_kind(reading, at, false);
	return !are_alike;
}

// The last lines still pair up.
static void skip_surplus_lines(struct reading *reading)
{
	size_t least = SIZE_MAX;
	for (const struct cursor *run = reading->runs; run < reading->subjects; run++)
		least = ph_min(least, lines_from_here(run));
	reading->tally->unsteady_lines++;
	reading->tally->has_unsteady_fields = true;
	tally_add_example(reading->tally, ph_format("the lines that only some runs have, from line %zu%s",
	                                            reading->line_number, reading->where));
	reading->jumped.line.size = reading->jumped.rest.size = 0;
	reading->line_number += lines_from_here(reading->runs) - least;
	for (struct cursor *run = reading->runs; run < reading->end; run++)
		while (lines_from_here(run) > least)
			next_line(run);
}

/** False after the last line of every run. */
static bool advance(struct reading *reading)
{
	bool has_line = false;
	for (struct cursor *run = reading->runs; run < reading->end; run++) {
		next_line(run);
		has_line |= run->line.size > 0;
	}
	next_line(&reading->jumped);
	reading->line_number++;
	return has_line;
}

struct ph_error *compare_texts(const struct comparison *comparison, const char *where,
                               const struct text *texts)
{
	struct cursor *runs = ph_calloc(comparison->count, sizeof(*runs));
	struct reading reading = { comparison,
		                   comparison->tally,
		                   where,
		                   runs,
		                   runs + comparison->references,
		                   .end = runs + comparison->count };
	for (size_t at = 0; at < comparison->count; at++)
		runs[at] = cursor_for(texts[at]);
	reading.jumped = cursor_for(comparison->has_jumped ? texts[comparison->count] : (struct text){ 0 });
	if (reading.jumped.lines_left != runs->lines_left)
		reading.jumped.rest.size = 0;
	struct ph_error *err = NULL;
	while (!err && advance(&reading)) {
		if (references_part_here(&reading))
			skip_surplus_lines(&reading);
		err = compare_line(&reading);
	}
	for (size_t at = 0; at < comparison->count; at++)
		vec_free(&runs[at].fields);
	vec_free(&reading.jumped.fields);
	free(runs);
	return err;
}

bool tally_shows_results(const struct tally *tally)
{
	return tally->has_numbers ||
	       (tally->has_words && !tally->has_unsteady_fields && !tally->unsteady_files);
}

void tally_free(struct tally *tally)
{
	vec_each(example, &tally->examples)
		free(*example);
	vec_free(&tally->examples);
}
