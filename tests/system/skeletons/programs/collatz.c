// Uneven without a trend: the longest Collatz sequence.
#include <stdio.h>

int main(void)
{
	int longest = 0;
	for (long start = 1; start < 400000; start++) {
		int steps = 0;
		for (long value = start; value != 1; value = value % 2 ? 3 * value + 1 : value / 2)
			steps++;
		longest = steps > longest ? steps : longest;
	}
	printf("%d\n", longest);
	return 0;
}
