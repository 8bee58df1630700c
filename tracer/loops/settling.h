// tracer/loops/settling.h: a loop is *settled* once it has shown more flow dependences than any edit could
// remove. It is still counted, but no more of its dependences are looked for. So the stack of the calls that
// it makes needs no shadow, and while all running loops are settled nothing does.
#pragma once

#include "tracer/loops/tracker.h"

/** For each new edge. */
void settling_note_edge(struct survey *survey, const struct edge *edge);
/** Settles the top loop if it is ready, and its level if the loop is. */
void settling_consider(struct tracker *tracker);
