// patch/edits/order.h: the edits of analysis/verdicts/order.h. Each site's loop is the ordering's `rest`.
#pragma once

#include "analysis/verdicts/order.h"
#include "patch/edits/rewriter.h"

enum { PIPELINE_SLOTS = 256 };

#define PIPELINE_COMMENT "One thread runs the loop and hands out the work."
#define ORDERED_PIPELINE_COMMENT                                                                             \
	"One thread runs the loop and hands out the work; the second tasks run in order."
#define SEARCH_COMMENT "Threads look for the first iteration that leaves the loop, which then starts there."
#define WAVEFRONT_SCHEDULE "ordered(2) schedule(static, 1)"
#define WAVEFRONT_COMMENT "A wavefront: each block waits for what it needs of the iteration before."
#define STRIP_SCHEDULE "ordered schedule(static)"
#define DOWNWARD_COMMENT "It goes down as the wavefront does, so that each thread keeps its rows."
#define STRIP_COMMENT                                                                                        \
	"A wavefront: each thread keeps its rows, and takes a strip of them after the thread before."

const char *edit_ordering(const struct edit_site *site, struct insertion *ret);

// order_bands.c
const char *edit_bands(const struct edit_site *site, struct insertion *ret);
/** This site's loop is the pass. Adds to `ret` even if it says why the text does not allow that. */
const char *edit_pass(const struct edit_site *site, const struct band_pass *pass, insertion_list *ret);

/** Makes it an ordered region. */
void order_tail(struct rewriter *rewriter, const struct ordering *ordering);
void put_pipeline(struct rewriter *rewriter, const struct ordering *ordering);
void put_search(struct rewriter *rewriter, const struct ordering *ordering, uint64_t block_length);
void put_wavefront(struct rewriter *rewriter, const struct ordering *ordering);
/** With the comment on what it assumes. Takes over `directive`. */
void put_assuming(struct rewriter *rewriter, char *directive);
/** Opens a block if the loop's place takes no declaration. */
void prepare_declarations(struct rewriter *rewriter);
