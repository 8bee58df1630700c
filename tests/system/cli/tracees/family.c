// Usage: family fork | vfork | spawn | exec | thread-exec | orphan
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>

#include "check.h"

enum { CHILD_STATUS = 7 };

static volatile int before[10], in_child[20], after_exec[30], after[40];
static char *again[] = { "/proc/self/exe", "again", NULL };

static void *replace_process(void *unused)
{
	(void)unused;
	execv(again[0], again);
	_exit(1);
}

static pid_t fork_child(bool outlives_parent)
{
	int ends[2];
	char byte;
	CHECK(pipe(ends) == 0);
	pid_t pid = fork();
	if (pid)
		return pid;
	close(ends[1]);
	CHECK(!outlives_parent || read(ends[0], &byte, 1) == 0);
	exercise(in_child, LENGTH(in_child), 2);
	say("child\n");
	_exit(CHILD_STATUS);
}

static pid_t start_child(const char *how)
{
	pid_t pid;
	if (is(how, "spawn")) {
		CHECK(posix_spawn(&pid, again[0], NULL, NULL, again, environ) == 0);
	} else if (!is(how, "vfork")) {
		pid = fork_child(is(how, "orphan"));
	} else if (!(pid = vfork())) { // NOLINT(clang-analyzer-security.insecureAPI.vfork): what is tested
		execv("/proc/self/exe", again);
		_exit(1);
	}
	return pid;
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	if (is(argv[1], "again")) {
		exercise(after_exec, LENGTH(after_exec), 3);
		return CHILD_STATUS;
	}
	exercise(before, LENGTH(before), 1);
	pthread_t thread;
	if (is(argv[1], "exec"))
		replace_process(NULL);
	if (is(argv[1], "thread-exec") && pthread_create(&thread, NULL, replace_process, NULL) == 0)
		pthread_join(thread, NULL);
	int status;
	pid_t child = start_child(argv[1]);
	if (!is(argv[1], "orphan"))
		CHECK(waitpid(child, &status, 0) == child && status == W_EXITCODE(CHILD_STATUS, 0));
	exercise(after, LENGTH(after), 4);
	return 0;
}
