#include "cli/progress.h"

#include <unistd.h>

#include "cli/output.h"

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define ERASE_FROM_COLUMN "\033[%uG\033[K"

enum { LINE_COLUMNS = 44, QUIET_SECONDS = 1 };

static void draw(struct progress *progress, const char *text)
{
	unsigned width = terminal_width(stderr);
	if (width <= LINE_COLUMNS || tcgetpgrp(STDERR_FILENO) != getpgrp())
		return;
	progress->column = width - LINE_COLUMNS + 1;
	fprintf(stderr, SAVE_CURSOR ERASE_FROM_COLUMN "%*s" RESTORE_CURSOR, progress->column,
	        LINE_COLUMNS - 1, text);
}

void progress_show(struct progress *progress, double seconds, uint64_t accesses)
{
	// Once the program has used the terminal, it may be waiting for the user to type.
	bool may_be_waiting = progress->has_yielded && accesses == progress->accesses;
	progress->seconds = seconds;
	progress->accesses = accesses;
	if (may_be_waiting || seconds < progress->yielded_at + QUIET_SECONDS)
		return;
	char text[LINE_COLUMNS];
	snprintf(text, sizeof(text), "phtrace: %.0f s, %.1f million accesses", seconds,
	         (double)accesses / 1e6);
	draw(progress, text);
}

void progress_show_timing(struct progress *progress, size_t done, size_t fragments)
{
	size_t percent = 100 * done / (fragments + 1);
	char text[LINE_COLUMNS];
	snprintf(text, sizeof(text), "phtrace: timing the fragments, %zu%%", percent);
	if (percent != progress->percent)
		draw(progress, text);
	progress->percent = percent;
}

void progress_clear(struct progress *progress)
{
	if (progress->column)
		fprintf(stderr, SAVE_CURSOR ERASE_FROM_COLUMN RESTORE_CURSOR, progress->column);
	progress->column = 0;
}

void progress_yield(struct progress *progress)
{
	progress_clear(progress);
	progress->has_yielded = true;
	progress->yielded_at = progress->seconds;
}

unsigned progress_shared_streams(void)
{
	unsigned streams = 0;
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		streams |= (unsigned)isatty(fd) << fd;
	return terminal_width(stderr) ? streams : 0;
}
