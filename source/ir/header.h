// source/ir/header.h: the counter of a for loop.
#pragma once

#include "source/ir/tree.h"

/** An assignment that adds `amount` to its target, or subtracts it. */
struct stepping {
	struct node *assignment, *amount;
	struct node *own_read; // the second mention in `k = k + 1`, or NULL
	bool subtracts;
};

/** False unless it moves an integer or pointer by an integer. */
bool stepping_of(struct node *assignment, struct stepping *ret);

struct header {
	struct variable *counter; // or NULL, and then only `flaw` holds; the body may still change it
	struct node *start;       // or NULL
	struct node *bound;
	enum binary comparison; // with the counter on the left
	struct stepping step;
	bool counts_down;
	const char *flaw; // or NULL; why it is not in OpenMP's canonical form
};

struct header header_of(const struct node *loop);
/** Whether its constants make the first test true. */
bool header_surely_enters(const struct node *loop);
/** The use by which something other than the header may change the counter, or NULL. */
struct node *header_counter_change(const struct node *loop, const struct header *header);
