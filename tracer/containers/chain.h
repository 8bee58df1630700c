// tracer/containers/chain.h: the nodes of one linked list, in order, as one instance.
// A node's position is cached under its chain's version, which only a change in the middle advances. So
// work at the ends and walks along the list take O(1) a step, and anything else O(log n).
#pragma once

#include "tracer/containers/lists.h"
#include "tracer/containers/node_order.h"

/** What a node has while it is in no chain. */
struct loose_node {
	union {
		struct code_point *made_in; // until it has been linked: the recorded call that allocated it
		struct chain *left;         // afterwards: the one that it was last in
	};
	struct code_point *made_by;     // the library operation that allocated it
	uint32_t sites[2], accesses[2]; // [write]: one of its accesses, and their number
};

struct node {
	union {
		struct order_node order; // first
		struct loose_node loose;
	};
	struct node *previous;
	ph_addr link;        // the value last stored in it
	uint64_t link_words; // as in node_layout
	uint64_t serial : 62;
	bool was_linked : 1;
	bool counts : 1; // as in site_key

	// What a walk needs has a cache line of its own.
	struct node *next;   // in its chain
	struct chain *chain; // NULL if it is loose; may be out of date unless `version` is current
	ph_addr link_at;     // the address of its link
	const void *node_ahead, *region_ahead; // only to prefetch: they may be gone
	uint64_t version;
	int64_t label; // its position plus the chain's origin
	struct region *region;
};

_Static_assert(sizeof(struct node) / 2 == CACHE_LINE_BYTES, "there may be millions");

struct chain {
	struct region instance; // in no map: its size covers the longest that it has been
	struct order_node *root;
	struct node *first, *last;
	uint64_t length, version;
	int64_t origin;
	// The link addresses of its first nodes, as far as it has been walked since it last changed; and the
	// next node.
	VEC(uint64_t) walked;
	struct node *unwalked;
	enum operation relinking; // a sort or reverse that is under way
	struct site_key relinking_site;
	struct node
		*turned;  // the links up to this node have been turned round, perhaps as a reversal by hand
	bool is_clearing; // the frees that follow are part of one clear
};

struct chain_pool {
	VEC(struct chain *) all, spare;
	struct u64_map idle; // by object: an emptied chain, so that a queue that runs dry stays one instance
	uint64_t clock;
	struct slab nodes;
};

struct chain_pool *chain_pool_of(struct traced_process *process);
/** Sets `node->chain` right. */
uint64_t chain_position(struct node *node);
struct chain *chain_create(struct traced_process *process, struct traced_object *object);
/** `after` is NULL for the front. `kind` is EDIT_INSERT or EDIT_LENGTH. */
void chain_insert(struct traced_process *process, struct chain *chain, struct node *after, struct node *node,
                  const struct site_key *site, enum edit_kind kind);
/** `kind` is EDIT_DELETE, EDIT_LENGTH, or EDIT_KINDS to say nothing. */
void chain_remove(struct traced_process *process, struct node *node, const struct site_key *site,
                  enum edit_kind kind);
/** Makes a chain of `node` and all after it. */
void chain_split_before(struct traced_process *process, struct node *node, const struct site_key *site);
void chain_append_chain(struct traced_process *process, struct chain *front, struct chain *back,
                        const struct site_key *site);
/** Gives the chain's own nodes a new order. */
void chain_reorder(struct traced_process *process, struct chain *chain, struct node *const *nodes);
void chain_pool_free(struct traced_process *process);

static inline bool node_has_link_at(const struct node *node, uint64_t offset)
{
	return offset / sizeof(uint64_t) < 64 && node->link_words >> offset / sizeof(uint64_t) & 1;
}

// list_walk.c
/** The adapter's `locate`. */
bool linked_locate(struct region *region, struct span span, enum direction direction, struct access *ret);
