// cli/progress.h: a line on the terminal while a long trace runs.
// It stands at the right of the cursor's row and leaves the cursor alone, since the program may be writing
// too.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct progress {
	unsigned column; // where it was last drawn, or 0
	double seconds, yielded_at;
	uint64_t accesses;
	size_t percent;
	bool has_yielded;
};

void progress_show(struct progress *progress, double seconds, uint64_t accesses);
/** For the timed run of -fragments. */
void progress_show_timing(struct progress *progress, size_t done, size_t fragments);
void progress_clear(struct progress *progress);
/** Clears it and keeps quiet for a while, so that the program's output does not scroll it away. */
void progress_yield(struct progress *progress);
/** A bit for each standard stream through which a launched program could disturb it. */
unsigned progress_shared_streams(void);
