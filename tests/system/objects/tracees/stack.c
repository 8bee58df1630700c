// Arrays in frames: plain, recursive, realigned, of variable length, sharing a slot, and left by longjmp.
#include <setjmp.h>

#include "work.h"

OPAQUE static void leaf(int n)
{
	volatile int in_red_zone[8]; // expect in_red_zone reads=1 writes=8 storage=stack
	for (int i = 0; i < n; i++)
		in_red_zone[i] = i;
	sink = in_red_zone[n - 1];
}

OPAQUE static void descend(int depth)
{
	int level[5]; // expect level reads=20 writes=20 instances=4
	fill(level, unknown(5));
	if (depth)
		descend(depth - 1);
	sum(level, unknown(5));
}

OPAQUE static void realigned(void)
{
	_Alignas(64) int lined_up[16]; // expect lined_up reads=16 writes=16 length=16
	fill(lined_up, unknown(16));
	sum(lined_up, unknown(16));
}

OPAQUE static void variable(int n)
{
	int stretchy[n]; // expect stretchy reads=18 writes=18 instances=2 length=11
	fill(stretchy, n);
	sum(stretchy, n);
}

OPAQUE static void variable_rows(int rows, int columns)
{
	int table[rows][columns]; // expect table reads=12 writes=12
	int totals[rows];         // expect totals reads=3 writes=3
	for (int row = 0; row < rows; row++) {
		for (int column = 0; column < columns; column++)
			((volatile int *)table[row])[column] = row;
		((volatile int *)totals)[row] = row;
	}
	sum(table[0], rows * columns);
	sum(totals, rows);
}

OPAQUE static void by_turns(int rounds)
{
	for (int round = 0; round < rounds; round++) {
		{
			int first[40]; // expect first reads=0 writes=80 length=40
			fill(first, unknown(40));
		}
		{
			int second[30]; // expect second reads=60 writes=60 length=30
			fill(second, unknown(30));
			sum(second, unknown(30));
		}
	}
}

static inline __attribute__((always_inline)) void inlined(void)
{
	int borrowed[12]; // expect borrowed writes=12 function=inlined
	fill(borrowed, unknown(12));
}

struct packet {
	long id;
	int body[9];
};

OPAQUE static void with_member(void)
{
	struct packet packet; // expect packet.body reads=9 writes=9
	fill(packet.body, unknown(9));
	sum(packet.body, unknown(9));
}

static jmp_buf escape; // expect escape absent

OPAQUE static void jumps_out(void)
{
	int abandoned[64]; // expect abandoned reads=0 writes=64
	fill(abandoned, unknown(64));
	longjmp(escape, 1);
}

/** Lands on the addresses of arrays that have gone. */
OPAQUE static void scalars(int depth)
{
	int a = 0, b = 0;
	sum(&a, 1);
	sum(&b, 1);
	if (depth)
		scalars(depth - 1);
	sink = depth;
}

int main(void)
{
	leaf(unknown(8));
	descend(unknown(3));
	scalars(unknown(8));
	realigned();
	variable(unknown(7));
	variable(unknown(11));
	scalars(unknown(8));
	variable_rows(unknown(3), unknown(4));
	by_turns(unknown(2));
	inlined();
	with_member();
	if (!setjmp(escape))
		jumps_out();
	scalars(unknown(8));
	return 0;
}
