// Loops of each verdict, and calls to record.
#include <stdio.h>

enum { SIDE = 6 };

double grid[SIDE][SIDE], other[SIDE][SIDE], sums[SIDE];

__attribute__((noinline)) void add_row(int row)
{
	double sum = 0;
	for (int column = 0; column < SIDE; column++)
		sum += grid[row][column];
	sums[row] = sum;
}

int main(void)
{
	for (int row = 0; row < SIDE; row++)
		for (int column = 0; column < SIDE; column++) {
			grid[row][column] = row + column;
			other[row][column] = 1;
		}
	for (int row = 1; row < SIDE; row++)
		for (int column = 0; column < SIDE - 1; column++)
			grid[row][column] += grid[row - 1][column + 1];
	for (int row = 0; row < SIDE; row++)
		add_row(row);
	printf("%g\n", sums[0] + sums[SIDE - 1]);
	return 0;
}
