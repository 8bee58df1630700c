// Calls. A dummy argument is bound to its actual where their elements are known to correspond. Otherwise the
// callee gets a temporary, and what it may do to the actual is said beside the call.
#include "source/fortran/lower.h"

struct passing {
	const struct expression *actual;
	const struct entity *dummy; // or NULL
	bool is_readonly;
	bool is_sequence; // an element stands for all from there on
};

/** An integer is declared, so that the callee's subscripts and bounds can take its value. */
static struct node *temporary(struct instance *in, struct node *value)
{
	if (!value || value->type.class != TYPE_INTEGER || value->kind == NODE_OTHER)
		return lower_address(lower_opaque(in, TYPE_NONE, value), true, true);
	struct variable *variable = synthetic_variable(in, "an argument", value->type);
	struct node *address = lower_address(lower_variable(in, variable), true, true);
	vec_push(&in->results, lower_declaration(in, variable, value));
	return address;
}

/** The standard forbids changing a DO variable while its loop runs, or a dummy argument with INTENT(IN). */
static bool cannot_change(const struct instance *in, const struct expression *actual)
{
	const struct entity *root = scope_find(in->scope, expression_root(actual)->name);
	vec_each(construct, &in->open)
		if (construct->counter == root)
			return true;
	vec_each(binding, &in->bindings)
		if (binding->entity == root)
			return true;
	return (root->traits & (TRAIT_IN | TRAIT_POINTER)) == TRAIT_IN &&
	       !memchr(actual->text, '%', actual->length);
}

static void pass_loosely(struct instance *in, struct node *call, const struct passing *passing)
{
	bool is_direct = call->op != CALL_VISIBLE;
	struct reference reference = { .extent = passing->is_readonly && !passing->is_sequence
		                                         ? EXTENT_ELEMENTS
		                                         : EXTENT_WHOLE,
		                       .is_target = !passing->is_readonly };
	struct node *object = lower_object(in, passing->actual, &reference);
	if (passing->is_readonly && !passing->is_sequence) {
		node_add(call, temporary(in, lower_opaque(in, TYPE_NONE, lower_over(&reference, object))));
		return;
	}
	struct node *address = lower_address(object, passing->is_readonly, !passing->is_sequence);
	if (is_direct && !reference.loops) {
		node_add(call, address);
		return;
	}
	struct node *effect = lower_call_node(in, is_direct ? call->op : CALL_LIBRARY, call->name, TYPE_NONE);
	effect->calls_library = call->calls_library;
	node_add(call, temporary(in, lower_over(&reference, node_add(effect, address))));
}

void lower_loosely(struct instance *in, struct node *call, const struct expression *argument)
{
	if (is_variable(in->scope, argument))
		pass_loosely(in, call,
		             &(struct passing){ argument, .is_readonly = cannot_change(in, argument) });
	else
		node_add(call, lower_value(in, argument));
}

/** Whether all that comes before its last name is one object. */
static bool has_single_parent(struct scope *scope, const struct expression *actual)
{
	const struct expression *name = actual->kind == EXPRESSION_APPLY ? actual->left : actual;
	if (name->kind != EXPRESSION_COMPONENT)
		return name->kind == EXPRESSION_NAME;
	const struct entity *parent = last_entity(scope, name->left);
	return parent && (!parent->rank || is_element(scope, name->left)) &&
	       has_single_parent(scope, name->left);
}

static bool have_same_bound(const struct entity *a, const struct entity *b, unsigned dimension, bool is_upper)
{
	int64_t in_a, in_b;
	return constant_bound(a, dimension, is_upper, &in_a) &&
	       constant_bound(b, dimension, is_upper, &in_b) && in_a == in_b;
}

/** Whether the dummy's last dimension, begun at `start`, ends within the same one of the array. */
static bool stays_within(struct scope *scope, const struct entity *dummy, const struct entity *array,
                         const struct expression *start)
{
	unsigned last = dummy->rank - 1;
	int64_t first, lower, upper, limit;
	return array->rank == dummy->rank ||
	       (constant_value(scope, start, &first) && constant_bound(dummy, last, false, &lower) &&
	        constant_bound(dummy, last, true, &upper) && constant_bound(array, last, true, &limit) &&
	        first + upper - lower <= limit);
}

/** Whether a subscript of the dummy's is the array's, but for a shift in its last dimension. */
static bool elements_correspond(struct scope *scope, const struct entity *dummy, const struct entity *array,
                                const struct expression *actual)
{
	const struct expression *item = actual->items;
	bool by_element = is_element(scope, actual);
	if (item ? array->rank < dummy->rank || items_count(item) != array->rank : array->rank != dummy->rank)
		return false;
	for (unsigned dimension = 0; dimension + 1 < dummy->rank;
	     dimension++, item = item ? item->next : NULL) {
		int64_t first, lower;
		bool is_from_start = by_element ? constant_value(scope, item, &first) &&
		                                          constant_bound(array, dimension, false, &lower) &&
		                                          first == lower
		                                : !item || (item->length == 1 && *item->text == ':');
		if (!is_from_start || !have_same_bound(dummy, array, dimension, false) ||
		    !(is_assumed_shape(dummy) || have_same_bound(dummy, array, dimension, true)))
			return false;
	}
	if (by_element || !item)
		return !item || (!is_assumed_shape(dummy) && stays_within(scope, dummy, array, item));
	each_item(rest, item->next)
		if (rest->kind == EXPRESSION_RANGE)
			return false;
	return item->kind == EXPRESSION_RANGE && !item->stride;
}

static bool can_bind(struct scope *scope, const struct passing *passing)
{
	const struct entity *dummy = passing->dummy, *actual = last_entity(scope, passing->actual);
	if (!dummy || !actual || actual->traits & TRAIT_UNSEEN || !has_single_parent(scope, passing->actual))
		return false;
	struct value_type formal = entity_type(dummy), given = entity_type(actual);
	if (formal.class != given.class || formal.class == CLASS_CHARACTER ||
	    (formal.size != given.size && !formal.is_guessed && !given.is_guessed))
		return false;
	if (dummy->traits & (TRAIT_POINTER | TRAIT_ALLOCATABLE))
		return passing->actual->kind == EXPRESSION_NAME && !(actual->traits & TRAIT_ASSOCIATE) &&
		       !((dummy->traits ^ actual->traits) & (TRAIT_POINTER | TRAIT_ALLOCATABLE));
	return dummy->rank ? elements_correspond(scope, dummy, actual, passing->actual)
	                   : !actual->rank || is_element(scope, passing->actual);
}

static struct node *bound_address(struct instance *in, const struct passing *passing)
{
	const struct entity *dummy = passing->dummy;
	struct reference reference = { .extent = dummy->traits & (TRAIT_POINTER | TRAIT_ALLOCATABLE)
		                                         ? EXTENT_ITSELF
		                                         : EXTENT_START,
		                       .spare = dummy->rank ? dummy->rank - 1 : 0 };
	return lower_address(lower_object(in, passing->actual, &reference), passing->is_readonly,
	                     !dummy->rank);
}

/** INTENT(OUT) says that nothing of the old value is left. */
static bool is_replaced(struct scope *scope, const struct passing *passing)
{
	const struct entity *dummy = passing->dummy, *actual = last_entity(scope, passing->actual);
	if (!dummy || !actual || passing->is_readonly || passing->is_sequence ||
	    (dummy->traits & (TRAIT_OUT | TRAIT_POINTER | TRAIT_ALLOCATABLE)) != TRAIT_OUT)
		return false;
	return entity_type(dummy).class != CLASS_CHARACTER &&
	       (!dummy->rank || is_assumed_shape(dummy) ||
	        (passing->actual->kind == EXPRESSION_NAME && entity_size(dummy) &&
	         entity_size(dummy) == entity_size(actual)));
}

static void pass_variable(struct instance *in, struct node *call, struct passing passing)
{
	// A callee that only passes it on would seem to change it.
	bool is_shielded = !passing.is_readonly && cannot_change(in, passing.actual);
	passing.is_readonly |= is_shielded;
	passing.is_sequence =
		(!passing.dummy || passing.dummy->rank) && is_element(in->scope, passing.actual);
	if (call->op == CALL_VISIBLE && is_shielded && !passing.is_sequence) {
		node_add(call, temporary(in, lower_value(in, passing.actual)));
	} else if (call->op == CALL_VISIBLE && !is_shielded && can_bind(in->scope, &passing)) {
		node_add(call, bound_address(in, &passing));
	} else if (is_replaced(in->scope, &passing)) {
		struct reference reference = { .extent = EXTENT_WHOLE, .is_target = true };
		struct node *target = lower_object(in, passing.actual, &reference);
		struct node *assignment =
			make_assignment(target, OP_ASSIGN, target, lower_opaque(in, target->type, NULL));
		vec_push(&in->results, lower_over(&reference, assignment));
		node_add(call, temporary(in, NULL));
	} else {
		pass_loosely(in, call, &passing);
	}
}

static void pass(struct instance *in, struct node *call, struct passing passing)
{
	if (passing.dummy && passing.dummy->traits & TRAIT_VALUE)
		node_add(call, lower_value(in, passing.actual) ?: lower_opaque(in, TYPE_NONE, NULL));
	else if (passing.actual && is_variable(in->scope, passing.actual))
		pass_variable(in, call, passing);
	else
		node_add(call, temporary(in, lower_value(in, passing.actual)));
}

/** For the parameters that follow the dummy arguments. */
static void pass_extents(struct instance *in, struct node *call, const struct passing *passing)
{
	const struct expression *actual = passing->actual;
	bool is_bound = actual && is_variable(in->scope, actual) && can_bind(in->scope, passing);
	const struct expression *range = is_bound ? actual->items : NULL;
	for (unsigned dimension = 0; dimension < passing->dummy->rank; dimension++) {
		node_add(call,
		         is_bound ? lower_extent(in, actual->items ? actual->left : actual, dimension, range)
		                  : lower_opaque(in, TYPE_INDEX, NULL));
		range = range ? range->next : NULL;
	}
}

static void pass_by_interface(struct instance *in, struct node *node, const struct expression *call,
                              struct scope *procedure)
{
	struct instance *callee = callee_instance(in, procedure);
	size_t position = 0;
	if (callee) {
		node->op = CALL_VISIBLE;
		node->callee = &callee->function;
	}
	each_item(name, procedure->dummies) {
		const struct entity *dummy = dummy_named(procedure, name);
		bool is_only_read = callee && callee->is_built &&
		                    !variable_may_write(callee->function.parameters.items[position]);
		bool is_readonly = dummy && !(dummy->traits & (TRAIT_POINTER | TRAIT_OUT)) &&
		                   (dummy->traits & TRAIT_IN || is_only_read);
		pass(in, node,
		     (struct passing){ actual_for(call, name, position++), dummy,
		                       .is_readonly = is_readonly });
	}
	position = 0;
	each_item(name, procedure->dummies) {
		struct passing passing = { .actual = actual_for(call, name, position++),
			                   .dummy = dummy_named(procedure, name) };
		if (callee && passing.dummy && is_assumed_shape(passing.dummy))
			pass_extents(in, node, &passing);
	}
}

static struct type result_type(const struct entity *entity, const struct scope *procedure)
{
	if (procedure && procedure->result)
		return type_of_part(procedure->result, 0);
	if (!entity ||
	    (entity->traits & TRAIT_PROCEDURE && !entity->type.class && !(procedure && procedure->value)))
		return TYPE_NONE;
	return type_of_part(entity, 0);
}

static const char *callee_name(const struct entity *entity, const struct scope *procedure)
{
	if (!entity || entity->traits & (TRAIT_POINTER | TRAIT_DUMMY | TRAIT_UNSEEN))
		return ANY_CALLEE;
	return procedure ? procedure->name : entity->traits & TRAIT_GENERIC ? ANY_CALLEE : entity->name;
}

struct node *lower_call(struct instance *in, const struct expression *call)
{
	const struct expression *name = call->kind == EXPRESSION_APPLY ? call->left : call;
	const struct entity *entity =
		name->kind == EXPRESSION_NAME ? scope_find(in->scope, name->name) : NULL;
	if (entity && (entity->traits & (TRAIT_TYPE | TRAIT_GENERIC)) == TRAIT_TYPE)
		return lower_items(in, lower_opaque(in, (struct type){ .class = TYPE_PLAIN }, NULL),
		                   call->items);
	struct scope *procedure = procedure_called(in->scope, call, entity);
	struct node *node = lower_call_node(in, CALL_UNKNOWN, callee_name(entity, procedure),
	                                    result_type(entity, procedure));
	bool may_be_array = entity && entity->traits & TRAIT_UNSEEN && call != in->subroutine;
	node->calls_library = may_be_array ||
	                      (entity && !procedure && !(entity->traits & (TRAIT_PROCEDURE | TRAIT_DUMMY)) &&
	                       is_runtime_name(entity->name));
	size_t result_count = in->results.count;
	if (procedure) {
		pass_by_interface(in, node, call, procedure);
	} else {
		each_item(argument, call->items)
			pass(in, node, (struct passing){ .actual = argument });
		if (entity)
			lower_may_run(in, node, entity->scope, entity->specifics);
		if (!entity) // it is bound to the type of an object
			lower_loosely(in, lower_binding(in, node, name->name ?: ""), name->left);
		else if (may_be_array)
			node_add(node, lower_opaque(in, TYPE_NONE,
			                            lower_object(in, call, &(struct reference){ 0 })));
	}
	for (size_t at = result_count; at < in->results.count; at++) // once all arguments have been evaluated
		node_add(node, lower_opaque(in, TYPE_NONE, in->results.items[at]));
	in->results.count = result_count;
	return node;
}

struct node *lower_association(struct instance *in, struct entity *name, const struct expression *selector)
{
	struct node *value;
	if (is_variable(in->scope, selector)) {
		const struct entity *entity = last_entity(in->scope, selector);
		bool is_bound = entity && has_single_parent(in->scope, selector) &&
		                (!selector->items || is_element(in->scope, selector));
		struct reference reference = { .extent = is_bound ? EXTENT_ORIGIN : EXTENT_WHOLE,
			                       .is_target = true,
			                       .spare = is_bound && !selector->items ? entity->rank : 0 };
		value = lower_address(lower_object(in, selector, &reference), false, true);
		if (!is_bound)
			value = temporary(
				in, lower_over(&reference, node_add(lower_call_node(in, CALL_LIBRARY,
			                                                            "associate", TYPE_NONE),
			                                            value)));
		name->rank = reference.rank;
		name->selector = entity ? entity->selector ?: entity : NULL;
		name->type = entity ? entity_type(entity) : name->type;
	} else {
		value = temporary(in, lower_opaque(in, TYPE_NONE, lower_value(in, selector)));
	}
	return lower_declaration(in, variable_of(in, name), value);
}
