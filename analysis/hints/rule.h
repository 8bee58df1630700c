// analysis/hints/rule.h: a rule is a pure function and a row. docs/report.md says when each fires.
#pragma once

#include <inttypes.h>

#include "analysis/hints/gains.h"
#include "analysis/hints/hints.h"

enum language { LANGUAGE_OTHER, LANGUAGE_C, LANGUAGE_CXX, LANGUAGE_FORTRAN, LANGUAGES };

struct rule_input {
	const struct findings *run;
	const struct object_finding *object;
	const double *limit; // by enum threshold
	const struct run_time *time;
};

struct evidence {
	uint64_t work; // accesses and edits
	struct source_place place;
	char *reason;       // goes on from the object's name; the caller frees it
	double saved;       // cycles, if the advice is followed; perhaps less than nothing
	const char *advice; // or NULL; where the evidence calls for other words than the rule's
};

/** The text for LANGUAGE_OTHER stands in for those that are NULL. */
struct advice {
	const char *in[LANGUAGES];
};

enum threading {
	THREADS_NONE,
	THREADS_IN_LIBRARY, // as in a parallel sort, which needs no proof
	THREADS_IN_LOOP,    // the one around the place, which must be safe
};

struct hint_rule {
	struct hint_kind kind;
	/** Fills `ret` only if it returns true. */
	bool (*matches)(const struct rule_input *input, struct evidence *ret);
	struct advice advice;
	struct advice advice_for[OBJECT_KINDS]; // where the container calls for other words
	enum threading threading;
	const char *otherwise; // or NULL; what may still help where no loop can have threads
};

extern const struct hint_rule rule_long_insert, rule_frequent_search, rule_frequent_long_read, rule_queue,
	rule_sort_after_insert, rule_many_sorts;
extern const struct hint_rule rule_reserve, rule_use_deque, rule_never_read, rule_column_walk, rule_keep_tail;

/** The line with the most of some measure, which is a uint64_t member of struct work. */
#define busiest_line(object, measure) busiest_line_by(object, offsetof(struct work, measure))
struct source_place busiest_line_by(const struct object_finding *object, size_t offset);

static inline bool at_least(uint64_t count, double limit)
{
	return count && (double)count >= limit;
}

static inline bool has_share(uint64_t part, uint64_t whole, double share)
{
	return part && (double)part / (double)whole >= share;
}

/** Rounded down, so that 100 is only said of the whole. */
static inline unsigned percent(uint64_t part, uint64_t whole)
{
	return (unsigned __int128)part * 100 / ph_max(whole, 1);
}

/** `count` inserts or deletes, and their accesses. */
static inline uint64_t edit_work(const struct object_finding *object, enum action action, uint64_t count)
{
	return count + object_edit_accesses(object, action, count);
}
