// A sort, searches, random accesses and a cube; then it crashes.
#include <stdlib.h>

volatile int scattered[4096];
int keys[2000], cube[3][10][12];

static int by_value(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

int main(int argc, __attribute__((unused)) char **argv)
{
	unsigned state = argc, found = 0;
	for (int i = 0; i < 20000; i++)
		scattered[(state = state * 1664525 + 1013904223) >> 20] = i;
	for (int i = 0; i < 2000; i++)
		keys[i] = i * 7919 % 2003;
	qsort(keys, 2000, sizeof(*keys), by_value);
	for (int k = 0; k < 1200; k++)
		for (int i = 0; keys[i] < k * k % 1999; i++)
			found++;
	for (int i = 6; i < 7 + argc; i++)
		cube[argc][8][i] = cube[argc][8][i - 1] + found;
	abort();
}
