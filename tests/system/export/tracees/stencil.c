// A few loops, with markup in the source: </script><img id="injected" src="x" onerror="alert(1)"><!--
#include <stdio.h>
#include <stdlib.h>

enum { N = 6, LONG = 20000 };

int grid[N][N], series[LONG];

int main(void)
{
	for (int i = 1; i < N; i++)
		for (int j = 0; j < N; j++)
			grid[i][j] = grid[i - 1][j] + j;
	for (int i = 0; i < LONG; i++)
		series[i] = i * 3;
	long sum = 0;
	for (int i = LONG - 1; i >= 0; i--)
		sum += series[i];
	// Nothing names this block, so it is known by its file.
	for (int i = 0; i < grid[1][3]; i++)
		sum += *(volatile int *)calloc(8, sizeof(int));
	printf("%ld %d\n", sum, grid[N - 1][2]);
	return 0;
}
