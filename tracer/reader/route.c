#include "tracer/reader/route.h"

#include "tracer/containers/chain.h"

enum {
	BUSY_VISITS = 48,
	MISSES_PER_PICK = 1024,
	MISSES_PER_BATCH = 4096,
	FIRST_REVIEW = 2,
	LONGEST_REVIEW_GAP = 1 << 15
};

static struct route *make_route(const block_table *blocks, const struct leg *leg, uint64_t context)
{
	size_t taps_end = sizeof(struct route) + leg->count * sizeof(struct tap);
	struct route *route = ph_calloc(1, taps_end + leg->count * sizeof(struct probe));
	*route = (struct route){ context, leg - blocks->legs.items, .probe_count = leg->count,
		                 .is_inside = context >> leg->context_shift & 1,
		                 .probes = (struct probe *)((char *)route + taps_end) };
	for (size_t at = 0; at < leg->count; at++) {
		route->probes[at] = leg_probes(blocks, leg)[at];
		route->probes[at].site_context = route->probes[at].point; // no thread has that
	}
	return route;
}

static bool becomes_busy(struct traced_thread *thread, struct leg *leg)
{
	if (++leg->visits < BUSY_VISITS)
		return false;
	leg->visits = 0;
	if (!thread_takes_shortcut(thread, SHORTCUT_SWEEPS) || !thread->process->trace->emitter.sweeps.ask)
		return false;
	const struct probe *probes = leg_probes(&thread->process->blocks, leg);
	leg->context_shift = CONTEXT_CALLER_SHIFT;
	for (const struct probe *probe = probes; probe < probes + leg->count; probe++)
		if (probe->kind == PROBE_ACCESS && !code_point_resolve(probe->point)->is_users)
			leg->context_shift = 0;
	return true;
}

bool leg_find_taps(struct traced_thread *thread, struct leg *leg)
{
	struct traced_process *process = thread->process;
	if (!leg->taps && !becomes_busy(thread, leg))
		return false;
	uint64_t context = leg_context_of(thread, leg), index = leg - process->blocks.legs.items,
		 hash = context * 0x9e3779b97f4a7c15U + index;
	struct route *route;
	while ((route = u64_map_get(&process->routes, hash)) &&
	       (route->leg != index || route->context != context))
		hash = u64_next_key(hash);
	if (!route)
		u64_map_put(&process->routes, hash, route = make_route(&process->blocks, leg, context));
	if (route->credit <= 0) {
		const struct summary *summary = process->blocks.items[index]->summary;
		route_choose_taps(&process->trace->emitter, route,
		                  summary ? summary->columns + leg->first : NULL);
		route->review_gap = ph_min(2 * route->review_gap ?: FIRST_REVIEW, LONGEST_REVIEW_GAP);
		route->credit = (int32_t)route->review_gap;
	}
	leg->context = context;
	leg->taps = route->taps;
	leg->tap_count = route->tap_count;
	return true;
}

/** The taps may be in use, so the review waits for leg_find_taps. */
static inline void charge(struct leg *leg, int32_t misses)
{
	struct route *route = route_of(leg);
	route->credit = ph_max(route->credit - misses, 0);
	if (!route->credit)
		leg->context = LEG_NO_CONTEXT;
}

/** From this one to its block's last. */
static void age_legs(struct leg *leg, int32_t misses)
{
	do
		if (leg->kind == PROBE_ACCESS && leg->taps)
			charge(leg, misses);
	while (!leg++->is_last);
}

void routes_age(const struct block *block, const block_table *blocks)
{
	age_legs(block_legs(block, blocks), MISSES_PER_PICK);
}

void leg_send_batch(struct emitter *emitter, struct leg *leg)
{
	if (emitter->batch_end >= emitter->batch + EMITTER_BATCH)
		age_legs(leg, MISSES_PER_BATCH);
	pool_counts_add_staged(emitter);
	emitter_send_batch(emitter);
}

void tap_read_members(struct traced_thread *thread, const struct leg *leg, uint32_t members, ph_addr address)
{
	for (; members; members &= members - 1) {
		struct probe *probe = &route_of(leg)->probes[__builtin_ctz(members)];
		probe_access(thread, &thread->process->trace->emitter, probe, address + probe->delta);
	}
}

/** For the next review. */
static void note_region(const struct leg *leg, const struct tap *tap, struct region *region)
{
	for (uint32_t members = tap->members; members; members &= members - 1)
		route_of(leg)->probes[__builtin_ctz(members)].region = region;
}

static bool try_opening(struct traced_thread *thread, struct leg *leg, const struct tap *tap,
                        struct region *region, ph_addr address)
{
	struct emitter *emitter = &thread->process->trace->emitter;
	struct probe *probes = route_of(leg)->probes;
	storage_announce(thread->process, region, probes[__builtin_ctz(tap->members)].size);
	if (!sweep_open(emitter, tap->sweep, region)) {
		charge(leg, LONGEST_REVIEW_GAP);
		return false;
	}
	note_region(leg, tap, region);
	*tap->sweep->cursor++ = address - region->begin;
	return true;
}

struct pool_count *tap_count_in(struct emitter *emitter, const struct route *route, const struct tap *tap,
                                const struct pool_head *pool)
{
	uint32_t sites[BLOCK_MAX_PROBES], count = 0;
	for (uint32_t members = tap->members; members; members &= members - 1)
		sites[count++] = route->probes[__builtin_ctz(members)].site;
	return pool_counts_find(&emitter->counts, pool, sites, count);
}

static void count_in(struct emitter *emitter, struct leg *leg, struct tap *tap, struct region *region)
{
	const struct pool_head *pool = region->list;
	bool is_known = tap->kind == TAP_COUNTED && tap->count->pool == pool;
	struct pool_count *count = is_known ? tap->count : tap_count_in(emitter, route_of(leg), tap, pool);
	pool_count_add(&emitter->counts, count, 1);
	if (tap->kind == TAP_COUNTED) {
		tap_set_count(tap, count, region);
		return;
	}
	charge(leg, 1);
	note_region(leg, tap, region);
}

void tap_miss(struct traced_thread *thread, struct leg *leg, struct tap *tap, ph_addr address)
{
	struct region *region = region_map_find(&thread->process->regions, address);
	if (region && tap->kind != TAP_IGNORED && tap->kind != TAP_GENERAL &&
	    region_holds(region, address, tap->reach) && region_counting_pool(region, tap->watched)) {
		count_in(&thread->process->trace->emitter, leg, tap, region);
		return;
	}
	bool is_plain = region && region_holds_plainly(region, address, tap->reach);
	if (is_plain && region->instance == INSTANCE_UNTRACED) {
		if (tap->kind == TAP_IGNORED)
			tap->region = region;
		return;
	}
	if (!region && region_map_knows_vacant(&thread->process->regions, address, tap->reach))
		return;
	// Another block's tap may have given the site's sweep its second chance.
	bool lags = tap->kind == TAP_SINGLE &&
	            thread->process->trace->emitter.sweeps.sites.items[tap->site].sweep;
	charge(leg, lags ? LONGEST_REVIEW_GAP / 2 : 1);
	if (region && !is_plain && region_holds(region, address, tap->reach))
		for (uint32_t members = tap->members; members; members &= members - 1) {
			struct probe *probe = &route_of(leg)->probes[__builtin_ctz(members)];
			probe_access_in(thread, probe, region, address + probe->delta);
		}
	else if (!is_plain || tap->kind != TAP_SWEPT || tap->watched & region->watched ||
	         !try_opening(thread, leg, tap, region, address))
		tap_read_members(thread, leg, tap->members, address);
}

/** A walk's next node has been fetched ahead, and its place in the map has not. */
static inline struct region *find_node(struct traced_process *process, const struct region *last,
                                       ph_addr address)
{
	if (region_holds(last, address, 1))
		return (struct region *)last;
	const struct node *next =
		last->size && last->adapter == &linked_adapter ? ((struct node *)last->list)->next : NULL;
	return next && region_holds(next->region, address, 1) ? next->region
	                                                      : region_map_find(&process->regions, address);
}

void tap_add_linked(struct traced_thread *thread, struct leg *leg, struct tap *tap, ph_addr address)
{
	struct emitter *emitter = &thread->process->trace->emitter;
	struct region *region = find_node(thread->process, tap->region, address);
	struct access access;
	if (!region || region->adapter != &linked_adapter || !region_holds(region, address, tap->reach) ||
	    !linked_locate(region, (struct span){ address, tap->reach }, DIRECTION_READ, &access)) {
		tap_miss(thread, leg, tap, address);
		return;
	}
	for (uint32_t members = tap->members; members; members &= members - 1) {
		struct probe *probe = &route_of(leg)->probes[__builtin_ctz(members)];
		if (!probe->node_site ||
		    (probe->direction != DIRECTION_READ &&
		     node_has_link_at(region->list, address + probe->delta - region->begin))) {
			tap_read_members(thread, leg, members, address);
			break;
		}
		access.site = probe->node_site;
		emit_access(emitter, access);
	}
	tap->region = region;
}
