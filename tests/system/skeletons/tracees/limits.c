// Safe loops that something holds back, and one that nothing does.
#include <stdio.h>
#include <string.h>

#define KERNEL __attribute__((noinline))

enum { LARGE = 400000, CACHED = 30000, SHORT = 50, ROUNDS = 6 };

double from[LARGE], to[LARGE], thirds[LARGE], fresh[LARGE], cached[CACHED];
unsigned long results[3];

KERNEL void sweep_short(int n)
{
	for (int i = 0; i < n; i++) // short
		cached[i] = cached[i] / 3 + 1;
}

KERNEL void sweep_cached(int n)
{
	for (int i = 0; i < n; i++) // in the cache
		cached[i] = cached[i] / 3 + 1;
}

KERNEL void stream(int n)
{
	for (int i = 0; i < n; i++) // streams
		to[i] += from[i];
}

KERNEL void update(int n)
{
	for (int i = 0; i < n; i++)
		thirds[i] = i / 3.0;
	for (int i = 0; i < n; i++) // on new pages
		fresh[i] += thirds[i];
}

KERNEL void run_tasks(int n)
{
	for (int task = 0; task < n; task++) { // few
		unsigned long state = task + 1;
		for (int step = 0; step < 4000000; step++)
			state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9U;
		results[task] = state;
	}
}

int main(int argc, char **argv)
{
	(void)argv;
	memset(to, 1, sizeof(to));
	memset(cached, 1, sizeof(cached));
	update(LARGE - 1 + argc);
	for (int round = 0; round < ROUNDS; round++)
		stream(LARGE - 1 + argc);
	for (int round = 0; round < 50 * ROUNDS; round++) {
		sweep_short(SHORT + argc);
		sweep_cached(CACHED - 1 + argc);
	}
	run_tasks(2 + argc);
	printf("%g %g %lu\n", to[5] + fresh[5], cached[5], results[2]);
	return 0;
}
