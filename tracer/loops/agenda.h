// tracer/loops/agenda.h: what a busy block has for the tracker, with all that is fixed worked out once.
#pragma once

#include "tracer/loops/shadow.h"
#include "tracer/objects/traced.h"

/** Up to TASK_SIMPLE, it is an access whose site is fixed: a direction, and these flags. */
enum task_kind {
	TASK_LANE = 4,     // it has the time of one copy of an unrolled loop
	TASK_SEVERAL = 8,  // in the queue: it has several cells
	TASK_UNFOUND = 16, // or none at hand
	TASK_SIMPLE = 31,
	TASK_MARK,
	TASK_ACCESS, // this and the next are read as their probes are
	TASK_PROBE,
	TASK_CONTEXT, // these two are only in the queue
	TASK_END,
};

/** What the probes between two tasks come to. */
struct interlude {
	uint64_t cost;
	const struct loop_step *exit; // or NULL
};

struct task {
	uint64_t addend;
	uint8_t kind, word;
	uint8_t size;
	uint8_t lane, copy;
	bool keeps_pause; // see has_paused_level
	uint16_t site;
	struct probe *probe;
	union {
		struct { // a simple access
			struct shadow_width width;
			const struct agenda *agenda;
		};
		struct interlude before; // any other: since the last such
	};
};

struct agenda {
	const struct block *block;
	struct code_point *caller; // that the sites are for, in library code
	uintptr_t caller_mask;     // all ones in library code, and else 0
	const bool *is_costly;     // of the first header that it marks; or false
	struct interlude after;    // the last task that is no simple access
	const struct task *end;
	uint8_t tally_word; // or 0
	struct task tasks[];
};

enum { AGENDA_MOST_TASKS = 128 };

/** For agenda_of. */
const struct agenda *agenda_find(struct traced_thread *thread, const struct block *block);
/** Call it after the tracker has read the block by itself, and so has met its storage. */
void agenda_note_visit(struct traced_thread *thread, struct block *block);
/** What follows the last task that is no simple access, within the first `count` probes. */
struct interlude agenda_last_interlude(const struct agenda *agenda, size_t count);

static inline bool agenda_suits(const struct agenda *agenda, const struct traced_thread *thread)
{
	return agenda && !(((uintptr_t)agenda->caller ^ (uintptr_t)thread->caller) & agenda->caller_mask);
}

/** NULL unless the block has one for the thread's caller. */
static inline const struct agenda *agenda_of(struct traced_thread *thread, const struct block *block)
{
	const struct agenda *agenda = block_legs(block, &thread->process->blocks)->agenda;
	return !agenda || agenda_suits(agenda, thread) ? agenda : agenda_find(thread, block);
}
