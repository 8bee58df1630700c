#include "shop.h"

static __thread volatile int visits[8];
static volatile short ledger[6][10];

void open_shop(struct shop *shop, long count)
{
	shop->prices = malloc(count * sizeof(*shop->prices));
	shop->count = count;
	fill(shop->prices, count);
	for (int i = 0; i < 8; i++)
		visits[i] = i;
}

double take_stock(const struct shop *shop, const struct order *orders)
{
	volatile double sums[shop->count];
	for (long i = 0; i < shop->count; i++)
		sums[i] = shop->prices[i] + shop->stock[i % 40];
	for (; orders; orders = orders->next)
		ledger[orders->amount][3] = (short)visits[orders->amount];
	return sums[shop->count - 1];
}
