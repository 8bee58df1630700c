// Runs a command as a container does that forbids namespaces. The first argument says what fails:
// -namespaces; only -mount, as in a user namespace on Ubuntu; or -all, which takes Landlock away too.
#include <string.h>

#include "../../cli/tracees/filter.h"

int main(int argc, char **argv)
{
	CHECK(argc > 2);
	filter_calls(SYS_mount, SYS_mount_setattr, SECCOMP_RET_ERRNO | EPERM);
	if (strcmp(argv[1], "-mount") != 0)
		filter_calls(SYS_unshare, SYS_setns, SECCOMP_RET_ERRNO | EPERM);
	if (strcmp(argv[1], "-all") == 0)
		filter_calls(SYS_landlock_create_ruleset, SYS_landlock_restrict_self,
		             SECCOMP_RET_ERRNO | ENOSYS);
	CHECK(execvp(argv[2], argv + 2) == 0);
	return 1;
}
