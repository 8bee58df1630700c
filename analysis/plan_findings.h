// analysis/plan_findings.h: skeletons, their predicted speed-ups and the plan, as plain data for the
// reports. The method is Bratvold's SkelML; docs/plan.md defines the terms.
// Seconds are estimates for the untraced program, summed over a loop's entries.
#pragma once

#include "events/machine.h"
#include "source/nest_answer.h"

struct loop_finding;
struct loop_findings;
struct recursion_finding;

enum skeleton {
	SKELETON_NONE,
	SKELETON_MAP,
	SKELETON_FILTER,
	SKELETON_FOLD,
	SKELETON_FILTERMAP, // a filter after a map
	SKELETON_MAPFILTER,
	SKELETON_FOLDMAP,
	SKELETON_PIPELINE, // within the loop's body
	SKELETON_SEARCH,
	SKELETON_WAVEFRONT,
	SKELETON_TASKS, // a recursion's
};

/** What holds a farm back on the plan's cores. */
enum limit { LIMIT_NONE, LIMIT_SIZE, LIMIT_MEMORY, LIMIT_ITERATIONS, LIMIT_SERIAL_STAGE, LIMIT_NEW_PAGES };

/** A nest in another order. */
struct nest_change {
	const char *steps, *sizes; // the second may be empty
	struct nest_edit edit;
	uint64_t digest;                     // of its file
	double serial_share, threaded_share; // of the time that the nest takes now
	const char *assumptions;             // or NULL; what only the run shows, as a clause
};

/** A loop, as a farm of workers would run it. */
struct farm {
	enum skeleton skeleton;
	bool appends;          // so its packets must be put together in order
	double seconds;        // on one core, with these two:
	double stall_seconds;  // waiting for memory
	double touch_seconds;  // getting new pages
	double updated_bytes;  // of those pages, that it reads before it writes
	double memory_bytes;   // that do not come from a cache, or stay in it
	double element_folds;  // in the whole run, that a window or log would take
	double sum_folds;      // the same, into single numbers
	double folded_bytes;   // of the objects that hold those elements
	bool folds_slices;     // the loop around it folds into them too, so an entry takes only a part
	double serial_seconds; // of a pipeline's slowest serial stage
	uint64_t chunk;        // iterations in a packet, on the plan's cores
	uint64_t long_chunk;   // or 0; the most that the chunk grows to, to keep to so many in an entry:
	uint64_t blocks;
	bool is_dynamic; // packets are dealt on demand
	enum limit limit;
	char *packet_pragma;  // or NULL; for an appending loop that `phtrace patch` can rewrite
	double columns;       // of a wavefront: the inner loop's iterations in an entry
	bool is_ordered;      // its edit is its `ordering`
	bool has_strips;      // each thread keeps its rows, and takes them a strip of columns at a time
	bool is_threaded;     // OpenMP ran it, or a loop in it, on threads already
	bool pays;            // by itself, on the plan's cores
	bool reassociates;    // the figures are for the edit that may reorder floating-point sums
	double other_speedup; // on the plan's cores, with the other edit; 0 if it has no such sum
	bool other_is_patched;
	const struct nest_change *nest; // or NULL; its edit, in place of all those within it
	char *size_test; // or NULL; when an entry has enough work for threads, in the source's words
	bool is_brief;   // its many entries pass that test narrowly, so it may share its neighbours' region
	bool goes_down;  // is turned round, to give each thread the rows that it has in a wavefront
	bool is_planned;
	bool is_patched; // it is among the best of those that `phtrace patch` can change
};

static inline uint64_t farm_longest_chunk(const struct farm *farm)
{
	return farm->long_chunk ?: ph_max(farm->chunk, 1);
}

/** A wavefront's strip has `chunk` columns, and such a part of all of them. */
enum { MOST_STRIPS = 32 };

enum { MOST_STAGES = 8 };

/** A process of a pipeline's network. */
struct stage {
	enum skeleton skeleton; // none for a serial one
	unsigned first, count;  // of the pipeline's loops
	uint32_t first_line, last_line;
	double seconds;
	unsigned workers;   // 0 if there are too few cores, and it shares one
	const char *output; // or NULL; what joins it to the next
};

struct network {
	unsigned count;
	struct stage stages[MOST_STAGES];
	double speedup;
};

/** Numbered as in SkelML. */
enum rule {
	RULE_MAP_MAP = 1,
	RULE_MAP_FILTER,
	RULE_FILTER_MAP,
	RULE_FOLD_MAP,
	RULE_FILTER_FILTER,
	RULE_SWAP
};

struct rewrite {
	enum rule rule;
	const struct loop_finding *left, *right; // where the two stages meet
	double gain; // of the network, after the rewrites before it; for a swap, of the two filters
};

/** Consecutive loops, or the stages of one loop's body. */
struct pipeline {
	const struct loop_finding *loops[MOST_STAGES];
	unsigned loop_count;
	unsigned cores;
	double seconds;
	struct network written, rewritten; // the same without rewrites
	VEC(struct rewrite) rewrites;      // in the order to make them; swaps are only advice, and come last
};

struct plan_step {
	const struct loop_finding *loop;
	double program_speedup; // with the steps before it
};

enum { MOST_CORE_COUNTS = 7 };

struct plan {
	struct machine machine, measured; // the first is what the figures are for
	unsigned cores;
	bool cores_are_given;
	bool has_threads;                                         // the program, of its own
	unsigned core_counts[MOST_CORE_COUNTS], core_count_count; // rising: 2, 4 ... 64, and `cores`
	double seconds;                                           // of the whole program
	bool reassociates;
	double other_speedup;   // of the program, with the other choice of that; 0 if no loop has a
	                        // floating-point sum
	unsigned growing_loops; // that are patched only because a larger input would pay
	double growing_share;
	double larger_speedup; // of the patch, on an input so large that the threads' overheads do not count
	VEC(struct plan_step) steps;            // most gain first
	VEC(struct pipeline) pipelines;         // costliest first
	VEC(const struct loop_finding *) nests; // that the patch rewrites
	VEC(const struct recursion_finding *) recursions;
};

/** NULL for none. */
const char *skeleton_name(enum skeleton skeleton);
/** As in "memory"; NULL for none. */
const char *limit_name(enum limit limit);
/** As in "filter after map". */
const char *rule_name(enum rule rule);

/** A few cheap iterations inside another loop. No input is likely to make those worth threads. */
bool loop_is_tiny(const struct loop_finding *loop);
/** Of the loop itself; 1 without a skeleton. */
double loop_speedup(const struct plan *plan, const struct loop_finding *loop, unsigned cores);
/** With these loops as farms. None may run inside another. */
double program_speedup(const struct plan *plan, const struct loop_finding *const *loops, size_t count,
                       unsigned cores);
/** With all the plan's steps. */
double plan_speedup(const struct plan *plan, unsigned cores);

/** Whether a figure for so many cores goes beyond what was measured. */
static inline bool plan_extrapolates(const struct plan *plan, unsigned cores)
{
	return cores > plan->machine.cores;
}
