// Recognises `s = s + x`, `m = max(m, x)` and `if (x > m) m = x`.
#include "source/fortran/study.h"

/** The target's mention among the terms of a chain of one operator, or NULL. It is never subtracted. */
static const struct expression *find_term(const struct expression *chain, const char *operator_name,
                                          const struct expression *target)
{
	chain = expression_without_brackets(chain);
	if (!chain || expressions_are_equal(chain, target))
		return chain;
	bool subtracts = *operator_name == '+' && expression_is_operator(chain, "-");
	if (!subtracts && !expression_is_operator(chain, operator_name))
		return NULL;
	return find_term(chain->left, operator_name, target)
	               ?: subtracts ? NULL
	                            : find_term(chain->right, operator_name, target);
}

static enum reduction reduction_of_function(struct scope *scope, const struct expression *call)
{
	if (!is_intrinsic_call(scope, call))
		return REDUCTION_NONE;
	const char *name = call->left->name;
	if (is_among(name, " max max0 amax1 dmax1 "))
		return REDUCTION_MAX;
	if (is_among(name, " min min0 amin1 dmin1 "))
		return REDUCTION_MIN;
	return strcmp(name, "iand") == 0   ? REDUCTION_AND
	       : strcmp(name, "ior") == 0  ? REDUCTION_OR
	       : strcmp(name, "ieor") == 0 ? REDUCTION_XOR
	                                   : REDUCTION_NONE;
}

static const struct expression *find_argument(struct scope *scope, const struct expression *call,
                                              enum reduction reduction, const struct expression *target)
{
	call = expression_without_brackets(call);
	if (expressions_are_equal(call, target))
		return call;
	const struct expression *found = NULL;
	if (reduction_of_function(scope, call) == reduction)
		each_item(argument, call->items)
			found = found ?: find_argument(scope, argument, reduction, target);
	return found;
}

static enum reduction fold_by_operator(const struct statement *assignment,
                                       const struct expression **operand_ret)
{
	static const struct {
		const char *name;
		enum reduction reduction;
	} operators[] = { { "+", REDUCTION_SUM },
		          { "*", REDUCTION_PRODUCT },
		          { ".and.", REDUCTION_ALL },
		          { ".or.", REDUCTION_ANY } };
	const struct expression *value = expression_without_brackets(assignment->values);
	enum reduction reduction = reduction_of_function(assignment->scope, value);
	if (reduction &&
	    (*operand_ret = find_argument(assignment->scope, value, reduction, assignment->targets)))
		return reduction;
	for (size_t at = 0; value->kind == EXPRESSION_OPERATOR && at < ARRAY_LENGTH(operators); at++)
		if ((*operand_ret = find_term(value, operators[at].name, assignment->targets)))
			return operators[at].reduction;
	return REDUCTION_NONE;
}

/** The assignment must be all that the test decides. */
static enum reduction fold_by_test(const struct statement *assignment, const struct expression **operand_ret)
{
	const struct statement *test =
		assignment->index
			? scope_procedure(assignment->scope)->statements.items[assignment->index - 1]
			: NULL;
	if (!test || !test->is_test || !test->values || test->ways->to->index != assignment->index + 1)
		return REDUCTION_NONE;
	const struct expression *comparison = expression_without_brackets(test->values);
	if (comparison->kind != EXPRESSION_OPERATOR || !is_among(comparison->name, " < <= > >= "))
		return REDUCTION_NONE;
	bool is_on_left = expressions_are_equal(comparison->left, assignment->targets);
	*operand_ret = expression_without_brackets(is_on_left ? comparison->left : comparison->right);
	if (!expressions_are_equal(*operand_ret, assignment->targets) ||
	    !expressions_are_equal(is_on_left ? comparison->right : comparison->left, assignment->values))
		return REDUCTION_NONE;
	return (*comparison->name == '<') == is_on_left ? REDUCTION_MAX : REDUCTION_MIN;
}

enum reduction fold_of(const struct statement *assignment, const struct expression **operand_ret)
{
	enum reduction reduction =
		fold_by_operator(assignment, operand_ret) ?: fold_by_test(assignment, operand_ret);
	enum value_class target =
		reduction ? class_of_value(assignment->scope, assignment->targets) : CLASS_UNKNOWN;
	if (!target || target > CLASS_LOGICAL)
		return REDUCTION_NONE;
	// An integer would cut each partial result short, and a real lose an imaginary part.
	enum value_class value = class_of_value(assignment->scope, assignment->values);
	return value > target || (target == CLASS_INTEGER && !value) ? REDUCTION_NONE : reduction;
}
