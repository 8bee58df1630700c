// Most pairs of regions are cleared by their bounds. The rest go to isl, or if they are many, to a sweep.
#include "opencl-shim/analyser/conflicts.h"

enum {
	MOST_CERTAIN = 16,
	MOST_POSSIBLE = 8,
	FEW_PAIRS = 40,
	MOST_SOLVED_PAIRS = 600,
	MOST_COMPARISONS = 4000000,
	SWEEP_BUDGET = 1500000,
};

/** Addresses are counted from the start of the allocation, and include the size. */
struct region_bounds {
	const struct launch_region *region;
	bool writes;
	struct interval bytes;
	struct interval bytes_of_group; // without the group ids' part of the address
};

struct pair {
	const struct launch_region *writer, *other;
};

struct search {
	struct launch *launch;
	unsigned effort;
	VEC(struct region_bounds) bounds;
	VEC(struct pair) pairs;
};

const struct launch_argument *region_argument(const struct launch *launch, const struct launch_region *region)
{
	return &launch->arguments.items[launch->sites.items[region->site].argument];
}

static bool is_between(const struct launch_conflict *conflict, uint32_t one, uint32_t other)
{
	return (conflict->sites[0] == one && conflict->sites[1] == other) ||
	       (conflict->sites[0] == other && conflict->sites[1] == one);
}

bool conflict_is_wanted(const struct launch *launch, uint32_t writer, uint32_t other, bool certain)
{
	size_t alike = 0;
	vec_each(known, &launch->conflicts) {
		if (is_between(known, writer, other) && known->certain >= certain)
			return false;
		alike += known->certain == certain;
	}
	return alike < (certain ? MOST_CERTAIN : MOST_POSSIBLE);
}

void conflict_add(struct launch *launch, struct launch_conflict conflict)
{
	size_t place = 0;
	for (size_t at = launch->conflicts.count; at--;)
		if (is_between(&launch->conflicts.items[at], conflict.sites[0], conflict.sites[1]))
			vec_remove(&launch->conflicts, at);
	while (place < launch->conflicts.count && launch->conflicts.items[place].certain >= conflict.certain)
		place++;
	vec_insert(&launch->conflicts, place, conflict);
}

static bool find_bytes(const struct launch *launch, const struct launch_region *region, bool of_one_group,
                       struct interval *ret)
{
	struct linear_system system;
	region_unpack(region, NULL, &system);
	for (unsigned at = 0; of_one_group && at < DIMENSIONS; at++)
		system.address.factors[at] = 0;
	if (!system_reduce(&system))
		return false;
	wide shift = region_argument(launch, region)->memory.offset;
	*ret = system_span(&system, &system.address);
	*ret = (struct interval){ ret->low + shift, ret->high + shift + region->size - 1 };
	return true;
}

static int64_t group_factor(const struct launch_region *region, unsigned dimension)
{
	return region->cells[2 * region->variables + 1 + dimension];
}

/** The least distance between the addresses of two different groups, if both regions move alike; else 0. */
static wide group_distance(const struct launch_region *one, const struct launch_region *other)
{
	wide steps[DIMENSIONS], reaches[DIMENSIONS], distance = 4 * (wide)LAUNCH_MOST;
	for (unsigned at = 0; at < DIMENSIONS; at++) {
		if (group_factor(one, at) != group_factor(other, at))
			return 0;
		steps[at] = wide_abs(group_factor(one, at));
		reaches[at] = ph_max(one->cells[one->variables + at], other->cells[other->variables + at]) -
		              ph_min(one->cells[at], other->cells[at]);
	}
	for (unsigned at = 0; at < DIMENSIONS; at++) {
		wide least = steps[at];
		for (unsigned below = 0; below < DIMENSIONS; below++)
			if (below != at && steps[below] <= steps[at])
				least -= steps[below] * reaches[below];
		distance = reaches[at] ? ph_min(distance, least) : distance;
	}
	return distance;
}

static bool may_meet(const struct region_bounds *one, const struct region_bounds *other)
{
	if (one->bytes.low > other->bytes.high || other->bytes.low > one->bytes.high)
		return false;
	wide reach = ph_max(one->bytes_of_group.high - other->bytes_of_group.low,
	                    other->bytes_of_group.high - one->bytes_of_group.low);
	return group_distance(one->region, other->region) <= reach;
}

/** False if there are too many. */
static bool list_pairs(struct search *search)
{
	size_t writers = 0;
	vec_each(bounds, &search->bounds)
		writers += bounds->writes;
	if (writers * search->bounds.count > (size_t)MOST_COMPARISONS * search->effort)
		return false;
	vec_each(writer, &search->bounds) {
		if (!writer->writes)
			continue;
		vec_each(other, &search->bounds)
			if ((!other->writes || other >= writer) && may_meet(writer, other))
				vec_push(&search->pairs, (struct pair){ writer->region, other->region });
	}
	return true;
}

static bool solve_pairs(struct search *search)
{
	bool is_complete = true;
	size_t allowed = (size_t)MOST_SOLVED_PAIRS * search->effort;
	for (int certain = 1; certain >= 0; certain--)
		vec_each(pair, &search->pairs) {
			if ((pair->writer->certain && pair->other->certain) != certain ||
			    !conflict_is_wanted(search->launch, pair->writer->site, pair->other->site,
			                        certain))
				continue;
			if (!allowed--)
				return false;
			is_complete &= conflict_by_solving(search->launch, pair->writer, pair->other,
			                                   search->effort);
		}
	return is_complete;
}

static bool search_allocation(struct search *search, uint64_t allocation)
{
	struct launch *launch = search->launch;
	region_choice regions = { 0 };
	search->bounds.count = search->pairs.count = 0;
	vec_each(region, &launch->regions) {
		struct region_bounds bounds = { region, .writes = launch->sites.items[region->site].writes };
		if (region_argument(launch, region)->memory.allocation == allocation &&
		    find_bytes(launch, region, false, &bounds.bytes) &&
		    find_bytes(launch, region, true, &bounds.bytes_of_group)) {
			vec_push(&search->bounds, bounds);
			vec_push(&regions, region);
		}
	}
	bool has_pairs = list_pairs(search), are_few = has_pairs && search->pairs.count <= FEW_PAIRS;
	bool is_complete = (are_few && solve_pairs(search)) ||
	                   conflicts_by_sweeping(launch, &regions, (int64_t)SWEEP_BUDGET * search->effort) ||
	                   (has_pairs && !are_few && solve_pairs(search));
	vec_free(&regions);
	return is_complete;
}

static bool is_first_writer(const struct launch *launch, const struct launch_argument *argument)
{
	for (const struct launch_argument *other = launch->arguments.items; other < argument; other++)
		if (other->whole.written.count && other->memory.allocation == argument->memory.allocation)
			return false;
	return argument->whole.written.count;
}

bool conflicts_find(struct launch *launch, unsigned effort)
{
	struct search search = { .launch = launch, .effort = effort };
	bool is_complete = true;
	vec_each(argument, &launch->arguments)
		if (is_first_writer(launch, argument))
			is_complete &= search_allocation(&search, argument->memory.allocation);
	vec_free(&search.bounds);
	vec_free(&search.pairs);
	return is_complete && !launch->conflicts.count;
}
