// tracer/ring.h: each traced thread's scratch space and ring of records, in shared memory.
// One producer at a time: the thread itself, or, while it is stopped, the guardian or the front.
// The ring is cut into 64 KiB segments. A cursor whose bits 8-15 are zero has filled its segment, which
// translated code can test without a second register. The target can scribble here, so trust nothing.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/error.h"
#include "events/address.h"
#include "tracer/area_layout.h"

enum {
	SEGMENT_BYTES = 65536,
	// Under -loops, a block of the user's that leaves no record sets a byte instead. Counters share the
	// space. A new thread keeps both.
	RING_MARKS = 60 * 1024,
	RECORD_MAX_BYTES = 256,
	RECORD_MAX_WORDS = RECORD_MAX_BYTES / 8,
	// A record cut short by a signal has, in its header's upper half, one more than its finished probes.
	RECORD_PARTIAL_SHIFT = 32,
};

/** A call of a known library function, whose insides are not recorded. */
struct quiet_call {
	ph_addr sp; // on entry; 0 if there is no such call
	uint64_t args[4];
	uint64_t measured[2]; // for an allocation, [0] says that the front was told
	uint32_t function, scans;
};

#define ALWAYS_INSIDE UINT64_MAX

struct thread_area {
	uint64_t spill[16]; // by register number
	uint64_t cursor;    // an address in the target
	ph_addr target;     // the original address to go on at
	ph_addr resume;
	uint64_t reason;
	uint64_t call_path; // the low 32 bits hash the calls on the stack
	ph_addr wrapper_return;
	uint64_t threaded;
	uint64_t control;
	struct quiet_call quiet;
	ph_addr inside_sp; // on entry to a call from the function of -function; 0 outside one, or
	                   // ALWAYS_INSIDE
	uint64_t tally;    // under -loops, the cost of all the blocks that left no record
	uint64_t padding[6];
	uint64_t minus_forbidden; // the consumer's segment, negated; on a cache line of its own
	uint64_t more_padding[7];
	uint64_t successors[256]; // by bits 16-23 of a full cursor
};

/** Records are written on one core, and read on another. */
enum { RECORD_PREFETCH_WORDS = 192 };

#define WORDS_OF(type) (sizeof(type) / sizeof(uint64_t))

/** Orders the threads' records: it follows each allocation, atomic operation and stop. */
struct stamp_record {
	uint64_t header, time;
};

struct library_call_record {
	uint64_t header, function, args[4], result, measured[2];
	ph_addr return_address;
};

struct system_call_record {
	uint64_t header, call /* for system_call_name */, direction, address, size;
};

struct thread_pointer_record {
	uint64_t header;
	ph_addr fs_base;
};

/** A handler is about to run. Only for -loops. */
struct signal_record {
	uint64_t header;
	ph_addr sp;
	uint64_t is_fault, tally;
};

struct ring {
	struct thread_area *area; // in this process
	ph_addr address;          // of the area in the target
	ph_addr base;             // of the first segment in the target
	unsigned segments;
};

size_t ring_mapping_size(unsigned segments);
struct ph_error *ring_map(int fd, ph_addr address, unsigned segments, struct ring *ret);
void ring_unmap(struct ring *ring);
/** Makes it empty, for a new thread. */
void ring_reset(struct ring *ring);
/** False if the ring is full. */
bool ring_append(struct ring *ring, const void *record, size_t size);
bool ring_holds(const struct ring *ring, uint64_t cursor);
uint64_t ring_next_segment(const struct ring *ring, uint64_t full_cursor);
/** The consumer has finished with all before `position`. */
void ring_consumed(struct ring *ring, uint64_t position);

static inline const uint8_t *ring_marks(const struct ring *ring)
{
	return (const uint8_t *)ring->area + AREA_MARKS;
}

static inline bool ring_segment_is_full(uint64_t cursor)
{
	return !(cursor & 0xff00);
}

static inline unsigned ring_segment_of(const struct ring *ring, uint64_t cursor)
{
	return (cursor - ring->base - RECORD_MAX_BYTES) / SEGMENT_BYTES;
}

static inline uint64_t *ring_words(const struct ring *ring, uint64_t cursor)
{
	return (uint64_t *)((char *)ring->area + (cursor - ring->address));
}

static inline uint64_t ring_cursor_of(const struct ring *ring, const uint64_t *words)
{
	return ring->address + ((const char *)words - (const char *)ring->area);
}

static inline uint64_t ring_cursor(const struct ring *ring)
{
	return __atomic_load_n(&ring->area->cursor, __ATOMIC_ACQUIRE);
}

static inline uint64_t ring_time(void)
{
	__builtin_ia32_lfence();
	return __builtin_ia32_rdtsc();
}
