// Both units use all of this, so that dwz has something to share.
#include <stdlib.h>

struct shop {
	int stock[40];
	double *prices;
	long count;
};

struct order {
	int amount;
	struct order *next;
};

static inline void fill(double *values, long count)
{
	for (long i = 0; i < count; i++)
		values[i] = (double)i;
}

void open_shop(struct shop *shop, long count);
double take_stock(const struct shop *shop, const struct order *orders);
