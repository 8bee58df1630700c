// analysis/phases/tally.h: the finished phases of an object's reads, or of its writes, summed by line.
// The sums do not depend on the order in which phases finish.
#pragma once

#include "analysis/findings.h"
#include "core/u64_map.h"

enum {
	PHASE_MIN_ELEMENTS = 4,
	// 16 random indices are in order about once in 10^13 tries; 8 are evenly spaced almost as rarely.
	LONG_PHASE_ELEMENTS = 16,
	LONG_EVEN_PHASE_ELEMENTS = 8,
};

struct phase {
	uint32_t line;
	bool backward, strict;
	uint64_t elements, accesses;
	uint64_t stride; // 0 if it varies
};

struct line_tally {
	struct phase_totals totals[2][2][2]; // [backward][strict][long]
	struct read_shapes shapes;
};

struct tally {
	struct u64_map lines; // line id to struct line_tally
	uint64_t skipped; // each phase added also stands for this many more, in iterations that are skipped
	double covering_share; // of the elements, for a read phase to cover the object
	bool of_reads;
};

struct line_tally *tally_new_line(struct tally *tally, uint32_t line);
void tally_deinit(struct tally *tally);

static inline struct line_tally *tally_line(struct tally *tally, uint32_t line)
{
	return u64_map_get(&tally->lines, line) ?: tally_new_line(tally, line);
}

static inline void phase_totals_add(struct phase_totals *sum, const struct phase_totals *more)
{
	if (!more->repeats)
		return;
	bool same_stride = (sum->repeats == 0) | (sum->stride == more->stride);
	sum->stride = more->stride * same_stride;
	sum->repeats += more->repeats;
	sum->accesses += more->accesses;
	sum->longest = ph_max(sum->longest, more->longest);
}

static inline bool phase_is_long(uint64_t elements, uint64_t stride)
{
	return (elements >= LONG_PHASE_ELEMENTS) | ((elements >= LONG_EVEN_PHASE_ELEMENTS) & (stride != 0));
}

// Inline, because random indices make a short phase every 15 accesses or so.
static inline void tally_add(struct tally *tally, struct phase phase)
{
	struct line_tally *line = tally_line(tally, phase.line);
	bool is_long = phase_is_long(phase.elements, phase.stride);
	uint64_t times = 1 + tally->skipped;
	phase_totals_add(
		&line->totals[phase.backward][phase.strict][is_long],
		&(struct phase_totals){ times, times * phase.accesses, phase.elements, phase.stride });
}
