// Runs a command for which ptrace fails as it does under Yama, or in a container that forbids it.
#include "../../cli/tracees/filter.h"

int main(int argc, char **argv)
{
	CHECK(argc > 1);
	filter_calls(SYS_ptrace, SYS_ptrace, SECCOMP_RET_ERRNO | EPERM);
	CHECK(execv(argv[1], argv + 1) == 0);
	return 1;
}
