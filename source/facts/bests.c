// An extreme with what belongs to it, as in `if (cost < least) least = cost, where = i;`.
#include "source/facts/edit.h"
#include "source/facts/folds.h"

/** False unless it is only assignments of values without effects to variables. */
static bool list_assignments(struct node *node, node_list *ret)
{
	bool is_list = node->kind == NODE_BLOCK || (node->kind == NODE_BINARY && node->op == OP_COMMA);
	for (size_t at = 0; is_list && at < node->kids.count; at++)
		if (!list_assignments(kid(node, at), ret))
			return false;
	if (!is_list)
		vec_push(ret, node);
	return is_list ||
	       (node->kind == NODE_ASSIGN && node->op == OP_ASSIGN && kid(node, 0)->kind == NODE_VARIABLE &&
	        !node->type.is_volatile && !has_effects(kid(node, 1)));
}

// The comparison may follow other conditions, or come before ones that change nothing.
static enum reduction extreme_in(struct node *test, struct node *assignment, struct node **own)
{
	if (test->kind != NODE_BINARY || test->op != OP_ALL)
		return extreme_of(test, kid(assignment, 0), kid(assignment, 1), own);
	return extreme_in(kid(test, 1), assignment, own)
	               ?: has_effects(kid(test, 1)) ? REDUCTION_NONE
	                                            : extreme_in(kid(test, 0), assignment, own);
}

struct best {
	node_list assignments;
	struct node *leader, *own; // the extreme's assignment, and its mention in the test
	enum reduction extreme;
};

static bool is_used_only_here(const struct study *study, const struct best *best,
                              const struct node *assignment)
{
	const struct variable *variable = kid(assignment, 0)->variable;
	enum type_class class = variable->type.class;
	return touches_of(study, variable)->all.count == 1U + (assignment == best->leader) &&
	       !variable->type.is_volatile && !variable_escapes(variable) &&
	       !(study->unfollowed.count && variable_is_exposed(study, variable)) &&
	       (type_is_arithmetic(&variable->type) ||
	        (class == TYPE_POINTER && !type_details(&variable->type)->is_iterator)) &&
	       class != TYPE_ENUM && (!is_in_fortran(assignment) || fortran_declaration(variable));
}

/** The caller frees `ret->assignments` either way. */
static bool read_best(const struct study *study, struct node *choice, struct best *ret)
{
	*ret = (struct best){ 0 };
	if (choice->kind != NODE_IF || !node_is_empty(kid(choice, 2)) || node_value_is_used(choice) ||
	    !list_assignments(kid(choice, 1), &ret->assignments) || ret->assignments.count < 2)
		return false;
	vec_each(assignment, &ret->assignments)
		if (!ret->extreme && (ret->extreme = extreme_in(kid(choice, 0), *assignment, &ret->own)))
			ret->leader = *assignment;
	bool is_best = ret->extreme && type_is_arithmetic(&ret->own->type);
	vec_each(assignment, &ret->assignments)
		is_best = is_best && is_used_only_here(study, ret, *assignment);
	return is_best;
}

typedef void best_visitor(struct study *study, const struct best *best, struct edit_facts *facts);

static void visit_bests(struct study *study, struct node *node, best_visitor *visit, struct edit_facts *facts)
{
	struct best best;
	if (read_best(study, node, &best))
		visit(study, &best, facts);
	vec_free(&best.assignments);
	vec_each(child, &node->kids)
		visit_bests(study, *child, visit, facts);
}

static void mark(struct study *study, const struct best *best, struct edit_facts *unused)
{
	(void)unused;
	vec_each(assignment, &best->assignments)
		vec_each(touch, &touches_of(study, kid(*assignment, 0)->variable)->all)
			(*touch)->fold = best->extreme;
}

void mark_bests(struct study *study)
{
	visit_bests(study, kid(study->loop, LOOP_BODY), mark, NULL);
}

// `tested` may be NULL.
static void describe_mentions(const struct study *study, const struct node *target, const struct node *tested,
                              struct edit_object *object)
{
	object->mentions.count = 0;
	if (!is_spelled_out(target) ||
	    (tested && (!is_spelled_out(tested) || tested->span.end > target->span.begin)) ||
	    has_conditional_text(study->loop))
		return;
	object->spelling = node_spelling(target);
	object->type = type_is_arithmetic(&target->type) ? type_text(target, object->spelling)
	                                                 : keep_format("__typeof__(%s)", object->spelling);
	if (tested)
		vec_push(&object->mentions, node_range(tested));
	vec_push(&object->mentions, node_range(target));
}

static void describe(struct study *study, const struct best *best, struct edit_facts *facts)
{
	const char *leader = touch_name(touches_of(study, best->own->variable)->writes.items[0]);
	int comparison = best->own->parent->op;
	vec_each(assignment, &best->assignments) {
		struct node *target = kid(*assignment, 0);
		struct edit_object *object = (struct edit_object *)edit_object_named(
			facts, touch_name(touches_of(study, target->variable)->writes.items[0]));
		if (!object) {
			edit_obstruct(facts,
			              "it keeps what belongs to an extreme in a variable that has no name");
			return;
		}
		object->leader = leader;
		object->rule = comparison == OP_LESS || comparison == OP_GREATER ? EXTREME_IF_ABOVE
		                                                                 : EXTREME_IF_AT_LEAST;
		describe_mentions(study, target, *assignment == best->leader ? best->own : NULL, object);
	}
}

void describe_bests(struct study *study, struct edit_facts *facts)
{
	visit_bests(study, kid(study->loop, LOOP_BODY), describe, facts);
}
