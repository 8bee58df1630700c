// dwarf/info/builds.h: gathers what the debug information says of how source files were compiled.
// The strings live as long as their modules.
#pragma once

#include "core/u64_map.h"
#include "dwarf/debug_info.h"
#include "events/unit_build.h"

/** All zeros is empty. */
struct build_list {
	VEC(struct unit_build *) builds; // as they were first asked for
	struct u64_map by_unit, contributors;
};

/**
 * The unit whose text has the code of `function` that lies in the file `path`, which may be NULL. After
 * link-time optimisation that need not be the unit that has the function.
 */
struct unit_build *build_list_find(struct build_list *list, const struct function *function,
                                   const char *path);
/** Gives each file its code and variables. Call it once, after the last build_list_find. */
void build_list_finish(struct build_list *list);
void build_list_free(struct build_list *list);
