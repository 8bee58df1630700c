#include "core/utf8.h"
#include "patch/check/check.h"

enum { MOST_QUOTED = 60 };

const char DIFFERENCE_HINT[] =
	"a floating-point reduction may change last digits; for more than that, trace with this very input";

struct line {
	const char *begin;
	size_t size; // with its newline; 0 after the last
};

static struct line next_line(const byte_buffer *output, struct line line)
{
	const char *begin = line.begin ? line.begin + line.size : (const char *)output->items;
	size_t left = (const char *)output->items + output->count - begin;
	const char *newline = memchr(begin, '\n', left);
	return (struct line){ begin, newline ? (size_t)(newline + 1 - begin) : left };
}

static bool are_equal(struct line a, struct line b)
{
	return a.size == b.size && memcmp(a.begin, b.begin, a.size) == 0;
}

static char *quoted(struct line line)
{
	if (!line.size)
		return ph_strdup("nothing");
	size_t size = line.size - (line.begin[line.size - 1] == '\n');
	char *text = ph_format("\"%.*s%s\"", (int)ph_min(size, MOST_QUOTED), line.begin,
	                       size > MOST_QUOTED ? "..." : "");
	char *printable = utf8_printable(text, true);
	free(text);
	return printable;
}

static struct ph_error *difference(size_t number, struct line original, struct line patched)
{
	char *wanted = quoted(original), *got = quoted(patched);
	struct ph_error *err = ph_error_new(
		"the patched program's output differs on line %zu: %s instead of %s", number, got, wanted);
	free(wanted);
	free(got);
	return ph_error_hint(err, "%s", DIFFERENCE_HINT);
}

struct ph_error *compare_outputs(const byte_buffer *originals, size_t count, const byte_buffer *patched,
                                 size_t *unsteady_ret)
{
	struct line *lines = ph_calloc(count, sizeof(*lines)), tried = { 0 };
	struct ph_error *err = NULL;
	*unsteady_ret = 0;
	for (size_t number = 1; !err && (number == 1 || lines->size || tried.size); number++) {
		bool is_steady = true;
		tried = next_line(patched, tried);
		for (size_t run = 0; run < count; run++) {
			lines[run] = next_line(&originals[run], lines[run]);
			is_steady &= are_equal(lines[0], lines[run]);
		}
		*unsteady_ret += !is_steady;
		if (is_steady && !are_equal(lines[0], tried))
			err = difference(number, lines[0], tried);
	}
	free(lines);
	return err;
}
