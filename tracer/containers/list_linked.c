// Linked lists, the library's and the program's own. A head may live in a register, so a list is known by
// its nodes alone: by what is stored in their forward links, and by their being freed. A node that is
// linked to none is loose, and its accesses wait until it has a position.
#include "tracer/containers/chain.h"

// With fewer nodes, ending the first one's link is more likely a delete.
enum { MIN_REVERSED = 3 };

static struct node *node_at(struct traced_process *process, ph_addr address)
{
	const struct region *region = region_map_find(&process->regions, address);
	return region && region->adapter == &linked_adapter ? region->list : NULL;
}

static uint64_t link_offset(const struct node *node)
{
	return node->link_at - node->region->begin;
}

/** A link may also point to a list's header inside some other kind of node. */
static struct node *linked_from(struct traced_process *process, const struct node *node)
{
	struct node *next = node_at(process, node->link);
	return next && next != node && link_offset(next) == link_offset(node) && node->link <= next->link_at
	               ? next
	               : NULL;
}

static void report_loose_accesses(struct traced_process *process, const struct loose_node *loose,
                                  const struct chain *chain, uint64_t position)
{
	uint64_t offset = position * chain->instance.object->about.element_size;
	for (int write = 0; write < 2; write++) {
		struct run_column column = { chain->instance.instance, loose->sites[write], offset, 0, NULL };
		if (loose->accesses[write])
			emit(&process->trace->emitter,
			     &(struct event){ EVENT_RUN, .run = { loose->accesses[write], 1, &column } });
	}
}

static void insert(struct traced_process *process, struct chain *chain, struct node *after, struct node *node,
                   const struct site_key *site)
{
	enum list_action action = action_of(site);
	bool is_insert =
		action != ACTION_CONSTRUCT && action != ACTION_RESIZE && node->region->object->has_links;
	struct loose_node loose = node->loose;
	chain_insert(process, chain, after, node, site, is_insert ? EDIT_INSERT : EDIT_LENGTH);
	report_loose_accesses(process, &loose, chain, chain_position(node));
}

static void start_chain(struct traced_process *process, struct node *node, const struct site_key *site)
{
	insert(process, chain_create(process, node->region->object), NULL, node, site);
}

static void start_where_made(struct traced_process *process, struct node *node)
{
	struct site_key site = { 0 };
	if (!node->was_linked)
		site = (struct site_key){ .caller = node->loose.made_in,
			                  .call = node->loose.made_by,
			                  .counts = node->counts };
	start_chain(process, node, &site);
}

/** The new order is that of the links, from the node that none of them leads to. */
static void finish_relinking(struct traced_process *process, struct chain *chain)
{
	enum edit_kind kind = chain->relinking == OPERATION_SORT ? EDIT_SORT : EDIT_REVERSE;
	VEC(struct node *) nodes = { 0 };
	struct u64_map unplaced = { 0 }, led_to = { 0 };
	chain->relinking = OPERATION_NONE;
	for (struct node *node = chain->first; node; node = node->next) {
		u64_map_put(&unplaced, (uintptr_t)node, node);
		u64_map_put(&led_to, (uintptr_t)linked_from(process, node), node);
	}
	for (int any = 0; any < 2; any++)
		for (struct node *start = chain->first; start; start = start->next)
			if (any || !u64_map_get(&led_to, (uintptr_t)start))
				for (struct node *node = start;
				     node && u64_map_remove(&unplaced, (uintptr_t)node);
				     node = linked_from(process, node))
					vec_push(&nodes, node);
	chain_reorder(process, chain, nodes.items);
	list_emit_edit(
		process, &chain->relinking_site,
		&(struct event_edit){ chain->instance.instance, 0, kind, 0, chain->length, chain->length });
	vec_free(&nodes);
	u64_map_free(&unplaced, NULL);
	u64_map_free(&led_to, NULL);
}

static void link_member(struct traced_process *process, struct node *node, struct node *next,
                        const struct site_key *site);

/** It was no reversal after all: each of those nodes has left the front for another list. */
static void undo_turning(struct traced_process *process, struct chain *chain)
{
	const struct node *last = chain->turned;
	struct site_key site = chain->relinking_site;
	chain->turned = NULL;
	for (struct node *node = NULL, *next = chain->first; node != last;) {
		node = next;
		next = node->next;
		struct node *target = linked_from(process, node);
		if (target && target->chain)
			chain_position(target);
		chain_position(node);
		link_member(process, node, target, &site);
	}
}

/** True if this store is a step of turning the links round from the front. */
static bool turns_round(struct traced_process *process, struct node *node, const struct node *next,
                        const struct site_key *site)
{
	struct chain *chain = node->chain;
	if (site->call || next != node->previous || chain->turned != node->previous ||
	    chain->length < MIN_REVERSED)
		return false;
	chain->turned = node->next ? node : NULL;
	chain->relinking_site = *site;
	if (!node->next) {
		chain->relinking = OPERATION_REVERSE;
		finish_relinking(process, chain);
	}
	return true;
}

/** The node's chain, after any sort or reverse that `site` is not part of; NULL if it is loose. */
static struct chain *settled_chain(struct traced_process *process, struct node *node,
                                   const struct site_key *site)
{
	if (!node || !node->chain)
		return NULL;
	chain_position(node);
	if (node->chain->turned && node != node->chain->turned->next) {
		undo_turning(process, node->chain);
		return settled_chain(process, node, site);
	}
	if (node->chain->relinking && (node->chain->relinking != site->operation ||
	                               !sites_share_line(site, &node->chain->relinking_site)))
		finish_relinking(process, node->chain);
	return node->chain;
}

/** The same, for a change that no reversal makes. */
static struct chain *unturned_chain(struct traced_process *process, struct node *node,
                                    const struct site_key *site)
{
	struct chain *chain = settled_chain(process, node, site);
	if (!chain || !chain->turned)
		return chain;
	undo_turning(process, chain);
	return settled_chain(process, node, site);
}

static void link_loose(struct traced_process *process, struct node *node, struct node *next,
                       const struct site_key *site)
{
	if (!next)
		return;
	node->region->object->has_links = next->region->object->has_links = true;
	if (!next->chain && next->serial > node->serial && !next->was_linked) {
		start_chain(process, node, site);
		insert(process, node->chain, node, next, site);
		return;
	}
	if (!next->chain)
		start_chain(process, next, site);
	// Further in, it joins when its predecessor is linked to it.
	if (!next->previous)
		insert(process, next->chain, NULL, node, site);
}

static void link_to_other_chain(struct traced_process *process, struct node *node, struct node *next,
                                const struct site_key *site)
{
	if (node->next)
		chain_split_before(process, node->next, site);
	if (!next)
		return;
	if (next->previous)
		chain_split_before(process, next, site);
	chain_position(node);
	chain_position(next);
	chain_append_chain(process, node->chain, next->chain, site);
}

static void link_member(struct traced_process *process, struct node *node, struct node *next,
                        const struct site_key *site)
{
	struct node *old = node->next, *beyond = next && !next->chain ? linked_from(process, next) : NULL;
	bool is_in_chain = next && next->chain == node->chain;
	bool takes_front =
		!node->previous && old && (!next || next->chain || (next->was_linked && beyond != old));
	if (next == old || (is_in_chain && chain_position(next) < chain_position(node)))
		return; // the second closes a ring
	if (is_in_chain || (!next && old && !old->next)) {
		while (node->next != next)
			chain_remove(process, node->next, site, EDIT_DELETE);
	} else if (takes_front) {
		chain_remove(process, node, site, EDIT_DELETE);
		link_loose(process, node, next, site);
	} else if (next && !next->chain) {
		if (old && beyond && beyond == old->next)
			chain_remove(process, old, site, EDIT_DELETE);
		insert(process, node->chain, node, next, site);
	} else {
		link_to_other_chain(process, node, next, site);
	}
}

void linked_pointer_stored(const struct stored_pointer *stored, struct region *holder)
{
	struct traced_process *process = stored->thread->process;
	struct node *node = holder->list;
	struct chain *chain = settled_chain(process, node, &stored->site);
	node->link = stored->value;
	struct node *next = linked_from(process, node);
	if (chain && turns_round(process, node, next, &stored->site))
		return;
	chain = unturned_chain(process, node, &stored->site);
	if (chain && next)
		next->region->object->has_links = node->region->object->has_links = true;
	unturned_chain(process, next, &stored->site);
	if (chain &&
	    (stored->site.operation == OPERATION_SORT || stored->site.operation == OPERATION_REVERSE)) {
		chain->relinking = stored->site.operation;
		chain->relinking_site = stored->site;
	} else if (stored->site.point->splices) {
		return; // its links make no sense one at a time
	} else if (chain) {
		link_member(process, node, next, &stored->site);
	} else {
		link_loose(process, node, next, &stored->site);
	}
}

void linked_spliced(const struct stored_pointer *stored, struct region *holder)
{
	struct traced_process *process = stored->thread->process;
	const struct splice splice = stored->thread->splice;
	const struct site_key *site = &stored->site;
	struct node *after = holder ? holder->list : NULL, *before = node_at(process, splice.position);
	struct node *node = node_at(process, splice.first), *end = node_at(process, splice.end);
	if ((after && stored->address != after->link_at) || site->operation == OPERATION_SORT)
		return;
	stored->thread->splice.first = 0;
	while (node && node != end && node != after && node != before) {
		struct node *next = settled_chain(process, node, site) ? node->next : NULL;
		if (node->chain)
			chain_remove(process, node, site, EDIT_DELETE);
		struct node *neighbour = after ? after : before;
		if (action_of(site) != ACTION_ERASE) {
			node->region->object->has_links = true;
			if (neighbour && !neighbour->chain)
				start_chain(process, neighbour, site);
			insert(process,
			       neighbour ? settled_chain(process, neighbour, site)
			                 : chain_create(process, node->region->object),
			       after, node, site);
			after = node;
		}
		node = next;
	}
}

static enum operation operation_of(const struct list_access *access, const struct node *node)
{
	enum list_action action = action_of(&access->site);
	bool at_link = node_has_link_at(node, access->span.address - access->region->begin);
	if (action == ACTION_NONE)
		return at_link && !access->site.operation && access->site.direction != DIRECTION_READ
		               ? OPERATION_UPKEEP
		               : access->site.operation;
	// What an insert or a constructor reads of a value is the source of a copy.
	bool is_source = access->site.direction == DIRECTION_READ &&
	                 (action < ACTION_ERASE || action == ACTION_CONSTRUCT) && !at_link;
	return is_source ? OPERATION_NONE : OPERATION_UPKEEP;
}

static void on_access(const struct list_access *access)
{
	struct traced_process *process = access->process;
	struct node *node = access->region->list;
	struct chain *chain = settled_chain(process, node, &access->site);
	struct list_access as_element = *access;
	as_element.site.size = 1;
	if (chain) {
		uint64_t offset = chain_position(node) * chain->instance.object->about.element_size;
		list_emit_access(&as_element, chain->instance.instance, offset, 1,
		                 chain->turned ? OPERATION_UPKEEP : operation_of(access, node));
		return;
	}
	for (int write = 0; access->site.counts && write < 2; write++) {
		as_element.site.direction = write ? DIRECTION_WRITE : DIRECTION_READ;
		as_element.site.operation = OPERATION_UPKEEP;
		if (access->site.direction & as_element.site.direction && !node->loose.accesses[write]++)
			node->loose.sites[write] = emit_site(&process->trace->emitter, &as_element.site);
	}
}

static void on_releasing(struct traced_thread *thread, struct region *region)
{
	struct traced_process *process = thread->process;
	struct node *node = region->list;
	struct site_key site = site_of_call(thread);
	enum list_action action = action_of(&site);
	// One that never had a neighbour was a list by itself.
	if (!node->was_linked)
		start_where_made(process, node);
	struct chain *chain = unturned_chain(process, node, &site);
	if (!chain)
		return;
	if (action == ACTION_CLEAR && !chain->is_clearing) {
		list_emit_edit(
			process, &site,
			&(struct event_edit){ chain->instance.instance, 0, EDIT_CLEAR, 0, chain->length, 0 });
		chain->is_clearing = true;
	}
	chain_remove(process, node, &site,
	             chain->is_clearing || action == ACTION_DESTROY                ? EDIT_KINDS
	             : action >= ACTION_RESIZE || !node->region->object->has_links ? EDIT_LENGTH
	                                                                           : EDIT_DELETE);
}

static void on_ending(struct traced_process *process, struct region *region)
{
	struct node *node = region->list;
	struct site_key nowhere = { 0 };
	if (!node->chain && (node->loose.accesses[0] || node->loose.accesses[1])) {
		const struct chain *left = node->was_linked ? node->loose.left : NULL;
		if (left && left->instance.instance != INSTANCE_UNBORN &&
		    left->instance.object == region->object)
			report_loose_accesses(process, &node->loose, left, 0);
		else
			start_where_made(process, node);
	}
	if (unturned_chain(process, node, &nowhere))
		chain_remove(process, node, &nowhere, EDIT_KINDS);
	slab_return(&chain_pool_of(process)->nodes, node);
}

void linked_node_added(struct traced_process *process, struct traced_thread *thread, struct region *region,
                       const struct node_layout *layout)
{
	struct site_key site = thread ? site_of_call(thread) : (struct site_key){ 0 };
	struct node *node = region->list = slab_take(&chain_pool_of(process)->nodes, sizeof(*node));
	*node = (struct node){ .loose = { .made_in = site.caller, .made_by = site.call },
		               .link_words = layout->link_words,
		               .serial = ++process->node_count,
		               .counts = site.counts,
		               .link_at = region->begin + layout->next_at,
		               .region = region };
	region->adapter = &linked_adapter;
	hull_add(&process->node_hull, region);
	region->plain_size = 0;
}

void linked_adopt(struct traced_process *process, struct region *previous, struct region *region)
{
	struct node *before = previous ? previous->list : NULL;
	if (before) {
		before->link = region->begin;
		chain_position(before);
	}
	struct node *node = region->list;
	struct site_key nowhere = { 0 };
	node->region->object->has_links = true;
	if (!node->chain)
		chain_insert(process, before ? before->chain : chain_create(process, region->object), before,
		             node, &nowhere, EDIT_LENGTH);
	else if (before && !chain_position(node) && node->chain != before->chain)
		chain_append_chain(process, before->chain, node->chain, &nowhere);
}

const struct list_adapter linked_adapter = { on_access, on_releasing, on_ending, linked_locate,
	                                     .counts_by_node = true };
