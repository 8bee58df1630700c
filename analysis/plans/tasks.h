// analysis/plans/tasks.h: a recursion as a tree of tasks. Its work is its cost on one core, and its span
// that on any number.
#pragma once

#include "analysis/plans/words.h"
#include "analysis/verdicts/recursion.h"

/** The calls at one depth, from 0 for the outermost. */
struct call_level {
	uint64_t calls;
	double cycles;
};

struct call_level recursion_level(const struct recursion_finding *recursion, unsigned depth);
double recursion_span_seconds(const struct recursion_finding *recursion);
/** Without the cost of the tasks. */
double tasks_busy_seconds(const struct recursion_finding *recursion, unsigned cores);
/** As farm_seconds. */
double tasks_seconds(const struct plan *plan, const struct recursion_finding *recursion, unsigned cores);
/** After the loops' steps. A recursion takes the place of those around and in it, if it saves more. */
void plan_add_tasks(struct loop_findings *findings);
/** What each costly recursion is, and why it has no tasks if it has none. */
void recursions_add_lines(const struct plan *plan, const struct plan_style *style, plan_lines *lines);
