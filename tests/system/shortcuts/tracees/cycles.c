// Loops of several blocks that mostly go the same way round, on data that the seed in argv[1] chooses.
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))
enum { SIDE = 60, BODIES = 150, CITIES = 40, LENGTH = 3000 };
unsigned char picture[SIDE][SIDE], blurred[SIDE][SIDE];
int weights[7][7], distances[CITIES][CITIES], marks[LENGTH], sums[LENGTH], bins[64];
struct body {
	double place, speed, mass;
} bodies[BODIES];
static unsigned long state;

static int pick(int count)
{
	state = state * 6364136223846793005U + 1442695040888963407U;
	return (int)((state >> 33) % count);
}

KERNEL void blur(unsigned char (*to)[SIDE], int width, int side)
{
	for (int y = 0; y + width <= side; y++)           // expect parallel
		for (int x = 0; x + width <= side; x++) { // expect parallel
			int sum = 0;
			for (int down = 0; down < width; down++)
				for (int across = 0; across < width; across++)
					sum += weights[down][across] * picture[y + down][x + across];
			to[y][x] = sum >> 5;
		}
}

KERNEL void smear(int width, int length)
{
	for (int at = width + 2; at < length; at++) { // expect dependent flow=sums@3
		int sum = 0;
		for (int back = 0; back < width; back++)
			sum += sums[at - 3 - back] * weights[0][back];
		sums[at] = sum % 1009 + 1;
	}
}

KERNEL void attract(int count)
{
	for (int i = 0; i < count; i++) { // expect parallel
		double pull = 0;
		for (int j = 0; j < count; j++) // expect reduction
			if (j != i)
				pull += bodies[j].mass / (bodies[j].place - bodies[i].place + 0.5);
		bodies[i].speed += pull;
	}
}

KERNEL void shorten(int count)
{
	for (int via = 0; via < count; via++) // expect dependent
		for (int from = 0; from < count; from++)
			for (int to = 0; to < count; to++)
				if (distances[from][via] + distances[via][to] < distances[from][to])
					distances[from][to] = distances[from][via] + distances[via][to];
}

// Only one early iteration writes what a much later one reads.
KERNEL long pass_on_once(int length, int when)
{
	long sum = 0;
	for (int at = 0; at < length; at++) { // expect dependent flow=marks@700
		sum += marks[at];
		if (__builtin_expect(at == when, 0))
			marks[at + 700] = (int)sum;
	}
	return sum;
}

KERNEL void count_kinds(int length)
{
	for (int at = 0; at < length; at++) // expect reduction
		bins[sums[at] & 63]++;
}

int main(int argc, char **argv)
{
	state = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
	unsigned char(*block)[SIDE] = calloc(SIDE, SIDE), own[SIDE][SIDE] = { 0 };
	for (int at = 0; at < SIDE * SIDE; at++) {
		picture[at / SIDE][at % SIDE] = pick(256);
		weights[at % 7][at / 7 % 7] = pick(4);
		distances[at % CITIES][at / CITIES % CITIES] = 1 + pick(999);
		bodies[at % BODIES] = (struct body){ at, 0, 1 + pick(9) };
	}
	for (int width = 2 + pick(2); width <= 7; width += 2) {
		blur(blurred, width, SIDE - pick(5));
		blur(block, width, SIDE - pick(5));
		blur(own, width, SIDE - pick(5));
		smear(width, LENGTH - pick(9));
	}
	attract(BODIES - pick(5));
	shorten(CITIES - pick(3));
	count_kinds(LENGTH - pick(9));
	printf("%ld\n", pass_on_once(LENGTH - pick(9), 50 + pick(50)));
	printf("%d %g %d\n", blurred[9][9] + block[9][9] + own[9][9], bodies[9].speed,
	       distances[1][2] + bins[1]);
	free(block);
	return 0;
}
