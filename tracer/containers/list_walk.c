// Accesses that go along a linked list, and change nothing of its order.
#include "tracer/containers/chain.h"
#include "tracer/probes/repeats.h"

/** A long list does not fit the caches. The first walk leaves in each node where the next will soon be. */
static void prefetch_ahead(struct node *node)
{
	enum { STEPS_AHEAD = 8 };
	if (!node->node_ahead) {
		const struct node *ahead = node;
		for (int step = 0; step < STEPS_AHEAD && ahead->next; step++)
			ahead = ahead->next;
		node->node_ahead = &ahead->next;
		node->region_ahead = ahead->region;
	}
	__builtin_prefetch(node->node_ahead);
	__builtin_prefetch(node->region_ahead);
}

bool linked_locate(struct region *region, struct span span, enum direction direction, struct access *ret)
{
	struct node *node = region->list;
	if (!node->chain ||
	    (direction != DIRECTION_READ && node_has_link_at(node, span.address - region->begin)))
		return false;
	uint64_t position = chain_position(node);
	ret->instance = node->chain->instance.instance;
	ret->offset = position * node->chain->instance.object->about.element_size;
	prefetch_ahead(node);
	return !node->chain->relinking && !node->chain->turned;
}

/** Extends `walked` to hold `last`, unless that costs much more than a walk of so many rows. */
static bool note_walk(struct chain *chain, uint64_t last, uint64_t rows)
{
	if (last > chain->walked.count + 2 * rows)
		return false;
	if (!chain->walked.count)
		chain->unwalked = chain->first;
	for (; chain->walked.count <= last; chain->unwalked = chain->unwalked->next) {
		prefetch_ahead(chain->unwalked);
		vec_push(&chain->walked, chain->unwalked->link_at);
	}
	return true;
}

uint64_t linked_follow_column(struct traced_thread *thread, const struct repeats *repeats, size_t index,
                              uint64_t rows, struct run_column *ret)
{
	const struct probe *probe = &repeats->block->probes[index];
	const struct column *column = &repeats->columns[index];
	struct span first = { column_address(repeats, column, 0), probe->size };
	struct access access;
	if (!region_holds(probe->region, first.address, first.size) ||
	    !probe_site_is_current(thread, probe) || !probe->node_site || probe->watched & WATCH_EDITS ||
	    !(probe->counts || thread->inside) ||
	    !linked_locate(probe->region, first, probe->direction, &access))
		return 0;
	struct node *node = probe->region->list;
	struct chain *chain = node->chain;
	uint64_t from_link = first.address - node->link_at, position = chain_position(node), done = 0;
	bool goes_back =
		node->previous && node->previous->link_at + from_link == column_address(repeats, column, 1);
	int64_t step = goes_back ? -1 : 1,
		stride = step * (int64_t)chain->instance.object->about.element_size;
	*ret = (struct run_column){ access.instance, probe->node_site, access.offset + stride, stride, NULL };
	rows = ph_min(rows, goes_back ? position : chain->length - 1 - position);
	if (note_walk(chain, goes_back ? position : position + rows, rows))
		for (const uint64_t *link = chain->walked.items + position + step;
		     done < rows && *link + from_link == column_address(repeats, column, done + 1);
		     link += step)
			done++;
	else
		while (done < rows && (node = goes_back ? node->previous : node->next)->link_at + from_link ==
		                              column_address(repeats, column, done + 1))
			done++;
	return done;
}
