#include "events/launch.h"

uint64_t shape_groups(const struct launch_shape *shape, unsigned dimension)
{
	uint64_t local = shape->local[dimension] ?: 1;
	return (shape->global[dimension] + local - 1) / local;
}

struct group_box shape_all_groups(const struct launch_shape *shape)
{
	struct group_box box = { 0 };
	for (unsigned at = 0; at < DIMENSIONS; at++)
		box.last[at] = (int64_t)shape_groups(shape, at) - 1;
	return box;
}

bool argument_is_memory(const struct launch_argument *argument)
{
	return argument->kind != ARGUMENT_SCALAR && argument->kind != ARGUMENT_LOCAL;
}

size_t region_cell_count(const struct launch_region *region)
{
	return 2 * region->variables + (region->row_count + 1) * (region->variables + 1);
}

struct launch_region region_pack(const struct linear_system *system, uint32_t site, bool certain,
                                 int64_t size)
{
	unsigned count = system->variables;
	struct launch_region region = { site, certain, size, count, system->row_count, NULL };
	int64_t *cell = region.cells = ph_calloc(region_cell_count(&region), sizeof(*cell));
	cell = mempcpy(cell, system->low, count * sizeof(*cell));
	cell = mempcpy(cell, system->high, count * sizeof(*cell));
	cell = mempcpy(cell, &system->address, (count + 1) * sizeof(*cell));
	for (unsigned at = 0; at < system->row_count; at++)
		cell = mempcpy(cell, &system->rows[at], (count + 1) * sizeof(*cell));
	return region;
}

bool region_unpack(const struct launch_region *region, const struct group_box *box, struct linear_system *ret)
{
	unsigned count = ret->variables = region->variables;
	const int64_t *cell = region->cells;
	memcpy(ret->low, cell, count * sizeof(*cell));
	memcpy(ret->high, cell + count, count * sizeof(*cell));
	for (unsigned at = 0; box && at < DIMENSIONS; at++) {
		ret->low[at] = ph_max(ret->low[at], box->first[at]);
		ret->high[at] = ph_min(ret->high[at], box->last[at]);
		if (ret->low[at] > ret->high[at])
			return false;
	}
	cell += 2 * count;
	ret->row_count = region->row_count;
	for (unsigned at = 0; at <= region->row_count; at++, cell += count + 1) {
		struct linear_row *row = at ? &ret->rows[at - 1] : &ret->address;
		*row = (struct linear_row){ 0 };
		memcpy(row, cell, (count + 1) * sizeof(*cell));
	}
	return true;
}

void regions_free(region_list *regions)
{
	vec_each(region, regions)
		free(region->cells);
	vec_free(regions);
}

struct question {
	const struct launch *launch;
	const region_list *regions;
	uint32_t argument;
	const struct group_box *box;
	int64_t budget;
};

/** Returns false unless the result is the truth itself. */
static bool list_regions(const struct question *question, bool writes, enum rounding rounding,
                         range_list *out)
{
	bool exact = true;
	int64_t budget = question->budget;
	vec_each(region, question->regions) {
		const struct launch_site *site = &question->launch->sites.items[region->site];
		struct linear_system system;
		if (site->argument != question->argument || site->writes != writes ||
		    (rounding == ROUND_IN && !region->certain) ||
		    !region_unpack(region, question->box, &system))
			continue;
		size_t before = out->count;
		exact &= system_list(&system, region->size, rounding, &budget, out);
		exact &= region->certain || out->count == before;
	}
	return ranges_tidy(out, rounding) && exact;
}

static bool list_direction(const struct question *question, bool writes, range_list *all, range_list *sure)
{
	if (list_regions(question, writes, ROUND_OUT, all)) {
		ranges_append(sure, all, 0);
		return true;
	}
	list_regions(question, writes, ROUND_IN, sure);
	return ranges_bytes(sure) == ranges_bytes(all);
}

struct footprint footprint_of(const struct launch *launch, const region_list *regions, uint32_t argument,
                              const struct group_box *box, int64_t budget)
{
	struct question question = { launch, regions, argument, box, budget };
	struct footprint found = { 0 };
	found.exact = list_direction(&question, false, &found.read, &found.surely_read);
	found.exact &= list_direction(&question, true, &found.written, &found.surely_written);
	return found;
}

void footprint_free(struct footprint *footprint)
{
	vec_free(&footprint->read);
	vec_free(&footprint->written);
	vec_free(&footprint->surely_read);
	vec_free(&footprint->surely_written);
}

void launch_free(struct launch *launch)
{
	vec_each(argument, &launch->arguments) {
		free(argument->name);
		free(argument->type);
		free(argument->value);
		footprint_free(&argument->whole);
		footprint_free(&argument->group);
		footprint_free(&argument->item);
	}
	vec_each(site, &launch->sites)
		free(site->file);
	vec_each(overrun, &launch->overruns)
		vec_free(&overrun->bytes);
	vec_free(&launch->arguments);
	vec_free(&launch->sites);
	vec_free(&launch->overruns);
	vec_free(&launch->conflicts);
	regions_free(&launch->regions);
	free(launch->kernel);
	free(launch->problem);
}
