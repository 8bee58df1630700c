// tracer/objects/nest.h: many entries of a short loop in a row, as in a sparse matrix's product.
// Each row is a summary and the same few plain records, so their fixed costs are paid once.
#pragma once

#include "tracer/objects/repeats.h"

enum { NEST_ROWS = 128, NEST_OUTER_BLOCKS = 4, NEST_OUTER_WORDS = 24, NEST_LIST_WORDS = 2048 };

struct nest {
	size_t rows, outer_count, outer_words;
	struct repeats inner;                     // straight through the rows
	struct repeats outers[NEST_OUTER_BLOCKS]; // an iteration for each row
	const uint64_t *shifts[BLOCK_MAX_PROBES]; // by inner probe, as in struct event_nest
	const uint64_t *summaries[NEST_ROWS];
	uint32_t lengths[NEST_ROWS];
	// What those point to.
	uint64_t list[NEST_LIST_WORDS], outer_records[NEST_ROWS * NEST_OUTER_WORDS];
	uint64_t shift_values[BLOCK_MAX_PROBES][NEST_ROWS];
};

/** `record` is a summary. Returns where the nest ends, or NULL, having read nothing, if none begins there. */
const uint64_t *records_try_nest(struct traced_thread *thread, struct block *block, const uint64_t *record,
                                 const uint64_t *end);

/** The same, but it tries ever more rarely where there are none. */
static inline const uint64_t *records_read_nest(struct traced_thread *thread, struct block *block,
                                                const uint64_t *record, const uint64_t *end)
{
	if (ph_unlikely(!block->history.nest_wait))
		return records_try_nest(thread, block, record, end);
	block->history.nest_wait--;
	return NULL;
}
