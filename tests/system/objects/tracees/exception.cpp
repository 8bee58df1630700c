// An exception ends the arrays of the frames that it leaves.
#include "work.h"

OPAQUE static void thrower()
{
	int doomed[200]; // expect doomed reads=0 writes=400 instances=2
	fill(doomed, unknown(200));
	throw 1;
}

OPAQUE static void scalars(int depth)
{
	int value = 0;
	sum(&value, 1);
	if (depth)
		scalars(depth - 1);
	sink = depth;
}

int main()
{
	int kept[5]; // expect kept reads=10 writes=5 instances=1
	fill(kept, unknown(5));
	for (int round = 0; round < 2; round++)
		try {
			thrower();
		} catch (int) {
			scalars(unknown(30));
			sum(kept, unknown(5));
		}
}
