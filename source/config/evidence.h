// source/config/evidence.h: how well a unit, as it was just read, fits the program's debug information.
#pragma once

#include "source/ir/unit.h"

/** Lower is better, and each field counts before those below it. */
struct mismatch {
	uint64_t unexplained; // lines with code that were skipped, and sizes of variables that are not the
	                      // program's
	uint64_t errors;
	uint64_t uncompiled; // statements that cannot have been optimised away, on lines that have no code
};

/** A variable that has another type in the program. */
struct wrong_variable {
	const char *name;
	uint64_t size; // in the program
	bool differs_in_kind;
	bool is_scalar;
};

typedef VEC(uint64_t) size_list;

struct evidence {
	struct mismatch mismatch;
	bool is_contradicted; // by more than an absence
	VEC(struct wrong_variable) wrong_variables;
	string_list
		confirmed_types; // as spelled: a variable of each is the same kind of number in the program
	size_list sizes; // as read, TYPE_LEVELS for each of the build's variables; 0 where there is none
};

/** `keeps_statements` is as in struct compilation. */
struct evidence evidence_weigh(const struct unit *unit, const struct unit_build *build,
                               bool keeps_statements);
int mismatches_compare(const struct mismatch *a, const struct mismatch *b);
/** NULL if the debug information does not name it, or its lines are not the file's own. */
const struct built_file *built_file_of(const struct unit_build *build, const struct own_file *file);
/** The first line from `first` to `last` that has code or declares a variable in the program; or 0. */
uint32_t built_line_within(const struct built_file *file, uint32_t first, uint32_t last);
