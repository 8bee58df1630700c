// Finds the switch, as in `if (verbose)`, that keeps a place from running throughout the loop. While it is
// off, the loop may run in parallel whatever that place would do.
#include <inttypes.h>

#include "source/facts/study.h"

static bool hides(const struct node *node, const void *subject)
{
	const struct variable *variable = subject;
	return node->variable && node->variable != variable &&
	       strcmp(node->variable->name, variable->name) == 0;
}

static bool names_plainly(const struct node *node, const void *variable)
{
	return node->kind == NODE_VARIABLE && node->variable == variable &&
	       (!node->name || strcmp(node->name, node->variable->name) == 0);
}

/** Whether its name means the same before the loop. */
static bool is_visible(const struct study *study, struct expression use)
{
	const struct variable *variable = use.node->variable;
	const struct function *function = study->loop->function;
	if (variable->is_synthetic || variable->is_thread_local ||
	    node_is_within(variable->declaration, study->loop) ||
	    strcasecmp(node_spelling(use.node), variable->name) != 0)
		return false;
	if (!use.frame->caller)
		return true;
	vec_each(member, &function->commons)
		if (*member == variable)
			return !node_find(function->body, hides, variable);
	if (function->unit->is_fortran)
		return variable->is_static && node_find(function->body, names_plainly, variable) &&
		       !node_find(function->body, hides, variable);
	vec_each(parameter, &function->parameters)
		if (strcmp((*parameter)->name, variable->name) == 0)
			return false;
	// Only a plain function is sure to see the same globals as its callee.
	return variable->is_static && !variable->owner && !function->has_self &&
	       !use.frame->function->has_self && variable->span.file == function->span.file &&
	       variable->span.end <= function->span.begin && variable->span.column &&
	       !text_has_word(file_text(variable->span.file), "namespace") &&
	       !node_find(function->body, hides, variable);
}

static const char *name_if_invariant(struct study *study, struct expression use)
{
	const struct type *type = &use.node->type;
	bool is_plain =
		use.node->kind == NODE_VARIABLE &&
		(type->class == TYPE_BOOL || type->class == TYPE_INTEGER || type->class == TYPE_POINTER);
	return is_plain && !touches_of(study, use.node->variable)->writes.count && !type->is_volatile &&
	                       is_visible(study, use)
	               ? use.node->variable->name
	               : NULL;
}

/** Spells what keeps `test` from being `wanted`, or gives NULL. With `only_flags`, a comparison does not
 * count. */
static const char *prevention(struct study *study, struct expression test, bool wanted, bool only_flags)
{
	static const char *const spellings[] = {
		[OP_LESS] = "<",      [OP_GREATER] = ">", [OP_AT_MOST] = "<=",
		[OP_AT_LEAST] = ">=", [OP_EQUAL] = "==",  [OP_UNEQUAL] = "!="
	};
	const struct node *node = test.node;
	bool is_fortran = node->function->unit->is_fortran;
	if ((node->kind == NODE_CAST && node->type.class == TYPE_BOOL) ||
	    (node->kind == NODE_UNARY && node->op == OP_NOT))
		return prevention(study, kid_of(test, 0), wanted == (node->kind == NODE_CAST), only_flags);
	if (node->kind == NODE_BINARY && node->op == (wanted ? OP_ALL : OP_ANY))
		return prevention(study, kid_of(test, 0), wanted, true)
		               ?: prevention(study, kid_of(test, 1), wanted, true);
	bool compares = !only_flags && node->kind == NODE_BINARY && node->op >= OP_LESS &&
	                node->op <= OP_UNEQUAL && kid(node, 1)->kind == NODE_INTEGER;
	const char *name = name_if_invariant(study, compares ? kid_of(test, 0) : test);
	if (!name || !compares)
		return name && wanted ? keep_format("%s%s", is_fortran ? ".not. " : "!", name) : name;
	enum binary op = wanted ? opposite_comparison(node->op) : (enum binary)node->op;
	return keep_format("%s %s %" PRId64, name, is_fortran && op == OP_UNEQUAL ? "/=" : spellings[op],
	                   kid(node, 1)->value);
}

const char *switch_of(struct study *study, const struct context *context)
{
	const char *found = NULL;
	// Behind a later test, the run does not tell which of the two kept the place from running.
	for (bool is_last = true; !found && context->is_guarded; context = context->outer) {
		if (!context->is_loop && context->at.node)
			found = prevention(study, context->at, !context->is_negated, !is_last);
		is_last &= context->is_loop;
	}
	return found;
}
