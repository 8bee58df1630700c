// Bound by memory: a large array is scaled again and again.
#include <stdio.h>

enum { N = 16000000, ROUNDS = 16 };

double level[N];

int main(void)
{
	for (int i = 0; i < N; i++)
		level[i] = i % 9;
	for (int round = 0; round < ROUNDS; round++) {
		double factor = 1 + level[round] / 100;
		for (int i = 0; i < N; i++)
			level[i] *= factor;
	}
	printf("%g\n", level[N - 1]);
	return 0;
}
