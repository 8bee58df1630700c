// tracer/loops/packed_cells.h: a page's cells in 7 bytes each, for pages that need thousands of them.
// Each word keeps the low bits of its time, and an index into the page's table of all the rest.
#pragma once

#include "core/vec.h"
#include "tracer/loops/cell.h"

enum { PACKED_CELL_BYTES = 7 };

struct packed_cells {
	VEC(uint64_t) table; // the first is 0
	size_t count;
	uint8_t bytes[];
};

/** All zeros. */
struct packed_cells *packed_cells_create(size_t count);
/** Takes NULL. */
void packed_cells_destroy(struct packed_cells *packed);
struct cell packed_cell(const struct packed_cells *packed, size_t index);
/** False, changing no cell, if the page's words differ too much for its table. */
bool packed_cell_set(struct packed_cells *packed, size_t index, struct cell cell);
/** How many cells from `index` on are equal, up to `most`. */
size_t packed_cells_alike(const struct packed_cells *packed, size_t index, size_t most);
/** Copies a cell over the `count - 1` after it. */
void packed_cell_spread(struct packed_cells *packed, size_t index, size_t count);

static inline const void *packed_cell_bytes(const struct packed_cells *packed, size_t index)
{
	return packed->bytes + index * PACKED_CELL_BYTES;
}
