#include "tracer/loops/queue.h"

#include "tracer/loops/lessons.h"

enum { MOST_ROWS = 12 }; // more are cheaper by columns

static inline unsigned kind_of(const struct queued_task *item)
{
	return (uint8_t)item->kind;
}

static inline uint64_t amount_of(const struct queued_task *item)
{
	return item->kind >> TASK_KIND_BITS;
}

static inline uint64_t word_of(const struct tracker *tracker, const struct task *task, bool is_lane)
{
	return touch_at(is_lane ? tracker->top->iteration_begin + task->copy : tracker->clock, task->site);
}

/** `kind` is the item's, and partly constant. */
__attribute__((always_inline)) static inline bool try_access(struct tracker *tracker,
                                                             const struct queued_task *item, unsigned kind)
{
	const struct task *task = item->task;
	enum direction direction = kind & DIRECTION_UPDATE;
	uint64_t depth = item->address - tracker->stack.address;
	if (direction & DIRECTION_WRITE)
		tracker->has_paused_level &= task->keeps_pause;
	if (depth < tracker->top->fresh_bytes)
		return true;
	struct timed_access touch = { item->address, .word = word_of(tracker, task, kind & TASK_LANE),
		                      .alike = kind & TASK_SEVERAL ? task->size - 1 : 0 };
	if (kind & TASK_UNFOUND ||
	    (kind & TASK_LANE && (tracker->top->machine != task->probe->step->loop ||
	                          is_in_other_copy(tracker, item->cell, touch.word))) ||
	    (kind & TASK_SEVERAL && !cells_are_alike(item->cell, amount_of(item))))
		return false;
	bool is_done = cell_try(tracker, item->cell, touch, direction, (uintptr_t)task);
	if (kind & TASK_SEVERAL)
		cells_spread(item->cell, amount_of(item));
	if (is_done && depth >= tracker->stack.size)
		tracker_count_bytes(tracker, task->size, direction);
	return is_done;
}

static inline bool try_mark(struct tracker *tracker, const struct queued_task *item)
{
	const struct probe *mark = item->task->probe;
	uint64_t cost = tracker->cost + amount_of(item);
	if (!loops_is_tick(tracker, mark, item->words + mark->has_tally) || mark->step->is_costly ||
	    cost - tracker->top->cost_at_tick >= LEAST_PERIOD_COST)
		return false;
	tracker->cost = cost;
	tracker_tick_plainly(tracker);
	return true;
}

/** Returns the first that needs more. It calls nothing, so that all it needs can stay in registers. */
__attribute__((noinline)) static struct queued_task *take_familiar(struct tracker *tracker,
                                                                   struct queued_task *item)
{
	for (;; item++) {
		unsigned kind = kind_of(item);
		if (!(kind == DIRECTION_READ    ? try_access(tracker, item, DIRECTION_READ)
		      : kind == DIRECTION_WRITE ? try_access(tracker, item, DIRECTION_WRITE)
		      : kind <= TASK_SIMPLE     ? try_access(tracker, item, kind)
		                                : kind == TASK_MARK && try_mark(tracker, item)))
			return item;
	}
}

static inline bool is_plain(const struct tracker *tracker)
{
	return tracker->top && !tracker->is_sampled;
}

static void take_access(struct tracker *tracker, const struct queued_task *item)
{
	struct traced_thread *thread = tracker->thread;
	const struct task *task = item->task;
	bool is_lane = task->kind & TASK_LANE;
	if (is_plain(tracker) && (!is_lane || tracker->top->machine == task->probe->step->loop)) {
		tracker_touch(tracker,
		              &(struct timed_access){ item->address, task->size,
		                                      word_of(tracker, task, is_lane),
		                                      .salt = (uintptr_t)task },
		              task->kind & DIRECTION_UPDATE);
		if (item->kind & TASK_UNFOUND &&
		    !thread_state_meets_page(&tracker->thread_state, item->address))
			shadow_quicken(&tracker->shadow, item->address);
	} else if (task->agenda->block->loop_interest <= loops_passed_interest(tracker)) {
		loops_charge(tracker, 0, true);
	} else {
		struct code_point *caller = thread->caller;
		thread->caller = task->agenda->caller;
		loops_touch_span(thread, task->probe, (struct span){ item->address, task->size }, task->lane);
		thread->caller = caller;
	}
}

static void take_interlude(struct tracker *tracker, struct interlude interlude)
{
	tracker->cost += interlude.cost;
	tracker->exit = interlude.exit ?: tracker->exit;
}

static void take_other(struct tracker *tracker, const struct queued_task *item)
{
	struct traced_thread *thread = tracker->thread;
	if (kind_of(item) == TASK_CONTEXT) {
		thread->caller = item->caller;
		thread->inside = amount_of(item);
		return;
	}
	struct probe *probe = item->task->probe;
	take_interlude(tracker, (struct interlude){ amount_of(item), item->exit });
	if (kind_of(item) == TASK_MARK)
		loops_arrive(tracker, probe, item->words + probe->has_tally);
	else if (kind_of(item) == TASK_ACCESS)
		loops_read_span(thread, probe, (struct span){ item->address, probe->size }, 0);
	else if (probe->kind != PROBE_CALL_MARK)
		loops_read_probe(thread, probe, item->words);
	else if (calls_are_followed(&tracker->calls, probe->step->map, item->words[1]))
		calls_arrive(tracker, probe->step, item->words[1]);
}

/** The shadow of calls needs no order with that of loops. Returns the first task that may concern both. */
static const struct queued_task *compare_calls(struct tracker *tracker, const struct queued_task *item)
{
	for (; kind_of(item) <= TASK_MARK; item++)
		if (kind_of(item) <= TASK_SIMPLE)
			loops_compare_calls(tracker, item->task->probe,
			                    (struct span){ item->address, item->task->size });
	return item;
}

static void forget_cells(struct queued_task *item)
{
	for (; kind_of(item) != TASK_END; item++)
		item->kind |= kind_of(item) <= TASK_SIMPLE ? TASK_UNFOUND : 0;
}

void queue_run(struct tracker *tracker)
{
	struct traced_thread *thread = tracker->thread;
	struct code_point *caller = thread->caller;
	bool is_inside = thread->inside;
	struct queue *queue = &tracker->queue;
	queue->end->kind = TASK_END;
	const struct queued_task *compared = queue->items;
	for (struct queued_task *item = queue->items;; item++) {
		if (ph_unlikely(tracker->compares_calls) && item >= compared)
			compared = compare_calls(tracker, item);
		item = is_plain(tracker) ? take_familiar(tracker, item) : item;
		if (kind_of(item) == TASK_END)
			break;
		uint64_t version = tracker->shadow.version;
		if (kind_of(item) <= TASK_SIMPLE)
			take_access(tracker, item);
		else
			take_other(tracker, item);
		if (ph_unlikely(version != tracker->shadow.version))
			forget_cells(item);
	}
	take_interlude(tracker, queue->pending);
	queue_begin(queue);
	thread->caller = caller;
	thread->inside = is_inside;
}

void queue_read_record(struct traced_thread *thread, struct block *block, const uint64_t *record)
{
	const struct agenda *agenda = agenda_of(thread, block);
	if (!agenda || queue_record(thread, thread->tracker, agenda, record))
		queue_settle(thread->tracker);
	if (agenda)
		return;
	loops_read_record(thread, block, record);
	agenda_note_visit(thread, block);
}

/** Each task with its cursor. */
struct row_task {
	const struct task *task;
	struct summary_cursor cursor;
};

__attribute__((always_inline)) static inline void add_row(struct traced_thread *thread,
                                                          const struct row_task *each,
                                                          const struct row_task *last, const uint64_t *record,
                                                          uint64_t row, struct interlude after)
{
	struct tracker *tracker = thread->tracker;
	struct queued_task *end = tracker->queue.end;
	for (; each < last; each++)
		end = queue_add(thread, tracker, end, each->task, record,
		                summary_cursor_at(&each->cursor, row));
	if (queue_end_record(&tracker->queue, end, after))
		queue_run(tracker);
}

static struct row_task row_task_of(const struct task *task, struct summary_cursor cursor)
{
	cursor.first += task->addend - task->probe->addend;
	return (struct row_task){ task, cursor };
}

bool queue_summary(struct traced_thread *thread, struct block *block, const uint64_t *record, uint64_t count)
{
	const struct agenda *agenda = count <= MOST_ROWS ? agenda_of(thread, block) : NULL;
	if (!agenda)
		return false;
	struct row_task tasks[AGENDA_MOST_TASKS], *end = tasks, *last_end = tasks;
	size_t more = summary_more_probes(record);
	for (const struct task *task = agenda->tasks; task < agenda->end; task++) {
		*end++ = row_task_of(task, summary_cursor_of(block, task->probe - block->probes, record));
		last_end += task->probe < block->probes + more;
	}
	queue_take_tally(thread, agenda, record);
	for (uint64_t row = 0; row < count + !!more; row++)
		add_row(thread, tasks, row < count ? end : last_end, record, row,
		        row < count ? agenda->after : agenda_last_interlude(agenda, more));
	return true;
}

bool queue_run_rows(struct traced_thread *thread, const struct repeats *repeats, uint64_t from,
                    uint32_t chosen)
{
	const struct block *block = repeats->block;
	const struct agenda *agenda = agenda_of(thread, block);
	if (!agenda)
		return false;
	struct row_task tasks[AGENDA_MOST_TASKS], *end = tasks;
	for (const struct task *task = agenda->tasks; task < agenda->end; task++) {
		size_t index = task->probe - block->probes;
		const struct column *column = &repeats->columns[index];
		struct summary_cursor cursor = { 0 };
		if (probe_is_plain_access(task->probe))
			cursor = (struct summary_cursor){ column->first,
				                          column->listed ? repeats->list_step
				                                         : (uint64_t)column->stride,
				                          column->listed };
		if (chosen >> index & 1)
			*end++ = row_task_of(task, cursor);
	}
	for (uint64_t row = from; row < repeats->count; row++)
		add_row(thread, tasks, end, repeats->record, row, agenda->after);
	queue_settle(thread->tracker);
	return true;
}
