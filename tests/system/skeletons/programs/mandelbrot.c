// Uneven: the rows through the set take longest.
#include <stdio.h>

#ifndef SIZE
#define SIZE 700
#endif

unsigned short image[SIZE][SIZE];

static int escape_time(double real, double imaginary)
{
	double x = 0, y = 0;
	int steps = 0;
	for (; steps < 400 && x * x + y * y < 4; steps++) {
		double next = x * x - y * y + real;
		y = 2 * x * y + imaginary;
		x = next;
	}
	return steps;
}

int main(void)
{
	long total = 0;
	for (int row = 0; row < SIZE; row++)
		for (int column = 0; column < SIZE; column++)
			image[row][column] = escape_time(2.6 * column / SIZE - 2, 1.3 * row / SIZE);
	for (int row = 0; row < SIZE; row++)
		for (int column = 0; column < SIZE; column++)
			total += image[row][column];
	printf("%ld\n", total);
	return 0;
}
