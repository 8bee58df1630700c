#include "tracer/playback/chunks.h"

#include "tracer/playback/functions.h"
#include "tracer/playback/loop_traits.h"

enum {
	MICROSECOND = 12000,
	DEALING = 50 * MICROSECOND, // of one fragment
	SHORT_FRAGMENT = 4 * DEALING,
	LEAST_CHUNK = 1000 * MICROSECOND,
	CHUNKS_AN_ENTRY = 128, // of a long one
	TRIAL_FRAGMENTS = 256,
	RED_ZONE = 128,
};

#define MOST_DEBT (UINT64_C(4096) * DEALING)

static bool may_cut(const struct strand *strand)
{
	return !strand->recorder->is_threaded && !strand->recorder->has_escapes && !strand->open->thread;
}

static void count_for(struct arrival_count *arrivals, uint64_t fragment)
{
	*arrivals =
		(struct arrival_count){ fragment, (arrivals->fragment == fragment) * arrivals->count + 1 };
}

static void count_arrival(const struct chunker *chunker, struct arrivals *arrivals)
{
	count_for(&arrivals->between, chunker->gap_number);
	count_for(&arrivals->within, chunker->chunk_number);
}

/** Once fragments have long been shorter than their dealing, they are passed over until they are not. */
static bool passes_over(struct chunker *chunker, const struct fragment_loop *loop, ph_addr sp, uint64_t cost)
{
	typeof(&chunker->passing) passing = &chunker->passing;
	uint64_t debt = passing->debt + DEALING;
	passing->debt = ph_min(debt - ph_min(debt, cost - passing->cost), MOST_DEBT);
	passing->cost = cost;
	passing->is_on = passing->debt >= MOST_DEBT - passing->is_on * (uint64_t)TRIAL_FRAGMENTS * DEALING;
	passing->count += passing->is_on;
	passing->stack = passing->is_on ? sp : 0;
	passing->loop = loop;
	return passing->is_on;
}

bool chunks_admit_call(struct strand *strand, uint32_t function, ph_addr sp, uint64_t cost)
{
	struct chunker *chunker = &strand->recorder->chunker;
	while (chunker->calls.count <= function)
		vec_push(&chunker->calls, (struct arrivals){ 0 });
	count_arrival(chunker, &chunker->calls.items[function]);
	chunker->chunk_has_calls = true;
	if (strand_is_in_call(strand)) // it is part of the outer one
		return false;
	bool is_passed = may_cut(strand) && (chunker->passing.stack || passes_over(chunker, NULL, sp, cost));
	chunker->gap_has_calls |= is_passed;
	return !is_passed;
}

void chunks_leave_frames(struct strand *strand, ph_addr sp)
{
	struct chunker *chunker = &strand->recorder->chunker;
	if (strand->loop && sp > strand->open->stack)
		chunk_abandon(strand, "is left by an exception or a jump");
	if (sp > chunker->passing.stack)
		chunker->passing.stack = 0;
}

void chunks_end_fragment(struct strand *strand, uint32_t next)
{
	struct recorder *recorder = strand->recorder;
	struct chunker *chunker = &recorder->chunker;
	const struct play_function *functions = recorder->playback.functions.items;
	if (!may_cut(strand))
		return;
	if (next == BETWEEN_CALLS) {
		if (functions[strand->open->function].result != RESULT_NONE)
			chunker->informed = strand->serial + 2;
		chunker->gap_number++;
		chunker->gap_has_calls = false;
		return;
	}
	if (strand->open->is_informed)
		chunker->informed = strand->serial + 1;
	if (chunker->gap_has_calls && !functions[next].is_loop)
		strand->open->stop =
			(struct play_stop){ functions[next].entry, chunker->calls.items[next].between.count };
}

void chunks_end_program(struct strand *strand)
{
	if (may_cut(strand) && strand->recorder->chunker.gap_has_calls)
		strand->open->stop = (struct play_stop){ 0, 1 };
}

void chunk_abandon(struct strand *strand, const char *deed)
{
	struct chunker *chunker = &strand->recorder->chunker;
	struct loop_progress *progress = strand->loop->progress;
	progress->deed = deed;
	progress->abandoned++;
	chunker->gap_has_calls |= chunker->chunk_has_calls;
	strand->loop = NULL;
	strand_dissolve(strand);
}

static void add_loop(struct recorder *recorder, struct fragment_loop *loop)
{
	loop->progress->carried = loop_carried_name(loop);
	loop->progress->has_results = loop_has_results(loop);
	loop->progress->function =
		functions_add(recorder, &loop->host->placed,
	                      loop_describe(recorder->space, loop, recorder->chunker.cut.count)) +
		1;
	vec_push(&recorder->chunker.cut, loop);
}

/** The registers and slots of a chunk come from the recording, so what they hand on must be ordered here. */
static void order_chunk(struct strand *strand, const struct loop_progress *progress)
{
	struct recorder *recorder = strand->recorder;
	if (progress->carried && strand->serial >= progress->first_serial + 2)
		strand_await(strand, strand->serial - 2);
	if (recorder->chunker.informed) {
		recorder->opened.items[recorder->chunker.informed - 1]->is_awaited = true;
		strand_await(strand, recorder->chunker.informed - 1);
	}
}

static void begin_chunk(struct strand *strand, struct loop_marker *marker, ph_addr sp)
{
	struct chunker *chunker = &strand->recorder->chunker;
	struct fragment_loop *loop = marker->header_of;
	ph_addr frames_top = loop->host->map->makes_calls ? sp : sp - RED_ZONE;
	if (!loop->progress->function)
		add_loop(strand->recorder, loop);
	strand_pop_frames(strand, frames_top);
	strand->open->stop = (struct play_stop){ marker->address, marker->arrivals.between.count };
	struct recorded_fragment *chunk = strand_next(strand, loop->progress->function - 1);
	chunk->stack = sp;
	strand_own_frames(strand, frames_top);
	strand->loop = loop;
	loop->progress->chunks++;
	chunker->chunk_has_calls = false;
	count_for(&marker->arrivals.within, ++chunker->chunk_number);
	order_chunk(strand, loop->progress);
}

static void note_needs(const struct recorder *recorder, struct loop_progress *progress, uint32_t serial)
{
	const struct recorded_fragment *chunk = recorder->opened.items[serial];
	bool needs_last = serial < progress->first_serial + 2;
	vec_each(input, &chunk->inputs) { // with one thread, ids are serials
		needs_last |= input->producer == serial - 2;
		progress->is_chain &= input->producer < progress->earlier_serial ||
		                      input->producer >= progress->first_serial ||
		                      recorder->opened.items[input->producer]->function != chunk->function;
	}
	progress->is_chain &= needs_last;
	progress->was_cut |= serial >= progress->first_serial + 2;
}

static void end_chunk(struct strand *strand, struct loop_marker *marker)
{
	struct loop_progress *progress = strand->loop->progress;
	strand->open->stop = (struct play_stop){ marker->address, marker->arrivals.within.count };
	strand->loop = NULL;
	strand_next(strand, BETWEEN_CALLS);
	note_needs(strand->recorder, progress, strand->serial - 1);
	count_for(&marker->arrivals.between, strand->recorder->chunker.gap_number);
}

static bool holds(const struct fragment_loop *loop, const struct loop_marker *marker)
{
	return loop_holds(&loop->host->map->routine, loop->machine->index, marker->block);
}

/** The marker is in the chunk's own frame. */
static bool chunk_ends_at(const struct chunker *chunker, const struct fragment_loop *loop,
                          const struct loop_marker *marker, uint64_t cost)
{
	uint64_t entry_cost = ph_max(loop->progress->entry_cost, cost - loop->progress->began);
	uint64_t wanted = ph_max(loop->progress->chains >= LEAST_CHAINS ? 2 * loop->progress->entry_cost
	                                                                : entry_cost / CHUNKS_AN_ENTRY,
	                         (uint64_t)LEAST_CHUNK);
	return marker->host == loop->host &&
	       (marker->header_of == loop ? cost - chunker->chunk_began >= wanted : !holds(loop, marker));
}

static uint64_t fragments_met(const struct recorder *recorder)
{
	return recorder->closed.count / 2 + recorder->chunker.passing.count;
}

/** Batches the loop if its latest fragments were short. Those around it then begin their trials afresh. */
static void judge(struct recorder *recorder, struct loop_progress *progress, uint64_t cost)
{
	typeof(&progress->trial) trial = &progress->trial;
	uint64_t *batchings = &recorder->chunker.batchings;
	trial->cost += cost - progress->seen_cost;
	trial->fragments += fragments_met(recorder) - progress->seen_fragments;
	bool is_stale = trial->batchings != *batchings, is_over = trial->fragments >= TRIAL_FRAGMENTS;
	if (!is_stale && is_over && !progress->is_batched &&
	    trial->cost < trial->fragments * SHORT_FRAGMENT) {
		progress->is_batched = true;
		++*batchings;
	}
	if (is_stale || is_over)
		*trial = (typeof(*trial)){ .batchings = *batchings };
}

static void leave_loop(struct strand *strand, struct loop_progress *progress, uint64_t cost)
{
	const struct recorder *recorder = strand->recorder;
	progress->is_running = false;
	progress->entry_cost = cost - progress->began;
	progress->chains = progress->is_chain ? progress->chains + progress->was_cut : 0;
	for (uint32_t serial = progress->first_serial; progress->has_results && serial < strand->serial;
	     serial++)
		if (recorder->opened.items[serial]->function == progress->function - 1) {
			strand_await(strand, serial);
			strand->open->is_informed = true;
		}
}

static void follow_loop(struct strand *strand, struct fragment_loop *loop, const struct loop_marker *marker,
                        uint64_t cost)
{
	struct loop_progress *progress = loop->progress ?: (loop->progress = ph_new(struct loop_progress));
	bool is_header = marker->header_of == loop;
	if (!is_header && (!progress->is_running || holds(loop, marker)))
		return;
	if (progress->is_running) {
		judge(strand->recorder, progress, cost);
	} else {
		progress->is_running = true;
		progress->began = cost;
		progress->earlier_serial = progress->first_serial;
		progress->first_serial = strand->serial;
		progress->is_chain = true;
		progress->was_cut = false;
	}
	progress->seen_cost = cost;
	progress->seen_fragments = fragments_met(strand->recorder);
	if (!is_header)
		leave_loop(strand, progress, cost);
}

/** Where most chunks are abandoned, single calls are better than none. */
static bool is_cut(const struct fragment_loop *loop)
{
	return loop->is_named ||
	       (loop->progress->is_batched && 2 * loop->progress->abandoned <= loop->progress->chunks + 1);
}

void chunks_pass_marker(struct strand *strand, struct loop_marker *marker, ph_addr sp, uint64_t cost)
{
	struct chunker *chunker = &strand->recorder->chunker;
	if (!may_cut(strand))
		return;
	count_arrival(chunker, &marker->arrivals);
	if (strand->loop && sp == strand->open->stack && chunk_ends_at(chunker, strand->loop, marker, cost))
		end_chunk(strand, marker);
	if (sp == chunker->passing.stack && chunker->passing.loop &&
	    chunk_ends_at(chunker, chunker->passing.loop, marker, cost))
		chunker->passing.stack = 0;
	if (strand_is_in_call(strand) || chunker->passing.stack)
		return;
	vec_each(loop, &marker->host->loops)
		follow_loop(strand, loop, marker, cost);
	if (!marker->header_of || !is_cut(marker->header_of) || sp < strand->recorder->stack_floor)
		return;
	chunker->chunk_began = cost;
	if (!passes_over(chunker, marker->header_of, sp, cost))
		begin_chunk(strand, marker, sp);
}

void chunker_free(struct chunker *chunker)
{
	vec_free(&chunker->cut);
	vec_free(&chunker->calls);
}
