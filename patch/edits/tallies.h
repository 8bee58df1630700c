// patch/edits/tallies.h: the functions that a file needs for its windows of sums and logs of terms.
#pragma once

#include "patch/edits/edits.h"

typedef VEC(struct tally {
	const struct loop_finding *loop;
	const struct handled *handled;
}) tally_list;

/** The end of the last directive that comes before all code, under no condition that leaves out a loop. Or 0.
 */
size_t place_for_tallies(const tally_list *tallies, const byte_buffer *text);
/** Whole lines, with an empty one first. The caller frees them. */
char *tally_functions(const tally_list *tallies, const byte_buffer *text, size_t place);
