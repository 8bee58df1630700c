// source/fortran/reader.h: what the text of a Fortran DO loop shows. docs/fortran.md gives the rules.
#pragma once

#include "events/loop_source.h"

/** The files that have been read, each once. */
struct fortran_library *fortran_library_create(void);
/** Modules and included files are looked for there, besides the folder of the file that wants them. */
void fortran_library_add_folder(struct fortran_library *library, const char *folder);
void fortran_library_destroy(struct fortran_library *library);

/**
 * Of the loop that begins there; a column of 0 means the line's first. The strings live as long as the
 * library, and the caller frees `ret->written`.
 */
void fortran_read_loop(struct fortran_library *library, const char *path, uint32_t line, uint32_t column,
                       struct loop_source *ret);
