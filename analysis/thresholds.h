// analysis/thresholds.h: the numbers that decide whether a hint is given. Users can override each by name.
#pragma once

#include "core/error.h"

enum threshold {
	THRESHOLD_LONG_INSERT_LENGTH,
	THRESHOLD_LONG_INSERT_SHARE,
	THRESHOLD_SEARCH_COUNT,
	THRESHOLD_SEARCH_LENGTH,
	THRESHOLD_LONG_READ_COUNT,
	THRESHOLD_LONG_READ_COVER,
	THRESHOLD_LONG_READ_SHARE,
	THRESHOLD_LONG_READ_LENGTH,
	THRESHOLD_QUEUE_COUNT,
	THRESHOLD_QUEUE_SHARE,
	THRESHOLD_RESERVE_COUNT,
	THRESHOLD_RESERVE_MOVED,
	THRESHOLD_DEQUE_COUNT,
	THRESHOLD_DEQUE_LENGTH,
	THRESHOLD_NEVER_READ_WRITES,
	THRESHOLD_NEVER_READ_LENGTH,
	THRESHOLD_COLUMN_SHARE,
	THRESHOLD_COLUMN_BYTES,
	THRESHOLD_SORT_COUNT,
	THRESHOLD_GAIN,
	THRESHOLD_KINDS,
};

struct thresholds {
	double of[THRESHOLD_KINDS]; // a share is between 0 and 1
};

struct thresholds thresholds_default(void);
/** NULL past the last. */
const char *threshold_name(size_t at);
/** `assignment` is NAME=VALUE. A share may be written 0.3 or 30%. */
struct ph_error *thresholds_set(struct thresholds *thresholds, const char *assignment);
