// Time steps that repeat exactly, until one does not. argv[1] seeds the data.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL __attribute__((noinline))
enum { LENGTH = 6000, STEPS = 24, WIDTH = 5 };
double left[LENGTH], right[LENGTH], saved[LENGTH], first_only[STEPS], late[2], totals[STEPS];
int links[LENGTH * WIDTH];

KERNEL void smooth(double *to, const double *from, int length)
{
	for (int i = 1; i < length - 1; i++) // expect parallel
		to[i] = (from[i - 1] + from[i] + from[i + 1]) / 3;
}

// Its lists of addresses are cut wherever a segment of the ring happens to end.
KERNEL void gather(double *to, const double *from, int width)
{
	for (int row = 0; row < LENGTH; row++) {
		double sum = 0;
		for (int k = row * width; k < (row + 1) * width; k++)
			sum += from[links[k]];
		to[row] = sum / width;
	}
}

KERNEL void shift(double *to, const double *from, int length)
{
	for (int i = 0; i < length; i++) // expect dependent
		to[i] = from[i] * 0.5;
}

KERNEL void taking_turns(int steps)
{
	double *from = left, *to = right;
	for (int step = 0; step < steps; step++) { // expect dependent
		smooth(to, from, LENGTH);
		double *other = from;
		from = to, to = other;
	}
}

// Only in its last step but two do the arguments overlap.
KERNEL void overlapping_late(int steps, int width)
{
	for (int step = 0; step < steps; step++) { // expect dependent
		gather(right, left, width);
		memcpy(saved, right, sizeof(saved));
		shift(step == steps - 3 ? saved + 1 : left, saved, LENGTH - 1);
	}
}

// The last step reads what the first wrote, and what the one before it wrote.
KERNEL void note(int step, int last)
{
	if (step == 0)
		first_only[0] = right[1];
	if (step == last)
		totals[0] = first_only[0] + late[0];
	late[0] = right[2];
}

KERNEL void looking_back(int steps)
{
	for (int step = 0; step < steps; step++) {
		smooth(right, left, LENGTH);
		note(step, steps - 1);
	}
}

KERNEL void report(int step)
{
	if (step % 9 == 8)
		printf("%g\n", late[1] = right[3]);
}

KERNEL void printing_now_and_then(int steps)
{
	for (int step = 0; step < steps; step++) {
		smooth(right, left, LENGTH);
		report(step);
		smooth(left, right, LENGTH);
	}
}

KERNEL void leaving_midway(int steps, int width)
{
	for (int step = 0;; step++) {
		gather(right, left, width);
		if (step == steps) {
			printf("%g %g\n", right[7], totals[0]);
			exit(0);
		}
		smooth(left, right, LENGTH);
	}
}

int main(int argc, char **argv)
{
	unsigned state = argc > 1 ? (unsigned)strtoul(argv[1], NULL, 10) : 1;
	int steps = STEPS + (argc > 2), width = WIDTH - (argc > 2);
	for (int k = 0; k < LENGTH * WIDTH; k++) {
		state = state * 1664525 + 1013904223;
		links[k] = (int)((state >> 8) % LENGTH);
		left[k / WIDTH] = state % 100;
	}
	taking_turns(steps);
	overlapping_late(steps, width);
	looking_back(steps);
	printing_now_and_then(2 * steps);
	leaving_midway(steps, width);
}
