#include "analysis/operations/activity.h"

#include <assert.h>

#include "analysis/operations/growth.h"
#include "analysis/operations/reorder.h"
#include "analysis/operations/watch.h"

static struct work *work_at(struct instance *instance, uint32_t line)
{
	return &ledger_line(&instance->history->ledger, line)->work;
}

static enum action action_of(enum operation operation)
{
	static const enum action actions[OPERATION_COUNT] = {
		[OPERATION_INSERT] = ACTION_INSERT, [OPERATION_DELETE] = ACTION_DELETE,
		[OPERATION_SEARCH] = ACTION_SEARCH, [OPERATION_BISECT] = ACTION_SEARCH,
		[OPERATION_CLEAR] = ACTION_CLEAR,   [OPERATION_REVERSE] = ACTION_REVERSE,
		[OPERATION_SORT] = ACTION_SORT,
	};
	return actions[operation];
}

/** These come before or after their edit, which is what interrupts other edits. */
static bool only_serves_edits(enum operation operation)
{
	return operation == OPERATION_INSERT || operation == OPERATION_DELETE ||
	       operation == OPERATION_UPKEEP;
}

static bool is_search(enum operation operation)
{
	return operation == OPERATION_SEARCH || operation == OPERATION_BISECT;
}

static void finish_search(struct instance *instance, struct operation_burst *burst)
{
	struct search *search = &burst->search;
	if (!search->accesses)
		return;
	struct work *work = work_at(instance, burst->line);
	amount_add(&work->actions[ACTION_SEARCH], (struct amount){ 1, 0, search->accesses });
	if (burst->operation == OPERATION_SEARCH) {
		// Scattered reads by a predicate span much and read little.
		uint64_t elements = ph_min((uint64_t)(search->high - search->low + 1), search->accesses);
		amount_add(&work->linear_searches, (struct amount){ 1, elements, search->accesses });
	}
	activity_of(instance)->searched += search->accesses;
	search->accesses = 0;
}

static void finish_burst(struct instance *instance, struct operation_burst *burst)
{
	uint64_t reads = burst->touched[0], writes = burst->touched[1];
	finish_search(instance, burst);
	if (burst->operation == OPERATION_UPKEEP) {
		work_at(instance, burst->line)->upkeep += reads + writes;
	} else if (reads + writes) {
		struct work *work = work_at(instance, burst->line);
		// Else a callback or an argument read it, for an operation on something else.
		if (writes || burst->has_edit)
			work->actions[action_of(burst->operation)].accesses += reads + writes;
		else
			amount_add(&work->actions[ACTION_READ], (struct amount){ reads, 0, reads });
		if (burst->operation == OPERATION_INSERT && burst->has_edit)
			work->insert_reads += reads;
	}
	burst->operation = OPERATION_NONE;
	burst->touched[0] = burst->touched[1] = 0;
	burst->has_edit = burst->counted_by_write = false;
}

static void interrupt_edit_phases(struct instance *instance, struct activity *activity)
{
	for (int deletes = 0; deletes < 2; deletes++)
		edit_phase_interrupt(&activity->phases[deletes], &instance->history->ledger, deletes);
}

void activity_close_edit_phases(struct instance *instance)
{
	for (int deletes = 0; deletes < 2; deletes++)
		edit_phase_close(&activity_of(instance)->phases[deletes], &instance->history->ledger,
		                 deletes);
}

void activity_enter(struct instance *instance, enum operation operation, uint32_t line)
{
	struct activity *activity = activity_of(instance);
	instance->track.operations++;
	if (operation != OPERATION_BISECT) // an insertion sort may use that
		reorder_interrupt(instance);
	if (activity->watch.held_count && !only_serves_edits(operation))
		watch_release(instance);
	bool plain_between = track_touched(&instance->track) != activity->plain_seen;
	if (!plain_between && activity->burst.operation == operation)
		return;
	finish_burst(instance, &activity->burst);
	activity->burst.operation = operation;
	activity->burst.line = line;
	if (plain_between) {
		track_interrupt(&instance->track);
		activity->plain_seen = track_touched(&instance->track);
	}
	if (plain_between || !only_serves_edits(operation))
		interrupt_edit_phases(instance, activity);
}

void activity_count(struct instance *instance, enum operation operation, uint32_t line)
{
	struct activity *activity = activity_of(instance);
	work_at(instance, line)->actions[action_of(operation)].times++;
	if (operation == OPERATION_SORT && !instance->history->sites->sorted)
		instance->history->sites->sorted = instance;
	if (operation == OPERATION_SORT)
		growth_note_sort(instance, line,
		                 activity->plain_seen - activity->plain_at_edit + activity->searched);
	if (operation != OPERATION_REVERSE)
		growth_close(instance);
}

static void add_probe(struct instance *instance, struct operation_burst *burst, const struct site *site,
                      const struct search_probe *probe)
{
	struct search *search = &burst->search;
	bool binary = burst->operation == OPERATION_BISECT;
	if (!search->accesses || !(binary ? search_narrow(search, probe) : search_advance(search, probe))) {
		finish_search(instance, burst);
		search_begin(search, probe, binary);
		burst->line = site->line;
	}
	search->accesses += probe->high - probe->low + 1;
}

static uint64_t add_tagged(struct instance *instance, const struct site *site, uint64_t offset, uint64_t size)
{
	activity_enter(instance, site->operation, site->line);
	struct activity *activity = instance->track.activity;
	struct operation_burst *burst = &activity->burst;
	const struct divisor *element_size = &instance->track.element_size;
	uint64_t low = divide(offset, element_size), high = divide(offset + size - 1, element_size);
	uint64_t reads = site->direction & DIRECTION_READ ? high - low + 1 : 0;
	uint64_t writes = site->direction & DIRECTION_WRITE ? high - low + 1 : 0;
	activity->touched[0] += reads;
	activity->touched[1] += writes;
	if (is_search(site->operation) && !writes) {
		add_probe(
			instance, burst, site,
			&(struct search_probe){ site->id, offset, (int64_t)low, (int64_t)high, !site->size });
		return reads;
	}
	if (writes && !burst->touched[1] && !burst->has_edit && !only_serves_edits(site->operation) &&
	    !is_search(site->operation)) {
		activity_count(instance, site->operation, burst->line);
		burst->counted_by_write = true;
	}
	burst->touched[0] += reads;
	burst->touched[1] += writes;
	return reads + writes;
}

uint64_t operations_add(struct instance *instance, const struct site *site, uint64_t offset, uint64_t size)
{
	if (site->tagged)
		return add_tagged(instance, site, offset, size);
	bool suspect = site->suspect;
	if (suspect)
		reorder_add(instance, site, offset, size);
	if (instance->track.watching)
		return watch_add(instance, site, offset, size);
	if (suspect && size == site->size)
		return track_add_plain(&instance->track, site, offset);
	track_catch_up(&instance->track);
	return track_add_now(&instance->track, site, offset, size);
}

bool activity_only_counts(struct instance *instance)
{
	const struct activity *activity = activity_of(instance);
	return activity->burst.touched[1] && !is_search(activity->burst.operation) &&
	       !activity->watch.held_count && track_touched(&instance->track) == activity->plain_seen;
}

/** Counts whole chunks of aligned accesses that are like the first, with no branch for each. */
static size_t count_alike(const struct site *sites, const struct access *accesses, size_t count,
                          size_t *writes_ret)
{
	enum { CHUNK = 8 };
	const struct site *first = &sites[accesses->site];
	size_t at = 0;
	for (; at + CHUNK <= count; at += CHUNK) {
		uint64_t differences = 0, offsets = 0, writes = 0;
#pragma GCC unroll CHUNK
		for (const struct access *access = accesses + at; access < accesses + at + CHUNK; access++) {
			const struct site *site = &sites[access->site];
			differences |=
				(access->instance ^ accesses->instance) | (site->likeness ^ first->likeness);
			offsets |= access->offset;
			writes += site->write;
		}
		if (differences | (offsets & (first->size - 1)))
			break;
		*writes_ret += writes;
	}
	return at;
}

size_t operations_add_streak(struct instance *instance, const struct site *sites,
                             const struct access *accesses, size_t count)
{
	struct activity *activity = activity_of(instance);
	struct operation_burst *burst = &activity->burst;
	const struct divisor size = instance->track.element_size;
	if (!activity_only_counts(instance) || !size.reciprocal)
		return 0;
	const struct site *first = &sites[accesses->site];
	bool is_narrow = first->likeness && first->operation == burst->operation &&
	                 !((first->size | size.value) & (first->size - 1));
	size_t writes = 0, at = is_narrow ? count_alike(sites, accesses, count, &writes) : 0;
	for (; at < count && accesses[at].instance == accesses->instance; at++) {
		const struct site *site = &sites[accesses[at].site];
		uint64_t offset = accesses[at].offset,
			 element = divide_by_reciprocal(offset, size.reciprocal);
		if (site->operation != burst->operation || site->direction == DIRECTION_UPDATE ||
		    offset + site->size > (element + 1) * size.value)
			break;
		writes += site->write;
	}
	for (int write = 0; write < 2; write++) {
		burst->touched[write] += write ? writes : at - writes;
		activity->touched[write] += write ? writes : at - writes;
	}
	return at;
}

void operations_begin_sort(struct site_table *sites, uint32_t thread)
{
	struct instance *last = sites->sorted;
	sites->sorted = NULL;
	if (last && last->history && last->thread == thread && last->track.has_activity &&
	    activity_of(last)->burst.operation == OPERATION_SORT)
		finish_burst(last, &activity_of(last)->burst);
}

void operations_close(struct instance *instance)
{
	assert(instance->track.has_activity);
	struct activity *activity = activity_of(instance);
	watch_release(instance);
	finish_burst(instance, &activity->burst);
	activity_close_edit_phases(instance);
	instance->history->tagged[0] += activity->touched[0];
	instance->history->tagged[1] += activity->touched[1];
}
