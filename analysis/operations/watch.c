#include "analysis/operations/watch.h"

enum {
	WATCHED_ELEMENTS = 4,
	WRITES_PER_NEW_BYTE = 2, // a new element may be zeroed and then filled
};

void watch_begin(struct instance *instance, const struct event_edit *edit)
{
	struct watch *watch = &activity_of(instance)->watch;
	uint64_t size = instance->track.element_size.value;
	watch->inserted = edit->index * size;
	watch->inserted_end = watch->inserted + (edit->kind == EDIT_INSERT ? edit->count * size : 0);
	watch->insert_budget = (watch->inserted_end - watch->inserted) * WRITES_PER_NEW_BYTE;
	watch->elements_left = WATCHED_ELEMENTS;
	track_begin_watching(&instance->track);
}

void watch_release(struct instance *instance)
{
	struct watch *watch = &activity_of(instance)->watch;
	for (const struct held_access *held = watch->held; held < watch->held + watch->held_count; held++)
		track_add_element(&instance->track, held->write, (int64_t)watch->element + held->is_next,
		                  held->line);
	watch->held_count = 0;
}

/** If the last access was of the next element, that one is now held in place of the first. */
static void move_to_next(struct instance *instance)
{
	struct watch *watch = &activity_of(instance)->watch;
	if (!watch->held_count || !watch->held[watch->held_count - 1].is_next)
		return;
	uint32_t line = watch->held[--watch->held_count].line;
	watch_release(instance);
	watch->element++;
	watch->held[watch->held_count++] = (struct held_access){ .line = line };
	watch->elements_left--;
}

static void give_to_edit(struct instance *instance, enum action action, uint32_t line, uint64_t reads,
                         uint64_t writes)
{
	struct activity *activity = activity_of(instance);
	activity->touched[0] += reads;
	activity->touched[1] += writes;
	ledger_line(&instance->history->ledger, line)->work.actions[action].accesses += reads + writes;
}

/** The tracer knows a hand-written shift only from its first write, so the read for that comes as plain. */
static bool ends_with_shift(const struct activity *activity, const struct event_edit *edit, uint32_t line)
{
	const struct watch *watch = &activity->watch;
	bool deletes = edit->kind == EDIT_DELETE;
	if (edit_ends(edit) & END_BACK || !activity->burst.touched[1] ||
	    activity->burst.operation != (deletes ? OPERATION_DELETE : OPERATION_INSERT))
		return false;
	const struct held_access *last = &watch->held[watch->held_count - 1];
	return !last->write && last->line == line &&
	       watch->element + last->is_next ==
	               (deletes ? edit->index + edit->count : edit->length - edit->count - 1);
}

void watch_settle(struct instance *instance, const struct event_edit *edit, uint32_t line)
{
	struct watch *watch = &activity_of(instance)->watch;
	bool deletes = edit->kind == EDIT_DELETE;
	if (!watch->held_count)
		return;
	if (ends_with_shift(activity_of(instance), edit, line)) {
		watch->held_count--;
		give_to_edit(instance, deletes ? ACTION_DELETE : ACTION_INSERT, line, 1, 0);
	}
	move_to_next(instance);
	// An element may be filled in past the end, before the count takes it in.
	if (!watch->held_count || watch->element - edit->index >= edit->count ||
	    (!deletes && watch->element < edit->length - edit->count)) {
		watch_release(instance);
		return;
	}
	unsigned writes = 0;
	for (unsigned at = 0; at < watch->held_count; at++)
		writes += watch->held[at].write;
	give_to_edit(instance, deletes ? ACTION_DELETE : ACTION_INSERT, line, watch->held_count - writes,
	             writes);
	watch->held_count = 0;
}

static bool fills_new_elements(const struct watch *watch, const struct site *site, uint64_t offset,
                               uint64_t size)
{
	return site->write && size <= watch->insert_budget && offset >= watch->inserted &&
	       offset + size <= watch->inserted_end;
}

uint64_t watch_add(struct instance *instance, const struct site *site, uint64_t offset, uint64_t size)
{
	struct track *track = &instance->track;
	struct watch *watch = &activity_of(instance)->watch;
	uint64_t element = divide(offset, &track->element_size);
	uint64_t elements = divide(offset + size - 1, &track->element_size) - element + 1;
	if (fills_new_elements(watch, site, offset, size)) {
		watch->insert_budget -= size;
		give_to_edit(instance, ACTION_INSERT, site->line, 0, elements);
		return elements;
	}
	watch->insert_budget = 0;
	move_to_next(instance);
	bool may_hold = watch->elements_left && watch->held_count + 2 <= MOST_HELD;
	if (may_hold && watch->held_count && elements == 1 && element == watch->element + 1 &&
	    site->direction == DIRECTION_READ) {
		watch->held[watch->held_count++] = (struct held_access){ site->line, .is_next = true };
		return 1;
	}
	if (watch->elements_left && watch->held_count && (element != watch->element || !may_hold)) {
		watch_release(instance);
		watch->elements_left--;
	}
	if (elements > 1 || !watch->elements_left) {
		watch_release(instance);
		track->watching = false;
		return track_add_now(track, site, offset, size);
	}
	unsigned before = watch->held_count;
	watch->element = element;
	if (site->direction & DIRECTION_READ)
		watch->held[watch->held_count++] = (struct held_access){ .line = site->line };
	if (site->direction & DIRECTION_WRITE)
		watch->held[watch->held_count++] = (struct held_access){ site->line, .write = true };
	return watch->held_count - before;
}
