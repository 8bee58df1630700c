// source/ir/unit.h: a translation unit as a front end read it, and its text.
#pragma once

#include "core/u64_map.h"
#include "events/unit_build.h"
#include "source/ir/tree.h"

typedef VEC(const char *) string_list;

struct unit_request {
	const char *path;
	const char *directory; // where the compiler ran
	string_list headers;   // folders to look in
	string_list linked;    // other Fortran units of the program, built in the same way
	string_list flags;     // all that are known of the build, as its compiler spells them
	const struct unit_build *build;
	const char *cxx_standard; // or NULL; the likeliest, if the flags have none
	string_list open_macros;  // "NAME VALUE" for each that may have any value; see `is_open` of a node
	bool has_all_options;     // but for those of the preprocessor
	bool lacks_macros;        // the build may have had a -D that the flags lack
	bool is_trial;            // an earlier reading has found what flags it could
};

/** A file that the preprocessor read, and that is not the system's. */
struct own_file {
	const struct file *file;
	uint32_t inclusions;
	VEC(uint32_t) skips; // by line: how many of those skipped it
	bool is_renumbered;  // by #line
};

/** Outside all functions. The name is "" for what code may use without naming it, such as an operator. */
struct declaration {
	const char *name;
	struct span span;
	bool is_value; // a variable or an enumerator
	bool is_alias; // a typedef that defines no struct or enumeration
};

/** A use of a function, global, enumerator or field, or of a struct as a whole. */
struct cross_reference {
	const struct file *file;
	unsigned offset;    // after macros: that of the outermost one
	struct span target; // its definition, or else its declaration
	bool is_call;
};

typedef VEC(struct function *) function_list;

struct unit {
	const char *error; // or NULL; one that may touch every function
	bool is_fortran;
	bool types_may_overlap; // -fno-strict-aliasing
	bool signed_wraps;      // -fwrapv
	bool signed_may_wrap;   // the same, or its options are not known
	bool is_whole_program;  // it has main, and needs nothing of another unit
	VEC(struct span) templates;
	VEC(struct span) line_uses; // where a line's number may get into the output, as by __LINE__
	function_list functions;
	size_t functions_listed; // by calls_in_unit
	struct u64_map targets;  // a function_list for each key; see `may_run` of a node
	VEC(struct file *) files;
	// These tell source/config which macros matter, and whether the reading fits the program.
	VEC(struct own_file) own_files;
	VEC(struct declaration) declarations;
	VEC(struct cross_reference) references;
	bool lists_references; // all of them. In C++, code runs and types count that nothing names
	VEC(struct variable *) variables;
	struct u64_map outside_macros;
	string_list found_flags;   // what the front end added to the request's
	uint64_t system_text_size; // of the headers that are not own files
	uint32_t error_count;
	/** Or NULL. Gives what a variable outside all functions is defined with, or NULL. */
	struct node *(*build_first_value)(struct unit *unit, struct variable *variable);
};

void unit_add_inclusion(struct unit *unit, const struct file *file);
void unit_skip_lines(struct unit *unit, const struct file *file, uint32_t first, uint32_t last);
/** Whether a conditional left the line out each time. */
bool own_file_skips(const struct own_file *file, uint32_t line);
/** One that the compiler, its options or the system's headers define. */
void unit_add_outside_macro(struct unit *unit, const char *name);
bool unit_has_outside_macro(const struct unit *unit, const char *name);

/** Calls that have the key may lead to the function, which may be NULL. */
void unit_offer(struct unit *unit, uint64_t key, struct function *function);
/** The same for just one call. */
void call_may_run(struct node *call, struct function *function);

/** Builds the tree at the first call. */
struct node *function_body(struct function *function);

/** NULL if no function of the unit lies in it. */
const struct file *unit_file(const struct unit *unit, const char *path);
bool span_holds(const struct span *outer, const struct span *inner);
/** Empty for NULL. */
struct text file_text(const struct file *file);
/** Empty if the span makes no sense. */
struct text span_text(const struct span *span);
/** On one line. */
const char *node_spelling(const struct node *node);
uint32_t node_last_line(const struct node *node);
bool text_has_word(struct text text, const char *word);
/** Finds the next line from `*at` on that starts with #, and gives the rest of it. `*at` moves to its end. */
bool text_next_directive(struct text text, size_t *at, struct text *ret);
/** Takes `word` and the blanks after it off the front, if it is there. */
bool text_take(struct text *text, const char *word);
