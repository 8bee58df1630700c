// events/recursion.h: a function that calls itself more than once, as the run and the text show it.
// It travels as a loop record whose column is WHOLE_FUNCTION, after the run's true loops. Its entries are the
// outermost calls. A LOOP_PACKET_RECURSION follows, and the `edit` of its source packet holds the facts.
#pragma once

#include "events/loop_edit.h"

enum { LOOP_PACKET_RECURSION = 24 /* beside those of enum loop_packet */ };
enum { WATCHED_DEPTHS = 8, MOST_CALL_SITES = 64 };

#define WHOLE_FUNCTION UINT32_MAX

enum recursion_doubt {
	RECURSION_UNWATCHED = 1, // some accesses were not compared
	RECURSION_UNWOUND = 2,   // an exception or longjmp left a call
	RECURSION_INDIRECT = 4,  // it was also entered through another function, or within another recursion
	RECURSION_THREAD_LOCAL = 8,
	RECURSION_MEETS_DEEP = 16, // a call met an earlier sibling from within a call of its own
};

/** A place where it calls itself. Siblings are the calls that one call makes. */
struct call_site {
	uint32_t line, column; // both 0 for the tail calls that became a loop
	uint64_t follows;      // a bit for each site whose call was the sibling just before one of its own
	uint64_t conflicts;    // the same for earlier siblings that met it, with a write on one side
	uint64_t calls[WATCHED_DEPTHS], costs[WATCHED_DEPTHS]; // by the depth of the caller; cycles
};

struct recursion_record {
	uint32_t loop;
	uint32_t doubts;                  // enum recursion_doubt
	uint64_t largest[WATCHED_DEPTHS]; // the sum, over the calls at a depth, of the costliest that each
	                                  // made
	VEC(struct call_site) sites;
	VEC(uint32_t) inner_loops; // that ran within it
};

enum call_form {
	CALL_ALONE,     // it stays as it is
	CALL_STATEMENT, // its statement can be a task
	CALL_HOISTED,   // it can be a task before the statements of its group
};

struct self_call {
	enum call_form form;
	uint32_t group; // neighbours that the text lets run side by side share it
	uint32_t line, column, last_line, last_column;
	uint64_t name;                      // its offset
	struct text_range range, statement; // the first ends with the parenthesis
	uint64_t declared;                  // or 0; the offset of the variable that it initialises
	struct text_range guard;            // or empty; the test of a ?: that it runs under
	bool is_negated;                    // so it runs if that fails
	bool needs_braces;                  // its statement stands alone
	bool ends_function;                 // nothing after its statement needs it to have finished
};

typedef VEC(uint64_t) offset_list;

/** A loop around all the calls, which one thread runs while it makes a task of a part of each iteration. */
struct task_loop_facts {
	struct text_range whole, task;         // both empty if there is no such loop
	bool is_proved;                        // as below, for its tasks
	bool is_lone;                          // a second statement beside it needs braces
	bool has_one_statement, continues;     // the task
	const char *first_privates, *privates; // or NULL; for the clauses
	offset_list atomics;                   // rising; the statements that fold
	// Or NULL. The calls write only `path[depth]`, and the depth stays within the limit.
	const char *path, *depth, *limit;
	offset_list path_mentions; // rising; in the task
	offset_list callers;       // if there are any, only these calls of the function may get tasks
	// Or NULL; a pointer that tells the calls apart. What follows the loop can then be a task of its own.
	const char *cursor;
};

struct recursion_facts {
	const char *obstacle; // or NULL; then nothing else holds
	uint32_t hazards;     // enum loop_hazard
	bool is_proved;       // no input makes the calls of a group meet; else the sites need the run's word
	bool needs_static;
	const char *name, *result_type, *arguments; // the second is NULL for void
	struct text_range whole;
	uint64_t name_offset, parameters_end,
		body;                // of a ) and a {; in Fortran, just before the first action
	VEC(struct self_call) calls; // rising
	struct task_loop_facts loop;
};

// As the encoders and decoders of events/loop.h. Free a decoded one either way.
void recursion_record_encode(byte_buffer *out, const struct recursion_record *record);
bool recursion_record_decode(struct byte_reader *in, struct recursion_record *ret);
void recursion_record_free(struct recursion_record *record);
/** Its number, or MOST_CALL_SITES if there is no room for another. */
unsigned recursion_site_at(struct recursion_record *record, uint32_t line, uint32_t column);

void recursion_facts_encode(byte_buffer *out, const struct recursion_facts *facts);
/** It points into `packed`. Free `ret` either way. */
bool recursion_facts_decode(struct packed_facts packed, struct recursion_facts *ret);
void recursion_facts_free(struct recursion_facts *facts);
/** Leaves them empty. */
void task_loop_facts_free(struct task_loop_facts *facts);
