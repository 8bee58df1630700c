// Runs that a track does not take. The result is always that of adding each access in turn; a shift, a copy
// on growth, the round of an insertion sort or a linear search takes O(columns).
#include "analysis/operations/activity.h"
#include "analysis/operations/reorder.h"
#include "analysis/phases/steps.h"

// The first may end what went before; two more show a search's pattern from one iteration to the next.
enum { SETTLING_ITERATIONS = 3 };

static uint64_t add_iteration(struct instance *instance, const struct instance_run *run, uint64_t iteration)
{
	uint64_t touched = 0;
	for (const struct bound_column *bound = run->columns; bound < run->columns + run->count; bound++) {
		uint64_t offset = run_column_offset(bound->column, iteration);
		touched += track_add(&instance->track, bound->site, offset)
		                   ?: operations_add(instance, bound->site, offset, bound->site->size);
	}
	return touched;
}

static uint64_t add_plain_rest(struct instance *instance, const struct instance_run *run, uint64_t from)
{
	struct run_column columns[RUN_MAX_COLUMNS];
	struct bound_column bound[RUN_MAX_COLUMNS] = { 0 };
	for (unsigned at = 0; at < run->count; at++) {
		columns[at] = run_column_from(*run->columns[at].column, from);
		bound[at] = (struct bound_column){ &columns[at], run->columns[at].site };
	}
	return track_add_any_run(&instance->track,
	                         &(struct instance_run){ run->iterations - from, run->count, bound });
}

/** Whether all is one operation, and each iteration touches as many elements. */
static bool is_uniform(const struct instance_run *run, const struct instance *instance)
{
	for (const struct bound_column *bound = run->columns; bound < run->columns + run->count; bound++)
		if (bound->site->operation != run->columns->site->operation ||
		    (bound->column->listed && bound->site->operation == OPERATION_SEARCH) ||
		    !column_moves_by_elements(bound->column, run->iterations - 1,
		                              &instance->track.element_size, instance->size))
			return false;
	return run->columns->site->operation != OPERATION_BISECT;
}

/** Whether the columns only read, in step, and are moving away from where the search began. */
static bool carries_search_on(const struct search *search, const struct instance_run *run, uint64_t iteration)
{
	for (const struct bound_column *bound = run->columns; bound < run->columns + run->count; bound++) {
		int64_t from_first =
			(int64_t)(run_column_offset(bound->column, iteration) - search->first.offset);
		if (bound->site->direction != DIRECTION_READ ||
		    bound->column->stride != run->columns->column->stride ||
		    bound->column->stride * search->heading <= 0 || from_first * search->heading <= 0)
			return false;
	}
	return true;
}

/** Counts `times` more iterations, but for their place. Returns the elements touched. */
static uint64_t count_iterations(struct instance *instance, const struct instance_run *run, uint64_t times)
{
	struct activity *activity = activity_of(instance);
	const struct divisor *size = &instance->track.element_size;
	uint64_t touched = 0;
	for (const struct bound_column *bound = run->columns; bound < run->columns + run->count; bound++) {
		uint64_t offset = run_column_offset(bound->column, 0);
		uint64_t elements =
			times * (divide(offset + bound->site->size - 1, size) - divide(offset, size) + 1);
		for (int write = 0; write < 2; write++) {
			if (!(bound->site->direction & (write ? DIRECTION_WRITE : DIRECTION_READ)))
				continue;
			activity->touched[write] += elements;
			*(bound->site->operation == OPERATION_SEARCH ? &activity->burst.search.accesses
			                                             : &activity->burst.touched[write]) +=
				elements;
			touched += elements;
		}
	}
	return touched;
}

static uint64_t add_uniform(struct instance *instance, const struct instance_run *run)
{
	const struct search *search = &activity_of(instance)->burst.search;
	bool searches = run->columns->site->operation == OPERATION_SEARCH;
	if (activity_only_counts(instance) &&
	    activity_of(instance)->burst.operation == run->columns->site->operation)
		return count_iterations(instance, run, run->iterations);
	uint64_t touched = 0, last = run->iterations - 1, settled = 0;
	for (uint64_t at = 0; at < last; at++) {
		if (settled == SETTLING_ITERATIONS) {
			touched += count_iterations(instance, run, last - at);
			break;
		}
		uint64_t before = search->accesses, added = add_iteration(instance, run, at);
		bool goes_on = search->accesses == before + added && carries_search_on(search, run, at);
		settled = !searches || goes_on ? settled + 1 : 0;
		touched += added;
	}
	return touched + add_iteration(instance, run, last);
}

/** The one write of a run whose columns all go down element by element, and read too; else NULL. */
static const struct site *shifting_site(const struct instance_run *run, const struct divisor *element_size)
{
	const struct site *write = NULL;
	for (const struct bound_column *bound = run->columns; bound < run->columns + run->count; bound++) {
		uint64_t offset = bound->column->offset;
		if (bound->column->listed || bound->column->stride != -(int64_t)element_size->value ||
		    bound->site->tagged || bound->site->direction == DIRECTION_UPDATE ||
		    (write && bound->site->write) ||
		    divide(offset, element_size) != divide(offset + bound->site->size - 1, element_size))
			return NULL;
		write = bound->site->write ? bound->site : write;
	}
	return run->count > 1 ? write : NULL;
}

/** Whether the sort that is being followed has taken the iterations from `from` on. */
static bool skip_shift(struct instance *instance, const struct instance_run *run, uint64_t from)
{
	const struct site *site = shifting_site(run, &instance->track.element_size);
	return site && site->suspect && !instance->track.watching &&
	       reorder_skip_descent(instance, site, run->iterations - from, run->count - 1);
}

uint64_t operations_add_run(struct instance *instance, const struct instance_run *run)
{
	if (run->columns->site->tagged && is_uniform(run, instance))
		return add_uniform(instance, run);
	uint64_t touched = 0, at = 0;
	for (; at < run->iterations && (instance->track.watching || run_has_operation(run)); at++) {
		if (at == SETTLING_ITERATIONS && run->iterations - at >= MIN_ITERATIONS_TO_SKIP &&
		    skip_shift(instance, run, at))
			break;
		touched += add_iteration(instance, run, at);
	}
	return touched + (at < run->iterations ? add_plain_rest(instance, run, at) : 0);
}
