// Even: a matrix product.
#include <stdio.h>

enum { N = 500 };

double a[N][N], b[N][N], c[N][N];

int main(void)
{
	for (int i = 0; i < N; i++)
		for (int j = 0; j < N; j++) {
			a[i][j] = (i + j) % 7;
			b[i][j] = (i * j) % 5;
		}
	for (int i = 0; i < N; i++)
		for (int k = 0; k < N; k++)
			for (int j = 0; j < N; j++)
				c[i][j] += a[i][k] * b[k][j];
	printf("%g %g\n", c[1][2], c[N - 1][N - 2]);
	return 0;
}
