// std::vector. Its length follows from writes past the end, from the shifts of insert and erase, and from
// the end pointer where that is stored. A new block is known as the same vector only when the old one is
// freed in the same call, so its accesses wait until then.
#include "tracer/containers/lists.h"

enum { MAX_GROWTHS = 4 }; // a vector of vectors grows inside another's growth

struct waiting_access {
	struct site_key site;
	uint64_t offset, size, repeats; // adjacent ones
};

/** An insert or erase whose extent is not yet known, or a growth. Elements, not bytes. */
struct change {
	enum list_action action;
	struct site_key site; // of its first write
	uint64_t first_written, last_written, lowest_written, written_end, read_end;
};

struct vector {
	uint64_t element_size, length, announced_size;
	bool is_changing, has_just_appended;
	struct change change;
	struct traced_thread *grower; // while it is new
	VEC(struct waiting_access) waiting;
	struct site_key last_append;
	uint64_t end_word; // where its end pointer is stored, once that has been seen
};

static void edit(struct traced_process *process, struct region *region, const struct site_key *site,
                 enum edit_kind kind, uint64_t index, uint64_t count)
{
	struct vector *vector = region->list;
	uint64_t length = kind == EDIT_LENGTH   ? count
	                  : kind == EDIT_INSERT ? vector->length + count
	                                        : vector->length - count;
	if (length != vector->length) {
		storage_announce(process, region, 0);
		list_emit_edit(process, site,
		               &(struct event_edit){ region->instance, 0, kind, index, count, length });
	}
	vector->length = length;
	list_set_plain_size(process, region, length * vector->element_size);
}

/** A pop_back may leave no trace, until the next call shows where the end is. */
static void correct_length(struct traced_process *process, struct region *region, const struct site_key *site,
                           uint64_t length)
{
	const struct vector *vector = region->list;
	if (length < vector->length)
		edit(process, region, site, EDIT_DELETE, length, vector->length - length);
	else
		edit(process, region, site, EDIT_LENGTH, 0, length);
}

static void finish_change(struct traced_process *process, struct region *region)
{
	struct vector *vector = region->list;
	const struct change *change = &vector->change;
	if (!vector->is_changing)
		return;
	vector->is_changing = false;
	list_set_plain_size(process, region, vector->length * vector->element_size);
	if (change->action == ACTION_ERASE && change->read_end > change->written_end && change->written_end) {
		correct_length(process, region, &change->site, change->read_end);
		edit(process, region, &change->site, EDIT_DELETE, change->lowest_written,
		     change->read_end - change->written_end);
	} else if (change->action == ACTION_INSERT && change->written_end) {
		if (change->written_end <= vector->length)
			correct_length(process, region, &change->site, change->written_end - 1);
		edit(process, region, &change->site, EDIT_INSERT,
		     ph_min(change->lowest_written, vector->length), change->written_end - vector->length);
	}
}

static void note_write(struct change *change, const struct site_key *site, uint64_t first, uint64_t end)
{
	if (!change->written_end)
		*change =
			(struct change){ change->action, *site, first, first, first, end, change->read_end };
	change->last_written = first;
	change->lowest_written = ph_min(change->lowest_written, first);
	change->written_end = ph_max(change->written_end, end);
}

static void replay_waiting(struct traced_thread *thread, struct region *region, uint64_t old_length)
{
	struct vector *vector = region->list;
	enum list_action action = vector->change.action;
	vec_each(waiting, &vector->waiting) {
		struct list_access access = { thread->process, thread, region, { 0, 0 }, waiting->site };
		enum operation operation = action == ACTION_RESERVE || action == ACTION_RESIZE
		                                   ? OPERATION_UPKEEP
		                                   : OPERATION_INSERT;
		if (action == ACTION_RESIZE && waiting->offset >= old_length * vector->element_size)
			operation = OPERATION_NONE;
		for (uint64_t at = 0; at < waiting->repeats; at++)
			list_emit_access(&access, region->instance, waiting->offset + at * waiting->size,
			                 waiting->size, operation);
	}
	vec_free(&vector->waiting);
}

static void finish_growth(struct region *region)
{
	struct vector *vector = region->list;
	struct traced_thread *thread = vector->grower;
	const struct change *change = &vector->change;
	if (!thread)
		return;
	vector->grower = NULL;
	for (size_t at = thread->growths.count; at-- > 0;)
		if (thread->growths.items[at] == region)
			vec_remove(&thread->growths, at);
	if (vector->waiting.count)
		storage_announce(thread->process, region, 0);
	replay_waiting(thread, region, vector->length);
	if (change->action == ACTION_RESERVE || change->action == ACTION_RESIZE || !change->written_end) {
		edit(thread->process, region, &change->site, EDIT_LENGTH, 0,
		     change->written_end ? change->written_end
		                         : ph_min(vector->length, region->size / vector->element_size));
		return;
	}
	if (change->action == ACTION_APPEND || change->written_end <= vector->length)
		correct_length(thread->process, region, &change->site, change->written_end - 1);
	// A single new element is made first; a range comes in its turn, and so shows no position.
	uint64_t count = change->written_end - vector->length;
	edit(thread->process, region, &change->site, EDIT_INSERT,
	     count == 1 ? ph_min(change->first_written, vector->length) : vector->length, count);
	vector->last_append = change->site;
}

static void wait_for_growth(const struct list_access *access, uint64_t offset)
{
	struct vector *vector = access->region->list;
	struct waiting_access *last = vector->waiting.count ? &vec_last(&vector->waiting) : NULL;
	if (last && last->site.point == access->site.point && last->site.via == access->site.via &&
	    last->site.direction == access->site.direction && last->size == access->span.size &&
	    offset == last->offset + last->repeats * last->size)
		last->repeats++;
	else
		vec_push(&vector->waiting,
		         (struct waiting_access){ access->site, offset, access->span.size, 1 });
}

static struct region *growth_in_call(const struct traced_thread *thread, const struct region *old,
                                     const struct site_key *site)
{
	for (size_t at = thread->growths.count; at-- > 0;) {
		struct region *region = thread->growths.items[at];
		const struct vector *vector = region->list;
		if (region != old &&
		    vector->element_size == ((const struct vector *)old->list)->element_size &&
		    sites_share_line(&vector->change.site, site))
			return region;
	}
	return NULL;
}

/** The same instruction at the same element again, or a step against the shift's direction, is the next call.
 */
static bool continues_change(const struct vector *vector, const struct list_access *access, uint64_t first,
                             uint64_t end)
{
	const struct change *change = &vector->change;
	bool writes = access->site.direction & DIRECTION_WRITE;
	if (!vector->is_changing || change->action != action_of(&access->site))
		return false;
	if (!change->written_end)
		return true;
	if (change->action == ACTION_INSERT)
		return !writes || end <= change->written_end || change->lowest_written >= vector->length;
	bool repeats = first == change->first_written && access->site.point == change->site.point &&
	               access->site.via == change->site.via;
	return writes ? first >= change->last_written && !repeats
	              : access->site.point && first >= change->last_written;
}

static enum operation shift(const struct list_access *access, uint64_t first, uint64_t end)
{
	struct vector *vector = access->region->list;
	enum list_action action = action_of(&access->site);
	if (!continues_change(vector, access, first, end)) {
		finish_change(access->process, access->region);
		vector->change = (struct change){ .action = action };
	}
	vector->is_changing = true;
	list_set_plain_size(access->process, access->region, 0);
	if (access->site.direction & DIRECTION_WRITE)
		note_write(&vector->change, &access->site, first, end);
	else
		vector->change.read_end = ph_max(vector->change.read_end, end);
	return action == ACTION_ERASE ? OPERATION_DELETE : OPERATION_INSERT;
}

static enum operation append(const struct list_access *access, uint64_t first, uint64_t end)
{
	struct vector *vector = access->region->list;
	struct traced_process *process = access->process;
	// A move from another vector's element writes to that too, so only a known appending site shows a
	// pop.
	bool is_known = access->site.point && access->site.point == vector->last_append.point;
	if (end <= vector->length && !is_known)
		return end == vector->length && sites_share_line(&access->site, &vector->last_append)
		               ? OPERATION_INSERT
		               : access->site.operation;
	if (is_known || first > vector->length)
		correct_length(process, access->region, &access->site, first);
	vector->last_append = access->site;
	vector->has_just_appended = true;
	edit(process, access->region, &access->site, EDIT_INSERT, vector->length, end - vector->length);
	return OPERATION_INSERT;
}

static enum operation follow_access(const struct list_access *access, uint64_t first, uint64_t end)
{
	struct vector *vector = access->region->list;
	enum list_action action = action_of(&access->site);
	bool writes = access->site.direction & DIRECTION_WRITE;
	if (access->site.call && growth_in_call(access->thread, access->region, &access->site))
		return action == ACTION_RESERVE || action == ACTION_RESIZE ? OPERATION_UPKEEP
		                                                           : OPERATION_INSERT;
	if (action == ACTION_ERASE || (action == ACTION_INSERT && (writes || vector->is_changing)))
		return shift(access, first, end);
	finish_change(access->process, access->region);
	// Only an append may write past the end: through an inserter, or in code that was merged with
	// another's.
	bool is_inserter = writes && !action && first == vector->length && vector->length;
	if ((writes && action == ACTION_APPEND) || is_inserter)
		return append(access, first, end);
	if (end > vector->length && (writes || !action))
		edit(access->process, access->region, &access->site, EDIT_LENGTH, 0, end);
	if (action == ACTION_POP_BACK || action == ACTION_CLEAR || action == ACTION_DESTROY)
		return action == ACTION_POP_BACK ? OPERATION_DELETE : OPERATION_UPKEEP;
	return access->site.operation;
}

static void on_access(const struct list_access *access)
{
	struct region *region = access->region;
	struct vector *vector = region->list;
	uint64_t offset = access->span.address - region->begin, size = vector->element_size;
	uint64_t first = offset / size, end = first + 1;
	if (offset + access->span.size > end * size || end * size > region->size)
		end = ph_min((offset + access->span.size - 1) / size + 1, region->size / size);
	if (vector->grower == access->thread && sites_share_line(&access->site, &vector->change.site)) {
		if (access->site.direction & DIRECTION_WRITE)
			note_write(&vector->change, &access->site, first, end);
		wait_for_growth(access, offset);
		return;
	}
	finish_growth(region);
	storage_announce(access->process, region, 0);
	list_emit_access(access, region->instance, offset, access->span.size,
	                 first < end ? follow_access(access, first, end) : OPERATION_NONE);
}

void vector_pointer_stored(const struct stored_pointer *stored)
{
	struct region *region = stored->target;
	struct vector *vector = region->list;
	struct traced_process *process = stored->thread->process;
	enum list_action action = action_of(&stored->site);
	uint64_t offset = stored->value - region->begin, length = offset / vector->element_size;
	bool is_shrinking = stored->site.point->stores_links && action >= ACTION_ERASE;
	if (offset % vector->element_size || action == ACTION_DESTROY)
		return;
	bool is_new_end = vector->is_changing ? vector->change.action == ACTION_INSERT &&
	                                                length == vector->change.written_end
	                                      : vector->has_just_appended && length == vector->length;
	vector->has_just_appended = false;
	if (is_shrinking || (is_new_end && length))
		vector->end_word = stored->address;
	// clang merges the stores of different calls into one that belongs to none.
	if (!is_shrinking && (action || stored->address != vector->end_word))
		return;
	finish_growth(region);
	finish_change(process, region);
	if (length >= vector->length)
		return;
	if (action == ACTION_CLEAR)
		edit(process, region, &stored->site, length ? EDIT_DELETE : EDIT_CLEAR, length,
		     vector->length - length);
	else if (action < ACTION_CLEAR)
		correct_length(process, region, &stored->site, length);
	else
		edit(process, region, &stored->site, EDIT_LENGTH, 0, length);
}

static void on_releasing(struct traced_thread *thread, struct region *old)
{
	struct site_key site = site_of_call(thread);
	finish_growth(old);
	finish_change(thread->process, old);
	struct region *region = growth_in_call(thread, old, &site);
	if (!region)
		return;
	struct vector *from = old->list, *to = region->list;
	to->length = from->length;
	to->end_word = from->end_word;
	to->announced_size = ph_max(from->announced_size, region->size);
	emitter_release_region(&thread->process->trace->emitter, old);
	storage_give_object(thread->process, region, old->object);
	region->instance = old->instance;
	old->instance = INSTANCE_UNBORN;
	if (region->instance != INSTANCE_UNBORN)
		emit(&thread->process->trace->emitter,
		     &(struct event){ EVENT_RESIZE, .resize = { region->instance, to->announced_size,
		                                                to->change.action != ACTION_RESERVE } });
	finish_growth(region);
}

static void on_ending(struct traced_process *process, struct region *region)
{
	finish_growth(region);
	finish_change(process, region);
	free(region->list);
}

void vector_finish_growths(struct traced_thread *thread)
{
	while (thread->growths.count)
		finish_growth(thread->growths.items[0]);
}

void vector_adopt(struct traced_process *process, struct region *region, uint64_t used_bytes)
{
	const struct vector *vector = region->list;
	edit(process, region, &(struct site_key){ 0 }, EDIT_LENGTH, 0,
	     ph_min(used_bytes, region->size) / vector->element_size);
}

void vector_block_added(struct traced_process *process, struct traced_thread *thread, struct region *region)
{
	struct vector *vector = region->list = ph_new(struct vector);
	struct site_key site = thread ? site_of_call(thread) : (struct site_key){ 0 };
	enum list_action action = action_of(&site);
	*vector = (struct vector){ .element_size = region->object->about.element_size,
		                   .announced_size = region->size,
		                   .change = { .action = action, .site = site } };
	region->adapter = &vector_adapter;
	hull_add(&process->sequence_hull, region);
	region->watched = WATCH_EDITS;
	region->plain_size = 0;
	if (thread && action == ACTION_CONSTRUCT)
		edit(process, region, &site, EDIT_LENGTH, 0, region->size / vector->element_size);
	if (!site.call || action == ACTION_CONSTRUCT)
		return;
	if (thread->growths.count == MAX_GROWTHS)
		finish_growth(thread->growths.items[0]);
	vector->grower = thread;
	vec_push(&thread->growths, region);
}

const struct list_adapter vector_adapter = { .access = on_access,
	                                     .releasing = on_releasing,
	                                     .ending = on_ending };
