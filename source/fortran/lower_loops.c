// DO loops and their kin, and what keeps `!$omp parallel do` from taking one.
#include "source/fortran/lower.h"

static struct node *block_new(struct instance *in)
{
	return lower_node(in, NODE_BLOCK, TYPE_NONE);
}

static struct node *loop_new(struct instance *in, enum loop_kind kind, struct node *init, struct node *test,
                             struct node *step)
{
	struct node *loop = lower_node(in, NODE_LOOP, TYPE_NONE);
	loop->op = kind;
	struct node *const parts[] = { init, test, step, NULL };
	for (size_t at = 0; at < ARRAY_LENGTH(parts); at++)
		node_add(loop, parts[at] ?: block_new(in));
	return loop;
}

struct control {
	struct node *first, *last, *step; // the step may be NULL
	const struct expression *name;    // of the counter, or NULL if the loop declares it
	struct variable *variable;
};

static struct node *lower_counter(struct instance *in, const struct control *control)
{
	return control->name ? lower_object(in, control->name, &(struct reference){ 0 })
	                     : lower_variable(in, control->variable);
}

static struct node *counted_loop(struct instance *in, struct control control)
{
	control.step = control.step ?: lower_integer(in, 1);
	// With a step that varies, it takes the same values in some order, between ends that may be either's.
	if (control.step->kind != NODE_INTEGER && control.first && control.last) {
		control.first = lower_opaque(in, control.first->type, control.first);
		control.last = lower_opaque(in, control.last->type, control.last);
		control.step = node_add(lower_call_node(in, CALL_LIBRARY, "abs", TYPE_INDEX), control.step);
	}
	struct node *target = control.name ? lower_counter(in, &control) : NULL;
	struct node *init = target ? make_assignment(target, OP_ASSIGN, target, control.first)
	                           : lower_declaration(in, control.variable, control.first);
	struct node *test = make_binary(init, control.step->value < 0 ? OP_AT_LEAST : OP_AT_MOST,
	                                lower_counter(in, &control), control.last);
	test->type = TYPE_LOGICAL;
	target = lower_counter(in, &control);
	return loop_new(in, control.name ? LOOP_FOR : LOOP_RANGE, init, test,
	                make_assignment(target, OP_ADD, target, control.step));
}

struct node *lower_index_loop(struct instance *in, struct variable *counter, struct node *first,
                              struct node *last, struct node *step)
{
	return counted_loop(in, (struct control){ first, last, step, .variable = counter });
}

static struct node *loop_over(struct instance *in, const char *name, bool has_own_counter,
                              const struct expression *first, const struct expression *last,
                              const struct expression *step)
{
	struct control control = { .first = lower_value(in, first) };
	control.last = lower_value(in, last);
	control.step = lower_value(in, step);
	if (control.last && !control.last->spelling.bytes)
		control.last->spelling = (struct text){ last->text, last->length };
	if (has_own_counter) {
		control.variable = synthetic_variable(in, name, TYPE_INDEX);
		vec_push(&in->bindings, (struct binding){ scope_find(in->scope, name), control.variable });
	} else {
		struct expression counter = { EXPRESSION_NAME, name, .text = name, .length = strlen(name) };
		control.name = arena_copy(scope_arena(in->scope), &counter, sizeof(counter));
	}
	return counted_loop(in, control);
}

struct node *lower_implied_do(struct instance *in, const struct expression *list, bool has_own_counter,
                              const struct expression **control_ret)
{
	each_item(item, list->items)
		if (item->keyword && item->next) {
			*control_ret = item;
			return loop_over(in, item->keyword, has_own_counter, item, item->next,
			                 item->next->next);
		}
	return NULL;
}

void lower_concurrent(struct instance *in, struct construct *construct, const char *brackets)
{
	const char *end = after_brackets(brackets), *type_end = find_outside_brackets(brackets + 1, ":)");
	each_item(item, lower_parse(in, after_word(type_end, "::") ?: brackets + 1, end ? end - 1 : NULL)) {
		if (item->keyword && item->kind == EXPRESSION_RANGE && item->left && item->right) {
			struct node *loop =
				loop_over(in, item->keyword, true, item->left, item->right, item->stride);
			node_add(in->block, loop);
			in->block = kid(loop, LOOP_BODY);
		} else {
			in->block = lower_guard(in, in->block, lower_value(in, item));
		}
	}
	construct->is_concurrent = true;
}

void lower_obstacle(struct instance *in, const struct entity *shared, const char *obstacle)
{
	vec_each(construct, &in->open)
		if (construct->loop && !construct->loop->flaw &&
		    !(shared && shared->scope->kind == SCOPE_BLOCK && !(shared->traits & TRAIT_SAVED) &&
		      scope_find(construct->opening->scope, shared->name) != shared))
			construct->loop->flaw = obstacle;
}

static const char *obstacle_in_place(const struct instance *in, uint32_t label)
{
	const struct statement *statement = in->statement;
	const char *previous = statement > in->procedure->statements.items ? statement[-1].source->text : "";
	if (in->procedure->is_pure)
		return OBSTACLE_IS_PURE;
	if (statement->source->shares_line)
		return "it does not begin its line";
	if (label && in->open.count && vec_last(&in->open).label == label)
		return "it shares its last statement with the loop around it";
	if (in->procedure->file->has_thread_private)
		return "its file has THREADPRIVATE variables";
	vec_each(construct, &in->open)
		if (construct->is_concurrent)
			return "it is inside DO CONCURRENT";
	return after_word(previous, "$omp") && !after_word(previous, "$ompend")
	               ? "it has an OpenMP directive already"
	               : NULL;
}

static void open_counted(struct instance *in, struct construct *construct, const char *control)
{
	const char *equals = after_name(control),
		   *name = name_between(scope_arena(in->scope), control, equals);
	const struct expression *first = lower_parse(in, equals + 1, NULL);
	if (!first || !first->next || !*name)
		return lower_flaw(in, "was not understood");
	construct->counter = scope_find(in->scope, name);
	construct->loop = loop_over(in, name, false, first, first->next, first->next->next);
	if (construct->counter->traits & TRAIT_UNSEEN)
		construct->loop->error = keep_format("%s may be declared in a module or included file that "
		                                     "was not found; give its folder with -cflags",
		                                     name);
}

void lower_do(struct instance *in, const char *control, uint32_t label)
{
	const char *obstacle = obstacle_in_place(in, label), *brackets = after_word(control, "concurrent");
	struct construct *construct = construct_open(in, "do");
	bool is_counted = *after_name(control) == '=';
	construct->label = label;
	construct->loop = loop_new(in, LOOP_WHILE, NULL, NULL, NULL);
	if (is_counted) {
		open_counted(in, construct, control);
	} else if (brackets) {
		construct->loop->op = LOOP_DO; // a frame for its loops, which runs once
		construct->loop->error = "it is DO CONCURRENT";
		construct->loop->kids.items[LOOP_TEST] = lower_integer(in, 0);
		kid(construct->loop, LOOP_TEST)->parent = construct->loop;
	} else if (*control) {
		construct->loop =
			loop_new(in, LOOP_WHILE, NULL,
		                 lower_value(in, lower_parse(in, control + strlen("while"), NULL)), NULL);
	}
	construct->loop->flaw = obstacle;
	in->block = kid(construct->loop, LOOP_BODY);
	if (in->statement->source == in->statement->place)
		vec_push(&in->function.loops, construct->loop);
	if (brackets && !is_counted) {
		lower_concurrent(in, construct, brackets);
		if (*(after_brackets(brackets) ?: "?"))
			lower_unread(in, "was not understood");
	}
}

/** Whether the procedure's own text has changed this scalar since. Uses are listed in the order of the text.
 */
static bool is_changed_since(const struct node *node, const void *context)
{
	(void)context;
	if (node->kind != NODE_VARIABLE || !type_is_arithmetic(&node->type) || node->variable->is_synthetic)
		return false;
	for (struct node **use = &vec_last(&node->variable->uses); *use != node; use--)
		if ((*use)->function == node->function && use_may_change(*use))
			return true;
	return false;
}

/** The bound and step are evaluated once. That only needs saying if the body changes their variables. */
static void evaluate_before(struct instance *in, struct construct *construct, struct node *parent)
{
	struct node *value = kid(parent, 1), *changed = node_find(value, is_changed_since, NULL);
	if (!changed)
		return;
	struct variable *copy = synthetic_variable(in, "a bound", value->type);
	struct node *declaration = lower_declaration(in, copy, value);
	declaration->span = value->span;
	node_add(construct->outer, declaration);
	parent->kids.count--;
	node_add(parent, make_variable(value, copy));
	construct->loop->flaw = keep_format("it changes %s, which its bounds use", changed->variable->name);
}

void lower_loop_end(struct instance *in, struct construct *construct)
{
	struct node *loop = construct->loop;
	if (construct->counter) {
		evaluate_before(in, construct, kid(loop, LOOP_TEST));
		evaluate_before(in, construct, kid(loop, LOOP_STEP));
	}
	node_add(in->block, construct->cycle);
	loop->span.end = kid(loop, LOOP_BODY)->span.end = in->span.end;
	node_add(construct->outer, loop);
}
