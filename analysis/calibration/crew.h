// analysis/calibration/crew.h: threads, one on each core, that spin until they are set to work, as OpenMP's
// do.
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "core/memory.h"

enum { CREW_MOST = 64, CACHE_LINE = 64 };

struct member {
	struct crew *crew;
	unsigned number; // the leader is 0
	pthread_t thread;
};

struct crew {
	_Alignas(CACHE_LINE) atomic_uint round;
	void (*job)(void *context, unsigned member); // NULL dismisses them
	void *context;
	_Alignas(CACHE_LINE) atomic_uint finished;
	_Alignas(CACHE_LINE) unsigned size;
	void (*lead)(struct crew *crew);
	struct member members[CREW_MOST];
};

/** Runs `lead` on the first member's thread, with `context` set. It is not run if no thread can start. */
void crew_work(void (*lead)(struct crew *crew), void *context);
/** For the leader: runs `job` on all members, itself too, and waits for them. */
void crew_run(struct crew *crew, void (*job)(void *context, unsigned member));
