// analysis/phases/nest_parts.h: sorts a nest's columns by how their instances can take them.
#pragma once

#include "analysis/phases/rows.h"

struct nest_parts {
	const struct event_nest *whole;
	uint64_t row; // the next
	bool has_even_lengths;
	// Of the rows in hand.
	uint32_t even_count;
	struct instance_rows even[RUN_MAX_COLUMNS];
	struct event_run
		straight[2]; // [is_outer]: of instances that are only in that loop, and go straight through
	struct event_nest rest;
	// What those point to.
	struct run_column even_columns[2 * RUN_MAX_COLUMNS], straight_columns[2][RUN_MAX_COLUMNS],
		rest_columns[2][RUN_MAX_COLUMNS];
	const uint64_t *shifts[RUN_MAX_COLUMNS];
};

void nest_parts_begin(struct nest_parts *parts, const struct event_nest *nest);
/** Takes the next rows in hand. False if none are left. */
bool nest_parts_next(struct nest_parts *parts);
