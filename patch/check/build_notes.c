#include "patch/check/build_notes.h"

#include <regex.h>

#define MONTH "(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
#define DAY "((Mon|Tue|Wed|Thu|Fri|Sat|Sun),? +)?"

static const char DATE[] = "[0-9]{2}:[0-9]{2}(:[0-9]{2})?|[0-9]{4}-[0-9]{2}-[0-9]{2}|" DAY MONTH
			   " +[0-9]{1,2}(,? [0-9]{4})?|" DAY "[0-9]{1,2} " MONTH " [0-9]{4}";
static const char OPTION[] = "\\B-(f[a-z][-a-z=+]*|g(gdb|dwarf-)?[0-9]?|O(fast|[0-9sgz])?|W[-a-z=]+|m(arch|"
			     "tune)=[-a-z0-9]+|pthread|lg?omp)\\b";

static void blank_out(char *line, const char *pattern)
{
	regex_t regex;
	regmatch_t match;
	if (regcomp(&regex, pattern, REG_EXTENDED) != 0)
		return;
	for (; regexec(&regex, line, 1, &match, 0) == 0; line += match.rm_eo)
		memset(line + match.rm_so, ' ', match.rm_eo - match.rm_so);
	regfree(&regex);
}

static char *without_notes(struct text text, bool with_options)
{
	char *line = ph_format("%.*s", (int)text.size, text.bytes), *end = line;
	if (strcasestr(line, "compil") || strcasestr(line, "buil"))
		blank_out(line, DATE);
	if (with_options)
		blank_out(line, OPTION);
	for (const char *at = line; *at; at++)
		if (*at != ' ')
			*end++ = *at;
	*end = 0;
	return line;
}

static bool differ_in_spaces(struct text a, struct text b)
{
	const char *in_a = a.bytes, *in_b = b.bytes, *a_end = a.bytes + a.size, *b_end = b.bytes + b.size;
	while (in_a < a_end || in_b < b_end)
		if (in_a < a_end && *in_a == ' ')
			in_a++;
		else if (in_b < b_end && *in_b == ' ')
			in_b++;
		else if (in_a == a_end || in_b == b_end || *in_a++ != *in_b++)
			return false;
	return true;
}

bool differ_in_build_notes(struct text a, struct text b, bool with_options)
{
	if (differ_in_spaces(a, b) || memchr(a.bytes, 0, a.size) || memchr(b.bytes, 0, b.size))
		return false;
	char *one = without_notes(a, with_options), *other = without_notes(b, with_options);
	bool are_same = strcmp(one, other) == 0;
	free(one);
	free(other);
	return are_same;
}
