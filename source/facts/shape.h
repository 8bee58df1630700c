// source/facts/shape.h: fills a loop's `struct loop_shape`, once its writes and obstacles are described.
#pragma once

#include "source/facts/study.h"

/** The code that adds to the end of an array or list. */
struct appender {
	const struct touch *cursor; // its write: the step, or the container's call
	const struct touch *store;  // the first into the output; NULL for a container
	unsigned store_count;
	struct node *first, *last; // in the loop's own function
};

// shape.c
void describe_shape(struct study *study, struct loop_source *source);
/** Whether it is an element, a part of one, the counter or a constant, with nothing computed from it. */
bool is_taken_as_it_is(struct study *study, struct expression value);
/** NULL if the loop does not list it. */
const struct written *written_of(const struct loop_source *source, const struct touch *touch);

// appends.c
/** False if the loop does not append, or shares more than that between its iterations. */
bool describe_append(struct study *study, struct loop_source *source, struct appender *ret);

// packing.c
void describe_packing(struct study *study, struct loop_source *source, const struct appender *appender);

// needs.c
void describe_needs(const struct study *study, struct loop_source *source);

// statements.c
void describe_statements(struct study *study, struct loop_source *source);
