#include "analysis/whatif/nest.h"

enum { NEAREST_ACCESSES = 64 };

struct bins {
	uint32_t begin, end;
};

/** Every bin that shows one of the items from `begin` to `end`. */
static struct bins bins_of(uint64_t first, uint64_t last, uint32_t count, uint64_t begin, uint64_t end)
{
	begin = ph_max(begin, first);
	end = ph_min(end, last);
	if (begin >= end)
		return (struct bins){ 0 };
	unsigned __int128 span = last - first, low = (unsigned __int128)(begin - first) * count,
			  high = (unsigned __int128)(end - first) * count;
	// A bin is wider than an item, or an item than a bin. Either way it agrees with grid_bin_start.
	return (struct bins){ span > count ? (low + count - 1) / span : (low + span - 1) / span,
		              (high + span - 1) / span };
}

static struct bins plane_bins(const struct grid_window *window, uint64_t begin, uint64_t end)
{
	return bins_of(window->first_plane, window->end_plane, window->plane_bins, begin, end);
}

static struct bins position_bins(const struct grid_window *window, uint64_t position, uint64_t count)
{
	return bins_of(window->first_position, window->end_position, window->position_bins, position,
	               position + count);
}

static void mark(struct grid *grid, struct bins planes, struct bins positions, uint8_t marks)
{
	for (size_t plane = planes.begin; plane < planes.end; plane++)
		for (size_t position = positions.begin; position < positions.end; position++)
			grid->marks[plane * grid->window.position_bins + position] |= marks;
}

static void mark_plane(struct grid *grid, const struct nest *nest, uint64_t plane)
{
	struct bins planes = plane_bins(&grid->window, plane, plane + 1);
	uint32_t begin = nest->planes.items[plane].first_access, end = nest_plane_end(nest, plane);
	if (planes.begin < planes.end)
		grid->begins[planes.begin] =
			ph_min(grid->begins[planes.begin], nest->planes.items[plane].begins);
	for (uint32_t at = begin; at < end; at++) {
		const struct nest_access *access = &nest->accesses.items[at];
		mark(grid, planes, position_bins(&grid->window, access->position, access->count),
		     access->is_write ? GRID_WRITE : GRID_READ);
		for (uint32_t before = at - ph_min(at - begin, NEAREST_ACCESSES); before < at; before++) {
			const struct nest_access *other = &nest->accesses.items[before];
			uint64_t low = ph_max(access->position, other->position);
			uint64_t high =
				ph_min(access->position + access->count, other->position + other->count);
			if (low < high && other->is_write != access->is_write)
				mark(grid, planes, position_bins(&grid->window, low, high - low), GRID_BOTH);
		}
	}
}

/** Long poles would each cross the whole grid, so only their ends are noted, and then summed. */
static void mark_poles(struct grid *grid, const struct nest *nest, enum pole_kind kind, uint8_t marks)
{
	const struct grid_window *window = &grid->window;
	size_t width = window->position_bins, cells = window->plane_bins * width;
	uint32_t *rises = ph_calloc(cells + width + 1, sizeof(*rises));
	vec_each(pole, &nest->poles) {
		if (pole->kind != kind)
			continue;
		struct bins planes = plane_bins(window, pole->from, pole->to + 1);
		struct bins positions = position_bins(window, pole->position, pole->count);
		for (size_t position = positions.begin; position < positions.end; position++) {
			rises[planes.begin * width + position]++;
			rises[planes.end * width + position]--;
		}
	}
	for (size_t at = 0; at < cells; at++) {
		grid->marks[at] |= rises[at] ? marks : 0;
		rises[at + width] += rises[at];
	}
	free(rises);
}

struct grid nest_grid(const struct nest *nest, struct grid_window window)
{
	struct grid grid = { window, ph_calloc((size_t)window.plane_bins * window.position_bins + 1, 1),
		             ph_calloc(window.plane_bins + 1, 1) };
	memset(grid.begins, NEST_NO_BEGINNING, window.plane_bins);
	for (uint64_t plane = window.first_plane; plane < ph_min(window.end_plane, nest->planes.count);
	     plane++)
		mark_plane(&grid, nest, plane);
	mark_poles(&grid, nest, POLE_LIFETIME, GRID_LIFETIME);
	mark_poles(&grid, nest, POLE_ANTI, GRID_ANTI);
	mark_poles(&grid, nest, POLE_INPUT, GRID_INPUT);
	return grid;
}

void grid_free(struct grid *grid)
{
	free(grid->marks);
	free(grid->begins);
	*grid = (struct grid){ 0 };
}
