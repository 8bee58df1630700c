// tui/reread.h: reads a saved trace again in the background, for a window that the first reading only
// sampled.
#pragma once

#include "analysis/history/timeline.h"
#include "core/threads.h"

/** All zeros has read nothing. */
struct reread {
	const char *path;
	struct window_bounds window;
	pthread_t thread;
	bool is_running;
	atomic_bool is_cancelled, has_ended;
	struct timeline *timeline; // or NULL; not to be looked at while it runs
};

/** Starts reading, unless what it has or is getting suits the window. */
void reread_request(struct reread *reread, const char *path, struct window_bounds window);
/** Whether a reading has just ended. */
bool reread_poll(struct reread *reread);
/** NULL unless it has all of the window. */
const struct timeline *reread_result(const struct reread *reread, struct window_bounds window);
void reread_deinit(struct reread *reread);
