// Wavefronts whose loops over rows lie in other functions. A mark names the edit of the function after it.
#include <stdio.h>
#include <stdlib.h>

enum { PLANES = 6, MOST = 1003, COLUMNS = 8 };
static double v[PLANES + 1][MOST][COLUMNS], weight[MOST][COLUMNS], flat[PLANES + 1][MOST];
static int rows, verbose;

//= band
static void weigh(int k)
{
	for (int j = 1; j <= rows; j++)
		for (int i = 0; i < COLUMNS; i++)
			weight[j][i] = 1.0 / (k + i + j);
}

//= waiting
static void solve(double (*grid)[MOST][COLUMNS], int k, int first, int end)
{
	int i, j;
	double sum, factor = 0.25 * k;
	for (j = first; j < end; j++) {
		sum = 0;
		for (i = 0; i < COLUMNS; i++) {
			sum += grid[k][j - 1][i] * weight[j][i];
			grid[k][j][i] = sum + factor * grid[k - 1][j][i] + 1;
		}
	}
}

//= bands
static void forward(void)
{
	int k;
	for (k = 1; k <= PLANES; k++) {
		if (verbose)
			printf("plane %d\n", k);
		weigh(k);
		solve(v, k, 1, rows + 1);
	}
}

//= band
static void reweigh(int k)
{
	for (int j = 1; j <= rows; j++)
		for (int i = 0; i < COLUMNS; i++)
			weight[j][i] = weight[j][i] / 2 + 0.01 * k;
}

//= waiting
static void substitute(void *room, int k)
{
	double(*kept)[COLUMNS] = (double(*)[COLUMNS])room;
	for (int j = rows; j > 0; j--) {
		for (int i = 0; i < COLUMNS; i++)
			kept[j][i] = v[k + 1][j][i] * weight[j][i];
		for (int i = 0; i < COLUMNS; i++)
			v[k][j][i] -= kept[j][i] + v[k][j + 1][i] / 3;
	}
}

//= bands
static void backward(void)
{
	double room[MOST * COLUMNS];
	for (int k = PLANES - 1; k > 0; k--) {
		reweigh(k);
		substitute(room, k);
	}
}

// Each of these has one flaw.
#define PLAIN(name) __attribute__((noinline)) static void name(int k)

PLAIN(looks_ahead)
{
	for (int j = 1; j <= rows; j++)
		flat[k][j] += flat[k][j - 1] / 2 + flat[k - 1][j + 1];
}

PLAIN(overwrites)
{
	for (int j = 1; j <= rows; j++)
		flat[0][j] += flat[0][j - 1] / (k + 1);
}

PLAIN(carries_a_local)
{
	double sum = 0;
	for (int j = 1; j <= rows; j++)
		flat[k][j] += flat[k][j - 1] / 2 + flat[k - 1][j] + (sum += j);
}

PLAIN(fills_a_local)
{
	double own[MOST] = { 0 };
	for (int j = 1; j <= rows; j++)
		own[j] = j + k;
	for (int j = 1; j <= rows; j++) {
		own[j] = own[j - 1] + 1;
		flat[k][j] += flat[k][j - 1] / 2 + flat[k - 1][j] + own[j];
	}
}

PLAIN(has_other_rows)
{
	for (int j = 0; j <= rows; j++)
		flat[k][j] += 1;
	for (int j = 1; j <= rows; j++)
		flat[k][j] += flat[k][j - 1] / 2 + flat[k - 1][j];
}

PLAIN(reads_between)
{
	double corner = flat[k - 1][rows];
	for (int j = 1; j <= rows; j++)
		flat[k][j] += flat[k][j - 1] / 2 + corner / 9;
}

PLAIN(is_called_twice)
{
	for (int j = 1; j <= rows; j++)
		flat[k][j] += flat[k][j - 1] / 2 + flat[k - 1][j];
}

//= none
static void flawed(void)
{
	for (int k = 1; k <= PLANES; k++)
		looks_ahead(k);
	for (int k = 1; k <= PLANES; k++)
		overwrites(k);
	for (int k = 1; k <= PLANES; k++)
		carries_a_local(k);
	for (int k = 1; k <= PLANES; k++)
		fills_a_local(k);
	for (int k = 1; k <= PLANES; k++)
		has_other_rows(k);
	for (int k = 1; k <= PLANES; k++)
		reads_between(k);
	for (int k = 1; k <= PLANES; k++)
		is_called_twice(k);
	is_called_twice(1);
}

int main(int argc, char **argv)
{
	rows = atoi(argv[1]);
	verbose = argc > 2;
	flat[0][0] = flat[0][1] = 1;
	forward();
	backward();
	flawed();
	for (int k = 0; k <= PLANES; k++)
		printf("%a %a %a\n", v[k][1][COLUMNS - 1], v[k][rows][COLUMNS - 1], flat[k][rows]);
	return 0;
}
