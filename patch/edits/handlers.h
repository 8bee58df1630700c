// patch/edits/handlers.h: the code that each handling of a variable adds to a rewritten loop.
#pragma once

#include "patch/edits/rewriter.h"

/** The places for that code, in the order of the text. */
enum stage_of_loop {
	AT_START,        // of the rewrite; it names and changes things, and writes nothing
	AT_DECLARATIONS, // before the threads start
	AT_THREAD_DECLARATIONS,
	AT_THREAD_START,
	AT_BLOCK_DECLARATIONS,
	AT_BLOCK_END, // in the order of the blocks
	AT_THREAD_END,
	AT_END,
	LOOP_STAGES,
};

/** A buffer for one operand of a block's folds. */
struct term_buffer {
	const char *name, *type;
	size_t position; // in its statement
};

struct handler {
	struct rewriter *rewriter;
	const struct handled *handled;
	const struct handler *first, *end; // of the loop's
	const char *local;                 // what stands in for the variable, or counts its terms
	const char *index;                 // for a loop over terms or elements
	const char *extra;                 // or NULL; which fold a term is for, or whether a block met a NaN
	const char *size, *last; // of a copy; the second, or NULL, points to that of the last iteration
	const char *prologue;    // or NULL; an expression to start each iteration
	uint64_t block;          // its iterations
	VEC(struct term_buffer) buffers;
	VEC(const char *) folds; // the different statements that fold the terms
	size_t statement_count;
};

void handler_run(struct handler *handler, enum stage_of_loop stage);
void handler_free(struct handler *handler);

// The rest is for the files of handlers.

/** A new one, from the variable's own. */
const char *handler_name(const struct handler *handler, const char *suffix);
/** Starts a loop of `index` from 0 to `count`. In old C, handler_declare_index comes first. */
void handler_put_loop(struct handler *handler, const char *count);
void handler_declare_index(struct handler *handler);

/** The compilers' own names need no header. */
const char *header_prefix(const byte_buffer *text, size_t place, const char *header);
/** That for the loop's own place. */
const char *library_prefix(const struct handler *handler, const char *header);

// copies.c
void copy_prepare(struct handler *handler);
void copy_declare(struct handler *handler);
void block_declare_index(struct handler *handler);
void block_allocate(struct handler *handler);
void copy_release(struct handler *handler);
void block_restore(struct handler *handler);

// bests.c
void best_prepare(struct handler *handler);
void best_declare_start(struct handler *handler);
void best_declare(struct handler *handler);
void best_fold(struct handler *handler);

// scatters.c
void atomic_prepare(struct handler *handler);
void scatter_prepare(struct handler *handler);
void scatter_declare(struct handler *handler);
void scatter_fold(struct handler *handler);
void vector_declare(struct handler *handler);
void vector_merge(struct handler *handler);

// tallies.c
void tally_prepare(struct handler *handler);
void tally_declare(struct handler *handler);
void window_merge(struct handler *handler);
void log_declare_index(struct handler *handler);
void log_fold(struct handler *handler);
void log_release(struct handler *handler);

// terms.c
void terms_prepare(struct handler *handler);
void terms_declare(struct handler *handler);
void terms_fold(struct handler *handler);
