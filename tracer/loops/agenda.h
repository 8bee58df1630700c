// tracer/loops/agenda.h: what a busy block has for the tracker, with all that is fixed worked out once.
#pragma once

#include "tracer/loops/shadow.h"
#include "tracer/objects/traced.h"
#include "tracer/program/loop_map.h"

enum task_kind {
	// Accesses whose site is fixed.
	TASK_READ,
	TASK_WRITE,
	TASK_SITED, // an update, one copy's of an unrolled loop, or one that matters outside loops too
	// Other accesses.
	TASK_UNSITED, // it has not run in a loop yet
	TASK_ACCESS,
	TASK_ACCESS_KINDS,

	TASK_COST = TASK_ACCESS_KINDS, // of `addend`
	TASK_TALLY,
	TASK_EXIT,
	TASK_MARK,
	TASK_PROBE, // any other
};

/** When an access may be passed over. */
enum passing { PASS_NEVER, PASS_OUTSIDE_LOOPS, PASS_UNWATCHED };

struct task {
	uint64_t addend;
	struct shadow_width width;
	uint8_t kind, word;
	uint8_t size, direction;
	uint8_t lane, copy;
	bool has_copy;
	bool keeps_pause; // see has_paused_level
	uint8_t passing;
	uint16_t site;
	struct probe *probe;
	struct agenda *agenda;
};

struct agenda {
	const struct block *block;
	struct code_point *caller;       // that the sites are for, in library code
	uintptr_t caller_mask;           // all ones in library code, and else 0
	struct piece *piece;             // the reader's; or NULL
	const struct machine_loop *loop; // or NULL; whose copies its tasks are of
	uint64_t copies_version;         // as that had it
	bool is_outdated;                // an access has got its site since
	struct agenda *replaced;         // or NULL; kept, since lessons know its tasks by their addresses
	const struct task *end;
	struct task tasks[];
};

enum { AGENDA_MOST_TASKS = 160 };

/** For agenda_of. */
struct agenda *agenda_find(struct traced_thread *thread, struct block *block);
/** Call it after the tracker has read the block by itself, and so has met its storage. */
void agenda_note_visit(struct traced_thread *thread, struct block *block);
void agenda_destroy(void *agenda);

/** NULL unless the block has one for the thread's caller. */
static inline struct agenda *agenda_of(struct traced_thread *thread, struct block *block)
{
	struct agenda *agenda = block->agenda;
	if (agenda && ((uintptr_t)agenda->caller ^ (uintptr_t)thread->caller) & agenda->caller_mask)
		agenda = agenda_find(thread, block);
	return agenda && !agenda->is_outdated &&
	                       (!agenda->loop || agenda->loop->copies_version == agenda->copies_version)
	               ? agenda
	               : NULL;
}
