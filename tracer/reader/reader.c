// Merges the threads' rings. A stamp follows everything by which a thread can learn of another's work,
// so reading the spans between stamps in the order of their first stamps keeps cause before effect.
// Cursors are read in snapshots, since each look at one slows its producer.
#include "tracer/reader/records.h"

static void lose_ring(struct traced_thread *thread)
{
	emit_warning(&thread->process->trace->emitter, true,
	             "the program wrote over the records of thread %d", thread->tid);
	thread->position = thread->known_end;
	ring_consumed(&thread->ring, thread->position);
}

static bool has_records(const struct traced_thread *thread)
{
	return thread->position != thread->known_end && !thread->held;
}

static void take_snapshot(struct traced_process *process)
{
	process->snapshot_time = ring_time();
	vec_each(each, &process->threads) {
		struct traced_thread *thread = *each;
		uint64_t cursor = thread->ring.area ? ring_cursor(&thread->ring) : 0;
		if (ring_holds(&thread->ring, cursor))
			thread->known_end = cursor;
		// A stamp that was read before this snapshot is in its past, whatever another core's counter
		// says.
		process->snapshot_time = ph_max(process->snapshot_time, thread->clock);
	}
}

static void read_ring_span(struct traced_thread *thread, uint64_t until)
{
	struct ring *ring = &thread->ring;
	if (ring_segment_is_full(thread->position))
		thread->position = ring_next_segment(ring, thread->position);
	uint64_t end = (thread->position | (SEGMENT_BYTES - 1)) + 1;
	bool is_last = ring_segment_of(ring, thread->position) == ring_segment_of(ring, thread->known_end);
	const uint64_t *first = ring_words(ring, thread->position);
	const uint64_t *stop = records_read(
		thread, first, ring_words(ring, is_last ? ph_min(end, thread->known_end) : end), until);
	thread->position += stop ? (stop - first) * sizeof(*first) : 0;
	if (!stop || (is_last && thread->position > thread->known_end))
		lose_ring(thread);
	else
		ring_consumed(ring, thread->position);
}

/** False when the snapshot has nothing more to give. */
static bool read_from_snapshot(struct traced_process *process)
{
	struct traced_thread *earliest = NULL;
	uint64_t until = process->snapshot_time;
	vec_each(each, &process->threads) {
		struct traced_thread *thread = *each;
		if (!has_records(thread) || thread->clock > process->snapshot_time)
			continue;
		if (earliest)
			until = ph_min(until, ph_max(earliest->clock, thread->clock));
		if (!earliest || thread->clock < earliest->clock)
			earliest = thread;
	}
	if (earliest)
		read_ring_span(earliest, until);
	return earliest;
}

bool reader_read_some(struct traced_process *process)
{
	enum { SPANS = 64 }; // short ones, between stamps
	if (!read_from_snapshot(process)) {
		take_snapshot(process);
		return read_from_snapshot(process);
	}
	for (int count = 0; process->threads.count > 1 && count < SPANS && read_from_snapshot(process);)
		count++;
	return true;
}

void reader_catch_up(struct traced_process *process)
{
	take_snapshot(process);
	while (read_from_snapshot(process))
		continue;
	// Only a counter that runs ahead of ours leaves records behind.
	process->snapshot_time = UINT64_MAX;
	while (read_from_snapshot(process))
		continue;
}

void reader_make_room(struct traced_thread *thread)
{
	const struct ring *ring = &thread->ring;
	unsigned head = ring_segment_of(ring, ring_cursor(ring));
	while ((head + ring->segments - ring_segment_of(ring, thread->position)) % ring->segments >
	       ring->segments / 2)
		if (!reader_read_some(thread->process))
			break;
}
