// What each of a body's own statements reads, writes and calls, from which a pipeline's stages follow.
#include "source/facts/shape.h"

// In about cycles.
enum { DIVISION_WEIGHT = 8, LIBRARY_WEIGHT = 40, UNKNOWN_WEIGHT = 300, MOST_WEIGHT = 1 << 20 };

struct lister {
	struct study *study;
	struct loop_shape *shape;
	VEC(const struct variable *) locals;
	VEC(struct node *) parts; // the body's statements
};

static struct shape_statement *statement_of(const struct lister *lister, const struct node *node)
{
	for (size_t at = 0; at < lister->parts.count; at++)
		if (node_is_within(node, lister->parts.items[at]))
			return &lister->shape->statements[ph_min(at + 1, SHAPE_STATEMENTS - 1)];
	return lister->shape->statements;
}

static uint64_t local_bit(struct lister *lister, const struct variable *variable)
{
	size_t at = 0;
	while (at < lister->locals.count && lister->locals.items[at] != variable)
		at++;
	if (at == lister->locals.count)
		vec_push(&lister->locals, variable);
	return UINT64_C(1) << ph_min(SHAPE_FIRST_LOCAL + at, 63);
}

static void note_locals(struct lister *lister, struct shape_statement *statement, struct node *node)
{
	if (node->variable && node_is_in_iteration(node->variable->declaration, lister->study->loop)) {
		uint64_t bit = local_bit(lister, node->variable);
		bool is_declared = node->kind == NODE_DECLARE;
		statement->reads |= is_declared ? 0 : bit;
		statement->writes |= is_declared || use_may_change(node) ? bit : 0;
	}
	vec_each(child, &node->kids)
		note_locals(lister, statement, *child);
}

// The run measures the loops.
static void weigh(struct shape_statement *statement, const struct frame *frame, const struct node *node,
                  bool is_in_loop)
{
	unsigned weight = node->kind == NODE_BINARY && (node->op == OP_DIVIDE || node->op == OP_REMAINDER)
	                          ? DIVISION_WEIGHT
	                          : node->kind > NODE_VARIABLE && node->kind != NODE_INTEGER &&
	                                    node->kind != NODE_LITERAL;
	if (node->kind == NODE_CALL) {
		const struct frame *callee = u64_map_get(&frame->callees, (uintptr_t)node);
		statement->calls |= node->name ? shape_call_bit(node->name) : 0;
		if (callee)
			weigh(statement, callee, callee->function->body, is_in_loop);
		else
			weight = node->op >= CALL_LIBRARY ? LIBRARY_WEIGHT : UNKNOWN_WEIGHT;
	}
	statement->has_loop |= node->kind == NODE_LOOP;
	statement->weight = ph_min(statement->weight + (is_in_loop ? 0 : weight), MOST_WEIGHT);
	vec_each(child, &node->kids)
		weigh(statement, frame, *child, is_in_loop || node->kind == NODE_LOOP);
}

static void add_part(struct lister *lister, struct shape_statement *statement, struct node *part)
{
	if (node_is_empty(part))
		return;
	statement->first_line = statement->first_line ?: part->span.line;
	statement->last_line = ph_max(statement->last_line, node_last_line(part));
	note_locals(lister, statement, part);
	weigh(statement, &lister->study->own, part, false);
}

static void list_parts(struct lister *lister, struct node *node)
{
	if (node->kind != NODE_BLOCK)
		vec_push(&lister->parts, node);
	else
		vec_each(child, &node->kids)
			list_parts(lister, *child);
}

static void note_touch(const struct lister *lister, const struct loop_source *source,
                       const struct touch *touch)
{
	const struct written *written = written_of(source, touch);
	struct shape_statement *statement = statement_of(lister, touch->site);
	if (written)
		*(touch->is_write ? &statement->writes : &statement->reads) |=
			UINT64_C(1) << ph_min(written - source->written.items, SHAPE_FIRST_LOCAL - 1);
}

void describe_statements(struct study *study, struct loop_source *source)
{
	struct loop_shape *shape = &source->shape;
	struct node *loop = study->loop;
	struct lister lister = { .study = study, .shape = shape };
	list_parts(&lister, kid(loop, LOOP_BODY));
	shape->statement_count = ph_min(lister.parts.count + 1, SHAPE_STATEMENTS);
	if (loop->op != LOOP_RANGE) {
		add_part(&lister, shape->statements, kid(loop, LOOP_TEST));
		add_part(&lister, shape->statements, kid(loop, LOOP_STEP));
	}
	if (!shape->statements->first_line)
		shape->statements->first_line = shape->statements->last_line = loop->span.line;
	vec_each(part, &lister.parts)
		add_part(&lister, statement_of(&lister, *part), *part);
	vec_each(touch, &study->touches)
		note_touch(&lister, source, *touch);
	vec_each(site, &study->hiding_sites)
		statement_of(&lister, *site)->hides = true;
	vec_free(&lister.parts);
	vec_free(&lister.locals);
}
