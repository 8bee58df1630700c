// tracer/playback/stand_ins.h: temporary files that take the place of those that a muted program would
// change.
#pragma once

#include <sys/stat.h>

#include "tracer/process/replica.h"

struct stand_in {
	char *path; // of the real file, from the root
	FILE *file;
};

typedef VEC(struct stand_in) stand_ins;

/** At the entry of open, creat or openat. Fails if the program must not open that. */
struct ph_error *stand_ins_redirect(stand_ins *list, struct replica *replica);
/** At the exit of such a call. */
void stand_ins_restore(struct replica *replica);
/** The real path of what has this status, or NULL if it is no stand-in. */
const char *stand_ins_path(const stand_ins *list, const struct stat *status);
void stand_ins_free(stand_ins *list);

/** A string of the replica's, cut to PATH_MAX; to be freed. */
char *replica_string(const struct replica *replica, ph_addr address);
