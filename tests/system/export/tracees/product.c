// 1.1 billion accesses: a product of matrices, and scattered counts.
#include <stdio.h>

enum { N = 720, COUNTS = 3000000 };

static double a[N][N], b[N][N], c[N][N];
static unsigned counts[1 << 20];

int main(void)
{
	unsigned state = 1;
	for (int i = 0; i < N; i++)
		for (int j = 0; j < N; j++)
			a[i][j] = i + j, b[i][j] = i - j;
	for (int i = 0; i < N; i++) // product
		for (int k = 0; k < N; k++)
			for (int j = 0; j < N; j++)
				c[i][j] += a[i][k] * b[k][j];
	for (int i = 0; i < COUNTS; i++) {
		state = state * 1664525 + 1013904223;
		counts[state >> 12]++;
	}
	printf("%g %u\n", c[5][5], counts[3]);
	return 0;
}
