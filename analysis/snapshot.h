// analysis/snapshot.h: what the histories would be if every instance ended now, with the run left as
// it is.
#pragma once

#include "analysis/catalog.h"

/** Its strings are the original's, and it takes no new ones. */
struct catalog catalog_copy(const struct catalog *catalog);
/** Ends a copy of the instance, in a copy of its catalog. Does nothing for a free slot. */
void instance_snapshot(const struct instance *instance, struct catalog *copy);
