#include "tracer/ring.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#define LIES_AT(member, offset) _Static_assert(offsetof(struct thread_area, member) == (offset), #member)
LIES_AT(spill, AREA_SPILL);
LIES_AT(cursor, AREA_CURSOR);
LIES_AT(target, AREA_TARGET);
LIES_AT(resume, AREA_RESUME);
LIES_AT(reason, AREA_REASON);
LIES_AT(call_path, AREA_CALL_PATH);
LIES_AT(wrapper_return, AREA_WRAPPER_RETURN);
LIES_AT(threaded, AREA_THREADED);
LIES_AT(control, AREA_CONTROL);
LIES_AT(quiet.sp, AREA_QUIET_SP);
LIES_AT(quiet.args, AREA_QUIET_ARGS);
LIES_AT(quiet.measured, AREA_QUIET_MEASURED);
LIES_AT(quiet.function, AREA_QUIET_FUNCTION);
LIES_AT(quiet.scans, AREA_QUIET_SCANS);
LIES_AT(inside_sp, AREA_INSIDE_SP);
LIES_AT(tally, AREA_TALLY);
LIES_AT(minus_forbidden, AREA_MINUS_FORBIDDEN);
LIES_AT(successors, AREA_SUCCESSORS);
_Static_assert(sizeof(struct thread_area) <= AREA_MARKS && AREA_MARKS + RING_MARKS <= SEGMENT_BYTES, "marks");
_Static_assert(sizeof(struct library_call_record) == LIBRARY_CALL_RECORD_BYTES, "the runtime writes this");

size_t ring_mapping_size(unsigned segments)
{
	// One more for the area and its marks, one for alignment, and one for the last segment's overhang.
	return (size_t)(segments + 3) * SEGMENT_BYTES;
}

struct ph_error *ring_map(int fd, ph_addr address, unsigned segments, struct ring *ret)
{
	void *area = mmap(NULL, ring_mapping_size(segments), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (area == MAP_FAILED)
		return ph_error_os(errno, "cannot map a thread's ring");
	*ret = (struct ring){ area, address,
		              (address + UINT64_C(2) * SEGMENT_BYTES) & -(uint64_t)SEGMENT_BYTES, segments };
	return NULL;
}

void ring_unmap(struct ring *ring)
{
	if (ring->area)
		munmap(ring->area, ring_mapping_size(ring->segments));
	ring->area = NULL;
}

static uint64_t segment_start(const struct ring *ring, unsigned segment)
{
	return ring->base + (uint64_t)segment * SEGMENT_BYTES + RECORD_MAX_BYTES;
}

uint64_t ring_next_segment(const struct ring *ring, uint64_t full_cursor)
{
	return segment_start(ring, (ring_segment_of(ring, full_cursor) + 1) % ring->segments);
}

void ring_reset(struct ring *ring)
{
	*ring->area = (struct thread_area){ .cursor = segment_start(ring, 0) };
	ring_consumed(ring, ring->area->cursor);
	for (unsigned segment = 1; segment <= ring->segments; segment++) {
		uint64_t full = ring->base + (uint64_t)segment * SEGMENT_BYTES;
		ring->area->successors[full >> 16 & 0xff] = ring_next_segment(ring, full);
	}
}

bool ring_holds(const struct ring *ring, uint64_t cursor)
{
	return cursor % 8 == 0 && cursor - segment_start(ring, 0) < (uint64_t)ring->segments * SEGMENT_BYTES;
}

bool ring_append(struct ring *ring, const void *record, size_t size)
{
	uint64_t cursor = ring_cursor(ring);
	if (!ring_holds(ring, cursor))
		return false;
	if (ring_segment_is_full(cursor)) {
		cursor = ring_next_segment(ring, cursor);
		if (cursor == -__atomic_load_n(&ring->area->minus_forbidden, __ATOMIC_ACQUIRE))
			return false;
	}
	memcpy(ring_words(ring, cursor), record, size);
	__atomic_store_n(&ring->area->cursor, cursor + size, __ATOMIC_RELEASE);
	return true;
}

void ring_consumed(struct ring *ring, uint64_t position)
{
	uint64_t forbidden = segment_start(ring, ring_segment_of(ring, position));
	__atomic_store_n(&ring->area->minus_forbidden, -forbidden, __ATOMIC_RELEASE);
}
