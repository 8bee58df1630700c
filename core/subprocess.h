// core/subprocess.h: runs a program to its end, and collects what it prints.
#pragma once

#include <signal.h>

#include "core/error.h"
#include "core/vec.h"

struct subprocess {
	const char *const *command; // ends with NULL; looked up in PATH
	const char *directory;      // or NULL
	const void *input;          // its standard input, which is empty without this
	size_t input_size;
	double seconds;                    // it and its children are killed after this long; 0 is no limit
	const volatile sig_atomic_t *stop; // or NULL; a signal's number there goes to it and its children
};

struct subprocess_result {
	int wait_status;
	bool timed_out;
	double seconds;
	byte_buffer output, errors; // a NUL follows each, outside its count
};

/** Fails only if the program could not be started. Safe in any thread. Free the result either way. */
struct ph_error *subprocess_run(const struct subprocess *subprocess, struct subprocess_result *ret);
void subprocess_result_free(struct subprocess_result *result);
