// opencl-shim/preprocess/tested_macros.h: the macros on which a unit's meaning may depend.
#pragma once

#include "core/words.h"
#include "events/launch_log.h"

struct tested_macros {
	owned_words names;    // but not those that an option defines or undefines
	owned_words foreign;  // of those, the ones that the text never defines
	owned_words features; // such as "__has_builtin(x)"
	bool has_hidden_test; // a feature is tested inside a macro
};

/** Of the unit's source, headers and snapshot. */
struct tested_macros tested_macros_of(const struct program_unit *unit);
void tested_macros_free(struct tested_macros *tested);
bool macro_is_feature_test(const char *name);
