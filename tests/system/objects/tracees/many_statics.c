// Tables that lead to no heap block, and are too large to search during the pause, on both sides of one that
// does.
#include <stdio.h>
#include <stdlib.h>

enum { IDLE = 40000, COUNT = 100 };
int *before[IDLE];
int *wanted; // expect wanted reads=0 writes=100
int *after[IDLE];

__attribute__((noinline)) void prepare(void)
{
	wanted = calloc(COUNT, sizeof(*wanted));
}

__attribute__((noinline)) void fill(void)
{
	for (int i = 0; i < COUNT; i++)
		wanted[i] = i;
}

int main(void)
{
	prepare();
	puts("ready");
	fflush(stdout);
	getchar();
	fill();
	return 0;
}
