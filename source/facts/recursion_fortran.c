// A recursive procedure of Fortran. A node's span is that of its statement, so the patch takes those apart.
#include "source/facts/recursion.h"

static bool is_call_of_twin(const struct node *node, const void *subject)
{
	const struct function *function = subject;
	return node->kind == NODE_CALL && node->callee && node->callee->span.file == function->span.file &&
	       node->callee->span.begin == function->span.begin;
}

struct function *fortran_recursion_at(const struct unit *unit, const struct file *file, unsigned line)
{
	struct function *found = NULL;
	vec_each(each, &unit->functions)
		if ((*each)->heading.file == file && (*each)->heading.line <= line &&
		    (!found || (*each)->heading.line > found->heading.line))
			found = *each;
	const struct node *call =
		found && !found->error ? node_find(function_body(found), is_call_of_twin, found) : NULL;
	return call ? call->callee : found;
}

// The compiler may copy such an argument before and after the call, where the run sees no call do it.
static bool is_passed_loosely(const struct node *node, const void *call)
{
	return node != call && node->kind == NODE_CALL && node->op == CALL_LIBRARY &&
	       strcmp(node->name ?: "", ((const struct node *)call)->name) == 0;
}

bool fortran_call_is_plain(struct node *call)
{
	return !node_find(call, is_passed_loosely, call);
}

void describe_fortran_recursion(struct recursion_study *study)
{
	const struct function *function = study->function;
	struct recursion_facts *facts = &study->facts;
	const struct node *first = study->calls.items[0];
	const char *arguments = "";
	if (function->fixed_interface)
		return recursion_obstruct(study, keep_format("it would need one more argument, and %s",
		                                             function->fixed_interface));
	vec_each(parameter, &function->parameters)
		if (!(*parameter)->is_synthetic)
			arguments =
				keep_format("%s%s%s", arguments, *arguments ? ", " : "", (*parameter)->name);
	if (!*arguments)
		recursion_obstruct(study, "it has no dummy argument");
	facts->arguments = arguments;
	facts->whole = (struct text_range){ function->heading.begin, function->span.end };
	facts->name_offset = function->heading.begin;
	facts->parameters_end = facts->body = function->span.begin - 1;
	if (type_is_arithmetic(&first->type) && function->result_name)
		facts->result_type = fortran_type_text(first, function->result_name);
	vec_each(call, &study->calls)
		vec_push(&facts->calls, (struct self_call){ .line = (*call)->span.line,
		                                            .last_line = node_last_line(*call),
		                                            .last_column = UINT32_MAX,
		                                            .name = (*call)->span.begin,
		                                            .range = node_range(*call),
		                                            .statement = node_range(*call) });
}
