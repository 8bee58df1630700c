// tracer/containers/node_order.h: a sequence that can be split, joined and asked for a member's position,
// each in expected O(log n): a treap keyed by position, with parent links. Priorities are hashed from a
// serial number.
#pragma once

#include <stdint.h>

struct order_node {
	struct order_node *parent, *left, *right;
	uint32_t size, priority;
};

void order_init(struct order_node *node, uint64_t serial);
/** Both are roots or NULL. Returns the root. */
struct order_node *order_join(struct order_node *left, struct order_node *right);
/** The first `count` members go to `*left_ret`, and the rest to `*right_ret`. */
void order_split(struct order_node *root, uint64_t count, struct order_node **left_ret,
                 struct order_node **right_ret);
/** Returns the root of the rest. */
struct order_node *order_remove(struct order_node *node);
uint64_t order_position(struct order_node *node, struct order_node **root_ret);
