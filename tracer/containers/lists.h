// tracer/containers/lists.h: follows the structure of lists, and reports each change as an edit.
// A list's header cannot be trusted: at -O2 it may live in registers. So an adapter goes by the elements
// that are written, the blocks that come and go, the library call that the thread is in, and those stored
// pointers that the engines record. A region's `plain_size` says how much of it needs no adapter.
#pragma once

#include "dwarf/select/node_layout.h"
#include "tracer/objects/adapter.h"
#include "tracer/probes/repeats.h"

/** A pointer that the program has stored. */
struct stored_pointer {
	struct traced_thread *thread;
	ph_addr address;
	uint64_t value;
	struct region *target; // that holds `value`, or NULL
	struct site_key site;
};

// lists.c
void lists_value_stored(struct traced_thread *thread, const struct probe *probe, ph_addr address,
                        uint64_t value);
void list_emit_edit(struct traced_process *process, const struct site_key *site,
                    const struct event_edit *edit);
enum list_action action_of(const struct site_key *site);
/** The site of the call that the thread is in. */
struct site_key site_of_call(const struct traced_thread *thread);
bool sites_share_line(const struct site_key *a, const struct site_key *b);

static inline void list_set_plain_size(struct traced_process *process, struct region *region, uint64_t size)
{
	if (size < region->plain_size)
		emitter_release_region(&process->trace->emitter, region);
	region->plain_size = size;
}

static inline void hull_add(struct span *hull, const struct region *region)
{
	ph_addr end = ph_max(hull->address + hull->size, region->begin + region->size);
	hull->address = hull->size ? ph_min(hull->address, region->begin) : region->begin;
	hull->size = end - hull->address;
}

// list_vector.c
/** `thread` is NULL for one that is found on attaching; vector_adopt then gives its length. */
void vector_block_added(struct traced_process *process, struct traced_thread *thread, struct region *region);
void vector_adopt(struct traced_process *process, struct region *region, uint64_t used_bytes);
void vector_pointer_stored(const struct stored_pointer *stored);
void vector_finish_growths(struct traced_thread *thread);
extern const struct list_adapter vector_adapter;

// list_growable.c
/** What realloc carries over from the old block. */
void growable_releasing(struct traced_thread *thread, struct region *region);
void growable_block_added(struct traced_thread *thread, struct region *region, bool by_realloc);
/** Ends what was carried over, if no new block took it. */
void growable_forget(struct traced_thread *thread);
/** True if the copy was a shift within a list, and has been reported. */
bool growable_moved(struct traced_thread *thread, struct span to, ph_addr from, const char *via);

void growable_pointer_stored(const struct stored_pointer *stored);
/** `stored` is a number beside the pointer to `region`. */
void growable_number_stored(const struct stored_pointer *stored, struct region *region);
extern const struct list_adapter growable_adapter;

// shifts.c
/** As growable_moved, for a plain array or a string. */
bool front_shifted(struct traced_thread *thread, struct span to, ph_addr from, const char *via);

// list_linked.c
void linked_node_added(struct traced_process *process, struct traced_thread *thread, struct region *region,
                       const struct node_layout *layout);
/** In the holder's link. */
void linked_pointer_stored(const struct stored_pointer *stored, struct region *holder);
/** A splice has stored its first node's address, in `holder` or else in a list's header. */
void linked_spliced(const struct stored_pointer *stored, struct region *holder);
/** On attaching: puts `region`'s node after `previous`'s, or starts a list with it. */
void linked_adopt(struct traced_process *process, struct region *previous, struct region *region);
extern const struct list_adapter linked_adapter;

// pool.c
/** Only nodes count for the length. */
enum pool_part { POOL_NODE, POOL_BUCKETS, POOL_REST };

/** `thread` may be NULL. */
void pool_block_added(struct traced_process *process, struct traced_thread *thread, struct region *region,
                      enum pool_part part);
void pools_free(struct traced_process *process);

// list_deque.c
void deque_block_added(struct traced_thread *thread, struct region *region);
/** On attaching: its blocks in order, its cursors, and where the first of those is stored. */
void deque_adopt(struct traced_process *process, struct region *const *blocks, size_t count,
                 const uint64_t cursors[2], uint64_t begin_word);
void deque_pointer_stored(const struct stored_pointer *stored);

extern const struct list_adapter deque_adapter;

// list_walk.c
/** For a column whose probe's region is a node. Returns how many of the next `rows` each take the next node.
 */
uint64_t linked_follow_column(struct traced_thread *thread, const struct repeats *repeats, size_t index,
                              uint64_t rows, struct run_column *ret);
