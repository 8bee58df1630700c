// analysis/plans/planner.h: what the steps of planning share. Private to this folder.
#pragma once

#include "analysis/plans/plan.h"

/** What a loop, with the loops in it, does to one object. */
struct use {
	const struct object_finding *object;
	uint64_t reads, writes; // elements; of scattered accesses, only a part
	uint64_t inserts;       // among the writes
	uint64_t read_lines;    // a loop_line_bit for each of the loop's own
};

/** A function's loop may run in several others. */
struct nesting {
	uint32_t loop;
	double share; // of the inner loop's cost
};

/** Nestings are followed this deep, and a recursion may make a cycle of them. */
enum { MOST_NESTING = 256 };
/** A loop with so many entries is a repeated one. */
enum { LEAST_STEPS = 4 };

/** Of each core after the first, where the model knows no better. */
#define THREAD_WORTH 0.8

struct loop_notes {
	VEC(struct use) uses;
	VEC(struct loop_finding *) children; // in the order of their first entry
	VEC(struct nesting) inner, outer;
	double filled_bytes, updated_bytes; // of new pages; it reads the second before it writes them
	bool has_cost, has_threaded_cycles;
	double threaded_cycles; // in the loops that the patch is known to take
};

struct planner {
	struct loop_findings *loops;
	struct plan *plan;
	const struct findings *findings;
	struct loop_notes *notes; // by loop, and then one whose children are the outermost loops
	bool knows_threads;       // so `threaded_cycles` hold
};

static inline struct loop_notes *notes_of(const struct planner *planner, const struct loop_finding *loop)
{
	return &planner->notes[loop ? loop->about.id : planner->loops->loops.count];
}

/** Or NULL. */
static inline const struct loop_shape *shape_of(const struct loop_finding *loop)
{
	return loop->source && !loop->source->unread && loop->source->shape.is_known ? &loop->source->shape
	                                                                             : NULL;
}

/** The one that the farm's figures are for. */
static inline const struct edit *farm_edit(const struct loop_finding *loop)
{
	return &loop->edits.edits[loop->farm.reassociates];
}

static inline double iterations_of_entry(const struct loop_finding *loop)
{
	return (double)ph_max(loop->about.iterations, 1) / (double)ph_max(loop->about.entries, 1);
}

// costs.c
/** Finds the `uses`, and who first touches each object. */
void find_uses(const struct planner *planner);
/** After that, and again for another machine: the seconds and bytes of each loop and of the program. */
void estimate_costs(const struct planner *planner);
/** At most so many distinct ones, in an entry. */
double written_bytes(const struct planner *planner, const struct loop_finding *loop);
/** To start and end a process. */
#define PROCESS_SECONDS 0.5e-3
/** For a byte of new memory that one thread reads and then writes. */
double update_seconds(const struct machine *machine);
/** Or NULL. */
const struct use *use_of(const struct loop_notes *notes, const struct object_finding *object);

// recognise.c
/** Sets `skeleton`, `appends` and `packet_pragma`, for all but pipelines. */
void recognise(const struct planner *planner, struct loop_finding *loop);
/** Whether each iteration sets the dependence's object before it reads it. */
bool is_on_scratch(const struct loop_finding *loop, const struct carried_record *carried);
/** Whether the run's name for an object is the source's, or that of a part of it. */
bool is_named(const char *object, const char *name);
bool is_on_lines(const struct loop_finding *loop, const struct source_place *place, uint32_t first,
                 uint32_t last);

// stages.c
/** False unless a good part of a dependent loop's body carries no dependence. Leaves `workers` open. */
bool find_stages(const struct planner *planner, const struct loop_finding *loop, struct network *ret);

// orderings.c
/** Seconds. The greater of the first two counts, and the last is added. */
struct ordered_times {
	double work, serial, overhead;
};

/** After `recognise`. Leaves a pipeline's skeleton to find_stages. */
void adopt_ordering(const struct planner *planner, struct loop_finding *loop);
/** The iterations in a block; of a wavefront, those of the inner loop. */
uint64_t ordering_chunk(const struct loop_finding *loop);
struct ordered_times ordering_times(const struct machine *machine, const struct loop_finding *loop,
                                    unsigned cores);

// alignment.c
/** After `is_patched`. Sets `goes_down`. */
void align_with_wavefronts(const struct planner *planner);

// chains.c
/** Between two consecutive loops. */
struct link {
	const char *name; // of the array or list
	double bytes;
};

struct chain {
	struct pipeline pipeline;
	struct link links[MOST_STAGES];  // after each loop
	double writes[MOST_STAGES];      // of each to its output; 0 if that is not known
	unsigned conflicts[MOST_STAGES]; // a bit for each earlier loop that it cannot be fused with
};

/** Adds the pipelines of consecutive loops to the plan. */
void find_chains(struct planner *planner);

// rewrites.c
/** Fills the pipeline's networks and rewrites. */
void rewrite_chain(const struct plan *plan, struct chain *chain);
/** Gives each core in turn to the slowest stage that can use it, and returns the slowest one's seconds. */
double share_out(struct network *network, unsigned cores, double most_workers);
/** The cores to draw a network for. */
unsigned network_cores(const struct plan *plan);

// nests.c
/** Of a loop whose farm has a `nest`. */
double nest_seconds(const struct loop_finding *loop, unsigned cores);
// neighbours.c
/** Whether its iterations each write their own part of something. */
bool walks_an_array(const struct loop_finding *loop);
/** Whether a repeated loop around it gives it another part of the data each time, as a plane of a grid. */
bool works_on_slices(const struct planner *planner, const struct loop_finding *loop);
/** After a first choice of what `is_patched`. */
void find_threaded_cycles(const struct planner *planner);
/** Whether threads run most of the loop that repeats it. They are then awake, and have its data. */
bool is_among_threads(const struct planner *planner, const struct loop_finding *loop);

// growth.c
/** Sets each `size_test`. */
void find_size_tests(const struct planner *planner);
/** Again, after a first choice of what `is_patched`. Sets `knows_threads`. */
void find_size_tests_among_threads(struct planner *planner);
/** Whether a larger input is likely to give it more iterations. */
bool may_get_longer(const struct loop_finding *loop);
/** Whether the traced entries are long enough for threads. */
bool is_worth_waking(const struct loop_finding *loop);
bool is_far_too_small(const struct loop_finding *loop);
bool pays_when_larger(const struct planner *planner, const struct loop_finding *loop);

// farm.c
/** What it would save if it were so large that the overheads did not count. */
double saving_when_larger(const struct plan *plan, const struct loop_finding *loop);
/** Sets `chunk`, `is_dynamic`, `limit` and `pays`. */
void size_farm(const struct plan *plan, struct loop_finding *loop);
double farm_seconds(const struct plan *plan, const struct loop_finding *loop, unsigned cores);
/** To set the workers going on each entry, and to wait for them. */
double fork_seconds(const struct machine *machine, unsigned cores);
/** Once for the program. */
double start_seconds(const struct machine *machine, unsigned cores);
double bandwidth_of(const struct machine *machine, unsigned cores);
