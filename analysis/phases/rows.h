// analysis/phases/rows.h: an instance's part of a nest, where each row is the one before moved by a pitch,
// as in a tile or a grid. A few rows are walked until the track is steady, and the rest are multiplied.
#pragma once

#include "analysis/phases/instance.h"

struct instance_rows {
	uint64_t count, length; // rows, and inner iterations in each
	int64_t pitch;          // bytes
	unsigned inner_count, column_count;
	const struct run_column *columns; // of the first row; the outer ones come last
};

/** Returns the number of elements touched. */
uint64_t instance_add_rows(struct instance *instance, const struct site *sites,
                           const struct instance_rows *rows);
