#include "tracer/reader/route.h"

#include "tracer/reader/piece.h"

enum { BUSY_VISITS = 48, MISSES_PER_PICK = 1024, MISSES_PER_BATCH = 4096, FIRST_REVIEW = 2 };

static struct route *make_route(const block_table *blocks, const struct leg *leg, uint64_t context)
{
	size_t taps_end = sizeof(struct route) + leg->count * sizeof(struct tap);
	struct route *route = ph_calloc(1, taps_end + leg->count * sizeof(struct probe));
	*route = (struct route){ context,
		                 .leg = leg - blocks->legs.items,
		                 .first = leg->first,
		                 .probe_count = leg->count,
		                 .is_inside = context & 1,
		                 .heeds_caller = leg->heeds_caller,
		                 .probes = (struct probe *)((char *)route + taps_end) };
	for (size_t at = 0; at < leg->count; at++) {
		route->probes[at] = leg_probes(blocks, leg)[at];
		route->probes[at].site_context = route->probes[at].point; // no thread has that
	}
	return route;
}

/** Library code has a site for each caller. Much of it, as in libm, never comes to an object. */
static bool need_caller(const struct probe *probes, size_t count)
{
	for (const struct probe *probe = probes; probe < probes + count; probe++)
		if (probe->kind == PROBE_ACCESS && probe->known && !probe->is_users)
			return true;
	return false;
}

static bool becomes_busy(struct traced_thread *thread, struct leg *leg)
{
	if (++leg->visits < BUSY_VISITS)
		return false;
	leg->visits = 0;
	if (!thread_takes_shortcut(thread, SHORTCUT_SWEEPS) || !thread->process->trace->emitter.sweeps.ask)
		return false;
	leg->heeds_caller = need_caller(leg_probes(&thread->process->blocks, leg), leg->count);
	return true;
}

static void review(struct traced_thread *thread, struct route *route, const struct leg *leg,
                   const uint64_t *record)
{
	struct traced_process *process = thread->process;
	const struct summary *summary = process->blocks.items[route->leg]->summary;
	bool has_changed = route_choose_taps(&process->trace->emitter, route,
	                                     summary ? summary->columns + leg->first : NULL);
	if (has_changed || !route->piece)
		route_compile(thread, route, record);
	route->review_gap = ph_min(2 * route->review_gap ?: FIRST_REVIEW, LONGEST_REVIEW_GAP);
	route->credit = (int32_t)route->review_gap;
}

static struct route *route_for(struct traced_thread *thread, const struct leg *leg)
{
	struct traced_process *process = thread->process;
	uint64_t context = leg_context_of(thread, leg), index = leg - process->blocks.legs.items,
		 hash = context * 0x9e3779b97f4a7c15U + index;
	struct route *route;
	while ((route = u64_map_get(&process->routes, hash)) &&
	       (route->leg != index || route->context != context || route->heeds_caller != leg->heeds_caller))
		hash = u64_next_key(hash);
	if (!route)
		u64_map_put(&process->routes, hash, route = make_route(&process->blocks, leg, context));
	return route;
}

struct route *leg_find_route(struct traced_thread *thread, struct leg *leg, const uint64_t *record)
{
	if (!leg->route && !becomes_busy(thread, leg))
		return NULL;
	struct route *route = route_for(thread, leg);
	if (route->credit <= 0 && !leg->heeds_caller && need_caller(route->probes, route->probe_count)) {
		leg->heeds_caller = true;
		route = route_for(thread, leg);
	}
	if (route->credit <= 0)
		review(thread, route, leg, record);
	pieces_set_leg(thread->process, route->leg, route->piece);
	return leg->route = route;
}

/** The taps may be in use, so the review waits for leg_find_route. */
void route_charge(struct traced_process *process, struct route *route, int32_t misses)
{
	route->credit = ph_max(route->credit - misses, 0);
	if (!route->credit)
		pieces_set_leg(process, route->leg, NULL);
}

/** From this one to its block's last. */
static void age_legs(struct traced_process *process, const struct leg *leg, int32_t misses)
{
	do
		if (leg->route && leg->count)
			route_charge(process, leg->route, misses);
	while (!leg++->is_last);
}

void routes_age(struct traced_process *process, const struct block *block)
{
	age_legs(process, block_legs(block, &process->blocks), MISSES_PER_PICK);
}

void route_send_batch(struct traced_process *process, const struct route *route)
{
	age_legs(process, &process->blocks.legs.items[route->leg], MISSES_PER_BATCH);
	emitter_send_batch(&process->trace->emitter);
}
