// Three costly iterations, which two cores cannot share evenly.
#include <stdio.h>

unsigned long results[3];

int main(int argc, char **argv)
{
	(void)argv;
	for (int task = 0; task < 2 + argc; task++) {
		unsigned long state = task + 1;
		for (int step = 0; step < 20000000; step++)
			state = (state ^ state >> 29) * 0xbf58476d1ce4e5b9U;
		results[task] = state;
	}
	printf("%lu\n", results[0] ^ results[1] ^ results[2]);
	return 0;
}
