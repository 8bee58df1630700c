// A statement's text, with each promoted scalar replaced by the element that now holds its value.
#include "source/c_lexer.h"
#include "source/nests/writer.h"

/** Past a string or a comment that begins there, and otherwise `at`. */
static const char *after_prose(const struct loop_nest *nest, const char *at)
{
	if (nest->is_fortran ? *at == '!' : strncmp(at, "//", 2) == 0)
		return strchrnul(at, '\n');
	if (!nest->is_fortran && strncmp(at, "/*", 2) == 0 && strstr(at, "*/"))
		return strstr(at, "*/") + 2;
	if (*at != '"' && *at != '\'')
		return at;
	const char *end = at + 1;
	while (*end && *end != *at)
		end += 1 + (!nest->is_fortran && *end == '\\' && end[1]);
	return end + (*end != 0);
}

static bool names_a_member(const struct loop_nest *nest, const char *text, const char *at)
{
	while (at > text && at[-1] == ' ')
		at--;
	if (nest->is_fortran)
		return at > text && at[-1] == '%';
	return at > text &&
	       (at[-1] == '.' || (at > text + 1 && (!strncmp(at - 2, "->", 2) || !strncmp(at - 2, "::", 2))));
}

static const char *with_word_replaced(const struct loop_nest *nest, const char *text, const char *word,
                                      const char *by, size_t *count_ret)
{
	const char *done = "", *rest = text;
	*count_ret = 0;
	for (const char *at = text, *end; *at; at = end + (end == at)) {
		if ((end = after_prose(nest, at)) > at)
			continue;
		while (c_is_word_part(*end))
			end++;
		if ((size_t)(end - at) != strlen(word) ||
		    !nest_has_word(nest, (struct text){ at, end - at }, word) ||
		    names_a_member(nest, text, at))
			continue;
		done = keep_format("%s%.*s%s", done, (int)(at - rest), rest, by);
		rest = end;
		++*count_ret;
	}
	return keep_format("%s%s", done, rest);
}

struct hiding {
	const struct loop_nest *nest;
	const struct web *web;
};

static bool hides_destination(const struct node *node, const void *context)
{
	const struct hiding *hiding = context;
	return node->kind == NODE_DECLARE && node->variable &&
	       nest_has_word(hiding->nest, text_of_string(hiding->web->destination_text),
	                     node->variable->name);
}

static const char *promoted_text(const struct loop_nest *nest, const struct part *statement,
                                 const struct web *web, const char *text)
{
	const struct variable *variable = web->variable;
	const struct node *node = part_node(statement);
	bool declares =
		!nest->is_fortran && variable->declaration && part_holds(statement, variable->declaration);
	size_t uses = declares, count;
	vec_each(use, &variable->uses)
		uses += part_holds(statement, *use);
	if (node_find(kid(part_node(web->home), LOOP_BODY), hides_destination, &(struct hiding){ nest, web }))
		return NULL;
	if ((declares && !variable->declaration->kids.count) ||
	    (statement == vec_last(&web->users) && kid(node, 1)->kind == NODE_VARIABLE &&
	     kid(node, 1)->variable == variable))
		return "";
	text = with_word_replaced(nest, text, variable->name, web->destination_text, &count);
	if (nest->is_fortran ? count < uses : count != uses)
		return NULL;
	const char *target = strstr(text, web->destination_text),
		   *rest = target + strlen(web->destination_text);
	return !declares ? text : rest[strspn(rest, " \t")] == '=' ? target : NULL;
}

const char *statement_text(const struct schedule *schedule, const struct part *statement)
{
	const char *text =
		statement_is_hoisted(schedule, statement) ? "" : part_text(schedule->nest, statement);
	vec_each(web, &schedule->promotions)
		vec_each(user, &(*web)->users)
			if (*user == statement && text && *text)
				text = promoted_text(schedule->nest, statement, *web, text);
	return text;
}

const char *why_not_copied(const struct loop_nest *nest, const struct part *statement)
{
	struct text_range range = statement->placing.range;
	bool is_unique =
		!nest->is_fortran && text_has_word(text_of_string(part_text(nest, statement)), "static");
	vec_each(line, &nest->fortran)
		if (line->offset >= range.begin && line->offset < range.end)
			is_unique |= (line->label && line->offset > range.begin) ||
			             after_construct_name(line->text) != line->text;
	return is_unique ? keep_format("line %u has a static variable or a label, and cannot be copied",
	                               part_line(statement))
	                 : NULL;
}

static bool has_remarks(const struct item *item)
{
	const struct placing *own = &item->part->placing;
	if (item->inherited || (item->has_before && own->before.count))
		return true;
	if (item->kind != ITEM_LOOP)
		return own->after.count;
	const struct counted *counted = item->part->counted;
	return (item->level.has_remarks && item->level.loop->placing.after.count) ||
	       (item->has_tail && (counted->tail.count || counted->after_end.count));
}

static void drop_empty(const struct schedule *schedule, item_list *items)
{
	for (size_t at = items->count; at--;) {
		struct item *item = items->items[at];
		struct item *first = item->body.count ? item->body.items[0] : NULL;
		drop_empty(schedule, &item->body);
		bool is_empty = item->kind == ITEM_STATEMENT ? !*(statement_text(schedule, item->part) ?: "?")
		                                             : first && !item->body.count;
		if (is_empty && !has_remarks(item))
			vec_remove(items, at);
		else if (is_empty && first) // a loop needs a body
			vec_push(&item->body, first);
	}
}

void schedule_drop_empty(struct schedule *schedule)
{
	drop_empty(schedule, &schedule->items);
}
