// source/nests/writer.h: turns a schedule into lines of source, in the style of its file.
#pragma once

#include "source/nests/schedule.h"

/** What holds where some text is to stand. */
struct scope {
	struct loop_nest *nest;
	struct route route;
	polynomial_list sides;
	bool has_casts; // unsigned operands become signed ones, which can go below 0
};

struct writer {
	const struct schedule *schedule;
	struct loop_nest *nest;
	byte_buffer lines;
	const char *newline;
	bool has_tabs;
	bool is_joining;        // the next text goes on the last line
	bool declares_at_top;   // its language has no declarations in a header
	struct bracing bracing; // for a block that the text did not have
	const char *failure;    // or NULL; the first
};

/** A new header. */
struct header_parts {
	const char *start, *test, *step; // of C
	const char *end;                 // or NULL; the last value, for Fortran
	const char *refusal;             // or NULL
	bool is_canonical;               // as OpenMP wants it
};

// expressions.c
const char *level_variable(const struct level *level);
const char *level_type(const struct loop_nest *nest, const struct level *level);
/** Whether C could get any of these values wrong without casts. */
bool sums_need_casts(const struct scope *scope, polynomial_list sums);
const char *sum_text(const struct scope *scope, struct polynomial sum);
/** Of a divisor above 0, rounded down or up. It is an operand of any operator but for a divisor of 1. */
const char *quotient_text(const struct scope *scope, struct polynomial dividend, int64_t divisor, bool is_up);
const char *extreme_among(const struct loop_nest *nest, const string_list *values, bool is_greater);
/** That all of them hold. They are tested in their order. */
const char *condition_text(struct scope scope, polynomial_list sides);

// headers.c
struct scope scope_within(struct scope scope, struct item *loop);
/** `scope` is that around the loop. With a `margin`, it ends so many iterations early. */
struct header_parts header_parts_of(struct scope scope, struct item *loop, unsigned margin);
/** What must hold before its bounds are worked out, since the program did not reach them otherwise. */
polynomial_list sides_before_bounds(const struct scope *scope, const struct item *loop);

// counters.c
/** Whether it declares counters whose loops are no longer all behind it. */
bool statement_is_hoisted(const struct schedule *schedule, const struct part *statement);
/** The lines that take the place of those, at the top of the nest. */
string_list hoisted_declarations(const struct schedule *schedule);

// statement_text.c
/** With the scalars that are promoted in their destinations. "" if nothing is left, NULL if a macro hides
 * one. */
const char *statement_text(const struct schedule *schedule, const struct part *statement);
/** Why two copies of its text would not do, or NULL. */
const char *why_not_copied(const struct loop_nest *nest, const struct part *statement);

// lines.c
__attribute__((format(printf, 3, 4))) void put_new(struct writer *writer, int column, const char *format,
                                                   ...);
/** Text that began at `offset` in the file. Its further lines move as its first does. */
void put_moved(struct writer *writer, int column, const char *bytes, size_t offset);
/** Each on a line of its own. */
void put_remarks(struct writer *writer, int column, const remark_list *remarks);
/** At the end of the last line. */
void append_remarks(struct writer *writer, int column, const remark_list *remarks);
void append_text(struct writer *writer, const char *text);
/** `text` follows OpenMP's sentinel. */
void put_directive(struct writer *writer, int column, const char *text);

// threads.c
const char *directive_text(const struct writer *writer, const struct item *loop);
