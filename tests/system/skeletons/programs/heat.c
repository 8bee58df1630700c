// Bound by memory: a stencil over two large grids.
#include <stdio.h>

enum { N = 2800, ROUNDS = 6 };

double now[N][N], next[N][N];

int main(void)
{
	for (int i = 0; i < N; i++)
		for (int j = 0; j < N; j++)
			now[i][j] = (i ^ j) & 15;
	for (int round = 0; round < ROUNDS; round++) {
		for (int i = 1; i < N - 1; i++)
			for (int j = 1; j < N - 1; j++)
				next[i][j] =
					(now[i - 1][j] + now[i + 1][j] + now[i][j - 1] + now[i][j + 1]) / 4;
		for (int i = 1; i < N - 1; i++)
			for (int j = 1; j < N - 1; j++)
				now[i][j] = (now[i][j] + next[i][j]) / 2;
	}
	printf("%g\n", now[N / 2][N / 3]);
	return 0;
}
