// The program's own handling of SIGTRAP must survive engines that use that signal.
// Usage: own_traps [ignore | pending | fatal]
#include "check.h"

static volatile int cells[8];
static volatile int traps;

static void on_trap(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info, (void)context;
	traps++;
}

int main(int argc, char **argv)
{
	(void)argc;
	handle(SIGTRAP, on_trap, 0);
	mask_signal(SIG_BLOCK, SIGTRAP);
	if (is(argv[1], "pending"))
		raise(SIGTRAP);
	if (is(argv[1], "fatal"))
		__asm__ volatile("int3");
	exercise(cells, LENGTH(cells), 0);
	CHECK(is_blocked(SIGTRAP) && traps == 0);
	mask_signal(SIG_UNBLOCK, SIGTRAP);
	CHECK(traps == is(argv[1], "pending"));
	traps = 0;
	raise(SIGTRAP);
	__asm__ volatile("int3");
	CHECK(traps == 2);
	if (is(argv[1], "ignore")) {
		signal(SIGTRAP, SIG_IGN);
		exercise(cells, LENGTH(cells), 1);
		CHECK(raise(SIGTRAP) == 0 && signal(SIGTRAP, SIG_DFL) == SIG_IGN);
	}
	return 0;
}
