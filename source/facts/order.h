// source/facts/order.h: finds the facts of events/loop_order.h.
#pragma once

#include "events/loop_order.h"
#include "source/facts/edit.h"

// order.c
/** Empty for a loop that needs none of those edits. */
struct packed_facts describe_order(struct study *study, const struct loop_source *source);
/** The body as it is written, so without a range-for's variable. */
struct node *written_body(const struct node *loop);

// order_calls.c
/** Adds those expressions of the statement that can be worked out before it, in that order. */
void add_hoisted(struct study *study, struct node *statement, node_list *parts);
/** NULL if no variable can take its place. */
const char *hoisted_type(const struct node *value);

// order_statements.c
void describe_pipeline(struct study *study, const struct loop_source *source, struct order_facts *facts);

// order_search.c
void describe_search(struct study *study, const struct loop_source *source, struct search_facts *search);

// order_wavefront.c
/** The offset of the loop that is all of the body, if OpenMP can collapse the two; or 0. */
uint64_t collapsible_loop(struct study *study);
void describe_wavefront(struct study *study, const struct loop_source *source, struct wavefront_facts *wave);
struct node *only_statement(struct node *body);
bool steps_by_one(const struct header *header);
bool counts_plainly(const struct header *header);
/** Of those, the ones that the loop reaches by no second name. */
uint64_t unaliased_rows(struct study *study, const struct loop_source *source, uint64_t rows);

// order_bands.c
void describe_bands(struct study *study, const struct loop_source *source, struct band_facts *ret);
