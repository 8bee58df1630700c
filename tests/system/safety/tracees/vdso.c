// The vdso stays where the kernel put it, unchanged, and its functions work.
#include <dlfcn.h>
#include <elf.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <time.h>

#include "repeat.h"

static const void *vdso;
static char first_page[4096];
static int (*get_time)(clockid_t, struct timespec *);

static long nanoseconds(struct timespec time)
{
	return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void round_of_clocks(void)
{
	struct timespec before, fast, after;
	CHECK(memcmp(vdso, first_page, sizeof(first_page)) == 0);
	CHECK(syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &before) == 0);
	CHECK(get_time(CLOCK_MONOTONIC, &fast) == 0 && clock_gettime(CLOCK_MONOTONIC, &after) == 0);
	CHECK(nanoseconds(before) <= nanoseconds(fast) && nanoseconds(fast) <= nanoseconds(after));
}

int main(int argc, char **argv)
{
	(void)argc;
	Dl_info place;
	get_time = dlsym(dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD), "__vdso_clock_gettime");
	CHECK(get_time && dladdr(get_time, &place));
	vdso = place.dli_fbase;
	CHECK((uintptr_t)vdso == getauxval(AT_SYSINFO_EHDR) && memcmp(vdso, ELFMAG, SELFMAG) == 0);
	memcpy(first_page, vdso, sizeof(first_page));
	repeat(argv[1], round_of_clocks);
	return 0;
}
