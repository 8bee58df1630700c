#include "events/launch.h"

static void append_ids(byte_buffer *out, const uint64_t ids[DIMENSIONS])
{
	for (unsigned at = 0; at < DIMENSIONS; at++)
		append_number(out, ids[at]);
}

void shape_encode(const struct launch_shape *shape, byte_buffer *out)
{
	append_number(out, shape->dimensions);
	append_ids(out, shape->offset);
	append_ids(out, shape->global);
	append_ids(out, shape->local);
}

void memory_encode(const struct launch_memory *memory, byte_buffer *out)
{
	append_number(out, memory->allocation);
	append_number(out, memory->offset);
	append_number(out, memory->lead);
	append_signed(out, memory->size);
}

void run_encode(const struct launch_run *run, byte_buffer *out)
{
	append_number(out, run->devices);
	for (unsigned at = 0; run->devices > 1 && at < run->devices; at++)
		append_number(out, run->groups[at]);
	append_number(out, run->bytes_moved);
	append_number(out, run->verified);
	append_string(out, run->reason);
}

static void append_ranges(byte_buffer *out, const range_list *list)
{
	int64_t last = 0;
	append_number(out, list->count);
	vec_each(range, list) {
		append_signed(out, range->begin - last);
		append_number(out, range->end - range->begin);
		append_number(out, range->count);
		if (range->count > 1)
			append_number(out, range->stride);
		last = range->begin;
	}
}

static void append_footprint(byte_buffer *out, const struct footprint *footprint)
{
	append_number(out, footprint->exact);
	append_ranges(out, &footprint->read);
	append_ranges(out, &footprint->written);
	if (footprint->exact)
		return;
	append_ranges(out, &footprint->surely_read);
	append_ranges(out, &footprint->surely_written);
}

static void append_argument(byte_buffer *out, const struct launch_argument *argument)
{
	append_string(out, argument->name);
	append_string(out, argument->type);
	append_string(out, argument->value);
	append_number(out, argument->kind);
	append_number(out, argument->used);
	append_number(out, argument->missing);
	append_number(out, argument->element_size);
	memory_encode(&argument->memory, out);
	append_number(out, argument->doubts);
	append_footprint(out, &argument->whole);
	append_footprint(out, &argument->group);
	append_footprint(out, &argument->item);
}

static void append_site(byte_buffer *out, const struct launch_site *site)
{
	append_number(out, site->argument);
	append_string(out, site->file);
	append_number(out, site->line);
	append_number(out, site->writes);
	append_number(out, site->atomic);
}

static void append_overrun(byte_buffer *out, const struct launch_overrun *overrun)
{
	append_number(out, overrun->site);
	append_number(out, overrun->certain);
	append_ranges(out, &overrun->bytes);
}

static void append_conflict(byte_buffer *out, const struct launch_conflict *conflict)
{
	for (int side = 0; side < 2; side++) {
		append_number(out, conflict->sites[side]);
		append_ids(out, conflict->groups[side]);
	}
	append_signed(out, conflict->byte);
	append_number(out, conflict->certain);
}

static void append_region(byte_buffer *out, const struct launch_region *region)
{
	append_number(out, region->site);
	append_number(out, region->certain);
	append_number(out, region->size);
	append_number(out, region->variables);
	append_number(out, region->row_count);
	for (size_t at = 0; at < region_cell_count(region); at++)
		append_signed(out, region->cells[at]);
}

#define append_all(out, vec, append)                                                                         \
	do {                                                                                                 \
		append_number(out, (vec)->count);                                                            \
		vec_each(item, vec)                                                                          \
			append(out, item);                                                                   \
	} while (0)

void launch_encode(const struct launch *launch, byte_buffer *out)
{
	append_string(out, launch->kernel);
	append_string(out, launch->problem);
	shape_encode(&launch->shape, out);
	for (unsigned at = 0; at < DIMENSIONS; at++)
		append_number(out, launch->uses[at]);
	append_number(out, launch->reaches_further);
	append_number(out, launch->groups_independent);
	append_ids(out, launch->focus_group);
	append_ids(out, launch->focus_item);
	append_all(out, &launch->arguments, append_argument);
	append_all(out, &launch->sites, append_site);
	append_all(out, &launch->overruns, append_overrun);
	append_all(out, &launch->conflicts, append_conflict);
	append_all(out, &launch->regions, append_region);
}
