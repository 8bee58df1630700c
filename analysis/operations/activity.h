// analysis/operations/activity.h: one thread's operations on one instance, other than its reads and writes.
// A plain array has none, and pays nothing: the track only has to count, and a count that has moved since the
// last operation shows that reads or writes came between.
#pragma once

#include "analysis/operations/instance.h"
#include "analysis/operations/search.h"

enum { MOST_HELD = 32 };

/** Consecutive accesses whose sites have one operation. */
struct operation_burst {
	enum operation operation; // NONE if there is no burst
	uint32_t line;
	uint64_t touched[2]; // [write]; a search's own are in `search`
	bool has_edit;
	bool counted_by_write; // and no edit has yet been taken for the same operation
	struct search search;
};

struct held_access {
	uint32_t line;
	bool write;
	bool is_next; // a read of the element after the one that is held; only the last can be
};

/** Soon after an edit, plain accesses may turn out to belong to it or to the next. */
struct watch {
	uint64_t inserted, inserted_end; // bytes that were just inserted
	uint64_t insert_budget;          // bytes that may yet be written there for the insert
	uint64_t element;                // whose accesses are held back
	struct held_access held[MOST_HELD];
	unsigned held_count;
	unsigned elements_left; // elements to hold before the watch ends
};

struct activity {
	uint64_t touched[2];    // [write]; the track does not count these
	uint64_t plain_seen;    // the track's count at the last operation
	uint64_t plain_at_edit; // and at the last edit
	uint64_t searched;      // accesses of searches since then
	struct operation_burst burst;
	struct edit_phase phases[2]; // [delete]
	struct watch watch;
};

/** The activity of the instance's current track. */
static inline struct activity *activity_of(struct instance *instance)
{
	struct track *track = &instance->track;
	if (ph_unlikely(!track->has_activity)) {
		track->activity = track->activity ?: ph_new(struct activity);
		*track->activity = (struct activity){ 0 };
		track->has_activity = true;
	}
	return track->activity;
}

/** Makes `operation` the current burst's, and ends whatever it comes between. */
void activity_enter(struct instance *instance, enum operation operation, uint32_t line);
/** True past the first write of a burst: more of its accesses then have only to be counted. */
bool activity_only_counts(struct instance *instance);
void activity_close_edit_phases(struct instance *instance);
/** Counts a sort, a reverse or a clear. */
void activity_count(struct instance *instance, enum operation operation, uint32_t line);
