// core/in_parallel.h: two jobs at once.
#pragma once

struct job {
	void (*run)(void *subject);
	void *subject;
};

/** Returns when both have ended. Where no thread is to be had, they take turns. */
void run_in_parallel(struct job own, struct job other);
