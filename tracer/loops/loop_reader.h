// tracer/loops/loop_reader.h: feeds a thread's records to its tracker. Each function needs one.
#pragma once

#include "tracer/loops/tracker.h"
#include "tracer/probes/repeats.h"

/** The first `count` probes of a record. */
void loops_read_probes(struct traced_thread *thread, struct block *block, size_t count,
                       const uint64_t *record);

/** Blocks of up to this interest concern no loop just now. */
static inline enum loop_interest loops_passed_interest(const struct tracker *tracker)
{
	return tracker->depth || tracker->compares_calls ? INTEREST_ONLY_COST : INTEREST_WITHIN_LOOPS;
}

/** For such blocks. */
static inline void loops_charge(struct tracker *tracker, uint64_t cost, bool had_accesses)
{
	tracker->cost += cost;
	tracker->has_paused_level &= !had_accesses;
}

/** True if so many runs of the block concern no loop, and have now been charged for. */
static inline bool loops_pass_over(struct traced_thread *thread, const struct block *block, uint64_t times)
{
	if (block->loop_interest > loops_passed_interest(thread->tracker))
		return false;
	loops_charge(thread->tracker, times * block->cost, block->loop_interest);
	return true;
}

/** The same for one run of a block with call marks, at a depth where no call is followed. */
static inline bool loops_pass_over_calls(struct tracker *tracker, const struct block *block,
                                         const uint64_t *record)
{
	if (block->unmarked_interest > loops_passed_interest(tracker) ||
	    block->marked->recursion != tracker->calls.recursion)
		return false;
	for (uint64_t marks = block->marks; marks; marks &= marks - 1)
		if (record[__builtin_ctzll(marks)] >= tracker->calls.unfollowed_below)
			return false;
	loops_charge(tracker, block->cost, block->unmarked_interest);
	return true;
}

static inline void loops_read_record(struct traced_thread *thread, struct block *block, size_t count,
                                     const uint64_t *record)
{
	if (!loops_pass_over(thread, block, 1) && !(block->marks && count == block->probe_count &&
	                                            loops_pass_over_calls(thread->tracker, block, record)))
		loops_read_probes(thread, block, count, record);
}
/** The `chosen` probes of one iteration. */
void loops_read_some(struct traced_thread *thread, const struct repeats *repeats, uint64_t iteration,
                     uint32_t chosen);
/** Gives an access its site. */
void loops_prepare_probe(struct traced_thread *thread, struct probe *probe, ph_addr address);
/** Sets its interest and cost, once it has run whole. */
void loops_judge_block(struct block *block);
void loops_read_library_call(struct traced_thread *thread, const struct library_call_record *call);
/** What the kernel did to memory for the thread. */
void loops_read_transfer(struct traced_thread *thread, const char *via, enum direction direction,
                         struct span span);

// repeat_reader.c
void loops_read_repeats(struct traced_thread *thread, const struct repeats *repeats);
/** `count` is its whole rows. */
void loops_read_summary(struct traced_thread *thread, struct block *block, const uint64_t *record,
                        uint64_t count);
