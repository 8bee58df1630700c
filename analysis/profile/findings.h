// analysis/profile/findings.h: where the time of the traced accesses goes, by line, object and function.
// Cycles are a model's estimates for the untraced program; docs/internals/models.md gives the model.
#pragma once

#include "core/vec.h"
#include "events/event.h"

struct object_finding;

/** What one line's accesses of one object cost, for one library call and operation. */
struct line_cost {
	struct source_place place;
	enum operation operation;
	uint64_t accesses; // of the machine
	uint64_t strided,
		stride;        // those that take long, even steps; a step's bytes, or 0 between separate rows
	double cycles;         // with these:
	double wait_cycles;    // for caches, memory and page tables
	double memory_cycles;  // that new pages and streams take, perhaps beside other work; threads do not
	                       // speed it up
	double strided_cycles; // that long, even steps cost more than short ones would
};

static inline void line_cost_add(struct line_cost *sum, const struct line_cost *more)
{
	sum->accesses += more->accesses;
	sum->stride = more->strided > sum->strided ? more->stride : sum->stride;
	sum->strided += more->strided;
	sum->cycles += more->cycles;
	sum->wait_cycles += more->wait_cycles;
	sum->memory_cycles += more->memory_cycles;
	sum->strided_cycles += more->strided_cycles;
}

struct caller {
	struct source_place place; // of the call
	bool is_inlined;
	double cycles; // the callee's, with what is inlined into it; known only for an inlined call
};

struct object_share {
	const struct object_finding *object;
	double cycles;
};

struct function_finding {
	struct source_place place; // `function` is never NULL; the line is its costliest, if it has any
	uint64_t loads, stores;    // machine accesses; a library call's range is one
	double cycles;             // of its own lines, and of the library calls that they make
	double inlined_cycles;     // of the functions that are inlined into it
	double loop_share;         // of the whole run, in its loops and all that they call; 0 without -loops
	VEC(struct object_share) objects; // costliest first, like the next
	VEC(struct caller) callers;
};

struct file_finding {
	const char *name;       // as in struct source_place
	const char *path;       // or NULL; where the compiler found it
	const char *short_name; // the shortest ending that no other file of the run has
};

typedef VEC(struct file_finding) file_findings; // by the address of the name

struct profile {
	double cycles;      // of all traced accesses
	double wait_cycles; // their part that no count of instructions has
	double run_cycles;  // of the whole run, as far as that is known; at least `cycles`
	VEC(struct function_finding) functions; // costliest first
	file_findings files;
};

/** `name` is a pointer from the findings. NULL if it is none of theirs. */
const struct file_finding *file_named(const file_findings *files, const char *name);
/** For any name but NULL. `files` may be NULL. */
const char *file_short_name(const file_findings *files, const char *name);
