// Drives a container through a seeded sequence of operations, and prints the history that it should leave.
// The includer defines the functions below, and EDITS: the operations that its container has.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "work.h"

enum { FRONT = 1, BACK = 2, MIDDLE = 4, REVERSE = 8, SORT = 16, STEPS = 400, FLOOR = 6 };

static void add(int index, int length, long value);
static void drop(int index, int length);
static long peek(int index);
static void reorder(int sorting);

static unsigned state;

static int below(int limit)
{
	state = state * 1664525U + 1013904223U;
	return (int)((state >> 8) % limit);
}

static int pick_index(int last)
{
	int place = 0;
	while (!(place & EDITS))
		place = 1 << below(3);
	return place == FRONT ? 0 : place == BACK ? last : 1 + below(last - 1);
}

static void run_edits(void)
{
	const char *seed = getenv("SEED");
	int length = 0;
	state = seed ? (unsigned)strtoul(seed, NULL, 10) : 1;
	for (; length < FLOOR; length++)
		add(EDITS & BACK ? length : 0, length, length);
	for (int step = 0; step < STEPS; step++) {
		int choice = below(20), index;
		if (choice == 0 && EDITS & REVERSE) {
			int sorting = step % 2 && EDITS & SORT;
			reorder(sorting);
			printf("%s 0 %d length %d\n", sorting ? "sort" : "reverse", length, length);
		} else if (choice < 13 || length == FLOOR) {
			index = pick_index(length);
			add(index, length++, below(1000));
			printf("insert %d 1 length %d\n", index, length);
		} else {
			index = pick_index(length - 1);
			drop(index, length--);
			printf("delete %d 1 length %d\n", index, length);
		}
		sink = peek(below(length));
	}
}
