#include "tracer/loops/tasks.h"

#include "tracer/loops/lessons.h"

static inline uint64_t word_of(const struct tracker *tracker, const struct task *task, bool has_copy)
{
	return touch_at(has_copy ? tracker->top->iteration_begin + task->copy : tracker->clock, task->site);
}

/** `direction` and `has_copy` are the task's. */
__attribute__((always_inline)) static inline bool try_cell(struct tracker *tracker, const struct task *task,
                                                           struct cell *cell, struct span alike,
                                                           enum direction direction, bool has_copy)
{
	struct timed_access touch = { alike.address, .word = word_of(tracker, task, has_copy),
		                      .alike = alike.size };
	if ((has_copy && is_in_other_copy(tracker, cell, touch.word)) ||
	    !cell_try(tracker, cell, touch, direction, (uintptr_t)task))
		return false;
	if (alike.address - tracker->stack.address >= tracker->stack.size)
		tracker_count_bytes(tracker, task->size, direction);
	return true;
}

/** With a constant `count`, there is no loop to mispredict. */
__attribute__((always_inline)) static inline bool try_cells(struct tracker *tracker, const struct task *task,
                                                            struct cell *cells, ph_addr address, size_t count)
{
	if (!cells_are_alike(cells, count))
		return false;
	bool is_done =
		try_cell(tracker, task, cells, (struct span){ address, count > 1 ? task->size - 1 : 0 },
	                 task->direction, task->has_copy);
	cells_spread(cells, count);
	return is_done;
}

static inline bool try_page(struct tracker *tracker, const struct task *task, ph_addr address)
{
	size_t count;
	struct cell *cells = shadow_quick_cells(&tracker->shadow, address, task->size, &count);
	return cells && (count == 1   ? try_cells(tracker, task, cells, address, 1)
	                 : count == 2 ? try_cells(tracker, task, cells, address, 2)
	                 : count == 8 ? try_cells(tracker, task, cells, address, 8)
	                 : count == 4 ? try_cells(tracker, task, cells, address, 4)
	                              : try_cells(tracker, task, cells, address, count));
}

__attribute__((noinline)) static void take_sited(struct tracker *tracker, const struct task *task,
                                                 ph_addr address)
{
	struct span span = { address, task->size };
	if (ph_unlikely(tracker->compares_calls))
		loops_compare_calls(tracker, task->probe, span);
	if (!tracker_watches(tracker) || tracker->is_sampled ||
	    (task->has_copy && tracker->top->machine != task->probe->step->loop)) {
		loops_touch_span(tracker->thread, task->probe, span, task->lane);
	} else if (!is_fresh_stack(tracker, tracker->top, address) && !try_page(tracker, task, address)) {
		tracker_touch(tracker,
		              &(struct timed_access){ address, task->size,
		                                      word_of(tracker, task, task->has_copy),
		                                      .salt = (uintptr_t)task },
		              task->direction);
		if (!shadow_is_quick(&tracker->shadow, address) &&
		    !thread_state_meets_page(&tracker->thread_state, address))
			shadow_quicken(&tracker->shadow, address);
	}
}

__attribute__((always_inline)) static inline void take_usual(struct tracker *tracker, const struct task *task,
                                                             ph_addr address, enum direction direction)
{
	struct cell *cell = shadow_quick_cell(&tracker->shadow, address, &task->width);
	if (ph_unlikely(!cell || !tracker->is_plain ||
	                !try_cell(tracker, task, cell, (struct span){ address, 0 }, direction, false)))
		take_sited(tracker, task, address);
}

static void take_read(struct tracker *tracker, const struct task *task, ph_addr address)
{
	take_usual(tracker, task, address, DIRECTION_READ);
}

static void take_write(struct tracker *tracker, const struct task *task, ph_addr address)
{
	take_usual(tracker, task, address, DIRECTION_WRITE);
}

static void take_access(struct tracker *tracker, const struct task *task, ph_addr address)
{
	loops_read_span(tracker->thread, task->probe, (struct span){ address, task->probe->size }, 0);
}

static void take_unsited(struct tracker *tracker, const struct task *task, ph_addr address)
{
	take_access(tracker, task, address);
	task->agenda->is_outdated |= task->probe->has_loop_site;
}

task_reader *const task_readers[TASK_ACCESS_KINDS] = {
	[TASK_READ] = take_read,       [TASK_WRITE] = take_write,   [TASK_SITED] = take_sited,
	[TASK_UNSITED] = take_unsited, [TASK_ACCESS] = take_access,
};

void task_take_mark(struct tracker *tracker, const struct probe *mark, const uint64_t *words)
{
	if (tracker->top && !tracker->is_sampled && loops_is_tick(tracker, mark, words) &&
	    (tracker->top->ticks + 1) % TICKS_BETWEEN_LOOKS &&
	    tracker->cost - tracker->top->cost_at_tick < LEAST_PERIOD_COST)
		tracker_tick_plainly(tracker);
	else
		loops_arrive(tracker, mark, words);
}

static inline void task_take_access(struct tracker *tracker, const struct task *task, ph_addr address)
{
	if (!task->keeps_pause)
		tracker->has_paused_level = false;
	if (task->passing != PASS_UNWATCHED ||
	    address - tracker->unwatched.address >= tracker->unwatched.size)
		task_readers[task->kind](tracker, task, address);
}

/** Each task with its cursor. */
struct row_task {
	const struct task *task;
	struct summary_cursor cursor;
};

static inline void task_take(struct tracker *tracker, const struct row_task *each, const uint64_t *record,
                             uint64_t row)
{
	const struct task *task = each->task;
	if (task->kind < TASK_ACCESS_KINDS)
		task_take_access(tracker, task, summary_cursor_at(&each->cursor, row));
	else if (task->kind == TASK_COST)
		tracker->cost += task->addend;
	else if (task->kind == TASK_MARK)
		task_take_mark(tracker, task->probe, record + task->word);
	else if (task->kind == TASK_EXIT)
		tracker->exit = task->probe->step;
	else if (task->kind == TASK_TALLY)
		tracker_take_tally(tracker, record[task->word]);
	else
		loops_read_probe(tracker->thread, task->probe, record + task->word);
}

static struct row_task row_task_of(const struct task *task, struct summary_cursor cursor)
{
	cursor.first += task->addend - task->probe->addend;
	return (struct row_task){ task, cursor };
}

bool tasks_take_summary(struct traced_thread *thread, struct block *block, const uint64_t *record,
                        uint64_t count)
{
	const struct agenda *agenda = count <= TASKS_MOST_ROWS ? agenda_of(thread, block) : NULL;
	if (!agenda)
		return false;
	struct row_task tasks[AGENDA_MOST_TASKS], *end = tasks, *last_end = tasks;
	size_t more = summary_more_probes(record);
	for (const struct task *task = agenda->tasks; task < agenda->end; task++) {
		*end++ = row_task_of(task, summary_cursor_of(block, task->probe - block->probes, record));
		last_end += task->probe < block->probes + more;
	}
	for (uint64_t row = 0; row <= count; row++)
		for (const struct row_task *each = tasks; each < (row < count ? end : last_end); each++)
			task_take(thread->tracker, each, record, row);
	return true;
}

bool tasks_take_rows(struct traced_thread *thread, const struct repeats *repeats, uint64_t from,
                     uint32_t chosen)
{
	struct block *block = repeats->block;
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
		for (const struct row_task *each = tasks; each < end; each++) {
			if (each->cursor.listed && row + FETCHED_AHEAD < repeats->count)
				shadow_prefetch(&thread->tracker->shadow,
				                summary_cursor_at(&each->cursor, row + FETCHED_AHEAD));
			task_take(thread->tracker, each, repeats->record, row);
		}
	return true;
}
