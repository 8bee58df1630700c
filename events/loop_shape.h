// events/loop_shape.h: what a loop's body looks like, for the skeletons. It ends a LOOP_PACKET_SOURCE.
// It owns no memory. Saved files depend on the enums and limits: add, but never renumber.
#pragma once

#include "events/loop.h"

enum { SHAPE_ARRAYS = 12, SHAPE_STATEMENTS = 16, SHAPE_STRINGS = SHAPE_ARRAYS + 9 };

/** How a body adds to the end of an array or list, at most once in an iteration. */
enum append_kind {
	APPEND_NONE,
	APPEND_ALWAYS,
	APPEND_ELEMENT,  // under a test, an element as it is
	APPEND_TESTED,   // a value that is computed first, and then tested
	APPEND_COMPUTED, // a value that is computed once the test has passed
	APPEND_KINDS,
};

struct append {
	enum append_kind kind;
	const char *output;
	const char *cursor;             // what holds the position; the output itself if it is a container
	uint32_t first_line, last_line; // of the loop's statements that do it
	uint32_t callee_first_line, callee_last_line; // of a function that does it for them, or 0
};

/** Bytes of the loop's file, half-open. */
struct text_range {
	uint64_t begin, end;
};

/** What it takes to rewrite a plain filter so that it works on packets. */
struct packing {
	const char *element;   // one of the output, as an expression; NULL unless the filter is plain
	uint64_t element_size; // in bytes
	const char *counter, *counter_type;
	const char *start, *bound; // the counter goes up by one, and stops short of the bound
	const char *prologue;      // or NULL; declares a range-for's variable from the counter
	struct text_range body;    // without a final semicolon
	struct text_range target;  // where the value goes: b[k++], *p++, b[k], or the container
	struct text_range step;    // of the cursor, if that is a statement of its own; or empty
	bool is_container;
};

/** An array or list that the loop reads. */
struct array_read {
	const char *name;
	uint64_t lines;      // a loop_line_bit for each
	bool is_elementwise; // each iteration reads only the next element
};

/** The header, or one of the body's own statements. */
struct shape_statement {
	uint32_t first_line, last_line;
	// Bit n stands for `written` n, up to SHAPE_FIRST_LOCAL; the rest for variables of the body.
	uint64_t reads, writes;
	uint64_t calls;  // a shape_call_bit for each function that it calls, directly or not
	uint32_t weight; // a rough cost of its operations, without the loops in it
	bool has_loop;   // itself, or in a function that was followed
	bool hides;      // it calls something that was not followed
};

enum { SHAPE_FIRST_LOCAL = 32 };

struct loop_shape {
	bool is_known;
	bool folds_elements; // its reductions take elements as they are, and it computes nothing else
	bool has_more_arrays;
	bool scatters;    // it writes an array other than element by element, or by appending
	bool needs_count; // it uses the number of its elements for more than to stop
	// What it reads whole, and what the code since the loop before it names, between blanks; NULL if
	// unknown.
	const char *needs;
	struct append append;
	struct packing packing;
	unsigned array_count, statement_count;
	struct array_read arrays[SHAPE_ARRAYS];
	struct shape_statement
		statements[SHAPE_STATEMENTS]; // the header first; the last may stand for several
};

/** For a function's name; its qualifiers and template arguments do not count. */
uint64_t shape_call_bit(const char *function);
/** Points `ret` at each of its strings, and gives their number. */
size_t loop_shape_strings(struct loop_shape *shape, const char **ret[SHAPE_STRINGS]);

void loop_shape_encode(byte_buffer *out, const struct loop_shape *shape);
/** Sets the reader's `bad` if it is malformed. */
void loop_shape_decode(struct byte_reader *in, struct loop_shape *ret);
