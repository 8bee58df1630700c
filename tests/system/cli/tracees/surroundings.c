// Prints all that it inherited, and copies its input.
#include <fcntl.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "check.h"

int main(int argc, char **argv)
{
	for (int at = 0; at < argc; at++)
		printf("argument [%s]\n", argv[at]);
	for (char **entry = environ; *entry; entry++)
		if (strncmp(*entry, "_=", 2) != 0) // the shell's name for the command
			printf("environment %s\n", *entry);
	for (int signal = 1; signal < NSIG; signal++) {
		struct sigaction action;
		if (sigaction(signal, NULL, &action) == 0 && action.sa_handler != SIG_DFL)
			printf("ignored %d\n", signal);
		if (is_blocked(signal))
			printf("blocked %d\n", signal);
	}
	for (int fd = 0; fd < 256; fd++)
		if (fcntl(fd, F_GETFD) >= 0)
			printf("descriptor %d, flags %x\n", fd, fcntl(fd, F_GETFL));
	struct rlimit stack;
	CHECK(getrlimit(RLIMIT_STACK, &stack) == 0);
	printf("session %d, umask %o, personality %x, stack %lu\n", getsid(0), umask(0),
	       personality(0xffffffff), stack.rlim_cur);
	for (int byte; (byte = getchar()) != EOF;)
		putchar(byte);
	fputs("on standard error\n", stderr);
	return 0;
}
