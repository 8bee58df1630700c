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
};

/** Gives the handled variable its new variables and statements. */
void fortran_handle(struct fortran_writer *writer, const struct handled *handled);
/** Sets `opening` and `closing`. */
void fortran_open_allocatables(struct fortran_writer *writer);
/** On one line. "" if that cannot be done, which is noted. */
const char *fortran_statement(struct fortran_writer *writer, struct text_range range);
/** Without blanks at its ends. */
const char *fortran_piece(struct fortran_writer *writer, const char *begin, const char *end);

#define fortran_format(writer, ...) rewriter_format(&(writer)->rewriter, __VA_ARGS__)
#define fortran_add(writer, list, ...) vec_push(list, fortran_format(writer, __VA_ARGS__))
