// analysis/phases/window.h: undoes a compiler's reordering of the vector accesses in an unrolled iteration.
// Wide accesses from distinct sites of one line wait here. Those that fill a range between them, with
// neither gap nor overlap, then reach the monotone run as one touch, whatever their order was.
#pragma once

#include "analysis/phases/divisor.h"
#include "analysis/phases/monotone_run.h"

enum { WINDOW_MAX_PIECES = RUN_MAX_COLUMNS };

struct piece {
	uint64_t begin, end; // bytes
	uint64_t elements;
	uint32_t site, line;
	bool interrupted; // the other kind of access came just before it
};

struct window {
	VEC(struct piece) pieces;
};

/** Hands all that waits to the monotone run. */
void window_flush(struct window *window, struct monotone_run *monotone, const struct divisor *element_size);

/** A site that comes again starts the next iteration. */
static inline bool window_admits(const struct window *window, uint32_t site, uint32_t line)
{
	for (size_t at = 0; at < window->pieces.count; at++)
		if (window->pieces.items[at].site == site)
			return false;
	return !window->pieces.count ||
	       (window->pieces.count < WINDOW_MAX_PIECES && window->pieces.items->line == line);
}
