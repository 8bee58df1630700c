// Does things by which a program could tell that it runs from a copy of its code. Usage: notices ROUNDS WHAT
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "repeat.h"

enum { PAGE = 4096, MIB = 1 << 20, ALIGNMENT_CHECK = 1 << 18 };

typedef int function(void);

static const char *what;
static volatile long wide[4];

/** mov $result, %eax; ret */
static const uint8_t *code_returning(uint8_t result)
{
	static uint8_t code[6] = { 0xb8, 0, 0, 0, 0, 0xc3 };
	code[1] = result;
	return code;
}

static void *map(int fd, int protection, int flags)
{
	void *address = mmap(NULL, PAGE, protection, flags, fd, 0);
	CHECK(address != MAP_FAILED);
	return address;
}

static int page_of_code(void)
{
	int fd = memfd_create("code", 0);
	CHECK(fd >= 0 && ftruncate(fd, PAGE) == 0 && pwrite(fd, code_returning(1), 6, 0) == 6);
	return fd;
}

static void change_code(void)
{
	int fd = page_of_code();
	void *code = map(fd, PROT_READ | PROT_EXEC, MAP_PRIVATE);
	function *volatile run = (function *)code;
	CHECK(run() == 1);
	CHECK(pwrite(fd, code_returning(2), 6, 0) == 6 && run() == 2);
	int memory = open("/proc/self/mem", O_RDWR);
	CHECK(pwrite(memory, code_returning(3), 6, (off_t)code) == 6 && run() == 3);
	CHECK(madvise(code, PAGE, MADV_DONTNEED) == 0 && run() == 2);
	CHECK(pwrite(memory, code_returning(4), 6, (off_t)code) == 6 && run() == 4);
	int self = (int)syscall(SYS_pidfd_open, getpid(), 0);
	bool is_discarded =
		syscall(SYS_process_madvise, self, &(struct iovec){ code, PAGE }, 1, MADV_DONTNEED, 0) > 0;
	CHECK(run() == (is_discarded ? 2 : 4)); // older kernels refuse
}

static void write_through_alias(void)
{
	int fd = page_of_code();
	function *volatile run = (function *)map(fd, PROT_READ | PROT_EXEC, MAP_PRIVATE);
	CHECK(run() == 1);
	void *alias = map(fd, PROT_READ | PROT_WRITE, MAP_SHARED);
	for (int result = 2; result < 5; result++) {
		memcpy(alias, code_returning(result), 6);
		CHECK(run() == result);
	}
}

__attribute__((noinline)) static void fill_wide(void)
{
	for (int at = 0; at < LENGTH(wide); at++)
		wide[at] = at;
}

static void check_alignment(void)
{
	void (*volatile fill)(void) = fill_wide;
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | ALIGNMENT_CHECK);
	for (int round = 0; round < 1000; round++)
		fill();
	__builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() & ~ALIGNMENT_CHECK);
	CHECK(wide[3] == 3);
}

static void grow_heap(void)
{
	for (int step = 0; step < 24; step++)
		CHECK((intptr_t)sbrk(128L * MIB) != -1);
	CHECK((intptr_t)sbrk(-24L * 128 * MIB) != -1);
}

static void use_up_limit(void)
{
	CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){ 256L * MIB, 256L * MIB }) == 0);
	for (int step = 0; step < 240; step++)
		CHECK(mmap(NULL, MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

static void sum_through_alias(void)
{
	int fd = page_of_code();
	int *to = map(fd, is(what, "sum") ? PROT_READ | PROT_WRITE : PROT_NONE, MAP_SHARED),
	    *from = map(fd, PROT_READ, MAP_SHARED);
	CHECK(is(what, "sum") || mprotect(to, PAGE, PROT_READ | PROT_WRITE) == 0);
	to[0] = 0;
	for (int at = 1; at < 1000; at++) // carried
		to[at] = from[at - 1] + 1;
	CHECK(from[999] == 999);
}

static void first_round(void)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} things[] = { { "code", change_code },          { "alias", write_through_alias },
		       { "alignment", check_alignment }, { "heap", grow_heap },
		       { "limit", use_up_limit },        { "sum", sum_through_alias },
		       { "late-sum", sum_through_alias } };
	for (int at = 0; at < LENGTH(things); at++)
		if (is(what, things[at].name))
			things[at].run();
	what = NULL;
}

int main(int argc, char **argv)
{
	CHECK(argc == 3);
	what = argv[2];
	repeat(argv[1], first_round);
	return 0;
}
