// Counters that a loop's body declares, as in `int j;`. They hold no value that has to stay with an
// iteration. If a step parts one from its loops, the declaration moves to the top of the nest.
#include "source/nests/writer.h"

bool part_runs_under(const struct part *statement, const struct variable *counter)
{
	const struct part *loop = statement->loop;
	while (loop && loop->counted->header.counter != counter)
		loop = loop->loop;
	return loop;
}

struct namesake_search {
	const struct node *once;
	const struct variable *counter;
};

static bool is_unlike_namesake(const struct node *node, const void *context)
{
	const struct namesake_search *search = context;
	const struct variable *other = node->variable, *counter = search->counter;
	return other && other != counter && other->name && strcmp(other->name, counter->name) == 0 &&
	       !(node_is_within(other->declaration, search->once) && other->type_spelling &&
	         strcmp(other->type_spelling, counter->type_spelling) == 0);
}

static bool is_movable_counter(const struct loop_nest *nest, const struct node *declaration)
{
	const struct variable *variable = declaration->variable;
	bool is_counter = false;
	vec_each(loop, &nest->loops)
		is_counter |= (*loop)->counted->header.counter == variable;
	vec_each(statement, &nest->statements)
		is_counter = is_counter &&
		             (part_holds(*statement, declaration) || part_runs_under(*statement, variable) ||
		              !part_mentions(*statement, variable));
	return is_counter && !declaration->kids.count && !variable->is_static && variable->type_spelling &&
	       !node_find(nest->study.loop, is_unlike_namesake,
	                  &(struct namesake_search){ nest->study.loop, variable });
}

bool part_declares_counters(const struct loop_nest *nest, const struct part *statement)
{
	node_list declarations = part_declarations(nest, statement);
	bool does = declarations.count && statement->nodes.count == 1;
	vec_each(declaration, &declarations)
		does = does && is_movable_counter(nest, *declaration);
	vec_each(other, &nest->statements) // a type would be left behind
		does = does && (part_declarations(nest, *other).count || !part_declares(nest, *other));
	return does;
}

static bool is_counted_outside(const item_list *items, const struct part *statement)
{
	vec_each(each, items) {
		const struct item *item = *each;
		if (item->kind == ITEM_STATEMENT && item->part == statement)
			return false;
		const struct part *loop = item->kind == ITEM_LOOP ? item->level.loop : item->part;
		if ((loop->counted && part_holds(statement, loop->counted->header.counter->declaration)) ||
		    is_counted_outside(&item->body, statement))
			return true;
	}
	return false;
}

bool statement_is_hoisted(const struct schedule *schedule, const struct part *statement)
{
	return statement->declares_counters && is_counted_outside(&schedule->items, statement);
}

string_list hoisted_declarations(const struct schedule *schedule)
{
	string_list lines = { 0 };
	vec_each(statement, &schedule->nest->statements) {
		if (!statement_is_hoisted(schedule, *statement))
			continue;
		node_list declarations = part_declarations(schedule->nest, *statement);
		vec_each(declaration, &declarations) {
			const struct variable *counter = (*declaration)->variable;
			const char *line = keep_format("%s %s;", counter->type_spelling, counter->name);
			bool is_new = true;
			vec_each(earlier, &lines)
				is_new &= strcmp(*earlier, line) != 0;
			if (is_new)
				vec_push(&lines, line);
		}
	}
	keep(lines.items);
	return lines;
}
