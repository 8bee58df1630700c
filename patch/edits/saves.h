// patch/edits/saves.h: SAVE statements that keep Fortran's large local arrays off the stack.
#pragma once

#include "analysis/verdicts/findings.h"
#include "core/error.h"
#include "patch/edits/diff.h"
#include "source/fortran/large_locals.h"
#include "source/fortran/static_homes.h"

/** False for a program that is built for threads already, whose procedures may need their own arrays. */
bool locals_would_move(const struct edit_setting *setting);
/** Adds to the insertions of the file. */
struct ph_error *save_locals(const struct edit_setting *setting, const char *path, const byte_buffer *text,
                             const large_locals *locals, insertion_list *insertions);

/** Where a copy's variable is declared; none if that is not found. The caller frees them. */
static_homes homes_of_copy(const struct loop_finding *loop, const struct copy_facts *copy);
/** Adds the directive after that declaration, unless it is there. */
void declare_thread_private(const struct static_home *home, const struct copy_facts *copy,
                            const byte_buffer *text, insertion_list *insertions);
