// Usage: simple [exit STATUS | signal NUMBER]
#include "check.h"

static volatile int cells[10], spare[20];
static struct {
	int count;
	volatile int items[6];
} shop, *shop_pointer = &shop;
static int *volatile block;

__attribute__((noinline)) static void first(void)
{
	static volatile int twin[4];
	exercise(twin, LENGTH(twin), 1);
	exercise(cells, LENGTH(cells), 1);
}

__attribute__((noinline)) static void second(void)
{
	static volatile int twin[5];
	exercise(twin, LENGTH(twin), 2);
	exercise(spare, LENGTH(spare), 2);
}

int main(int argc, char **argv)
{
	say("ran\n");
	first();
	second();
	exercise(shop_pointer->items, LENGTH(shop.items), 3);
	CHECK(block = malloc(30 * sizeof(*block)));
	exercise(block, 30, 4);
	free(block);
	int number = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
	if (is(argv[1], "signal"))
		raise(number);
	return number;
}
