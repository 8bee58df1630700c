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
	return tracker_watches(tracker) || tracker->compares_calls ? INTEREST_ONLY_COST
	                                                           : INTEREST_WITHIN_LOOPS;
}

/** True if so many runs of the block concern no loop, and have now been charged for. */
static inline bool loops_pass_over(struct traced_thread *thread, const struct block *block, uint64_t times)
{
	struct tracker *tracker = thread->tracker;
	if (block->loop_interest > loops_passed_interest(tracker))
		return false;
	tracker->cost += times * block->cost;
	tracker->has_paused_level &= !block->ends_pause;
	return true;
}

static inline void loops_read_record(struct traced_thread *thread, struct block *block,
                                     const uint64_t *record)
{
	if (!loops_pass_over(thread, block, 1))
		loops_read_probes(thread, block, block->probe_count, record);
}

/** `words` are a mark's, after any tally. */
static inline ph_addr mark_frame(const struct probe *mark, const uint64_t *words)
{
	return mark->step->knows_frame ? 0 : words[mark->has_frame_pointer] + mark->addend;
}

/** True if the mark just begins another iteration of the top loop, which there must be. */
static inline bool loops_is_tick(const struct tracker *tracker, const struct probe *mark,
                                 const uint64_t *words)
{
	const struct loop_step *step = mark->step;
	return tracker->top->machine == step->loop &&
	       (step->knows_frame || (step->is_header && tracker->top->cfa == mark_frame(mark, words)));
}

static inline void loops_arrive(struct tracker *tracker, const struct probe *mark, const uint64_t *words)
{
	if (tracker->top && loops_is_tick(tracker, mark, words))
		tracker_tick(tracker);
	else
		tracker_arrive(tracker, mark->step, mark_frame(mark, words),
		               mark->step->knows_frame ? 0 : words[0]);
}

/** No loop goes on in another part after a write that is not its own. */
static inline bool probe_keeps_pause(const struct probe *access)
{
	return !(access->direction & DIRECTION_WRITE) || (access->step && access->step->is_in_frame);
}

static inline bool probe_matters_outside_loops(const struct probe *probe)
{
	const struct loop_step *step = probe->is_shadowed ? probe->step : NULL;
	return probe->may_be_errno || (step && (step->peeled_from || (step->needs_name && !step->touched)));
}

void loops_read_probe(struct traced_thread *thread, struct probe *probe, const uint64_t *words);
/** An access of the probe, or its lanes from `first_lane` on. */
void loops_read_span(struct traced_thread *thread, struct probe *probe, struct span span,
                     uint64_t first_lane);
// The two halves of that.
void loops_compare_calls(struct tracker *tracker, const struct probe *probe, struct span span);
void loops_touch_span(struct traced_thread *thread, struct probe *probe, struct span span,
                      uint64_t first_lane);
/** Under the thread's caller. */
uint16_t loops_site_of(struct traced_thread *thread, struct probe *probe);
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
