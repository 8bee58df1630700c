// events/launch_ranges.h: sets of bytes as strided ranges, at a cost that does not grow with their counts.
// An operation that would take too long rounds its result, in the direction that the caller chooses.
#pragma once

#include "core/vec.h"

/** No offset, size or coefficient is larger, so sums of their products fit 128 bits. */
#define LAUNCH_MOST ((int64_t)1 << 60)
/** The end of a range that goes on to the end of a buffer of unknown size. */
#define RANGE_OPEN_END LAUNCH_MOST

enum { RANGES_MOST = 65536 };

typedef __int128 wide;

/** `count` times [begin, end), each `stride` bytes after the last. With a count of 1 the stride is 0. */
struct byte_range {
	int64_t begin, end, stride, count;
};

/** The operations take any list, and give a tidy one: disjoint, in the order of `begin`. */
typedef VEC(struct byte_range) range_list;

enum rounding { ROUND_OUT, ROUND_IN };
enum set_operation { SET_UNION, SET_INTERSECTION, SET_DIFFERENCE };

static inline wide floor_divide(wide value, wide positive)
{
	return value / positive - (value % positive < 0);
}

static inline wide wide_abs(wide value)
{
	return value < 0 ? -value : value;
}

static inline wide wide_gcd(wide a, wide b)
{
	while (b) {
		// The 64-bit division is many times faster.
		wide rest =
			wide_abs(a) < INT64_MAX && wide_abs(b) < INT64_MAX ? (int64_t)a % (int64_t)b : a % b;
		a = b;
		b = rest;
	}
	return wide_abs(a);
}

/** The end of its last repeat. */
static inline int64_t range_limit(const struct byte_range *range)
{
	return range->end + range->stride * (range->count - 1);
}

static inline void ranges_add(range_list *list, int64_t begin, int64_t end)
{
	if (begin < end)
		vec_push(list, (struct byte_range){ begin, end, 0, 1 });
}

/** Appends `from`, moved by `shift` bytes. An open end stays open. */
void ranges_append(range_list *list, const range_list *from, int64_t shift);
/** Replaces `*list` by the result, and returns false if that is rounded. `other` may be NULL for none. */
bool ranges_combine(range_list *list, enum set_operation operation, const range_list *other,
                    enum rounding rounding);
bool ranges_tidy(range_list *list, enum rounding rounding);
/** Rounds a tidy list to at most `most` ranges, and returns false if it had more. */
bool ranges_shorten(range_list *list, size_t most, enum rounding rounding);
/** Rounded out, it is false only if they are certainly disjoint; rounded in, true only if they do meet. */
bool ranges_meet(const range_list *a, const range_list *b, enum rounding rounding);
/** Of a tidy list. */
uint64_t ranges_bytes(const range_list *list);
/** The end of the last byte, or 0. */
int64_t ranges_limit(const range_list *list);
bool ranges_touch(const range_list *list, int64_t begin, int64_t end);
/** Joins the plain ranges of a disjoint list into strided ones where they repeat, and sorts it. */
void ranges_fold(range_list *list);
int range_compare_begins(const void *a, const void *b);

// Spans are tidy lists of plain ranges. They cost more room, and are never rounded.
void spans_combine(range_list *spans, enum set_operation operation, const range_list *other);
/** The bytes of any list, and its gaps of up to `gap` bytes. False, and none, if it has too many repeats. */
bool spans_cover(const range_list *list, int64_t gap, range_list *ret);
