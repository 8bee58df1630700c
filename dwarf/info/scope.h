// dwarf/info/scope.h: the tree of DIEs: walks over a unit, parents, and the qualified names that follow.
#pragma once

#include "dwarf/info/die.h"

/** Deeper trees are damaged, and are cut off here. */
enum { MAX_DIE_DEPTH = 200 };

/** Visits DIEs in order, each before its children. */
void unit_walk(struct unit *unit, enum walk_depth depth,
               void (*visit)(struct unit *unit, const struct die_child *child, void *context), void *context);
/** False for what lies directly in a unit. */
bool die_parent(struct debug *debug, uint64_t offset, struct die_child *ret);
/** The function that the DIE lies in, or 0. */
uint64_t die_enclosing_function(struct debug *debug, uint64_t offset);
/**
 * A resolved DIE's tidied name, after its namespaces and classes; NULL if it has none. A function
 * qualifies only the members of its local classes, which would otherwise be hard to tell apart.
 */
const char *die_qualified_name(const struct die *die);
bool tag_is_aggregate(uint16_t tag);
