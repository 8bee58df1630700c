// patch/check/confine.h: runs a command that can change files in one folder only. It needs no privilege.
// Landlock denies the writes. It does not cover a file's mode, owner, times and attributes, so seccomp hands
// those calls to this process, which looks where the path leads. That is enough against accidents.
#pragma once

#include "core/subprocess.h"

/** What commands may write, beside devices and /proc. */
struct confinement {
	const char *folder;     // has no links in its name
	bool has_shared_memory; // /dev/shm, which is open only if it held none of the user's files
};

/** Fails if the kernel cannot do it. */
struct ph_error *confine_prepare(const char *folder, struct confinement *ret);
/** As subprocess_run. */
struct ph_error *confine_run(const struct confinement *confinement, const struct subprocess *subprocess,
                             struct subprocess_result *ret);
