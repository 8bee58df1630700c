// source/config/compilation.h: a unit's compiler options, from all that records them.
#pragma once

#include "source/config/macro_names.h"
#include "source/ir/unit.h"

struct compilation {
	struct unit_request request;       // its flags are in the compiler's own spelling
	bool knows[MACRO_OF_PLATFORM + 1]; // whether every macro of that owner is accounted for
	bool keeps_statements; // the line table has each statement that always runs, however optimised
};

/**
 * `given` has the flags of -cflags, and `are_given` says whether that option was. Those of the build come
 * before them. It changes to the folder that the compiler ran in.
 */
struct compilation compilation_of(const struct unit_request *given, bool are_given);
