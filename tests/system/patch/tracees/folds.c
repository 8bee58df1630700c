// Floating-point folds whose every bit is printed, and folds that no clause can name.
#include <math.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SQUARE(x) ((x) * (x))
enum { N = 3000, M = 30 };
double data[N], odd[N], grid[M][M];
float small[N];

static unsigned work(unsigned x, int rounds)
{
	for (int round = 0; round < rounds; round++)
		x = x * 1664525U + (x >> 13) + 1;
	return x;
}

KERNEL void sums(int n)
{
	double dot = 0.1, mixed = 0, product = 1, squares = 0;
	float narrow = 16777216;
	long double wide = 0;
	long count = 0;
	for (int i = 0; i < n; i++) //= terms
		dot += data[i] * data[n - 1 - i];
	for (int i = n - 1; i >= 0; i -= 3) { //= terms
		narrow = narrow + small[i] - data[i] * 0.3;
		count += i;
	}
	for (int i = 0; i < n; i++) { //= terms
		if (i % 7 == 0)
			continue;
		if (data[i] > 0)
			mixed += sqrt(data[i]);
		else
			mixed -= small[i] * small[i];
		product *= 1 + data[i] / 1000;
	}
	for (int i = 1; i <= n; i++) //= terms
		wide += 1.0L / i;
	for (double *p = data; p != data + n; p++) //= terms
		squares += SQUARE(*p);
	printf("%a %a %a %a %La %a %ld\n", dot, narrow, mixed, product, wide, squares, count);
}

KERNEL void nests(int m)
{
	double total = 0, rows = 0, bins[4] = { 1, 1, 1, 1 };
	for (int i = 0; i < m; i++)         //= terms
		for (int j = 0; j < m; j++) //= terms
			total += grid[i][j] / 3;
	for (int i = 0; i < m; i++) { //= ordered region
		double share = 1.0 / (1 + work(i, 2000) % 1000);
		bins[i % 4] *= 1 + share;
		rows += share;
	}
	printf("%a %a %a\n", total, rows, bins[1]);
}

KERNEL void extremes(const double *v, int n, double start)
{
	double error = 0, least = start, top = start, last = start, library = start, far = INFINITY;
	for (int i = 0; i < n; i++) //= plain
		if (fabs(v[i]) > error)
			error = fabs(v[i]);
	for (int i = 0; i < n; i++) //= blocks
		if (v[i] < least)
			least = v[i];
	for (int i = 0; i < n; i++) //= blocks
		top = MAX(top, v[i]);
	for (int i = 0; i < n; i++) //= blocks
		last = v[i] <= last ? v[i] : last;
	for (int i = 0; i < n; i++) //= blocks
		if (v[i] > 1e9 && v[i] < far)
			far = v[i];
	for (int i = 0; i < n; i++) //= blocks
		library = fmax(library, v[i]);
	printf("%a %a %a %a %a %a\n", error, least, top, last, library, far);
}

KERNEL void through_pointers(long *total, int *hits, int n)
{
	for (int i = 0; i < n; i++) //= accumulator
		*total += work(i, 20);
	for (int i = 0; i < N; i++) //= accumulator
		if (n && work(i, 20) % 3 == 0)
			++*hits;
}

int main(int argc, char **argv)
{
	(void)argv;
	int n = N - 1 + argc, hits = 0;
	long total = 5;
	for (int i = 0; i < n; i++) {
		data[i] = grid[i / M % M][i % M] = sin(i) * 3;
		small[i] = (float)cos(i);
		odd[i] = i % 1000 == 700 ? NAN : i % 500 == 20 ? 0.0 : i % 500 == 320 ? -0.0 : N - i;
	}
	sums(n);
	nests(M - 1 + argc);
	extremes(data, n, argc);
	extremes(odd, n, argc);
	extremes(odd, n, NAN);
	extremes(odd, argc - 1, -INFINITY);
	through_pointers(&total, &hits, n);
	through_pointers(NULL, NULL, argc - 1);
	printf("%ld %d\n", total, hits);
	return 0;
}
