// Swaps elements at random, so that its trace grows fast. Their sum must not change.
#include "repeat.h"

enum { COUNT = 1 << 14 };

static volatile int deck[COUNT];

static void round_of_swaps(void)
{
	static uint64_t state = 1;
	long sum = 0;
	for (int at = 0; at < COUNT; at++) {
		state = state * 6364136223846793005 + 1;
		int other = (int)(state >> 40) % COUNT, card = deck[other];
		deck[other] = deck[at];
		deck[at] = card;
	}
	for (int at = 0; at < COUNT; at++)
		sum += deck[at];
	CHECK(sum == COUNT * (COUNT - 1L) / 2);
}

int main(int argc, char **argv)
{
	(void)argc;
	for (int at = 0; at < COUNT; at++)
		deck[at] = at;
	repeat(argv[1], round_of_swaps);
	return 0;
}
