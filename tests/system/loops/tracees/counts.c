// A count or a distance is the source's, or it is said not to be known.
// clang-format off
#include <stdio.h>

#define APART __attribute__((noinline))

enum { N = 1003 };

int words[2 * N];
long longs[N];
unsigned char bytes[2 * N], other[2 * N];
struct { double re, im; } points[N + 1];
double grid[40][40], sums[40];

APART long widening(int n)
{
	long sum = 0;
	for (int i = 0; i < n; i++) // shows iterations=1003.(unopt|doubts)
		sum += words[i];
	for (int i = 0; i < n; i++) // shows iterations=1003.(unopt|doubts)
		longs[i] = bytes[i];
	return sum;
}

APART void byte_loops(int n)
{
	for (int i = 0; i < n; i++) // shows iterations=1003.(unopt|doubts) lacks carried
		bytes[i] = bytes[i] * 3 + 1;
	for (int i = 0; i < n; i++) // shows iterations=1003.(unopt|doubts) flow.distance=40 lacks distance=[1-9].[0-9]*-
		bytes[i + 40] = bytes[i] + 1;
	for (int i = 0; i < n; i++) { // shows iterations=1003|unsure
		other[2 * i] = bytes[i];
		other[2 * i + 1] = bytes[i] + 1;
	}
}

APART void fields(int n)
{
	for (int i = 0; i < n; i++) { // shows iterations=1003|unsure lacks distance=[2-9]
		points[i + 1].re = points[i].re * 2 + 1;
		points[i + 1].im = points[i].im * 3 + 1;
	}
}

APART void side_by_side(double *restrict to, double (*restrict from)[40], const double *restrict weights)
{
	for (int i = 0; i < 40; i++) // shows iterations=40|unsure
		for (int j = 0; j < 40; j++) // shows iterations=1600|unsure
			to[i] += from[j][i] * weights[j];
}

APART unsigned without_memory(int n)
{
	unsigned sum = 1;
	for (int i = 0; i < n; i++) // shows iterations=1003|unsure
		sum += i * i ^ 5;
	return sum;
}

APART void nests(int n)
{
	for (int j = 0; j < 40; j++) { // shows iterations=40.|unsure
		double sum = 0;
		for (int i = 0; i < n; i++) // shows iterations=1600.|unsure
			sum += grid[i][j];
		sums[j] = sum;
	}
	for (int i = 0; i < n; i++) // shows iterations=40.|unsure
		for (int j = 0; j < n; j++) // shows iterations=1600.|unsure
			sums[j] += grid[i][j];
}

APART void columns(double (*matrix)[40], double (*factors)[40], int n)
{
	for (int j = 0; j < n; j++) // lacks carried.*(flow|anti)
		for (int i = 0; i < 20; i++)
			matrix[i][j] -= factors[i][0] * sums[j];
}

// Its first iteration does nothing.
APART void triangle(void)
{
	for (int i = 0; i < 40; i++) { // shows iterations=40.|unsure
		for (int j = 0; j < i; j++)
			grid[i][j] /= grid[j][j] + 2;
		for (int j = i; j < 40; j++) // shows iterations=820.|unsure
			for (int k = 0; k < i; k++)
				grid[i][j] -= grid[i][k] * grid[k][j];
	}
}

APART long odd_tests(int n)
{
	long sum = 0;
	for (int i = 0; i < n; i++) { // shows iterations=1003.|unsure
		sum += words[i];
		if (sum < 0)
			__builtin_abort();
	}
	for (int i = 0; i < (sum > 9999 ? 7 : n); i++) // shows iterations=1003.|unsure
		words[i] += i;
	return sum;
}

int main(int argc, char **argv)
{
	int n = N - 1 + argc;
	(void)argv;
	words[argc] = 4;
	long total = widening(n) + without_memory(n);
	byte_loops(n);
	total += odd_tests(n);
	triangle();
	side_by_side(sums, grid, &points[0].re);
	fields(n);
	nests(39 + argc);
	columns(grid, grid + 19 + argc, 38 + argc);
	printf("%ld %d %g\n", total, other[5], sums[3]);
	return 0;
}
