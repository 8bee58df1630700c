#include <stdio.h>

char record[32];
unsigned state = 1;

unsigned draw(void)
{
	return state = state * 69069 + 1;
}

unsigned work(unsigned x)
{
	for (int r = 0; r < 1000; r++)
		x = x * 1664525u + (x >> 13) + 1;
	return x;
}

unsigned noisy(unsigned x)
{
	if (x % 5 == 0)
		puts("noise");
	return work(x);
}

int next_record(FILE *file)
{
	return fscanf(file, "%31s", record) == 1;
}
