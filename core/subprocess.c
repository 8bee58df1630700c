// The streams are files in memory, so nothing can block on a full pipe.
#include "core/subprocess.h"

#include <errno.h>
#include <glob.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "core/clock.h"

enum { STREAMS = 3, FIRST_NAP_NANOSECONDS = 200000, LONGEST_NAP_NANOSECONDS = 2000000, READ_BYTES = 65536 };

static int open_streams(const struct subprocess *subprocess, int streams[STREAMS])
{
	for (int at = 0; at < STREAMS; at++)
		if ((streams[at] = memfd_create("phtrace-stream", MFD_CLOEXEC)) < 0)
			return errno;
	for (size_t done = 0; done < subprocess->input_size;) {
		ssize_t wrote = pwrite(streams[STDIN_FILENO], (const char *)subprocess->input + done,
		                       subprocess->input_size - done, (off_t)done);
		if (wrote < 0)
			return errno;
		done += wrote;
	}
	return 0;
}

static int spawn(const struct subprocess *subprocess, const int streams[STREAMS], pid_t *ret)
{
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none, all;
	sigemptyset(&none);
	sigfillset(&all);
	posix_spawn_file_actions_init(&actions);
	for (int at = 0; at < STREAMS; at++)
		posix_spawn_file_actions_adddup2(&actions, streams[at], at);
	if (subprocess->directory)
		posix_spawn_file_actions_addchdir_np(&actions, subprocess->directory);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setsigdefault(&attributes, &all);
	// With no limit it stays in our process group, where Ctrl-C reaches it.
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
	                                              (subprocess->seconds > 0 ? POSIX_SPAWN_SETPGROUP : 0));
	int cause = posix_spawnp(ret, subprocess->command[0], &actions, &attributes,
	                         (char *const *)subprocess->command, environ);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	return cause;
}

// A shell or make that ends by a signal leaves what it started. Each process is held while its children are
// listed, so that it starts no more.
static void signal_family(pid_t pid, int signal)
{
	char *pattern = ph_format("/proc/%d/task/*/children", pid);
	glob_t lists = { 0 };
	VEC(pid_t) children = { 0 };
	kill(pid, SIGSTOP);
	for (size_t at = 0, count = glob(pattern, 0, NULL, &lists) ? 0 : lists.gl_pathc; at < count; at++) {
		FILE *list = fopen(lists.gl_pathv[at], "re");
		char word[sizeof("2147483647")];
		while (list && fscanf(list, "%10s", word) == 1)
			vec_push(&children, (pid_t)strtol(word, NULL, 10));
		if (list)
			fclose(list);
	}
	vec_each(child, &children)
		signal_family(*child, signal);
	kill(pid, signal);
	kill(pid, SIGCONT);
	vec_free(&children);
	globfree(&lists);
	free(pattern);
}

// `ending` cuts a nap short when the child ends, so that its time is exact.
static int await(const struct subprocess *subprocess, pid_t child, int ending,
                 struct subprocess_result *result)
{
	double seconds = subprocess->seconds, deadline = monotonic_seconds() + seconds;
	const volatile sig_atomic_t *stop = subprocess->stop;
	for (long nap = FIRST_NAP_NANOSECONDS;; nap = ph_min(2 * nap, LONGEST_NAP_NANOSECONDS)) {
		bool is_limited = seconds > 0 && !result->timed_out;
		pid_t ended = waitpid(child, &result->wait_status, is_limited || stop ? WNOHANG : 0);
		if (ended == child)
			return 0;
		if (ended < 0 && errno != EINTR)
			return errno;
		if (stop && *stop) {
			if (seconds > 0)
				kill(-child, *stop);
			else
				signal_family(child, *stop);
			stop = NULL;
		}
		if (is_limited && (result->timed_out = monotonic_seconds() > deadline))
			kill(-child, SIGKILL);
		else
			ppoll(&(struct pollfd){ .fd = ending, .events = POLLIN }, 1,
			      &(struct timespec){ .tv_nsec = nap }, NULL);
	}
}

static int run(const struct subprocess *subprocess, const int streams[STREAMS],
               struct subprocess_result *result)
{
	double began = monotonic_seconds();
	pid_t child = 0;
	int cause = spawn(subprocess, streams, &child);
	int ending = cause ? -1 : (int)syscall(SYS_pidfd_open, child, 0);
	cause = cause ?: await(subprocess, child, ending, result);
	result->seconds = monotonic_seconds() - began;
	if (ending >= 0)
		close(ending);
	return cause;
}

static void collect(int stream, byte_buffer *out)
{
	ssize_t got;
	do {
		vec_reserve(out, out->count + READ_BYTES);
		got = pread(stream, out->items + out->count, READ_BYTES, (off_t)out->count);
		out->count += ph_max(got, 0);
	} while (got > 0);
	out->items[out->count] = 0;
}

struct ph_error *subprocess_run(const struct subprocess *subprocess, struct subprocess_result *ret)
{
	*ret = (struct subprocess_result){ 0 };
	int streams[STREAMS] = { -1, -1, -1 };
	int cause = open_streams(subprocess, streams) ?: run(subprocess, streams, ret);
	collect(streams[STDOUT_FILENO], &ret->output);
	collect(streams[STDERR_FILENO], &ret->errors);
	for (int at = 0; at < STREAMS; at++)
		if (streams[at] >= 0)
			close(streams[at]);
	return cause ? ph_error_os(cause, "cannot run %s", subprocess->command[0]) : NULL;
}

void subprocess_result_free(struct subprocess_result *result)
{
	vec_free(&result->output);
	vec_free(&result->errors);
}
