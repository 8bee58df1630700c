// Gauss-Seidel sweeps over a chain of coupled 4x4 blocks, with small helpers, for many time steps.
#include <stdio.h>

enum { CELLS = 3000, SIDE = 4, STEPS = 400 };
typedef double block[SIDE][SIDE];
static block centre[CELLS], before[CELLS], after[CELLS];
static double state[CELLS][SIDE], source[CELLS][SIDE];

__attribute__((noinline)) static void take_away(double *rest, block coupling, const double *neighbour)
{
	for (int row = 0; row < SIDE; row++)
		for (int column = 0; column < SIDE; column++)
			rest[row] -= coupling[row][column] * neighbour[column];
}

__attribute__((noinline)) static void substitute(block lower, const double *rest, double *unknown)
{
	for (int row = 0; row < SIDE; row++) {
		double sum = rest[row];
		for (int column = 0; column < row; column++)
			sum -= lower[row][column] * unknown[column];
		unknown[row] = sum / lower[row][row];
	}
}

static void relax(int cell)
{
	double rest[SIDE];
	for (int row = 0; row < SIDE; row++)
		rest[row] = source[cell][row];
	take_away(rest, before[cell], state[cell - 1]);
	take_away(rest, after[cell], state[cell + 1]);
	substitute(centre[cell], rest, state[cell]);
}

int main(void)
{
	for (int cell = 0; cell < CELLS; cell++)
		for (int row = 0; row < SIDE; row++) {
			source[cell][row] = (cell + row) % 7;
			for (int column = 0; column < SIDE; column++) {
				centre[cell][row][column] = row == column ? 4 : 0.1;
				before[cell][row][column] = after[cell][column][row] = 0.05 * (row + 1);
			}
		}
	for (int step = 0; step < STEPS; step++) {
		for (int cell = 1; cell < CELLS - 1; cell++)
			relax(cell);
		for (int cell = CELLS - 2; cell > 0; cell--)
			relax(cell);
	}
	printf("%.6f\n", state[CELLS / 2][1]);
	return 0;
}
