// patch/edits/regions.h: brief loops that follow each other share one parallel region.
#pragma once

#include "patch/edits/declarations.h"

/** Replaces the insertions of such loops, which are among `loops` and have their size tests. */
void share_regions(const loop_list *loops, const byte_buffer *text, insertion_list *insertions);
