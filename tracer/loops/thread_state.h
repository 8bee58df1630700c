// tracer/loops/thread_state.h: a loop's use of state that each thread has for itself. Such state needs no
// dependence to matter: another thread would not see a value that was set before the loop, nor leave one
// behind.
#pragma once

#include "events/loop_run.h"
#include "tracer/loops/shadow.h"
#include "tracer/loops/survey.h"

enum { KNOWN_THREAD_USES = 32, MAX_LEVELS = 64 };

struct thread_state {
	struct span spans[2]; // round the blocks that lie by the thread pointer, and round the others
	uint64_t version;
	struct known_use {
		uint64_t context;
		struct span span;
		unsigned directions;
	} known[KNOWN_THREAD_USES];
	struct errno_write {
		uint64_t time;
		uint16_t site;
		unsigned depth;
		struct source_loop *loops[MAX_LEVELS]; // that were running
	} errno_write;
};

struct tracker;

/** Catches up with the blocks that have been found. */
void thread_state_refresh(struct tracker *tracker);
/** For an access in one of the spans. */
void thread_state_touch(struct tracker *tracker, ph_addr address, uint16_t site, enum direction direction);
void thread_state_read_errno(struct tracker *tracker);
/** False unless the address is in a module's thread-local block. The runtimes' own variables are fresh. */
bool thread_state_holder(const struct traced_thread *thread, ph_addr address, const struct loop_site *site,
                         struct holder *ret);

static inline bool thread_state_holds(const struct thread_state *state, ph_addr address)
{
	return address - state->spans[0].address < state->spans[0].size ||
	       address - state->spans[1].address < state->spans[1].size;
}

static inline bool thread_state_meets_page(const struct thread_state *state, ph_addr address)
{
	ph_addr page = address & -(ph_addr)SHADOW_PAGE_BYTES;
	return thread_state_holds(state, page) || state->spans[0].address - page < SHADOW_PAGE_BYTES ||
	       state->spans[1].address - page < SHADOW_PAGE_BYTES;
}
