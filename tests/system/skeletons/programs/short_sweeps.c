// Too small: a short loop inside one that must stay serial.
#include <stdio.h>

enum { N = 200, ROUNDS = 150000 };

double level[N];

int main(int argc, char **argv)
{
	int n = N - 1 + argc;
	double inflow = 1;
	(void)argv;
	for (int round = 0; round < ROUNDS; round++) {
		for (int i = 0; i < n; i++)
			level[i] = (level[i] + inflow) / (2 + i % 3);
		inflow = 1 + level[round % n] / 2;
	}
	printf("%g\n", inflow);
	return 0;
}
