// A solver's scratch rows: very many instructions update them, and then a few only read them.
#include <stdio.h>

enum { CELLS = 22, LINES = 1500 };

static volatile double blocks[CELLS][25], result[CELLS];

#define ONE(at) blocks[cell][at] = blocks[cell - 1][at] * 0.5 + blocks[cell][24 - (at)] * 0.25 + line;
#define FIVE(at) ONE(at) ONE((at) + 1) ONE((at) + 2) ONE((at) + 3) ONE((at) + 4)

int main(void)
{
	for (int line = 0; line < LINES; line++) {
		for (int cell = 1; cell < CELLS; cell++) {
			FIVE(0) FIVE(5) FIVE(10) FIVE(15) FIVE(20)
		}
		for (int cell = CELLS - 2; cell >= 0; cell--)
			result[cell] = blocks[cell][3] + blocks[cell + 1][20] + blocks[cell][7];
	}
	printf("%g\n", result[1]);
}
