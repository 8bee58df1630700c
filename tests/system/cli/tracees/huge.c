// More than 2 GB of bss, so that no 32-bit displacement spans the program. Needs -mcmodel=medium.
#include "check.h"

static volatile int near[10];
static volatile int vast[3L << 28], beyond[3L << 28];

int main(void)
{
	exercise(near, LENGTH(near), 1);
	exercise(vast + LENGTH(vast) - 100, 100, 2);
	exercise(beyond + LENGTH(beyond) - 50, 50, 3);
	return 0;
}
