// analysis/history/trail.h: where one site touched one object, as strokes in bounded memory.
// Evenly spaced accesses are one stroke. When a level is full, a coarser one begins that keeps about a
// quarter of the strokes, the long ones more likely. The coarsest covers the whole run; the others forget
// their past.
#pragma once

#include "analysis/findings.h"
#include "events/bytes.h"

#define TRAIL_LATEST_TIME (UINT64_C(1) << 62)

/** Access i, below `count`, came at `time + i * period`, at byte `offset + i * stride`. */
struct stroke {
	uint64_t time, period;
	uint64_t offset;
	int64_t stride;
	uint64_t count;
};

typedef VEC(struct stroke) stroke_list;

/** What a trail's accesses were. */
struct trail_kind {
	struct source_place place;
	unsigned actions; // a bit for each enum action; only an update has two
	unsigned phases;  // a bit for each enum phase_kind that they can be part of
	uint64_t size;    // bytes in each
};

/** Half-open in both directions. */
struct window_bounds {
	uint64_t begin, end; // time
	uint64_t low, high;  // elements
};

/** Shared by all trails of a timeline. */
struct trail_limits {
	size_t detail;  // the most strokes in a level
	size_t strokes; // that all levels have room for
	bool keeps_recent;
	struct window_bounds window;
};

struct trail_level {
	stroke_list strokes;
	uint64_t since; // it lacks what came before this time
	uint64_t gap;   // one stroke is kept in about this many accesses; 0 if all are
	uint64_t until_next;
};

struct trail {
	uint64_t to_pass;   // accesses that the sample has no use for, and that need not be made into strokes
	uint64_t accesses;  // all but those of the open stroke
	struct stroke open; // the latest, which is in no level; may be empty
	uint64_t next_time, next_offset;
	uint64_t element_size;
	struct trail_limits *limits;
	VEC(struct trail_level) levels; // finest first
	struct trail_kind kind;
};

static inline uint64_t stroke_last_time(const struct stroke *stroke)
{
	return stroke->time + (stroke->count - 1) * stroke->period;
}

static inline uint64_t stroke_offset(const struct stroke *stroke, uint64_t nth)
{
	return stroke->offset + nth * (uint64_t)stroke->stride;
}

/** Strokes come in the order of time. */
void trail_add(struct trail *trail, const struct stroke *stroke);
/** Files the open stroke. */
void trail_close_stroke(struct trail *trail);
/** Obeys a `detail` that has fallen. */
void trail_shrink(struct trail *trail);
/** Appends the finest that it has of that time. Returns their level's `gap`. */
uint64_t trail_copy_strokes(const struct trail *trail, uint64_t begin, uint64_t end, stroke_list *out);
struct trail *trail_copy(const struct trail *trail);
void trail_destroy(void *trail);
/** Of a trail that does not keep the recent past. */
void trail_encode(byte_buffer *out, const struct trail *trail);
/** A frozen trail whose strings point into the bytes, or NULL if they are malformed. It ends by `now`. */
struct trail *trail_decode(struct byte_reader *in, uint64_t now);

static inline void trail_add_access(struct trail *trail, uint64_t time, uint64_t offset)
{
	struct stroke *open = &trail->open;
	if (open->count == 1) {
		open->period = time - open->time;
		open->stride = (int64_t)(offset - open->offset);
	} else if (time != trail->next_time || offset != trail->next_offset || !open->count) {
		trail_close_stroke(trail);
		*open = (struct stroke){ time, 1, offset, 0, 0 };
	}
	open->count++;
	trail->next_time = time + open->period;
	trail->next_offset = offset + (uint64_t)open->stride;
}
