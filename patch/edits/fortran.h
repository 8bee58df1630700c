// patch/edits/fortran.h: what the parts of a Fortran loop's rewrite share.
// New variables are declared in a BLOCK construct around the loop, which needs no change elsewhere.
#pragma once

#include "patch/edits/fortran_text.h"
#include "patch/edits/rewriter.h"

typedef VEC(const char *) line_list;

struct fortran_writer {
	struct rewriter rewriter; // for its names and texts
	const struct loop_finding *loop;
	const struct edit *edit;
	struct source_form form;
	const char *why_not;
	const char **locals;  // for each of the edit's variables
	const char *privates; // those of the new variables that each thread needs, each after ", "
	// Statements, by where they go. A "!$omp" line is a directive.
	line_list opening, closing; // around all the others
	line_list declarations, before, block_start, block_end, after;
	line_list thread_end; // for the thread that ran the last iteration
	const char *ran_last; // or NULL; the flag that tells it
	/** Statements of the loop that others replace. */
	VEC(struct replacement {
		struct text_range range;
		line_list lines;
	}) replacements;
	/** Lines that come before the one that holds an offset, with the indentation of another. */
	VEC(struct addition {
		size_t before;
		size_t model;
		const char *line;
	}) additions;
};

/** The parts of a DO statement. */
struct control {
	const char *head;                // up to the equals sign
	const char *first, *last, *step; // the last may be NULL
};

/** The new text, as it is written. */
struct output {
	struct fortran_writer *writer;
	FILE *out;
	const char *unit; // of indentation; empty if the old lines must stay where they are
	unsigned depth;
};

/** Gives the handled variable its new variables and statements. */
void fortran_handle(struct fortran_writer *writer, const struct handled *handled);
/** Sets `opening` and `closing`. */
void fortran_open_allocatables(struct fortran_writer *writer);
/** On one line. "" if that cannot be done, which is noted. */
const char *fortran_statement(struct fortran_writer *writer, struct text_range range);
/** Without blanks at its ends. */
const char *fortran_piece(struct fortran_writer *writer, const char *begin, const char *end);

/** These two put a line around the lines of some statements. */
void fortran_add_before(struct fortran_writer *writer, struct text_range range, const char *line);
void fortran_add_after(struct fortran_writer *writer, struct text_range range, const char *line);

// fortran_output.c
struct text_range fortran_header(const struct fortran_writer *writer);
struct control fortran_control(struct fortran_writer *writer, struct text_range header);
/** In brackets, unless it is a name or a number. */
const char *fortran_operand(struct fortran_writer *writer, const char *expression);
/** With the indentation of the line at `offset`, and deeper within the constructs that are written here. */
void output_put(struct output *output, size_t offset, const char *line);
/** With that of the loop. */
void output_put_outer(struct output *output, const char *line);
void output_put_all(struct output *output, const line_list *lines);
/** With the comment on what it assumes, and the new private variables. Takes over `directive`. */
void output_put_directive(struct output *output, char *directive);
/** With the additions. */
void output_copy_lines(struct output *output, size_t at, size_t end);
/** With the replacements too. */
void output_copy_loop(struct output *output, size_t at, size_t end);

// fortran_order.c
/** For any kind but a region. */
void output_put_ordering(struct output *output, const struct ordering *ordering);

#define fortran_format(writer, ...) rewriter_format(&(writer)->rewriter, __VA_ARGS__)
#define fortran_add(writer, list, ...) vec_push(list, fortran_format(writer, __VA_ARGS__))
