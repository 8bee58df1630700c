// Lists what each group touches, and goes through it in the order of the addresses.
#include "opencl-shim/analyser/conflicts.h"

enum { GROUP_COST = 6 };

struct group_span {
	int64_t begin, end; // in the allocation
	const struct launch_region *region;
	uint64_t group[DIMENSIONS];
};
typedef VEC(struct group_span) span_list;

struct sweep {
	struct launch *launch;
	int64_t budget;
	span_list all;
	span_list open[2]; // reads, then writes
};

static bool list_group(struct sweep *sweep, const struct launch_region *region, const struct group_box *box,
                       range_list *ranges)
{
	struct linear_system system;
	ranges->count = 0;
	if (region_unpack(region, box, &system) &&
	    !system_list(&system, region->size, ROUND_OUT, &sweep->budget, ranges))
		return false;
	int64_t shift = region_argument(sweep->launch, region)->memory.offset;
	vec_each(range, ranges) {
		if ((sweep->budget -= 2 * range->count) < 0)
			return false;
		for (int64_t at = 0, moved = shift; at < range->count; at++, moved += range->stride)
			vec_push(&sweep->all,
			         (struct group_span){ range->begin + moved,
			                              range->end + moved,
			                              region,
			                              { box->first[0], box->first[1], box->first[2] } });
	}
	return true;
}

static int64_t groups_along(const struct launch_region *region, unsigned dimension)
{
	return region->cells[region->variables + dimension] - region->cells[dimension] + 1;
}

static int64_t group_count(const struct launch_region *region)
{
	wide count = 1;
	for (unsigned at = 0; at < DIMENSIONS; at++)
		count = ph_min(count * groups_along(region, at), UINT32_MAX);
	return (int64_t)count;
}

static bool list_region(struct sweep *sweep, const struct launch_region *region)
{
	range_list ranges = { 0 };
	bool is_listed = true;
	for (int64_t index = 0, count = group_count(region); is_listed && index < count; index++) {
		struct group_box box;
		int64_t digits = index;
		for (unsigned at = 0; at < DIMENSIONS; at++) {
			box.first[at] = box.last[at] = region->cells[at] + digits % groups_along(region, at);
			digits /= groups_along(region, at);
		}
		is_listed = list_group(sweep, region, &box, &ranges);
	}
	vec_free(&ranges);
	return is_listed;
}

static int compare_spans(const void *a, const void *b)
{
	const struct group_span *left = a, *right = b;
	return (left->begin > right->begin) - (left->begin < right->begin);
}

static bool is_one_group(const struct group_span *one, const struct group_span *other)
{
	return memcmp(one->group, other->group, sizeof(one->group)) == 0;
}

static void report(struct launch *launch, const struct group_span *writer, const struct group_span *other)
{
	struct launch_conflict conflict = { { writer->region->site, other->region->site },
		                            .certain = writer->region->certain && other->region->certain };
	if (is_one_group(writer, other) ||
	    !conflict_is_wanted(launch, conflict.sites[0], conflict.sites[1], conflict.certain))
		return;
	memcpy(conflict.groups[0], writer->group, sizeof(writer->group));
	memcpy(conflict.groups[1], other->group, sizeof(other->group));
	conflict.byte =
		ph_max(writer->begin, other->begin) - region_argument(launch, writer->region)->memory.offset;
	conflict_add(launch, conflict);
}

static void compare_with_open(struct sweep *sweep, const struct group_span *span, bool with_writes)
{
	span_list *open = &sweep->open[with_writes];
	size_t kept = 0;
	sweep->budget -= (int64_t)open->count / 2;
	vec_each(other, open) {
		if (other->end <= span->begin)
			continue;
		report(sweep->launch, with_writes ? other : span, with_writes ? span : other);
		open->items[kept++] = *other;
	}
	open->count = kept;
}

bool conflicts_by_sweeping(struct launch *launch, const region_choice *regions, int64_t budget)
{
	struct sweep sweep = { .launch = launch, .budget = budget };
	vec_each(region, regions)
		sweep.budget -= GROUP_COST * group_count(*region);
	vec_each(region, regions)
		if (sweep.budget < 0 || !list_region(&sweep, *region))
			sweep.budget = -1;
	if (sweep.budget >= 0)
		vec_sort(&sweep.all, compare_spans);
	for (size_t at = 0; at < sweep.all.count && sweep.budget >= 0; at++) {
		const struct group_span *span = &sweep.all.items[at];
		bool writes = launch->sites.items[span->region->site].writes;
		compare_with_open(&sweep, span, true);
		if (writes)
			compare_with_open(&sweep, span, false);
		vec_push(&sweep.open[writes], *span);
	}
	vec_free(&sweep.all);
	vec_free(&sweep.open[0]);
	vec_free(&sweep.open[1]);
	return sweep.budget >= 0;
}
