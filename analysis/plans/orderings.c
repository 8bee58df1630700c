// What a loop takes on several cores as a pipeline, a search or a wavefront.
#include <math.h>

#include "analysis/plans/planner.h"
#include "analysis/verdicts/order.h"

// In cycles.
static const double SEARCH_BLOCK = 4e6, WAVE_BLOCK = 20000, LEAST_WAVE_BLOCK = 1500, LEAST_STRIP_ROW = 1000;
static const double ORDERED_ROW = 20;
static const double BLOCKS_IN_ENTRY = 8, LEAST_SEARCH_TRIPS = 64;
// In hand-overs between two threads.
static const double TURN_DEALS = 2, TASK_DEALS = 4, CHAINED_TASK_DEALS = 16, WAVE_DEALS = 2;

static double mean_cycles(const struct loop_finding *loop)
{
	return fmax(1, (double)loop->about.cost / (double)ph_max(loop->about.iterations, 1));
}

static bool is_set_in_each_column(const struct loop_finding *inner, const char *name)
{
	vec_each(row, &inner->storage)
		if (row->written && strcmp(row->written->name, name) == 0)
			return row->resolution.remedy == REMEDY_PRIVATE || row->written->role == ROLE_COUNTER;
	return false;
}

// A thread goes from row to row within a strip, so its copies can carry nothing along a row.
static bool suits_strips(const struct loop_finding *loop, const struct loop_finding *inner)
{
	const struct ordering *ordering = loop->ordering;
	bool suits = ordering->kind == ORDER_WAVEFRONT && !ordering->facts.wavefront.looks_ahead &&
	             inner->source && inner->source->offset == ordering->facts.wavefront.whole.begin;
	vec_each(variable, &ordering->rest.variables)
		suits = suits &&
		        (variable->sharing == SHARING_REDUCTION ||
		         (variable->written && is_set_in_each_column(inner, variable->written->name)));
	return suits;
}

void adopt_ordering(const struct planner *planner, struct loop_finding *loop)
{
	static const enum skeleton skeletons[] = { [ORDER_SEARCH] = SKELETON_SEARCH,
		                                   [ORDER_WAVEFRONT] = SKELETON_WAVEFRONT,
		                                   [ORDER_BANDS] = SKELETON_WAVEFRONT };
	struct farm *farm = &loop->farm;
	if (!loop->ordering || farm->packet_pragma)
		return;
	farm->is_ordered = true;
	farm->appends = false;
	farm->skeleton = skeletons[loop->ordering->kind];
	farm->columns = 1;
	vec_each(child, &notes_of(planner, loop)->children)
		if (is_on_lines(loop, &(*child)->about.place, loop->about.place.line,
		                loop->about.last_line)) {
			farm->columns = fmax(farm->columns, iterations_of_entry(*child));
			farm->has_strips |= suits_strips(loop, *child);
		}
}

uint64_t ordering_chunk(const struct loop_finding *loop)
{
	double mean = mean_cycles(loop), cell = mean / loop->farm.columns;
	if (loop->ordering->kind == ORDER_SEARCH) // what threads do past the exit is lost
		return (uint64_t)fmax(LEAST_SEARCH_TRIPS,
		                      fmin(SEARCH_BLOCK / mean, iterations_of_entry(loop) / BLOCKS_IN_ENTRY));
	if (loop->ordering->kind != ORDER_WAVEFRONT)
		return 1;
	if (loop->farm.has_strips)
		return (uint64_t)ceil(LEAST_STRIP_ROW / cell);
	return (uint64_t)ceil(fmax(fmax(WAVEFRONT_REACH, LEAST_WAVE_BLOCK / cell),
	                           fmin(WAVE_BLOCK / cell, loop->farm.columns / BLOCKS_IN_ENTRY)));
}

static struct ordered_times search_times(const struct machine *machine, const struct loop_finding *loop,
                                         unsigned cores)
{
	double chunk = (double)ordering_chunk(loop), length = iterations_of_entry(loop),
	       blocks = length / chunk + 0.5;
	// The iteration that leaves runs twice.
	return (struct ordered_times){
		.work = loop->farm.seconds * (fmax(blocks, 1) * ceil(chunk / cores) + 1) / length,
		.overhead = (double)loop->about.entries * ceil(blocks) * fork_seconds(machine, cores)
	};
}

// Each thread starts one strip after the one before it.
static struct ordered_times strip_times(const struct machine *machine, const struct loop_finding *loop,
                                        unsigned cores)
{
	double rows = iterations_of_entry(loop), columns = loop->farm.columns,
	       strips = ceil(columns / (floor(columns / MOST_STRIPS) + (double)ordering_chunk(loop))),
	       turns = strips + fmin(cores, rows) - 1;
	return (struct ordered_times){ .work = loop->farm.seconds * ceil(rows / cores) / rows * turns /
		                               strips,
		                       .overhead = (double)loop->about.entries *
		                                   (fork_seconds(machine, cores) +
		                                    turns * WAVE_DEALS * machine->figures[MACHINE_DEAL]) };
}

// Each thread starts one iteration after the one before it.
static struct ordered_times band_times(const struct machine *machine, const struct loop_finding *loop,
                                       unsigned cores)
{
	const struct ordering *ordering = loop->ordering;
	double rows = 1, waiting = 0, cycles = 0,
	       length = fmax(1, (double)ordering->passes[0]->about.entries /
	                                (double)ph_max(loop->about.entries, 1));
	for (size_t at = 0; at < ordering->facts.bands.passes.count; at++) {
		const struct loop_finding *pass = ordering->passes[at];
		rows = fmax(rows, iterations_of_entry(pass));
		if (!ordering->facts.bands.passes.items[at].waits)
			continue;
		cycles += ORDERED_ROW * rows * (double)pass->about.entries;
		waiting += (double)pass->about.cost / fmax(1, (double)loop->about.cost);
	}
	return (struct ordered_times){
		.work = (loop->farm.seconds + cycles * machine->figures[MACHINE_CYCLE]) * ceil(rows / cores) /
		        rows * (length + fmin(waiting, 1) * (fmin(cores, rows) - 1)) / length,
		.overhead =
			(double)loop->about.entries *
			(fork_seconds(machine, cores) + length * TASK_DEALS * machine->figures[MACHINE_DEAL])
	};
}

static struct ordered_times wavefront_times(const struct machine *machine, const struct loop_finding *loop,
                                            unsigned cores)
{
	double rows = iterations_of_entry(loop),
	       blocks = ceil(loop->farm.columns / (double)ordering_chunk(loop)),
	       lag = fmin(blocks, 1 + loop->ordering->facts.wavefront.looks_ahead);
	double block_seconds = loop->farm.seconds / rows / blocks +
	                       (double)loop->about.entries * WAVE_DEALS * machine->figures[MACHINE_DEAL];
	return (struct ordered_times){
		.work = (ceil(rows / cores) * blocks + (fmin(cores, rows) - 1) * lag) * block_seconds,
		.serial = ((rows - 1) * lag + blocks) * block_seconds,
		.overhead = (double)loop->about.entries * fork_seconds(machine, cores)
	};
}

static struct ordered_times pipeline_times(const struct machine *machine, const struct loop_finding *loop,
                                           unsigned cores)
{
	const struct ordering *ordering = loop->ordering;
	double deals = ordering->kind == ORDER_REGION ? TURN_DEALS
	               : ordering->tail               ? CHAINED_TASK_DEALS
	                                              : TASK_DEALS,
	       dealing = deals * (double)loop->about.iterations * machine->figures[MACHINE_DEAL],
	       length = iterations_of_entry(loop);
	// In an ordered region each thread waits for slower iterations before its own.
	double waiting = ordering->kind == ORDER_REGION ? loop->cost_spread * sqrt(log(cores) / 2) : 0;
	return (struct ordered_times){ .work = (loop->farm.seconds + dealing) *
		                               fmin(1, ceil(length / cores) / length * (1 + waiting)),
		                       .serial = loop->farm.serial_seconds + dealing,
		                       .overhead =
		                               (double)loop->about.entries * fork_seconds(machine, cores) };
}

struct ordered_times ordering_times(const struct machine *machine, const struct loop_finding *loop,
                                    unsigned cores)
{
	enum order_kind kind = loop->ordering->kind;
	return (kind == ORDER_SEARCH      ? search_times
	        : kind == ORDER_BANDS     ? band_times
	        : loop->farm.has_strips   ? strip_times
	        : kind == ORDER_WAVEFRONT ? wavefront_times
	                                  : pipeline_times)(machine, loop, cores);
}
