// How a clause, or a local variable that stands in, can take each thing that the loop writes.
#include "source/facts/edit.h"
#include "source/facts/folds.h"

static struct type innermost_type(struct type type)
{
	while (type.class == TYPE_ARRAY)
		type = type_target(&type);
	return type;
}

static int by_begin(const void *left, const void *right)
{
	const struct text_range *a = left, *b = right;
	return (a->begin > b->begin) - (a->begin < b->begin);
}

bool has_conditional_text(const struct node *loop)
{
	struct text line;
	for (size_t at = 0; text_next_directive(span_text(&loop->span), &at, &line);)
		if (!text_take(&line, "pragma"))
			return true;
	return false;
}

// A macro may use its argument twice. Frees the nodes.
static void set_mentions(const struct study *study, node_list *nodes, struct edit_object *object)
{
	bool are_found = !has_conditional_text(study->loop);
	vec_each(node, nodes) {
		are_found = are_found && (*node)->function == study->loop->function &&
		            span_holds(&study->loop->span, &(*node)->span) && is_spelled_out(*node);
		vec_push(&object->mentions, node_range(*node));
	}
	vec_sort(&object->mentions, by_begin);
	size_t kept = 0;
	vec_each(mention, &object->mentions)
		if (!kept || mention->begin != object->mentions.items[kept - 1].begin)
			object->mentions.items[kept++] = *mention;
	object->mentions.count = are_found ? kept : 0;
	vec_free(nodes);
}

static node_list uses_in(const struct node *loop, const struct variable *variable)
{
	node_list uses = { 0 };
	vec_each(use, &variable->uses)
		if (span_holds(&loop->span, &(*use)->span) &&
		    ((*use)->function != loop->function || node_is_within(*use, loop)))
			vec_push(&uses, *use);
	return uses;
}

static bool is_declared_within(const struct variable *variable, const struct node *loop)
{
	return variable->is_synthetic || node_is_within(variable->declaration, loop);
}

// A callee or a default argument that names the variable would miss a thread's copy.
// So does a template's text under clang, which leaves a global of a reduction clause shared there.
static bool is_nameable(const struct study *study, const struct variable *variable)
{
	bool has_no_reduction = variable->is_static && variable->owner != study->loop->function &&
	                        is_in_template(study->loop->function);
	vec_each(touch, &study->touches)
		if (path_variable(&(*touch)->path) == variable &&
		    ((has_no_reduction && (*touch)->fold) || (*touch)->path.mention.frame != &study->own ||
		     !span_holds(&study->loop->span, &(*touch)->path.mention.node->span)))
			return false;
	return !variable->is_member && !variable->is_reference && !variable->is_thread_local &&
	       (innermost_type(variable->type).class != TYPE_CLASS || variable->is_plain_value) &&
	       !is_declared_within(variable, study->loop);
}

static uint32_t hazards_of_type(const struct node *loop, const struct type *type)
{
	struct type element = innermost_type(*type);
	return hazard_if(!type->size, OBJECT_UNKNOWN_SIZE) |
	       hazard_if(!type_is_arithmetic(&element), OBJECT_NOT_NUMBERS) |
	       hazard_if(type_is_arithmetic(&element) &&
	                         (element.size > sizeof(long) || *type_library_name(&element)) &&
	                         !is_in_fortran(loop),
	                 OBJECT_WIDE);
}

static bool may_have_value(const struct node *loop, const struct variable *variable)
{
	const struct node *declaration = variable->declaration, *outermost = loop;
	if (variable->is_static || !declaration || declaration->kids.count ||
	    variable->owner != loop->function || loop->function->labels.count)
		return true;
	for (const struct node *outer = loop; outer && !node_is_within(declaration, outer);
	     outer = outer->parent)
		outermost = outer->kind == NODE_LOOP ? outer : outermost;
	vec_each(use, &variable->uses)
		if (use_may_change(*use) && (*use)->span.begin < outermost->span.end &&
		    (outermost != loop || !node_is_within(*use, loop)))
			return true;
	return false;
}

static void describe_variable(const struct study *study, const struct variable *variable,
                              struct edit_object *object)
{
	object->size = variable->type.size;
	object->hazards |= hazard_if(may_have_value(study->loop, variable), OBJECT_HAS_VALUE) |
	                   hazard_if(!is_nameable(study, variable), OBJECT_UNNAMEABLE) |
	                   hazard_if(variable->is_unassignable, OBJECT_UNASSIGNABLE) |
	                   hazard_if(variable->type.class >= TYPE_ARRAY, OBJECT_COMPOUND) |
	                   hazards_of_type(study->loop, &variable->type);
	if (variable->is_allocatable)
		object->hazards &= ~OBJECT_UNKNOWN_SIZE;
	vec_each(touch, &study->touches)
		if (path_variable(&(*touch)->path) == variable && !path_depth(&(*touch)->path) &&
		    !(*touch)->fold)
			object->hazards |= OBJECT_NOT_ONLY_FOLDED;
}

static void describe_array(const struct study *study, const struct variable *array,
                           struct edit_object *object)
{
	node_list uses = uses_in(study->loop, array);
	vec_each(use, &uses)
		object->hazards |= hazard_if((*use)->parent->kind != NODE_ELEMENT, OBJECT_USED_WHOLE);
	object->hazards |= hazard_if(type_target(&array->type).class >= TYPE_ARRAY, OBJECT_OF_COMPOUNDS);
	object->type = is_in_fortran(study->loop) ? fortran_declaration(array)
	                                          : keep_format("__typeof__(%s[0])", object->name);
	set_mentions(study, &uses, object);
}

static bool differs_before_loop(const struct node *node, const void *context)
{
	const struct study *study = context;
	if (!node->variable || node->variable->type.class >= TYPE_ARRAY || node->fold)
		return node->variable && is_declared_within(node->variable, study->loop);
	vec_each(write, &study->writes)
		if (path_variable(&(*write)->path) == node->variable && !path_depth(&(*write)->path))
			return true;
	return is_declared_within(node->variable, study->loop);
}

static bool may_lead_astray(const struct node *node, const void *unused)
{
	(void)unused;
	if (node->kind != NODE_POINTEE)
		return node->kind == NODE_ELEMENT && (node->is_owned || kid(node, 1)->kind != NODE_INTEGER);
	const struct variable *pointer = kid(node, 0)->variable;
	return !pointer || is_in_fortran(node) ||
	       !(pointer->is_reference || pointer == node->function->self) ||
	       !node_is_integer(kid(node, 1), 0);
}

static bool is_sure(const struct study *study, const struct touch *touch)
{
	for (const struct node *node = touch->at.node->parent; node != study->loop; node = node->parent)
		if (node->kind == NODE_LOOP && !header_surely_enters(node))
			return false;
	return !is_guarded(touch->at);
}

// The touches of the one number that all writes of that name go to; none if there is no such.
static touch_list touches_of_fixed(struct study *study, const struct touch *first, const char *name)
{
	touch_list touches = { 0 };
	struct node *node = first->at.node;
	bool is_fixed = path_variable(&first->path) && !first->at.frame->caller && !first->is_by_argument &&
	                type_is_arithmetic(&node->type) && !node->is_bit_field &&
	                touch_is_fixed(study, first) && !has_effects(node) &&
	                !node_find(node, differs_before_loop, study);
	vec_each(each, &study->touches) {
		struct touch *touch = *each;
		if (!touch->at.frame->caller && nodes_are_equal(touch->at.node, node))
			vec_push(&touches, touch);
		else if (is_fixed && (touch->is_write || touch->fold) &&
		         paths_may_meet(&touch->path, &first->path))
			is_fixed = strcmp(touch_name(touch), name) != 0;
	}
	if (!is_fixed)
		vec_free(&touches);
	return touches;
}

static void describe_fixed(struct study *study, const touch_list *touches, struct edit_object *object)
{
	struct node *node = touches->items[0]->at.node;
	node_list mentions = { 0 };
	bool is_used = false;
	vec_each(touch, touches) {
		vec_push(&mentions, (*touch)->at.node);
		object->hazards |= hazard_if(!(*touch)->fold, OBJECT_NOT_ONLY_FOLDED);
		is_used |= is_sure(study, *touch);
	}
	// A lambda that the study did not follow may name it too.
	node_list uses = uses_in(study->loop, path_variable(&touches->items[0]->path));
	vec_each(use, &uses)
		if ((*use)->function != study->loop->function)
			vec_push(&mentions, *use);
	vec_free(&uses);
	set_mentions(study, &mentions, object);
	// PRESENT takes only the dummy argument itself.
	const struct variable *root = path_variable(&touches->items[0]->path);
	if (root->is_dummy && root->is_reference &&
	    strcasestr(node_spelling(&(struct node){ .span = study->loop->span }), "present"))
		object->mentions.count = 0;
	object->spelling = is_spelled_out(node) ? node_spelling(node) : NULL;
	object->type = object->spelling ? type_text(node, object->spelling) : NULL;
	object->hazards |= hazards_of_type(study->loop, &node->type);
	if (node_find(node, may_lead_astray, NULL))
		object->hazards |= OBJECT_MAY_NOT_BE | hazard_if(!is_used, OBJECT_SELDOM_USED);
	if (node->type.class == TYPE_FLOATING)
		describe_float_fold(study, touches, object);
}

static bool is_in_range(const struct node *node, struct text_range range)
{
	return node->span.begin >= range.begin && node->span.begin < range.end;
}

// A name stands for the variable itself if no pointer, field or container leads on from that.
static bool names_variable(const struct touch *write, const char *name)
{
	const struct variable *variable = path_variable(&write->path);
	const char *last = strrchr(name, ':');
	return write->path.root == ROOT_OUTER && !path_depth(&write->path) &&
	       strcmp(last ? last + 1 : name, write->path.mention.node->name ?: variable->name) == 0;
}

static void add_object(struct study *study, const struct touch *write, const char *name,
                       struct edit_facts *facts)
{
	struct edit_object *object = (struct edit_object *)edit_object_named(facts, name);
	const struct variable *variable = path_variable(&write->path);
	bool is_outside = !is_in_range(write->site, facts->folding);
	if (object) {
		object->hazards |= hazard_if(is_outside, OBJECT_OUTSIDE_FOLDING);
		return;
	}
	object = vec_push(&facts->objects,
	                  (struct edit_object){ .name = name,
	                                        .hazards = hazard_if(is_outside, OBJECT_OUTSIDE_FOLDING) });
	touch_list touches = touches_of_fixed(study, write, touch_name(write));
	if (names_variable(write, name))
		describe_variable(study, variable, object);
	else
		object->hazards |= OBJECT_UNNAMEABLE;
	if (touches.count && strcmp(name, touch_name(write)) == 0)
		describe_fixed(study, &touches, object);
	else if (names_variable(write, name) && variable->type.class == TYPE_ARRAY)
		describe_array(study, variable, object);
	vec_free(&touches);
}

static void add_bindings(const struct study *study, const struct node *node, struct edit_facts *facts)
{
	const struct variable *variable = node->kind == NODE_VARIABLE ? node->variable : NULL;
	vec_each(child, &node->kids)
		add_bindings(study, *child, facts);
	if (!variable || !variable->is_binding || variable->is_static ||
	    is_declared_within(variable, study->loop))
		return;
	struct edit_object *object = (struct edit_object *)edit_object_named(facts, variable->name);
	if (object && object->hazards & OBJECT_BINDING)
		return;
	object = object ?: vec_push(&facts->objects, (struct edit_object){ .name = variable->name });
	vec_free(&object->mentions);
	vec_free(&object->terms);
	*object =
		(struct edit_object){ .name = variable->name, .hazards = OBJECT_BINDING | OBJECT_UNNAMEABLE };
	node_list uses = uses_in(study->loop, variable);
	bool are_named = true;
	vec_each(use, &uses)
		are_named &= strcmp(node_spelling(*use), variable->name) == 0;
	set_mentions(study, &uses, object);
	object->mentions.count *= are_named;
}

void describe_objects(struct study *study, struct edit_facts *facts)
{
	vec_each(each, &study->writes) {
		const struct touch *write = *each;
		const struct variable *root = path_variable(&write->path);
		if (root && root->is_synthetic)
			continue;
		add_object(study, write, touch_name(write), facts);
		if (root && root->type.class >= TYPE_ARRAY &&
		    names_variable(write, name_of_root(&write->path)))
			add_object(study, write, name_of_root(&write->path), facts);
	}
	add_bindings(study, study->loop, facts);
}
