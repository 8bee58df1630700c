// opencl-shim/analyser/paths.h: turns a condition into linear systems, one for each way of meeting it.
#pragma once

#include "opencl-shim/analyser/algebra.h"

/** A system whose first three variables are the group ids. */
struct path {
	uint32_t variables[SYSTEM_VARIABLES]; // the algebra's number for each
	bool is_superset;                     // something was left out, so it may have too many points
	struct linear_system system;
};

void path_begin(const struct algebra *algebra, struct path *ret);
/** Brings in the form's variables and their definitions. False if there is no room, or a number is too large.
 */
bool path_row(const struct algebra *algebra, struct path *path, struct form form, struct linear_row *ret);
/** Once it has its address, keeps only which addresses each group has. False if there are none. */
bool path_simplify(struct algebra *algebra, struct path *path);

/** Returns whether to go on. It may change the path. */
typedef bool path_visitor(struct path *path, void *context);
/** Together the systems hold every point that meets the condition. Some may be empty. */
bool paths_visit(struct algebra *algebra, struct condition *condition, path_visitor *visit, void *context);
/** False only if nothing meets it. */
bool condition_may_hold(struct algebra *algebra, struct condition *condition);
