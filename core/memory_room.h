// core/memory_room.h: how much more memory this process can take, by the tightest limit on it.
// One look reads about ten small files, and allocates nothing through core/memory.h.
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct memory_room {
	uint64_t bytes;
	const char *limit;      // which one, in words
	bool makes_malloc_fail; // else the kernel kills a process when it is reached
	uint64_t resident;      // what this process holds
};

/** /proc and /sys are looked for under `root`, which is "" but in tests. */
struct memory_room memory_room(const char *root);
