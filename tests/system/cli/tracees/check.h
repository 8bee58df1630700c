// What the self-checking programs share. They exit with 0 only if nothing was amiss.
#pragma once

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))
#define LENGTH(array) ((int)(sizeof(array) / sizeof((array)[0])))

__attribute__((noreturn)) static inline void check_failed(const char *file, int line, const char *condition)
{
	dprintf(STDERR_FILENO, "%s:%d: failed: %s (errno %d)\n", file, line, condition, errno);
	_exit(1);
}

static inline bool is(const char *word, const char *other)
{
	return word && strcmp(word, other) == 0;
}

/** Unbuffered, so that a test can wait for it. */
static inline void say(const char *text)
{
	CHECK(write(STDOUT_FILENO, text, strlen(text)) == (ssize_t)strlen(text));
}

/** False at the end of the input. */
static inline bool await_line(void)
{
	char byte = 0;
	ssize_t count = 1;
	while (count == 1 && byte != '\n')
		count = read(STDIN_FILENO, &byte, 1);
	CHECK(count >= 0);
	return count;
}

/** Writes each element once, then reads each once. */
static inline void exercise(volatile int *array, int length, int seed)
{
	for (int at = 0; at < length; at++)
		array[at] = seed ^ at;
	for (int at = 0; at < length; at++)
		CHECK(array[at] == (seed ^ at));
}

static inline void handle(int signal, void (*handler)(int, siginfo_t *, void *), int flags)
{
	struct sigaction action = { .sa_flags = SA_SIGINFO | flags };
	action.sa_sigaction = handler;
	CHECK(sigaction(signal, &action, NULL) == 0);
}

static inline void mask_signal(int how, int signal)
{
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, signal);
	CHECK(sigprocmask(how, &set, NULL) == 0);
}

static inline bool is_blocked(int signal)
{
	sigset_t set;
	CHECK(sigprocmask(SIG_BLOCK, NULL, &set) == 0);
	return sigismember(&set, signal);
}

/** Yama otherwise lets only ancestors attach. Without Yama this fails, and is not needed. */
static inline void allow_any_tracer(void)
{
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
}
