// Where the loops, statements and comments of a nest lie in Fortran. Each part has its lines to itself,
// so the statements of one line are one part.
#include <ctype.h>

#include "source/nests/nest.h"

/** The last that begins no later. */
static const struct statement_text *statement_at(const struct loop_nest *nest, size_t offset)
{
	const struct statement_text *found = nest->fortran.items;
	vec_each(statement, &nest->fortran)
		if (statement->offset <= offset)
			found = statement;
	return found;
}

static size_t statement_stop(const struct loop_nest *nest, const struct statement_text *statement)
{
	size_t at = statement->offset;
	for (uint32_t line = statement->line; line < statement->last_line && at < nest->text.size; at++)
		line += nest->text.bytes[at] == '\n';
	return line_stop_at(nest->text, at);
}

/** The whole lines between two offsets. */
static remark_list lines_between(struct text text, size_t from, size_t to)
{
	remark_list remarks = { 0 };
	for (size_t at = from; at + 1 < line_begin_at(text, to); at++)
		if (text.bytes[at] == '\n') {
			size_t code = line_code_at(text, at + 1);
			vec_push(&remarks,
			         (struct text_range){ code, ph_max(code, line_stop_at(text, code)) });
		}
	return remarks;
}

/** An expression as the file spells it, if it is on one line; the statement has lost blanks and case. */
static const char *as_spelled(const char *header, const char *begin, const char *end)
{
	for (const char *start = strchrnul(header, '='); *start; start++) {
		const char *at = start + 1, *wanted = begin;
		for (; strchr("=,", *start) && wanted < end &&
		       (*at == ' ' || tolower((unsigned char)*at) == *wanted);
		     at++)
			wanted += *at != ' ';
		if (wanted == end && !isalnum((unsigned char)*at)) {
			start += 1 + strspn(start + 1, " ");
			return keep_format("%.*s", (int)(at - start), start);
		}
	}
	return keep_format("%.*s", (int)(end - begin), begin);
}

static const char *name_as_spelled(const char *header, const char *name)
{
	const char *end = strchrnul(header, '=');
	while (end > header && end[-1] == ' ')
		end--;
	size_t length = strlen(name);
	return (size_t)(end - header) > length && strncasecmp(end - length, name, length) == 0
	               ? keep_format("%.*s", (int)length, end - length)
	               : name;
}

const char *read_fortran_header(struct loop_nest *nest, struct part *loop, struct header_ends *ret)
{
	struct counted *counted = loop->counted;
	const struct statement_text *statement = statement_at(nest, part_node(loop)->span.begin);
	uint32_t label;
	const char *control = after_do(statement->text, &label),
		   *first = control ? strchr(control, '=') : NULL;
	if (!first || strchr(first, '\''))
		return "its header was not understood";
	const char *second = find_outside_brackets(++first, ","),
		   *third = find_outside_brackets(second + 1, ",");
	struct text_range *range = &loop->placing.range;
	*range = (struct text_range){ statement->offset, statement_stop(nest, statement) };
	const char *header = range_text(nest, *range), *comment = strchr(header, '!');
	if (comment && !strchr(comment, '\n')) {
		vec_push(&loop->placing.after,
		         (struct text_range){ range->begin + (comment - header), range->end });
		while (comment[-1] == ' ' || comment[-1] == '\t')
			comment--;
		range->end = range->begin + (comment - header);
	}
	counted->name = name_as_spelled(header, keep_format("%.*s", (int)(first - 1 - control), control));
	counted->is_labelled =
		label || statement->label || after_construct_name(statement->text) != statement->text;
	*ret = (struct header_ends){ as_spelled(header, first, second),
		                     as_spelled(header, second + 1, third) };
	if (*third && third[1 + strspn(third + 1, "+-0123456789")])
		return "its step is not a plain number";
	return counted->has_continue && counted->is_labelled ? "a jump in it needs its label or its name"
	                                                     : NULL;
}

struct cursor {
	struct loop_nest *nest;
	struct part *loop; // or NULL
	part_list *parts;
	size_t at; // the end of what came last
};

/** A statement goes on until the next part begins. */
static void end_statement(struct cursor *cursor, const struct statement_text *last)
{
	struct part *part = cursor->parts->count ? vec_last(cursor->parts) : NULL;
	if (part && !part->counted)
		cursor->at = part->placing.range.end = statement_stop(cursor->nest, last);
}

static void read_part(struct cursor *cursor, struct node *node, bool is_whole)
{
	const struct statement_text *first = statement_at(cursor->nest, node->span.begin);
	struct part *last = cursor->parts->count ? vec_last(cursor->parts) : NULL, *part = NULL;
	const char *why = NULL;
	if (last && !last->counted &&
	    (is_whole || first->shares_line || first->offset <= last->placing.range.begin)) {
		vec_push(&last->nodes, node);
		return;
	}
	end_statement(cursor, first - 1);
	if (is_whole || !(part = nest_try_loop(cursor->nest, cursor->loop, node, &why))) {
		part = nest_new_statement(cursor->loop, node,
		                          (struct text_range){ first->offset, first->offset });
		part->why_whole = why;
	}
	part->placing.before = lines_between(cursor->nest->text, cursor->at, first->offset);
	vec_push(cursor->parts, part);
	cursor->at = part->counted ? part->counted->text_end : cursor->at;
}

static bool is_terminator(const struct statement_text *statement)
{
	return (after_word(statement->text, "enddo") && !is_assignment(statement->text)) ||
	       strcmp(statement->text, "continue") == 0;
}

const char *read_fortran_body(struct loop_nest *nest, struct part *loop)
{
	struct counted *counted = loop->counted;
	struct node *node = part_node(loop);
	const struct statement_text *last = statement_at(nest, node->span.end - 1);
	struct cursor cursor = { nest, loop, &counted->body, loop->placing.range.end };
	vec_each(each, &kid(node, LOOP_BODY)->kids)
		if (!node_is_empty(*each))
			read_part(&cursor, *each, counted->has_continue);
	if (!counted->body.count)
		return "its body is empty";
	const struct part *final = vec_last(&counted->body);
	bool is_shared = vec_last(&final->nodes)->kind == NODE_LOOP &&
	                 vec_last(&final->nodes)->op != LOOP_RANGE &&
	                 vec_last(&final->nodes)->span.end == node->span.end;
	if (is_shared && !final->counted)
		return "it shares its last statement with a loop that is not counted";
	end_statement(&cursor, last - is_terminator(last));
	counted->tail = lines_between(nest->text, cursor.at, last->offset);
	counted->text_end = statement_stop(nest, last);
	if (!counted->is_labelled && !last->label)
		counted->closing = (struct text_range){ last->offset, counted->text_end };
	counted->bracing.body_column = column_at(nest->text, counted->body.items[0]->placing.range.begin) -
	                               column_at(nest->text, loop->placing.range.begin);
	return NULL;
}

static bool frames_a_loop(const struct statement_text *statement)
{
	return after_do(statement->text, &(uint32_t){ 0 }) || is_terminator(statement) || statement->label;
}

static const char *why_not_plain(const struct loop_nest *nest, const struct statement_text *statement)
{
	size_t begin = line_begin_at(nest->text, statement->offset), stop = statement_stop(nest, statement);
	if (statement->shares_line && (frames_a_loop(statement) || frames_a_loop(statement - 1)))
		return keep_format("line %u has another statement beside a DO, an END DO or a label",
		                   statement->line);
	if (*statement->text == '$' || after_word(statement->text, "endwhere") ||
	    after_word(statement->text, "endforall") || after_word(statement->text, "include'"))
		return keep_format("line %u belongs to a directive, an INCLUDE, a WHERE or a FORALL",
		                   statement->line);
	for (size_t at = begin; nest->form.is_fixed && at < stop; at++)
		if (nest->text.bytes[at] == '\t' ||
		    (column_at(nest->text, at) >= (int)(nest->form.columns ?: FIXED_COLUMNS) &&
		     !isspace((unsigned char)nest->text.bytes[at])))
			return keep_format("line %u has tabs, or text past its last column", statement->line);
	return NULL;
}

const char *read_fortran_parts(struct loop_nest *nest, const node_list *nodes)
{
	const struct node *once = nest->study.loop;
	statements_split(nest->text.bytes, nest->text.size, nest->form, &nest->fortran);
	const struct statement_text *first = statement_at(nest, once->span.begin),
				    *last = statement_at(nest, once->span.end - 1);
	const char *why = nodes->items[0]->flaw;
	if (why && strcmp(why, OBSTACLE_IS_PURE) == 0)
		why = NULL;
	for (const struct statement_text *statement = first; statement <= last; statement++)
		why = why ?: why_not_plain(nest, statement);
	if (why || (last != &vec_last(&nest->fortran) && last[1].shares_line))
		return why ?: "its last line has several statements";
	struct cursor cursor = { nest, NULL, &nest->parts, first->offset };
	vec_each(node, nodes)
		if (!node_is_empty(*node))
			read_part(&cursor, *node, false);
	end_statement(&cursor, last);
	nest->range = (struct text_range){ first->offset, statement_stop(nest, last) };
	return NULL;
}
