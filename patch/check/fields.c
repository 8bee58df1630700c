#include "patch/check/fields.h"

#include <ctype.h>
#include <math.h>

enum { MOST_NUMBER_BYTES = 400 };

static const struct time_word {
	const char *names;
	double seconds; // 0 for a word that only joins the others
	bool is_unit, is_caption;
} time_words[] = {
	{ " s ", 1, .is_unit = true }, // by itself it is more often a sum
	{ " sec secs second seconds ", 1, true, true },
	{ " ms msec msecs millis milliseconds ", 1e-3, true, true },
	{ " us \xc2\xb5s \xce\xbcs usec usecs microseconds ", 1e-6, true, true },
	{ " ns nsec nanoseconds ", 1e-9, true, true },
	{ " time elapsed runtime walltime cputime took duration ", 1, .is_caption = true },
	{ " in is was taken used spent cpu wall done finished ", .seconds = 0 },
};

static const struct time_word *find_time_word(const char *begin, const char *end)
{
	char key[sizeof(" microseconds ")];
	size_t size = end - begin;
	if (!size || size + 2 >= sizeof(key))
		return NULL;
	key[0] = key[size + 1] = ' ';
	for (size_t at = 0; at < size; at++)
		key[at + 1] = (char)(isascii(begin[at]) ? tolower(begin[at]) : begin[at]);
	key[size + 2] = 0;
	for (size_t at = 0; at < ARRAY_LENGTH(time_words); at++)
		if (strstr(time_words[at].names, key))
			return &time_words[at];
	return NULL;
}

static int is_in_word(int c)
{
	return !isascii(c) || isalnum(c);
}

static const char *skip(const char *at, const char *end, int (*belongs)(int))
{
	while (at < end && belongs((unsigned char)*at))
		at++;
	return at;
}

static bool is_at_one_of(const char *at, const char *end, const char *choices)
{
	return at < end && *at && strchr(choices, *at);
}

/** Gives the end of the unit of time at `at`, or else `at`. In "3 s=1" the word is the next number's name. */
static const char *read_unit(const char *at, const char *end, struct field *field)
{
	const char *begin = skip(at, end, isblank), *after = skip(begin, end, is_in_word);
	const struct time_word *word = find_time_word(begin, after);
	if (!word || !word->is_unit || is_at_one_of(skip(after, end, isblank), end, "=:/_"))
		return at;
	field->seconds_each = word->seconds;
	return after;
}

// Fortran writes a double's exponent with D.
static void evaluate(const char *begin, const char *end, const char *exponent, long decimals,
                     struct field *field)
{
	char copy[MOST_NUMBER_BYTES + 1] = "";
	memcpy(copy, begin, end - begin);
	if (exponent < end)
		copy[exponent - begin] = 'e';
	field->value = strtod(copy, NULL);
	field->last_digit = pow(10, (exponent < end ? strtod(copy + (exponent - begin) + 1, NULL) : 0) -
	                                    (double)decimals);
}

/** Gives the number's end, or NULL if none begins here. */
static const char *read_number(const char *begin, const char *end, struct field *field)
{
	const char *digits = begin + is_at_one_of(begin, end, "+-"), *point = skip(digits, end, isdigit);
	bool has_point = is_at_one_of(point, end, ".") && is_at_one_of(point + 1, end, "0123456789");
	const char *exponent = has_point ? skip(point + 1, end, isdigit) : point, *after = exponent;
	if (exponent == digits)
		return NULL;
	// Without a point or a sign, as in 12e45, it may be a digest.
	if (is_at_one_of(exponent, end, "eEdD")) {
		bool has_sign = is_at_one_of(exponent + 1, end, "+-");
		if ((has_point || has_sign) && is_at_one_of(exponent + 1 + has_sign, end, "0123456789"))
			after = skip(exponent + 1 + has_sign, end, isdigit);
	}
	const char *whole = read_unit(after, end, field);
	if (after - begin > MOST_NUMBER_BYTES || (after == point && skip(whole, end, is_in_word) != whole))
		return NULL;
	field->kind = after == point ? FIELD_INTEGER : FIELD_REAL;
	evaluate(begin, after, exponent, has_point ? exponent - point - 1 : 0, field);
	return whole;
}

/** `*caption` is the unit that the words so far give to the next number, or 0. */
static const char *read_word(const char *begin, const char *end, double *caption, struct field *field)
{
	const char *after = skip(begin, end, is_in_word);
	if (after == begin)
		return begin + 1;
	const struct time_word *word = find_time_word(begin, after);
	field->kind = word ? FIELD_CAPTION : FIELD_WORD;
	for (const char *at = begin; at < after; at++)
		if (isdigit((unsigned char)*at))
			field->kind = FIELD_CODE;
	if (!word)
		*caption = 0;
	else if (word->is_caption)
		*caption = word->seconds;
	return after;
}

void split_fields(struct text line, field_list *fields)
{
	const char *at = line.bytes, *end = line.bytes + line.size;
	double caption = 0;
	fields->count = 0;
	while ((at = skip(at, end, isspace)) < end) {
		struct field field = { .seconds_each = caption };
		const char *after = read_number(at, end, &field);
		if (after) {
			caption = 0;
		} else {
			field = (struct field){ .kind = FIELD_SIGN };
			after = read_word(at, end, &caption, &field);
		}
		field.text = (struct text){ at, after - at };
		vec_push(fields, field);
		at = after;
	}
}
