// Loops that are safe with the right clause, and near misses that no clause mends.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))
#define EACH(i, n) for (int i = 0; (i) < (n); (i)++) // NOLINT(bugprone-macro-parentheses): a declarator
enum { N = 301, M = 20 };
double x[N], y[N], grid[M][M], total;
int numbers[N], out[2 * N], bins[32], index_in_memory;
short shorts[N];
static double shared_scratch[M], global_temporary;

KERNEL void folds(int n)
{
	double sum = 0, product = 1, least = 1e9;
	int most = 0, count = 0, all = -1, any = 0, odd = 0;
	long wide = 0;
	for (int i = 0; i < n; i++) // expect reduction pragma=reduction(+:sum) iterations=301
		sum -= x[i] * 2;
	for (int i = 0; i < n; i++) // expect reduction pragma=reduction(*:product)
		product *= numbers[i] % 50 ? 1 : 2;
	for (int i = 0; i < n; i++) // expect reduction pragma=reduction(min:least)
		least = fmin(least, x[i]);
	for (int i = 0; i < n; i++) // expect reduction pragma=reduction(max:most) iterations=301
		most = numbers[i] > most ? numbers[i] : most;
	for (int i = 0; i < n; i++) // expect reduction pragma=reduction(+:count)
		if (numbers[i] % 3 == 0)
			count++;
	for (int i = 0; i < n; i++) { // expect reduction pragma=(&:all) pragma=(|:any) pragma=(^:odd)
		all &= numbers[i] | 4;
		any |= numbers[i];
		odd ^= numbers[i];
	}
	for (int i = 0; i < n; i++) // expect reduction pragma=reduction(+:wide)
		wide += shorts[i];
	for (int i = 0; i < n; i++) // expect reduction pragma=reduction(+:total)
		total += floor(sqrt(x[i]));
	for (int i = 0; i < M; i++)         // expect reduction pragma=reduction(+:count)
		for (int j = 0; j < n; j++) // expect reduction
			count += numbers[j] ^ i;
	printf("%g %g %g %d %d %d %d %d %ld %g\n", sum, product, least, most, count, all, any, odd, wide,
	       total);
}

KERNEL void histograms(int n, int *counts)
{
	for (int i = 0; i < n; i++) // expect reduction pragma=reduction(+:bins)
		bins[numbers[i] % 32] += 2;
	for (int i = 0; i < n; i++) // expect reduction pragma=none
		counts[numbers[i] % 8]++;
	for (int i = 0; i < n; i++) // expect dependent flow=bins
		out[i] = bins[numbers[i] % 32]++;
	for (int i = 0; i < n; i++) { // expect dependent flow=bins
		bins[numbers[i] % 32]++;
		bins[i % 32] ^= 1;
	}
}

KERNEL void scalars(int n)
{
	double t, last = 0;
	int i, j, k = 0, exponent;
	for (i = 0; i < n; i++) { // expect parallel pragma=_private(t)
		t = x[i] + 1;
		y[i] = t * t;
	}
	for (i = 0; i < n; i++) { // expect parallel pragma=lastprivate(last)
		last = y[i] / 2;
		y[i] = last + 1;
	}
	for (i = 0; i < M; i++) // expect parallel pragma=_private(j)
		for (j = 0; j < n % M + 15; j++)
			grid[i][j] = i + j;
	for (i = 0; i < n; i++) { // expect parallel pragma=linear(k:2)
		out[k] = numbers[i] + 1;
		k += 2;
	}
	for (i = 0; i < n; i++) { // expect parallel pragma=private(t,_exponent)
		t = frexp(y[i], &exponent);
		y[i] = t + exponent;
	}
	for (i = 0; i < n; i++) { // expect parallel pragma=private(global_temporary)
		global_temporary = x[i] * 3;
		y[i] += global_temporary;
	}
	for (index_in_memory = 0; index_in_memory < n; index_in_memory++) // expect parallel
		y[index_in_memory] += cos(x[index_in_memory]);
	printf("%g %d\n", last, k);
}

KERNEL double smooth(const double *row, int m)
{
	return row[m / 2] + row[m - 1];
}

KERNEL double through_global(int i, int m)
{
	for (int j = 0; j < m; j++)
		shared_scratch[j] = i + j;
	return smooth(shared_scratch, m);
}

KERNEL void scratch(int n, int m)
{
	double row[M], *block = malloc(M * sizeof(double));
	for (int i = 0; i < n; i++) { // expect parallel pragma=private(row)
		for (int j = 0; j < m; j++)
			row[j] = x[i] * j;
		y[i] += smooth(row, m);
	}
	for (int i = 0; i < n; i++) { // expect parallel pragma=for_if(m_<=_131072)_schedule
		double own[M], sized[m];
		for (int j = 0; j < m; j++)
			own[j] = sized[j] = x[i] + j;
		y[i] += smooth(own, m) + smooth(sized, m);
	}
	for (int i = 0; i < n; i++) { // expect parallel
		for (int j = 0; j < m; j++)
			block[j] = x[i] - j;
		y[i] += smooth(block, m);
	}
	for (int i = 0; i < n; i++) // expect parallel
		y[i] += through_global(i, m);
	free(block);
}

static inline void scale(double *row, int n)
{
	for (int i = 0; i < n; i++) // expect parallel entries=2 iterations=602
		row[i] *= 2;
}

struct point {
	float x, y, z;
} points[N];

KERNEL struct point place(int i)
{
	return (struct point){ (float)i, 1, 2 };
}

KERNEL void forms(int n)
{
	int i = 0;
	for (int k = 0; k < n; k++) // expect parallel iterations=301
		points[k * 5 % N] = place(k);
	for (int k = 0; k < n; k++) // expect parallel iterations=301
		points[k] = place(k);
	scale(x, n);
	scale(y, n);
	while (i < n) { // expect parallel pragma=none why_no_pragma=while iterations=301
		y[i] += x[i];
		i++;
	}
	do { // expect parallel pragma=none iterations=301
		i--;
		y[i] -= 1;
	} while (i > 0);
	EACH(k, n) // expect parallel pragma=none
	{
		y[k] += 3;
	}
	for (int k = 0; k < n; k++) { // expect parallel pragma=schedule(static) iterations=301
		switch (numbers[k] % 6) {
		case 0:
			y[k] += 1;
			break;
		case 1:
			y[k] *= 3;
			break;
		case 2:
			continue;
		case 3:
			y[k] = x[k];
			break;
		case 4:
			y[k] -= x[k];
			break;
		default:
			y[k] /= 2;
		}
	}
	for (int k = 0; k < n; k++) // expect parallel pragma=schedule(dynamic
		for (int j = 0; j < k; j++)
			y[k] += x[j];
}

int main(int argc, char **argv)
{
	(void)argv;
	int n = N - 1 + argc, counts[8] = { 0 };
	double digest = 0;
	for (int i = 0; i < n; i++)
		numbers[i] = i * 89 % 211, x[i] = i % 16 + 1, shorts[i] = (short)(100 - i);
	folds(n);
	histograms(n, counts);
	scalars(n);
	scratch(n, M - 1 + argc);
	forms(n);
	for (int i = 0; i < n; i++) // expect dependent
		digest = digest / 2 + y[i] + out[i];
	printf("%.10g %d %d %g\n", digest, counts[3], bins[5], grid[2][3]);
	return 0;
}
