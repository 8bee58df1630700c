// The farm model: what a loop takes when its iterations are dealt out to workers in packets.
#include <math.h>

#include "analysis/plans/planner.h"
#include "analysis/plans/tasks.h"

// The margin is for the model's error: what is recommended must not run slower.
static const double LEAST_SPEEDUP = 1.25, LEAST_SAVED_SHARE = 0.02;
static const double RUNTIME_SECONDS = 0.4e-3; // to load OpenMP's library
static const double ORDERED_PACKET_CYCLES = 100000, PACKETS_IN_ENTRY = 64, LARGEST_PACKET_BYTES = 32768;
// Where workers wait for each other: on a busy machine, each hand-over may cost a time slice.
static const double HANDED_PACKET_CYCLES = 1e8, HANDED_PACKETS = 32;
static const double COPIED_BYTES_IN_CYCLE = 4, NOTABLE_SHARE = 0.25, PACKET_SPREAD = 0.1;
// To keep a term and fold it later, which waits for the one before; and the least that a block is worth.
static const double TERM_CYCLES = 6, LEAST_BLOCK_CYCLES = 10000;
// The elements that a block folds into must first come from another core's cache.
static const double LEAST_SCATTER_CYCLES = 50000, LONG_SCATTER_CYCLES = 1e6, LONG_SCATTER_TERMS = 16384;
// To find a fold's place in a window, and how often its bytes are cleared or merged as it grows.
static const double WINDOW_CYCLES = 3, WINDOW_PASSES = 3, LEAST_WINDOW_BYTES = 4096;
static const double SLICED_GROWTH = 100;       // of what is merged, from a small trace to a real input
static const double LONG_FORTRAN_TERMS = 2700; // gfortran warns of a local array over 64 KiB
static const double LEAST_GROWTH = 4;          // that is worth a second length of blocks
// Of the time for new pages. The kernel's locks, and giving the pages back, take the rest.
static const double SHARED_TOUCH = 0.5;

enum { LONGER = 8 /* than in a small trace */, LONG_BLOCKS_FOR_CORE = 8 };

/** The seconds on some number of cores. The greatest of the first three counts, and the others are added. */
struct times {
	double work, memory, serial, overhead, faults;
};

const char *limit_name(enum limit limit)
{
	static const char *const names[] = {
		NULL, "size", "memory", "iterations", "serial-stage", "new-pages"
	};
	return names[limit];
}

double fork_seconds(const struct machine *machine, unsigned cores)
{
	return machine->figures[MACHINE_FORK] * log2(cores);
}

double start_seconds(const struct machine *machine, unsigned cores)
{
	return cores > 1 ? RUNTIME_SECONDS + machine->figures[MACHINE_THREAD_START] * (cores - 1) : 0;
}

// More cores than were measured are taken to share the same memory.
double bandwidth_of(const struct machine *machine, unsigned cores)
{
	return fmin(cores * machine->figures[MACHINE_CORE_BANDWIDTH],
	            fmax(machine->figures[MACHINE_BANDWIDTH], machine->figures[MACHINE_CORE_BANDWIDTH]));
}

static bool folds_in_order(const struct loop_finding *loop)
{
	const struct edit *edit = farm_edit(loop);
	return edit->is_possible && (edit_has_blocks(edit) || edit_handles(edit, HANDLING_IN_TURN));
}

// Each worker hands over its packet in turn, and so waits for slower ones.
static bool hands_over(const struct loop_finding *loop)
{
	return loop->farm.appends || folds_in_order(loop);
}

static bool keeps_order(const struct loop_finding *loop)
{
	return hands_over(loop) || loop->farm.skeleton == SKELETON_PIPELINE;
}

// Only the order of a floating-point sum keeps it from running on threads.
static bool is_held_by_order(const struct loop_finding *loop)
{
	return !loop->farm.is_ordered && !farm_edit(loop)->is_possible && loop->edits.edits[true].is_possible;
}

static double terms_of_iteration(const struct loop_finding *loop)
{
	size_t terms = 0;
	vec_each(handled, &farm_edit(loop)->variables)
		terms += handled->handling == HANDLING_TERMS     ? handled->object->terms.count
		         : handled->handling == HANDLING_SCATTER ? handled->object->scatter.most
		                                                 : 0;
	if (edit_handles(farm_edit(loop), HANDLING_LOG))
		return fmax(1, (double)terms + (loop->farm.element_folds + loop->farm.sum_folds) /
		                                       (double)ph_max(loop->about.iterations, 1));
	return folds_in_order(loop) ? (double)terms : 0;
}

static bool keeps_places(const struct loop_finding *loop)
{
	return edit_handles(farm_edit(loop), HANDLING_SCATTER) || edit_handles(farm_edit(loop), HANDLING_LOG);
}

static double mean_cycles(const struct loop_finding *loop)
{
	return fmax(1, (double)loop->about.cost / (double)ph_max(loop->about.iterations, 1));
}

// Workers wait for each other's packets, so those must be long enough to take about the same time.
static double longest_packet(const struct loop_finding *loop)
{
	const struct loop_shape *shape = shape_of(loop);
	double element =
		shape && shape->packing.element ? (double)shape->packing.element_size : sizeof(double);
	if (folds_in_order(loop))
		element = fmax(terms_of_iteration(loop) * sizeof(double), 1);
	double wanted =
		fmax((hands_over(loop) ? HANDED_PACKET_CYCLES : ORDERED_PACKET_CYCLES) / mean_cycles(loop),
	             hands_over(loop) ? pow(loop->cost_spread / PACKET_SPREAD, 2) : 0);
	return fmin(wanted, LARGEST_PACKET_BYTES / element);
}

/** 0 is a static schedule. */
static uint64_t dealt_chunk(const struct loop_finding *loop)
{
	if (loop->farm.is_ordered)
		return ordering_chunk(loop);
	if (!keeps_order(loop))
		return loop_dynamic_chunk(loop);
	if (folds_in_order(loop) && !edit_has_blocks(farm_edit(loop)))
		return 1;
	double mean = mean_cycles(loop);
	double most = fmax(iterations_of_entry(loop) / (hands_over(loop) ? HANDED_PACKETS : PACKETS_IN_ENTRY),
	                   !folds_in_order(loop) ? 0
	                   : keeps_places(loop)  ? LEAST_SCATTER_CYCLES / mean
	                                         : LEAST_BLOCK_CYCLES / mean);
	return (uint64_t)fmax(1, fmin(longest_packet(loop), most));
}

// A small input cuts blocks short, and each block's end sends cache lines from one core to another.
static uint64_t chunk_when_larger(const struct loop_finding *loop)
{
	if (loop->farm.is_ordered || !folds_in_order(loop) || !edit_has_blocks(farm_edit(loop)) ||
	    !may_get_longer(loop))
		return 0;
	double chunk = keeps_places(loop)
	                       ? fmin(LONG_SCATTER_CYCLES / mean_cycles(loop),
	                              (loop->about.is_fortran ? LONG_FORTRAN_TERMS : LONG_SCATTER_TERMS) /
	                                      terms_of_iteration(loop))
	                       : longest_packet(loop);
	return chunk >= LEAST_GROWTH * (double)loop->farm.chunk ? (uint64_t)chunk : 0;
}

static bool deals_on_demand(const struct loop_finding *loop)
{
	return dealt_chunk(loop) && (loop->farm.is_ordered || keeps_order(loop) || !loop_is_cyclic(loop));
}

// How much longer than their mean the slowest of several workers takes, each with so many iterations.
static double chance_excess(const struct loop_finding *loop, double iterations, double workers)
{
	return loop->cost_spread * sqrt(log(workers) / 2 / iterations);
}

/** The slowest worker's share of the work. */
static double largest_share(const struct loop_finding *loop, unsigned cores)
{
	if (loop->collapsed) {
		struct loop_finding dealt = loop_as_dealt(loop);
		return largest_share(&dealt, cores);
	}
	double iterations = fmax(1, iterations_of_entry(loop)), chunk = (double)dealt_chunk(loop);
	double packets = ceil(iterations / fmax(chunk, 1)), workers = fmin(cores, packets),
	       others = 1 - 1 / workers;
	if (!chunk) {
		double block = ceil(round(iterations) / workers),
		       trend = fabs(loop->about.cost_trend) / fmax(1, (double)loop->about.cost);
		return fmin(1, block / round(iterations) *
		                       (1 + fmax(2 * fmin(trend, 1) * others,
		                                 chance_excess(loop, block, workers))));
	}
	// The last packet runs alone for half its length. In order, a worker also waits for slower ones.
	double tail = others * (1 + loop->cost_spread * loop->cost_spread / chunk) / 2 / packets;
	return fmin(1, (1 + (hands_over(loop) ? chance_excess(loop, chunk, workers) : 0)) / workers + tail);
}

// On a larger input such a loop has more entries, and each has more to merge but no more to do.
static bool merges_slices(const struct loop_finding *loop)
{
	const struct edit *edit = farm_edit(loop);
	return loop->farm.folds_slices &&
	       (edit_handles(edit, HANDLING_WINDOW) || edit_handles(edit, HANDLING_VECTOR) ||
	        edit_handles(edit, HANDLING_BLOCK));
}

// Each worker clears its own copy of an array that is folded into, and adds it to the whole in turn.
static double folded_bytes(const struct loop_finding *loop)
{
	double bytes = copied_bytes(loop, farm_edit(loop));
	if (edit_handles(farm_edit(loop), HANDLING_WINDOW))
		bytes += WINDOW_PASSES * (loop->farm.folded_bytes + LEAST_WINDOW_BYTES);
	if (merges_slices(loop))
		bytes += SLICED_GROWTH * loop->farm.folded_bytes;
	vec_each(variable, &loop->variables)
		if (variable->sharing == SHARING_REDUCTION && variable->written && !folds_in_order(loop))
			bytes += (double)variable->written->size;
	return bytes;
}

/** For the new pages that it writes without reading them. */
static double plain_touch_seconds(const struct machine *machine, const struct farm *farm)
{
	return farm->touch_seconds - farm->updated_bytes * update_seconds(machine);
}

/** What its folds take longer on any thread. */
static double folding_cycles(const struct loop_finding *loop)
{
	const struct edit *edit = farm_edit(loop);
	return atomic_cycles(loop, edit) +
	       (edit_handles(edit, HANDLING_WINDOW) ? WINDOW_CYCLES * loop->farm.element_folds : 0);
}

static struct times times_of(const struct machine *machine, const struct loop_finding *loop, unsigned cores)
{
	const struct farm *farm = &loop->farm;
	if (farm->is_ordered) {
		struct ordered_times own = ordering_times(machine, loop, cores);
		return (struct times){ own.work, farm->memory_bytes / bandwidth_of(machine, cores),
			               own.serial, own.overhead, 0 };
	}
	double entries = (double)loop->about.entries, chunk = (double)dealt_chunk(loop),
	       deal = machine->figures[MACHINE_DEAL];
	double packets = deals_on_demand(loop) ? (double)loop->about.iterations / chunk : 0,
	       byte_seconds = machine->figures[MACHINE_CYCLE] / COPIED_BYTES_IN_CYCLE;
	double joining = keeps_order(loop) ? 2 * packets * deal : 0;
	joining += terms_of_iteration(loop) * (double)loop->about.iterations * TERM_CYCLES *
	           machine->figures[MACHINE_CYCLE];
	if (farm->appends)
		joining += fmin((double)loop->about.bytes_written,
		                (double)loop->about.iterations * sizeof(double)) *
		           byte_seconds;
	double share = largest_share(loop, cores), folded = folded_bytes(loop);
	double touching = plain_touch_seconds(machine, farm),
	       own_touch = touching * (SHARED_TOUCH * share + 1 - SHARED_TOUCH);
	return (struct times){
		.work = (farm->seconds - farm->touch_seconds + joining +
		         folding_cycles(loop) * machine->figures[MACHINE_CYCLE]) *
		                share +
		        own_touch,
		.memory = farm->memory_bytes / bandwidth_of(machine, cores) + (farm->appends ? 0 : own_touch),
		.serial = fmax(packets * deal,
		               (loop->edits.facts.hazards & HAZARD_ONLY_FREES ? farm->seconds
		                                                              : farm->serial_seconds) +
		                       joining + (farm->appends ? touching : 0)),
		.overhead = packets * deal / cores +
		            entries * (fork_seconds(machine, cores) +
		                       (folded ? cores * (deal + folded * byte_seconds) : 0)),
		.faults = farm->updated_bytes * machine->figures[MACHINE_SHARED_UPDATE],
	};
}

static double total_of(struct times times)
{
	return fmax(times.work, fmax(times.memory, times.serial)) + times.overhead + times.faults;
}

double farm_seconds(const struct plan *plan, const struct loop_finding *loop, unsigned cores)
{
	if (loop->farm.nest)
		return nest_seconds(loop, cores);
	if (loop->recursion)
		return tasks_seconds(plan, loop->recursion, cores);
	return loop->farm.skeleton && cores > 1 && !is_held_by_order(loop)
	               ? total_of(times_of(&plan->machine, loop, cores))
	               : loop->farm.seconds;
}

double saving_when_larger(const struct plan *plan, const struct loop_finding *loop)
{
	if (loop->farm.nest)
		return loop->farm.seconds - nest_seconds(loop, plan->cores);
	if (loop->recursion)
		return loop->farm.seconds - tasks_busy_seconds(loop->recursion, plan->cores);
	// With fewer entries for the same iterations, those are shared more evenly.
	struct loop_finding longer = *loop;
	if (may_get_longer(loop) && !loop->farm.is_ordered)
		longer.about.entries = ph_max(1, loop->about.entries / LONGER);
	struct times times = times_of(&plan->machine, &longer, plan->cores);
	double seconds = fmax(times.work, fmax(times.memory, times.serial));
	return !is_held_by_order(loop) && !merges_slices(loop) &&
	                       loop->farm.seconds >= LEAST_SPEEDUP * seconds
	               ? loop->farm.seconds - seconds
	               : 0;
}

double loop_speedup(const struct plan *plan, const struct loop_finding *loop, unsigned cores)
{
	if (loop->farm.nest && loop->farm.seconds)
		return loop->farm.seconds / nest_seconds(loop, cores);
	if (!loop->farm.skeleton || !loop->farm.seconds || is_held_by_order(loop))
		return 1;
	return loop->farm.seconds / (farm_seconds(plan, loop, cores) + start_seconds(&plan->machine, cores));
}

static enum limit limit_of(const struct plan *plan, const struct loop_finding *loop)
{
	unsigned cores = ph_max(plan->cores, 2);
	struct times times = times_of(&plan->machine, loop, cores);
	double start = start_seconds(&plan->machine, cores),
	       alone = loop->farm.memory_bytes / bandwidth_of(&plan->machine, 1);
	if (times.overhead + start > NOTABLE_SHARE * (total_of(times) + start))
		return LIMIT_SIZE;
	if (times.faults > NOTABLE_SHARE * total_of(times))
		return LIMIT_NEW_PAGES;
	if (times.serial > times.work && times.serial > times.memory)
		return LIMIT_SERIAL_STAGE;
	if (loop->farm.memory_bytes &&
	    (times.memory >= times.work ||
	     alone > (1 - NOTABLE_SHARE) * (loop->farm.seconds - loop->farm.touch_seconds)))
		return LIMIT_MEMORY;
	double share = loop->farm.skeleton == SKELETON_WAVEFRONT ? times.work / loop->farm.seconds
	                                                         : largest_share(loop, cores);
	return share * cores > 1 / (1 - NOTABLE_SHARE) && iterations_of_entry(loop) < PACKETS_IN_ENTRY * cores
	               ? LIMIT_ITERATIONS
	               : LIMIT_NONE;
}

void size_farm(const struct plan *plan, struct loop_finding *loop)
{
	struct farm *farm = &loop->farm;
	if (!farm->skeleton)
		return;
	struct loop_finding dealt = loop_as_dealt(loop);
	farm->is_dynamic = deals_on_demand(&dealt);
	farm->chunk = dealt_chunk(&dealt) ?: (uint64_t)ceil(iterations_of_entry(&dealt) / plan->cores);
	farm->long_chunk = chunk_when_larger(loop);
	farm->blocks = (uint64_t)fmax(HANDED_PACKETS, LONG_BLOCKS_FOR_CORE * plan->cores);
	farm->limit = limit_of(plan, loop);
	// What is gained on new pages is too unsure to recommend a loop for.
	double unsure = plain_touch_seconds(&plan->machine, farm) * SHARED_TOUCH *
	                (1 - largest_share(loop, plan->cores));
	double speedup = farm->seconds / (farm_seconds(plan, loop, plan->cores) + unsure +
	                                  start_seconds(&plan->machine, plan->cores));
	farm->pays = !farm->is_threaded && speedup >= LEAST_SPEEDUP &&
	             farm->seconds * (1 - 1 / speedup) >= LEAST_SAVED_SHARE * plan->seconds;
}
