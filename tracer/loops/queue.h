// tracer/loops/queue.h: the tasks of busy blocks wait here, to be done by the hundred. All their cells are
// found and fetched first. Else each access would wait for the one before, on a processor that may not
// speculate past a store. Settle the queue before anything else uses the tracker, a region ends, or the ring
// moves on.
#pragma once

#include "tracer/loops/agenda.h"
#include "tracer/loops/loop_reader.h"

void queue_run(struct tracker *tracker);
/** Any record that is no summary, in the queue or at once. */
void queue_read_record(struct traced_thread *thread, struct block *block, const uint64_t *record);
/** False, doing nothing, unless the summary is short and its block has an agenda. `count` is its whole rows.
 */
bool queue_summary(struct traced_thread *thread, struct block *block, const uint64_t *record, uint64_t count);
/** The `chosen` probes, among them all that are no accesses, from a row on. False as above. */
bool queue_run_rows(struct traced_thread *thread, const struct repeats *repeats, uint64_t from,
                    uint32_t chosen);

static inline bool queue_is_empty(const struct queue *queue)
{
	return queue->end == queue->items && !queue->pending.cost && !queue->pending.exit;
}

static inline void queue_settle(struct tracker *tracker)
{
	if (!queue_is_empty(&tracker->queue))
		queue_run(tracker);
}

/** Returns the end of the queue. */
__attribute__((always_inline)) static inline struct queued_task *queue_add_access(const struct shadow *shadow,
                                                                                  struct queued_task *item,
                                                                                  const struct task *task,
                                                                                  ph_addr address)
{
	struct cell *cell = shadow_quick_cell(shadow, address, &task->width);
	uint64_t kind = task->kind;
	if (!cell) {
		const struct shadow_page *page = shadow_slot(shadow, address);
		bool is_found = shadow_is_quick(shadow, address) &&
		                shadow_page_holds(page, address, address | task->size) &&
		                shadow_has_few_cells(page, address, task->size);
		kind |= is_found ? TASK_SEVERAL | (task->size >> page->shift) << TASK_KIND_BITS
		                 : TASK_UNFOUND;
		cell = is_found ? shadow_cell(page, address) : NULL;
		if (!is_found)
			shadow_prefetch(shadow, address);
	}
	__builtin_prefetch(cell);
	*item = (struct queued_task){ kind, task, { address }, { cell } };
	return item + 1;
}

/** The same for a task that is no simple access. */
static inline struct queued_task *queue_add_other(struct queue *queue, const struct traced_thread *thread,
                                                  struct queued_task *item, const struct task *task,
                                                  const uint64_t *record)
{
	if (ph_unlikely(queue->context != thread->context)) {
		queue->context = thread->context;
		*item++ = (struct queued_task){ TASK_CONTEXT | thread->inside << TASK_KIND_BITS,
			                        .caller = thread->caller };
	}
	*item = (struct queued_task){ task->kind | (queue->pending.cost + task->before.cost)
		                                           << TASK_KIND_BITS,
		                      task, .words = record + task->word,
		                      .exit = task->before.exit ?: queue->pending.exit };
	queue->pending = (struct interlude){ 0 };
	return item + 1;
}

static inline void queue_take_tally(struct traced_thread *thread, const struct agenda *agenda,
                                    const uint64_t *record)
{
	if (agenda->tally_word) {
		thread->tracker->queue.pending.cost += record[agenda->tally_word] - thread->tally;
		thread->tally = record[agenda->tally_word];
	}
}

__attribute__((always_inline)) static inline struct queued_task *
queue_add(const struct traced_thread *thread, struct tracker *tracker, struct queued_task *item,
          const struct task *task, const uint64_t *record, ph_addr address)
{
	if (ph_likely(task->kind <= TASK_SIMPLE))
		return queue_add_access(&tracker->shadow, item, task, address);
	item = queue_add_other(&tracker->queue, thread, item, task, record);
	if (task->kind == TASK_ACCESS)
		item[-1].address = address;
	return item;
}

/** True if the queue is full. */
static inline bool queue_end_record(struct queue *queue, struct queued_task *end, struct interlude after)
{
	queue->end = end;
	queue->pending.cost += after.cost;
	if (after.exit)
		queue->pending.exit = after.exit;
	return end >= queue->items + QUEUED_TASKS;
}

/** For a record of the agenda's block. True if the queue must now be run. */
__attribute__((always_inline)) static inline bool queue_record(struct traced_thread *thread,
                                                               struct tracker *tracker,
                                                               const struct agenda *agenda,
                                                               const uint64_t *record)
{
	queue_take_tally(thread, agenda, record);
	struct queued_task *end = tracker->queue.end;
	for (const struct task *task = agenda->tasks, *last = agenda->end; task < last; task++)
		end = queue_add(thread, tracker, end, task, record, record[task->word] + task->addend);
	// A period begins just after the record that ends a costly iteration.
	return queue_end_record(&tracker->queue, end, agenda->after) | *agenda->is_costly;
}
