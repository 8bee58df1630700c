#include "tracer/loops/read_cells.h"

#include <assert.h>
#include <string.h>

#include "core/memory.h"

enum { CELLS_FOR_A_READ = 16, LEAST_ROOM = 48, MOST_ROOM = UINT8_MAX + 1, RECENT_READS = 4 };

struct read_cells *read_cells_create(size_t count)
{
	size_t room = ph_max(count / CELLS_FOR_A_READ, LEAST_ROOM);
	assert(room <= MOST_ROOM);
	struct read_cells *cells = ph_calloc(1, sizeof(*cells) + room * sizeof(*cells->reads) + count);
	*cells = (struct read_cells){ count, 1, room, (uint8_t *)(cells->reads + room) };
	return cells;
}

/** Looks among the last `tried`, and else adds it. */
static size_t index_of(struct read_cells *cells, uint64_t read, size_t tried)
{
	for (size_t at = cells->read_count;
	     read && at-- > cells->read_count - ph_min(tried, cells->read_count);)
		if (cells->reads[at] == read)
			return at;
	if (read)
		cells->reads[cells->read_count] = read;
	return read ? cells->read_count++ : 0;
}

static void collect(struct read_cells *cells, read_rounding *round, void *context)
{
	bool is_used[MOST_ROOM] = { 0 };
	uint8_t renumbered[MOST_ROOM] = { 0 };
	for (size_t at = 0; at < cells->count; at++)
		is_used[cells->indices[at]] = true;
	size_t count = cells->read_count;
	cells->read_count = 1;
	for (size_t at = 1; at < count; at++)
		if (is_used[at])
			renumbered[at] = index_of(cells, round(context, cells->reads[at]), MOST_ROOM);
	for (size_t at = 0; at < cells->count; at++)
		cells->indices[at] = renumbered[cells->indices[at]];
}

bool read_cells_set(struct read_cells *cells, size_t index, size_t count, struct cell cell,
                    read_rounding *round, void *context)
{
	if (cell.write)
		return false;
	if (cells->read_count == cells->room) {
		collect(cells, round, context);
		if (cells->read_count > cells->room * 3 / 4)
			return false;
	}
	memset(cells->indices + index, (int)index_of(cells, cell.read, RECENT_READS), count);
	return true;
}
