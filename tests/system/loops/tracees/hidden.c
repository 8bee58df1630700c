// Dependences that an optimiser can remove from the machine code altogether, and safe loops that look alike.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
enum { N = 200 };
struct pair {
	double first, second;
};

int a[N + 8], b[N + 8];
double x[N], y[N];

static void copy(int *to, const int *from, int n)
{
	for (int i = 0; i < n; i++) // expect unsafe
		to[i] = from[i];
}

static void count_on(int *to, const int *from, int n)
{
	for (int i = 0; i < n; i++) // expect unsafe
		to[i] = from[i] + 1;
}

static void fill_both(int *first, int *second, int n)
{
	for (int i = 0; i < n; i++) // expect unsafe
		first[i] = i, second[i] = -i;
}

static void triple(int *to, const int *from, int n)
{
	for (int i = 0; i < n; i++) // expect parallel
		to[i] = from[i] * 3;
}

KERNEL void two_names(int n)
{
	int *next = a + 1, count = 0, *counted = &count;
	for (int i = 0; i < n; i++) // expect unsafe
		next[i] = a[i] * 3 % 1009 + 1;
	for (int i = 0; i < n; i++) { // expect unsafe
		b[i] += count;
		*counted += 2;
	}
	triple(b + n / 2, b, n / 2);
	copy(a + 1, a, n);
	count_on(b + 1, b, n);
	fill_both(a, a + 1, n);
}

static int next_id(int wanted)
{
	static int id;
	if (wanted)
		id++;
	return id;
}

static void tick(int *clocks)
{
	for (int k = 0; k < 3; k++)
		clocks[k] += k + 1;
}

KERNEL void counters_in_disguise(int n, int wanted)
{
	struct {
		unsigned low : 3, high : 9;
	} bits = { 0 };
	int clocks[3] = { 0 };
	for (int i = 0; i < n; i++) { // expect unsafe
		bits.high = i;
		bits.low += 3;
		b[i] += bits.low + bits.high;
	}
	for (int i = 0; i < n; i++) // expect unsafe
		b[i] += next_id(wanted);
	for (int i = 0; i < n; i++) { // expect unsafe
		tick(clocks);
		b[i] += clocks[0] * clocks[2];
	}
}

KERNEL void copies(int n)
{
	struct pair kept = { 1, 2 }, old, scratch;
	union {
		float real;
		int whole;
	} pun;
	for (int i = 0; i < n; i++) { // expect unsafe
		memcpy(&old, &kept, sizeof(kept));
		kept.first = x[i];
		y[i] = old.first;
	}
	for (int i = 0; i < n; i++) // expect unsafe
		memcpy(&a[i + 1], &a[i], sizeof(*a));
	for (int i = 0; i < n; i++) // expect unsafe
		a[i & ~1] = b[i];
	for (int i = 0; i < n; i++) { // expect parallel
		scratch = (struct pair){ x[i], 1 };
		scratch.second += scratch.first;
		y[i] += scratch.second;
	}
	for (int i = 0; i < n; i++) { // expect parallel
		pun.real = (float)x[i];
		pun.whole = 0x5f3759df - (pun.whole >> 1);
		y[i] += pun.real;
	}
}

KERNEL int peeled(void)
{
	int items[N];
	memcpy(items, b, sizeof(items));
	items[0] = 2;
	for (int i = 0; i < N; i++) // expect unsafe
		items[i] += items[0];
	return items[b[1] & 63];
}

// Knowing the first sum, a compiler loads each of the others at the end of the iteration before.
KERNEL int rotated(void)
{
	enum { SIDE = 100 };
	int *matrix = malloc(sizeof(int) * SIDE * SIDE), *vector = malloc(sizeof(int) * SIDE),
	    *sums = malloc(sizeof(int) * SIDE);
	for (int i = 0; i < SIDE; i++) {
		for (int j = 0; j < SIDE; j++)
			matrix[i * SIDE + j] = 1;
		vector[i] = 1;
		sums[i] = 0;
	}
	for (int i = 0; i < SIDE; i++) // expect parallel
		for (int j = 0; j < SIDE; j++)
			sums[i] += matrix[i * SIDE + j] * vector[j];
	int picked = sums[b[1] & 63];
	free(matrix);
	free(vector);
	free(sums);
	return picked;
}

// gcc takes the outer counter from where the inner one ended.
KERNEL double triangle(void)
{
	enum { SIDE = 40 };
	static double grid[SIDE][SIDE];
	for (int i = 0; i < SIDE; i++) // expect parallel
		for (int j = 0; j < i; j++)
			grid[i][j] = grid[j][i] + x[j];
	for (int i = 0; i < SIDE; i++) // expect parallel
		for (int j = i; j < SIDE; j++)
			grid[j][i] = grid[i][j] = grid[i][j] + y[j];
	return grid[b[1] & 31][3];
}

int main(int argc, char **argv)
{
	(void)argv;
	int n = N - 1 + argc;
	for (int i = 0; i < n; i++)
		x[i] = b[i] = i % 13 + 1;
	two_names(n);
	counters_in_disguise(n, argc);
	copies(n);
	printf("%g\n", triangle());
	printf("%d %d\n", peeled(), rotated());
	printf("%d %d %g\n", a[N / 2], b[N / 2], y[N / 2]);
	return 0;
}
