// A tiled Cholesky factorisation: cholesky [TILES [WIDTH]]. Prints a hash of every bit of the factor.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FRAGMENT __attribute__((noinline))

static long width;

FRAGMENT static int factor(double *a)
{
	for (long k = 0; k < width; k++) {
		if (a[k * width + k] <= 0)
			return 1;
		a[k * width + k] = sqrt(a[k * width + k]);
		for (long i = k + 1; i < width; i++)
			a[i * width + k] /= a[k * width + k];
		for (long i = k + 1; i < width; i++)
			for (long j = k + 1; j <= i; j++)
				a[i * width + j] -= a[i * width + k] * a[j * width + k];
	}
	return 0;
}

FRAGMENT static void solve(const double *diagonal, double *b)
{
	for (long i = 0; i < width; i++)
		for (long j = 0; j < width; j++) {
			double sum = b[i * width + j];
			for (long k = 0; k < j; k++)
				sum -= b[i * width + k] * diagonal[j * width + k];
			b[i * width + j] = sum / diagonal[j * width + j];
		}
}

FRAGMENT static void update(const double *a, const double *b, double *c)
{
	for (long i = 0; i < width; i++)
		for (long j = 0; j < width; j++) {
			double sum = 0;
			for (long k = 0; k < width; k++)
				sum += a[i * width + k] * b[j * width + k];
			c[i * width + j] -= sum;
		}
}

int main(int argc, char **argv)
{
	long tiles = argc > 1 ? strtol(argv[1], NULL, 10) : 6;
	width = argc > 2 ? strtol(argv[2], NULL, 10) : 32;
	long area = width * width, total = tiles * tiles * area;
	double *matrix = calloc(total, sizeof(*matrix));
#define TILE(i, j) (matrix + ((i)*tiles + (j)) * area)
	for (long i = 0; i < tiles * width; i++)
		for (long j = 0; j <= i; j++)
			TILE(i / width, j / width)
	[i % width * width + j % width] = 1.0 / (double)(1 + i - j) + (i == j) * 20;
	int failures = 0;
	for (long k = 0; k < tiles && !failures; k++) {
		failures += factor(TILE(k, k));
		for (long i = k + 1; i < tiles; i++)
			solve(TILE(k, k), TILE(i, k));
		for (long i = k + 1; i < tiles; i++)
			for (long j = k + 1; j <= i; j++)
				update(TILE(i, k), TILE(j, k), TILE(i, j));
	}
	uint64_t hash = 0, bits;
	for (long at = 0; at < total; at++) {
		memcpy(&bits, &matrix[at], sizeof(bits));
		hash = (hash ^ bits ^ hash >> 29) * 0x100000001b3;
	}
	printf("%016lx\n", hash);
	free(matrix);
	return failures;
}
