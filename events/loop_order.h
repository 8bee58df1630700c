// events/loop_order.h: what a loop's text shows of the edits that keep some order between its iterations: a
// pipeline, a search or a wavefront. It travels inside the facts of loop_edit.h. docs/internals/edits.md has
// the terms. Saved files depend on the enums: add, but never renumber.
#pragma once

#include "events/loop_edit.h"

enum { MOST_STATEMENTS = 32, MOST_PASSES = 32, MOST_WAVEFRONT_ROWS = 64 };

/** Bit 0 is the header, and the others are the body's own statements. */
typedef uint32_t statement_set;

enum statement_trait {
	STATEMENT_HIDES = 1 << 0,   // it calls code of the program that was not followed
	STATEMENT_FOREIGN = 1 << 1, // or a library's, and that is none of the next three
	STATEMENT_READS = 1 << 2,   // from a stream, or from a library's generator
	STATEMENT_PRINTS = 1 << 3,
	STATEMENT_EXITS = 1 << 4, // it may end the program, other than by aborting
	STATEMENT_CONTINUES = 1 << 5,
	STATEMENT_BREAKS = 1 << 6,
	STATEMENT_NAMES = 1 << 7, // it declares something that is no variable
	STATEMENT_DECLARES = 1 << 8,
	STATEMENT_NEEDS_FIRST_THREAD = 1 << 9, // it draws from a generator that each thread has for itself
};

struct body_statement {
	struct text_range range; // empty for the header
	const char *type;        // or NULL; it is an expression within the next statement, and can be hoisted
	uint32_t first_line, last_line;
	uint32_t traits; // enum statement_trait
	uint32_t weight; // a rough cost
	statement_set
		conflicts; // those with which it may share memory in one iteration; of the header, its step
};

/** The lines of a function that some statements call. */
struct callee_lines {
	const char *file; // without folders
	uint32_t first, last;
	statement_set callers;
};

/** One for each `struct written`. */
struct row_use {
	statement_set uses, writes; // no write if it is only handed to a function that prints it
	uint32_t variable;          // from 1, if it lies in that or in its own heap block; or 0
	bool is_stream;
	bool is_lent; // to a library, whose stores the run may not see
};

/** One that the loop declares, or one from outside that it writes. */
struct body_variable {
	const char *name;
	const char *type; // or NULL; given if it can be declared again and assigned
	statement_set declared, uses, writes;
	statement_set addressed; // a pointer to it may outlast these
	bool is_copyable;        // a task can have a copy
	bool is_element;         // a reference to an element of the range
};

/** A loop whose only effects are in the branches that leave it. */
struct search_facts {
	VEC(struct text_range) exits; // rising; none unless later iterations are shown to do no harm
	bool ends_with_exit;
	const char *before_start, *after_start; // the header, around its first assignment
};

/** A loop whose body is one loop, which can be cut into blocks that each wait only for the row before. */
struct wavefront_facts {
	struct text_range header, whole; // of the inner loop; empty if there is no wavefront
	const char *outer, *inner;       // the counters
	const char *declaration, *start, *bound, *test,
		*step; // of the inner header; `test` follows the counter
	bool outer_descends, inner_descends, is_inclusive;
	bool is_wide_unsigned; // the inner counter or its bound
	bool looks_ahead;      // a block also needs the next one of the row before
	uint64_t rows;         // a bit for each `struct written` whose dependences all fit
};

/** No dependence of a wavefront looks further ahead than this, so no block is shorter. */
enum { WAVEFRONT_REACH = 2 };

/** A loop over the rows, perhaps in another function or file. */
struct band_pass {
	uint64_t digest; // of its file
	struct text_range whole;
	uint64_t header_end, body; // the second is where the statement begins that it repeats
	bool waits;                // for the rows before
	const char *reversed;      // or NULL; as `downward` of the edit's facts, if it must turn round
};

/** A wavefront whose iterations each make passes over the same rows. */
struct band_facts {
	VEC(struct band_pass) passes; // none if it is no such loop
	VEC(const char *) switches;   // conditions that must hold
	uint64_t rows;                // as a wavefront's
};

struct order_facts {
	const char *obstacle; // or NULL; one that has nothing to do with its header or its breaks
	bool jumps_out;       // by a return or goto
	bool is_canonical;    // `omp for` can take its header
	VEC(struct body_statement) statements; // none if the body cannot be cut
	VEC(struct callee_lines) callees;
	VEC(struct row_use) rows;
	VEC(struct body_variable) variables;
	struct search_facts search;
	struct wavefront_facts wavefront;
	struct band_facts bands;
};

void order_facts_encode(byte_buffer *out, const struct order_facts *facts);
/** False if they are absent or malformed. It points into `packed`. Free `ret` either way. */
bool order_facts_decode(struct packed_facts packed, struct order_facts *ret);
void order_facts_free(struct order_facts *facts);
void band_facts_free(struct band_facts *bands);
