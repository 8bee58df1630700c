// source/text_loops.h: where the loops of a source file begin and end, from its tokens alone.
// Debug information does not say, and a compiler is too slow to ask while the program waits.
#pragma once

#include "source/fortran/statements.h"

/** Ordered as numbers. Lines and columns count from 1, columns in bytes. */
typedef uint64_t text_position;

static inline text_position text_at(uint32_t line, uint32_t column)
{
	return (uint64_t)line << 32 | column;
}

static inline uint32_t text_line(text_position position)
{
	return position >> 32;
}

/** Each pair of positions is a range with both its ends. */
struct text_loop {
	text_position begin, end;
	text_position start_begin, start_end;     // what a `for` does first, and only once
	text_position step_begin;                 // or 0; the last part of a `for`'s header
	text_position control_begin, control_end; // the header, or the `while` of a `do`
	int parent;                               // or -1
	bool is_macro;                            // written NAME(...) STATEMENT, so it may be no loop
};

struct text_loops {
	VEC(struct text_loop) loops; // by their beginning
	VEC(uint32_t) odd_lines;     // rising: those with a goto or a call of a macro, which may hide a loop
};

void text_loops_of_c(const char *text, size_t size, struct text_loops *ret);
void text_loops_of_fortran(const char *text, size_t size, struct source_form form, struct text_loops *ret);
void text_loops_free(struct text_loops *loops);
/** The innermost that repeats the position, or NULL. A column of 0 stands for the line's end. */
const struct text_loop *text_loop_at(const struct text_loops *loops, uint32_t line, uint32_t column);
bool text_loop_controls(const struct text_loop *loop, uint32_t line, uint32_t column);
bool text_line_is_odd(const struct text_loops *loops, uint32_t line);
