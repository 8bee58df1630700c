// analysis/phases/monotone_run.h: follows one thread's reads, or its writes, of one instance, and cuts them
// into monotone runs. A monotone run of enough elements goes to the tally as a phase.
// docs/internals/phases.md has the rules.
//
// Lines matter in two ways. An unfamiliar line that carries on from an established phase is the next loop,
// and starts a new one. One that comes earlier may be the loop's next statement, or the first of a loop that
// follows a lone access; so what came before it is noted as the *lead*, and left out in the end if the rest
// is a phase of that line alone. Sets of lines are masks, in which every 64th line shares a bit.
#pragma once

#include "analysis/phases/scan.h"

/** One access, or several that fill a range between them. */
struct element_range {
	int64_t low, high; // elements, inclusive
	uint64_t accesses;
	uint32_t line;
	bool interrupted; // the other kind of access came since the last touch
	bool mixed;       // it came between this touch's own parts
	bool descending;  // those parts ran backward
};

enum monotone_run_flag {
	MONOTONE_RUN_MIXED = 1,          // the other kind of access came in between
	MONOTONE_RUN_MIXED_IF_GROWN = 2, // it came only before a repeated touch of the last element
	MONOTONE_RUN_UNEVEN = 4,         // the stride varies
	MONOTONE_RUN_HAS_LEAD = 8,
	MONOTONE_RUN_DESCENDING = 16, // which way to report a single wide touch
	MONOTONE_RUN_SEVERAL_LINES = 32,
	MONOTONE_RUN_RESIZED = 64, // the list's length has changed since it began
};

struct monotone_run_lead {
	uint64_t elements, accesses;
	int64_t stride;
	uint32_t flags;
};

/** All zeros but for `tally` and `length` is empty. */
struct monotone_run {
	int64_t low;          // of the last touch
	int64_t extra;        // its elements beyond `low`
	int64_t heading;      // 1, -1, or 0 before the first step
	int64_t stride;       // the last step, or 0 if none followed the lead
	uint64_t elements;    // distinct ones, with the lead's
	uint64_t accesses;    // with the lead's
	uint64_t retouches;   // of the last element
	uint64_t quick_lines; // `familiar_lines` if the last touch was of one element, else 0
	uint32_t line;        // the last that advanced
	uint32_t flags;       // since the lead
	uint64_t familiar_lines;
	struct tally *tally;
	struct monotone_run_lead lead; // only with MONOTONE_RUN_HAS_LEAD
	uint64_t length;               // of the instance, in elements
	// Only with MONOTONE_RUN_RESIZED. A phase is tallied late, and must be measured against the length of
	// its time.
	uint64_t earlier_length, accesses_by_then;
	struct scan_memory *scans; // or NULL
};

static inline uint64_t line_bit(uint32_t line)
{
	return UINT64_C(1) << (line & 63);
}

void monotone_run_add(struct monotone_run *monotone, const struct element_range *touch);
void monotone_run_set_length(struct monotone_run *monotone, uint64_t length);
/** Ends the current monotone run. */
void monotone_run_close(struct monotone_run *monotone);
/** monotone_run_add for one element, of a line in `quick_lines`, that turns back from a phase. */
void monotone_run_turn_from_phase(struct monotone_run *monotone, int64_t element, uint32_t line,
                                  bool interrupted);

static inline void monotone_run_forget(struct monotone_run *monotone)
{
	monotone->elements = monotone->quick_lines = monotone->familiar_lines = 0;
}

static inline void monotone_run_retouch(struct monotone_run *monotone, uint32_t line, bool interrupted)
{
	monotone->accesses++;
	monotone->retouches++;
	monotone->flags |= (interrupted & (monotone->elements > 1)) * MONOTONE_RUN_MIXED_IF_GROWN |
	                   (line != monotone->line) * MONOTONE_RUN_SEVERAL_LINES;
}

/** Starts anew with `touches` touches of the last element, for `line` to step on from. */
static inline void monotone_run_restart_at_last(struct monotone_run *monotone, uint64_t touches,
                                                uint32_t line)
{
	monotone->heading = monotone->stride = 0;
	monotone->elements = 1;
	monotone->accesses = touches;
	monotone->retouches = touches - 1;
	monotone->flags = 0;
	monotone->line = line;
}

/** Goes on from a single element to another. */
static inline void monotone_run_step(struct monotone_run *monotone, int64_t step, uint32_t line,
                                     bool interrupted)
{
	bool mixed = interrupted | ((monotone->flags & MONOTONE_RUN_MIXED_IF_GROWN) != 0);
	bool uneven = (monotone->stride != 0) & (monotone->stride != step);
	monotone->flags |= mixed * MONOTONE_RUN_MIXED | uneven * MONOTONE_RUN_UNEVEN |
	                   (line != monotone->line) * MONOTONE_RUN_SEVERAL_LINES;
	monotone->elements++;
	monotone->accesses++;
	monotone->retouches = 0;
	monotone->low += step;
	monotone->stride = step;
	monotone->heading = step >> 63 | 1;
	monotone->line = line;
}

/** monotone_run_add for one element, with the usual cases inline. */
__attribute__((always_inline)) static inline void
monotone_run_add_element(struct monotone_run *monotone, int64_t element, uint32_t line, bool interrupted)
{
	int64_t step = element - monotone->low;
	if (ph_unlikely(!(monotone->quick_lines & line_bit(line)))) {
		monotone_run_add(monotone, &(struct element_range){ element, element, 1, line,
		                                                    .interrupted = interrupted });
	} else if (!step) {
		monotone_run_retouch(monotone, line, interrupted);
	} else if (step * monotone->heading >= 0) {
		monotone_run_step(monotone, step, line, interrupted);
	} else if (monotone->elements >= PHASE_MIN_ELEMENTS) {
		monotone_run_turn_from_phase(monotone, element, line, interrupted);
	} else {
		monotone_run_restart_at_last(monotone, monotone->retouches + 1, line);
		monotone_run_step(monotone, step, line, interrupted);
	}
}

/** Takes the last step again `times` times. A step of 0 is a repeated touch. */
static inline void monotone_run_repeat_step(struct monotone_run *monotone, int64_t step, uint64_t times)
{
	monotone->low += step * (int64_t)times;
	monotone->accesses += times;
	*(step ? &monotone->elements : &monotone->retouches) += times;
}
