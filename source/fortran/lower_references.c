// Designators: variables, their elements, sections, components and substrings.
#include "source/fortran/lower.h"

struct entity *last_entity(struct scope *scope, const struct expression *designator)
{
	if (designator->kind == EXPRESSION_NAME)
		return scope_find(scope, designator->name);
	struct entity *outer = last_entity(scope, designator->left);
	return outer && designator->kind == EXPRESSION_COMPONENT ? entity_component(outer, designator->name)
	                                                         : outer;
}

bool is_function_call(struct scope *scope, const struct expression *expression)
{
	if (expression->kind != EXPRESSION_APPLY || expression->left->kind == EXPRESSION_APPLY)
		return false;
	each_item(item, expression->items)
		if (item->kind == EXPRESSION_RANGE)
			return false;
	const struct entity *entity = last_entity(scope, expression->left);
	return !entity || !(entity->rank || entity->traits & TRAIT_ASSOCIATE);
}

bool is_variable(struct scope *scope, const struct expression *expression)
{
	const struct expression *root = expression_root(expression);
	return root && !is_function_call(scope, expression) &&
	       !(scope_find(scope, root->name)->traits & (TRAIT_CONSTANT | TRAIT_PROCEDURE));
}

static struct node *index_sum(struct node *left, enum binary op, struct node *right)
{
	struct node *sum = make_binary(left, op, left, right);
	sum->type = TYPE_INDEX;
	return sum;
}

bool is_element(struct scope *scope, const struct expression *actual)
{
	each_item(item, actual->items)
		if (item->kind == EXPRESSION_RANGE)
			return false;
	return actual->kind == EXPRESSION_APPLY && is_variable(scope, actual);
}

struct node *lower_address(struct node *object, bool is_readonly, bool is_single)
{
	struct node *address = node_like(object, NODE_ADDRESS, object, NULL);
	address->type = (struct type){ .class = TYPE_POINTER, .size = sizeof(void *) };
	address->is_readonly = is_readonly;
	address->is_single = is_single;
	return address;
}

static struct node *pointee(struct node *pointer, struct node *subscript)
{
	struct node *node = node_like(pointer, NODE_POINTEE, pointer, subscript ?: make_integer(pointer, 0));
	node->type = type_target(&pointer->type);
	return node;
}

static bool is_made_of_dummies(const struct entity *array, const struct expression *bound)
{
	int64_t number;
	if (!bound || constant_value(array->scope, bound, &number))
		return true;
	bound = expression_without_brackets(bound);
	if (bound->kind == EXPRESSION_NAME)
		return (scope_find(array->scope, bound->name)->traits &
		        (TRAIT_DUMMY | TRAIT_POINTER | TRAIT_TARGET)) == TRAIT_DUMMY;
	return bound->kind == EXPRESSION_OPERATOR && is_made_of_dummies(array, bound->left) &&
	       is_made_of_dummies(array, bound->right);
}

/** NULL if its declaration does not say. It has the value that it had on entry. */
static struct node *declared_bound(struct instance *in, const struct entity *array, unsigned dimension,
                                   bool is_upper)
{
	int64_t number;
	if (constant_bound(array, dimension, is_upper, &number))
		return lower_integer(in, number);
	const struct expression *bound = declared_range(array, dimension);
	if (bound && bound->kind == EXPRESSION_RANGE)
		bound = is_upper ? bound->right : bound->left;
	if (!bound || array->scope != in->procedure || !is_made_of_dummies(array, bound))
		return NULL;
	struct scope *scope = in->scope;
	in->scope = array->scope;
	struct node *value = lower_value(in, bound);
	in->scope = scope;
	return *vec_push(&in->declared_bounds, node_like(value, NODE_CAST, value, NULL));
}

static bool may_change(struct variable *dummy)
{
	if (dummy->is_reference)
		return variable_may_write(dummy);
	vec_each(use, &dummy->uses)
		if (use_may_change(*use))
			return true;
	return false;
}

static bool is_among(const struct node *node, const void *variables)
{
	return u64_map_get(variables, (uintptr_t)node->variable);
}

void lower_check_bounds(struct instance *in)
{
	struct u64_map changed = { 0 };
	vec_each(parameter, &in->function.parameters)
		if (in->declared_bounds.count && may_change(*parameter))
			u64_map_put(&changed, (uintptr_t)*parameter, *parameter);
	vec_each(bound, &in->declared_bounds)
		if (node_find(*bound, is_among, &changed))
			(*bound)->kind = NODE_OTHER;
	u64_map_free(&changed, NULL);
	vec_free(&in->declared_bounds);
}

/** Whether lowering it again for each of its bounds is cheap and changes nothing. */
static bool has_plain_subscripts(struct scope *scope, const struct expression *designator)
{
	for (; designator->kind != EXPRESSION_NAME; designator = designator->left) {
		const struct entity *entity =
			designator->kind == EXPRESSION_COMPONENT && designator->left->kind != EXPRESSION_APPLY
				? last_entity(scope, designator->left)
				: NULL;
		if (entity && entity->rank)
			return false;
		each_item(item, designator->items)
			if (memchr(item->text, '(', item->length) || item->kind == EXPRESSION_RANGE)
				return false;
	}
	return true;
}

struct node *lower_bound(struct instance *in, const struct expression *name, unsigned dimension,
                         bool is_upper)
{
	const struct entity *array = last_entity(in->scope, name);
	struct node *bound = array ? declared_bound(in, array, dimension, is_upper) : NULL, *shape;
	if (bound)
		return bound;
	if (is_upper && name->kind == EXPRESSION_NAME && is_assumed_shape(array)) {
		bound = index_sum(lower_bound(in, name, dimension, false), OP_SUBTRACT, lower_integer(in, 1));
		return index_sum(bound, OP_ADD, lower_variable(in, extent_of(in, array, dimension)));
	}
	if (name->kind == EXPRESSION_NAME) {
		shape = lower_variable(in, shape_of(in, array));
	} else if (array && has_plain_subscripts(in->scope, name)) {
		shape = lower_object(in, name, &(struct reference){ .extent = EXTENT_ITSELF });
		shape = make_notional_member(shape, shape, TYPE_INTEGER);
	} else {
		return lower_opaque(in, TYPE_INDEX, NULL);
	}
	bound = lower_call_node(in, CALL_LIBRARY, is_upper ? "ubound" : "lbound", TYPE_INDEX);
	return node_add(node_add(bound, shape), lower_integer(in, dimension));
}

struct node *lower_over(const struct reference *reference, struct node *statement)
{
	if (!reference->loops)
		return statement;
	node_add(reference->body, statement);
	return reference->loops;
}

/** `range` is NULL for all of the dimension. `name` is NULL for a substring. */
static struct node *range_end(struct instance *in, const struct expression *name, unsigned dimension,
                              const struct expression *range, bool is_upper)
{
	const struct expression *end = !range ? NULL : is_upper ? range->right : range->left;
	if (end)
		return lower_value(in, end);
	return name       ? lower_bound(in, name, dimension, is_upper)
	       : is_upper ? lower_opaque(in, TYPE_INDEX, NULL)
	                  : lower_integer(in, 1);
}

struct node *lower_extent(struct instance *in, const struct expression *name, unsigned dimension,
                          const struct expression *range)
{
	struct node *last = range_end(in, name, dimension, range, true);
	return index_sum(index_sum(last, OP_SUBTRACT, range_end(in, name, dimension, range, false)), OP_ADD,
	                 lower_integer(in, 1));
}

static struct node *lower_range(struct instance *in, const struct expression *name, unsigned dimension,
                                const struct expression *range, struct reference *reference)
{
	unsigned at = reference->count++;
	struct variable *counter = reference->twin ? reference->twin->counters[at % MOST_RANK]
	                                           : synthetic_variable(in, "a subscript", TYPE_INDEX);
	reference->counters[at % MOST_RANK] = counter;
	if (!reference->twin) {
		struct node *first = range_end(in, name, dimension, range, false);
		struct node *last = range_end(in, name, dimension, range, true);
		struct node *loop =
			lower_index_loop(in, counter, first, last,
		                         range && range->stride ? lower_value(in, range->stride) : NULL);
		reference->loops = lower_over(reference, loop);
		reference->body = kid(loop, LOOP_BODY);
	}
	return lower_variable(in, counter);
}

static bool is_whole_range(const struct expression *item)
{
	return !item || (item->kind == EXPRESSION_RANGE && !item->left && !item->right && !item->stride);
}

static struct node *lower_name(struct instance *in, const struct expression *name,
                               struct reference *reference)
{
	const struct entity *entity = reference->entity = scope_find(in->scope, name->name);
	struct node *node = lower_variable(in, variable_of(in, entity));
	if (strcmp(name->name, entity->name) != 0)
		node->name = name->name;
	return node->variable->is_reference && entity->traits & (TRAIT_POINTER | TRAIT_ALLOCATABLE)
	               ? pointee(node, NULL)
	               : node;
}

/** A part of `object` about which nothing is known. It may be a pointer's target. */
static struct node *unknown_part(struct instance *in, struct node *object,
                                 const struct expression *designator, struct reference *reference)
{
	struct node *address = lower_address(object, !reference->is_target, true);
	const char *name = keep_format("%.*s", (int)designator->length, designator->text);
	struct node *part = node_add(lower_call_node(in, CALL_LIBRARY, name, address->type), address);
	reference->entity = NULL;
	return pointee(lower_items(in, part, designator->items), NULL);
}

static struct node *lower_part(struct instance *in, const struct expression *designator, bool is_last,
                               struct reference *reference);

static struct node *lower_component(struct instance *in, const struct expression *name,
                                    struct reference *reference)
{
	struct node *object = lower_part(in, name->left, false, reference);
	reference->entity = reference->entity ? entity_component(reference->entity, name->name) : NULL;
	if (!reference->entity && !type_details(&object->type)->is_complex)
		return unknown_part(in, object, name, reference);
	struct node *member = node_like(object, NODE_MEMBER, object, NULL);
	member->name = name->name;
	member->value = (intptr_t)reference->entity;
	member->type = reference->entity ? type_of_entity(reference->entity)
	                                 : type_of_value((struct value_type){
						   CLASS_REAL, object->type.size / 2, .is_guessed = true });
	return member;
}

static struct node *subscripted(struct instance *in, struct node *object, const struct expression *name,
                                const struct entity *array, struct node *subscript)
{
	if (object->type.class == TYPE_POINTER) {
		bool starts_at_bound =
			object->variable && object->variable->is_reference && object->variable->owner;
		if (starts_at_bound)
			subscript = index_sum(subscript, OP_SUBTRACT,
			                      lower_bound(in, name, array->rank - 1, false));
		return pointee(object, subscript);
	}
	struct node *element = node_like(object, NODE_ELEMENT, object, subscript);
	element->type = type_target(&object->type);
	element->is_owned = object->kind == NODE_MEMBER && array && array->traits & TRAIT_ALLOCATABLE;
	return element;
}

/** How many leading dimensions get no subscript. */
static unsigned spare_dimensions(const struct node *array, unsigned rank, const struct expression *items,
                                 const struct reference *reference)
{
	if (reference->extent != EXTENT_WHOLE)
		return reference->extent == EXTENT_ELEMENTS ? 0 : ph_min(reference->spare, rank - 1);
	unsigned spare = 0;
	for (; spare < rank && is_whole_range(items); items = items ? items->next : NULL)
		spare++;
	bool is_object = array->type.class == TYPE_ARRAY &&
	                 !(array->kind == NODE_MEMBER && reference->entity->traits & TRAIT_ALLOCATABLE);
	return ph_min(spare, rank - !is_object);
}

static struct node *lower_subscripts(struct instance *in, struct node *object, const struct expression *name,
                                     const struct expression *items, bool is_last,
                                     struct reference *reference)
{
	const struct entity *array = reference->entity;
	unsigned spare = is_last ? spare_dimensions(object, array->rank, items, reference) : 0;
	enum extent extent = is_last ? reference->extent : EXTENT_ELEMENTS;
	reference->rank += spare;
	for (unsigned dimension = array->rank; dimension-- > spare;) {
		const struct expression *item = items;
		for (unsigned at = 0; item && at < dimension; at++)
			item = item->next;
		bool ranges = !item || item->kind == EXPRESSION_RANGE;
		reference->rank += ranges;
		struct node *subscript = !ranges                   ? lower_value(in, item)
		                         : extent == EXTENT_ORIGIN ? lower_integer(in, 0)
		                         : extent == EXTENT_START
		                                 ? range_end(in, name, dimension, item, false)
		                                 : lower_range(in, name, dimension, item, reference);
		object = subscripted(in, object, name, array, subscript);
	}
	return object;
}

static bool is_substring(struct scope *scope, const struct expression *designator)
{
	if (designator->kind != EXPRESSION_APPLY || items_count(designator->items) != 1 ||
	    designator->items->kind != EXPRESSION_RANGE)
		return false;
	const struct entity *entity = last_entity(scope, designator);
	return entity && entity_type(entity).class == CLASS_CHARACTER &&
	       (!entity->rank || designator->left->kind == EXPRESSION_APPLY);
}

static struct node *lower_part(struct instance *in, const struct expression *designator, bool is_last,
                               struct reference *reference)
{
	const struct expression *items = designator->items;
	const struct expression *name = designator->kind == EXPRESSION_APPLY ? designator->left : designator;
	if (is_substring(in->scope, designator)) {
		struct node *string = lower_part(in, name, false, reference);
		return subscripted(in, string, NULL, NULL, lower_range(in, NULL, 0, items, reference));
	}
	if (name->kind == EXPRESSION_APPLY)
		return unknown_part(in, lower_part(in, name, false, reference), designator, reference);
	struct node *object = name->kind == EXPRESSION_NAME ? lower_name(in, name, reference)
	                                                    : lower_component(in, name, reference);
	const struct entity *entity = reference->entity;
	if (is_last && reference->extent == EXTENT_ITSELF)
		return object->variable && object->variable->is_reference ? pointee(object, NULL) : object;
	bool is_pointer = object->type.class == TYPE_POINTER;
	if (entity && entity->rank && entity->rank <= MOST_RANK &&
	    (!items || items_count(items) == entity->rank))
		return lower_subscripts(in, object, name, items, is_last, reference);
	if (is_pointer) // to what may be an array, if its declaration is not known
		object =
			pointee(object, items || (entity && entity->rank) ? lower_opaque(in, TYPE_INDEX, NULL)
		                                                          : NULL);
	return items ? unknown_part(in, object, designator, reference) : object;
}

struct node *lower_object(struct instance *in, const struct expression *designator,
                          struct reference *reference)
{
	struct node *object = lower_part(in, designator, true, reference);
	object->spelling = (struct text){ designator->text, designator->length };
	return object;
}
