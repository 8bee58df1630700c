// Constructs, labels and jumps. SELECT becomes a chain of tests.
#include <ctype.h>
#include <inttypes.h>

#include "source/fortran/lower.h"

enum { MOST_CONSTRUCTS = 64 };

static struct node *block_new(struct instance *in)
{
	return lower_node(in, NODE_BLOCK, TYPE_NONE);
}

struct construct *construct_open(struct instance *in, const char *closing)
{
	const char *text = in->statement->source->text, *rest = after_construct_name(text);
	if (in->open.count == MOST_CONSTRUCTS)
		lower_flaw(in, "is nested too deeply");
	return vec_push(
		&in->open,
		(struct construct){ closing,
	                            name_between(scope_arena(in->scope), text, rest > text ? rest - 1 : text),
	                            in->statement, .outer = in->block, .otherwise = in->block,
	                            .binding_count = in->bindings.count });
}

static void construct_close(struct instance *in)
{
	struct construct *construct = &vec_last(&in->open);
	if (construct->loop)
		lower_loop_end(in, construct);
	else if (construct->outer->kids.count && vec_last(&construct->outer->kids)->kind == NODE_IF)
		vec_last(&construct->outer->kids)->span.end = in->span.end;
	node_add(construct->otherwise, construct->fallback);
	in->block = node_add(construct->outer, construct->exit);
	in->bindings.count = construct->binding_count;
	in->open.count--;
}

struct node *lower_guard(struct instance *in, struct node *parent, struct node *test)
{
	struct node *choice =
		node_add(lower_node(in, NODE_IF, TYPE_NONE), test ?: lower_opaque(in, TYPE_LOGICAL, NULL));
	node_add(parent, node_add(node_add(choice, block_new(in)), block_new(in)));
	return kid(choice, 1);
}

static struct node *label_new(struct instance *in, const char *name)
{
	struct node *label = node_add(lower_node(in, NODE_LABEL, TYPE_NONE), block_new(in));
	label->name = name;
	return *vec_push(&in->function.labels, label);
}

static struct node *jump_new(struct instance *in, enum node_kind kind, const char *word, const char *label)
{
	struct node *jump = lower_node(in, kind, TYPE_NONE);
	jump->name = label;
	jump->spelling = (struct text){ word, strlen(word) };
	return jump;
}

/** Whether the label is on a CONTINUE or END DO that ends the innermost loop. */
static bool ends_iteration(const struct instance *in, int64_t label)
{
	const struct construct *loop = NULL;
	vec_each(construct, &in->open)
		loop = construct->loop ? construct : loop;
	if (!loop || !loop->label || loop->label != label)
		return false;
	const struct statement *end = in->statement;
	while (end != &vec_last(&in->procedure->statements) && end->source->label != label)
		end++;
	return strcmp(end->source->text, "continue") == 0 || strcmp(end->source->text, "enddo") == 0;
}

struct node *lower_goto(struct instance *in, const struct expression *label)
{
	if (ends_iteration(in, label->value))
		return jump_new(in, NODE_CONTINUE, "GO TO", NULL);
	struct node *jump = jump_new(in, NODE_GOTO, "GO TO", keep_format("%" PRId64, label->value));
	if (label->kind != EXPRESSION_INTEGER)
		lower_flaw(in, "has an assigned GO TO");
	u64_map_put(&in->jumps, label->value, jump);
	return jump;
}

/** It takes one of the labels, or with `may_go_on` perhaps none. */
static void lower_jumps(struct instance *in, const struct expression *labels, bool may_go_on)
{
	if (!labels)
		lower_flaw(in, "was not understood");
	each_item(label, labels)
		node_add(label->next || may_go_on ? lower_guard(in, in->block, NULL) : in->block,
		         lower_goto(in, label));
}

static void lower_go_to(struct instance *in, const char *rest)
{
	const char *choice = after_brackets(rest);
	if (choice)
		lower_items(in, in->block, lower_parse(in, choice + (*choice == ','), NULL));
	lower_jumps(in, lower_parse(in, rest + (choice != NULL), choice ? choice - 1 : NULL), choice);
}

static void lower_exit(struct instance *in, const char *name, bool is_cycle)
{
	const char *word = is_cycle ? "CYCLE" : "EXIT";
	bool is_innermost = true;
	for (size_t at = in->open.count; at--;) {
		struct construct *construct = &in->open.items[at];
		if (*name ? strcmp(construct->name, name) != 0 : !construct->loop) {
			is_innermost &= !construct->loop;
			continue;
		}
		struct node **label = is_cycle && construct->loop ? &construct->cycle : &construct->exit;
		if (is_innermost && construct->loop) {
			node_add(in->block, jump_new(in, is_cycle ? NODE_CONTINUE : NODE_BREAK, word, NULL));
		} else {
			*label = *label
			                 ?: label_new(in, keep_format("%s %p", word,
			                                              (const void *)construct->opening));
			node_add(in->block, jump_new(in, NODE_GOTO, word, (*label)->name));
		}
		return;
	}
	lower_flaw(in, "belongs to no construct");
}

static void lower_return(struct instance *in)
{
	const struct scope *procedure = in->procedure;
	struct node *jump = jump_new(in, NODE_RETURN, "RETURN", NULL),
		    *value = lower_value(in, procedure->value);
	if (procedure->result)
		value = lower_variable(in, variable_of(in, procedure->result));
	if (value)
		vec_push(&in->function.returns, node_add(jump, value));
	node_add(in->block, jump);
}

static struct node *test_in(struct instance *in, const char *brackets)
{
	return lower_value(in, lower_parse(in, brackets + 1, after_brackets(brackets) - 1));
}

static void open_branch(struct instance *in, struct construct *construct, struct node *test)
{
	in->block = lower_guard(in, construct->otherwise, test);
	construct->otherwise = kid(in->block->parent, 2);
}

/** ELSE, ELSE IF, ELSEWHERE, CASE or a type guard. `brackets` may be NULL. */
static void lower_branch(struct instance *in, const char *closing, const char *brackets, bool is_last_resort)
{
	struct construct *construct = in->open.count ? &vec_last(&in->open) : NULL;
	if (construct && *closing == 'i' && strcmp(construct->closing, "where") == 0) // all of its parts run
		node_add(in->block, brackets ? test_in(in, brackets) : NULL);
	else if (!construct || strcmp(construct->closing, closing) != 0 ||
	         (construct->fallback && is_last_resort))
		lower_flaw(in, "belongs to no construct");
	else if (is_last_resort)
		in->block = construct->fallback = block_new(in);
	else
		open_branch(in, construct, brackets ? test_in(in, brackets) : NULL);
}

static void lower_text(struct instance *in, const char *text);

/** IF, WHERE or FORALL, as a statement or a construct. */
static void lower_conditional(struct instance *in, const char *word, const char *brackets)
{
	const char *rest = after_brackets(brackets);
	struct node *test = *word == 'f' ? NULL : test_in(in, brackets);
	if (isdigit((unsigned char)*rest)) {
		node_add(in->block, test);
		return lower_jumps(in, lower_parse(in, rest, NULL), false);
	}
	struct construct *construct = construct_open(in, word);
	size_t depth = in->open.count;
	if (*word == 'i')
		open_branch(in, construct, test);
	else if (*word == 'w')
		node_add(in->block, test);
	else
		lower_concurrent(in, construct, brackets);
	// FORALL reads all before it stores any, so a store must not seem to serve a later read of its own.
	construct->is_masked =
		*word == 'w' ||
		(*word == 'f' &&
	         (!*rest || strstr(find_outside_brackets(rest, "="),
	                           name_between(scope_arena(in->scope), rest, after_name(rest)))));
	if (!*rest || strcmp(rest, "then") == 0)
		return;
	lower_text(in, rest);
	if (in->open.count == depth)
		construct_close(in);
	else
		lower_flaw(in, "was not understood");
}

void lower_entry(struct instance *in, struct scope *scope)
{
	in->scope = scope;
	for (const struct entity *entity = scope->entities; entity; entity = entity->next) {
		if (entity->traits & (TRAIT_CONSTANT | TRAIT_PROCEDURE | TRAIT_TYPE))
			continue;
		each_item(range, entity->bounds) {
			struct node *bound = lower_value(in, range);
			node_add(in->block, bound->kind == NODE_INTEGER ? NULL : bound);
		}
		if (!(entity->traits & (TRAIT_POINTER | TRAIT_SAVED)) &&
		    (!(entity->traits & TRAIT_DUMMY) || entity->traits & TRAIT_OUT))
			node_add(in->block, lower_finals(in, entity));
		if (scope->kind == SCOPE_BLOCK && (variable_of(in, entity)->owner || !in->is_callee))
			node_add(in->block, lower_declaration(in, variable_of(in, entity), NULL));
	}
}

/** BLOCK, ASSOCIATE or SELECT. */
static void open_scope(struct instance *in, const char *text)
{
	struct scope *inner = in->statement->inner;
	const char *brackets = strchr(text, '(');
	struct construct *construct = construct_open(in, *text == 'a'   ? "associate"
	                                                 : *text == 's' ? "select"
	                                                                : "block");
	node_add(construct->outer, in->block = construct->otherwise = block_new(in));
	if (inner->uses)
		lower_obstacle(in, NULL,
		               "it holds a BLOCK with a USE statement, whose names no clause can give");
	if (!brackets)
		return lower_entry(in, inner);
	const struct expression *items = lower_parse(in, brackets + 1, after_brackets(brackets) - 1);
	if (!items)
		lower_flaw(in, "was not understood");
	each_item(item, items) {
		const struct expression *root = expression_root(item);
		struct entity *name =
			item->keyword || root ? scope_own(inner, item->keyword ?: root->name) : NULL;
		node_add(in->block, name ? lower_association(in, name, item) : lower_value(in, item));
	}
}

static bool lower_construct(struct instance *in, const char *text)
{
	const char *rest;
	if ((rest = brackets_after(text, "if") ?: brackets_after(text, "where") ?: brackets_after(text, "forall"))) {
		lower_conditional(in, name_between(scope_arena(in->scope), text, rest), rest);
	} else if (in->statement->inner) {
		open_scope(in, text);
	} else if ((rest = brackets_after(text, "elseif") ?: brackets_after(text, "elsewhere")) ||
	           after_word(text, "else")) {
		lower_branch(in, "if", rest, !rest);
	} else if (after_word(text, "case") || after_word(text, "typeis(") || after_word(text, "class")) {
		lower_branch(in, "select", NULL, after_word(text, "casedefault"));
	} else if ((rest = after_word(text, "end"))) {
		if (!in->open.count || !after_word(rest, vec_last(&in->open).closing))
			lower_flaw(in, "ends no construct");
		else if (!vec_last(&in->open).label)
			construct_close(in);
	} else {
		return false;
	}
	return true;
}

static void lower_text(struct instance *in, const char *text)
{
	const char *rest;
	if (in->flaw || lower_action(in, text))
		return;
	if ((rest = after_word(text, "goto")))
		lower_go_to(in, rest);
	else if ((rest = after_word(text, "exit") ?: after_word(text, "cycle")))
		lower_exit(in, rest, *text == 'c');
	else if (after_word(text, "return"))
		lower_return(in);
	else if (after_word(text, "entry"))
		lower_flaw(in, "is an ENTRY statement");
	else if (after_word(text, "pause"))
		lower_unknown(in, "was not understood");
	else if (strcmp(text, "continue") != 0 && !after_word(text, "format(") && !lower_construct(in, text))
		lower_flaw(in, "was not understood"); // it could declare, open or jump
}

static void lower_directive(struct instance *in, const char *text)
{
	if (!after_word(text, "$omp"))
		lower_unknown(in, "is compiled only under some options");
	else if (!after_word(text, "$ompend"))
		lower_obstacle(in, NULL, "it has an OpenMP directive already");
}

static void add_label(struct instance *in)
{
	const struct statement_text *source = in->statement->source;
	if (!source->label)
		return;
	struct node *label = label_new(in, keep_format("%u", source->label));
	label->value = source->label;
	node_add(in->block, label);
}

void lower_statement(struct instance *in)
{
	const struct statement_text *source = in->statement->source;
	uint32_t label;
	const char *control = after_do(source->text, &label);
	add_label(in);
	if (*source->text == '$')
		lower_directive(in, source->text);
	else if (control)
		lower_do(in, control, label);
	else
		lower_text(in, after_construct_name(source->text));
	if (control && source->label)
		u64_map_put(&in->labelled_loops, source->label, vec_last(&in->open).loop);
	while (source->label && in->open.count && vec_last(&in->open).label == source->label)
		construct_close(in);
}

/** A label that nothing jumps to is taken out, since it would cast doubt on the order of the statements. */
static void check_labels(struct instance *in)
{
	size_t kept = 0;
	vec_each(each, &in->function.labels) {
		struct node *label = *each, *loop = u64_map_get(&in->labelled_loops, label->value);
		const struct node *jump = u64_map_remove(&in->jumps, label->value);
		if (jump && loop)
			loop->flaw = keep_format("line %u jumps to a label of it", jump->span.line);
		if (jump || !label->value) {
			in->function.labels.items[kept++] = label;
			continue;
		}
		label->kind = NODE_BLOCK;
		label->kids.count = 0;
	}
	in->function.labels.count = kept;
	if (in->jumps.count)
		lower_flaw(in, "ends a procedure that lacks a label");
	u64_map_free(&in->jumps, NULL);
	u64_map_free(&in->labelled_loops, NULL);
}

void lower_end(struct instance *in)
{
	if (in->open.count)
		lower_flaw(in, "ends the procedure inside a construct");
	while (in->open.count)
		construct_close(in);
	if (!in->flaw && !in->procedure->value)
		add_label(in);
	if (!in->block->kids.count || vec_last(&in->block->kids)->kind != NODE_RETURN)
		lower_return(in);
	check_labels(in);
}
