#include "tracer/program/shortcuts.h"

#include <string.h>

static const char *const shortcut_names[SHORTCUT_COUNT + 1] = {
	"summaries", "offsets",    "tally",   "runs",     "sweeps", "agendas", "lessons",
	"columns",   "neighbours", "periods", "settling", "relay",  "all"
};

static unsigned bits_named(const char *name, size_t length)
{
	for (unsigned at = 0; at <= SHORTCUT_COUNT; at++)
		if (strlen(shortcut_names[at]) == length && strncmp(shortcut_names[at], name, length) == 0)
			return (1U << at) - (at == SHORTCUT_COUNT);
	return 0;
}

struct ph_error *shortcuts_without(const char *names, struct shortcuts *ret)
{
	static const char separators[] = ", \t";
	ret->off = 0;
	for (const char *at = names ?: ""; *(at += strspn(at, separators)); at += strcspn(at, separators)) {
		size_t length = strcspn(at, separators);
		unsigned bits = bits_named(at, length);
		if (!bits)
			return ph_error_hint(ph_error_new(SHORTCUTS_VARIABLE
			                                  " names \"%.*s\", which is no shortcut",
			                                  (int)length, at),
			                     "the manual's ENVIRONMENT section lists them");
		ret->off |= bits;
	}
	return NULL;
}
