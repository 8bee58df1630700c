// source/facts/order.h: finds the facts of events/loop_order.h, for C and C++.
#pragma once

#include "events/loop_order.h"
#include "source/facts/edit.h"

// order.c
/** Empty for a loop that needs none of those edits. */
struct packed_facts describe_order(struct study *study, const struct loop_source *source);
/** The body as it is written, so without a range-for's variable. */
struct node *written_body(const struct node *loop);

// order_statements.c
void describe_pipeline(struct study *study, const struct loop_source *source, struct order_facts *facts);

// order_search.c
void describe_search(struct study *study, const struct loop_source *source, struct search_facts *search);

// order_wavefront.c
void describe_wavefront(struct study *study, const struct loop_source *source, struct wavefront_facts *wave);
