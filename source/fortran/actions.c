// A procedure's executable statements, and the ways from each to the others. Constructs become plain tests
// and jumps; only a DO keeps its nature.
#include <ctype.h>

#include "source/fortran/syntax.h"

enum { MAX_CONSTRUCTS = 64 };

struct construct {
	const char *closing; // the word after END
	const char *name;
	struct statement *head;  // of a DO; else the latest test, or NULL if it has none
	struct statement *after; // which is added when it closes
	uint32_t label;          // that ends a DO, or 0
	struct scope *outer;
	bool has_branches, is_exhaustive;
};

struct jump {
	struct statement *from;
	uint32_t label;
};

struct body_reader {
	struct scope *procedure, *scope;
	struct statement *loop, *exit;
	const struct statement_text *source;
	bool is_included;
	VEC(struct construct) open;
	VEC(struct jump) jumps;
	struct u64_map labels;
};

static struct statement *new_statement(const struct body_reader *reader)
{
	return arena_new(scope_arena(reader->scope), struct statement);
}

static struct statement *place(struct body_reader *reader, struct statement *statement)
{
	statement->source = reader->source;
	statement->scope = reader->scope;
	statement->loop = reader->loop;
	statement->is_included = reader->is_included;
	statement->index = reader->procedure->statements.count;
	vec_each(construct, &reader->open)
		statement->is_masked |= strcmp(construct->closing, "where") == 0;
	return *vec_push(&reader->procedure->statements, statement);
}

/** Its values are the items of `text`. */
static struct statement *add(struct body_reader *reader, enum statement_kind kind, const char *text,
                             const char *end)
{
	struct statement *statement = place(reader, new_statement(reader));
	struct expression *values;
	statement->kind =
		expression_parse(scope_arena(reader->scope), text, end, &values) ? kind : STATEMENT_UNKNOWN;
	statement->values = values;
	return statement;
}

static struct statement *add_empty(struct body_reader *reader, enum statement_kind kind)
{
	return add(reader, kind, "", NULL);
}

static void add_way(struct statement *from, struct statement *to)
{
	struct way way = { to, from->ways };
	from->ways = arena_copy(scope_arena(from->scope), &way, sizeof(way));
}

static void add_jump(struct body_reader *reader, struct statement *to)
{
	struct statement *jump = add_empty(reader, STATEMENT_READ);
	jump->is_dead_end = true;
	add_way(jump, to);
}

static void add_flaw(struct body_reader *reader, const char *what)
{
	if (!reader->procedure->flaw)
		reader->procedure->flaw = arena_take_text(
			scope_arena(reader->scope), ph_format("line %u %s", reader->source->line, what));
}

static struct construct *open_construct(struct body_reader *reader, const char *closing,
                                        struct statement *head)
{
	const char *text = reader->source->text, *rest = after_construct_name(text);
	const char *name = name_between(scope_arena(reader->scope), text, rest > text ? rest - 1 : text);
	if (reader->open.count == MAX_CONSTRUCTS)
		add_flaw(reader, "is nested too deeply");
	return vec_push(&reader->open, (struct construct){ closing, name, head, new_statement(reader),
	                                                   .outer = reader->scope });
}

static void close_construct(struct body_reader *reader)
{
	struct construct construct = reader->open.items[--reader->open.count];
	struct statement *head = construct.head;
	if (head && head->end) {
		place(reader, head->end);
		add_way(head->end,
		        head->targets ? reader->procedure->statements.items[head->index + 1] : head);
		reader->loop = head->loop;
	}
	if (head && !construct.is_exhaustive) {
		add_way(head, construct.after);
		head->is_test = strcmp(construct.closing, "if") == 0 && !construct.has_branches;
	}
	reader->scope = construct.outer;
	place(reader, construct.after);
}

static void read_do(struct body_reader *reader, const char *control, uint32_t label)
{
	const char *equals = after_name(control);
	struct statement *head =
		*equals == '=' ? add(reader, STATEMENT_DO, equals + 1, NULL)
			       : add(reader, STATEMENT_DO, after_word(control, "while") ?: "", NULL);
	struct expression *counter = NULL;
	if (*equals == '=' && head->kind == STATEMENT_DO && items_count(head->values) >= 2)
		expression_parse(scope_arena(reader->scope), control, equals, &counter);
	head->targets = counter;
	head->is_concurrent = after_word(control, "concurrent(");
	if (head->is_concurrent)
		head->kind = STATEMENT_UNKNOWN;
	head->end = new_statement(reader);
	head->shares_end = label && reader->open.count && vec_last(&reader->open).label == label;
	open_construct(reader, "do", head)->label = label;
	reader->loop = head;
}

/** ELSE, ELSE IF, ELSEWHERE or CASE. With `is_sure`, some branch is sure to be taken. */
static void read_branch(struct body_reader *reader, const char *test, bool is_sure)
{
	struct construct *construct = reader->open.count ? &vec_last(&reader->open) : NULL;
	if (!construct || !construct->head || strcmp(construct->closing, "do") == 0)
		return add_flaw(reader, "belongs to no construct");
	if (construct->has_branches || strcmp(construct->closing, "select") != 0)
		add_jump(reader, construct->after);
	struct statement *branch =
		add(reader, STATEMENT_READ, test ? test + 1 : "", test ? after_brackets(test) - 1 : NULL);
	add_way(construct->head, branch);
	construct->has_branches = true;
	construct->is_exhaustive |= is_sure;
	construct->head = branch;
}

static void jump_to_label(struct body_reader *reader, struct statement *from, const struct expression *label)
{
	if (label->kind == EXPRESSION_INTEGER)
		vec_push(&reader->jumps, (struct jump){ from, label->value });
	else
		add_flaw(reader, "has an assigned GO TO");
}

static void read_labels(struct body_reader *reader, const char *text, const char *end, bool may_go_on)
{
	struct statement *jump = add(reader, STATEMENT_READ, text, end);
	jump->is_dead_end = !may_go_on;
	if (!jump->values)
		add_flaw(reader, "was not understood");
	each_item(label, jump->values)
		jump_to_label(reader, jump, label);
}

static void read_goto(struct body_reader *reader, const char *rest)
{
	const char *choice = after_brackets(rest);
	if (choice)
		add(reader, STATEMENT_READ, choice + (*choice == ','), NULL);
	read_labels(reader, rest + (choice != NULL), choice ? choice - 1 : NULL, choice);
}

static void read_exit(struct body_reader *reader, const char *name, bool is_cycle)
{
	for (size_t at = reader->open.count; at-- > 0;) {
		const struct construct *construct = &reader->open.items[at];
		bool is_loop = strcmp(construct->closing, "do") == 0;
		if (*name ? strcmp(construct->name, name) == 0 : is_loop)
			return add_jump(reader,
			                is_cycle && is_loop ? construct->head->end : construct->after);
	}
	add_flaw(reader, "belongs to no construct");
}

static struct statement *add_change(struct body_reader *reader, const char *text, const char *end)
{
	struct statement *change = add(reader, STATEMENT_CHANGE, text, end);
	change->targets = change->values;
	change->values = NULL;
	return change;
}

/** A format or a number of a unit is only read; a unit that is a variable may be a string that is written. */
static void read_control(struct body_reader *reader, const char *text, const char *end, bool is_query)
{
	struct scope *scope = reader->scope;
	for (const char *stop; text < end; text = stop + 1) {
		stop = find_outside_brackets(text, ",)");
		struct statement *part = add(reader, STATEMENT_READ, text, stop);
		const struct expression *item = part->values, *root = item ? expression_root(item) : NULL;
		const char *keyword = item && item->keyword ? item->keyword : "unit";
		if (item && is_among(keyword, " err end eor "))
			jump_to_label(reader, part, item);
		else if (root && (strcmp(keyword, "unit") == 0
		                          ? entity_type(scope_find(scope, root->name)).class != CLASS_INTEGER
		                          : is_query || is_among(keyword, " iostat iomsg size newunit id ")))
			part->kind = STATEMENT_CHANGE, part->targets = item;
	}
}

static bool read_transfer(struct body_reader *reader, const char *text)
{
	static const char *const words[] = { "read",    "write",  "print",     "open",    "close",
		                             "inquire", "rewind", "backspace", "endfile", "flush" };
	const char *rest = NULL;
	for (size_t at = 0; !rest && at < ARRAY_LENGTH(words); at++)
		rest = after_word(text, words[at]);
	if (!rest)
		return false;
	const char *list = after_word(text, "print") ? NULL : after_brackets(rest);
	if (list)
		read_control(reader, rest + 1, list - 1, after_word(text, "inquire"));
	list = list ? list + (*list == ',') : rest;
	if (after_word(text, "read"))
		add_change(reader, list, NULL);
	else
		add(reader, STATEMENT_CHANGE, list, NULL);
	return true;
}

static void read_assignment(struct body_reader *reader, const char *text)
{
	const char *equals = find_outside_brackets(text, "=");
	bool points = equals[1] == '>';
	struct statement *statement =
		add(reader, points ? STATEMENT_CHANGE : STATEMENT_ASSIGN, equals + 1 + points, NULL);
	struct expression *target;
	if (!expression_parse(scope_arena(reader->scope), text, equals, &target) || !statement->values)
		statement->kind = STATEMENT_UNKNOWN;
	statement->targets = target;
	statement->moves_storage = points;
}

static void read_call(struct body_reader *reader, const char *text)
{
	struct statement *call = add(reader, STATEMENT_CALL, text, NULL);
	if (!call->values || !expression_root(call->values))
		call->kind = STATEMENT_UNKNOWN;
	if (strstr(text, ",*") || strstr(text, "(*"))
		add_flaw(reader, "has an alternate return");
}

/** An associate name acts as a pointer, and what it stands for as a target. */
static void open_association(struct body_reader *reader, const char *closing, const char *brackets)
{
	const struct statement *change = add_change(reader, brackets + 1, after_brackets(brackets) - 1);
	open_construct(reader, closing,
	               strcmp(closing, "select") == 0 ? add_empty(reader, STATEMENT_READ) : NULL);
	struct scope *inner = scope_new(reader->scope->file, SCOPE_BLOCK, reader->scope);
	each_item(item, change->targets) {
		const struct expression *root = expression_root(item);
		if (root)
			scope_find(reader->scope, root->name)->traits |= TRAIT_TARGET;
		if (item->keyword || root)
			scope_declare(inner, item->keyword ?: root->name)->traits =
				TRAIT_POINTER | TRAIT_ASSOCIATE;
	}
	if (change->kind == STATEMENT_UNKNOWN)
		add_flaw(reader, "was not understood");
	reader->scope = inner;
}

static void read_action(struct body_reader *reader, const char *text);

/** IF or WHERE, as a statement or a construct. */
static void read_conditional(struct body_reader *reader, const char *word, const char *test)
{
	const char *rest = after_brackets(test);
	struct statement *head = add(reader, STATEMENT_READ, test + 1, rest - 1);
	if (isdigit((unsigned char)*rest))
		return read_labels(reader, rest, NULL, false);
	open_construct(reader, word, head);
	if (!*rest || strcmp(rest, "then") == 0)
		return;
	size_t depth = reader->open.count;
	read_action(reader, rest);
	if (reader->open.count == depth)
		close_construct(reader);
	else
		add_flaw(reader, "was not understood");
}

/** The brackets after `word`, if they close. */
static const char *brackets_after(const char *text, const char *word)
{
	const char *rest = after_word(text, word);
	return rest && after_brackets(rest) ? rest : NULL;
}

static bool read_construct(struct body_reader *reader, const char *text)
{
	const char *rest;
	if ((rest = brackets_after(text, "if")) || (rest = brackets_after(text, "where"))) {
		read_conditional(reader, *text == 'i' ? "if" : "where", rest);
	} else if ((rest = brackets_after(text, "selectcase"))) {
		open_construct(reader, "select",
		               add(reader, STATEMENT_READ, rest + 1, after_brackets(rest) - 1));
	} else if ((rest = brackets_after(text, "elseif") ?: brackets_after(text, "elsewhere") ?: brackets_after(text, "case"))) {
		read_branch(reader, rest, false);
	} else if (after_word(text, "else") || after_word(text, "casedefault")) {
		read_branch(reader, NULL, true);
	} else if (after_word(text, "typeis(") || after_word(text, "classis(") ||
	           after_word(text, "classdefault")) {
		read_branch(reader, NULL, false);
	} else if ((rest = brackets_after(text, "associate")) ||
	           (rest = brackets_after(text, "selecttype"))) {
		open_association(reader, *text == 'a' ? "associate" : "select", rest);
	} else if (strcmp(text, "block") == 0) {
		open_construct(reader, "block", NULL);
		reader->scope = scope_new(reader->scope->file, SCOPE_BLOCK, reader->scope);
	} else if ((rest = brackets_after(text, "forall")) && !*after_brackets(rest)) {
		open_construct(reader, "forall", add_empty(reader, STATEMENT_UNKNOWN));
	} else if ((rest = after_word(text, "end")) && !after_word(rest, "file")) {
		if (!reader->open.count || !after_word(rest, vec_last(&reader->open).closing))
			add_flaw(reader, "ends no construct");
		else if (!vec_last(&reader->open).label)
			close_construct(reader);
	} else {
		return false;
	}
	return true;
}

static void read_action(struct body_reader *reader, const char *text)
{
	const char *rest;
	if (reader->procedure->flaw)
		return;
	if (is_assignment(text)) {
		read_assignment(reader, text);
	} else if ((rest = after_word(text, "call"))) {
		read_call(reader, rest);
	} else if ((rest = after_word(text, "goto"))) {
		read_goto(reader, rest);
	} else if ((rest = after_word(text, "exit") ?: after_word(text, "cycle"))) {
		read_exit(reader, rest, *text == 'c');
	} else if (after_word(text, "return")) {
		add_jump(reader, reader->exit);
	} else if ((rest = after_word(text, "stop") ?: after_word(text, "errorstop"))) {
		add(reader, *text == 's' ? STATEMENT_STOP : STATEMENT_CHANGE, rest, NULL)->is_dead_end = true;
	} else if ((rest = brackets_after(text, "allocate") ?: brackets_after(text, "deallocate") ?: brackets_after(text, "nullify"))) {
		add_change(reader, strstr(rest, "::") ? strstr(rest, "::") + 2 : rest + 1,
		           rest + strlen(rest) - 1)
			->moves_storage = true;
	} else if (after_word(text, "entry")) {
		add_flaw(reader, "is an ENTRY statement");
	} else if (strcmp(text, "continue") != 0 && !after_word(text, "format(") &&
	           !read_construct(reader, text) && !read_transfer(reader, text)) {
		add_empty(reader, STATEMENT_UNKNOWN);
		// It could declare, open or jump.
		if (!after_word(text, "forall(") && !after_word(text, "pause"))
			add_flaw(reader, "was not understood");
	}
}

struct body_reader *body_begin(struct scope *procedure)
{
	struct body_reader *reader = ph_new(struct body_reader);
	reader->procedure = reader->scope = procedure;
	reader->exit = new_statement(reader);
	return reader;
}

struct scope *body_scope(const struct body_reader *reader)
{
	return reader->scope;
}

static void note_label(struct body_reader *reader)
{
	if (reader->source->label)
		u64_map_put(&reader->labels, reader->source->label, add_empty(reader, STATEMENT_READ));
}

void body_add(struct body_reader *reader, const struct statement_text *source, bool is_included)
{
	uint32_t label;
	const char *control = after_do(source->text, &label);
	reader->source = source;
	reader->is_included = is_included;
	if (!is_included && !reader->procedure->first_line)
		reader->procedure->first_line = source->line;
	note_label(reader);
	if (*source->text == '#' || *source->text == '$')
		add_empty(reader, STATEMENT_DIRECTIVE);
	else if (control && !reader->procedure->flaw)
		read_do(reader, control, label);
	else
		read_action(reader, after_construct_name(source->text));
	while (source->label && reader->open.count && vec_last(&reader->open).label == source->label)
		close_construct(reader);
}

void body_end(struct body_reader *reader, const struct statement_text *source)
{
	reader->source = source;
	if (reader->open.count)
		add_flaw(reader, "ends the procedure inside a construct");
	while (reader->open.count)
		close_construct(reader);
	note_label(reader);
	place(reader, reader->exit)->is_dead_end = true;
	vec_each(jump, &reader->jumps) {
		struct statement *target = u64_map_get(&reader->labels, jump->label);
		if (target)
			add_way(jump->from, target);
		else
			add_flaw(reader, "ends a procedure that lacks a label");
	}
	arena_adopt(scope_arena(reader->procedure), reader->procedure->statements.items);
	u64_map_free(&reader->labels, NULL);
	vec_free(&reader->open);
	vec_free(&reader->jumps);
	free(reader);
}
