#include <assert.h>

#include "tracer/objects/emitter.h"

enum {
	PAYING_ROWS = 12,      // fewer are cheaper as single accesses
	LEAST_PAYING_ROWS = 4, // however many sites share them
	MOST_FAILURES = 8,
	SHORTEST_REST = 64,
	LONGEST_REST = 1 << 9,
	MOST_QUARRELS = 16,
	TIDYING_AGE = 4096,
};

static void set_demand(struct swept_site *site, enum apartness apartness)
{
	site->demand = order_demand_of(apartness, site->direction);
	site->clashes = order_clashes_of(site->demand);
}

void sweeps_add_site(struct sweeps *sweeps, enum direction direction)
{
	set_demand(vec_push(&sweeps->sites, (struct swept_site){ .direction = direction }), APART_NOT);
}

unsigned sweeps_demand_of(struct sweeps *sweeps, uint32_t site)
{
	struct swept_site *swept = &sweeps->sites.items[site];
	set_demand(swept, sweeps->ask(sweeps->context, site));
	return swept->demand;
}

bool sweeps_is_disputed(const struct sweeps *sweeps, uint32_t site)
{
	return sweeps->sites.items[site].quarrels == MOST_QUARRELS;
}

struct sweep *sweeps_find(struct sweeps *sweeps, const struct sweep_member *members, uint32_t count,
                          uint32_t reach)
{
	uint64_t hash = 0;
	for (uint32_t at = 0; at < count; at++)
		hash = u64_mix(hash ^ ((uint64_t)members[at].site << 32 | members[at].delta));
	struct sweep *sweep;
	size_t bytes = count * sizeof(*members);
	for (; (sweep = u64_map_get(&sweeps->known, hash)); hash = u64_next_key(hash))
		if (sweep->count == count && memcmp(sweep->members, members, bytes) == 0)
			return sweep;
	sweep = ph_calloc(1, sizeof(*sweep) + bytes);
	*sweep = (struct sweep){ .reach = reach, .count = count };
	memcpy(sweep->members, members, bytes);
	u64_map_put(&sweeps->known, hash, sweep);
	return sweep;
}

PH_VECTORIZED static bool is_even(const uint64_t *offsets, size_t count)
{
	uint64_t stride = offsets[1] - offsets[0], bends = 0;
	if (offsets[count - 1] != offsets[0] + (count - 1) * stride)
		return false;
	for (size_t at = 2; at < count; at++)
		bends |= (offsets[at] - offsets[at - 1]) ^ stride;
	return !bends;
}

static void send_column(struct emitter *emitter, const struct sweep *sweep, struct run_column shared,
                        size_t rows)
{
	struct run_column columns[RUN_MAX_COLUMNS];
	for (uint32_t at = 0; at < sweep->count; at++)
		columns[at] = (struct run_column){ sweep->instance, sweep->members[at].site,
			                           shared.offset + sweep->members[at].delta, shared.stride,
			                           shared.listed };
	struct event event;
	emitter_send(emitter, EVENT_OF(event, EVENT_RUN, run, rows, sweep->count, columns));
}

static size_t count_even(const uint64_t *offsets, size_t count)
{
	size_t even = ph_min(count, 2);
	while (even < count && offsets[even] - offsets[even - 1] == offsets[1] - offsets[0])
		even++;
	return even;
}

/** Nothing in the batch must come before them. */
static void send_rows(struct emitter *emitter, struct sweep *sweep)
{
	const uint64_t *offsets = sweep->offsets;
	size_t rows = sweep->cursor - offsets;
	assert(rows <= SWEEP_ROWS + SWEEP_SLACK);
	sweep->cursor = sweep->offsets;
	sweep->has_paid |= rows >= LEAST_PAYING_ROWS && rows * sweep->count >= PAYING_ROWS;
	// Where order matters the analysis walks a listed run, so each long even part goes by itself.
	bool splits = order_is_needed(sweep->demands);
	for (size_t even; rows > 1; offsets += even, rows -= even) {
		even = is_even(offsets, rows) ? rows : splits ? count_even(offsets, rows) : 0;
		// The first may be the end of a longer one.
		if (even < ph_min(rows, PAYING_ROWS) && (!even || offsets != sweep->offsets))
			break;
		send_column(emitter, sweep,
		            (struct run_column){ .offset = offsets[0],
		                                 .stride = (int64_t)(offsets[1] - offsets[0]) },
		            even);
	}
	if (rows)
		send_column(emitter, sweep, (struct run_column){ .stride = 1, .listed = offsets }, rows);
}

void sweep_send(struct emitter *emitter, struct sweep *sweep)
{
	send_rows(emitter, sweep);
	sweep->is_busy = true;
	emitter->sweeps.age++;
}

/** Leaves it on its instance's list. */
static void retire(struct emitter *emitter, struct sweep *sweep)
{
	struct sweeps *sweeps = &emitter->sweeps;
	emitter_send_batch(emitter);
	send_rows(emitter, sweep);
	sweep->limit = 0;
	sweep->failures = sweep->has_paid ? 0 : ph_min(sweep->failures + 1, MOST_FAILURES);
	sweep->rest >>= sweep->has_paid;
	if (sweep->failures == MOST_FAILURES) {
		sweep->rest = ph_min(ph_max(2 * sweep->rest, SHORTEST_REST), LONGEST_REST);
		sweep->rests_until = emitter->batch_number + sweep->rest;
	}
	for (uint32_t at = 0; at < sweep->count; at++)
		sweeps->sites.items[sweep->members[at].site].sweep = NULL;
	struct sweep *last = sweeps->open.items[--sweeps->open.count];
	sweeps->open.items[last->place = sweep->place] = last;
}

/** Closes `chosen`, which may be NULL, and those with any of these demands. */
static void close_on(struct emitter *emitter, uint32_t id, const struct sweep *chosen, unsigned demands)
{
	struct swept_instance *instance = &emitter->sweeps.instances.items[id];
	instance->demands = 0;
	struct sweep *first = instance->first;
	for (struct sweep **link = &first, *sweep; (sweep = *link);) {
		if (sweep == chosen || sweep->demands & demands) {
			retire(emitter, sweep);
			*link = sweep->next;
		} else {
			instance->demands |= sweep->demands;
			link = &sweep->next;
		}
	}
	instance->first = first;
}

static void close_sweep(struct emitter *emitter, const struct sweep *sweep)
{
	close_on(emitter, sweep->instance, sweep, 0);
}

static void close_clashing(struct emitter *emitter, uint32_t instance, unsigned clashes)
{
	if (emitter->sweeps.instances.items[instance].demands & clashes)
		close_on(emitter, instance, NULL, clashes);
}

static void close_site(struct emitter *emitter, uint32_t site)
{
	if (emitter->sweeps.sites.items[site].sweep)
		close_sweep(emitter, emitter->sweeps.sites.items[site].sweep);
}

void sweeps_tidy(struct emitter *emitter)
{
	struct sweeps *sweeps = &emitter->sweeps;
	if (sweeps->age < TIDYING_AGE)
		return;
	sweeps->age = 0;
	for (size_t at = sweeps->open.count; at-- > 0;) {
		struct sweep *sweep = sweeps->open.items[at];
		if (!sweep->is_busy)
			close_sweep(emitter, sweep);
		sweep->is_busy = false;
	}
}

bool sweep_deserves_a_tap(const struct emitter *emitter, struct sweep *sweep)
{
	unsigned demands = 0;
	for (uint32_t at = 0; at < sweep->count; at++)
		demands |= emitter->sweeps.sites.items[sweep->members[at].site].demand;
	if (sweep->failures == MOST_FAILURES &&
	    (emitter->batch_number >= sweep->rests_until || demands != sweep->demands))
		sweep->failures = 0;
	return sweep->failures < MOST_FAILURES;
}

bool sweep_open(struct emitter *emitter, struct sweep *sweep, const struct region *region)
{
	struct sweeps *sweeps = &emitter->sweeps;
	assert(region->instance < INSTANCE_UNBORN && sweep->reach <= region->plain_size);
	if (sweep->limit)
		close_sweep(emitter, sweep);
	if (sweep->failures == MOST_FAILURES)
		return false;
	sweep->demands = 0;
	for (const struct sweep_member *member = sweep->members; member < sweep->members + sweep->count;
	     member++) {
		struct swept_site *site = &sweeps->sites.items[member->site];
		site->quarrels += site->sweep && !site->sweep->has_paid && site->quarrels < MOST_QUARRELS;
		close_site(emitter, member->site);
		site->sweep = sweep;
		sweep->demands |= sweeps_demand_of(sweeps, member->site);
	}
	close_clashing(emitter, region->instance, order_clashes_of(sweep->demands));
	emitter_send_batch(emitter);
	if (!sweep->offsets) {
		sweep->cursor = sweep->offsets = ph_calloc(SWEEP_ROWS + SWEEP_SLACK, sizeof(*sweep->offsets));
		sweep->end = sweep->offsets + SWEEP_ROWS;
	}
	struct swept_instance *instance = &sweeps->instances.items[region->instance];
	sweep->instance = region->instance;
	sweep->begin = region->begin;
	sweep->limit = region->plain_size - sweep->reach + 1;
	sweep->has_paid = false;
	sweep->is_busy = true;
	sweep->next = instance->first;
	instance->first = sweep;
	instance->demands |= sweep->demands;
	sweep->place = sweeps->open.count;
	vec_push(&sweeps->open, sweep);
	return true;
}

void sweeps_make_way(struct emitter *emitter, uint32_t instance, uint32_t site)
{
	close_site(emitter, site);
	close_clashing(emitter, instance, order_clashes_of(sweeps_demand_of(&emitter->sweeps, site)));
}

void sweeps_close_instance(struct emitter *emitter, uint32_t instance)
{
	close_clashing(emitter, instance, DEMAND_KINDS);
}

void sweeps_close_all(struct emitter *emitter)
{
	while (emitter->sweeps.open.count)
		sweeps_close_instance(emitter, vec_last(&emitter->sweeps.open)->instance);
}

void sweeps_make_way_for(struct emitter *emitter, const struct event *event)
{
	switch (event->kind) {
	case EVENT_RUN:
		for (const struct run_column *column = event->run.columns;
		     column < event->run.columns + event->run.column_count; column++)
			if (sweeps_are_in_way(&emitter->sweeps, column->instance, column->site))
				sweeps_make_way(emitter, column->instance, column->site);
		break;
	case EVENT_RANGE:
		close_site(emitter, event->range.access.site);
		sweeps_close_instance(emitter, event->range.access.instance);
		break;
	case EVENT_DEATH:
		sweeps_close_instance(emitter, event->dead_instance);
		break;
	case EVENT_RESIZE:
		sweeps_close_instance(emitter, event->resize.instance);
		break;
	case EVENT_EDIT:
		sweeps_close_instance(emitter, event->edit.instance);
		break;
	case EVENT_THREAD:
	case EVENT_END:
		sweeps_close_all(emitter);
		break;
	default:
		break;
	}
	emitter->sweeps.age++;
}

static void destroy_sweep(void *sweep)
{
	free(((struct sweep *)sweep)->offsets);
	free(sweep);
}

void sweeps_free(struct sweeps *sweeps)
{
	u64_map_free(&sweeps->known, destroy_sweep);
	vec_free(&sweeps->sites);
	vec_free(&sweeps->instances);
	vec_free(&sweeps->open);
}
