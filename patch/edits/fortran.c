// A directive before a DO statement, broken into lines that the source form allows.
#include <strings.h>

#include "patch/edits/edits.h"

enum { FIXED_WIDTH = 72, FREE_WIDTH = 80, DEEPEST_INDENT = 40 };

static const char CONTINUED[] = "!$omp&";

static bool is_fixed_form(const char *path)
{
	static const char *const extensions[] = { ".f", ".for", ".ftn", ".f77", ".fpp" };
	const char *extension = strrchr(path, '.');
	for (size_t at = 0; extension && at < ARRAY_LENGTH(extensions); at++)
		if (strcasecmp(extension, extensions[at]) == 0)
			return true;
	return false;
}

// Up to the last blank or colon that fits. A name has at most 63 characters, so each fits on some line.
static size_t piece_length(const char *rest, size_t room)
{
	if (strlen(rest) <= room)
		return strlen(rest);
	for (size_t length = room; length; length--)
		if (rest[length] == ' ')
			return length;
	for (size_t length = room; length; length--)
		if (strchr("(:", rest[length - 1]))
			return length;
	return 1 + strcspn(rest + 1, " ");
}

// In fixed form the ampersand is in column 73, so the lines also hold if the file is compiled as free form.
const char *edit_fortran(const struct edit_site *site, struct insertion *ret)
{
	const struct loop_finding *loop = site->loop;
	const byte_buffer *text = site->text;
	size_t start = line_start(text, loop->source->offset), size;
	if (skip_all(text, start, " \t0123456789") < loop->source->offset)
		return "it follows another statement; give it a line of its own";
	bool is_fixed = is_fixed_form(loop->about.path);
	int indent = is_fixed ? 0 : (int)ph_min(skip_all(text, start, " \t") - start, DEEPEST_INDENT);
	*ret = (struct insertion){ .offset = start, .is_verbatim = true, .end = start };
	FILE *out = open_memstream(&ret->line, &size);
	if (!out)
		ph_out_of_memory();
	for (const char *rest = loop->pragma, *lead = ""; *rest; lead = CONTINUED) {
		int used = fprintf(out, "%.*s%s", indent, (const char *)text->items + start, lead);
		size_t length = piece_length(rest, is_fixed ? FIXED_WIDTH - (size_t)used
		                                            : FREE_WIDTH - strlen(lead) - strlen(" &"));
		used += fprintf(out, "%.*s", (int)length, rest);
		rest += length;
		if (*rest)
			fprintf(out, "%*s&", is_fixed ? ph_max(FIXED_WIDTH - used, 0) : 1, "");
		fputs(newline_of(text, start), out);
	}
	if (fclose(out) != 0)
		ph_out_of_memory();
	return NULL;
}
