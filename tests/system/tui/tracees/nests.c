// Small loop nests with known dependences.
#include <stdio.h>

enum { N = 6, LARGE = 200 };

int skewed[N][N], walk[N][N], large[LARGE][LARGE];
int chain[4 * N];

__attribute__((noinline)) static void skew(void)
{
	for (int i = 1; i < N; i++) // skew
		for (int j = 0; j < N - 1; j++)
			skewed[i][j] = skewed[i - 1][j + 1] + 1;
}

__attribute__((noinline)) static void descend(void)
{
	for (int i = 1; i < N; i++) // descend
		for (int j = 0; j < N; j++)
			walk[i][j] = walk[i - 1][j] + j;
}

__attribute__((noinline)) static void leap(void)
{
	for (int i = 3; i < 4 * N; i++) // leap
		chain[i] = chain[i - 3] + i;
}

__attribute__((noinline)) static void fill(void)
{
	for (int i = 0; i < LARGE; i++) // fill
		for (int j = 0; j < LARGE; j++)
			large[i][j] = i * j;
}

int main(void)
{
	skew();
	descend();
	leap();
	fill();
	printf("sum %d\n", skewed[N - 1][0] + walk[N - 1][1] + chain[N] + large[7][9]);
	return 3;
}
