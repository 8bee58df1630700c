// Chooses a route's taps. A probe joins an earlier tap if it lies a fixed way from that one's members, last
// fell in the same region, and need not come after any tap in between.
#include "tracer/containers/lists.h"
#include "tracer/reader/route.h"

enum { WIDEST = 1 << 30 }; // bytes

static const struct region nowhere;

/** A short trace keeps the order of all its accesses, since it has little time to save. */
static bool is_young(const struct emitter *emitter)
{
	enum { FEW_ACCESSES = 100000 };
	return emitter->singles < FEW_ACCESSES;
}

struct group {
	uint32_t members;
	uint8_t first, lowest;
	int64_t low, end; // from the first member
	unsigned demands; // 0 if no member has needed any order
	bool has_sites;   // else no member has reached an object
	bool is_closed;
};

struct planner {
	const struct probe *probes;
	const struct summary_column *columns; // or NULL
	struct group groups[BLOCK_MAX_PROBES];
	size_t count;
};

static bool have_same_terms(const struct word_sum *a, const struct word_sum *b)
{
	bool same = a->count == b->count;
	for (unsigned at = 0; same && at < a->count; at++)
		same = a->terms[at].word == b->terms[at].word && a->terms[at].factor == b->terms[at].factor;
	return same;
}

/** False unless it is the same in every record. */
static bool find_distance(const struct planner *planner, size_t from, size_t to, int64_t *ret)
{
	const struct summary_column *columns = planner->columns;
	if (!columns || (columns[from].is_listed && columns[to].is_listed)) {
		*ret = (int64_t)(planner->probes[to].addend - planner->probes[from].addend);
		return planner->probes[from].word == planner->probes[to].word;
	}
	*ret = (int64_t)(columns[to].first.constant - columns[from].first.constant);
	return !columns[from].is_listed && !columns[to].is_listed &&
	       have_same_terms(&columns[from].first, &columns[to].first) &&
	       have_same_terms(&columns[from].stride, &columns[to].stride) &&
	       columns[from].stride.constant == columns[to].stride.constant;
}

static bool has_site(const struct probe *probe)
{
	return probe->site_context != probe->point;
}

static bool try_joining(struct planner *planner, struct group *group, size_t index, unsigned demand)
{
	const struct probe *probe = &planner->probes[index];
	int64_t distance;
	if (group->is_closed || has_site(probe) != group->has_sites || !demand != !group->demands ||
	    order_is_needed(demand) != order_is_needed(group->demands) ||
	    (group->has_sites && probe->region != planner->probes[group->first].region) ||
	    (!order_is_needed(demand) && order_demands_clash(demand, group->demands)) ||
	    !find_distance(planner, group->first, index, &distance) || distance > WIDEST ||
	    distance < -WIDEST)
		return false;
	int64_t low = ph_min(group->low, distance), end = ph_max(group->end, distance + (int64_t)probe->size);
	if (end - low > (group->has_sites ? WIDEST : REACH_MARGIN))
		return false;
	*group = (struct group){ group->members | 1U << index,
		                 group->first,
		                 distance < group->low ? index : group->lowest,
		                 low,
		                 end,
		                 group->demands | demand,
		                 group->has_sites,
		                 false };
	return true;
}

static void place(struct planner *planner, size_t index, unsigned demand, bool stays_alone)
{
	for (struct group *group = planner->groups + planner->count;
	     !stays_alone && group-- > planner->groups;) {
		if (try_joining(planner, group, index, demand))
			return;
		if (order_is_needed(demand) || order_is_needed(group->demands) ||
		    order_demands_clash(demand, group->demands))
			break;
	}
	planner->groups[planner->count++] = (struct group){ 1U << index,
		                                            index,
		                                            index,
		                                            0,
		                                            planner->probes[index].size,
		                                            demand,
		                                            has_site(&planner->probes[index]),
		                                            stays_alone };
}

static struct tap tap_for(struct emitter *emitter, struct route *route, const struct planner *planner,
                          const struct group *group)
{
	const struct probe *lowest = &route->probes[group->lowest];
	struct tap tap = { lowest->addend,
		           .region = &nowhere,
		           .reach = group->end - group->low,
		           .members = group->members,
		           .site = route->probes[group->first].site,
		           .kind = group->has_sites ? TAP_GENERAL : TAP_IGNORED,
		           .word = lowest->word,
		           .lowest = group->lowest };
	struct sweep_member members[BLOCK_MAX_PROBES];
	uint32_t count = 0;
	bool all_count = true;
	for (uint32_t rest = group->members; rest; rest &= rest - 1) {
		struct probe *probe = &route->probes[__builtin_ctz(rest)];
		int64_t distance;
		find_distance(planner, group->lowest, __builtin_ctz(rest), &distance);
		probe->delta = distance;
		members[count++] = (struct sweep_member){ probe->site, probe->delta };
		tap.watched |= probe->watched;
		all_count &= probe->counts || route->is_inside;
	}
	if (!group->has_sites || !all_count)
		return tap;
	// A dead region still knows its pool.
	const struct region *region = route->probes[group->first].region;
	if (region && region->is_pooled && !(tap.watched & region->watched)) {
		tap.kind = TAP_COUNTED;
		tap_set_count(&tap, tap_count_in(emitter, route, &tap, region->list), region);
		return tap;
	}
	if (region && region->adapter == &linked_adapter && !(tap.watched & WATCH_EDITS))
		tap.kind = TAP_LINKED;
	if (!group->demands || tap.kind == TAP_LINKED)
		return tap;
	struct sweep *sweep = sweeps_find(&emitter->sweeps, members, count, tap.reach);
	tap.kind = !is_young(emitter) && sweep_deserves_a_tap(emitter, sweep) ? TAP_SWEPT : TAP_SINGLE;
	if (tap.kind == TAP_SWEPT)
		tap.sweep = sweep;
	return tap;
}

static bool have_same_code(const struct tap *a, const struct tap *b)
{
	return a->kind == b->kind && a->word == b->word && a->addend == b->addend && a->lowest == b->lowest &&
	       (a->kind != TAP_SWEPT || a->sweep == b->sweep);
}

bool route_choose_taps(struct emitter *emitter, struct route *route, const struct summary_column *columns)
{
	struct sweeps *sweeps = &emitter->sweeps;
	struct planner planner;
	planner.probes = route->probes;
	planner.columns = columns;
	planner.count = 0;
	for (size_t at = 0; at < route->probe_count; at++) {
		const struct probe *probe = &route->probes[at];
		bool is_ordered = has_site(probe) && probe->has_kept_order;
		if (probe->kind == PROBE_ACCESS)
			place(&planner, at, is_ordered ? sweeps_demand_of(sweeps, probe->site) : 0,
			      !route->review_gap ||
			              (is_ordered &&
			               (is_young(emitter) || sweeps_is_disputed(sweeps, probe->site))));
	}
	bool has_changed = route->tap_count != planner.count;
	route->tap_count = planner.count;
	for (size_t at = 0; at < planner.count; at++) {
		struct tap tap = tap_for(emitter, route, &planner, &planner.groups[at]);
		has_changed |= !have_same_code(&tap, &route->taps[at]);
		route->taps[at] = tap;
	}
	return has_changed;
}
