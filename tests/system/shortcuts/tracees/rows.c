// Many short inner loops, of lengths that the seed in argv[1] chooses, with each way for their rows to meet.
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))
enum { ROWS = 700, LONGEST = 14, CELLS = ROWS * LONGEST, ROUNDS = 3, PICKS = 40000 };
int picks[PICKS], picked[2 * PICKS];
int starts[ROWS + 1], columns[CELLS], earlier[CELLS], hits[ROWS];
double weights[CELLS], x[ROWS], y[ROWS], halves[2 * ROWS], table[ROWS][LONGEST];
static unsigned long state;

static int pick(int count)
{
	state = state * 6364136223846793005U + 1442695040888963407U;
	return (int)((state >> 33) % count);
}

KERNEL void multiply(double *to, const double *from, int rows)
{
	for (int row = 0; row < rows; row++) { // expect parallel
		double sum = 0;
		for (int k = starts[row]; k < starts[row + 1]; k++) // expect reduction
			sum += weights[k] * from[columns[k]];
		to[row] = sum;
	}
}

KERNEL void relax(int rows)
{
	for (int row = 0; row < rows; row++) { // expect dependent
		double sum = 1;
		for (int k = starts[row]; k < starts[row + 1]; k++)
			sum += weights[k] * x[earlier[k]];
		x[row] = sum;
	}
}

KERNEL void scatter(int rows)
{
	for (int row = 0; row < rows; row++) // expect !parallel
		for (int k = starts[row]; k < starts[row + 1]; k++)
			hits[columns[k]] += row;
}

// Only one early iteration writes what a much later one reads.
KERNEL void overwrite_early(int rows, int width)
{
	for (int row = 0; row < rows; row++) { // expect dependent flow=table@300
		double sum = 0;
		for (int k = 0; k < width; k++)
			sum += table[row][k];
		y[row] = sum;
		if (__builtin_expect(row == 40, 0))
			table[340][1] = sum;
	}
}

KERNEL void triangle(int rows, int width)
{
	for (int row = 0; row < rows; row++)               // expect parallel
		for (int k = 0; k <= row % width + 1; k++) // expect parallel
			table[row][k] = weights[k] + y[row];
}

// The array that the rows read changes half-way.
KERNEL void switch_arrays(const double *const *sources, int rows)
{
	for (int row = 0; row < rows; row++) { // expect parallel
		const double *from = sources[row * 2 / rows];
		double sum = 0;
		for (int k = starts[row]; k < starts[row + 1]; k++)
			sum += from[columns[k]];
		y[row] = sum;
	}
}

// Each outgrows a segment of the ring.
KERNEL long gather_long(int count)
{
	long sum = 0;
	for (int i = 0; i < count; i++) // expect reduction
		sum += hits[picks[i]];
	for (int i = 0; i < count; i++) // expect parallel
		picked[i] = hits[picks[i]] + 1;
	for (int i = 0; i < count; i++) // expect dependent flow=picked@9000
		picked[i + 9000] = picked[picks[i] < ROWS ? i : 0] + hits[picks[i]];
	return sum;
}

static void fill(int shortest)
{
	for (int row = 0; row < ROWS; row++) {
		starts[row + 1] = starts[row] + shortest + pick(LONGEST - shortest);
		for (int k = starts[row]; k < starts[row + 1]; k++)
			earlier[k] = row < 5 ? row : pick(row - 4);
		x[row] = pick(9);
	}
	for (int k = 0; k < CELLS; k++)
		columns[k] = pick(ROWS), weights[k] = 1.0 / (LONGEST + pick(5));
}

int main(int argc, char **argv)
{
	state = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
	int rows = ROWS - pick(20), width = 3 + pick(LONGEST - 4);
	double *block = calloc(ROWS, sizeof(*block));
	for (int round = 0; round < ROUNDS; round++) {
		fill(round);
		multiply(y, x, rows);
		multiply(block, y, rows);
		multiply(halves + ROWS, halves, rows);
		relax(rows);
		scatter(rows);
		overwrite_early(rows, width);
		triangle(rows, width);
		switch_arrays((const double *[]){ x, block }, rows);
	}
	for (int i = 0; i < PICKS; i++)
		picks[i] = pick(ROWS);
	printf("%ld\n", gather_long(PICKS - pick(9)));
	printf("%g %g %d %g\n", x[99], y[99], hits[99], table[99][1] + block[99]);
	free(block);
	return 0;
}
