// C arrays that realloc grows. They are known by shape: the first write after a realloc is of one element,
// where the old block ended. From then on a write just past the end is an insert, and a shift of the tail,
// by memmove or by hand, gives an insert or delete its position. Other deletes show only in the count, which
// is found where a struct holds it beside the pointer.
#include "tracer/containers/lists.h"

enum {
	SPARE_ELEMENTS = 2, // some programs grow while an element or two are still free
	HEADER_REACH = 32,  // bytes from the pointer to its count
	MAX_READ_AHEAD = 9, // an unrolled shift loads several elements before it stores them
	MAX_COUNT_LEAD = 2, // it may be stored before the element, and the last insert may be unfinished
	MAX_WAITING = 4096,
};

enum motion {
	MOTION_NONE,
	MOTION_UP,   // an element was added, and the tail may be moving up to make room further in
	MOTION_DOWN, // elements are being overwritten with their successors, perhaps to close a gap
};

struct growable {
	uint64_t element_size, length, announced_size;
	bool on_trial; // then `length` is the old capacity
	bool is_array; // it failed the trial
	uint64_t pointer_word, count_word;
	uint64_t counted; // what the count says, if that is less than `length`
	struct site_key count_site;
	bool has_waited; // for one read, since the count fell
	uint64_t candidate_word, candidate_value;

	enum motion motion;
	struct site_key motion_site;
	uint64_t from, reached; // elements: the first and the latest that were written
	bool has_read_next, is_filled;
	VEC(struct list_access) waiting; // of MOTION_DOWN, until it is known what they were
};

static void edit(struct traced_process *process, struct region *region, const struct site_key *site,
                 enum edit_kind kind, uint64_t index, uint64_t length)
{
	struct growable *list = region->list;
	uint64_t count = length > list->length ? length - list->length : list->length - length;
	storage_announce(process, region, 0);
	list->length = list->counted = length;
	list_set_plain_size(process, region, length * list->element_size);
	list_emit_edit(process, site,
	               &(struct event_edit){ region->instance, 0, kind, index, count, length });
}

static void emit_part(const struct list_access *access, enum operation operation)
{
	struct region *region = access->region;
	storage_announce(access->process, region, 0);
	list_emit_access(access, region->instance, access->span.address - region->begin, access->span.size,
	                 operation);
}

static void finish_motion(struct traced_process *process, struct region *region)
{
	struct growable *list = region->list;
	bool closed_gap =
		list->motion == MOTION_DOWN && list->counted + 1 == list->length &&
		list->reached + 1 == list->counted &&
		(list->reached > list->from || list->waiting.items[0].span.size == list->element_size);
	vec_each(access, &list->waiting)
		emit_part(access, closed_gap ? OPERATION_DELETE : access->site.operation);
	list->waiting.count = 0;
	if (list->motion == MOTION_UP)
		edit(process, region, &list->motion_site, EDIT_INSERT, list->reached, list->length + 1);
	else if (closed_gap)
		edit(process, region, &list->motion_site, EDIT_DELETE, list->from, list->counted);
	list->motion = MOTION_NONE;
}

static void settle(struct traced_process *process, struct region *region)
{
	struct growable *list = region->list;
	finish_motion(process, region);
	if (list->counted < list->length)
		edit(process, region, &list->count_site,
		     list->counted || list->length == 1 ? EDIT_DELETE : EDIT_CLEAR, list->counted,
		     list->counted);
	if (!list->on_trial && !list->is_array)
		list_set_plain_size(process, region, list->length * list->element_size);
}

static void begin_motion(const struct list_access *access, enum motion motion, uint64_t element)
{
	struct growable *list = access->region->list;
	list->motion = motion;
	list->motion_site = access->site;
	list->from = list->reached = element;
	list->has_read_next = list->is_filled = false;
	list_set_plain_size(access->process, access->region, 0);
}

/** The line that wrote the new last element also moves the rest; another then fills the gap. */
static bool continues_up(struct growable *list, const struct list_access *access, uint64_t element)
{
	bool is_same_line = access->site.point->place.line == list->motion_site.point->place.line;
	if (access->site.direction == DIRECTION_READ)
		return element + MAX_READ_AHEAD >= list->reached && element <= list->reached &&
		       (element == list->reached || list->reached < list->from || is_same_line);
	if (element + 1 == list->reached &&
	    (is_same_line || list->reached < list->from || access->span.size == list->element_size) &&
	    !list->is_filled) {
		list->is_filled = !is_same_line;
		list->reached = element;
	}
	return element == list->reached;
}

static bool continues_down(struct growable *list, const struct list_access *access, uint64_t element)
{
	if (access->site.direction == DIRECTION_READ) {
		list->has_read_next |= element == list->reached + 2;
		return element == list->reached + 2 || (element == list->reached + 1 && !list->has_read_next);
	}
	if (element == list->reached + 1 && list->has_read_next) {
		list->reached = element;
		list->has_read_next = false;
	}
	return element == list->reached && access->site.direction == DIRECTION_WRITE;
}

static bool continues_motion(const struct list_access *access, uint64_t first, uint64_t end)
{
	struct growable *list = access->region->list;
	if (end - first != 1 || !list->motion)
		return false;
	if (!access->site.point || !list->motion_site.point)
		return list->motion == MOTION_UP && first == list->reached &&
		       access->site.direction == DIRECTION_WRITE;
	return list->motion == MOTION_UP ? continues_up(list, access, first)
	                                 : continues_down(list, access, first);
}

static void take_part_in_motion(const struct list_access *access)
{
	struct growable *list = access->region->list;
	if (list->motion == MOTION_DOWN && list->waiting.count < MAX_WAITING)
		vec_push(&list->waiting, *access)->thread = NULL; // which may end first
	else
		emit_part(access, list->motion == MOTION_UP ? OPERATION_INSERT : access->site.operation);
}

static void end_trial(const struct list_access *access, uint64_t first, uint64_t end)
{
	struct region *region = access->region;
	struct growable *list = region->list;
	list->on_trial = false;
	list->is_array =
		end - first > 1 || first > list->length || first + SPARE_ELEMENTS < list->length || !first;
	if (list->is_array) {
		region->plain_size = region->size;
		return;
	}
	if (!region->object->grows) {
		traced_object_set_grows(region->object);
		emit_renamed(&access->process->trace->emitter, region->object);
	}
	edit(access->process, region, &access->site, EDIT_LENGTH, 0, first);
}

/** Returns the access's operation, or OPERATION_COUNT if it has begun a motion. */
static enum operation follow_access(const struct list_access *access, uint64_t first, uint64_t end)
{
	struct region *region = access->region;
	struct growable *list = region->list;
	struct traced_process *process = access->process;
	bool writes = access->site.direction == DIRECTION_WRITE, is_single = end - first == 1;
	finish_motion(process, region);
	// The count may fall first, and the gap be closed or the last element be taken afterwards.
	bool is_shrinking = list->counted + 1 == list->length;
	if (is_shrinking && !writes && first <= list->counted && !list->has_waited) {
		list->has_waited = true;
		return access->site.operation;
	}
	if (!(is_shrinking && writes && is_single && first < list->counted))
		settle(process, region);
	if (writes && is_single && !access->site.operation &&
	    (first == list->length || (first < list->length && list->count_word))) {
		begin_motion(access, first == list->length ? MOTION_UP : MOTION_DOWN, first);
		return OPERATION_COUNT;
	}
	if (end <= list->length)
		return access->site.operation;
	bool appends = writes && first == list->length && access->site.point;
	edit(process, region, &access->site, appends ? EDIT_INSERT : EDIT_LENGTH, first, end);
	return appends ? OPERATION_INSERT : access->site.operation;
}

static void on_access(const struct list_access *access)
{
	struct region *region = access->region;
	struct growable *list = region->list;
	uint64_t offset = access->span.address - region->begin, capacity = region->size / list->element_size;
	uint64_t first = offset / list->element_size,
		 end = ph_min((offset + access->span.size - 1) / list->element_size + 1, capacity);
	if (list->on_trial && access->site.direction == DIRECTION_WRITE && first < end)
		end_trial(access, first, end);
	enum operation operation = access->site.operation;
	if (!list->on_trial && !list->is_array && first < end)
		operation = continues_motion(access, first, end) ? OPERATION_COUNT
		                                                 : follow_access(access, first, end);
	if (operation == OPERATION_COUNT)
		take_part_in_motion(access);
	else
		emit_part(access, operation);
}

bool growable_moved(struct traced_thread *thread, struct span to, ph_addr from, const char *via)
{
	struct region *region = region_map_find(&thread->process->regions, to.address);
	if (!region || region->adapter != &growable_adapter || !to.size ||
	    !region_holds(region, to.address, to.size) || !region_holds(region, from, to.size))
		return false;
	struct growable *list = region->list;
	uint64_t size = list->element_size, source = from - region->begin,
		 destination = to.address - region->begin;
	finish_motion(thread->process, region);
	if (source + to.size != list->length * size)
		settle(thread->process, region);
	if (list->is_array || source % size || destination % size || to.size % size ||
	    source == destination || source + to.size != list->length * size)
		return false;
	struct list_access access = { thread->process,
		                      thread,
		                      region,
		                      { from, to.size },
		                      thread_site(thread, NULL, via, 0, DIRECTION_READ) };
	enum operation operation = destination > source ? OPERATION_INSERT : OPERATION_DELETE;
	if (list->on_trial)
		end_trial(&access, list->length, list->length + 1);
	emit_part(&access, operation);
	access.span = to;
	access.site.direction = DIRECTION_WRITE;
	emit_part(&access, operation);
	edit(thread->process, region, &access.site, destination > source ? EDIT_INSERT : EDIT_DELETE,
	     ph_min(source, destination) / size, (destination + to.size) / size);
	return true;
}

static void watch_header(struct traced_process *process, struct region *region, uint64_t pointer_word)
{
	struct growable *list = region->list;
	for (uint64_t step = 0; list->pointer_word && step <= 2 * HEADER_REACH; step += sizeof(uint32_t))
		if (u64_map_get(&process->count_words, list->pointer_word - HEADER_REACH + step) == region)
			u64_map_remove(&process->count_words, list->pointer_word - HEADER_REACH + step);
	list->pointer_word = pointer_word;
	for (uint64_t step = 0; pointer_word && step <= 2 * HEADER_REACH; step += sizeof(uint32_t))
		if (list->count_word
		            ? pointer_word - HEADER_REACH + step == list->count_word
		            : !u64_map_get(&process->count_words, pointer_word - HEADER_REACH + step))
			u64_map_put(&process->count_words, pointer_word - HEADER_REACH + step, region);
}

void growable_pointer_stored(const struct stored_pointer *stored)
{
	struct growable *list = stored->target->list;
	if (stored->value == stored->target->begin && !list->is_array &&
	    (!list->pointer_word || list->pointer_word == stored->address))
		watch_header(stored->thread->process, stored->target, stored->address);
}

/** The count is the word beside the pointer that keeps step with two appends running. */
void growable_number_stored(const struct stored_pointer *stored, struct region *region)
{
	struct growable *list = region->list;
	struct traced_process *process = stored->thread->process;
	if (list->is_array || list->on_trial)
		return;
	if (!list->count_word && stored->value - list->length <= MAX_COUNT_LEAD) {
		bool keeps_step =
			stored->value == list->candidate_value + 1 && stored->address == list->candidate_word;
		list->candidate_word = stored->address;
		list->candidate_value = stored->value;
		if (keeps_step) {
			list->count_word = stored->address;
			emitter_release_region(&process->trace->emitter, region);
			region->watched |= WATCH_WRITES;
			watch_header(process, region, list->pointer_word);
		}
		return;
	}
	if (stored->address != list->count_word)
		return;
	if (list->counted < list->length || (list->motion == MOTION_UP && stored->value <= list->length))
		settle(process, region);
	if (stored->value >= list->length)
		return;
	list->counted = stored->value;
	list->count_site = stored->site;
	list->has_waited = false;
	list_set_plain_size(process, region, 0);
}

void growable_forget(struct traced_thread *thread)
{
	if (thread->carried.size)
		emit_death(&thread->process->trace->emitter, &thread->carried);
	free(thread->carried.list);
	thread->carried = (struct region){ 0 };
}

static void on_ending(struct traced_process *process, struct region *region)
{
	struct growable *list = region->list;
	settle(process, region);
	watch_header(process, region, 0);
	vec_free(&list->waiting);
	free(list);
}

void growable_releasing(struct traced_thread *thread, struct region *region)
{
	growable_forget(thread);
	if (!region->object || !region->object->about.element_size ||
	    (region->adapter && region->adapter != &growable_adapter))
		return;
	if (region->list)
		settle(thread->process, region);
	emitter_release_region(&thread->process->trace->emitter, region);
	thread->carried = *region;
	thread->carried.list = region->list ? ph_memdup(region->list, sizeof(struct growable)) : NULL;
	region->instance = INSTANCE_UNBORN;
}

static void take_over(struct traced_thread *thread, struct region *region, struct growable *list)
{
	const struct region *old = &thread->carried;
	const struct growable *known = old->list;
	bool is_list = known && !known->on_trial && !known->is_array;
	storage_give_object(thread->process, region, old->object);
	region->instance = old->instance;
	list->element_size = region->object->about.element_size;
	list->announced_size = ph_max(known ? known->announced_size : old->size, region->size);
	list->length = list->counted = is_list ? known->length : old->size / list->element_size;
	list->is_array = !is_list && region->size <= old->size;
	list->on_trial = !is_list && !list->is_array;
	if (region->instance != INSTANCE_UNBORN)
		emit(&thread->process->trace->emitter,
		     &(struct event){ EVENT_RESIZE, .resize = { region->instance, list->announced_size,
		                                                region->size > old->size } });
	thread->carried.size = 0;
	if (!is_list)
		return;
	list->count_word = known->count_word;
	region->watched = list->count_word ? WATCH_WRITES : 0;
	watch_header(thread->process, region, known->pointer_word);
	if (list->length > region->size / list->element_size)
		edit(thread->process, region, &(struct site_key){ 0 }, EDIT_LENGTH, 0,
		     region->size / list->element_size);
}

void growable_block_added(struct traced_thread *thread, struct region *region, bool by_realloc)
{
	bool continues = by_realloc && thread->carried.size;
	if (!continues && !(region->object && region->object->grows))
		return;
	struct growable *list = region->list = ph_new(struct growable);
	region->adapter = &growable_adapter;
	hull_add(&thread->process->sequence_hull, region);
	if (continues)
		take_over(thread, region, list);
	else
		*list = (struct growable){ .element_size = region->object->about.element_size,
			                   .announced_size = region->size };
	region->plain_size = list->is_array   ? region->size
	                     : list->on_trial ? 0
	                                      : list->length * list->element_size;
}

const struct list_adapter growable_adapter = { .access = on_access, .ending = on_ending };
