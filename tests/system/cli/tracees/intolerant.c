// Halfway through, does something that the translate engine cannot live with. Usage: intolerant seccomp | gs
#include <asm/prctl.h>

#include "filter.h"

static volatile int before[10], after[20];

static void use_gs(void)
{
	static long slot = 42;
	long value;
	CHECK(syscall(SYS_arch_prctl, ARCH_SET_GS, &slot) == 0);
	__asm__ volatile("mov %%gs:0, %0" : "=r"(value) : : "memory");
	CHECK(value == 42);
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	exercise(before, LENGTH(before), 1);
	if (is(argv[1], "seccomp"))
		install_filter();
	else
		use_gs();
	exercise(after, LENGTH(after), 2);
	say("done\n");
	return 0;
}
