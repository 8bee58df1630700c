// Assignments, calls, input and output, and the statements that manage storage.
#include "source/fortran/lower.h"

static void add(struct instance *in, struct node *statement)
{
	node_add(in->block, statement);
}

static struct node *runtime_call(struct instance *in, const char *name)
{
	struct node *call = lower_call_node(in, CALL_UNKNOWN, name, TYPE_NONE);
	call->calls_library = true;
	return call;
}

void lower_unknown(struct instance *in, const char *what)
{
	lower_unread(in, what);
	for (const char *at = in->statement->source->text, *end; *at; at = ph_max(end, at + 1)) {
		end = after_name(at);
		if (end > at)
			add(in,
			    lower_variable(in, variable_of(in, scope_find(in->scope,
			                                                  name_between(scope_arena(in->scope),
			                                                               at, end)))));
	}
}

const struct expression *lower_parse(struct instance *in, const char *text, const char *end)
{
	struct expression *items;
	if (!expression_parse(scope_arena(in->scope), text, end, &items))
		lower_unknown(in, "was not understood");
	return items;
}

static bool is_masked(const struct instance *in)
{
	vec_each(construct, &in->open)
		if (construct->is_masked)
			return true;
	return false;
}

/** An integer cuts each partial result short, and a real loses an imaginary part, so neither makes a fold. */
static struct node *converted(struct instance *in, struct node *value, struct type type)
{
	bool is_lossy = type.class == TYPE_INTEGER
	                        ? value->type.class != TYPE_INTEGER
	                        : type_details(&value->type)->is_complex && !type_details(&type)->is_complex;
	return is_lossy ? lower_opaque(in, type, value) : value;
}

static bool may_be_array(const struct node *node, const void *context)
{
	(void)context;
	return node->kind == NODE_OTHER || node->kind == NODE_CALL;
}

static void reshape(struct instance *in, const struct entity *array)
{
	struct node *shape = lower_variable(in, shape_of(in, array));
	add(in, make_assignment(shape, OP_ASSIGN, shape, lower_opaque(in, TYPE_INDEX, NULL)));
}

/** It gives an allocatable the shape of its value. So what its loop asked of the old shape is a read of it.
 */
static void note_reallocation(struct instance *in, const struct entity *array)
{
	struct variable *shape = shape_of(in, array), *variable = variable_of(in, array);
	const struct node *loop = NULL;
	vec_each(construct, &in->open)
		loop = loop ?: construct->loop;
	for (size_t at = shape->uses.count; loop && !variable->is_reference && at--;) {
		struct node *use = shape->uses.items[at];
		if (use->function != &in->function)
			continue;
		if (use->span.begin < loop->span.begin || node_use(use) == USE_SET)
			break;
		if (node_is_within(use, loop) && !node_is_within(use, kid(loop, LOOP_INIT)))
			node_add(use->parent, make_variable(use, variable));
	}
	reshape(in, array);
}

static bool mentions_itself(const struct expression *value, const struct expression *target)
{
	return memmem(value->text, value->length, target->text, target->length) &&
	       expression_mentions(value, expression_root(target)->name);
}

static void lower_assignment(struct instance *in, const struct expression *target,
                             const struct expression *source)
{
	const struct entity *entity = last_entity(in->scope, target);
	const struct entity *given = is_variable(in->scope, source) ? last_entity(in->scope, source) : NULL;
	add(in, lower_finals(in, entity));
	if (in->scope->file->library->defines_assignment &&
	    (!entity || !entity_type(entity).class || entity_type(entity).class == CLASS_DERIVED ||
	     (given && entity_type(given).class == CLASS_DERIVED))) {
		struct node *call =
			lower_items(in, lower_call_node(in, CALL_UNKNOWN, ANY_CALLEE, TYPE_NONE), source);
		lower_loosely(in, call, target);
		return add(in, lower_binding(in, call, BINDING_ASSIGNMENT));
	}
	// Element by element where that may show a fold. Any other operand is read whole, before the first
	// store.
	bool is_elemental = mentions_itself(source, target) && !memchr(target->text, '\'', target->length);
	struct reference reference = { .extent = is_elemental ? EXTENT_ELEMENTS : EXTENT_WHOLE,
		                       .is_target = true };
	struct node *object = lower_object(in, target, &reference);
	struct node *value = lower_elemental(in, source, is_elemental ? target : NULL, &reference);
	bool reallocates = entity && entity->traits & TRAIT_ALLOCATABLE && target->kind == EXPRESSION_NAME &&
	                   reference.rank && !is_elemental && !is_masked(in) &&
	                   node_find(value, may_be_array, NULL);
	if (reference.rank > reference.count)
		value = lower_opaque(in, object->type, value);
	struct node *statement =
		make_assignment(object, OP_ASSIGN, object, converted(in, value, object->type));
	if (is_masked(in)) {
		struct node *block = lower_node(in, NODE_BLOCK, TYPE_NONE);
		node_add(lower_guard(in, block, NULL), statement);
		statement = block;
	}
	add(in, lower_over(&reference, statement));
	if (reallocates)
		note_reallocation(in, entity);
}

/** Gives the pointer or allocatable a new value: `source`, with the object's bounds as more operands. */
static void move_storage(struct instance *in, const struct expression *object, struct node *source)
{
	const struct expression *name = object->kind == EXPRESSION_APPLY ? object->left : object;
	struct reference reference = { .extent = EXTENT_ITSELF, .is_target = true };
	struct node *target = lower_object(in, name, &reference);
	source->type = target->type;
	add(in, lower_over(&reference, make_assignment(target, OP_ASSIGN, target,
	                                               lower_items(in, source, object->items))));
	if (name->kind != EXPRESSION_NAME)
		return;
	reshape(in, reference.entity);
	lower_obstacle(in, reference.entity,
	               keep_format("line %u allocates or repoints %s, which all threads would share",
	                           in->span.line, name->name));
}

static void lower_storage(struct instance *in, const char *word, const char *brackets)
{
	const char *type_end = find_outside_brackets(brackets + 1, ":)");
	each_item(item,
	          lower_parse(in, after_word(type_end, "::") ?: brackets + 1, after_brackets(brackets) - 1)) {
		struct node *call = lower_call_node(in, CALL_ALLOCATE, word, TYPE_NONE);
		if (item->keyword && strcmp(item->keyword, "errmsg") == 0) {
			lower_loosely(in, call, item);
			add(in, call);
		} else if (item->keyword && strcmp(item->keyword, "stat") == 0 && expression_root(item)) {
			struct node *status = lower_object(
				in, item, &(struct reference){ .extent = EXTENT_START, .is_target = true });
			add(in,
			    make_assignment(status, OP_ASSIGN, status, lower_opaque(in, status->type, NULL)));
		} else if (item->keyword || !expression_root(item)) {
			add(in, lower_value(in, item));
		} else {
			if (*word == 'd') { // it takes what an earlier statement left
				add(in,
				    lower_object(in, item, &(struct reference){ .extent = EXTENT_ITSELF }));
				add(in, lower_finals(in, last_entity(in->scope, item)));
			}
			move_storage(in, item, call);
		}
	}
}

static struct node *lower_target(struct instance *in, const struct expression *target)
{
	if (!is_variable(in->scope, target))
		return lower_value(in, target);
	struct reference reference = { .extent = EXTENT_START };
	struct node *object = lower_object(in, target, &reference);
	return lower_over(&reference, lower_opaque(in, TYPE_NONE, lower_address(object, false, false)));
}

static void lower_equals(struct instance *in, const char *text)
{
	const char *equals = find_outside_brackets(text, "=");
	bool points = equals[1] == '>';
	const struct expression *target = lower_parse(in, text, equals),
				*source = lower_parse(in, equals + 1 + points, NULL);
	if (!target || !source || !expression_root(target))
		lower_unread(in, "was not understood");
	else if (points)
		move_storage(in, target, lower_opaque(in, TYPE_NONE, lower_target(in, source)));
	else
		lower_assignment(in, target, source);
}

static struct node *lower_transfer_list(struct instance *in, const char *word, const struct expression *first,
                                        const struct expression *end)
{
	struct node *block = lower_node(in, NODE_BLOCK, TYPE_NONE);
	for (const struct expression *item = first; item != end; item = item->next) {
		const struct expression *control = NULL;
		struct node *loop = item->kind == EXPRESSION_LIST && *item->name == ')'
		                            ? lower_implied_do(in, item, false, &control)
		                            : NULL;
		struct node *call = runtime_call(in, word);
		if (loop)
			node_add(kid(loop, LOOP_BODY), lower_transfer_list(in, word, item->items, control));
		else if (strcmp(word, "read") == 0)
			lower_loosely(in, call, item);
		else
			node_add(call, lower_value(in, item));
		node_add(block, loop ?: call);
	}
	return block;
}

/** A format or a number of a unit is only read; a unit that is a variable may be a string that is written. */
static bool is_set_by(struct instance *in, const char *word, const struct expression *item, bool is_first)
{
	const char *keyword = item->keyword ?: is_first ? "unit" : "fmt";
	if (strcmp(keyword, "unit") != 0)
		return strcmp(word, "inquire") == 0 || is_listed(keyword, " iostat iomsg size newunit id ");
	const struct entity *unit = expression_root(item) ? last_entity(in->scope, item) : NULL;
	return !unit || entity_type(unit).class != CLASS_INTEGER;
}

static bool lower_transfer(struct instance *in, const char *text)
{
	static const char *const words[] = { "read",    "write",  "print",     "open",    "close",
		                             "inquire", "rewind", "backspace", "endfile", "flush" };
	size_t at = 0;
	while (at < ARRAY_LENGTH(words) && !after_word(text, words[at]))
		at++;
	if (at == ARRAY_LENGTH(words))
		return false;
	const char *word = words[at], *rest = after_word(text, word),
		   *list = *word == 'p' ? NULL : after_brackets(rest);
	const struct expression *controls = list ? lower_parse(in, rest + 1, list - 1) : NULL;
	struct node *call = runtime_call(in, word);
	add(in, call);
	each_item(item, controls)
		if (item->keyword && is_listed(item->keyword, " err end eor "))
			node_add(lower_guard(in, in->block, NULL), lower_goto(in, item));
		else if (is_set_by(in, word, item, item == controls))
			lower_loosely(in, call, item);
		else
			node_add(call, lower_value(in, item));
	node_add(call, lower_transfer_list(in, word,
	                                   lower_parse(in, list ? list + (*list == ',') : rest, NULL), NULL));
	return true;
}

static void lower_subroutine_call(struct instance *in, const char *text)
{
	in->subroutine = lower_parse(in, text, NULL);
	if (strstr(text, ",*") || strstr(text, "(*"))
		return lower_flaw(in, "has an alternate return");
	if (!in->subroutine || !expression_root(in->subroutine))
		return lower_unread(in, "was not understood");
	struct node *call = lower_call(in, in->subroutine);
	call->type = TYPE_NONE;
	add(in, call);
}

static void lower_stop(struct instance *in, const char *code, bool is_error)
{
	struct node *call = runtime_call(in, is_error ? "error stop" : "stop");
	call->never_returns = true;
	add(in, lower_items(in, call, lower_parse(in, code, NULL)));
	if (!is_error)
		lower_obstacle(in, NULL, keep_format("the STOP at line %u leaves it", in->span.line));
}

bool lower_action(struct instance *in, const char *text)
{
	const char *rest;
	if (is_assignment(text))
		lower_equals(in, text);
	else if ((rest = after_word(text, "call")))
		lower_subroutine_call(in, rest);
	else if ((rest = after_word(text, "stop") ?: after_word(text, "errorstop")))
		lower_stop(in, rest, *text == 'e');
	else if ((rest = brackets_after(text, "allocate") ?: brackets_after(text, "deallocate") ?: brackets_after(text, "nullify")))
		lower_storage(in, name_between(scope_arena(in->scope), text, rest), rest);
	else
		return lower_transfer(in, text);
	return true;
}
