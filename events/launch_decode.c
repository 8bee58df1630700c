#include "events/launch.h"

static bool get_flag(struct byte_reader *in)
{
	return get_up_to(in, 1);
}

static int64_t get_offset(struct byte_reader *in)
{
	int64_t value = get_signed(in);
	return wide_abs(value) <= LAUNCH_MOST ? value : (int64_t)reader_fail(in);
}

static uint32_t get_index(struct byte_reader *in, size_t count)
{
	return count ? get_up_to(in, count - 1) : reader_fail(in);
}

static char *get_text(struct byte_reader *in)
{
	return ph_strdup(get_string(in) ?: "");
}

static void get_ids(struct byte_reader *in, uint64_t ids[DIMENSIONS])
{
	for (unsigned at = 0; at < DIMENSIONS; at++)
		ids[at] = get_up_to(in, 2 * LAUNCH_MOST_ITEMS);
}

void shape_decode(struct byte_reader *in, struct launch_shape *ret)
{
	ret->dimensions = get_up_to(in, DIMENSIONS) ?: reader_fail(in);
	get_ids(in, ret->offset);
	get_ids(in, ret->global);
	get_ids(in, ret->local);
	for (unsigned at = 0; at < DIMENSIONS; at++)
		if (!ret->global[at] || !ret->local[at] != !ret->local[0])
			reader_fail(in);
}

void memory_decode(struct byte_reader *in, struct launch_memory *ret)
{
	ret->allocation = get_number(in);
	ret->offset = (int64_t)get_up_to(in, LAUNCH_MOST / 2);
	ret->lead = (int64_t)get_up_to(in, LAUNCH_MOST / 2);
	if ((ret->size = get_offset(in)) < SIZE_UNKNOWN)
		reader_fail(in);
}

void run_decode(struct byte_reader *in, struct launch_run *ret)
{
	ret->devices = get_up_to(in, LAUNCH_MOST_DEVICES);
	for (unsigned at = 0; ret->devices > 1 && at < ret->devices; at++)
		ret->groups[at] = get_up_to(in, LAUNCH_MOST_ITEMS);
	ret->bytes_moved = get_up_to(in, LAUNCH_MOST);
	ret->verified = get_up_to(in, ANSWER_YES);
	ret->reason = get_string(in);
}

static void get_ranges(struct byte_reader *in, range_list *list)
{
	wide begin = 0;
	for (size_t left = get_up_to(in, RANGES_MOST); left && !in->bad; left--) {
		begin += get_signed(in);
		wide length = get_up_to(in, 2 * LAUNCH_MOST), count = get_up_to(in, LAUNCH_MOST);
		wide stride = count > 1 ? get_up_to(in, 2 * LAUNCH_MOST) : 0;
		if (!length || !count || (count > 1 && stride < length) || begin < -LAUNCH_MOST ||
		    begin + length + stride * (count - 1) > LAUNCH_MOST)
			reader_fail(in);
		else
			vec_push(list, (struct byte_range){ begin, begin + length, stride, count });
	}
}

static void get_footprint(struct byte_reader *in, struct footprint *footprint)
{
	footprint->exact = get_flag(in);
	get_ranges(in, &footprint->read);
	get_ranges(in, &footprint->written);
	if (footprint->exact) {
		ranges_append(&footprint->surely_read, &footprint->read, 0);
		ranges_append(&footprint->surely_written, &footprint->written, 0);
	} else {
		get_ranges(in, &footprint->surely_read);
		get_ranges(in, &footprint->surely_written);
	}
}

static void get_argument(struct byte_reader *in, struct launch *launch)
{
	struct launch_argument *argument = vec_push(&launch->arguments, (struct launch_argument){ 0 });
	argument->name = get_text(in);
	argument->type = get_text(in);
	argument->value = ph_strdup(get_string(in));
	argument->kind = get_index(in, ARGUMENT_KINDS);
	argument->used = get_flag(in);
	argument->missing = get_flag(in);
	argument->element_size = (int64_t)(get_u32(in) ?: reader_fail(in));
	memory_decode(in, &argument->memory);
	argument->doubts = get_u32(in);
	get_footprint(in, &argument->whole);
	get_footprint(in, &argument->group);
	get_footprint(in, &argument->item);
}

static void get_site(struct byte_reader *in, struct launch *launch)
{
	struct launch_site *site = vec_push(&launch->sites, (struct launch_site){ 0 });
	site->argument = get_index(in, launch->arguments.count);
	site->file = ph_strdup(get_string(in));
	site->line = get_u32(in);
	site->writes = get_flag(in);
	site->atomic = get_flag(in);
}

static void get_overrun(struct byte_reader *in, struct launch *launch)
{
	struct launch_overrun *overrun = vec_push(&launch->overruns, (struct launch_overrun){ 0 });
	overrun->site = get_index(in, launch->sites.count);
	overrun->certain = get_flag(in);
	get_ranges(in, &overrun->bytes);
}

static void get_conflict(struct byte_reader *in, struct launch *launch)
{
	struct launch_conflict *conflict = vec_push(&launch->conflicts, (struct launch_conflict){ 0 });
	for (int side = 0; side < 2; side++) {
		conflict->sites[side] = get_index(in, launch->sites.count);
		get_ids(in, conflict->groups[side]);
	}
	conflict->byte = get_offset(in);
	conflict->certain = get_flag(in);
}

static void get_region(struct byte_reader *in, struct launch *launch)
{
	struct launch_region *region = vec_push(&launch->regions, (struct launch_region){ 0 });
	region->site = get_index(in, launch->sites.count);
	region->certain = get_flag(in);
	region->size = (int64_t)(get_up_to(in, 2 * LAUNCH_MOST) ?: reader_fail(in));
	if ((region->variables = get_up_to(in, SYSTEM_VARIABLES)) < DIMENSIONS)
		reader_fail(in);
	region->row_count = get_up_to(in, SYSTEM_ROWS);
	region->cells = ph_calloc(region_cell_count(region), sizeof(*region->cells));
	for (size_t at = 0; at < region_cell_count(region); at++)
		region->cells[at] = get_offset(in);
	for (unsigned at = 0; at < region->variables; at++)
		if (region->cells[at] > region->cells[region->variables + at])
			reader_fail(in);
}

static void get_all(struct byte_reader *in, struct launch *launch,
                    void (*get)(struct byte_reader *in, struct launch *launch))
{
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		get(in, launch);
}

bool launch_decode(struct byte_reader *in, struct launch *ret)
{
	*ret = (struct launch){ .kernel = get_text(in) };
	ret->problem = ph_strdup(get_string(in));
	shape_decode(in, &ret->shape);
	for (unsigned at = 0; at < DIMENSIONS; at++)
		ret->uses[at] = get_u32(in);
	ret->reaches_further = get_flag(in);
	ret->groups_independent = get_up_to(in, ANSWER_YES);
	get_ids(in, ret->focus_group);
	get_ids(in, ret->focus_item);
	get_all(in, ret, get_argument);
	get_all(in, ret, get_site);
	get_all(in, ret, get_overrun);
	get_all(in, ret, get_conflict);
	get_all(in, ret, get_region);
	return !in->bad;
}
