// One product of matrices, with its innermost loop in several places. A comment names each.
#include <stdio.h>
#include <stdlib.h>

double a[64][64], b[64][64], c[64][64];
int lengths[64];

static double dot(int n, int i, int j)
{
	double sum = 0;
	for (int k = 0; k < n; k++)
		sum += a[i][k] * b[k][j];
	return sum;
}

__attribute__((noinline)) static void called(int n)
{
	for (int i = 0; i < n; i++) // called
		for (int j = 0; j < n; j++)
			c[i][j] = dot(n, i, j);
}

__attribute__((noinline)) static void inlined(int n)
{
	for (int i = 0; i < n; i++) // inlined
		for (int j = 0; j < n; j++) {
			double sum = 0;
			for (int k = 0; k < n; k++)
				sum += a[i][k] * b[k][j];
			c[i][j] = sum;
		}
}

__attribute__((noinline)) static void ragged(int n)
{
	for (int i = 0; i < n; i++) // ragged
		for (int j = 0; j < n; j++)
			c[i][j] = dot(lengths[j], i, j);
}

double (*volatile product)(int, int, int) = dot;

__attribute__((noinline)) static void indirect(int n)
{
	for (int i = 0; i < n; i++) // indirect
		for (int j = 0; j < n; j++)
			c[i][j] = product(n, i, j);
}

int main(int argc, char **argv)
{
	int n = argc > 1 ? atoi(argv[1]) : 48;
	for (int at = 0; at < n; at++)
		a[at][at] = b[at][0] = lengths[at] = n;
	called(n);
	inlined(n);
	ragged(n);
	indirect(n);
	printf("%a\n", c[0][0]);
}
