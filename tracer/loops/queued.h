// tracer/loops/queued.h: the tasks that wait for a tracker. queue.h adds and does them.
#pragma once

#include "tracer/loops/agenda.h"

enum { QUEUED_TASKS = 192, TASK_KIND_BITS = 8 };

struct queue {
	struct queued_task *end;
	struct interlude pending; // since the last task that is no simple access
	uint64_t context;         // the thread's at that task
	struct queued_task {
		uint64_t kind; // and above that its cells, its interlude's cost, or whether it is inside
		               // -function
		const struct task *task;
		union {
			ph_addr address;
			const uint64_t *words;
			struct code_point *caller;
		};
		union {
			struct cell *cell;
			const struct loop_step *exit;
		};
	} items[QUEUED_TASKS + AGENDA_MOST_TASKS + 2];
};

static inline void queue_begin(struct queue *queue)
{
	queue->end = queue->items;
	queue->pending = (struct interlude){ 0 };
	queue->context = LEG_NO_CONTEXT;
}
