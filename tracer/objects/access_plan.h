// tracer/objects/access_plan.h: turns a short record into accesses with one test each.
// A plan holds where a block's accesses last fell, and their sites, until the process's `layout` moves on.
#pragma once

#include "tracer/objects/traced.h"

void access_plan_make(struct traced_thread *thread, struct block *block, const uint64_t *record);
/** Reads records for as long as their plans hold. Returns where it stopped. */
const uint64_t *access_plans_follow(struct traced_thread *thread, const uint64_t *record,
                                    const uint64_t *end);

/** After `record` was read the ordinary way. Makes its block a plan once that seems likely to pay. */
static inline void access_plan_consider(struct traced_thread *thread, struct block *block,
                                        const uint64_t *record)
{
	struct block_history *history = &block->history;
	history->streak = history->seen_layout == thread->process->layout ? history->streak + 1 : 0;
	history->seen_layout = thread->process->layout;
	if (ph_unlikely(history->streak == history->patience))
		access_plan_make(thread, block, record);
}
