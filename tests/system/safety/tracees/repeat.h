// Runs a round of self-checking work again and again. The first argument is how often. If it is 0, the rounds
// go on until the input ends, and each line of input is answered with "clean" after one more whole round.
#pragma once

#include <poll.h>
#include <pthread.h>
#include <sys/time.h>

#include "../../cli/tracees/check.h"

/** Written and read once in each round, so that every engine has something to count. */
static volatile int cells[8];

static inline bool has_input(void)
{
	struct pollfd input = { STDIN_FILENO, POLLIN, 0 };
	return poll(&input, 1, 0) > 0;
}

/** Returns the number of rounds. */
static inline long repeat(const char *how_often, void (*round)(void))
{
	CHECK(how_often);
	long wanted = strtol(how_often, NULL, 10), rounds = 0;
	allow_any_tracer();
	const char *answer = wanted ? NULL : "ready\n";
	while (!wanted || rounds < wanted) {
		exercise(cells, LENGTH(cells), (int)rounds++);
		round();
		if (answer)
			say(answer);
		answer = !wanted && has_input() ? "clean\n" : NULL;
		if (answer && !await_line())
			break;
	}
	say("done\n");
	return rounds;
}

static inline pthread_t start_thread(void *(*run)(void *), void *argument)
{
	pthread_t thread;
	CHECK(pthread_create(&thread, NULL, run, argument) == 0);
	return thread;
}

static inline void *join_thread(pthread_t thread)
{
	void *result = NULL;
	CHECK(pthread_join(thread, &result) == 0);
	return result;
}

/** SIGALRM comes at this interval; 0 ends that. */
static inline void set_timer(long microseconds)
{
	struct itimerval timer = { { 0, microseconds }, { 0, microseconds } };
	CHECK(setitimer(ITIMER_REAL, &timer, NULL) == 0);
}
