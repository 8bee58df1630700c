// analysis/verdicts/findings.h: the loops' verdicts, as plain data for the reports. docs/loops.md defines the
// terms. Strings come from the target and may hold any bytes.
#pragma once

#include "analysis/plan_findings.h"
#include "analysis/verdicts/edit.h"
#include "analysis/verdicts/storage.h"
#include "events/loop_run.h"

enum verdict { VERDICT_PARALLEL, VERDICT_REDUCTION, VERDICT_DEPENDENT, VERDICT_UNKNOWN };

/** A variable of which each thread needs a copy. */
struct loop_variable {
	const char *name; // or NULL
	enum sharing sharing;
	enum reduction reduction;
	const char *step; // of a linear one
	bool is_floating;
	const struct written *written; // NULL if only the run knows it
};

/** A faster order of a loop's nest, which its text allows but for the doubts. */
struct reordering {
	struct nest_change change;
	double cycles; // of an entry as it is, at the sizes of that
	VEC(struct nest_doubt) doubts;
	struct reordering *next; // or NULL; a slower one with fewer doubts
};

/** A source loop, with all its inlined copies and all the runs that were read. */
struct loop_finding {
	struct loop_record about;         // summed; `id` is its index, and `parent` an index or NO_LOOP
	const struct loop_source *source; // or NULL
	unsigned depth;                   // 0 without a parent
	uint64_t wait_cycles,
		run_cycles; // what the cache model adds to its cost, and the run's cost with that
	double time_share;  // from 0 to 1
	double cost_spread; // the iterations' standard deviation over their mean
	enum verdict verdict;
	char *reason;                           // one sentence; NULL for a safe loop
	VEC(struct carried_record) dependences; // those that no clause removes; the one to blame first
	VEC(struct hidden_record) hidden;
	VEC(struct storage_row) storage;
	VEC(const char *) conditions; // in the source's words; it is safe only while all of them hold
	VEC(struct loop_variable) variables;
	char *assumption; // of a safe loop: what only the run shows, as a clause; NULL if the text proves it
	                  // all
	bool is_in_parallel_loop; // a loop that it ran in has an edit
	bool is_outermost_safe;   // it has an edit, and is not
	char *pragma;             // or NULL; as "#pragma omp parallel for ...", if that is all of its edit
	char *why_no_pragma;      // for a safe loop without one
	struct loop_edits edits;
	struct ordering *ordering;            // or NULL; for a loop that has no such edit, see order.h
	const struct loop_finding *collapsed; // or NULL; its body, which its pragma deals out too
	struct reordering *reordering;        // or NULL
	struct farm farm;
	const struct recursion_finding *recursion; // NULL for a true loop; see recursion.h
};

struct loop_findings {
	VEC(struct loop_finding) loops; // in the order of their first entry, so parents come first
	VEC(uint32_t) indices;          // in `loops`, by the ids of the latest run
	VEC(struct recursion_finding *) recursions;
	unsigned runs;
	const struct catalog *catalog; // of the run's objects, or NULL
	struct edit_setting setting;
	struct plan plan;
};

static inline uint64_t loop_cycles(const struct loop_finding *loop)
{
	return loop->about.cost + loop->wait_cycles;
}

#define SETTLED_WORDS "settled early: it may have more dependences than were seen until then"

const char *verdict_name(enum verdict verdict);
const char *sharing_name(enum sharing sharing);
/** With the iterations of the loop that is collapsed into it. It owns nothing. */
struct loop_finding loop_as_dealt(const struct loop_finding *loop);
/** The iterations to deal out at a time, or 0 if they are even enough for a static schedule. */
uint64_t loop_dynamic_chunk(const struct loop_finding *loop);
/** Whether those chunks go to the threads in turn, which costs nothing, rather than on demand. */
bool loop_is_cyclic(const struct loop_finding *loop);
/** What its atomic folds add to the work of all entries. */
double atomic_cycles(const struct loop_finding *loop, const struct edit *edit);
/** What each thread copies or clears in an entry, beyond scalars and the arrays of reduction clauses. */
double copied_bytes(const struct loop_finding *loop, const struct edit *edit);
/** " if(...)" for the loop's conditions, or "". The caller frees it. */
char *loop_if_clause(const struct loop_finding *loop);
/** `locals` has a name for each of the edit's variables that is an accumulator. The caller frees it. */
char *edit_directive(const struct loop_finding *loop, const struct edit *edit, const char *const *locals);
/** With another schedule. `is_recounted` says that the counter is no longer that of the header. */
char *directive_ending_with(const struct loop_finding *loop, const struct edit *edit, bool is_recounted,
                            const char *ending);
/** Its `pragma`, for a parallel region that is there already. The caller frees it. */
char *shared_loop_directive(const struct loop_finding *loop);
/** That of a parallel region around the loop, with all its clauses, and with `is_counting` its counter. */
char *region_directive(const struct loop_finding *loop, bool is_counting, const char *ending);

static inline bool verdict_is_safe(enum verdict verdict)
{
	return verdict == VERDICT_PARALLEL || verdict == VERDICT_REDUCTION;
}

/** The one that the options allow. */
static inline const struct edit *loop_edit(const struct loop_finding *loop)
{
	return &loop->edits.edits[loop->edits.setting && loop->edits.setting->reassociates];
}

static inline const struct loop_finding *loop_parent(const struct loop_findings *loops,
                                                     const struct loop_finding *loop)
{
	return loop->about.parent == NO_LOOP ? NULL : &loops->loops.items[loop->about.parent];
}

/** As `time_share`, but with no waiting for memory. */
static inline double loop_instruction_share(const struct loop_finding *loop)
{
	const struct loop_record *about = &loop->about;
	return about->run_cost ? (double)ph_min(about->cost, about->run_cost) / (double)about->run_cost : 0;
}
