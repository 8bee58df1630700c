// As pipelines.c, for nests in which both loops carry a dependence.
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 64 };
static unsigned v[SIDE][SIDE], w[SIDE][SIDE], line[SIDE];
static int n;

static unsigned work(unsigned x)
{
	for (int r = 0; r < 40; r++)
		x = x * 1664525u + (x >> 13) + 1;
	return x;
}

//= strips
static void forwards(void)
{
	for (int j = 1; j < n; j++)
		for (int i = 1; i < n; i++)
			v[j][i] = work(v[j - 1][i] + v[j][i - 1]);
}

//= wavefront
static void backwards(unsigned (*a)[SIDE], unsigned (*b)[SIDE])
{
	int i, j;
	unsigned sum;
	for (j = n - 2; j >= 0; j--) {
		for (i = n - 2; i >= 1; i--) {
			sum = a[j + 1][i - 1] + a[j][i + 1] + b[j][i];
			a[j][i] = work(sum);
		}
	}
}

//= wavefront
static void sweeps(size_t length)
{
	for (size_t t = 1; t < 9; t++)
		for (size_t i = 2; i < length; i++)
			line[i - 1] = work(line[i - 2] + line[i - 1] + line[i]);
}

//= strips
static void is_flat(void *cells, int width)
{
	unsigned *a = cells;
	for (int j = 1; j < width; j++)
		for (int i = 1; i < width; i++)
			a[j * width + i] = work(a[(j - 1) * width + i - 1] + a[j * width + i - 1] + line[i]);
}

//= strips
static void counts_down(void)
{
	int i, j;
	unsigned sum;
	for (j = n - 2; j >= 0; j--)
		for (i = n - 2; i >= 0; i--) {
			sum = w[j + 1][i + 1] + w[j][i + 1];
			w[j][i] = work(sum);
		}
}

//= wavefront
static void keeps_scratch_along_a_row(void)
{
	unsigned row[SIDE];
	for (int j = 1; j < n; j++)
		for (int i = 0; i < n; i++) {
			row[i] = work(v[j - 1][i]);
			v[j][i] = i ? row[i - 1] + v[j][i - 1] : 1;
		}
}

//= none
static void starts_at_unsigned_zero(void)
{
	for (size_t t = 0; t < 9; t++)
		for (int i = 1; i < n; i++)
			line[i] = work(line[i - 1] + line[i]);
}

//= none
static void looks_far_ahead(void)
{
	for (int j = 1; j < n; j++)
		for (int i = 1; i < n; i++)
			v[j][i] = work(v[j - 1][n - i] + v[j][i - 1]);
}

//= none
static void carries_across_rows(void)
{
	unsigned last = 0;
	for (int j = 1; j < n; j++)
		for (int i = 1; i < n; i++)
			v[j][i] = last = work(v[j - 1][i] + last);
}

//= none
static void is_given_one_array(unsigned (*a)[SIDE], unsigned (*b)[SIDE])
{
	for (int j = 1; j < n; j++)
		for (int i = 1; i < n; i++)
			a[j][i] = work(a[j - 1][i] + a[j][i - 1] + b[j - 1][n - i]);
}

static void show(void)
{
	unsigned hash = 0;
	for (int at = 0; at < SIDE * SIDE; at++)
		hash = hash * 31 + v[at / SIDE][at % SIDE] + w[at / SIDE][at % SIDE] + line[at % SIDE];
	printf("%u\n", hash);
}

int main(int argc, char **argv)
{
	n = atoi(argv[argc - 1]) % SIDE;
	forwards();
	backwards(w, v);
	sweeps(n);
	is_flat(w, n);
	counts_down();
	keeps_scratch_along_a_row();
	show();
	starts_at_unsigned_zero();
	looks_far_ahead();
	carries_across_rows();
	is_given_one_array(v, v);
	show();
	return 0;
}
