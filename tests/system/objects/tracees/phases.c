// Plain loops, which the compiler is free to unroll and vectorise.
#include "work.h"

enum { N = 203 };
int up[N], down[N], spaced[N], columns[16][16];

OPAQUE static void write_up(int n)
{
	for (int i = 0; i < n; i++)
		up[i] = 3 * i; // expect up writes=203 phase=write-forward@here
}

OPAQUE static void write_down(int n)
{
	for (int i = n - 1; i >= 0; i--)
		down[i] = 3 * i; // expect down writes=203 phase=write-backward@here
}

OPAQUE static void read_spaced(int n)
{
	long total = 0;
	for (int i = 0; i < n; i += 7)
		total += spaced[i]; // expect spaced reads=29 phase=read-forward@here
	sink = total;
}

OPAQUE static void read_column(int n, int column)
{
	long total = 0;
	for (int row = n - 1; row >= 0; row--)
		total += columns[row][column]; // expect columns reads=16 phase=read-backward@here
	sink = total;
}

int main(void)
{
	write_up(unknown(N));
	write_down(unknown(N));
	read_spaced(unknown(N));
	read_column(unknown(16), unknown(3));
	return 0;
}
