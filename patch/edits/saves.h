// patch/edits/saves.h: SAVE statements that keep Fortran's large local arrays off the stack.
#pragma once

#include "analysis/verdicts/edit.h"
#include "core/error.h"
#include "patch/edits/diff.h"
#include "source/fortran/large_locals.h"

/** False for a program that is built for threads already, whose procedures may need their own arrays. */
bool locals_would_move(const struct edit_setting *setting);
/** Adds to the insertions of the file. */
struct ph_error *save_locals(const struct edit_setting *setting, const char *path, const byte_buffer *text,
                             const large_locals *locals, insertion_list *insertions);
