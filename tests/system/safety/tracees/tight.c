// Loops with no call, which the translate engine sums up, under timer signals and with a fault in mid-loop.
// Each changes its data in place, so an iteration that is lost or repeated shows. At the end it prints the
// accesses that it made, as "name reads writes". Usage: tight ROUNDS MICROSECONDS
#include <sys/mman.h>

#include "repeat.h"

#define KERNEL __attribute__((noinline)) static

enum { COUNT = 1 << 14, PAGE = 4096, PASSES = 8 };

// Not static, so that the compiler must make each access.
unsigned strided[COUNT], scattered[COUNT], order[COUNT], links[COUNT];
unsigned guarded[COUNT] __attribute__((aligned(PAGE)));
static unsigned *const guard = &guarded[COUNT / 2];
static volatile int faults;

KERNEL void raise_all(unsigned *array, long count, unsigned by)
{
	for (long at = 0; at < count; at++)
		array[at] += by;
}

KERNEL void raise_in_order(volatile unsigned *array, const unsigned *indices, long count, unsigned by)
{
	for (long at = 0; at < count; at++)
		array[indices[at]] += by;
}

KERNEL unsigned sum(const unsigned *array, long count)
{
	unsigned total = 0;
	for (long at = count; at-- > 0;)
		total += array[at];
	return total;
}

KERNEL long cycle_length(const unsigned *next)
{
	long length = 1;
	for (unsigned at = next[0]; at; at = next[at])
		length++;
	return length;
}

/** Leaves by a side exit. */
KERNEL long find(const unsigned *array, long count, unsigned wanted)
{
	for (long at = 0; at < count; at++)
		if (array[at] == wanted)
			return at;
	return -1;
}

/** Carries the carry flag around its back edge. Adds one to the number in `words`, and returns the carry. */
KERNEL bool increment(uint64_t *words, long count)
{
	bool carry;
	__asm__ volatile("stc; 1: adcq $0, (%1); lea 8(%1), %1; dec %2; jnz 1b"
	                 : "=@ccc"(carry), "+r"(words), "+r"(count)
	                 :
	                 : "memory");
	return carry;
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
	(void)context;
	if (signal == SIGALRM)
		return;
	CHECK(info->si_addr == guard && mprotect(guard, PAGE, PROT_READ | PROT_WRITE) == 0);
	faults++;
}

static void round_of_loops(void)
{
	static volatile long count = COUNT;
	static uint64_t number[COUNT];
	static unsigned level;
	for (int pass = 0; pass < PASSES; pass++) {
		level += pass;
		raise_all(strided, count, pass);
		raise_in_order(scattered, order, count, pass);
		CHECK(sum(strided, count) == level * COUNT && sum(scattered, count) == level * COUNT);
		CHECK(cycle_length(links) == COUNT);
		CHECK(find(links, count, *(volatile unsigned *)&links[COUNT - 1]) == COUNT - 1);
		memset(number, 0xff, sizeof(number));
		CHECK(increment(number, count));
	}
	CHECK(mprotect(guard, PAGE, PROT_READ) == 0);
	raise_all(guarded, count, 1);
	CHECK(sum(guarded, count) == (unsigned)faults * COUNT);
}

int main(int argc, char **argv)
{
	CHECK(argc == 3);
	for (unsigned at = 0; at < COUNT; at++)
		links[at] = order[at] = (at * 5 + 1) % COUNT;
	handle(SIGSEGV, on_signal, 0);
	handle(SIGALRM, on_signal, SA_RESTART);
	set_timer(strtol(argv[2], NULL, 10));
	long elements = repeat(argv[1], round_of_loops) * COUNT, passes = elements * PASSES;
	fprintf(stderr, "strided %ld %ld\nscattered %ld %ld\n", 2 * passes, passes, 2 * passes, passes);
	fprintf(stderr, "order %ld %d\nlinks %ld %d\n", passes, COUNT, 2 * passes + passes / COUNT, COUNT);
	fprintf(stderr, "guarded %ld %ld\n", 2 * elements, elements);
	return 0;
}
