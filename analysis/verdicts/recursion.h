// analysis/verdicts/recursion.h: which calls of a recursive function can be tasks. As for a loop, the text
// proves that, or leaves its writes to the run.
#pragma once

#include "analysis/verdicts/coverage.h"
#include "analysis/verdicts/findings.h"
#include "events/recursion.h"

/** So few lose some milliseconds at most. One call of the source is several if its first level was inlined.
 */
enum { FEW_OUTERMOST_CALLS = 32 };

/** Neighbours among the facts' calls that run side by side. */
struct task_group {
	size_t first, count;
	const struct loop_finding *loop; // or NULL; the loop around them, whose iterations are the tasks
	uint64_t sites;                  // a bit for each of the run's that they are
};

struct recursion_finding {
	// The function as the plan and the patch take it. It has no id. Its entries are the outermost calls.
	struct loop_finding loop;
	uint32_t latest_id;          // in the latest run, or NO_LOOP
	struct recursion_record run; // summed, with the loops' indices
	struct recursion_facts facts;
	VEC(struct task_group) groups; // none if it has no edit; then the loop's `reason` says why
	unsigned levels;               // of calls that make tasks
	bool needs_no_wait;
	bool has_task_loop; // its one group is the facts' `loop`
	bool keeps_order;   // of what follows that loop, between the calls that one call makes
};

// These follow the packets, as in loops.c.
void recursions_begin_run(struct loop_findings *findings);
void recursions_add(struct loop_findings *findings, const struct loop_record *record);
bool recursions_add_run(struct loop_findings *findings, struct byte_reader *in);
/** Or NULL. */
struct loop_finding *recursion_loop_with_id(const struct loop_findings *findings, uint32_t id);
/** But for its source. */
void recursion_free(struct recursion_finding *recursion);

/** After the loops. This is in recursion_verdict.c. */
void recursion_judge(struct recursion_finding *recursion, const struct loop_findings *findings,
                     const struct coverage *coverage);

static inline bool recursion_ran(const struct recursion_finding *recursion, const struct loop_finding *loop)
{
	vec_each(inner, &recursion->run.inner_loops)
		if (*inner == loop->about.id)
			return true;
	return false;
}
