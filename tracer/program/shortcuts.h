// tracer/program/shortcuts.h: the ways in which work is saved. Each can be switched off, to check it.
#pragma once

#include <stdbool.h>

#include "core/error.h"

#define SHORTCUTS_VARIABLE "PHTRACE_WITHOUT"

enum shortcut {
	SHORTCUT_SUMMARIES,
	SHORTCUT_OFFSETS,
	SHORTCUT_TALLY,
	SHORTCUT_RUNS,
	SHORTCUT_SWEEPS,
	SHORTCUT_AGENDAS,
	SHORTCUT_LESSONS,
	SHORTCUT_COLUMNS,
	SHORTCUT_NEIGHBOURS,
	SHORTCUT_PERIODS,
	SHORTCUT_SETTLING,
	SHORTCUT_RELAY,
	SHORTCUT_COUNT
};

struct shortcuts {
	unsigned off; // a bit for each
};

/** `names` is a list with commas, or NULL. */
struct ph_error *shortcuts_without(const char *names, struct shortcuts *ret);

static inline bool shortcut_is_on(struct shortcuts shortcuts, enum shortcut shortcut)
{
	return !(shortcuts.off >> shortcut & 1);
}
