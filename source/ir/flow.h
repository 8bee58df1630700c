// source/ir/flow.h: the order in which a function's nodes can run. Each node runs after its kids.
// A loop's iteration runs from its `top` to its `bottom`, and the loop's own node is where it has ended.
// A switch passes its `bottom` if no case matches.
#pragma once

#include "source/ir/tree.h"

enum flow_role { FLOW_PASSES, FLOW_GOAL, FLOW_BARRIER };

struct flow_query {
	struct node *after;
	node_list goals;
	node_list barriers;      // a path ends at one, unless it is a goal too
	const struct node *loop; // or NULL; a path ends with the iteration
	// Or NULL; names more of those, where a list would be far longer than the search.
	enum flow_role (*role_of)(struct node *node, void *subject);
	void *subject;
};

/** After a change of its tree. */
void flow_relink(struct function *function);
/** Whether a path leads to a goal. Frees the query's lists. */
bool flow_reaches(struct flow_query *query);
/** Whether a use may come after `start` before it is set again. With `within`, the search ends with that
 * loop's iteration. */
bool flow_reads_after(const struct variable *variable, struct node *start, const struct node *within);
/** All the goals that paths lead to. The caller frees them. */
node_list flow_reached(struct flow_query *query);
/** Whether one iteration can run `to` after `from`, without `barrier`, which may be NULL. */
bool flow_leads(const struct node *loop, struct node *from, struct node *to, struct node *barrier);
