// Where the loops, statements and comments of a nest lie in C and C++.
#include <ctype.h>

#include "source/nests/nest.h"

static size_t after_comment(struct text text, size_t at)
{
	if (at + 1 >= text.size || text.bytes[at] != '/')
		return at;
	if (text.bytes[at + 1] == '/')
		return line_stop_at(text, at);
	const char *end =
		text.bytes[at + 1] == '*' ? memmem(text.bytes + at + 2, text.size - at - 2, "*/", 2) : NULL;
	return end ? (size_t)(end + 2 - text.bytes) : at;
}

/** Goes on to the next code. The comments on the first line go to `after`, and the rest to `before`. */
static size_t read_gap(struct text text, size_t at, remark_list *after, remark_list *before)
{
	for (unsigned line_ends = 0, in_a_row = 0; at < text.size;) {
		size_t end = after_comment(text, at);
		if (end > at) {
			remark_list *list = line_ends ? before : after;
			vec_push(list, (struct text_range){ at, end });
			in_a_row = 0;
		} else if (!isspace((unsigned char)text.bytes[end++])) {
			break;
		} else if (text.bytes[at] == '\n') {
			line_ends++;
			if (in_a_row++)
				vec_push(before, (struct text_range){ at, at });
		}
		at = end;
	}
	return at;
}

const char *read_c_header(struct loop_nest *nest, struct part *loop, struct header_ends *ret)
{
	struct counted *counted = loop->counted;
	struct header_text text = header_text_of(part_node(loop), &counted->header);
	if (!text.declaration || !text.start || !text.bound || !text.body_begin || !text.is_counter_bare ||
	    !nest_has_word(nest, text_of_string(text.declaration), counted->name))
		return "a macro or a cast hides a part of its header";
	loop->placing.range.end = text.end;
	const char *header = range_text(nest, loop->placing.range), *step = strrchr(header, ';') + 1;
	if (!text.before_counter || *text.before_counter == '(')
		return "a part of its header is in parentheses";
	step += strspn(step, " \t\r\n");
	counted->step = keep_format("%.*s", (int)strlen(step) - 1, step);
	counted->declaration = text.declaration;
	*ret = (struct header_ends){ text.start, text.bound };
	return NULL;
}

struct cursor {
	struct loop_nest *nest;
	struct part *loop; // or NULL
	part_list *parts;
	size_t at;
	remark_list *after; // of what came last
};

static const char *read_part(struct cursor *cursor, struct node *node, bool may_be_loop)
{
	struct loop_nest *nest = cursor->nest;
	if (cursor->parts->count && node->span.begin < cursor->at) {
		struct part *last = vec_last(cursor->parts);
		vec_push(&last->nodes, node);
		return last->counted || node->span.end > cursor->at ? "a macro hides where a statement ends"
		                                                    : NULL;
	}
	remark_list before = { 0 };
	struct node whole = *node;
	const char *why = NULL;
	whole.span.begin = read_gap(nest->text, cursor->at, cursor->after, &before);
	struct part *part = may_be_loop && whole.span.begin == node->span.begin
	                            ? nest_try_loop(nest, cursor->loop, node, &why)
	                            : NULL;
	if (!part) {
		part = nest_new_statement(cursor->loop, node, statement_range(&whole));
		part->why_whole = why;
	}
	part->placing.before = before;
	vec_push(cursor->parts, part);
	cursor->at = part->counted ? part->counted->text_end : part->placing.range.end;
	for (; part->counted && !part->counted->bracing.has_braces;)
		part = vec_last(&part->counted->body);
	cursor->after = part->counted ? &part->counted->after_end : &part->placing.after;
	return cursor->at && node->span.file == nest->study.loop->span.file
	               ? NULL
	               : "a macro hides where a statement ends";
}

// What follows a `continue` depends on it, so such a body is one statement.
static void join_parts(struct counted *counted)
{
	struct part *whole = counted->body.items[0];
	for (size_t at = 1; at < counted->body.count; at++) {
		struct part *part = counted->body.items[at];
		vec_each(node, &part->nodes)
			vec_push(&whole->nodes, *node);
		whole->placing.range.end = part->placing.range.end;
		whole->placing.after = part->placing.after;
	}
	counted->body.count = 1;
}

static const char *read_block(struct cursor *cursor, struct node *block)
{
	struct counted *counted = cursor->loop->counted;
	const char *why = block->kids.count ? NULL : "its body is empty";
	cursor->at++;
	vec_each(node, &block->kids)
		why = why ?: read_part(cursor, *node, !counted->has_continue);
	if (why)
		return why;
	size_t close = read_gap(cursor->nest->text, cursor->at, cursor->after, &counted->tail);
	cursor->at = close + 1;
	if (counted->has_continue)
		join_parts(counted);
	return close < cursor->nest->text.size && cursor->nest->text.bytes[close] == '}'
	               ? NULL
	               : "a macro hides where its body ends";
}

const char *read_c_body(struct loop_nest *nest, struct part *loop)
{
	struct counted *counted = loop->counted;
	struct text text = nest->text;
	struct node *body = kid(part_node(loop), LOOP_BODY);
	struct cursor cursor = { nest, loop, &counted->body, loop->placing.range.end, &loop->placing.after };
	remark_list remarks = { 0 };
	size_t first = read_gap(text, cursor.at, &remarks, &remarks);
	int column = column_at(text, line_code_at(text, loop->placing.range.begin));
	if (text.bytes[first] == '{') {
		counted->bracing = (struct bracing){ true, line_code_at(text, first) == first,
			                             .brace_column = column_at(text, first) - column };
		cursor.at = read_gap(text, cursor.at, cursor.after, &loop->placing.before);
		vec_each(remark, &loop->placing.before)
			vec_push(cursor.after, *remark);
	}
	const char *why = counted->bracing.has_braces ? read_block(&cursor, body)
	                                              : read_part(&cursor, body, !counted->has_continue);
	if (why)
		return why;
	first = counted->body.items[0]->placing.range.begin;
	counted->is_one_line = line_code_at(text, first) != first;
	counted->bracing.body_column = counted->is_one_line ? 0 : column_at(text, first) - column;
	counted->text_end = cursor.at;
	return NULL;
}

const char *read_c_parts(struct loop_nest *nest, const node_list *nodes)
{
	remark_list none = { 0 };
	struct cursor cursor = { nest, NULL, &nest->parts, nodes->items[0]->span.begin, &none };
	const char *why = NULL;
	nest->range.begin = cursor.at;
	vec_each(node, nodes)
		why = why ?: read_part(&cursor, *node, true);
	if (why)
		return why;
	remark_list after = { 0 };
	size_t next = read_gap(nest->text, cursor.at, &after, &none);
	nest->range.end = cursor.at;
	if (after.count && line_begin_at(nest->text, next) > vec_last(&after).end) {
		*cursor.after = after;
		nest->range.end = vec_last(&after).end;
	}
	return NULL;
}
