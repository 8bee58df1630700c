// Finds the one place where a loop adds to the end of its output, as a filter does.
#include "source/facts/shape.h"

enum { MOST_DEFINITIONS = 8 };

static bool is_in_inner_loop(const struct study *study, struct expression at)
{
	for (; at.frame; at = (struct expression){ at.frame->call, at.frame->caller })
		for (struct node *node = at.node; node && (node != study->loop || at.frame->caller);
		     node = node->parent)
			if (node->kind == NODE_LOOP)
				return true;
	return false;
}

static bool is_push(const struct touch *write)
{
	const struct node *call = write->at.node->parent;
	return write->is_by_argument && call->kind == NODE_CALL && call->name && call->kids.count > 1 &&
	       kid(call, 0) == write->at.node && is_listed(call->name, " push_back emplace_back ");
}

static bool is_test(struct node *value)
{
	value = node_without_casts(value);
	return value->type.class == TYPE_BOOL || (value->kind == NODE_UNARY && value->op == OP_NOT) ||
	       (value->kind == NODE_BINARY && ((value->op >= OP_LESS && value->op <= OP_UNEQUAL) ||
	                                       value->op == OP_ALL || value->op == OP_ANY));
}

// What `k++`, `k += x` or `k = k + x` adds; or NULL.
static struct node *amount_of(const struct touch *write)
{
	struct node *assignment = write->at.node->parent;
	struct stepping stepping;
	if (write->is_by_argument)
		return NULL;
	if (stepping_of(assignment, &stepping))
		return stepping.subtracts ? NULL : stepping.amount;
	return assignment->op == OP_ADD ? kid(assignment, 1) : NULL;
}

static bool is_same_object(const struct node *node, const void *object)
{
	return nodes_are_equal(node, object);
}

static bool is_store_at(const struct touch *write, const struct touch *cursor)
{
	return write != cursor && !write->is_by_argument && write->at.frame == cursor->at.frame &&
	       !nodes_are_equal(write->at.node, cursor->at.node) &&
	       node_find(write->at.node, is_same_object, cursor->at.node);
}

static void extend(struct appender *appender, struct node *site)
{
	if (site->span.begin < appender->first->span.begin)
		appender->first = site;
	if (site->span.end > appender->last->span.end)
		appender->last = site;
}

static bool find_stores(const struct study *study, struct appender *appender)
{
	struct node *amount = amount_of(appender->cursor);
	if (!amount || !(node_is_integer(amount, 1) || is_test(amount)) ||
	    !touch_is_fixed(study, appender->cursor))
		return false;
	vec_each(write, &study->writes)
		if (is_store_at(*write, appender->cursor)) {
			appender->store = appender->store ?: *write;
			appender->store_count++;
			extend(appender, (*write)->site);
		}
	return appender->store;
}

static bool is_part(const struct appender *appender, const struct touch *touch)
{
	return touch->site->span.begin >= appender->first->span.begin &&
	       touch->site->span.end <= appender->last->span.end;
}

// Reading the position in a test, as `k && b[k - 1] != x` does, makes each iteration wait for the last.
static bool shares_nothing_else(const struct study *study, const struct loop_source *source,
                                const struct appender *appender)
{
	vec_each(each, &study->touches) {
		const struct touch *touch = *each;
		if (is_part(appender, touch))
			continue;
		if (paths_may_meet(&touch->path, &appender->cursor->path))
			return false;
		const struct written *written = touch->is_write ? written_of(source, touch) : NULL;
		if (written && written->role > ROLE_REDUCTION && written->role != ROLE_DISJOINT &&
		    (study->header.counter || !node_is_within(touch->site, kid(study->loop, LOOP_STEP))))
			return false;
	}
	return true;
}

struct search {
	struct study *study;
	struct frame *frame;
	struct node *test;
	unsigned depth;
};

// Whether it is a computed value that the test looks at, or is made from one.
static bool comes_from_tested(const struct node *node, const void *context)
{
	struct search search = *(const struct search *)context;
	struct expression value = { (struct node *)node, search.frame };
	bool has_moved;
	if (node->kind == NODE_INTEGER || node->kind == NODE_LITERAL ||
	    is_taken_as_it_is(search.study, value))
		return false;
	if (node_find(search.test, is_same_object, node))
		return true;
	if (node->kind != NODE_VARIABLE || search.depth++ == MOST_DEFINITIONS)
		return false;
	value = definition_of(search.study, value, &has_moved);
	return value.node && node_find(value.node, comes_from_tested, &search);
}

static bool is_tested_before(struct study *study, struct node *node, struct node *value,
                             const struct node *site)
{
	if (node->kind == NODE_IF && kid(node, 0)->span.end <= site->span.begin &&
	    node_find(value, comes_from_tested, &(struct search){ study, &study->own, kid(node, 0), 0 }))
		return true;
	vec_each(child, &node->kids)
		if (is_tested_before(study, *child, value, site))
			return true;
	return false;
}

static enum append_kind kind_of_value(struct study *study, const struct appender *appender,
                                      struct expression value)
{
	if (is_taken_as_it_is(study, value))
		return APPEND_ELEMENT;
	for (bool has_moved; value.node && value.frame && value.frame->caller &&
	                     node_without_casts(value.node)->kind == NODE_VARIABLE;)
		value = definition_of(study,
		                      (struct expression){ node_without_casts(value.node), value.frame },
		                      &has_moved);
	return value.node && value.frame && !value.frame->caller &&
	                       is_tested_before(study, kid(study->loop, LOOP_BODY), value.node,
	                                        appender->first)
	               ? APPEND_TESTED
	               : APPEND_COMPUTED;
}

// Of several values, one that is tested decides, and else one that is computed.
static enum append_kind joined(enum append_kind a, enum append_kind b)
{
	return a == APPEND_TESTED || b == APPEND_TESTED ? APPEND_TESTED : ph_max(a, b);
}

static enum append_kind kind_of(struct study *study, const struct appender *appender)
{
	const struct touch *cursor = appender->cursor;
	struct node *call = cursor->at.node->parent;
	if (!is_guarded(cursor->at) && !(appender->store && is_test(amount_of(cursor))))
		return APPEND_ALWAYS;
	enum append_kind kind = APPEND_ELEMENT;
	for (size_t at = 1; !appender->store && at < call->kids.count; at++)
		kind = joined(kind, kind_of_value(study, appender,
		                                  (struct expression){ kid(call, at), cursor->at.frame }));
	vec_each(write, &study->writes)
		if (appender->store && is_store_at(*write, cursor))
			kind = joined(kind,
			              kind_of_value(study, appender,
			                            (struct expression){ kid((*write)->at.node->parent, 1),
			                                                 cursor->at.frame }));
	return kind;
}

static bool find_appender(struct study *study, const struct loop_source *source, struct appender *ret)
{
	vec_each(each, &study->writes) {
		const struct touch *write = *each;
		const struct written *written = written_of(source, write);
		*ret = (struct appender){ .cursor = write, .first = write->site, .last = write->site };
		if (written && written->role > ROLE_LINEAR && write->path.root == ROOT_OUTER &&
		    !is_in_inner_loop(study, write->at) &&
		    (is_push(write) ? touch_is_fixed(study, write) : find_stores(study, ret)))
			return true;
	}
	return false;
}

bool describe_append(struct study *study, struct loop_source *source, struct appender *ret)
{
	if (!find_appender(study, source, ret) || !shares_nothing_else(study, source, ret))
		return false;
	const struct frame *frame = ret->cursor->at.frame;
	source->shape.append = (struct append){
		.kind = kind_of(study, ret),
		.output = touch_name(ret->store ?: ret->cursor),
		.cursor = touch_name(ret->cursor),
		.first_line = ret->first->span.line,
		.last_line = node_last_line(ret->last),
		.callee_first_line = frame->caller ? frame->function->span.line : 0,
		.callee_last_line = frame->caller ? node_last_line(frame->function->body) : 0,
	};
	return true;
}
