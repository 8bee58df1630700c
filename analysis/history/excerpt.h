// analysis/history/excerpt.h: one object's accesses in a span of time, and the plots and phases in them.
// All instances of the object lie over each other.
#pragma once

#include "analysis/history/trail.h"

struct excerpt_trail {
	struct trail_kind kind;
	stroke_list strokes; // in the order of time; the first and last may reach beyond what was asked for
	uint64_t gap;        // 0 if these are all; else each stands for its own count or this many, if more
};

struct excerpt {
	uint64_t element_size;
	bool is_sampled; // what it has did happen, but it does not have all
	VEC(struct excerpt_trail) trails;
};

void excerpt_free(struct excerpt *excerpt);

/** The caller fills in all of this. The window is not empty. */
struct plot {
	struct window_bounds window;
	unsigned columns, rows;
	uint16_t *cells; // [row * columns + column]: a bit for each enum action; row 0 has the lowest indices
};

/** Adds to the cells. An access fills all those that its time and its elements cover. */
void excerpt_draw(const struct excerpt *excerpt, const struct plot *plot);
/** The one to show of a cell's actions, which are not none. The rarer kinds win, and a write over a read. */
enum action leading_action(unsigned actions);

/** When a line did what one of the object's findings names. */
struct phase_span {
	const struct phase_finding *phase; // of a strict and a relaxed twin, the busier
	uint64_t begin, end;
	uint64_t passes; // that were joined in it; fewer than ran, if the excerpt is sampled
};

typedef VEC(struct phase_span) phase_spans;

/**
 * Sorted by their beginning. Those of one phase never overlap; those of several may. Passes are joined while
 * they and the time between them are shorter than `resolution`. The caller frees the vector.
 */
phase_spans excerpt_phases(const struct excerpt *excerpt, const struct object_finding *object,
                           uint64_t resolution);
