// source/fortran/reader.h: the Fortran files that have been parsed, each once.
#pragma once

struct fortran_library *fortran_library_create(void);
/** Modules and included files are looked for there, besides the folder of the file that wants them. */
void fortran_library_add_folder(struct fortran_library *library, const char *folder);
void fortran_library_destroy(struct fortran_library *library);
