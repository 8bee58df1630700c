// tracer/loops/tape.h: a copy of some of a thread's records, to compare later ones with and to read again.
// It leaves out what depends on the ring: stamps, and the cuts in a summary at the end of a segment.
#pragma once

#include "tracer/objects/traced.h"

/** All zeros is empty. */
struct tape {
	VEC(uint64_t) words;
	uint64_t first_tally;            // the thread's when it began
	const struct code_point *caller; // the latest that is on it
	size_t at;                       // the next record to compare, or the summary that was cut
	bool is_cut;
	uint64_t rows;        // of that summary so far
	uint64_t tally_shift; // from the tape's tallies to those that it is compared with
};

void tape_begin(struct tape *tape, uint64_t tally);
/** Whole records, all under one caller. False if one cannot be read again, or the tape is full. */
bool tape_append(struct tape *tape, const struct traced_thread *thread, const uint64_t *record,
                 const uint64_t *end, const struct code_point *caller);
void tape_rewind(struct tape *tape, uint64_t tally);
/** Moves on over the records that are the same, and returns where those end. It stops at a stamp. */
const uint64_t *tape_match(struct tape *tape, const struct traced_thread *thread, const uint64_t *record,
                           const uint64_t *end);
/** Gives the tracker all that has matched since the rewind. */
void tape_replay(struct tape *tape, struct traced_thread *thread);
void tape_free(struct tape *tape);

static inline bool tape_is_at_end(const struct tape *tape)
{
	return tape->at == tape->words.count;
}
