#include "opencl-shim/analyser/analyse.h"

#include <inttypes.h>

#include "opencl-shim/analyser/conflicts.h"
#include "opencl-shim/analyser/regions.h"

enum {
	LAUNCH_STEPS = 8000000,
	FOCUS_STEPS = 2000000,
	LISTING_BUDGET = 600000,
	MOST_OVERRUNS = 32,
	MOST_OVERRUN_RANGES = 64,
	ROOM_FOR_ALLOCATIONS = 65536, // a cached launch is sent again with other ones
};

struct ph_error *analyse_set_focus(struct launch *launch, const struct focus *focus)
{
	const struct launch_shape *shape = &launch->shape;
	if (focus->has_group && !shape->local[0])
		return ph_error_new("-group needs a local size");
	for (unsigned at = 0; at < DIMENSIONS; at++) {
		uint64_t local = shape->local[at] ?: 1, offset = shape->offset[at];
		if (focus->has_group && focus->group[at] >= shape_groups(shape, at))
			return ph_error_new("-group: the ids in dimension %u go from 0 to %" PRIu64, at,
			                    shape_groups(shape, at) - 1);
		if (focus->has_item && focus->item[at] - offset >= shape->global[at])
			return ph_error_new("-item: the global ids in dimension %u go from %" PRIu64
			                    " to %" PRIu64,
			                    at, offset, offset + shape->global[at] - 1);
		launch->focus_item[at] =
			focus->has_item ? focus->item[at] : offset + focus->group[at] * local;
		launch->focus_group[at] =
			focus->has_group ? focus->group[at] : (launch->focus_item[at] - offset) / local;
	}
	return NULL;
}

static void find_ids(const struct launch_shape *shape, const struct group_box *box,
                     struct interval ids[ID_COUNT])
{
	for (unsigned at = 0; at < DIMENSIONS; at++) {
		ids[at] = (struct interval){ box->first[at], box->last[at] };
		ids[DIMENSIONS + at] = (struct interval){ 0, (shape->local[at] ?: 1) - 1 };
	}
}

static void summary_free(struct access_summary *summary)
{
	regions_free(&summary->regions);
	vec_free(&summary->imprecisions);
}

static void find_group(const struct binding *binding, bool anew)
{
	struct launch *launch = binding->launch;
	struct group_box box;
	struct interval ids[ID_COUNT];
	memcpy(box.first, launch->focus_group, sizeof(box.first));
	memcpy(box.last, launch->focus_group, sizeof(box.last));
	find_ids(&launch->shape, &box, ids);
	struct access_summary own = anew ? explore(binding, ids, (int64_t)LAUNCH_STEPS * binding->effort)
	                                 : (struct access_summary){ 0 };
	for (uint32_t at = 0; at < launch->arguments.count; at++)
		launch->arguments.items[at].group =
			footprint_of(launch, anew ? &own.regions : &launch->regions, at, &box,
		                     (int64_t)LISTING_BUDGET * binding->effort);
	summary_free(&own);
}

static void find_item(const struct binding *binding)
{
	struct launch *launch = binding->launch;
	struct interval ids[ID_COUNT];
	for (unsigned at = 0; at < DIMENSIONS; at++) {
		uint64_t index = launch->focus_item[at] - launch->shape.offset[at],
			 local = launch->shape.local[at] ?: 1;
		ids[at] = (struct interval){ index / local, index / local };
		ids[DIMENSIONS + at] = (struct interval){ index % local, index % local };
	}
	struct access_summary own = explore(binding, ids, (int64_t)FOCUS_STEPS * binding->effort);
	for (uint32_t at = 0; at < launch->arguments.count; at++)
		launch->arguments.items[at].item = footprint_of(launch, &own.regions, at, NULL,
		                                                (int64_t)LISTING_BUDGET * binding->effort);
	summary_free(&own);
}

static bool leaves(const range_list *ranges, const struct byte_range *valid)
{
	return ranges->count && (ranges->items->begin < valid->begin || ranges_limit(ranges) > valid->end);
}

static void find_overrun(struct launch *launch, uint32_t site, unsigned effort)
{
	uint32_t index = launch->sites.items[site].argument;
	const struct launch_argument *argument = &launch->arguments.items[index];
	bool writes = launch->sites.items[site].writes;
	int64_t size = argument->memory.size;
	struct byte_range valid = { -argument->memory.lead, size == SIZE_UNKNOWN ? RANGE_OPEN_END : size, 0,
		                    1 };
	if (!leaves(writes ? &argument->whole.written : &argument->whole.read, &valid))
		return;
	region_list own = { 0 };
	vec_each(region, &launch->regions)
		if (region->site == site)
			vec_push(&own, *region);
	struct footprint found = footprint_of(launch, &own, index, NULL, (int64_t)LISTING_BUDGET * effort);
	vec_free(&own);
	const range_list *sure = writes ? &found.surely_written : &found.surely_read;
	struct launch_overrun overrun = { site, .certain = leaves(sure, &valid) };
	enum rounding rounding = overrun.certain ? ROUND_IN : ROUND_OUT;
	ranges_append(&overrun.bytes, overrun.certain ? sure : writes ? &found.written : &found.read, 0);
	ranges_combine(&overrun.bytes, SET_DIFFERENCE, &(range_list){ &valid, valid.begin < valid.end, 1 },
	               rounding);
	ranges_shorten(&overrun.bytes, MOST_OVERRUN_RANGES, rounding);
	size_t place = 0;
	while (place < launch->overruns.count && launch->overruns.items[place].certain >= overrun.certain)
		place++;
	if (overrun.bytes.count && place < MOST_OVERRUNS)
		vec_insert(&launch->overruns, place, overrun);
	else
		vec_free(&overrun.bytes);
	footprint_free(&found);
}

static void apply_note(const struct binding *binding, const struct imprecision *imprecision)
{
	struct launch *launch = binding->launch;
	if (imprecision->argument == NO_INDEX) {
		launch->reaches_further = true;
		return;
	}
	if (launch->arguments.items[imprecision->argument].whole.exact)
		return;
	launch->arguments.items[imprecision->argument].doubts |=
		imprecision->taint.doubts & ~(taint_is_lasting(imprecision->taint) ? DOUBT_BUDGET : 0);
	for (size_t at = 0; imprecision->taint.missing && at < launch->arguments.count; at++)
		launch->arguments.items[at].missing |= imprecision->taint.missing >> at % 64 & 1 &&
		                                       binding->model->parameters.items[at].matters &&
		                                       !binding->values[at].count;
}

bool analyse_footprints(const struct binding *binding, const struct focus *focus)
{
	struct launch *launch = binding->launch;
	struct group_box all = shape_all_groups(&launch->shape);
	struct interval ids[ID_COUNT];
	find_ids(&launch->shape, &all, ids);
	struct access_summary summary = explore(binding, ids, (int64_t)LAUNCH_STEPS * binding->effort);
	launch->regions = summary.regions;
	for (uint32_t at = 0; at < launch->arguments.count; at++)
		launch->arguments.items[at].whole = footprint_of(launch, &launch->regions, at, NULL,
		                                                 (int64_t)LISTING_BUDGET * binding->effort);
	bool writes_further = false;
	vec_each(imprecision, &summary.imprecisions) {
		apply_note(binding, imprecision);
		writes_further |= imprecision->argument == NO_INDEX && imprecision->writes;
	}
	vec_free(&summary.imprecisions);
	vec_each(argument, &launch->arguments)
		if (!argument->whole.exact && !argument->doubts)
			argument->doubts = DOUBT_BUDGET;
	for (uint32_t site = 0; site < launch->sites.count; site++)
		find_overrun(launch, site, binding->effort);
	if (launch->shape.local[0])
		find_group(binding, focus->has_group);
	find_item(binding);
	return writes_further;
}

static bool has_one_group(const struct launch_shape *shape)
{
	return shape_groups(shape, 0) == 1 && shape_groups(shape, 1) == 1 && shape_groups(shape, 2) == 1;
}

void analyse_independence(const struct binding *binding, bool writes_further)
{
	struct launch *launch = binding->launch;
	if (has_one_group(&launch->shape) || (conflicts_find(launch, binding->effort) && !writes_further))
		launch->groups_independent = ANSWER_YES;
	else if (launch->conflicts.count && launch->conflicts.items->certain && launch->shape.local[0])
		launch->groups_independent = ANSWER_NO;
}

void analyse_nothing(struct launch *launch, const char *problem)
{
	struct group_box all = shape_all_groups(&launch->shape);
	launch->problem = ph_strdup(problem);
	launch->reaches_further = true;
	for (uint32_t at = 0; at < launch->arguments.count; at++) {
		struct launch_argument *argument = &launch->arguments.items[at];
		for (int writes = 0; writes < 2 && argument_is_memory(argument) && argument->memory.size;
		     writes++) {
			uint32_t site = launch_site(launch, (struct launch_site){ at, .writes = writes });
			vec_push(&launch->regions, region_anywhere(launch, site, &all));
			argument->doubts = DOUBT_CODE;
		}
		argument->whole = footprint_of(launch, &launch->regions, at, NULL, LISTING_BUDGET);
		argument->group = footprint_of(launch, &launch->regions, at, NULL, LISTING_BUDGET);
		argument->item = footprint_of(launch, &launch->regions, at, NULL, LISTING_BUDGET);
	}
}

static void shorten_footprint(struct footprint *footprint, size_t most)
{
	footprint->exact &= ranges_shorten(&footprint->read, most, ROUND_OUT);
	footprint->exact &= ranges_shorten(&footprint->written, most, ROUND_OUT);
	ranges_shorten(&footprint->surely_read, most, ROUND_IN);
	ranges_shorten(&footprint->surely_written, most, ROUND_IN);
}

/** Any group may then touch what the whole launch does. */
static void forget_groups(struct launch *launch)
{
	struct group_box all = shape_all_groups(&launch->shape);
	regions_free(&launch->regions);
	for (uint32_t at = 0; at < launch->arguments.count; at++)
		for (int writes = 0; writes < 2; writes++) {
			const struct footprint *whole = &launch->arguments.items[at].whole;
			range_list ranges = { 0 };
			ranges_append(&ranges, writes ? &whole->written : &whole->read, 0);
			ranges_shorten(&ranges, MOST_OVERRUN_RANGES, ROUND_OUT);
			vec_each(range, &ranges)
				vec_push(&launch->regions,
				         region_of_range(
						 range,
						 launch_site(launch,
				                             (struct launch_site){ at, .writes = writes }),
						 false, &all));
			vec_free(&ranges);
		}
}

static bool fits_a_packet(const struct launch *launch)
{
	byte_buffer packet = { 0 };
	launch_encode(launch, &packet);
	bool fits = packet.count <= PACKET_MAX_BYTES - ROOM_FOR_ALLOCATIONS;
	vec_free(&packet);
	return fits;
}

void analyse_shorten(struct launch *launch)
{
	for (size_t most = RANGES_MOST; most && !fits_a_packet(launch); most /= 4) {
		forget_groups(launch);
		vec_each(argument, &launch->arguments) {
			shorten_footprint(&argument->whole, most);
			shorten_footprint(&argument->group, most);
			shorten_footprint(&argument->item, most);
			argument->doubts = argument->doubts ?: argument->whole.exact ? 0 : DOUBT_BUDGET;
		}
	}
}
