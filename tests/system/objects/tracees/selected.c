// Things for -var and -function to pick from.
#include <stdlib.h>
#include <string.h>

#include "work.h"

struct bag {
	int count;
	int *items;
};

int first[20], second[20];
struct bag bag;
int *cursor;
long ticks;

OPAQUE static void bag_init(struct bag *made, int count)
{
	made->count = count;
	made->items = malloc(count * sizeof(int));
}

OPAQUE void point_at(int *volatile *pointer, int *target)
{
	*pointer = target;
}

OPAQUE void drain(const struct bag *full)
{
	sum(full->items, full->count);
	sink = full->count;
}

OPAQUE void scan(const int *data, int n)
{
	sum(data, n);
	sink = n;
}

static inline __attribute__((always_inline)) void tiny(void)
{
	((volatile int *)second)[unknown(1)] = 1;
	sum(second, unknown(2));
}

OPAQUE void stage(void)
{
	fill(first, unknown(4));
	memset(second, 0, unknown(3 * sizeof(int)));
}

OPAQUE void indirect(struct bag *held)
{
	bag_init(held, unknown(9));
	fill(held->items, held->count);
	sink = held->count;
}

int main(void)
{
	int local[6];
	int *block = malloc(unknown(30) * sizeof(int));
	fill(first, unknown(20));
	fill(second, unknown(20));
	fill(local, unknown(6));
	fill(block, unknown(30));
	bag_init(&bag, unknown(7));
	fill(bag.items, bag.count);
	drain(&bag);
	point_at(&cursor, block + 10);
	fill(cursor, unknown(2));
	sum(block, unknown(30));
	scan(first, unknown(20));
	for (int i = 0; i < 3; i++)
		*(volatile long *)&ticks = i;
	stage();
	tiny();
	sum(first, unknown(5));
	struct bag other;
	indirect(&other);
	free(other.items);
	free(block);
	return 0;
}
