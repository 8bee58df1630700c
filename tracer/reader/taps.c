// How each kind of tap takes an address.
#include "tracer/containers/chain.h"
#include "tracer/reader/route.h"

void tap_read_members(struct traced_thread *thread, struct route *route, uint32_t members, ph_addr address)
{
	for (; members; members &= members - 1) {
		struct probe *probe = &route->probes[__builtin_ctz(members)];
		probe_access(thread, &thread->process->trace->emitter, probe, address + probe->delta);
	}
}

/** For the next review. */
static void note_region(struct route *route, const struct tap *tap, struct region *region)
{
	for (uint32_t members = tap->members; members; members &= members - 1)
		route->probes[__builtin_ctz(members)].region = region;
}

static bool try_opening(struct traced_thread *thread, struct route *route, const struct tap *tap,
                        struct region *region, ph_addr address)
{
	struct emitter *emitter = &thread->process->trace->emitter;
	struct probe *probes = route->probes;
	storage_announce(thread->process, region, probes[__builtin_ctz(tap->members)].size);
	if (!sweep_open(emitter, tap->sweep, region)) {
		route_charge(thread->process, route, LONGEST_REVIEW_GAP);
		return false;
	}
	note_region(route, tap, region);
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

static inline struct recent_count *recent_count_for(struct traced_process *process, const struct tap *tap,
                                                    uint32_t label)
{
	return &process->recent_counts[((uintptr_t)tap / sizeof(*tap) * 61 + label) % RECENT_COUNTS];
}

static void count_in(struct traced_thread *thread, struct route *route, struct tap *tap,
                     struct region *region)
{
	struct emitter *emitter = &thread->process->trace->emitter;
	const struct pool_head *pool = region->list;
	bool is_known = tap->kind == TAP_COUNTED && tap->count->pool == pool;
	struct pool_count *count = is_known ? tap->count : tap_count_in(emitter, route, tap, pool);
	pool_count_add(&emitter->counts, count, 1);
	if (tap->kind == TAP_COUNTED) {
		tap_set_count(tap, count, region);
		*recent_count_for(thread->process, tap, pool->label) =
			(struct recent_count){ tap, count, tap->members };
		return;
	}
	route_charge(thread->process, route, 1);
	note_region(route, tap, region);
}

__attribute__((noinline)) static void tap_miss(struct traced_thread *thread, struct route *route,
                                               struct tap *tap, ph_addr address)
{
	struct region *region = region_map_find(&thread->process->regions, address);
	if (region && tap->kind != TAP_IGNORED && tap->kind != TAP_GENERAL &&
	    region_holds(region, address, tap->reach) && region_counting_pool(region, tap->watched)) {
		count_in(thread, route, tap, region);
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
	route_charge(thread->process, route, lags ? LONGEST_REVIEW_GAP / 2 : 1);
	if (region && !is_plain && region_holds(region, address, tap->reach))
		for (uint32_t members = tap->members; members; members &= members - 1) {
			struct probe *probe = &route->probes[__builtin_ctz(members)];
			probe_access_in(thread, probe, region, address + probe->delta);
		}
	else if (!is_plain || tap->kind != TAP_SWEPT || tap->watched & region->watched ||
	         !try_opening(thread, route, tap, region, address))
		tap_read_members(thread, route, tap->members, address);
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

static void read_linked(struct traced_thread *thread, struct route *route, struct tap *tap, ph_addr address)
{
	struct emitter *emitter = &thread->process->trace->emitter;
	struct region *region = find_node(thread->process, tap->region, address);
	struct access access;
	if (!region || region->adapter != &linked_adapter || !region_holds(region, address, tap->reach) ||
	    !linked_locate(region, (struct span){ address, tap->reach }, DIRECTION_READ, &access)) {
		tap_miss(thread, route, tap, address);
		return;
	}
	for (uint32_t members = tap->members; members; members &= members - 1) {
		struct probe *probe = &route->probes[__builtin_ctz(members)];
		if (!probe->node_site ||
		    (probe->direction != DIRECTION_READ &&
		     node_has_link_at(region->list, address + probe->delta - region->begin))) {
			tap_read_members(thread, route, members, address);
			break;
		}
		access.site = probe->node_site;
		emit_access(emitter, access);
	}
	tap->region = region;
}

static void read_swept(struct traced_thread *thread, struct route *route, struct tap *tap, ph_addr address)
{
	if (!sweep_try_adding(&thread->process->trace->emitter, tap->sweep, address))
		tap_miss(thread, route, tap, address);
}

__attribute__((noinline)) static void read_other_pool(struct traced_thread *thread, struct route *route,
                                                      struct tap *tap, ph_addr address, uint32_t label)
{
	const struct recent_count *recent = recent_count_for(thread->process, tap, label);
	if (recent->tap == tap && recent->members == tap->members && recent->count->pool->label == label)
		pool_count_add(&thread->process->trace->emitter.counts, recent->count, 1);
	else
		tap_miss(thread, route, tap, address);
}

static void read_counted(struct traced_thread *thread, struct route *route, struct tap *tap, ph_addr address)
{
	uint32_t label = region_map_label_at(&thread->process->regions, address, tap->reach);
	if (ph_likely(label == tap_label(tap)))
		pool_count_add(&thread->process->trace->emitter.counts, tap->count, 1);
	else
		read_other_pool(thread, route, tap, address, label);
}

__attribute__((noinline)) static void read_unrecalled(struct traced_thread *thread, struct route *route,
                                                      struct tap *tap, ph_addr address)
{
	if (!tap_ignores(tap, &thread->process->regions, address, tap->reach))
		tap_miss(thread, route, tap, address);
}

static void read_ignored(struct traced_thread *thread, struct route *route, struct tap *tap, ph_addr address)
{
	if (process_may_trace(thread->process, (struct span){ address, tap->reach }) &&
	    !region_map_recalls_vacant(&thread->process->regions, address, tap->reach))
		read_unrecalled(thread, route, tap, address);
}

static inline bool try_single(struct traced_process *process, const struct route *route, struct tap *tap,
                              ph_addr address)
{
	const struct region *region = tap->region;
	if (!region_holds_plainly(region, address, tap->reach)) {
		region = region_map_find(&process->regions, address);
		if (!region)
			return region_map_knows_vacant(&process->regions, address, tap->reach);
		if (!region_holds_plainly(region, address, tap->reach))
			return false;
		tap->region = region;
	}
	uint32_t instance = region->instance;
	if (!tap_may_send(tap, region))
		return instance == INSTANCE_UNTRACED;
	struct emitter *emitter = &process->trace->emitter;
	uint64_t offset = address - region->begin;
	struct access *end = emitter->batch_end;
	if (ph_likely(!(tap->members & (tap->members - 1)))) {
		if (sweeps_are_in_way(&emitter->sweeps, instance, tap->site))
			return false;
		*end++ = (struct access){ instance, tap->site, offset };
	} else {
		for (uint32_t members = tap->members; members; members &= members - 1) {
			const struct probe *probe = &route->probes[__builtin_ctz(members)];
			if (sweeps_are_in_way(&emitter->sweeps, instance, probe->site))
				return false;
			*end++ = (struct access){ instance, probe->site, offset + probe->delta };
		}
	}
	emitter->batch_end = end;
	if (ph_unlikely(end >= emitter->batch + EMITTER_BATCH))
		route_send_batch(process, route);
	return true;
}

static void read_single(struct traced_thread *thread, struct route *route, struct tap *tap, ph_addr address)
{
	if (!try_single(thread->process, route, tap, address))
		tap_miss(thread, route, tap, address);
}

tap_reader *const tap_readers[TAP_KINDS] = {
	[TAP_SWEPT] = read_swept,   [TAP_COUNTED] = read_counted, [TAP_IGNORED] = read_ignored,
	[TAP_SINGLE] = read_single, [TAP_LINKED] = read_linked,   [TAP_GENERAL] = tap_miss,
};
