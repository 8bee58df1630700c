// Reads a number from argv[1], and appends a result to argv[2]. It prints that beside a timing.
#include <math.h>
#include <stdio.h>
#include <time.h>

#ifndef SCALE
#define SCALE 1
#endif

double roots[1000];

int main(int argc, char **argv)
{
	FILE *from = argc > 2 ? fopen(argv[1], "r") : NULL;
	int seed = 0;
	if (!from || fscanf(from, "%d", &seed) != 1)
		return puts("no input") == EOF || argc == 3;
	for (int at = 0; at < 1000; at++)
		roots[at] = cbrt(seed + at);
	FILE *to = fopen(argv[2], "a");
	if (!to)
		return 1;
	fprintf(to, "%.8f\n", SCALE * roots[5]);
	printf("root %.8f after %f s\n", SCALE * roots[5], (double)clock() / CLOCKS_PER_SEC);
	return fclose(to) != 0;
}
