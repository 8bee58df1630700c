#include "source/facts/shape.h"

#include "source/facts/folds.h"

enum { MOST_DEFINITIONS = 8 };

const struct written *written_of(const struct loop_source *source, const struct touch *touch)
{
	return touch->row ? &source->written.items[touch->row - 1] : NULL;
}

static bool is_plain_value(struct study *study, struct expression value, unsigned depth)
{
	struct node *node = value.node = node_without_casts(value.node);
	bool has_moved;
	if (node->kind == NODE_VARIABLE) {
		struct expression definition = definition_of(study, value, &has_moved);
		if (definition.node)
			return depth < MOST_DEFINITIONS && is_plain_value(study, definition, depth + 1);
		return node->variable == study->header.counter ||
		       is_invariant(study, value_of(study, value)) ||
		       (node->type.class == TYPE_POINTER && path_of_object(study, value).root == ROOT_OUTER);
	}
	if (node->kind == NODE_ADDRESS || node->kind == NODE_MEMBER ||
	    ((node->kind == NODE_OTHER || node->is_constructor) && node->kids.count == 1))
		return is_plain_value(study, (struct expression){ kid(node, 0), value.frame }, depth);
	return node_is_object(node);
}

bool is_taken_as_it_is(struct study *study, struct expression value)
{
	return is_plain_value(study, value, 0);
}

// For the right side of a fold, in which the target's own mentions are marked.
static bool folds_only_elements(struct study *study, struct expression value)
{
	struct node *node = node_without_casts(value.node), *operands[2];
	if (node->fold)
		return true;
	if (!extreme_operands(node, operands)) {
		if (node->kind != NODE_BINARY)
			return is_taken_as_it_is(study, value);
		operands[0] = kid(node, 0);
		operands[1] = kid(node, 1);
	}
	for (size_t side = 0; side < 2; side++)
		if (node_without_casts(operands[side])->fold)
			return is_taken_as_it_is(study, (struct expression){ operands[!side], value.frame });
	return false;
}

static bool folds_elements(struct study *study, const struct loop_source *source)
{
	bool folds = false;
	vec_each(each, &study->writes) {
		const struct touch *write = *each;
		const struct written *written = written_of(source, write);
		if (!written || written->role <= ROLE_PRIVATE)
			continue;
		if (!write->fold || write->is_by_argument || written->role == ROLE_DISJOINT ||
		    !folds_only_elements(
			    study, (struct expression){ kid(write->at.node->parent, 1), write->at.frame }))
			return false;
		folds = true;
	}
	return folds;
}

static bool is_of_array(const struct study *study, const struct touch *touch)
{
	return touch->path.root == ROOT_OUTER && touch->path.count &&
	       (touch->is_by_argument ? touch->path.is_blurred : !touch_is_fixed(study, touch));
}

static bool is_next_element(struct study *study, struct polynomial subscript)
{
	const struct counter *counter = counter_of(study, study->body->at);
	struct polynomial start = polynomial_subtract(subscript, polynomial_symbol(study->driver));
	if (polynomials_are_equal(&subscript, &counter->value))
		return true;
	const struct variable *cursor = start.count == 1 && start.terms->factors[0] &&
	                                                !start.terms->factors[1] &&
	                                                start.terms->coefficient == 1
	                                        ? symbol_at(study, start.terms->factors[0])->variable
	                                        : NULL;
	return cursor && linear_of(study, cursor);
}

// As a[i] or rows[i][j]: the first subscript that varies is the counter, or moves with it.
static bool is_elementwise(struct study *study, const struct touch *read)
{
	if (study->loop->is_sequential && node_is_within(read->site, kid(kid(study->loop, LOOP_BODY), 0)))
		return true;
	for (unsigned at = 0; at < read->path.count; at++)
		if (!is_invariant(study, read->subscripts[at]))
			return is_next_element(study, read->subscripts[at]) && !study->header.counts_down;
	return false;
}

static void note_read(struct study *study, struct loop_shape *shape, const struct touch *touch)
{
	const char *name = touch_name(touch);
	struct array_read *read = shape->arrays;
	while (read < shape->arrays + shape->array_count && strcmp(read->name, name) != 0)
		read++;
	if (read == shape->arrays + SHAPE_ARRAYS) {
		shape->has_more_arrays = true;
		return;
	}
	if (!read->name)
		shape->arrays[shape->array_count++] = (struct array_read){ name, .is_elementwise = true };
	read->lines |= loop_line_bit(touch_line(touch));
	read->is_elementwise &= is_elementwise(study, touch);
}

void describe_shape(struct study *study, struct loop_source *source)
{
	struct loop_shape *shape = &source->shape;
	struct appender appender;
	shape->is_known = true;
	shape->folds_elements = folds_elements(study, source);
	vec_each(touch, &study->touches)
		if (!(*touch)->is_write && is_of_array(study, *touch))
			note_read(study, shape, *touch);
	if (describe_append(study, source, &appender))
		describe_packing(study, source, &appender);
	vec_each(write, &study->writes)
		shape->scatters |=
			is_of_array(study, *write) && !is_elementwise(study, *write) &&
			!(shape->append.kind && strcmp(touch_name(*write), shape->append.output) == 0);
	describe_needs(study, source);
	describe_statements(study, source);
}
