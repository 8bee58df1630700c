#include "analysis/intake.h"

enum { STREAK = 5, CROWD = 4096 /* instances of one object */ };

static void begin_instance(struct intake *intake, union instance_slot *slot, struct history *history,
                           uint64_t size)
{
	slot->instance =
		intake->spare.count ? intake->spare.items[--intake->spare.count] : ph_new(struct instance);
	instance_begin(slot->instance, history, size, intake->thread);
	slot->instance->birth = ++intake->births;
}

void intake_add_birth(struct intake *intake, const struct event_birth *birth)
{
	struct history *history = intake->catalog->objects.items[birth->object];
	if (birth->instance == intake->slots.count)
		vec_push(&intake->slots, (union instance_slot){ 0 });
	union instance_slot *slot = &intake->slots.items[birth->instance];
	uint64_t length = birth->size / history->element_size.value;
	if (++history->instances <= CROWD || !length || length >= LONG_EVEN_PHASE_ELEMENTS ||
	    birth->size > UINT16_MAX || history->about.kind != OBJECT_ARRAY) {
		begin_instance(intake, slot, history, birth->size);
		return;
	}
	*slot = (union instance_slot){ .has_no_track = 1, .size = birth->size, .object = birth->object };
	history->longest_storage = ph_max(history->longest_storage, length);
}

struct instance *intake_give_track(struct intake *intake, uint32_t id)
{
	union instance_slot *slot = &intake->slots.items[id];
	begin_instance(intake, slot, intake->catalog->objects.items[slot->object], slot->size);
	return slot->instance;
}

void intake_add_death(struct intake *intake, uint32_t id)
{
	union instance_slot *slot = &intake->slots.items[id];
	if (slot_instance(*slot))
		instance_end(*vec_push(&intake->spare, slot->instance));
	slot->instance = NULL;
}

static inline bool is_only_counted(const struct intake *intake, uint32_t instance, const struct site *site)
{
	return ph_unlikely(intake->slots.items[instance].has_no_track & 1) && !site->tagged;
}

static inline uint64_t elements_between(uint64_t offset, uint64_t size, uint64_t reciprocal)
{
	return divide_by_reciprocal(offset + size - 1, reciprocal) -
	       divide_by_reciprocal(offset, reciprocal) + 1;
}

/** Returns the elements read plus those written. */
__attribute__((always_inline)) static inline uint64_t
count_access(struct intake *intake, const struct site *site, struct access access, uint64_t size)
{
	const union instance_slot *slot = &intake->slots.items[access.instance];
	struct history *history = intake->catalog->objects.items[slot->object];
	uint64_t elements = elements_between(access.offset, size, history->element_size.reciprocal),
		 reads = site->direction & DIRECTION_READ ? elements : 0,
		 writes = site->direction & DIRECTION_WRITE ? elements : 0;
	history->touched[0] += reads;
	history->touched[1] += writes;
	history->picture.clock += reads + writes;
	if (ph_unlikely(picture_wants_sample(&history->picture)))
		untracked_draw_range(history, slot->size, site, access.offset, size);
	return reads + writes;
}

/** Guesses whether several accesses of one instance follow, which are quicker to add together. */
static bool begins_streak(const struct access *accesses, size_t count)
{
	return count > STREAK && accesses[1].instance == accesses->instance &&
	       accesses[STREAK].instance == accesses->instance;
}

static inline uint64_t add_to_tracks(struct intake *intake, const struct access *access,
                                     const struct access *end)
{
	const struct site *sites = intake->catalog->sites.items;
	uint64_t touched = 0;
	while (access < end) {
		if (is_only_counted(intake, access->instance, &sites[access->site])) {
			touched +=
				count_access(intake, &sites[access->site], *access, sites[access->site].size);
			access++;
			continue;
		}
		struct instance *instance = intake_instance(intake, access->instance);
		size_t queued = begins_streak(access, end - access)
		                        ? instance_queue_accesses(instance, sites, access, end - access)
		                        : 0;
		touched += queued ?: instance_add(instance, &sites[access->site], access->offset);
		access += queued ?: 1;
	}
	return touched;
}

/** Returns the first that its site's countdown does not cover. */
static inline const struct access *count_down_accesses(int64_t *countdowns, const struct access *access,
                                                       const struct access *end)
{
	// The next site is loaded before this one's store, which a load may have to wait for.
	for (uint32_t site = access->site, next; countdowns[site] > 0; site = next) {
		next = access[access + 1 < end].site;
		countdowns[site]--;
		if (++access == end)
			break;
	}
	return access;
}

/**
 * Sites that are apart only count in an instance too short for long phases. Takes those from `*next` on that
 * are of this one, up to any that is to be drawn, and returns the elements touched.
 */
static inline uint64_t count_in_short_instance(struct intake *intake, struct instance *instance,
                                               const struct access **next, const struct access *end)
{
	const struct site *sites = intake->catalog->sites.items;
	struct picture *picture = &instance->history->picture;
	const struct access *access = *next;
	uint64_t reads = 0, writes = 0, room = picture->next_sample - picture->clock,
		 reciprocal = instance->track.element_size.reciprocal;
	for (uint32_t id = access->instance; access < end && access->instance == id; access++) {
		const struct site *site = &sites[access->site];
		uint64_t elements = elements_between(access->offset, site->size, reciprocal);
		if (site->apart < APART_MIXED || reads + writes + 2 * elements > room)
			break;
		reads += site->write ? 0 : elements;
		writes += site->direction & DIRECTION_WRITE ? elements : 0;
	}
	if (reads)
		track_count_apart(&instance->track, false, reads);
	if (writes)
		track_count_apart(&instance->track, true, writes);
	picture->clock += reads + writes;
	*next = access;
	return reads + writes;
}

uint64_t intake_add_accesses(struct intake *intake, const struct event_accesses *batch)
{
	int64_t *countdowns = intake->separation.countdowns.items;
	uint64_t touched = 0;
	for (const struct access *access = batch->items, *end = access + batch->count; access < end;) {
		if (countdowns[access->site] > 0) {
			const struct access *first = access;
			access = count_down_accesses(countdowns, access, end);
			touched += add_to_tracks(intake, first, access);
			continue;
		}
		struct site *site = &intake->catalog->sites.items[access->site];
		if (is_only_counted(intake, access->instance, site)) {
			touched += count_access(intake, site, *access++, site->size);
			continue;
		}
		struct instance *instance = intake_instance(intake, access->instance);
		uint64_t counted =
			is_too_short_for_long_phases(instance) && instance->track.element_size.reciprocal
				? count_in_short_instance(intake, instance, &access, end)
				: 0;
		touched += counted
		                   ?: site->apart ? separation_add_apart(&intake->separation, instance, site,
		                                                         access++->offset)
		                                  : separation_look(&intake->separation, instance, site,
		                                                    access++->offset);
	}
	return touched;
}

uint64_t intake_add_range(struct intake *intake, const struct event_range *range)
{
	const struct site *site = &intake->catalog->sites.items[range->access.site];
	int64_t *countdown = &intake->separation.countdowns.items[site->id];
	bool is_an_access = range->size == site->size;
	if (is_an_access && *countdown <= 0)
		return intake_add_accesses(intake, &(struct event_accesses){ 1, &range->access });
	*countdown -= is_an_access;
	if (is_only_counted(intake, range->access.instance, site))
		return count_access(intake, site, range->access, range->size);
	return instance_add_range(intake_instance(intake, range->access.instance), site, range->access.offset,
	                          range->size);
}

/** Takes the iterations that every site's countdown covers off those, and returns how many that is. */
static inline uint64_t count_down(struct intake *intake, const struct instance_run *run)
{
	int64_t *countdowns = intake->separation.countdowns.items,
		covered = ph_min(run->iterations, INT64_MAX);
	for (unsigned at = 0; at < run->count; at++)
		covered = ph_min(covered, countdowns[run->columns[at].column->site]);
	for (unsigned at = 0; covered > 0 && at < run->count; at++)
		countdowns[run->columns[at].column->site] -= covered;
	return ph_max(covered, 0);
}

static bool needs_no_order(const struct instance_run *run)
{
	unsigned demands = 0;
	for (unsigned at = 0; at < run->count; at++) {
		const struct site *site = run->columns[at].site;
		unsigned demand = order_demand_of(site->apart, site->direction);
		if (!site->apart || order_demands_clash(demands, demand))
			return false;
		demands |= demand;
	}
	return true;
}

static uint64_t add_iteration(struct intake *intake, const struct instance_run *run, uint64_t iteration)
{
	struct access accesses[RUN_MAX_COLUMNS];
	for (unsigned at = 0; at < run->count; at++) {
		const struct run_column *column = run->columns[at].column;
		accesses[at] = (struct access){ column->instance, column->site,
			                        run_column_offset(column, iteration) };
	}
	return intake_add_accesses(intake, &(struct event_accesses){ run->count, accesses });
}

/** For a run that a look falls in, or whose sites are partly apart. `covered` is from count_down. */
static uint64_t add_in_pieces(struct intake *intake, struct instance *instance,
                              const struct instance_run *run, uint64_t covered)
{
	struct run_column columns[RUN_MAX_COLUMNS];
	struct bound_column bound[RUN_MAX_COLUMNS];
	for (unsigned at = 0; at < run->count; at++) {
		columns[at] = *run->columns[at].column;
		bound[at] = (struct bound_column){ &columns[at], run->columns[at].site };
	}
	uint64_t touched = 0;
	for (struct instance_run rest = { run->iterations, run->count, bound };;
	     covered = count_down(intake, &rest)) {
		if (covered)
			touched += instance_add_run(instance,
			                            &(struct instance_run){ covered, rest.count, bound });
		else if (needs_no_order(&rest))
			return touched + separation_add_run(&intake->separation, instance, &rest);
		else
			touched += add_iteration(intake, &rest, 0);
		if (!(rest.iterations -= covered ?: 1))
			return touched;
		for (unsigned at = 0; at < rest.count; at++)
			columns[at] = run_column_from(columns[at], covered ?: 1);
	}
}

static uint64_t count_run(struct intake *intake, const struct instance_run *run)
{
	uint64_t touched = 0;
	for (uint64_t at = 0; at < run->iterations; at++)
		touched += add_iteration(intake, run, at);
	return touched;
}

__attribute__((always_inline)) static inline uint64_t add_part(struct intake *intake,
                                                               const struct instance_run *part)
{
	if (ph_unlikely(intake->slots.items[part->columns->column->instance].has_no_track & 1))
		return count_run(intake, part);
	struct instance *instance = intake_instance(intake, part->columns->column->instance);
	uint64_t covered = count_down(intake, part);
	if (covered == part->iterations)
		return instance_add_run(instance, part);
	return needs_no_order(part) ? separation_add_run(&intake->separation, instance, part)
	                            : add_in_pieces(intake, instance, part, covered);
}

static struct bound_column bind_column(const struct intake *intake, const struct run_column *column)
{
	return (struct bound_column){ column, &intake->catalog->sites.items[column->site] };
}

/** Instances do not affect each other's phases, so each takes its columns of the whole run in one go. */
static inline uint64_t add_by_instance(struct intake *intake, const struct event_run *run)
{
	uint64_t touched = 0;
	for (uint64_t waiting = run->iterations ? (UINT64_C(1) << run->column_count) - 1 : 0; waiting;) {
		const struct run_column *first = &run->columns[__builtin_ctzll(waiting)];
		struct bound_column columns[RUN_MAX_COLUMNS];
		columns[0] = bind_column(intake, first);
		unsigned count = 1;
		for (uint64_t rest = waiting &= waiting - 1; rest; rest &= rest - 1) {
			const struct run_column *column = &run->columns[__builtin_ctzll(rest)];
			if (column->instance == first->instance) {
				columns[count++] = bind_column(intake, column);
				waiting ^= rest & -rest;
			}
		}
		touched += add_part(intake, &(struct instance_run){ run->iterations, count, columns });
	}
	return touched;
}

static bool repeats_a_site(const struct event_run *run)
{
	uint64_t seen = 0;
	for (const struct run_column *column = run->columns; column < run->columns + run->column_count;
	     column++) {
		for (const struct run_column *earlier = run->columns;
		     seen >> column->site % 64 & 1 && earlier < column; earlier++)
			if (earlier->site == column->site)
				return true;
		seen |= UINT64_C(1) << column->site % 64;
	}
	return false;
}

/** A site's own accesses must keep their order, wherever it is looked at or apart. */
static uint64_t add_with_repeated_site(struct intake *intake, const struct event_run *run)
{
	struct run_column columns[RUN_MAX_COLUMNS];
	struct access accesses[RUN_MAX_COLUMNS];
	uint64_t touched = 0;
	for (uint64_t from = 0, covered; from < run->iterations; from += covered ?: 1) {
		covered = run->iterations - from;
		for (uint32_t at = 0; at < run->column_count; at++) {
			const struct run_column *column = &run->columns[at];
			uint64_t countdown = ph_max(intake->separation.countdowns.items[column->site], 0);
			covered = ph_min(covered, countdown / run->column_count);
			columns[at] = run_column_from(*column, from);
			accesses[at] = (struct access){ column->instance, column->site,
				                        run_column_offset(column, from) };
		}
		touched += covered ? add_by_instance(intake, &(struct event_run){ covered, run->column_count,
		                                                                  columns })
		                   : intake_add_accesses(
					     intake, &(struct event_accesses){ run->column_count, accesses });
	}
	return touched;
}

uint64_t intake_add_run(struct intake *intake, const struct event_run *run)
{
	return ph_unlikely(repeats_a_site(run)) ? add_with_repeated_site(intake, run)
	                                        : add_by_instance(intake, run);
}

uint64_t intake_add_count(struct intake *intake, const struct event_count *count)
{
	union instance_slot slot = intake->slots.items[count->instance];
	struct history *history =
		slot_instance(slot) ? slot.instance->history : intake->catalog->objects.items[slot.object];
	enum direction direction = intake->catalog->sites.items[count->site].direction;
	uint64_t reads = direction & DIRECTION_READ ? count->accesses : 0,
		 writes = direction & DIRECTION_WRITE ? count->accesses : 0;
	history->touched[0] += reads;
	history->touched[1] += writes;
	return reads + writes;
}

void intake_finish(struct intake *intake)
{
	separation_tally(&intake->separation, intake->catalog->sites.items, NULL);
	for (uint32_t id = 0; id < intake->slots.count; id++)
		intake_add_death(intake, id);
}

void intake_deinit(struct intake *intake)
{
	vec_each(slot, &intake->slots)
		if (slot_instance(*slot))
			vec_push(&intake->spare, slot->instance);
	vec_each(instance, &intake->spare) {
		instance_deinit(*instance);
		free(*instance);
	}
	vec_free(&intake->spare);
	vec_free(&intake->slots);
	separation_deinit(&intake->separation);
}
