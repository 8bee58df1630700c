// tracer/playback/digest.h: XXH3 hashes, which tell whether data have changed by accident.
#pragma once

#include <sys/types.h>

#include "events/bytes.h"

uint64_t digest_of(const void *bytes, size_t size);
/** Of all from `offset` on, whose size it gives too. */
struct ph_error *digest_of_descriptor(int fd, off_t offset, uint64_t *digest_ret, uint64_t *size_ret);
struct ph_error *digest_of_file(const char *path, uint64_t *ret);
/** Refuses any other program than the recorded one. */
struct ph_error *digest_check_program(const char *path, uint64_t recorded);
/** Of its value here; 0 if it is not set. */
uint64_t digest_of_variable(const char *name);
/** Of where the process has its files mapped. */
uint64_t digest_of_layout(pid_t pid);
