// patch/edits/declarations.h: what the edits of a file's loops need elsewhere in it: threadprivate and atomic
// directives, a header, and functions.
#pragma once

#include "patch/edits/edits.h"

typedef VEC(const struct loop_finding *) loop_list;

/** Whether the directives for the edit of `loop` lie within the text, and outside the loop. */
bool declarations_fit(const struct loop_finding *loop, const byte_buffer *text);
/** For all the loops of one file that got an edit. The caller takes the list and what it holds. */
insertion_list declarations_for(const loop_list *loops, const byte_buffer *text);
/** A variable that the edit of `loop` makes threadprivate, and that threads of `other` may need shared; or
 * NULL. */
const char *thread_private_conflict(const struct loop_finding *loop, const struct loop_finding *other);
