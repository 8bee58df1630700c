// Multiplies two matrices in the textbook's order, which walks down the columns of b.
#include <stdio.h>
#include <stdlib.h>

enum { MOST = 768 };
static double a[MOST][MOST], b[MOST][MOST], c[MOST][MOST];

static void multiply(int n)
{
	for (int i = 0; i < n; i++)
		for (int j = 0; j < n; j++)
			for (int k = 0; k < n; k++)
				c[i][j] += a[i][k] * b[k][j];
}

int main(int argc, char **argv)
{
	int n = argc > 1 ? atoi(argv[1]) : MOST;
	if (n < 1 || n > MOST)
		return 1;
	for (int i = 0; i < n; i++)
		for (int j = 0; j < n; j++) {
			a[i][j] = i - j;
			b[i][j] = 1.0 / (1 + i + j);
		}
	multiply(n);
	printf("%.17g\n", c[n / 3][n / 2]);
	return 0;
}
