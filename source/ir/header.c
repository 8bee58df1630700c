#include "source/ir/header.h"

#include "source/ir/unit.h"

static bool is_whole(const struct node *node)
{
	return node->type.class >= TYPE_BOOL && node->type.class <= TYPE_ENUM;
}

static struct node *without_integer_casts(struct node *node)
{
	while (node->kind == NODE_CAST && is_whole(node) && is_whole(kid(node, 0)) &&
	       node->type.size >= sizeof(int))
		node = kid(node, 0);
	return node;
}

bool stepping_of(struct node *assignment, struct stepping *ret)
{
	if (assignment->kind != NODE_ASSIGN)
		return false;
	struct node *target = kid(assignment, 0), *sum = assignment;
	*ret = (struct stepping){ .assignment = assignment, .amount = kid(assignment, 1) };
	if (assignment->op == OP_ASSIGN) {
		sum = without_integer_casts(ret->amount);
		if (sum->kind != NODE_BINARY)
			return false;
		bool is_second =
			sum->op == OP_ADD && nodes_are_equal(without_integer_casts(kid(sum, 1)), target);
		ret->own_read = without_integer_casts(kid(sum, is_second));
		ret->amount = kid(sum, !is_second);
	}
	ret->amount = without_integer_casts(ret->amount);
	ret->subtracts = sum->op == OP_SUBTRACT;
	return (sum->op == OP_ADD || ret->subtracts) && target->kind == NODE_VARIABLE &&
	       (target->type.class == TYPE_INTEGER || target->type.class == TYPE_POINTER) &&
	       is_whole(ret->amount) && (!ret->own_read || nodes_are_equal(ret->own_read, target)) &&
	       !node_mentions(ret->amount, target->variable);
}

static bool is_comma(const struct node *node)
{
	return node->kind == NODE_BLOCK || (node->kind == NODE_BINARY && node->op == OP_COMMA);
}

// The last of the parts between commas that sets the variable.
static struct node *part_that_sets(struct node *node, const struct variable *variable)
{
	if (node->kind == NODE_DECLARE || node->kind == NODE_ASSIGN)
		return (node->kind == NODE_DECLARE ? node : kid(node, 0))->variable == variable ? node : NULL;
	struct node *found = NULL;
	for (size_t at = node->kids.count; is_comma(node) && !found && at--;)
		found = part_that_sets(kid(node, at), variable);
	return found;
}

static bool find_counter(const struct node *loop, size_t side, struct header *header)
{
	static const enum binary mirrored[] = { [OP_LESS] = OP_GREATER,
		                                [OP_GREATER] = OP_LESS,
		                                [OP_AT_MOST] = OP_AT_LEAST,
		                                [OP_AT_LEAST] = OP_AT_MOST,
		                                [OP_UNEQUAL] = OP_UNEQUAL };
	struct node *test = kid(loop, LOOP_TEST), *name = node_without_casts(kid(test, side));
	struct node *step =
		name->kind == NODE_VARIABLE ? part_that_sets(kid(loop, LOOP_STEP), name->variable) : NULL;
	if (!step || !stepping_of(step, &header->step) || node_mentions(kid(test, !side), name->variable))
		return false;
	header->counter = name->variable;
	header->bound = kid(test, !side);
	header->comparison = side ? mirrored[test->op] : (enum binary)test->op;
	struct node *init = part_that_sets(kid(loop, LOOP_INIT), name->variable);
	if (init && init->kids.count && (init->kind == NODE_DECLARE || init->op == OP_ASSIGN))
		header->start = vec_last(&init->kids);
	return true;
}

static bool is_declared_with_equals(const struct node *declaration, const struct node *start)
{
	struct span head = declaration->span;
	head.end = start->span.begin;
	struct text text = span_text(&head);
	return !text.size || memchr(text.bytes, '=', text.size);
}

static const char *init_flaw(const struct node *loop, const struct header *header)
{
	const struct node *init = kid(loop, LOOP_INIT);
	if (init->kind == NODE_BLOCK && init->kids.count == 1)
		init = kid(init, 0);
	if (!header->start)
		return "its header does not set the counter";
	if (header->start->parent != init)
		return "its header sets more than the counter";
	if (node_mentions(header->start, header->counter))
		return "its counter starts from its own earlier value";
	if (init->kind == NODE_DECLARE && !is_declared_with_equals(init, header->start))
		return "its counter is not initialised with =";
	return init->in_parentheses ? "a part of its header is in parentheses" : NULL;
}

static const char *flaw_of(const struct node *loop, const struct header *header)
{
	const struct node *test = kid(loop, LOOP_TEST), *amount = header->step.amount;
	if (header->step.assignment != kid(loop, LOOP_STEP))
		return "its header steps more than the counter";
	if (test->in_parentheses || header->step.assignment->in_parentheses)
		return "a part of its header is in parentheses";
	if (header->bound->type.class == TYPE_FLOATING)
		return "its bound is not an integer";
	if (header->comparison == OP_UNEQUAL && !node_is_integer(amount, 1) && !node_is_integer(amount, -1))
		return "it tests with != but does not step by 1";
	if (amount->kind == NODE_INTEGER &&
	    (!amount->value || ((amount->value < 0) != header->step.subtracts) != header->counts_down))
		return "its counter does not move towards its bound";
	if (header->counter->is_thread_local || header->counter->type.is_volatile)
		return "its counter is volatile or thread-local";
	return loop->op == LOOP_RANGE ? NULL : init_flaw(loop, header);
}

struct header header_of(const struct node *loop)
{
	if (loop->op == LOOP_WHILE || loop->op == LOOP_DO)
		return (struct header){ .flaw = loop->op == LOOP_DO ? "it is a do loop"
			                                            : "it is a while loop" };
	struct header header = { 0 };
	const struct node *test = kid(loop, LOOP_TEST);
	if (test->kind == NODE_CALL || node_is_empty(kid(loop, LOOP_STEP)))
		return (struct header){
			.flaw = "it has no integer, pointer or vector iterator as its counter"
		};
	if (test->kind != NODE_BINARY || test->op < OP_LESS || test->op > OP_UNEQUAL || test->op == OP_EQUAL)
		return (struct header){ .flaw = "its test is not one comparison of a counter with a bound" };
	if (!find_counter(loop, 0, &header) && !find_counter(loop, 1, &header))
		return (struct header){
			.flaw = "its test is not of a counter that moves by a fixed whole step"
		};
	header.counts_down = header.comparison == OP_UNEQUAL
	                             ? header.step.subtracts != node_is_integer(header.step.amount, -1)
	                             : header.comparison == OP_GREATER || header.comparison == OP_AT_LEAST;
	header.flaw = flaw_of(loop, &header);
	return header;
}

bool header_surely_enters(const struct node *loop)
{
	struct header header = header_of(loop);
	if (header.flaw || !header.start || header.start->kind != NODE_INTEGER ||
	    header.bound->kind != NODE_INTEGER || header.start->value < 0 || header.bound->value < 0)
		return false;
	return header.counts_down ? header.start->value > header.bound->value
	                          : header.start->value < header.bound->value;
}

struct node *header_counter_change(const struct node *loop, const struct header *header)
{
	vec_each(use, &header->counter->uses) {
		bool is_elsewhere = (*use)->function != loop->function && !header->counter->is_static;
		if ((is_elsewhere || node_is_in_iteration(*use, loop)) && use_may_change(*use) &&
		    (*use)->parent != header->step.assignment)
			return *use;
	}
	return NULL;
}
