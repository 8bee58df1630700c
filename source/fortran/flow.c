// Questions about the ways through a procedure.
#include "source/fortran/syntax.h"

struct walk {
	const struct scope *procedure;
	unsigned mark; // of the statements that it has met
	statement_list waiting;
};

bool statement_is_within(const struct statement *statement, const struct statement *loop)
{
	return !loop || (statement->index > loop->index && statement->index <= loop->end->index);
}

bool loop_step(const struct statement *loop, int64_t *ret)
{
	*ret = 1;
	return loop->targets &&
	       (!loop->values->next->next || constant_value(loop->scope, loop->values->next->next, ret)) &&
	       *ret;
}

bool loop_is_never_empty(const struct statement *loop)
{
	int64_t step, first, last;
	return loop_step(loop, &step) && constant_value(loop->scope, loop->values, &first) &&
	       constant_value(loop->scope, loop->values->next, &last) &&
	       (step > 0 ? first <= last : first >= last);
}

const struct statement *loop_leaver(const struct statement *loop)
{
	struct statement *const *statements = scope_procedure(loop->scope)->statements.items;
	for (size_t at = loop->index + 1; at < loop->end->index; at++) {
		if (statements[at]->kind == STATEMENT_STOP)
			return statements[at];
		for (const struct way *way = statements[at]->ways; way; way = way->next)
			if (!statement_is_within(way->to, loop))
				return statements[at];
	}
	return NULL;
}

static struct walk walk_begin(const struct statement *any)
{
	return (struct walk){ .procedure = scope_procedure(any->scope),
		              .mark = ++any->scope->file->library->mark };
}

static void meet(struct walk *walk, size_t index)
{
	struct statement *statement = walk->procedure->statements.items[index];
	if (statement->mark != walk->mark)
		vec_push(&walk->waiting, statement);
	statement->mark = walk->mark;
}

static void go_on(struct walk *walk, const struct statement *statement)
{
	if (!statement->is_dead_end)
		meet(walk, statement->index + 1);
	if (statement->end && loop_is_never_empty(statement))
		return;
	for (const struct way *way = statement->ways; way; way = way->next)
		meet(walk, way->to->index);
}

bool flow_reaches(const struct statement *loop, const struct statement *goal, const statement_list *barriers)
{
	struct walk walk = walk_begin(goal);
	vec_each(barrier, barriers)
		if (*barrier != goal)
			walk.procedure->statements.items[(*barrier)->index]->mark = walk.mark;
	meet(&walk, loop ? loop->index + 1 : 0);
	while (walk.waiting.count && goal->mark != walk.mark) {
		const struct statement *statement = walk.waiting.items[--walk.waiting.count];
		if (!loop || (statement != loop->end && statement_is_within(statement, loop)))
			go_on(&walk, statement);
	}
	vec_free(&walk.waiting);
	return goal->mark == walk.mark;
}

bool is_passed_in_each_iteration(const struct statement *statement, const struct statement *loop)
{
	statement_list barrier = { (const struct statement *[]){ statement }, 1, 1 };
	return !flow_reaches(loop, loop->end, &barrier);
}

static bool items_mention(const struct expression *first, const char *name)
{
	each_item(item, first)
		if (expression_mentions(item, name))
			return true;
	return false;
}

/** Whether it gives all of the variable a value. */
static bool replaces(const struct statement *statement, const struct entity *variable)
{
	const struct expression *target = statement->targets;
	return (statement->kind == STATEMENT_ASSIGN || statement->kind == STATEMENT_DO) && target &&
	       !statement->is_masked && target->kind == EXPRESSION_NAME &&
	       strcmp(target->name, variable->name) == 0 &&
	       scope_find(statement->scope, target->name) == variable &&
	       entity_type(variable).class != CLASS_DERIVED;
}

static bool may_read(const struct statement *statement, const struct entity *variable)
{
	if (statement->kind == STATEMENT_UNKNOWN || statement->kind == STATEMENT_DIRECTIVE)
		return strstr(statement->source->text, variable->name);
	return items_mention(statement->values, variable->name) ||
	       (!replaces(statement, variable) && items_mention(statement->targets, variable->name));
}

static bool scope_names(const struct scope *scope, const struct entity *variable)
{
	for (const struct entity *entity = scope->entities; entity; entity = entity->next)
		if (expression_mentions(entity->value, variable->name) ||
		    (scope != variable->scope && items_mention(entity->bounds, variable->name)))
			return true;
	return false;
}

bool is_named_elsewhere(const struct scope *procedure, const struct entity *variable)
{
	for (const struct scope *scope = procedure->file->scopes; scope; scope = scope->next) {
		const struct scope *owner = scope_procedure(scope);
		bool is_internal = owner->host == procedure && !scope_own(owner, variable->name);
		if ((owner == procedure || is_internal) &&
		    (scope_names(scope, variable) || (is_internal && scope->flaw)))
			return true;
		for (size_t at = 0; is_internal && at < scope->statements.count; at++)
			if (may_read(scope->statements.items[at], variable))
				return true;
	}
	for (const struct entity *macro = procedure->file->macros; macro; macro = macro->next)
		if (macro->traits & TRAIT_MACRO)
			vec_each(statement, &procedure->statements)
				if (*macro->name && strstr((*statement)->source->text, macro->name) &&
				    (*statement)->kind != STATEMENT_DIRECTIVE)
					return true;
	return false;
}

bool flow_is_read_later(const struct statement *loop, const struct entity *variable, bool is_scratch)
{
	struct walk walk = walk_begin(loop);
	const struct scope *procedure = walk.procedure;
	if (entity_is_global(variable) || scope_procedure(variable->scope) != procedure ||
	    variable->traits &
	            (TRAIT_DUMMY | TRAIT_RESULT | TRAIT_TARGET | TRAIT_POINTER | TRAIT_ENTANGLED) ||
	    is_named_elsewhere(procedure, variable))
		return true;
	bool is_read = false, is_kept = procedure->kind != SCOPE_PROGRAM &&
	                                (variable->traits & TRAIT_SAVED || variable->scope->saves_all);
	meet(&walk, loop->end->index + 1);
	while (walk.waiting.count && !is_read) {
		const struct statement *statement = walk.waiting.items[--walk.waiting.count];
		is_read = !(is_scratch && statement_is_within(statement, loop)) &&
		          may_read(statement, variable);
		if (!replaces(statement, variable) || procedure->has_conditional_text)
			go_on(&walk, statement);
		if (is_kept && statement == vec_last(&procedure->statements))
			meet(&walk, 0);
	}
	vec_free(&walk.waiting);
	return is_read;
}
