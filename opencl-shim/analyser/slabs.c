// A slab that writes many pieces takes over the small gaps between them too, where no other slab writes. It
// then needs those bytes first, but what it owns moves in one piece.
#include "opencl-shim/analyser/slabs.h"

#include "core/clock.h"

enum {
	LISTING_BUDGET = 400000,
	SMALL_GAP = 256,
	SPAN_COST = 64, // in bytes
	GRANULE = 64,   // slabs of this many work-items leave a driver a good choice of local sizes
	GRANULES_EACH = 8,
};

#define ANY_GAP (4 * LAUNCH_MOST)
#define UNEVEN 1.1

struct cut {
	struct launch_plan plan;
	double unevenness; // the slowest device's time, over what it would be with the exact shares
	uint64_t cost;
};

static const char *obstacle_in_arguments(const struct launch *launch)
{
	vec_each(argument, &launch->arguments) {
		if (argument->kind == ARGUMENT_IMAGE || argument->kind == ARGUMENT_PIPE)
			return "it takes an image or a pipe";
		if (argument->kind == ARGUMENT_GLOBAL &&
		    (argument->whole.read.count || argument->whole.written.count))
			return "it uses a variable at program scope";
		if (argument->kind == ARGUMENT_BUFFER && argument->memory.size == SIZE_UNKNOWN)
			return "it takes memory of unknown origin";
	}
	return NULL;
}

static bool depends_on_local_size(const struct launch *launch, unsigned traits)
{
	unsigned uses = launch->uses[0] | launch->uses[1] | launch->uses[2];
	return traits & TRAIT_COOPERATES || uses & (USES_GROUP_ID | USES_NUM_GROUPS | USES_LOCAL_SHAPE);
}

static const char *obstacle_to(const struct launch *launch, unsigned traits)
{
	const struct launch_shape *shape = &launch->shape;
	if (launch->problem)
		return "it was not analysed";
	if (shape_groups(shape, 0) == 1 && shape_groups(shape, 1) == 1 && shape_groups(shape, 2) == 1)
		return "it has one work-group";
	if (launch->groups_independent == ANSWER_NO)
		return "its work-groups conflict";
	if (launch->groups_independent == ANSWER_UNKNOWN)
		return "its work-groups may conflict";
	if (launch->reaches_further)
		return "it may reach memory behind no argument";
	if (launch->overruns.count && launch->overruns.items->certain)
		return "it goes out of bounds, where each device has other bytes";
	if (!shape->local[0] && depends_on_local_size(launch, traits))
		return "it depends on a local size that the driver chooses";
	if (traits & TRAIT_PRINTS)
		return "it prints, and the order would change";
	if (traits & TRAIT_ADDRESSES)
		return "it computes with a buffer's address";
	if (traits & TRAIT_HANDLES)
		return "it takes a sampler or a queue";
	return obstacle_in_arguments(launch);
}

/** Wider than asked if it has too many pieces. */
static void add_cover(range_list *sum, const range_list *ranges, int64_t gap, int64_t shift)
{
	range_list cover = { 0 }, moved = { 0 };
	if (!spans_cover(ranges, gap, &cover))
		spans_cover(ranges, ANY_GAP, &cover);
	ranges_append(&moved, &cover, shift);
	spans_combine(sum, SET_UNION, &moved);
	vec_free(&moved);
	vec_free(&cover);
}

static void add_footprint(struct plan_access *access, const struct footprint *footprint, int64_t gap,
                          int64_t shift)
{
	range_list kept = { 0 }, sure = { 0 };
	add_cover(&kept, &footprint->written, gap, 0);
	add_cover(&access->written, &kept, 0, shift);
	if (spans_cover(&footprint->surely_written, 0, &sure))
		spans_combine(&kept, SET_DIFFERENCE, &sure);
	add_cover(&access->needed, &kept, gap, shift);
	add_cover(&access->needed, &footprint->read, SMALL_GAP, shift);
	vec_free(&sure);
	vec_free(&kept);
}

static bool is_touched(const struct launch_argument *argument)
{
	return argument_is_memory(argument) && argument->memory.allocation &&
	       (argument->whole.read.count || argument->whole.written.count);
}

static struct plan_access *access_to(plan_accesses *accesses, uint64_t allocation)
{
	return plan_access_to(accesses, allocation)
	               ?: vec_push(accesses, (struct plan_access){ .allocation = allocation });
}

static bool claim(range_list *claimed, const range_list *spans)
{
	uint64_t before = ranges_bytes(claimed);
	spans_combine(claimed, SET_UNION, spans);
	return ranges_bytes(claimed) == before + ranges_bytes(spans);
}

/** `parts` has each slab's footprint in each argument. False if two slabs would write one byte. */
static bool cover_allocation(const struct launch *launch, uint64_t allocation, const struct footprint *parts,
                             int64_t gap, struct launch_plan *plan)
{
	range_list claimed = { 0 };
	bool are_apart = true;
	vec_each(slab, &plan->slabs) {
		struct plan_access *access = access_to(&slab->accesses, allocation);
		access->needed.count = access->written.count = 0;
		vec_each(argument, &launch->arguments) {
			if (is_touched(argument) && argument->memory.allocation == allocation)
				add_footprint(access, parts, gap, argument->memory.offset);
			parts++;
		}
		if (!(are_apart = claim(&claimed, &access->written)))
			break;
	}
	vec_free(&claimed);
	return are_apart;
}

static bool list_parts(const struct launch *launch, const struct launch_plan *plan, double deadline,
                       struct footprint *parts)
{
	vec_each(slab, &plan->slabs) {
		struct group_box box = shape_all_groups(&launch->shape);
		box.first[plan->dimension] = (int64_t)slab->first_group;
		box.last[plan->dimension] = (int64_t)(slab->first_group + slab->group_count) - 1;
		for (uint32_t at = 0; at < launch->arguments.count; at++, parts++) {
			if (thread_cpu_seconds() > deadline)
				return false;
			if (is_touched(&launch->arguments.items[at]))
				*parts = footprint_of(launch, &launch->regions, at, &box, LISTING_BUDGET);
		}
	}
	return true;
}

static bool cover_slabs(const struct launch *launch, const plan_accesses *whole, double deadline,
                        struct launch_plan *plan)
{
	size_t count = plan->slabs.count * launch->arguments.count;
	struct footprint *parts = ph_calloc(count, sizeof(*parts));
	bool are_apart = list_parts(launch, plan, deadline, parts);
	vec_each(access, whole)
		are_apart = are_apart && thread_cpu_seconds() < deadline &&
		            (cover_allocation(launch, access->allocation, parts, SMALL_GAP, plan) ||
		             cover_allocation(launch, access->allocation, parts, 0, plan));
	while (count)
		footprint_free(&parts[--count]);
	free(parts);
	return are_apart;
}

static void divide_groups(const struct launch_shape *shape, const struct shares *shares, struct cut *cut)
{
	uint64_t groups = shape_groups(shape, cut->plan.dimension), granule = shape->local[0] ? 1 : GRANULE;
	while (granule > 1 && groups / granule < (uint64_t)GRANULES_EACH * shares->devices)
		granule /= 2;
	uint64_t granules = groups / granule, parts = ph_min(granules, shares->devices), first = 0;
	wide total = 0, so_far = 0;
	for (unsigned at = 0; at < parts; at++)
		total += shares->weights[at];
	for (unsigned at = 0; at < parts; at++) {
		so_far += shares->weights[at];
		uint64_t end = (uint64_t)((granules * so_far + total / 2) / total);
		end = ph_min(ph_max(end, first + 1), granules - (parts - 1 - at));
		uint64_t count = (at + 1 < parts ? end * granule : groups) - first * granule;
		vec_push(&cut->plan.slabs, (struct plan_slab){ first * granule, .group_count = count });
		double share = (double)groups * shares->weights[at] / (double)total;
		cut->unevenness = ph_max(cut->unevenness, (double)count / share);
		first = end;
	}
}

static uint64_t cost_of(const struct launch_plan *plan)
{
	uint64_t cost = 0;
	vec_each(slab, &plan->slabs)
		vec_each(access, &slab->accesses)
			cost += ranges_bytes(&access->needed) + ranges_bytes(&access->written) +
			        SPAN_COST * (access->needed.count + access->written.count);
	return cost;
}

static bool is_better(const struct cut *one, const struct cut *other)
{
	if (one->plan.slabs.count != other->plan.slabs.count)
		return one->plan.slabs.count > other->plan.slabs.count;
	if (one->unevenness > UNEVEN * other->unevenness || other->unevenness > UNEVEN * one->unevenness)
		return one->unevenness < other->unevenness;
	return one->cost < other->cost;
}

static void find_best_cut(const struct launch *launch, const struct shares *shares, struct launch_plan *plan)
{
	double deadline = thread_cpu_seconds() + LAUNCH_SECONDS / 2.0;
	struct cut best = { 0 };
	for (unsigned dimension = launch->shape.dimensions; dimension--;) {
		struct cut tried = { .plan.dimension = dimension }, loser;
		divide_groups(&launch->shape, shares, &tried);
		bool works = tried.plan.slabs.count > 1 &&
		             cover_slabs(launch, &plan->whole, deadline, &tried.plan);
		tried.cost = cost_of(&tried.plan);
		loser = tried;
		if (works && is_better(&tried, &best)) {
			loser = best;
			best = tried;
		}
		plan_free(&loser.plan);
	}
	plan->slabs = best.plan.slabs;
	plan->dimension = best.plan.dimension;
	plan->uses = launch->uses[plan->dimension];
	if (!plan->slabs.count)
		plan->obstacle = ph_strdup("its work-groups' writes are too finely interleaved");
}

struct launch_plan slabs_plan(const struct launch *launch, unsigned traits, const struct shares *shares)
{
	struct launch_plan plan = { .obstacle = ph_strdup(obstacle_to(launch, traits)),
		                    .reaches_further = launch->reaches_further,
		                    .traits = traits };
	vec_each(argument, &launch->arguments) {
		if (!is_touched(argument))
			continue;
		struct plan_access *access = access_to(&plan.whole, argument->memory.allocation);
		add_footprint(access, &argument->whole, SMALL_GAP, argument->memory.offset);
	}
	if (!plan.obstacle && shares->devices > 1)
		find_best_cut(launch, shares, &plan);
	return plan;
}
