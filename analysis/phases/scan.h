// analysis/phases/scan.h: sorts read phases by their shape: those that cover most of the object, and scans
// from one end. A line whose scans stop at places that follow no trend is a hand-written search.
#pragma once

#include "analysis/phases/tally.h"

enum { SCAN_LINES = 4, SCAN_LINE_REACH = 2 };

/** Scans in a row that stopped at one place. */
struct scan_stop {
	uint64_t place, times;
};

/** Where the last scans of a few lines stopped, in one instance. All zeros is empty. */
struct scan_memory {
	struct scan_stops {
		uint32_t line;
		bool is_shared; // with its neighbours
		struct scan_stop last, before;
		uint64_t earlier_times; // of the one before those
	} lines[SCAN_LINES];
	unsigned oldest;
};

/** A finished read phase, in its object. */
struct placed_phase {
	struct phase phase;
	uint64_t last, length; // its last element, and how many the object had then
	bool has_several_lines;
	bool ends_wide; // as a memcpy does, which cannot stop at what it finds
};

/** Only whether it covers an instance of `length` elements. */
void scan_note_cover(struct read_shapes *shapes, const struct tally *tally, const struct phase *phase,
                     uint64_t length, uint64_t times);
/** Allocates `*memory` when it is first needed. */
void scan_note(struct tally *tally, struct scan_memory **memory, const struct placed_phase *placed);
/** Whether a line's scans are searches, in an object that was written `writes` times. */
bool scans_are_searches(const struct read_shapes *shapes, enum object_kind kind, enum site_use use,
                        uint64_t writes);
