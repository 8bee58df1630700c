// patch/edits/nests.h: puts a rewritten nest, whose lines phtrace-source wrote, into its file.
#pragma once

#include "patch/edits/edits.h"

/** Whether it replaces whole lines of the text. */
bool nest_fits(const struct nest_edit *edit, const byte_buffer *text);
/** With a comment on what it assumes. */
struct insertion nest_insertion(const struct loop_finding *loop, const struct nest_change *nest,
                                const byte_buffer *text);
