// Finds the natural loops of a model, and the phis that advance by a fixed step.
#include "opencl-shim/analyser/model.h"

struct nest {
	struct model *model;
	index_list *predecessors;
	index_list postorder;
	uint32_t *rank; // one more than the place in `postorder`; 0 if it is never reached
};

static void rank_forwards(struct nest *nest, uint32_t block)
{
	nest->rank[block] = NO_INDEX;
	slice_each(edge, &nest->model->edges, nest->model->blocks.items[block].edges)
		if (!nest->rank[edge->target])
			rank_forwards(nest, edge->target);
	vec_push(&nest->postorder, block);
	nest->rank[block] = nest->postorder.count;
}

static void claim(struct nest *nest, uint32_t block, uint32_t loop)
{
	struct model *model = nest->model;
	if (!nest->rank[block] || model->blocks.items[block].loop == loop)
		return;
	model->facts.is_irreducible |= block == 0;
	model->blocks.items[block].loop = loop;
	vec_each(before, &nest->predecessors[block])
		claim(nest, *before, loop);
}

/** Outer loops come first, so each block ends up in its innermost one. */
static void find_loop_at(struct nest *nest, uint32_t header)
{
	struct model *model = nest->model;
	uint32_t parent = model->blocks.items[header].loop, loop = model->loops.count;
	vec_each(latch, &nest->predecessors[header]) {
		if (!nest->rank[*latch] || nest->rank[*latch] > nest->rank[header])
			continue;
		if (loop == model->loops.count)
			vec_push(&model->loops,
			         (struct loop){ .header = header,
			                        .parent = parent,
			                        .depth = model->loops.items[parent].depth + 1 });
		model->blocks.items[header].loop = loop;
		claim(nest, *latch, loop);
	}
}

static void add_exit(struct model *model, const struct loop *loop, uint32_t target)
{
	for (uint32_t at = loop->exits.first; at < model->indices.count; at++)
		if (model->indices.items[at] == target)
			return;
	vec_push(&model->indices, target);
}

static void list_blocks(struct nest *nest, uint32_t index)
{
	struct model *model = nest->model;
	struct loop *loop = &model->loops.items[index];
	loop->body.first = model->indices.count;
	for (size_t at = nest->postorder.count; at--;) {
		uint32_t block = nest->postorder.items[at], own = model->blocks.items[block].loop;
		if (own == index || (own && model->loops.items[own].header == block &&
		                     model->loops.items[own].parent == index))
			vec_push(&model->indices, block);
	}
	loop->body.end = loop->exits.first = model->indices.count;
	vec_each(block, &nest->postorder)
		if (model_loop_holds(model, index, model->blocks.items[*block].loop))
			slice_each(edge, &model->edges, model->blocks.items[*block].edges)
				if (!model_loop_holds(model, index, model->blocks.items[edge->target].loop))
					add_exit(model, loop, edge->target);
	loop->exits.end = model->indices.count;
}

static void place_node(struct model *model, struct node *node)
{
	node->loop = node->op == OP_PHI || node->op == OP_UNKNOWN ? model->blocks.items[node->block].loop : 0;
	for (unsigned at = 0; at < ARRAY_LENGTH(node->in) && node->in[at] != NO_INDEX; at++) {
		uint32_t loop = model->nodes.items[node->in[at]].loop;
		if (model->loops.items[loop].depth > model->loops.items[node->loop].depth)
			node->loop = loop;
	}
}

static uint32_t add_node(struct model *model, enum op op, unsigned width, uint32_t first, uint32_t second)
{
	struct node node = { op, width, .is_live = true, .in = { first, second, NO_INDEX },
		             .step = NO_INDEX };
	place_node(model, &node);
	vec_push(&model->nodes, node);
	return model->nodes.count - 1;
}

static bool are_alike(const struct model *model, uint32_t one, uint32_t other)
{
	if (one == other || one == NO_INDEX || other == NO_INDEX)
		return one == other;
	const struct node *left = &model->nodes.items[one], *right = &model->nodes.items[other];
	return left->op == right->op && left->width == right->width && left->immediate == right->immediate &&
	       (left->op == OP_CONSTANT || left->op == OP_ADD || left->op == OP_SUBTRACT ||
	        left->op == OP_TRUNCATE) &&
	       are_alike(model, left->in[0], right->in[0]) && are_alike(model, left->in[1], right->in[1]);
}

struct step_search {
	struct model *model;
	uint32_t phi, loop;
	unsigned width;
	int visits_left;
};

static uint32_t step_to(struct step_search *search, uint32_t index);

static uint32_t common_step(struct step_search *search, uint32_t known, uint32_t index)
{
	uint32_t step = step_to(search, index);
	return known == NO_INDEX || are_alike(search->model, known, step) ? step : NO_INDEX;
}

static uint32_t step_with_addend(struct step_search *search, enum op op, uint32_t varying, uint32_t addend)
{
	struct model *model = search->model;
	if (model_loop_holds(model, search->loop, model->nodes.items[addend].loop))
		return NO_INDEX;
	uint32_t step = step_to(search, varying);
	if (step == NO_INDEX)
		return step;
	return add_node(model, op, search->width, step,
	                add_node(model, OP_TRUNCATE, search->width, addend, NO_INDEX));
}

/** Only through the arrivals from inside the loop. */
static uint32_t step_through_phi(struct step_search *search, struct node phi)
{
	const struct model *model = search->model;
	uint32_t step = NO_INDEX;
	for (uint32_t at = 0; at < phi.count; at++) {
		struct incoming incoming = model->incomings.items[phi.first + at];
		if (model_loop_holds(model, search->loop, model->blocks.items[incoming.block].loop) &&
		    (step = common_step(search, step, incoming.node)) == NO_INDEX)
			break;
	}
	return step;
}

/** A node for how much this one exceeds the phi, modulo its width, if that is the same in each iteration. */
static uint32_t step_to(struct step_search *search, uint32_t index)
{
	struct model *model = search->model;
	struct node node = model->nodes.items[index];
	if (index == search->phi)
		return add_node(model, OP_CONSTANT, search->width, NO_INDEX, NO_INDEX);
	if (node.width < search->width || node.loop != search->loop || --search->visits_left < 0)
		return NO_INDEX;
	uint32_t step;
	switch (node.op) {
	case OP_SIGN_EXTEND:
	case OP_ZERO_EXTEND:
	case OP_TRUNCATE:
		return step_to(search, node.in[0]);
	case OP_ADD:
		step = step_with_addend(search, OP_ADD, node.in[0], node.in[1]);
		return step != NO_INDEX ? step : step_with_addend(search, OP_ADD, node.in[1], node.in[0]);
	case OP_SUBTRACT:
		return step_with_addend(search, OP_SUBTRACT, node.in[0], node.in[1]);
	case OP_PHI:
		return node.block == model->loops.items[search->loop].header ? NO_INDEX
		                                                             : step_through_phi(search, node);
	default:
		return NO_INDEX;
	}
}

static void find_steps(struct model *model, uint32_t index)
{
	enum { MOST_VISITS = 200 };
	struct loop *loop = &model->loops.items[index];
	slice_each(phi, &model->indices, model->blocks.items[loop->header].phis) {
		struct node node = model->nodes.items[*phi];
		struct step_search search = { model, *phi, index, node.width, MOST_VISITS };
		uint32_t step = node.width > 1 ? step_through_phi(&search, node) : NO_INDEX;
		model->nodes.items[*phi].step = step;
		loop->carries_state |= step == NO_INDEX && !(node.doubts & DOUBT_DATA);
	}
}

void model_find_loops(struct model *model)
{
	struct nest nest = { .model = model,
		             .predecessors = model_predecessors(model),
		             .rank = ph_calloc(model->blocks.count, sizeof(uint32_t)) };
	rank_forwards(&nest, 0);
	vec_push(&model->loops, (struct loop){ 0 });
	for (size_t at = nest.postorder.count; at-- && !model->facts.is_irreducible;)
		find_loop_at(&nest, nest.postorder.items[at]);
	if (!model->facts.is_irreducible) {
		vec_each(node, &model->nodes)
			place_node(model, node);
		for (uint32_t loop = 0; loop < model->loops.count; loop++) {
			list_blocks(&nest, loop);
			find_steps(model, loop);
		}
	}
	index_lists_free(nest.predecessors, model->blocks.count);
	vec_free(&nest.postorder);
	free(nest.rank);
}
