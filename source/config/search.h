// source/config/search.h: reads a unit as its build did, also where the build's macros are not on record.
// It reads the unit under each other value that a free macro may have had. The debug information rules some
// readings out, and may show one to be better than the text's defaults. A fact stands if all that are left
// agree on it. See docs/source.md.
#pragma once

#include "source/config/reading.h"

/** The result has facts for each of its places, or else a failure. With no `places`, it has every loop. */
struct reading search_readings(front_end *read, struct compilation *compilation, const place_list *places,
                               struct errand *errand);
