// What it takes for a floating-point fold to give the serial result to the bit.
#include <math.h>

#include "core/text.h"
#include "source/facts/edit.h"

enum { MOST_DEPTH = 6 };

static bool is_floating(const struct node *node)
{
	return node->type.class == TYPE_FLOATING;
}

static bool is_operation(const struct node *node, enum binary op)
{
	return node->kind == NODE_BINARY && node->op == (int)op;
}

static bool is_own_mention(const struct node *node, const void *target)
{
	return node->fold && nodes_are_equal(node, target);
}

// NaN if it is not a constant.
static double constant_of(const struct node *node)
{
	if (node->kind == NODE_CAST)
		return node->type.size == sizeof(float) ? (float)constant_of(kid(node, 0))
		                                        : constant_of(kid(node, 0));
	if (node->kind == NODE_UNARY && node->op == OP_MINUS)
		return -constant_of(kid(node, 0));
	if (node->kind == NODE_INTEGER)
		return (double)node->value;
	if (node->kind != NODE_LITERAL || !node->name)
		return NAN;
	char *digits = keep(ph_strdup(node->name)), *end;
	if (is_in_fortran(node)) {
		*strchrnul(digits, '_') = 0;
		for (char *at = digits; *at; at++)
			*at = *at == 'd' ? 'e' : *at;
	}
	double value = strtod(digits, &end);
	return end != digits && !*end ? value : NAN;
}

static bool is_literal(const struct node *node)
{
	const char *code = node_spelling(node);
	return node->kind == NODE_LITERAL && *code >= '0' && *code <= '9';
}

// clang may fuse a product with the sum in one statement, so both factors are kept and the statement stays as
// it is.
static bool add_factors(struct node *operand, node_list *operands)
{
	while (operand->kind == NODE_UNARY && operand->op == OP_MINUS)
		operand = kid(operand, 0);
	if (!is_operation(operand, OP_MULTIPLY) || is_in_fortran(operand))
		return false;
	struct node *a = kid(operand, 0), *b = kid(operand, 1);
	bool are_twins = a->span.begin == b->span.begin; // from one argument of a macro
	if (!is_floating(a) || !is_floating(b) || !is_spelled_out(a) || !is_spelled_out(b) ||
	    (are_twins ? !nodes_are_equal(a, b) ||
	                         (a->kind != NODE_VARIABLE && !is_spelled_out(a->kids.count ? kid(a, 0) : a))
	               : a->span.end > b->span.begin))
		return false;
	if (!is_literal(a) || is_literal(b))
		vec_push(operands, a);
	if (!is_literal(b) && !are_twins)
		vec_push(operands, b);
	return true;
}

// gcc also fuses across statements and inlined calls, and only where it does not vectorise.
bool may_be_product(const struct node *term)
{
	if (term->kind == NODE_BINARY)
		return term->op != OP_ADD && term->op != OP_SUBTRACT &&
		       (term->op != OP_DIVIDE || !isnan(constant_of(kid(term, 1)))); // x / 2 becomes one
	if (term->kind == NODE_CAST)
		return is_floating(kid(term, 0)) && may_be_product(kid(term, 0));
	return term->kind != NODE_CALL || term->op != CALL_LIBRARY || type_details(&term->type)->is_complex ||
	       strstr(term->name, "pow") || is_listed(term->name, " ** dot_product sum dble real ");
}

static void add_operands(struct node *value, const struct node *target, node_list *operands,
                         struct edit_object *object)
{
	if (is_own_mention(value, target))
		return;
	// A choice is no term, and those in its branches may not be worked out beforehand.
	if (value->kind != NODE_IF && node_find(value, is_own_mention, target)) {
		vec_each(child, &value->kids)
			add_operands(*child, target, operands, object);
		return;
	}
	if (target->fold != REDUCTION_SUM || !add_factors(value, operands))
		vec_push(operands, value);
	object->hazards |=
		hazard_if(target->fold == REDUCTION_SUM && may_be_product(value), OBJECT_HAS_PRODUCT);
}

static const char *term_type(const struct node *term, const struct node *target,
                             const struct edit_object *object)
{
	const char *spelling = type_details(&term->type)->spelling;
	// A narrower term is widened anyway, and a macro may have made it wider in the build.
	bool is_widened = term->type.size < target->type.size && term->parent->kind == NODE_ASSIGN;
	if ((term->type.size == target->type.size || is_widened) &&
	    type_details(&term->type)->is_complex == type_details(&target->type)->is_complex)
		return object->type;
	return starts_with(spelling, "const ") ? spelling + strlen("const ") : spelling;
}

static bool is_statement_of(const struct node *assignment, const struct node *loop)
{
	for (const struct node *node = assignment->parent; node != loop; node = node->parent)
		if (node->kind == NODE_LOOP || node->kind > NODE_TRY || node->type.class != TYPE_OTHER)
			return false;
	return true;
}

// Fortran's buffer takes its kind from the term's text, outside the loop.
static bool is_of_inner_scope(const struct node *node, const void *loop)
{
	return node->variable && !node->variable->is_synthetic &&
	       node_is_within(node->variable->declaration, loop);
}

static bool add_terms(const struct study *study, struct node *assignment, struct edit_object *object)
{
	const struct node *target = kid(assignment, 0);
	struct text_range statement = statement_range(assignment);
	node_list operands = { 0 };
	add_operands(kid(assignment, 1), target, &operands, object);
	bool is_whole = statement.end && operands.count && is_statement_of(assignment, study->loop);
	uint64_t last = object->terms.count ? vec_last(&object->terms).statement.end : 0;
	is_whole &= last <= statement.begin;
	vec_each(operand, &operands) {
		struct fold_term term = { statement, node_range(*operand),
			                  term_type(*operand, target, object) };
		is_whole &=
			is_floating(*operand) && !node_find(*operand, is_own_mention, target) &&
			(is_in_fortran(target) ? !type_details(&target->type)->is_complex &&
		                                         !node_find(*operand, is_of_inner_scope, study->loop)
		                               : is_spelled_out(*operand) && last <= term.range.begin &&
		                                         term.range.begin >= statement.begin &&
		                                         term.range.end < statement.end);
		last = term.range.end;
		vec_push(&object->terms, term);
	}
	vec_free(&operands);
	return is_whole;
}

static bool is_label(const struct node *node, const void *unused)
{
	(void)unused;
	return node->kind == NODE_LABEL;
}

static void describe_terms(const struct study *study, const touch_list *touches, struct edit_object *object)
{
	bool is_whole = object->mentions.count && object->type && !node_find(study->loop, is_label, NULL);
	vec_each(touch, touches)
		is_whole = is_whole &&
		           (!(*touch)->is_write || add_terms(study, (*touch)->at.node->parent, object));
	if (!is_whole)
		object->terms.count = 0;
}

/** How one statement takes a value. */
struct taking {
	enum extreme_rule rule;
	struct node *value;
};

// `takes_if_true` says which way the test's outcome goes.
static enum extreme_rule rule_of_test(const struct node *test, bool takes_if_true)
{
	bool is_strict = test->op == OP_LESS || test->op == OP_GREATER;
	if (test->kind != NODE_BINARY || test->op < OP_LESS || test->op > OP_AT_LEAST)
		return EXTREME_UNKNOWN;
	if (takes_if_true)
		return is_strict ? EXTREME_IF_ABOVE : EXTREME_IF_AT_LEAST;
	return is_strict ? EXTREME_UNLESS_BELOW : EXTREME_UNLESS_AT_MOST;
}

static enum extreme_rule rule_of_call(const struct node *call, size_t own)
{
	if (!call->callee && is_in_fortran(call))
		return EXTREME_UNSPECIFIED;
	if (!call->callee)
		return *call->name == 'f' ? EXTREME_OF_NUMBERS
		       : own              ? EXTREME_UNLESS_BELOW
		                          : EXTREME_IF_ABOVE;
	const struct function *callee = call->callee;
	const struct node *choice = callee->returns.count == 1 ? kid(callee->returns.items[0], 0) : NULL;
	if (!choice || choice->kind != NODE_IF || callee->parameters.count != 2)
		return EXTREME_UNKNOWN;
	return rule_of_test(kid(choice, 0), kid(choice, 1)->variable != callee->parameters.items[own]);
}

static struct taking taking_of_value(struct node *value, const struct node *target)
{
	if (value->kind == NODE_CAST)
		return taking_of_value(kid(value, 0), target);
	if (value->kind == NODE_IF) {
		bool takes_if_true = !is_own_mention(kid(value, 1), target);
		return (struct taking){ rule_of_test(kid(value, 0), takes_if_true),
			                kid(value, 2 - takes_if_true) };
	}
	if (value->kind != NODE_CALL || value->kids.count != 2)
		return (struct taking){ 0 };
	size_t own = !node_find(kid(value, 0), is_own_mention, target);
	struct taking taking = { rule_of_call(value, own), kid(value, !own) };
	if (is_own_mention(kid(value, own), target))
		return taking;
	taking.value = value; // of which nothing is known
	return taking_of_value(kid(value, own), target).rule == taking.rule ? taking : (struct taking){ 0 };
}

static struct taking taking_of(struct node *assignment)
{
	struct node *target = kid(assignment, 0), *value = kid(assignment, 1), *guard = assignment;
	if (node_find(value, is_own_mention, target))
		return taking_of_value(value, target);
	while (guard->parent->kind == NODE_BLOCK)
		guard = guard->parent;
	struct node *own = guard->parent->kind == NODE_IF && kid(guard->parent, 1) == guard
	                           ? node_find(kid(guard->parent, 0), is_own_mention, target)
	                           : NULL;
	for (const struct node *test = own ? own->parent->parent : NULL; test && test != guard->parent;
	     test = test->parent)
		if (!is_operation(test, OP_ALL))
			return (struct taking){ 0 };
	return own ? (struct taking){ rule_of_test(own->parent, true), value } : (struct taking){ 0 };
}

static bool ends_certainty(const struct node *node, const void *variable)
{
	return node->variable == variable || node->kind == NODE_LABEL || node->kind == NODE_CASE;
}

// The constant that a statement before the loop in its block leaves in a local variable, or NaN.
static double start_of(const struct node *loop, const struct variable *variable)
{
	const struct node *block = loop->parent;
	if (!variable || variable->is_static || variable_escapes(variable) || block->kind != NODE_BLOCK)
		return NAN;
	const struct node *last = NULL;
	for (struct node **statement = block->kids.items; *statement != loop; statement++) {
		struct node *setting = node_find(*statement, ends_certainty, variable);
		setting = setting && setting->kind == NODE_VARIABLE ? setting->parent : setting;
		if (setting)
			last = setting == *statement || (setting->kind == NODE_DECLARE &&
			                                 setting->parent == *statement)
			               ? setting
			               : block;
	}
	bool sets =
		last && (last->kind == NODE_DECLARE || (last->kind == NODE_ASSIGN && last->op == OP_ASSIGN));
	return sets && last->kids.count ? constant_of(vec_last(&last->kids)) : NAN;
}

static bool is_never_minus_zero(struct study *study, struct expression value, unsigned depth)
{
	struct node *node = value.node;
	bool has_moved;
	if (!node || depth > MOST_DEPTH)
		return false;
	if (!is_floating(node) ||
	    (is_operation(node, OP_MULTIPLY) && nodes_are_equal(kid(node, 0), kid(node, 1))) ||
	    (node->kind == NODE_CALL && is_listed(node->name ?: "", " abs dabs fabs fabsf fabsl hypot exp ")))
		return true;
	if (node->kind == NODE_VARIABLE)
		return is_never_minus_zero(study, definition_of(study, value, &has_moved), depth + 1);
	bool is_root =
		node->kind == NODE_CALL && !node->callee && is_listed(node->name ?: "", " sqrt sqrtf ");
	bool is_sum = is_operation(node, OP_ADD);
	if (!is_root && !is_sum && (node->kind != NODE_CAST || is_floating(kid(node, 0))))
		return false;
	return is_never_minus_zero(study, (struct expression){ kid(node, 0), value.frame }, depth + 1) ||
	       (is_sum &&
	        is_never_minus_zero(study, (struct expression){ kid(node, 1), value.frame }, depth + 1));
}

static void describe_extreme(struct study *study, const touch_list *touches, struct edit_object *object)
{
	const struct node *target = touches->items[0]->at.node;
	double start = start_of(study->loop, target->variable);
	bool is_first = true, has_minus_zero = false;
	vec_each(touch, touches) {
		if (!(*touch)->is_write)
			continue;
		struct node *assignment = (*touch)->at.node->parent;
		struct taking taking = taking_of(assignment);
		object->rule = is_first || object->rule == taking.rule ? taking.rule : EXTREME_UNKNOWN;
		has_minus_zero |=
			!is_never_minus_zero(study, (struct expression){ taking.value, &study->own }, 0);
		is_first = false;
		struct text_range statement = statement_range(assignment);
		vec_push(&object->terms, (struct fold_term){ statement, statement, object->type ?: "" });
		if (!statement.end || assignment->parent->kind > NODE_TRY ||
		    assignment->parent->type.class != TYPE_OTHER)
			object->rule = EXTREME_UNKNOWN;
	}
	if (object->rule == EXTREME_UNSPECIFIED)
		return;
	// The C library leaves open which zero fmax gives.
	bool beats_zero = target->fold == REDUCTION_MAX ? start > 0 : start < 0;
	object->hazards |= hazard_if(!isfinite(start) || (start == 0 && signbit(start)), OBJECT_ODD_START) |
	                   hazard_if(has_minus_zero && !beats_zero && object->rule != EXTREME_OF_NUMBERS,
	                             OBJECT_ODD_TIES);
}

void describe_float_fold(struct study *study, const touch_list *touches, struct edit_object *object)
{
	enum reduction fold = touches->items[0]->fold;
	vec_each(touch, touches)
		if ((*touch)->fold != fold)
			return;
	if (fold == REDUCTION_SUM || fold == REDUCTION_PRODUCT)
		describe_terms(study, touches, object);
	else if (fold == REDUCTION_MIN || fold == REDUCTION_MAX)
		describe_extreme(study, touches, object);
}

static bool is_costly_or_jumps(const struct node *node, const void *unused)
{
	(void)unused;
	return (node->kind >= NODE_LOOP && node->kind <= NODE_THROW) || node->kind == NODE_DECLARE ||
	       (node->kind == NODE_CALL && node->op != CALL_LIBRARY);
}

static bool holds_float_fold(const struct study *study, const struct loop_source *source,
                             const struct node *statement)
{
	vec_each(write, &study->writes) {
		if (!(*write)->fold || (*write)->type.class != TYPE_FLOATING ||
		    !node_is_within((*write)->site, statement))
			continue;
		vec_each(written, &source->written)
			if (written->reduction && strcmp(written->name, touch_name(*write)) == 0)
				return true;
	}
	return false;
}

void find_folding(const struct study *study, const struct loop_source *source, struct edit_facts *facts)
{
	const struct node *body = kid(study->loop, LOOP_BODY);
	body = study->loop->op == LOOP_RANGE ? vec_last(&body->kids) : body;
	struct node **first = NULL, **last = NULL;
	vec_each(statement, &body->kids)
		if (body->kind == NODE_BLOCK && holds_float_fold(study, source, *statement)) {
			first = first ?: statement;
			last = statement;
		}
	for (struct node **statement = first; first && statement <= last; statement++)
		if (node_find(*statement, is_costly_or_jumps, NULL) || !statement_range(*statement).end)
			return;
	bool is_own_text = is_in_fortran(body) || body->span.begin == facts->body.begin;
	if (first && is_own_text && (*first)->span.begin > body->span.begin)
		facts->folding = (struct text_range){ (*first)->span.begin, statement_range(*last).end };
}
