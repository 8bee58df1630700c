// Short outer loops, and brief loops that follow each other.
#include <math.h>
#include <stdio.h>

enum { PLANES = 3, ROWS = 41, COLUMNS = 60, LENGTH = 4000 };

static double image[PLANES][ROWS][COLUMNS], totals[PLANES], x[LENGTH], y[LENGTH], z[LENGTH];

__attribute__((noinline)) static double row_work(double *row, int seed)
{
	for (int column = 0; column < COLUMNS; column++)
		row[column] = sqrt(row[column] + seed + column) / (column + 2);
	return row[seed % COLUMNS];
}

__attribute__((noinline)) static int rectangle(int planes, int rows)
{
	int plane, row, count = 0;
	for (plane = 0; plane < planes; plane++) // collapsed
		for (row = 0; row < rows; row++)
			count += row_work(image[plane][row], plane + row) > 0.2;
	return count;
}

__attribute__((noinline)) static void triangle(int planes, int rows)
{
	for (int plane = 0; plane < planes; plane++)
		for (int row = plane; row < rows; row++)
			row_work(image[plane][row], row);
}

__attribute__((noinline)) static void carried_along_rows(int planes, int rows)
{
	for (int plane = 0; plane < planes; plane++)
		for (int row = 0; row < rows; row++)
			totals[plane] = totals[plane] / 2 + row_work(image[plane][row], row);
}

__attribute__((noinline)) static int step(int n)
{
	int i, count = 0;
	for (i = 1; i < n; i++)
		y[i] = sqrt(x[i] + x[i - 1] + i) / 3; // first
	/* The next one needs all of y. */
	for (i = 1; i < n; i++) {
		z[i] = sqrt(y[n - i] + y[i]) / 5;
		count += z[i] > 1;
	}
	x[0] += count;
	for (i = 1; i < n; i++)
		x[i] = sqrt(z[n - i] + 1) / 7;
	return count;
}

int main(int argc, char **argv)
{
	(void)argv;
	int count = rectangle(PLANES * argc, ROWS * argc);
	triangle(PLANES * argc, ROWS * argc);
	carried_along_rows(PLANES * argc, ROWS * argc);
	for (int time = 0; time < 40; time++)
		count += step(LENGTH * argc);
	printf("%d %a %a %a\n", count, image[2][7][9], totals[1], x[5]);
}
