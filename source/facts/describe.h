// source/facts/describe.h: finds a loop by its place, and says what its text shows.
#pragma once

#include "events/loop_source.h"
#include "source/ir/unit.h"

struct loop_place {
	const char *path;
	unsigned line, column; // column 0 means the outermost loop on the line
	bool is_cold;          // it took little of the run, so its macros get fewer trials
	bool is_warm;          // it took more, but too little to be worth any number of them
	bool is_held;          // by the run alone, it would not be safe
};

/** One for each instance of a template. The caller frees the list. */
node_list loops_at(const struct unit *unit, const struct file *file, const struct loop_place *place);
/** For a template, the facts hold for all its instances in the unit. */
struct loop_source describe_loop(struct unit *unit, const struct loop_place *place);
/** Leaves in `into` what holds for both. Frees the lists of `other`. */
void merge_loop_sources(struct loop_source *into, struct loop_source *other);
/** One line, as docs/internals/source.md describes it. */
void print_loop_source(const struct loop_place *place, const struct loop_source *source, FILE *out);

// array_statements.c
/** Replaces `source` if Fortran has a plain array statement there. */
void describe_array_statement(const struct unit *unit, const struct file *file,
                              const struct loop_place *place, struct loop_source *source);

// algorithms.c
/** If a standard algorithm is called there, adds the state that its function keeps. */
void describe_algorithm(struct unit *unit, const struct file *file, const struct loop_place *place,
                        struct loop_source *source);
/** For `digest` of the facts. */
uint64_t file_digest(const struct file *file);
