// A second unit, so that the loops of tallies.c cannot see what these do.
#include <stdlib.h>

#include "tallies.h"

struct atoms *new_atoms(int count)
{
	struct atoms *atoms = malloc(sizeof(*atoms));
	*atoms = (struct atoms){ count, calloc(count, sizeof(*atoms->force)) };
	return atoms;
}

int neighbours_of(struct atoms *atoms, int atom, int *near)
{
	int count = 3 + atom % 5;
	for (int at = 0; at < count; at++)
		near[at] = (atom * 7 + at * 401) % atoms->count;
	return count;
}

void drop_last_at(struct atoms *atoms, int atom)
{
	if (atom == 5)
		atoms->count--;
}
