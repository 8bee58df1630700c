// Leaves many kinds of record in a short trace. With -DLONG that has a history and a summary too.
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 12 };

struct node {
	struct node *next;
	int value;
};

struct point {
	int x, y;
};

static double grid[SIDE][SIDE];
static int counts[4], kept[SIDE];

static long paths(int depth)
{
	return depth < 2 ? 1 : paths(depth - 1) + paths(depth - 2);
}

int main(int argc, char **argv)
{
	(void)argv;
	int side = SIDE * argc, length = 0;
	struct node *list = NULL;
	for (int row = 1; row < side; row++)
		for (int column = 1; column < side; column++)
			grid[row][column] = grid[row - 1][column] + grid[row][column - 1] + 1;
	for (int at = 0; at < side; at++)
		counts[at * at % 4]++;
	for (int at = 0; at < side; at++)
		if (grid[at][at] > 9)
			kept[length++] = at;
	for (int at = 0; at < length; at++) {
		struct node *node = malloc(sizeof(*node));
		*node = (struct node){ list, kept[at] };
		list = node;
	}
	long total = paths(side);
	for (struct node *next; list; list = next) {
		total += list->value;
		next = list->next;
		free(list);
	}
	volatile struct point *point = calloc(1, sizeof(*point));
	for (int at = 0; at < side; at++)
		point->x += point->y++;
	free((void *)point);
#ifdef LONG
	static volatile char wide[1 << 23];
	for (size_t at = 0; at < sizeof(wide); at++)
		wide[at] = 1;
#endif
	printf("%ld %d\n", total, counts[1]);
}
