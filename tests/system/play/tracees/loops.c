// loops KIND: a loop as people write it, to be cut into chunks. A comment names each.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

enum { COUNT = 3000, ROWS = 6 };

static double cells[COUNT], grid[ROWS][COUNT];

static inline double settle(double value)
{
	for (int round = 0; round < 150; round++)
		value = sqrt(value * value + 1e-3);
	return value;
}

__attribute__((noinline)) static double short_call(double value)
{
	return settle(value);
}

__attribute__((noinline)) static int depth_of(int value)
{
	return value < 2 ? 0 : depth_of(value / 2) + depth_of(value / 1000) + (settle(value) > 0);
}

static long size_of(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 ? status.st_size : 0;
}

/** The time stays in a register or slot throughout, and differs in each run. */
__attribute__((noinline)) static void map(void)
{
	struct timespec began, ended;
	long scale = 1 + size_of("scale");
	clock_gettime(CLOCK_MONOTONIC, &began);
	long nanoseconds = began.tv_nsec;
	for (int at = 0; at < COUNT; at++) // map
		cells[at] = settle((double)(at * scale));
	clock_gettime(CLOCK_MONOTONIC, &ended);
	printf("%d\n", nanoseconds == *(volatile long *)&began.tv_nsec);
}

__attribute__((noinline)) static double sum(void)
{
	double total = 0;
	for (int at = 0; at < COUNT; at++) // sum
		total += settle(at);
	return total;
}

__attribute__((noinline)) static double chain(void)
{
	double state = 1;
	for (int at = 0; at < COUNT; at++) // chain
		cells[at] = state = settle(state + at);
	return state;
}

__attribute__((noinline)) static void sweep(void)
{
	for (int row = 1; row < ROWS; row++) { // sweep
		printf("row %d\n", row);
		for (int at = 1; at + 1 < COUNT; at++) // stencil
			grid[row][at] = settle(grid[row - 1][at - 1] + grid[row - 1][at + 1] + at);
	}
}

__attribute__((noinline)) static void draw(int rows, int reach)
{
	for (int row = 1; row < rows; row++) {
		volatile double seed = row;
		for (int at = 0; at < COUNT; at++) // rows
			grid[row % ROWS][at] = seed =
				settle(seed + (reach ? grid[(row - 1) % ROWS][at] : 0)) / 2;
	}
}

__attribute__((noinline)) static int search(void)
{
	for (int at = 0; at < COUNT; at++) // search
		if (settle(at) > COUNT - 100)
			return at;
	return -1;
}

__attribute__((noinline)) static double calls(int report_every)
{
	double total = 0;
	for (int at = 0; at < 4 * COUNT; at++) {
		total += cells[at % COUNT] = short_call(at);
		if (at % report_every == report_every - 1)
			printf("%a\n", total);
	}
	return total;
}

__attribute__((noinline)) static int shade(int at)
{
	int level = 0;
	for (volatile int ray = 0; ray < 4; ray++) // pixel
		level += at * ray;
	return 'a' + level % 26;
}

/** No loop can batch the pixels, but those that follow can be. */
__attribute__((noinline)) static double print_pixels(void)
{
	for (int at = 0; at < 10 * COUNT; at++)
		putchar(shade(at));
	return calls(15 * COUNT) + calls(15 * COUNT) + calls(15 * COUNT);
}

__attribute__((noinline)) static void wrapper(int at)
{
	cells[at] = depth_of(at) + 0.5;
}

int main(int argc, char **argv)
{
	const char *kind = argv[argc - 1];
	double result = strcmp(kind, "sum") == 0        ? sum()
	                : strcmp(kind, "chain") == 0    ? chain()
	                : strcmp(kind, "search") == 0   ? search()
	                : strcmp(kind, "calls") == 0    ? calls(5 * COUNT)
	                : strcmp(kind, "progress") == 0 ? calls(COUNT + 1000)
	                : strcmp(kind, "pixels") == 0   ? print_pixels()
	                                                : 0;
	if (strcmp(kind, "map") == 0)
		map();
	if (strcmp(kind, "rows") == 0 || strcmp(kind, "wave") == 0)
		draw(13, *kind == 'w');
	if (strcmp(kind, "stencil") == 0)
		sweep();
	for (int at = 0; strcmp(kind, "wrapped") == 0 && at < COUNT; at++)
		wrapper(at);
	for (int at = 0; at < COUNT; at++)
		result += cells[at] + grid[ROWS - 1][at];
	printf("%a\n", result);
	return 0;
}
