#include "tracer/containers/chain.h"

struct chain_pool *chain_pool_of(struct traced_process *process)
{
	if (!process->chains)
		process->chains = ph_new(struct chain_pool);
	return process->chains;
}

static bool is_current(const struct node *node)
{
	return node && node->version == node->chain->version;
}

static void set_label(struct node *node, struct chain *chain, int64_t label)
{
	node->chain = chain;
	node->version = chain->version;
	node->label = label;
}

uint64_t chain_position(struct node *node)
{
	if (!is_current(node) && is_current(node->previous)) {
		set_label(node, node->previous->chain, node->previous->label + 1);
	} else if (!is_current(node)) {
		struct order_node *root;
		uint64_t position = order_position(&node->order, &root);
		struct chain *chain = ((struct node *)root)->chain;
		set_label(node, chain, chain->origin + (int64_t)position);
	}
	return node->label - node->chain->origin;
}

/** The root always knows its chain. */
static void set_root(struct chain *chain, struct order_node *root)
{
	chain->root = root;
	chain->walked.count = 0;
	chain->length = root ? root->size : 0;
	if (root && ((struct node *)root)->chain != chain) {
		((struct node *)root)->chain = chain;
		((struct node *)root)->version = 0;
	}
}

static void forget_positions(struct traced_process *process, struct chain *chain)
{
	chain->version = ++chain_pool_of(process)->clock;
}

struct chain *chain_create(struct traced_process *process, struct traced_object *object)
{
	struct chain_pool *pool = chain_pool_of(process);
	struct chain *chain = u64_map_remove(&pool->idle, (uintptr_t)object);
	if (chain)
		return chain;
	chain = pool->spare.count ? pool->spare.items[--pool->spare.count]
	                          : *vec_push(&pool->all, ph_new(struct chain));
	*chain = (struct chain){ .instance = { .size = object->about.element_size,
		                               .instance = INSTANCE_UNBORN,
		                               .storage = STORAGE_HEAP,
		                               .object = object } };
	forget_positions(process, chain);
	storage_announce(process, &chain->instance, 0);
	return chain;
}

static void retire(struct traced_process *process, struct chain *chain, bool may_refill)
{
	struct chain_pool *pool = chain_pool_of(process);
	forget_positions(process, chain);
	chain->is_clearing = false;
	if (may_refill && !u64_map_get(&pool->idle, (uintptr_t)chain->instance.object)) {
		u64_map_put(&pool->idle, (uintptr_t)chain->instance.object, chain);
		return;
	}
	vec_free(&chain->walked);
	emit_death(&process->trace->emitter, &chain->instance);
	chain->instance.instance = INSTANCE_UNBORN;
	vec_push(&pool->spare, chain);
}

static void report(struct traced_process *process, struct chain *chain, const struct site_key *site,
                   enum edit_kind kind, uint64_t index)
{
	uint64_t size = chain->length * chain->instance.object->about.element_size;
	if (size > chain->instance.size) {
		chain->instance.size = size;
		emit(&process->trace->emitter,
		     &(struct event){ EVENT_RESIZE, .resize = { chain->instance.instance, size, false } });
	}
	if (kind != EDIT_KINDS)
		list_emit_edit(
			process, site,
			&(struct event_edit){ chain->instance.instance, 0, kind, index, 1, chain->length });
}

static void connect(struct chain *chain, struct node *before, struct node *after)
{
	*(before ? &before->next : &chain->first) = after;
	*(after ? &after->previous : &chain->last) = before;
}

void chain_insert(struct traced_process *process, struct chain *chain, struct node *after, struct node *node,
                  const struct site_key *site, enum edit_kind kind)
{
	uint64_t index = after ? chain_position(after) + 1 : 0;
	struct order_node *left = index ? chain->root : NULL, *right = index ? NULL : chain->root;
	if (index && index < chain->length) {
		order_split(chain->root, index, &left, &right);
		forget_positions(process, chain);
	}
	chain->origin -= !index;
	order_init(&node->order, node->serial);
	set_label(node, chain, chain->origin + (int64_t)index);
	node->was_linked = true;
	connect(chain, node, after ? after->next : chain->first);
	connect(chain, after, node);
	set_root(chain, order_join(order_join(left, &node->order), right));
	report(process, chain, site, kind, index);
}

void chain_remove(struct traced_process *process, struct node *node, const struct site_key *site,
                  enum edit_kind kind)
{
	uint64_t index = chain_position(node);
	struct chain *chain = node->chain;
	if (index && node->next)
		forget_positions(process, chain);
	chain->origin += !index;
	connect(chain, node->previous, node->next);
	node->previous = node->next = NULL;
	node->chain = NULL;
	set_root(chain, order_remove(&node->order));
	node->loose = (struct loose_node){ .left = chain };
	report(process, chain, site, kind, index);
	if (!chain->length)
		retire(process, chain, kind == EDIT_DELETE || chain->is_clearing);
}

void chain_split_before(struct traced_process *process, struct node *node, const struct site_key *site)
{
	uint64_t index = chain_position(node);
	struct chain *front = node->chain, *back = chain_create(process, front->instance.object);
	struct order_node *left, *right;
	order_split(front->root, index, &left, &right);
	back->last = front->last;
	connect(front, node->previous, NULL);
	connect(back, NULL, node);
	forget_positions(process, front);
	set_root(front, left);
	set_root(back, right);
	report(process, front, site, EDIT_LENGTH, 0);
	report(process, back, site, EDIT_LENGTH, 0);
}

void chain_append_chain(struct traced_process *process, struct chain *front, struct chain *back,
                        const struct site_key *site)
{
	connect(front, front->last, back->first);
	front->last = back->last;
	set_root(front, order_join(front->root, back->root));
	retire(process, back, false);
	report(process, front, site, EDIT_LENGTH, 0);
}

void chain_reorder(struct traced_process *process, struct chain *chain, struct node *const *nodes)
{
	struct order_node *root = NULL;
	forget_positions(process, chain);
	for (size_t at = 0; at < chain->length; at++) {
		order_init(&nodes[at]->order, nodes[at]->serial);
		set_label(nodes[at], chain, chain->origin + (int64_t)at);
		connect(chain, at ? nodes[at - 1] : NULL, nodes[at]);
		root = order_join(root, &nodes[at]->order);
	}
	connect(chain, nodes[chain->length - 1], NULL);
	set_root(chain, root);
}

void chain_pool_free(struct traced_process *process)
{
	struct chain_pool *pool = chain_pool_of(process);
	vec_each(chain, &pool->all) {
		emit_death(&process->trace->emitter, &(*chain)->instance);
		vec_free(&(*chain)->walked);
		free(*chain);
	}
	vec_free(&pool->all);
	vec_free(&pool->spare);
	u64_map_free(&pool->idle, NULL);
	slab_free(&pool->nodes);
	free(pool);
}
