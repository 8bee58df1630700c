// Keeps starting children, which touch the watched elements and must find nothing of a tracer's.
#include <asm/prctl.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "repeat.h"

enum { CHILD_STATUS = 7 };

static void await_child(pid_t child, int expected)
{
	int status;
	CHECK(waitpid(child, &status, 0) == child && status == W_EXITCODE(expected, 0));
}

static void round_of_children(void)
{
	pid_t child = fork();
	if (!child) {
		unsigned long gs_base = 1;
		CHECK(syscall(SYS_arch_prctl, ARCH_GET_GS, &gs_base) == 0 && gs_base == 0);
		exercise(cells, LENGTH(cells), 3);
		_exit(CHILD_STATUS);
	}
	await_child(child, CHILD_STATUS);
	CHECK(posix_spawnp(&child, "true", NULL, NULL, (char *[]){ "true", NULL }, environ) == 0);
	await_child(child, 0);
}

int main(int argc, char **argv)
{
	(void)argc;
	repeat(argv[1], round_of_children);
	return 0;
}
