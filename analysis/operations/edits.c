// What an EVENT_EDIT does to an instance.
#include "analysis/operations/growth.h"
#include "analysis/operations/reorder.h"
#include "analysis/operations/watch.h"

static void count_insert_or_delete(struct instance *instance, const struct event_edit *edit, uint32_t line)
{
	bool deletes = edit->kind == EDIT_DELETE;
	struct work *work = &ledger_line(&instance->history->ledger, line)->work;
	work->actions[deletes ? ACTION_DELETE : ACTION_INSERT].times += edit->count;
	if (edit_ends(edit) == END_FRONT)
		amount_add(&work->front_edits,
		           (struct amount){ 1, edit->length - (deletes ? 0 : edit->count), 0 });
}

static void insert_or_delete(struct instance *instance, const struct event_edit *edit, uint32_t line)
{
	bool deletes = edit->kind == EDIT_DELETE;
	struct activity *activity = activity_of(instance);
	struct ledger *ledger = &instance->history->ledger;
	watch_settle(instance, edit, line);
	activity_enter(instance, deletes ? OPERATION_DELETE : OPERATION_INSERT, line);
	activity->burst.has_edit = true;
	activity->plain_at_edit = activity->plain_seen;
	activity->searched = 0;
	count_insert_or_delete(instance, edit, line);
	edit_phase_interrupt(&activity->phases[!deletes], ledger, !deletes);
	edit_phase_add(&activity->phases[deletes], ledger, edit, line);
	if (deletes)
		growth_close(instance);
	else
		growth_add(instance, edit, line);
	watch_begin(instance, edit);
}

static void change_whole(struct instance *instance, enum operation operation, uint32_t line)
{
	struct activity *activity = activity_of(instance);
	activity_enter(instance, operation, line);
	if (!activity->burst.counted_by_write)
		activity_count(instance, operation, line);
	activity->burst.counted_by_write = false;
	activity->burst.has_edit = true;
	activity->watch.insert_budget = 0;
	activity_close_edit_phases(instance);
}

static void change_length(struct instance *instance, uint64_t length)
{
	if (length < instance->length)
		growth_close(instance);
	if (!instance->track.has_activity)
		return;
	watch_release(instance);
	instance->track.watching = false;
	if (length < instance->length)
		activity_close_edit_phases(instance);
}

void operations_add_edit(struct instance *instance, const struct event_edit *edit, uint32_t line)
{
	static const enum operation of_whole[EDIT_KINDS] = { [EDIT_CLEAR] = OPERATION_CLEAR,
		                                             [EDIT_REVERSE] = OPERATION_REVERSE,
		                                             [EDIT_SORT] = OPERATION_SORT };
	reorder_interrupt(instance);
	if (of_whole[edit->kind])
		change_whole(instance, of_whole[edit->kind], line);
	else if (edit->kind == EDIT_LENGTH)
		change_length(instance, edit->length);
	else if (edit->count)
		insert_or_delete(instance, edit, line);
	instance_set_length(instance, edit->length);
}
