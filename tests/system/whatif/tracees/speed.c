#include <stdio.h>
#include <stdlib.h>

#ifndef SIDE
#define SIDE 1500
#endif

double a[SIDE][SIDE], b[SIDE][SIDE], c[SIDE][SIDE];

__attribute__((noinline)) void multiply(int n)
{
	for (int i = 0; i < n; i++)
		for (int j = 0; j < n; j++)
			for (int k = 0; k < n; k++)
				c[i][j] += a[i][k] * b[k][j];
}

__attribute__((noinline)) void transpose(void)
{
	for (int i = 0; i < SIDE; i++)
		for (int j = 0; j < SIDE; j++)
			b[i][j] = a[j][i];
}

int main(int argc, char **argv)
{
	for (int i = 0; i < SIDE; i++)
		for (int j = 0; j < SIDE; j++)
			a[i][j] = i % 7 / 3. + j;
	transpose();
	multiply(argc > 1 ? atoi(argv[1]) : SIDE);
	printf("%a\n", c[5][7]);
}
