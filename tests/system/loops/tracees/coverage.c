// Which lines, stores and calls ran, in functions with loops and without.
#include <stdio.h>

#define APART __attribute__((noinline))

int out[100], rare, often;

APART void never(void)
{
	rare = 7; // lacks line
}

APART int callee(int k)
{
	often = k; // shows line.ran.stored$
	if (k > 1000)
		never(); // shows line.skipped$ call.never.skipped
	if (k > 2000)
		puts("large"); // shows call.puts.skipped
	return k + 1;
}

static inline __attribute__((always_inline)) void put(int at, int value)
{
	out[at] = value; // shows line.ran.stored$
}

int (*volatile chosen)(int) = callee;

int main(int argc, char **argv)
{
	(void)argv;
	for (int i = 0; i < 99 + argc; i++) {
		int value = callee(i); // shows call.callee.ran lacks stored
		value += chosen(i);    // shows call.\?.ran
		put(i, value);         // shows inlines.inlined-store lacks call
		if (value < 0)
			rare = i; // shows line.skipped.skipped-store$
	}
	return out[5] != 12;
}
