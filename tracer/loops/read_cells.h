// tracer/loops/read_cells.h: the cells of a page that is only read, in a byte each.
// That indexes a small table of reads. When it is full, those that the loops can no longer tell apart become
// one.
#pragma once

#include <stddef.h>

#include "tracer/loops/cell.h"

/** Returns the word that stands for all the reads that mean the same from now on. */
typedef uint64_t read_rounding(void *context, uint64_t read);

struct read_cells {
	uint16_t count, read_count, room;
	uint8_t *indices;
	uint64_t reads[]; // the first is 0
};

/** All zeros. Free it with free. */
struct read_cells *read_cells_create(size_t count);
/** False, changing nothing that matters, if the cell has a write or the reads differ too much. */
bool read_cells_set(struct read_cells *cells, size_t index, size_t count, struct cell cell,
                    read_rounding *round, void *context);

static inline struct cell read_cell(const struct read_cells *cells, size_t index)
{
	return (struct cell){ 0, cells->reads[cells->indices[index]] };
}
