// Scratch that no clause can copy. The comments say what each loop gets; see marks_hold.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 40, N = 24 };
static double out[ROWS];
static double *diag, *work;
static double table[N], carry;

static void show(const char *name)
{
	double sum = 0;
	for (int k = 0; k < ROWS; k++)
		sum = sum * 1.5 + out[k];
	printf("%s %a\n", name, sum);
}

__attribute__((noinline)) static double back(void)
{
	double x = 0;
	for (int i = N - 1; i >= 0; i--)
		x = (work[i] + x) / diag[i];
	return x;
}

__attribute__((noinline)) static void through_globals(int rows)
{
	for (int k = 0; k < rows; k++) { //= own diag and work
		for (int i = 0; i < N; i++) {
			diag[i] = 4 + i;
			work[i] = k * i;
		}
		out[k] = back();
	}
}

// Its first element is only read, and its last is read later.
__attribute__((noinline)) static void partly_read(int rows, int n)
{
	double *line = malloc(n * sizeof *line);
	line[0] = 3, line[n - 1] = -1;
	for (int k = 0; k < rows; k++) { //= own line
		for (int i = 1; i < n; i++)
			line[i] = line[i - 1] * 0.5 + k;
		out[k] = line[n - 1] + line[k % n];
	}
	printf("%a\n", line[n - 1]);
	free(line);
}

// Lengths differ, but nothing reads it later.
__attribute__((noinline)) static void ragged(int rows, double *part)
{
	for (int k = 0; k < rows; k++) { //= own part
		int n = 2 + k * 7 % (N - 2);
		for (int i = 0; i < n; i++)
			part[i] = k + i;
		out[k] = part[n / 2] * part[n - 1];
	}
}

__attribute__((noinline)) static void of_any_size(int n)
{
	double *part = calloc(n, sizeof *part);
	ragged(ROWS, part);
	free(part);
}

// What an early iteration leaves is read later.
__attribute__((noinline)) static void ragged_and_read(int rows)
{
	double *part = calloc(N, sizeof *part);
	for (int k = 0; k < rows; k++) { //= dependent
		int n = N - k % N;
		for (int i = 0; i < n; i++)
			part[i] = k + i;
		out[k] = part[n / 2] * part[k % n];
	}
	printf("%a\n", part[N - 1]);
	free(part);
}

__attribute__((noinline)) static void with_second_name(int rows, int offset)
{
	double *block = calloc(2 * N, sizeof *block), *upper = block + offset;
	for (int k = 0; k < rows; k++) { //= dependent
		for (int i = 0; i < 2 * N; i++)
			block[i] = k + i;
		out[k] = upper[k % N];
	}
	free(block);
}

__attribute__((noinline)) static void fill(int k)
{
	carry = k * 0.25;
	for (int i = 0; i < N; i++)
		table[i] = carry + (i << (N / 8));
}

__attribute__((noinline)) static void set_by_callee(int rows)
{
	for (int k = 0; k < rows; k++) { //= own carry and table
		fill(k);
		out[k] = table[k % N] * carry;
	}
	printf("%a %a\n", table[3], carry);
}

__attribute__((noinline)) static double median(int k)
{
	static double sorted[N];
	for (int i = 0; i < N; i++)
		sorted[i] = k * i;
	return sorted[k % N];
}

__attribute__((noinline)) static void callees_static(int rows)
{
	for (int k = 0; k < rows; k++) //= own sorted
		out[k] = median(k);
}

__attribute__((noinline)) static void maybe_unused(int rows, int is_used)
{
	double *extra = NULL;
	if (is_used)
		extra = malloc(N * sizeof *extra);
	for (int k = 0; k < rows; k++) { //= own extra
		out[k] = k;
		if (!extra)
			continue;
		memset(extra, 0, N * sizeof *extra);
		extra[k % N] = 2;
		out[k] += extra[k * 5 % N];
	}
	free(extra);
}

// The case that did not run would pass a value on.
__attribute__((noinline)) static void with_idle_case(int rows, int base)
{
	double *line = calloc(N, sizeof *line);
	for (int k = 0; k < rows; k++) { //= unknown
		for (int i = 2; i < N; i++)
			line[i] = k + i;
		switch (base + k % 2) {
		case 0:
			out[k] = 1;
			line[1] = k;
			break;
		case 2:
			out[k] = 2;
			line[0] = k * 3;
			break;
		}
		out[k] += line[2 + k % (N - 2)] + line[0];
	}
	free(line);
}

static double shared[N];

__attribute__((noinline)) static double in_shared(int k)
{
	for (int i = 0; i < N; i++)
		shared[i] = k + i;
	return shared[k % N];
}

__attribute__((noinline)) static double tree(int depth)
{
	return depth ? tree(depth - 1) * 0.5 + tree(depth - 1) : shared[1];
}

// Tasks of that recursion would not see the first thread's instance.
__attribute__((noinline)) static void before_recursion(int rows)
{
	for (int k = 0; k < rows; k++) //= dependent
		out[k] = in_shared(k);
	out[0] = tree(3);
}

int main(int argc, char **argv)
{
	(void)argv;
	diag = malloc(N * sizeof *diag);
	work = malloc(N * sizeof *work);
	for (int rows = ROWS * argc; rows >= 0; rows -= ROWS) {
		through_globals(rows), show("globals");
		partly_read(rows, N + argc), show("partly read");
		of_any_size(N + argc), show("any size");
		ragged_and_read(rows), show("ragged");
		with_second_name(rows, N * argc), show("second name");
		set_by_callee(rows), show("callee");
		callees_static(rows), show("static");
		with_idle_case(rows, argc - 1), show("idle case");
		before_recursion(rows), show("recursion");
		maybe_unused(ROWS, rows), show("unused");
	}
	return 0;
}
