// rows COUNT DEPTH: the Mandelbrot set, a call for each row. Calls differ in cost, and each has a result.
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 400 };

__attribute__((noinline)) static long draw(unsigned char *pixels, double y, long depth)
{
	long total = 0;
	for (int column = 0; column < WIDTH; column++) {
		double x = 3.0 * column / WIDTH - 2, a = 0, b = 0;
		long steps = 0;
		for (; steps < depth && a * a + b * b < 4; steps++) {
			double next = a * a - b * b + x;
			b = 2 * a * b + y;
			a = next;
		}
		pixels[column] = (unsigned char)steps;
		total += steps;
	}
	return total;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	long count = strtol(argv[1], NULL, 10), depth = strtol(argv[2], NULL, 10), total = 0;
	unsigned char *image = calloc(count, WIDTH);
	for (long row = 0; row < count; row++)
		total += draw(image + row * WIDTH, 2.4 * (double)row / (double)count - 1.2, depth);
	printf("P5 # %ld steps\n%d %ld 255\n", total, WIDTH, count);
	fwrite(image, WIDTH, count, stdout);
	free(image);
	return 0;
}
