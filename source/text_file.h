// source/text_file.h: reads a source file whole.
#pragma once

#include "core/vec.h"

/** Malloc'd, with a NUL after its `*size_ret` bytes. NULL unless it is a regular file of a plausible size. */
char *text_file_read(const char *path, size_t *size_ret);
/** Its loop_source_digest, or 0 if it cannot be read. */
uint64_t text_file_digest(const char *path);
/** As text_file_read, from wherever -source-dir says that it is now. */
char *text_file_read_moved(const char *path, size_t *size_ret);
