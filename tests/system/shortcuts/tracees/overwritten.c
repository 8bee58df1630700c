// Only the last iteration writes, and what it writes was read 200 iterations before.
enum { ROWS = 500, WIDTH = 6 };
int columns[ROWS * WIDTH];
double history[ROWS * WIDTH], sums[ROWS];

__attribute__((noinline)) void overwrite(int rows, int width)
{
	for (int row = 0; row < rows; row++) {
		double sum = 0;
		for (int k = row * width; k < (row + 1) * width; k++)
			sum += history[columns[k]];
		sums[row] = sum;
		if (__builtin_expect(row == rows - 1, 0))
			history[columns[(row - 200) * width]] = sum;
	}
}

int main(int argc, char **argv)
{
	(void)argv;
	for (int k = 0; k < ROWS * WIDTH; k++)
		columns[k] = k * 7 % (ROWS * WIDTH);
	overwrite(ROWS - 1 + argc, WIDTH - 1 + argc);
	return 0;
}
