// Folds whose extent or count the text does not give. The comments are as in scratch.c. Built with -DEXACT,
// all terms are whole numbers, so that any order gives the same sums.
#ifndef UNUSED_GUARD
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#endif
#include "tallies.h"

#ifdef EXACT
#define SCALE 1.0
#else
#define SCALE 0.1
#endif

enum { ATOMS = 3000, ROWS = 5, COLUMNS = 700 };

struct __attribute__((packed)) cell {
	char tag;
	int count;
};

__attribute__((noinline)) double behind_members(struct system *s)
{
	double energy = 0;
	int near[NEIGHBOURS];
	for (int i = 0; i < s->atoms->count; i++) { //= terms that are folded in order into s->atoms->force
		int count = neighbours_of(s->atoms, i, near);
		for (int at = 0; at < count; at++) {
			double term = (i - near[at]) * SCALE;
			s->atoms->force[i][at % 3] -= term + 1;
			s->atoms->force[near[at]][at % 3] = s->atoms->force[near[at]][at % 3] + term;
			energy += term;
		}
	}
	return energy;
}

__attribute__((noinline)) void through_alias(long *store, int n)
{
	long *middle = store + n / 2;
#ifdef VERBOSE
	puts("counting");
#endif
	for (int i = 0; i < n; i++) //= merged sums for middle
		for (int j = 0; j < i % 9; j++) {
			++middle[(i * 31 + j * 977) % n - n / 2];
			middle[-j]--;
		}
}

__attribute__((noinline)) void through_rows(float **rows, int n, int columns)
{
	for (int i = 0; i < n; i++) //= terms that are folded in order into rows
		for (int j = 0; j < columns; j++)
			rows[i * i % ROWS][j] += (i + j) * SCALE;
}

__attribute__((noinline)) void unaligned(struct cell *cells, int n)
{
	for (int i = 0; i < n; i++) //= no clause can name
		for (int j = 0; j < i % 9; j++)
			cells[(i + j) % 2 * 8].count += j;
}

__attribute__((noinline)) void with_moving_bound(struct atoms *atoms)
{
	for (int i = 0; i < atoms->count; i++) //= dependent
		drop_last_at(atoms, i);
}

int main(void)
{
	struct system s = { new_atoms(ATOMS) };
	long *store = calloc(ATOMS + 1, sizeof(long));
	struct cell *cells = calloc(9, sizeof(*cells));
	float *rows[ROWS];
	for (int row = 0; row < ROWS; row++)
		rows[row] = calloc(row == 1 ? 1 << 20 : COLUMNS, sizeof(float)); // one lies far off
	printf("%a\n", behind_members(&s));
	through_alias(store + 1, ATOMS);
	through_rows(rows, 40, COLUMNS);
	unaligned(cells, ATOMS);
	with_moving_bound(s.atoms);
	for (int i = 0; i < ATOMS; i++)
		printf("%a %a %ld %a\n", s.atoms->force[i][0], s.atoms->force[i][2], store[i],
		       rows[i % ROWS][i % COLUMNS]);
	printf("%d %d\n", cells[0].count, cells[8].count);
}
