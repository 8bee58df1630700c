// Its comments, strings and continued lines would mislead a reader that counts lines or columns wrongly.
#include <stdio.h>
#include <stdlib.h>

#include "grid.h"

#define WARMTH(row, column)                                                                                  \
	((row) * 0.5 + (column) * 0.25 + (row) * 0.125 * (column) + (row) % 7 * 0.0625 + (column) % 3)

struct grid plate;

int main(void)
{
	struct grid *chosen = &plate;
	double *weights = chosen->weights = malloc(SIDE * sizeof(*weights));
	puts("for (;;) d\
one");
	weights[0] = 1;
	for (int row = 1; row < SIDE; row++) // dependent
		weights[row] = weights[row - 1] * 0.99;
	/* température */ for (int row = 0; row < SIDE; row++) // parallel
		for (int column = 0; column < SIDE; column++)
			plate.cells[row][column] = WARMTH(row, column);
	printf("%g %g\n", grid_total(chosen), weights[SIDE - 1]);
	free(weights);
	return 0;
}
