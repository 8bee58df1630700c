// Finds the neighbouring calls of a function to itself that its own text lets run side by side: none needs
// another's result, and their statements do nothing else that a later call could see.
#include "source/facts/recursion.h"

struct member {
	struct node *call, *statement;
	struct self_call *facts;
	bool is_simple, is_hoistable; // so it may be a CALL_STATEMENT, or a CALL_HOISTED
};

bool is_braced(const struct node *node)
{
	struct text text = span_text(&node->span);
	if (is_in_fortran(node)) // so not what a logical IF runs
		return node->kind == NODE_BLOCK && node->kids.count &&
		       (!node->parent || (node->parent->kind < NODE_VARIABLE &&
		                          node->parent->span.begin != vec_last(&node->kids)->span.begin));
	return node->kind == NODE_BLOCK && node->type.class == TYPE_OTHER && text_take(&text, "{");
}

static struct node *without_blocks(struct node *node)
{
	while (node->kind == NODE_BLOCK && node->kids.count == 1)
		node = kid(node, 0);
	return node;
}

bool is_plain_local(const struct node *node)
{
	return node->kind == NODE_VARIABLE && !node->variable->is_static && !node->type.is_volatile &&
	       !variable_escapes(node->variable);
}

bool is_pure(struct recursion_study *study, struct node *node, bool allows_calls)
{
	bool is_own = node->kind == NODE_CALL && node->callee == study->function;
	if (node->kind == NODE_DECLARE && is_in_fortran(node)) // the temporary for an argument
		return node->variable->is_synthetic && node->kids.count &&
		       is_pure(study, kid(node, 0), allows_calls);
	if (is_own && is_in_fortran(node) && !fortran_call_is_plain(node))
		return false;
	if (node->kind < NODE_VARIABLE ? node->kind != NODE_IF : node->kind == NODE_ASSIGN)
		return node_is_empty(node);
	if (is_own ? !allows_calls
	           : node->kind == NODE_CALL &&
	                     (node->flaw || node->op == CALL_ALLOCATE || effects_of_call(study, node)))
		return false;
	vec_each(child, &node->kids) {
		bool is_lent = node->kind == NODE_CALL && !is_own && (*child)->type.class == TYPE_POINTER;
		if (!is_pure(study, *child, allows_calls && !is_own) ||
		    (is_lent && !((*child)->is_readonly && study->facts.is_proved)))
			return false;
	}
	if (node->kind == NODE_CALL)
		return is_own || node->op != CALL_VISIBLE || study->facts.is_proved;
	return !node_is_object(node) || node_use(node) != USE_READ ||
	       (!node->type.is_volatile && !recursion_may_change(study, node));
}

/** `double left = ` can become `double left; left = `. */
static bool can_be_split(const struct node *statement, const struct variable *variable,
                         const struct node *call)
{
	struct span before = statement->span, after = call->span;
	before.end = variable->span.begin;
	after.end = after.begin;
	after.begin = variable->span.begin;
	struct text type = span_text(&before), rest = span_text(&after);
	return type.size && !variable->is_static && !variable->is_reference &&
	       variable->type.class < TYPE_ARRAY && !text_has_word(type, "const") &&
	       !text_has_word(type, "auto") && !text_has_word(type, "register") &&
	       !memchr(type.bytes, '(', type.size) &&
	       !(variable->type_spelling && strstr(variable->type_spelling, "const")) &&
	       text_take(&rest, variable->name) && text_take(&rest, "=") && !rest.size;
}

static bool is_simple(struct recursion_study *study, struct member *member)
{
	struct node *node = without_blocks(member->statement), *call = member->call;
	if (node->kind == NODE_DECLARE) {
		bool is_split = node->kids.count && node_without_casts(kid(node, 0)) == call &&
		                !is_braced(member->statement) &&
		                can_be_split(member->statement, node->variable, call);
		member->facts->declared = is_split ? node->variable->span.begin : 0;
		return is_split && is_pure(study, call, true);
	}
	if (node->kind == NODE_IF && node_is_empty(kid(node, 2)) && is_pure(study, kid(node, 0), false))
		node = without_blocks(kid(node, 1));
	if (node->kind == NODE_ASSIGN && node->op == OP_ASSIGN && is_plain_local(kid(node, 0)))
		node = kid(node, 1);
	return node_without_casts(node) == call && is_pure(study, call, true);
}

/** Or notes the one ?: that is the whole of a returned value, and decides. */
static bool always_runs(const struct member *member)
{
	for (const struct node *node = member->call; node != member->statement; node = node->parent) {
		const struct node *parent = node->parent;
		bool is_logical =
			parent->kind == NODE_BINARY && (parent->op == OP_ALL || parent->op == OP_ANY);
		if (parent->kind == NODE_OTHER && strstr(node_spelling(parent), "sizeof"))
			return false;
		if (parent->kind == NODE_IF && kid(parent, 0) == node)
			return false;
		if (kid(parent, 0) == node || (parent->kind != NODE_IF && !is_logical))
			continue;
		if (is_logical || parent->parent->kind != NODE_RETURN || !is_spelled_out(kid(parent, 0)) ||
		    member->call->type.class >= TYPE_ARRAY || member->call->type.class == TYPE_ENUM)
			return false;
		member->facts->guard = node_range(kid(parent, 0));
		member->facts->is_negated = kid(parent, 2) == node;
	}
	return true;
}

static bool only_gives_values(struct recursion_study *study, struct node *node)
{
	bool is_declaration = node->kind == NODE_DECLARE && node->variable && !node->variable->is_static &&
	                      !node->variable->is_reference && node->variable->type.class < TYPE_CLASS;
	if (node->kind == NODE_ASSIGN)
		return is_pure(study, kid(node, 1), true) && is_pure(study, kid(node, 0), false);
	if (node->kind != NODE_RETURN && !is_declaration && (node->kind != NODE_BLOCK || is_braced(node)))
		return false;
	vec_each(child, &node->kids)
		if (!(node->kind == NODE_BLOCK ? only_gives_values(study, *child)
		                               : is_pure(study, *child, true)))
			return false;
	return true;
}

static struct member member_at(struct recursion_study *study, size_t at)
{
	struct member member = { .call = study->calls.items[at],
		                 .statement = study->calls.items[at],
		                 .facts = &study->facts.calls.items[at] };
	while (!is_braced(member.statement->parent) && member.statement->kind != NODE_RETURN)
		member.statement = member.statement->parent;
	struct text_range range =
		is_in_fortran(member.call) ? node_range(member.call) : statement_range(member.statement);
	if (!range.end || range.begin > member.call->span.begin)
		return member;
	member.facts->statement = range;
	member.facts->needs_braces = !is_braced(member.statement->parent);
	member.is_simple = is_simple(study, &member);
	const struct node *around = member.statement->parent->parent;
	bool may_be_passed = !is_in_fortran(member.call) &&
	                     (study->function->labels.count || (around && around->kind == NODE_SWITCH));
	member.is_hoistable = !may_be_passed && study->facts.result_type &&
	                      only_gives_values(study, member.statement) && always_runs(&member);
	return member;
}

static bool sets_what_is_used(const struct node *node, const void *user)
{
	const struct variable *variable = node->kind == NODE_DECLARE  ? node->variable
	                                  : node->kind == NODE_ASSIGN ? kid(node, 0)->variable
	                                                              : NULL;
	return variable && node_mentions(user, variable);
}

static bool is_declaration_for(const struct node *node, const void *user)
{
	return node->kind == NODE_DECLARE && !is_in_fortran(node) && sets_what_is_used(node, user);
}

/** Whether `other`'s statement names, outside the first's call, a variable whose address that call takes. */
static bool shares_result(const struct recursion_study *study, const struct member *member,
                          const struct member *other)
{
	for (size_t at = 0; at < member->call->kids.count; at++) {
		const struct variable *variable = variable_set_through(study, member->call, at);
		for (size_t use = 0; variable && use < variable->uses.count; use++)
			if (node_is_within(variable->uses.items[use], other->statement) &&
			    !node_is_within(variable->uses.items[use], member->call))
				return true;
	}
	return false;
}

static bool can_be_statements(const struct member *first, const struct member *second)
{
	return first->is_simple && second->is_simple && first->statement != second->statement &&
	       !node_find(first->statement, sets_what_is_used, second->statement) &&
	       !node_find(second->statement, sets_what_is_used, first->statement);
}

static bool can_be_hoisted(const struct member *first, const struct member *second)
{
	struct node *statement = first->statement;
	if (!first->is_hoistable || !second->is_hoistable ||
	    first->facts->guard.end != second->facts->guard.end ||
	    first->facts->is_negated != second->facts->is_negated ||
	    node_find(statement, is_declaration_for, first->call) ||
	    node_find(second->statement, is_declaration_for, second->call))
		return false;
	return statement == second->statement ||
	       (statement->kind != NODE_RETURN &&
	        (statement->kind != NODE_ASSIGN || is_plain_local(kid(statement, 0))) &&
	        !node_find(statement, sets_what_is_used, second->call));
}

/** The statement after it in its block, or NULL. */
static const struct node *next_statement(const struct node *statement)
{
	const node_list *all = &statement->parent->kids;
	for (size_t at = 0; statement->parent->kind == NODE_BLOCK && at + 1 < all->count; at++)
		if (all->items[at] == statement)
			return all->items[at + 1];
	return NULL;
}

/** How many, from the first, can take that form together. It does not end within a statement. */
static size_t group_length(const struct recursion_study *study, const struct member *members, size_t count,
                           bool (*can_be)(const struct member *first, const struct member *second))
{
	size_t length = 1;
	for (bool fits = true; fits && length < count; length += fits) {
		const struct member *next = &members[length];
		fits = next->statement == next[-1].statement ||
		       next->statement == next_statement(next[-1].statement);
		for (const struct member *each = members; fits && each < next; each++)
			fits = can_be(each, next) && !shares_result(study, each, next) &&
			       !shares_result(study, next, each);
	}
	while (length > 1 && length < count && members[length].statement == members[length - 1].statement)
		length--;
	return length;
}

static bool is_last_action(const struct node *statement)
{
	for (; statement->parent; statement = statement->parent) {
		const struct node *next = next_statement(statement);
		if (next)
			return next->kind == NODE_RETURN &&
			       (!next->kids.count || node_is_empty(kid(next, 0)));
		if (statement->parent->kind != NODE_BLOCK && statement->parent->kind != NODE_IF)
			return false;
	}
	return true;
}

/** A task that outlasts its function has only copies of the variables. */
static bool is_in_frame(const struct node *node, const void *unused)
{
	(void)unused;
	const struct variable *variable = node->variable;
	return variable && !variable->is_static &&
	       (variable->is_reference || variable->type.class >= TYPE_ARRAY ||
	        (node->kind == NODE_VARIABLE && node_use(node) == USE_ADDRESS));
}

static bool needs_frame(const struct node *node, const void *unused)
{
	return is_in_frame(node, unused) || (node->kind == NODE_CALL && node->flaw) ||
	       (node->kind == NODE_ADDRESS && !node_is_object(kid(node, 0))) ||
	       (node->kind == NODE_OTHER && node->type.class >= TYPE_ARRAY);
}

void describe_groups(struct recursion_study *study)
{
	size_t count = study->calls.count;
	struct member *members = keep(ph_calloc(count, sizeof(*members)));
	bool may_end_early = !study->function->unit->is_fortran && !study->facts.result_type &&
	                     !node_find(study->function->body, needs_frame, NULL);
	for (size_t at = 0; at < count; at++)
		members[at] = member_at(study, at);
	for (size_t first = 0, length; first < count; first += length) {
		bool starts_statement = !first || members[first].statement != members[first - 1].statement;
		size_t whole = group_length(study, members + first, count - first, can_be_statements),
		       hoisted = group_length(study, members + first, count - first, can_be_hoisted);
		length = starts_statement ? ph_max(whole, hoisted) : 1;
		for (struct member *member = members + first; member < members + first + length; member++) {
			member->facts->group = first;
			member->facts->form = length == 1       ? CALL_ALONE
			                      : length == whole ? CALL_STATEMENT
			                                        : CALL_HOISTED;
			member->facts->ends_function = may_end_early && member->is_simple &&
			                               is_last_action(members[first + length - 1].statement);
		}
	}
}
