// Loops whose iterations meet a fixed way apart, on data that the seed in argv[1] chooses.
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline))
enum { LENGTH = 900, SIDE = 70, ROUNDS = 60 };
int keys[LENGTH], best[LENGTH], echoes[LENGTH], late[LENGTH];
short levels[LENGTH];
double plate[SIDE][SIDE], tiles[SIDE][SIDE];
struct link {
	long own, passed;
} links[LENGTH];
static unsigned long state;

static int pick(int count)
{
	state = state * 6364136223846793005U + 1442695040888963407U;
	return (int)((state >> 33) % count);
}

KERNEL void sort(int count)
{
	for (int i = 1; i < count; i++) { // expect dependent
		int key = keys[i], j = i;
		for (; j > 0 && keys[j - 1] > key; j--)
			keys[j] = keys[j - 1];
		keys[j] = key;
	}
}

KERNEL void pack(int weight, int value, int room)
{
	for (; room >= weight; room--) // expect dependent
		best[room] = best[room] * 3 % 1009 + best[room - weight] % value;
}

KERNEL void echo(int delay, int count)
{
	for (int at = delay; at < count; at++) // expect dependent flow=echoes@5
		echoes[at] = echoes[at - delay] % 1013 + 1;
}

KERNEL void blend(int ahead, int behind, int count)
{
	for (int at = behind; at + ahead < count; at++) // expect dependent flow=levels@7
		levels[at] = (short)((levels[at + ahead] + levels[at - behind]) % 101);
}

KERNEL void relax(int side)
{
	for (int y = 1; y < side - 1; y++)         // expect dependent
		for (int x = 1; x < side - 1; x++) // expect dependent
			plate[y][x] =
				(plate[y - 1][x] + plate[y][x - 1] + plate[y][x + 1] + plate[y + 1][x]) / 3;
}

KERNEL void pass_down(int step, int count)
{
	for (int at = step; at < count; at++) { // expect dependent
		links[at].passed = links[at - step].passed % 997 + links[at].own;
		links[at].own = at % 7;
	}
}

// The two meet, or just fail to, as `gap` comes near the count.
KERNEL void copy_until(int *values, int gap, int count)
{
	for (int at = 0; at < count && values[at] >= 0; at++)
		values[at + gap] = values[at] % 1019;
}

KERNEL void fade(int side)
{
	for (int round = 0; round < ROUNDS; round++) // expect dependent
		for (int y = 0; y < side; y++)       // expect parallel
			for (int x = 0; x < 16; x++)
				tiles[y][x + round % 4 * 16] = tiles[y][x + round % 4 * 16] / 2 + plate[x][y];
}

int main(int argc, char **argv)
{
	state = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
	for (int at = 0; at < LENGTH; at++)
		keys[at] = levels[at] = (short)pick(9999);
	sort(LENGTH - pick(9));
	for (int round = ROUNDS; round-- > 0;) {
		pack(1 + round + pick(300), 1 + pick(50), LENGTH - 1 - pick(9));
		echo(5 + round, LENGTH - pick(9));
		blend(3 + round, 7 + round, LENGTH - pick(9));
		relax(SIDE - pick(3));
		pass_down(2 + round, LENGTH - pick(9));
		copy_until(late, 200 + round - 2, 200);
	}
	fade(SIDE - pick(3));
	printf("%d %d %d %g\n", keys[9], best[LENGTH / 2] + echoes[99], levels[99] + late[300],
	       tiles[9][9] + (double)links[99].passed);
	return 0;
}
