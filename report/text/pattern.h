// report/text/pattern.h: picks the phases and operations that say something about an object from the phases
// that chance made.
#pragma once

#include "analysis/findings.h"

/** A phase, or one line's searches, sorts, reverses or clears. */
struct pattern_part {
	const struct phase_finding *phase; // or NULL
	const struct phase_totals *totals; // all of the phase's repeats, or only the long ones
	enum action action;
	const struct source_place *place;
	uint64_t repeats, accesses;
	size_t order; // breaks ties
};

struct pattern {
	VEC(struct pattern_part) parts; // most accesses first
	uint64_t unexplained;           // accesses in none of them, nor in upkeep
};

struct pattern pattern_of(const struct object_finding *object);
void pattern_deinit(struct pattern *pattern);
