// Each rewrite, and near misses. `//= RULE...` gives those that join a loop to the one before.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))

enum { N = 6000 };

double a[N], b[N], c[N];

KERNEL double costly(double x)
{
	for (int step = 0; step < 100; step++)
		x = sqrt(x * x + 1e-9);
	return x;
}

KERNEL double map_map(int n)
{
	for (int i = 0; i < n; i++)
		b[i] = a[i] * 2;
	for (int i = 0; i < n; i++) //= 1
		c[i] = costly(b[i]);
	return c[7];
}

KERNEL double map_stencil(int n)
{
	for (int i = 0; i < n; i++)
		b[i] = a[i] * 2;
	for (int i = 0; i < n - 1; i++) //= none
		c[i] = costly(b[i] + b[i + 1]);
	return c[7];
}

KERNEL double map_scaled_by_last(int n)
{
	for (int i = 0; i < n; i++)
		b[i] = a[i] * 2;
	double last = b[n - 1];
	for (int i = 0; i < n; i++) //= none
		c[i] = costly(b[i] / last);
	return c[7];
}

KERNEL double map_scaled_by_private(int n)
{
	double last = 1;
	for (int i = 0; i < n; i++) {
		last = a[i] * 2;
		b[i] = last;
	}
	for (int i = 0; i < n; i++) //= none
		c[i] = costly(b[i] / last);
	return c[7];
}

KERNEL double filter_map(int n)
{
	int kept = 0;
	for (int i = 0; i < n; i++)
		if (a[i] > 2)
			b[kept++] = a[i];
	for (int i = 0; i < kept; i++) //= 2
		c[i] = costly(b[i]);
	return c[7];
}

KERNEL double filter_map_by_count(int n)
{
	int kept = 0;
	for (int i = 0; i < n; i++)
		if (a[i] > 2)
			b[kept++] = a[i];
	for (int i = 0; i < kept; i++) //= none
		c[i] = costly(b[i] / kept);
	return c[7];
}

KERNEL double map_filter(int n)
{
	int kept = 0;
	for (int i = 0; i < n; i++)
		b[i] = costly(a[i]);
	for (int i = 0; i < n; i++) //= 3
		if (b[i] > 2)
			c[kept++] = b[i];
	return c[7];
}

static int compare(const void *left, const void *right)
{
	double x = *(const double *)left, y = *(const double *)right;
	return (x > y) - (x < y);
}

KERNEL double map_sort_filter(int n)
{
	int kept = 0;
	for (int i = 0; i < n; i++)
		b[i] = costly(a[i]);
	qsort(b, n, sizeof(*b), compare);
	for (int i = 0; i < n; i++) //= none
		if (b[i] > 2)
			c[kept++] = b[i];
	return c[7];
}

KERNEL double map_fold(int n)
{
	double sum = 0;
	for (int i = 0; i < n; i++)
		b[i] = costly(a[i]);
	for (int i = 0; i < n; i++) //= 4
		sum += b[i];
	return sum;
}

KERNEL double map_fold_backward(int n)
{
	double sum = 0;
	for (int i = 0; i < n; i++)
		b[i] = costly(a[i]);
	for (int i = n - 1; i >= 0; i--) //= none
		sum += b[i];
	return sum;
}

KERNEL double cheap_filter_first(int n)
{
	int first = 0, second = 0;
	for (int i = 0; i < n; i++)
		if (a[i] > 2.5)
			b[first++] = a[i];
	for (int i = 0; i < first; i++) //= 5
		if (costly(b[i]) > 2.6)
			c[second++] = b[i];
	return c[7];
}

KERNEL double costly_filter_first(int n)
{
	int first = 0, second = 0;
	for (int i = 0; i < n; i++)
		if (costly(a[i]) > 1.1)
			b[first++] = a[i];
	for (int i = 0; i < first; i++) //= 5 6
		if (b[i] > 2.8)
			c[second++] = b[i];
	return c[7];
}

KERNEL double filter_by_middle(int n)
{
	int first = 0, second = 0;
	for (int i = 0; i < n; i++)
		if (costly(a[i]) > 1.1)
			b[first++] = a[i];
	for (int i = 0; i < first; i++) //= none
		if (b[i] > b[first / 2])
			c[second++] = b[i];
	return c[7];
}

KERNEL double filter_first_half(int n)
{
	int first = 0, second = 0;
	for (int i = 0; i < n; i++)
		if (costly(a[i]) > 1.1)
			b[first++] = a[i];
	for (int i = 0; i < first / 2; i++) //= none
		if (b[i] > 2.8)
			c[second++] = b[i];
	return c[7];
}

int main(int argc, char **argv)
{
	int n = N - 1 + argc;
	(void)argv;
	for (int i = 0; i < n; i++)
		a[i] = 2 + sin(i);
	printf("%g\n", map_map(n));
	printf("%g\n", map_stencil(n));
	printf("%g\n", map_scaled_by_last(n));
	printf("%g\n", map_scaled_by_private(n));
	printf("%g\n", filter_map(n));
	printf("%g\n", filter_map_by_count(n));
	printf("%g\n", map_filter(n));
	printf("%g\n", map_sort_filter(n));
	printf("%g\n", map_fold(n));
	printf("%g\n", map_fold_backward(n));
	printf("%g\n", cheap_filter_first(n));
	printf("%g\n", costly_filter_first(n));
	printf("%g\n", filter_by_middle(n));
	printf("%g\n", filter_first_half(n));
	return 0;
}
