// std::deque. Each slot of each block has a label, counted on from the first block, and the elements are a
// range of labels. Writes beyond that range are inserts; pops show only in the stored cursors. A new block
// joins the deque whose header comes to point into it.
#include "tracer/containers/lists.h"

struct deque {
	struct region instance; // in no map: its size covers the longest that it has been
	int64_t begin, end;
	size_t blocks;
	struct site_key last_insert;
	uint64_t begin_word; // where its first cursor is stored, once that has been seen
	// An insert or erase in the middle moves the elements on the shorter side.
	bool is_shifting;
	int64_t shift_begin, shift_end, grown_front, grown_back;
	struct site_key shift_site;
	VEC(uint64_t) header_words; // its keys in process->deque_words
};

struct deque_block {
	struct deque *deque; // NULL until it is known
	int64_t label;       // of its first slot
	bool is_placed;      // else it has no label yet
};

enum { MAX_HEADER_WORDS = 16, ITERATOR_BYTES = 4 * sizeof(void *) /* from the first cursor to the last */ };

static uint64_t element_size_of(const struct region *region)
{
	return region->object->about.element_size;
}

static int64_t slots_of(const struct region *region)
{
	return (int64_t)(region->size / element_size_of(region));
}

static void make_room(struct traced_process *process, struct deque *deque, uint64_t length)
{
	uint64_t size = length * element_size_of(&deque->instance);
	if (size <= deque->instance.size)
		return;
	deque->instance.size = size;
	if (deque->instance.instance != INSTANCE_UNBORN)
		emit(&process->trace->emitter,
		     &(struct event){ EVENT_RESIZE, .resize = { deque->instance.instance, size, false } });
}

static void report(struct traced_process *process, struct deque *deque, const struct site_key *site,
                   enum edit_kind kind, int64_t index, uint64_t count)
{
	storage_announce(process, &deque->instance, 0);
	list_emit_edit(process, site,
	               &(struct event_edit){ deque->instance.instance, 0, kind, index, count,
	                                     deque->end - deque->begin });
}

static void finish_shift(struct traced_process *process, struct deque *deque)
{
	int64_t count = deque->grown_front + deque->grown_back;
	int64_t label = deque->grown_front ? deque->shift_end - count : deque->shift_begin;
	if (count)
		report(process, deque, &deque->shift_site, EDIT_INSERT,
		       ph_min(ph_max(label, deque->begin), deque->end - count) - deque->begin, count);
	deque->is_shifting = false;
	deque->grown_front = deque->grown_back = 0;
}

static void note_shift(const struct list_access *access, struct deque *deque, int64_t first, int64_t end)
{
	bool grows = first < deque->begin || end > deque->end;
	if (grows || (deque->is_shifting && !sites_share_line(&access->site, &deque->shift_site)))
		finish_shift(access->process, deque);
	deque->shift_begin = deque->is_shifting ? ph_min(deque->shift_begin, first) : first;
	deque->shift_end = deque->is_shifting ? ph_max(deque->shift_end, end) : end;
	deque->is_shifting = true;
	deque->shift_site = access->site;
	deque->grown_front += ph_max(deque->begin - first, 0);
	deque->grown_back += ph_max(end - deque->end, 0);
	deque->begin = ph_min(deque->begin, first);
	deque->end = ph_max(deque->end, end);
	make_room(access->process, deque, deque->end - deque->begin);
}

static void set_range(struct traced_process *process, struct deque *deque, const struct site_key *site,
                      enum edit_kind kind, int64_t begin, int64_t end)
{
	finish_shift(process, deque);
	int64_t old_length = deque->end - deque->begin, length = end - begin,
		index = begin != deque->begin ? 0 : ph_min(old_length, length);
	deque->begin = begin;
	deque->end = end;
	make_room(process, deque, length);
	if (length != old_length)
		report(process, deque, site, kind, index, llabs(length - old_length));
}

static void join(struct region *region, struct deque *deque, int64_t label)
{
	*(struct deque_block *)region->list = (struct deque_block){ deque, label, true };
	deque->blocks++;
}

static void start_deque(struct region *region, int64_t first_slot)
{
	struct deque *deque = ph_new(struct deque);
	deque->instance = (struct region){ .size = element_size_of(region),
		                           .instance = INSTANCE_UNBORN,
		                           .storage = STORAGE_HEAP,
		                           .object = region->object };
	deque->begin = deque->end = first_slot;
	join(region, deque, 0);
}

static int64_t floor_to(int64_t label, int64_t slots)
{
	return label - ((label % slots) + slots) % slots;
}

/** A block in front is first used at its last slot, and one behind at its first. */
static void place(struct region *region, int64_t slot, enum list_action action)
{
	struct deque_block *block = region->list;
	int64_t slots = slots_of(region);
	bool is_in_front = slots > 1 ? slot > 0 : action == ACTION_PREPEND;
	block->label = is_in_front ? floor_to(block->deque->begin - 1, slots)
	                           : floor_to(block->deque->end + slots - 1, slots);
	block->is_placed = true;
}

/** True if the write makes a new element. */
static bool follow_push(const struct list_access *access, struct deque *deque, int64_t first, int64_t end)
{
	struct traced_process *process = access->process;
	enum list_action action = action_of(&access->site);
	bool is_inside = first >= deque->begin && end <= deque->end;
	// Only a push may write outside, even if it was merged with other code and so has no name.
	if (action != ACTION_APPEND && action != ACTION_PREPEND && (action || is_inside || end - first > 1))
		return false;
	if (is_inside &&
	    (deque->begin_word || !access->site.point || access->site.point != deque->last_insert.point))
		return sites_share_line(&access->site, &deque->last_insert);
	// The same site again, on an element that we think is there: pops have gone unseen.
	if (is_inside)
		set_range(process, deque, &access->site, EDIT_DELETE,
		          action == ACTION_APPEND ? deque->begin : end,
		          action == ACTION_APPEND ? first : deque->end);
	deque->last_insert = access->site;
	if (first == deque->end || end == deque->begin)
		set_range(process, deque, &access->site, EDIT_INSERT, ph_min(first, deque->begin),
		          ph_max(end, deque->end));
	return true;
}

static void on_access(const struct list_access *access)
{
	struct region *region = access->region;
	struct deque_block *block = region->list;
	uint64_t size = element_size_of(region), offset = access->span.address - region->begin;
	if (!block->deque)
		start_deque(region, (int64_t)(offset / size));
	if (!block->is_placed)
		place(region, (int64_t)(offset / size), action_of(&access->site));
	struct deque *deque = block->deque;
	int64_t first = block->label + (int64_t)(offset / size),
		end = block->label + (int64_t)((offset + access->span.size - 1) / size) + 1;
	enum list_action action = action_of(&access->site);
	enum operation operation = access->site.operation;
	if (action != ACTION_INSERT && action != ACTION_ERASE)
		finish_shift(access->process, deque);
	else if (access->site.direction & DIRECTION_WRITE)
		note_shift(access, deque, first, end);
	if (access->site.direction & DIRECTION_WRITE && follow_push(access, deque, first, end))
		operation = OPERATION_INSERT;
	else if (action == ACTION_INSERT || (action >= ACTION_ERASE && action <= ACTION_CLEAR) ||
	         action == ACTION_DESTROY)
		operation = OPERATION_UPKEEP;
	if (first < deque->begin || end > deque->end)
		set_range(access->process, deque, &access->site, EDIT_LENGTH, ph_min(first, deque->begin),
		          ph_max(end, deque->end));
	storage_announce(access->process, &deque->instance, 0);
	list_emit_access(access, deque->instance.instance, (first - deque->begin) * size + offset % size,
	                 access->span.size, operation);
}

static void note_header_word(struct traced_process *process, struct deque *deque, ph_addr address)
{
	if (u64_map_get(&process->deque_words, address) == deque)
		return;
	// The slots of its table of blocks come this way too, and are many.
	if (deque->header_words.count == MAX_HEADER_WORDS) {
		if (u64_map_get(&process->deque_words, vec_last(&deque->header_words)) == deque)
			u64_map_remove(&process->deque_words, vec_last(&deque->header_words));
		deque->header_words.count--;
	}
	u64_map_put(&process->deque_words, *vec_push(&deque->header_words, address), deque);
}

/** An erase moves the end that is next to the elements that it shifted. */
static void shrink(const struct stored_pointer *stored, struct deque *deque, int64_t label, bool at_front)
{
	struct traced_process *process = stored->thread->process;
	enum list_action action = action_of(&stored->site);
	bool has_shifted = deque->is_shifting && action_of(&deque->shift_site) == ACTION_ERASE;
	int64_t count = at_front ? label - deque->begin : deque->end - label;
	if (count <= 0 || label < deque->begin || label > deque->end)
		return;
	int64_t first = at_front      ? (has_shifted ? deque->shift_end : label) - count
	                : has_shifted ? deque->shift_begin
	                              : label;
	int64_t index = ph_min(ph_max(first, deque->begin), deque->end - count) - deque->begin;
	finish_shift(process, deque);
	*(at_front ? &deque->begin : &deque->end) = label;
	bool is_clear = action == ACTION_CLEAR && deque->begin == deque->end;
	report(process, deque, &stored->site,
	       is_clear                ? EDIT_CLEAR
	       : action > ACTION_CLEAR ? EDIT_LENGTH
	                               : EDIT_DELETE,
	       index, count);
}

/** The header also holds each end's block, so a pointer to a block's start says nothing. */
static void find_cursors(const struct stored_pointer *stored, struct deque *deque, int64_t label)
{
	enum list_action action = action_of(&stored->site);
	if (!stored->site.point->stores_links || stored->value == stored->target->begin)
		return;
	if (action == ACTION_APPEND || action == ACTION_POP_BACK ||
	    (action == ACTION_INSERT && deque->grown_back && label == deque->end))
		deque->begin_word = stored->address - ITERATOR_BYTES;
	else if (action == ACTION_PREPEND || action == ACTION_POP_FRONT)
		deque->begin_word = stored->address;
}

void deque_pointer_stored(const struct stored_pointer *stored)
{
	struct traced_process *process = stored->thread->process;
	struct deque_block *block = stored->target->list;
	struct deque *holder = u64_map_get(&process->deque_words, stored->address);
	if (!block->deque && holder &&
	    element_size_of(&holder->instance) == element_size_of(stored->target)) {
		join(stored->target, holder, 0);
		block->is_placed = false;
	}
	struct deque *deque = block->deque;
	int64_t slot = (int64_t)((stored->value - stored->target->begin) / element_size_of(stored->target));
	if (!deque)
		return;
	bool is_new_word = holder != deque;
	if (stored->site.point->stores_links)
		note_header_word(process, deque, stored->address);
	if (block->is_placed && (!deque->begin_word || is_new_word))
		find_cursors(stored, deque, block->label + slot);
	bool at_front = stored->address == deque->begin_word;
	if (!deque->begin_word || (!at_front && stored->address != deque->begin_word + ITERATOR_BYTES))
		return;
	if (!block->is_placed)
		place(stored->target, slot, action_of(&stored->site));
	shrink(stored, deque, block->label + slot, at_front);
}

static void take_block(struct traced_process *process, struct region *region)
{
	region->list = ph_new(struct deque_block);
	region->adapter = &deque_adapter;
	region->plain_size = 0;
	hull_add(&process->sequence_hull, region);
}

void deque_adopt(struct traced_process *process, struct region *const *blocks, size_t count,
                 const uint64_t cursors[2], uint64_t begin_word)
{
	int64_t slots = slots_of(blocks[0]), size = (int64_t)element_size_of(blocks[0]);
	for (size_t at = 0; at < count; at++)
		take_block(process, blocks[at]);
	start_deque(blocks[0], (int64_t)(cursors[0] - blocks[0]->begin) / size);
	struct deque *deque = ((struct deque_block *)blocks[0]->list)->deque;
	for (size_t at = 1; at < count; at++)
		join(blocks[at], deque, (int64_t)at * slots);
	deque->begin_word = begin_word;
	note_header_word(process, deque, begin_word);
	note_header_word(process, deque, begin_word + ITERATOR_BYTES);
	set_range(process, deque, &(struct site_key){ 0 }, EDIT_LENGTH, deque->begin,
	          (int64_t)(count - 1) * slots + (int64_t)(cursors[1] - blocks[count - 1]->begin) / size);
}

void deque_block_added(struct traced_thread *thread, struct region *region)
{
	struct site_key site = site_of_call(thread);
	const struct region *previous = region_map_find(&thread->process->regions, thread->last_deque_block);
	take_block(thread->process, region);
	thread->last_deque_block = region->begin;
	if (action_of(&site) >= ACTION_APPEND && action_of(&site) <= ACTION_INSERT)
		return;
	// A constructor takes its table, then all its blocks in order.
	const struct deque_block *before = previous && previous != region &&
	                                                   previous->adapter == &deque_adapter &&
	                                                   previous->object == region->object
	                                           ? previous->list
	                                           : NULL;
	if (before && before->deque && before->is_placed)
		join(region, before->deque, before->label + slots_of(region));
	else if (action_of(&site) != ACTION_RESIZE)
		start_deque(region, 0);
}

static void on_ending(struct traced_process *process, struct region *region)
{
	struct deque *deque = ((struct deque_block *)region->list)->deque;
	free(region->list);
	if (!deque || --deque->blocks)
		return;
	finish_shift(process, deque);
	emit_death(&process->trace->emitter, &deque->instance);
	vec_each(address, &deque->header_words)
		if (u64_map_get(&process->deque_words, *address) == deque)
			u64_map_remove(&process->deque_words, *address);
	vec_free(&deque->header_words);
	free(deque);
}

static bool locate(struct region *region, struct span span, enum direction direction, struct access *ret)
{
	const struct deque_block *block = region->list;
	const struct deque *deque = block->deque;
	if (!deque || !block->is_placed || deque->is_shifting)
		return false;
	int64_t size = (int64_t)element_size_of(region),
		offset = (block->label - deque->begin) * size + (int64_t)(span.address - region->begin);
	*ret = (struct access){ deque->instance.instance, 0, offset };
	(void)direction;
	return offset >= 0 && offset + (int64_t)span.size <= (deque->end - deque->begin) * size;
}

const struct list_adapter deque_adapter = { .access = on_access, .ending = on_ending, .locate = locate };
