// Regular, scattered and branching accesses to the same memory, for as many rounds as the argument says.
#include <stdio.h>
#include <stdlib.h>

enum { N = 1 << 16 };
double from[N], to[N];
int order[N], counts[256];

__attribute__((noinline)) void prepare(void)
{
	for (int at = 0; at < N; at++)
		order[at] = at * 7919 % N, from[at] = at % 13;
}

__attribute__((noinline)) static void work(int round)
{
	for (int at = 1; at < N - 1; at++)
		to[at] = (from[at - 1] + from[at + 1]) / 2;
	for (int at = 0; at < N; at++)
		from[at] = to[order[at]] + round % 3;
	for (int at = 0; at < N; at++)
		if (order[at] % 4 == round % 4)
			counts[order[at] % 256]++;
}

int main(int argc, char **argv)
{
	prepare();
	for (int round = 0, rounds = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 0; round < rounds; round++)
		work(round);
	printf("%g %d\n", from[9], counts[4]);
	return 0;
}
