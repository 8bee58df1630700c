#include <stdio.h>

#include "shop.h"

struct shop corner;

int main(int argc, char **argv)
{
	struct order *orders = NULL;
	long count = 99 + argc;
	double *spare = malloc(count * sizeof(*spare));
	fill(spare, count);
	open_shop(&corner, count);
	for (int i = 0; i < 5; i++) {
		struct order *order = malloc(sizeof(*order));
		*order = (struct order){ i, orders };
		orders = order;
	}
	printf("%g %g %d\n", take_stock(&corner, orders), spare[argc], argv[0] != NULL);
	free(spare);
	for (struct order *next; orders; orders = next) {
		next = orders->next;
		free(orders);
	}
	return 0;
}
