// What only the optimised code, or else the source, can tell.
#include <stdlib.h>

#include "work.h"

enum { COUNT = 200, ROUNDS = 1200 };

int rising[COUNT];   // expect rising hint=frequent-search
int distinct[COUNT]; // expect distinct hint=frequent-search
int counted[COUNT];  // expect counted op=search:0
int checked[COUNT];  // expect checked op=search:0
int divisors[COUNT]; // expect divisors op=search:0
int rows[COUNT];     // expect rows op=sort:20
double dense[COUNT]; // expect dense op=sort:0

OPAQUE static int first_from(const int *values, int n, int key)
{
	for (int at = 0; at < n; at++)
		if (values[at] >= key)
			return at;
	return n;
}

OPAQUE static int has(const int *values, int n, int key)
{
	for (int at = 0; at < n; at++)
		if (values[at] == key)
			return 1;
	return 0;
}

OPAQUE static void note_above(const int *values, int n, int key)
{
	for (int at = 0; at < n; at++)
		if (values[at] > key)
			sink = at;
}

/** The keys come in order, or are never found. */
static void search(int n)
{
	fill(rising, n);
	fill(distinct, n);
	fill(counted, n);
	fill(checked, n);
	for (int round = 0; round < ROUNDS; round++) {
		sink = first_from(rising, n, round * n / ROUNDS);
		sink = has(distinct, n, n + round);
		note_above(counted, round * n / ROUNDS, round / 8);
		sink = first_from(checked, n, n + round);
	}
}

struct filter {
	struct filter *source;
	int factor;
};

struct filter *filters; // expect filters op=search:0

OPAQUE static int next_passing(const struct filter *filter, int *counter)
{
	if (!filter)
		return (*counter)++;
	for (;;) {
		int candidate = next_passing(filter->source, counter);
		if (candidate % filter->factor)
			return candidate;
	}
}

OPAQUE static int has_divisor(const int *values, int n, int candidate)
{
	for (int at = 0; at < n; at++)
		if (candidate % values[at] == 0)
			return 1;
	return 0;
}

/** Both ways stop at erratic places, but have no key. */
static void sieve(int n)
{
	for (int found = 0, counter = 2; found < n; found++) {
		struct filter *added = malloc(sizeof(*added));
		*added = (struct filter){ filters, divisors[found] = next_passing(filters, &counter) };
		filters = added;
	}
	for (int round = 0; round < ROUNDS; round++)
		sink = has_divisor(divisors, n, divisors[round * round % n]);
}

static int by_falling_value(const void *a, const void *b)
{
	return *(const int *)b - *(const int *)a;
}

/** Its writes are those of an insertion sort. */
OPAQUE static void eliminate(double *column, int n, double factor)
{
	for (int top = 1; top < n; top++)
		for (int at = top, depth = top * 7919 % 13 + 2; at >= 0 && depth--; at -= 1 + zero)
			column[at] -= factor * at;
}

struct vertex {
	struct vertex *forward, *back;
	struct vertex **neighbours;
};

struct vertex *vertices; // expect vertices kind=linked-list length=3

OPAQUE static void connect(struct vertex *vertex, int n)
{
	vertex->neighbours = malloc(n * sizeof(void *)); // expect vertices->neighbours writes=12
	for (int at = 0; at < n; at++)
		((struct vertex *volatile *)vertex->neighbours)[at] = vertex;
}

struct header {
	struct header *next;
	long tag;
};

struct header *boxes; // expect boxes kind=linked-list length=4

OPAQUE static void box(size_t size)
{
	struct header *added = malloc(size);
	added->next = boxes;
	boxes = added;
}

int main(void)
{
	search(unknown(COUNT));
	sieve(unknown(COUNT));
	fill(rows, unknown(COUNT));
	for (int row = 0; row < COUNT; row += 10)
		qsort(rows + row, 10, sizeof(*rows), by_falling_value);
	eliminate(dense, unknown(COUNT), unknown(2));
	for (int at = 0; at < unknown(3); at++) {
		struct vertex *added = malloc(sizeof(*added));
		added->forward = vertices;
		vertices = added;
		connect(vertices, unknown(4));
	}
	for (int at = 0; at < unknown(4); at++)
		box(24 + 8 * at);
	return 0;
}
