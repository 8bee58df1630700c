// After its first round, asks the kernel for something that the translate engine cannot live with.
// Exits with 77 if the kernel lacks it. Usage: demands ROUNDS intercepts | shadow | locks | addresses
#include <sys/mman.h>
#include <sys/syscall.h>

#include "repeat.h"

enum { SET_SYSCALL_USER_DISPATCH = 59, ENABLE_SHADOW_STACK = 0x5001, PAGE = 4096 };

static const char *demand;

/** The first executable mapping whose line has this text. */
static bool find_code(const char *text, char **begin_ret, char **end_ret)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	CHECK(maps);
	bool found = false;
	for (char line[512]; !found && fgets(line, sizeof(line), maps);)
		found = strstr(line, " r-x") && strstr(line, text) &&
		        sscanf(line, "%p-%p", begin_ret, end_ret) == 2;
	fclose(maps);
	return found;
}

/** A system call from outside the C library is fatal from now on. */
static void intercept_system_calls(void)
{
	char *begin, *end;
	CHECK(find_code("libc.so", &begin, &end));
	if (prctl(SET_SYSCALL_USER_DISPATCH, 1, begin, end - begin, NULL) != 0)
		exit(77);
}

static void take_engines_addresses(void)
{
	char *begin, *end;
	CHECK(find_code("memfd:phtrace", &begin, &end));
	CHECK(mmap(begin, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
	      begin);
	exercise((int *)begin, PAGE / sizeof(int), 0);
}

static void round_with_demand(void)
{
	if (is(demand, "intercepts"))
		intercept_system_calls();
	if (is(demand, "shadow")) // with no features, as this function could not return otherwise
		CHECK(syscall(SYS_arch_prctl, ENABLE_SHADOW_STACK, 0) != 0 && errno != ENOSYS);
	if (is(demand, "locks") && mlockall(MCL_CURRENT | MCL_ONFAULT) != 0)
		exit(77);
	if (is(demand, "addresses"))
		take_engines_addresses();
	demand = NULL;
}

int main(int argc, char **argv)
{
	CHECK(argc == 3);
	demand = argv[2];
	repeat(argv[1], round_with_demand);
	return 0;
}
