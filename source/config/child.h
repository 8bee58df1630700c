// source/config/child.h: work in a process of its own, which starts with a copy of all that this one has.
#pragma once

#include <sys/types.h>

#include "events/bytes.h"

typedef void child_work(const void *subject, byte_buffer *out);

/** All zeros is one that was never started. */
struct child {
	pid_t pid; // or -1
	int fd, os_error;
	int wait_status; // once it is finished
};

struct child child_start(child_work *work, const void *subject);
/** Gives what the work wrote; nothing, or a part, if it ended badly. The bytes are kept. */
struct byte_reader child_finish(struct child *child);
void child_abandon(struct child *child);

/** The bytes are kept. */
struct byte_reader read_to_end(int fd);
