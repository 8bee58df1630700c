// Goes through the blocks in order. Each has the condition under which a work-item enters it.
#include "opencl-shim/analyser/executor.h"

enum { ADDRESS_WIDTH = 64 };

void executor_init(struct executor *executor, const struct binding *binding)
{
	const struct model *model = binding->model;
	*executor = (struct executor){ .binding = binding,
		                       .model = model,
		                       .memos = ph_calloc(model->nodes.count, sizeof(struct memo)),
		                       .arriving = ph_calloc(model->blocks.count, sizeof(struct condition *)),
		                       .loops = ph_calloc(model->loops.count, sizeof(struct loop_state)) };
	for (uint32_t at = 1; at < model->loops.count; at++)
		executor->loops[at].scope =
			loop_bit(at) | executor->loops[model->loops.items[at].parent].scope;
}

void executor_free(struct executor *executor)
{
	algebra_free(&executor->algebra);
	vec_free(&executor->relations);
	free(executor->memos);
	free(executor->arriving);
	free(executor->loops);
}

static struct value address_of(struct executor *executor, struct value_context context,
                               const struct model_access *access, struct condition **when)
{
	struct value address = executor_evaluate(executor, access->offset);
	if (access->count == NO_INDEX)
		return value_in_range(context, address, true);
	struct algebra *algebra = context.algebra;
	struct value count = value_in_range(context, executor_evaluate(executor, access->count), false);
	struct variable index = { .taint.varies = context.scope };
	value_each(one, count) {
		index.bounds.high = ph_max(index.bounds.high, ph_min(one->range.high - 1, LAUNCH_MOST_ITEMS));
		index.taint.to_concretise |= form_taint(one->form).to_concretise;
	}
	index.taint.to_concretise |=
		ALL_IDS; // it cannot be made constant itself, so let the stride look cheaper
	struct value position = value_of_form(context, form_variable(algebra, index));
	struct value is_inside = value_apply(
		(struct value_context){ algebra, 1, context.scope }, &(struct node){ OP_LESS, .width = 1 },
		(struct value[]){ position, count }, (unsigned[]){ ADDRESS_WIDTH, ADDRESS_WIDTH }, 2);
	*when = condition_and(
		algebra, *when,
		value_equals((struct value_context){ algebra, 1, context.scope }, is_inside, 1));
	address = value_advanced(context, address, position, executor_evaluate(executor, access->stride));
	return value_in_range(context, address, true);
}

static void imprecision(struct executor *executor, struct access_relation relation)
{
	if (relation.when != never)
		vec_push(&executor->relations, relation);
}

static void note_anywhere(struct executor *executor, struct access_relation relation, struct taint taint)
{
	relation.is_anywhere = true;
	relation.address = form_variable(&executor->algebra, (struct variable){ { 0, 1 }, .taint = taint });
	imprecision(executor, relation);
}

static void note_unknown_base(struct executor *executor, struct access_relation relation, struct taint taint)
{
	const struct model *model = executor->model;
	bool *bases = ph_calloc(BASE_PARAMETERS + model->parameters.count, sizeof(bool));
	model_find_bases(model, model->accesses.items[relation.access].base, bases);
	relation.is_anywhere = true;
	relation.address = form_variable(&executor->algebra, (struct variable){ { 0, 1 }, .taint = taint });
	for (relation.parameter = 0; relation.parameter < model->parameters.count; relation.parameter++)
		if (bases[BASE_ANY] || bases[BASE_PARAMETERS + relation.parameter])
			imprecision(executor, relation);
	relation.parameter = NO_INDEX;
	if (bases[BASE_ANY])
		imprecision(executor, relation);
	free(bases);
}

static void note_access(struct executor *executor, uint32_t index, uint32_t loop, struct condition *when)
{
	struct algebra *algebra = &executor->algebra;
	const struct model_access *access = &executor->model->accesses.items[index];
	struct value_context context = executor_context(executor, loop, ADDRESS_WIDTH);
	struct taint own = { .varies = context.scope, .doubts = access->doubts ?: DOUBT_CODE };
	struct value bases = executor_evaluate(executor, access->base),
		     addresses = address_of(executor, context, access, &when);
	if (access->doubts)
		when = condition_and(algebra, when, condition_opaque(algebra, own));
	value_each(base, bases) {
		wide number = base->form.constant;
		struct access_relation relation = { index, number - BASE_PARAMETERS,
			                            .when = condition_and(algebra, when, base->when) };
		if (base->form.sum || number == BASE_ANY)
			note_unknown_base(executor, relation, base->form.sum ? form_taint(base->form) : own);
		else if (number >= BASE_PARAMETERS && !access->size)
			note_anywhere(executor, relation, own);
		else if (number >= BASE_PARAMETERS)
			value_each(address, addresses)
				imprecision(executor,
				            (struct access_relation){
						    index, relation.parameter,
						    condition_and(algebra, relation.when, address->when),
						    address->form, false });
	}
}

void executor_arrive(struct executor *executor, uint32_t phi, struct condition *when, struct value value)
{
	const struct node *node = &executor->model->nodes.items[phi];
	struct value *arriving = &executor->memos[phi].arriving;
	if (when == always) {
		*arriving = value;
		return;
	}
	struct value_builder builder;
	builder_begin(&builder, executor_context(executor, node->loop, node->width));
	builder_add_value(&builder, always, *arriving);
	builder_add_value(&builder, when, value);
	*arriving = builder_save(&builder);
}

static void take_edge(struct executor *executor, uint32_t from, uint32_t to, struct condition *when)
{
	const struct model *model = executor->model;
	const struct block *target = &model->blocks.items[to];
	if (when == never || !model_loop_holds(model, executor->confined_to, target->loop))
		return;
	executor->arriving[to] = condition_or(&executor->algebra, executor->arriving[to], when);
	if (executor->loops[target->loop].is_summarised && model->loops.items[target->loop].header == to)
		return;
	slice_each(phi, &model->indices, target->phis) {
		const struct incoming *incoming = &model->incomings.items[model->nodes.items[*phi].first];
		while (incoming->block != from)
			incoming++;
		executor_arrive(executor, *phi, when, executor_evaluate(executor, incoming->node));
	}
}

void executor_enter(struct executor *executor, uint32_t block)
{
	const struct model *model = executor->model;
	slice_each(phi, &model->indices, model->blocks.items[block].phis) {
		const struct node *node = &model->nodes.items[*phi];
		struct memo *memo = &executor->memos[*phi];
		memo->value =
			value_completed(executor_context(executor, node->loop, node->width), memo->arriving);
		memo->arriving.count = 0;
	}
}

static void run_block(struct executor *executor, uint32_t index, struct condition *when)
{
	const struct model *model = executor->model;
	const struct block *block = &model->blocks.items[index];
	struct algebra *algebra = &executor->algebra;
	algebra_spend(algebra, 1);
	for (uint32_t at = block->accesses.first; at < block->accesses.end && !executor->ignores_accesses;
	     at++)
		if (executor->is_wanted[at])
			note_access(executor, at, block->loop, when);
	slice_each(edge, &model->edges, block->edges) {
		struct condition *taken = when;
		if (edge + 1 < model->edges.items + block->edges.end) {
			struct value_context context = executor_context(
				executor, block->loop, model->nodes.items[block->condition].width);
			taken = condition_and(algebra, when,
			                      value_equals(context,
			                                   executor_evaluate(executor, block->condition),
			                                   edge->value));
		}
		take_edge(executor, index, edge->target, taken);
		when = condition_without(algebra, when, taken);
	}
}

struct condition *executor_iterate(struct executor *executor, uint32_t loop, struct condition *when)
{
	const struct model *model = executor->model;
	uint32_t header = model->loops.items[loop].header;
	executor->loops[loop].epoch = ++executor->epoch;
	executor->arriving[header] = when;
	slice_each(block, &model->indices, model->loops.items[loop].body) {
		if ((when = executor->arriving[*block]) == never)
			continue;
		if (*block != header)
			executor_enter(executor, *block);
		if (model->blocks.items[*block].loop != loop) {
			executor_run_loop(executor, model->blocks.items[*block].loop);
			continue;
		}
		executor->arriving[*block] = never;
		run_block(executor, *block, when);
	}
	when = executor->arriving[header];
	executor->arriving[header] = never;
	return when;
}

static void forget_last_run(struct executor *executor)
{
	const struct model *model = executor->model;
	algebra_reset(&executor->algebra);
	executor->relations.count = executor->confined_to = 0;
	executor->ignores_accesses = executor->is_probing = false;
	for (uint32_t at = 0; at < model->loops.count; at++)
		executor->loops[at] = (struct loop_state){ .scope = executor->loops[at].scope };
	for (uint32_t at = 0; at < model->blocks.count; at++) {
		executor->arriving[at] = never;
		slice_each(phi, &model->indices, model->blocks.items[at].phis)
			executor->memos[*phi].arriving.count = 0;
	}
}

void executor_run(struct executor *executor, const struct interval ids[ID_COUNT])
{
	forget_last_run(executor);
	for (unsigned at = 0; at < ID_COUNT; at++)
		executor->ids[at] = form_variable(
			&executor->algebra, (struct variable){ ids[at], .taint.to_concretise = 1U << at });
	algebra_spend(&executor->algebra, ID_COUNT + (int64_t)executor->model->blocks.count / 8);
	executor_iterate(executor, 0, executor_domain(executor));
}
