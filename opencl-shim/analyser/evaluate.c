// Evaluates a node when it is first needed in an iteration of its loop.
#include "opencl-shim/analyser/executor.h"

enum { LARGEST_SUB_GROUP = 128 };

struct value_context executor_context(struct executor *executor, uint32_t loop, unsigned width)
{
	return (struct value_context){ &executor->algebra, width, executor->loops[loop].scope };
}

/** Counted from the offset. */
static struct form global_index(struct executor *executor, unsigned dimension)
{
	struct form index = form_constant(0);
	form_combine(&executor->algebra, executor->ids[dimension],
	             executor->binding->launch->shape.local[dimension] ?: 1,
	             executor->ids[DIMENSIONS + dimension], 1, &index);
	return index;
}

struct condition *executor_domain(struct executor *executor)
{
	struct algebra *algebra = &executor->algebra;
	struct condition *exists = always;
	for (unsigned at = 0; at < DIMENSIONS; at++) {
		wide count = executor->binding->launch->shape.global[at];
		exists = condition_without(
			algebra, exists,
			condition_of(algebra, form_plus(global_index(executor, at), -count)));
	}
	return exists;
}

static void add_form(struct value_builder *out, struct condition *when, struct form form)
{
	builder_add(out, when, form, form_span(form));
}

static void add_local_size(struct executor *executor, struct value_builder *out, struct condition *when,
                           unsigned dimension)
{
	const struct launch_shape *shape = &executor->binding->launch->shape;
	wide full_groups = shape->global[dimension] / shape->local[dimension];
	struct condition *is_last =
		condition_of(&executor->algebra, form_plus(executor->ids[dimension], -full_groups));
	builder_add_constant(out, condition_and(&executor->algebra, when, is_last),
	                     shape->global[dimension] % shape->local[dimension]);
	builder_add_constant(out, condition_without(&executor->algebra, when, is_last),
	                     shape->local[dimension]);
}

static void add_by_groups(struct executor *executor, struct value_builder *out, struct condition *when,
                          enum work_item_function function, unsigned dimension)
{
	const struct launch_shape *shape = &executor->binding->launch->shape;
	bool is_id = function == LOCAL_ID || function == GROUP_ID;
	if (!shape->local[0])
		builder_add_opaque(out, when, (struct taint){ .doubts = DOUBT_LOCAL_SIZE },
		                   &(struct interval){ !is_id, shape->global[dimension] - is_id });
	else if (is_id)
		add_form(out, when, executor->ids[dimension + (function == LOCAL_ID ? DIMENSIONS : 0)]);
	else if (function == LOCAL_SIZE)
		add_local_size(executor, out, when, dimension);
	else
		builder_add_constant(out, when,
		                     function == NUM_GROUPS ? shape_groups(shape, dimension)
		                                            : shape->local[dimension]);
}

static void add_sub_group_answer(const struct launch_shape *shape, struct value_builder *out,
                                 struct condition *when, bool is_index)
{
	wide items = 1;
	for (unsigned at = 0; at < DIMENSIONS; at++)
		items = ph_min(items * (shape->local[at] ?: shape->global[at]), LAUNCH_MOST_ITEMS);
	builder_add_opaque(
		out, when, (struct taint){ .doubts = DOUBT_DEVICE },
		&(struct interval){ !is_index, is_index ? items - 1 : ph_max(items, LARGEST_SUB_GROUP) });
}

static void add_answer(struct executor *executor, struct value_builder *out, struct condition *when,
                       enum work_item_function function, unsigned dimension)
{
	const struct launch_shape *shape = &executor->binding->launch->shape;
	bool is_position = function == GLOBAL_ID || function == GLOBAL_OFFSET || function == LOCAL_ID ||
	                   function == GROUP_ID;
	if (function == WORK_DIM)
		builder_add_constant(out, when, shape->dimensions);
	else if (function >= SUB_GROUP_INDEX)
		add_sub_group_answer(shape, out, when, function == SUB_GROUP_INDEX);
	else if (dimension >= shape->dimensions)
		builder_add_constant(out, when, !is_position);
	else if (function == GLOBAL_ID)
		add_form(out, when, form_plus(global_index(executor, dimension), shape->offset[dimension]));
	else if (function == GLOBAL_SIZE || function == GLOBAL_OFFSET)
		builder_add_constant(out, when, (is_position ? shape->offset : shape->global)[dimension]);
	else
		add_by_groups(executor, out, when, function, dimension);
}

static void add_bytes(struct value_builder *out, struct condition *when, struct blob bytes, wide offset)
{
	uint64_t bits = 0;
	size_t size = (out->context.width + 7) / 8;
	if (offset < 0 || offset + size > bytes.size) {
		builder_add_opaque(out, when, (struct taint){ .doubts = DOUBT_DEVICE }, NULL);
		return;
	}
	memcpy(&bits, bytes.bytes + offset, size);
	builder_add_constant(out, when, bits);
}

static void add_looked_up(struct executor *executor, struct value_builder *out, const struct node *node,
                          struct condition *when, wide key)
{
	const struct binding *binding = executor->binding;
	if (node->op == OP_WORK_ITEM)
		add_answer(executor, out, when, node->immediate, (unsigned)key);
	else if (node->op == OP_TABLE)
		add_bytes(out, when, (struct blob){ executor->model->pool.items + node->first, node->count },
		          key);
	else if (node->op == OP_ARGUMENT)
		add_bytes(out, when,
		          (struct blob){ binding->values[node->immediate].items,
		                         binding->values[node->immediate].count },
		          key);
	else if (key == BASE_ANY)
		builder_add_opaque(out, when, (struct taint){ .doubts = DOUBT_DATA }, NULL);
	else
		builder_add_constant(
			out, when,
			key == BASE_NULL ||
				(key >= BASE_PARAMETERS &&
		                 !binding->launch->arguments.items[key - BASE_PARAMETERS].memory.allocation));
}

/** The operations that need a constant operand. */
static struct value look_up(struct executor *executor, struct value_context context, const struct node *node,
                            struct value keys)
{
	if (node->op == OP_ARGUMENT && !executor->binding->values[node->immediate].count)
		return value_opaque(context,
		                    (struct taint){ .doubts = DOUBT_ARGUMENT,
		                                    .missing = UINT64_C(1) << node->immediate % 64 });
	struct value_builder builder;
	builder_begin(&builder, context);
	value_each(key, keys)
		if (key->form.sum)
			builder_add_opaque(&builder, key->when, form_taint(key->form), NULL);
		else
			add_looked_up(executor, &builder, node, key->when, key->form.constant);
	return builder_finish(&builder);
}

static struct value choose(struct executor *executor, struct value_context context, const struct node *node,
                           struct value test)
{
	struct condition *holds =
		value_equals((struct value_context){ context.algebra, 1, context.scope }, test, 1);
	if (!holds->atom)
		return executor_evaluate(executor, node->in[holds == always ? 1 : 2]);
	struct value yes = executor_evaluate(executor, node->in[1]),
		     no = executor_evaluate(executor, node->in[2]);
	struct value_builder builder;
	builder_begin(&builder, context);
	builder_add_value(&builder, holds, yes);
	builder_add_value(&builder, condition_not(context.algebra, holds), no);
	return builder_finish(&builder);
}

static struct value truncated(struct value_context context, struct value value)
{
	struct value_builder builder;
	builder_begin(&builder, context);
	builder_add_value(&builder, always, value);
	return builder_finish(&builder);
}

static struct value calculate(struct executor *executor, struct value_context context,
                              const struct node *node)
{
	struct value operands[ARRAY_LENGTH(node->in)] = { 0 };
	unsigned widths[ARRAY_LENGTH(node->in)] = { 0 }, count = 0;
	bool are_constant = true;
	for (; count < ARRAY_LENGTH(node->in) && node->in[count] != NO_INDEX; count++) {
		operands[count] = executor_evaluate(executor, node->in[count]);
		widths[count] = executor->model->nodes.items[node->in[count]].width;
		are_constant &= value_is_constant(operands[count]);
	}
	// Most of the time goes here when the work-items are evaluated one by one.
	wide numbers[ARRAY_LENGTH(node->in)] = { 0 }, result;
	for (unsigned at = 0; are_constant && at < count; at++)
		numbers[at] = wrap(operands[at].items->form.constant, widths[at], node->is_signed);
	if (are_constant && fold(node, numbers, widths[0], &result))
		return value_constant(context, result);
	return value_apply(context, node, operands, widths, count);
}

static struct value compute(struct executor *executor, const struct node *node)
{
	struct value_context context = executor_context(executor, node->loop, node->width);
	if (node->op == OP_CONSTANT)
		return value_constant(context, node->immediate);
	if (node->op == OP_UNKNOWN)
		return value_opaque(context, (struct taint){ .doubts = node->doubts });
	if (node->op >= OP_ADD)
		return calculate(executor, context, node);
	struct value first = executor_evaluate(executor, node->in[0]);
	if (node->op == OP_SELECT)
		return choose(executor, context, node, first);
	if (node->op == OP_TRUNCATE)
		return truncated(context, first);
	if (node->op != OP_SIGN_EXTEND && node->op != OP_ZERO_EXTEND)
		return look_up(executor, context, node, first);
	context.width = executor->model->nodes.items[node->in[0]].width;
	return value_in_range(context, first, node->op == OP_SIGN_EXTEND);
}

struct value executor_evaluate(struct executor *executor, uint32_t index)
{
	const struct node *node = &executor->model->nodes.items[index];
	struct memo *memo = &executor->memos[index];
	uint64_t epoch = executor->loops[node->loop].epoch;
	if (node->op != OP_PHI && memo->epoch != epoch) {
		algebra_spend(&executor->algebra, 1);
		memo->value = compute(executor, node);
		memo->epoch = epoch;
	}
	return memo->value;
}

struct value value_advanced(struct value_context context, struct value start, struct value count,
                            struct value step)
{
	const unsigned widths[] = { context.width, context.width };
	struct node node = { OP_MULTIPLY, .width = context.width };
	struct value gain = value_apply(context, &node, (struct value[]){ count, step }, widths, 2);
	node.op = OP_ADD;
	return value_apply(context, &node, (struct value[]){ start, gain }, widths, 2);
}
