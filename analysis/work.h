// analysis/work.h: sums of what one line, or all lines, did to an object. Hints are drawn from these.
// No sum depends on the order of its terms. All zeros is nothing.
#pragma once

#include <stdint.h>

/** The ten operations, as they are counted for the user. */
enum action {
	ACTION_READ,
	ACTION_WRITE,
	ACTION_INSERT,
	ACTION_DELETE,
	ACTION_SEARCH,
	ACTION_CLEAR,
	ACTION_COPY,
	ACTION_REVERSE,
	ACTION_SORT,
	ACTION_FOR_EACH,
	ACTION_KINDS,
};

/** How often something happened, and the elements and accesses that it took in all. */
struct amount {
	uint64_t times, elements, accesses;
};

/** Read phases, by how they lie in the object. */
struct read_shapes {
	struct amount covering; // of most of it
	struct amount scans;    // in small steps from one end
	uint64_t shared_scans;  // those in which other lines read too
	uint64_t early_stops;   // scans that fell short of the other end
	uint64_t new_stops;     // scans that stopped elsewhere than the one before
	uint64_t erratic_stops; // those that broke the trend
	uint64_t leaps;         // others that lay far from a stop which came just once
	uint64_t whole_passes;  // over each element in turn
};

struct work {
	struct amount actions[ACTION_KINDS]; // without `elements`
	struct amount linear_searches;
	struct amount long_inserts;   // without `accesses`, like the next two
	struct amount sorted_inserts; // long inserts that a sort followed, at the sort's line
	struct amount front_edits;    // `elements` are those behind them, which an array has to shift
	uint64_t reordered[2]; // [write]: accesses of hand-written sorts and reverses, which also make phases
	struct read_shapes shapes;
	uint64_t insert_reads; // that only served to move or link the object's own elements
	uint64_t upkeep;       // accesses to links, and for a reserve or a destructor
};

static inline void amount_add(struct amount *sum, struct amount more)
{
	sum->times += more.times;
	sum->elements += more.elements;
	sum->accesses += more.accesses;
}

void read_shapes_add(struct read_shapes *sum, const struct read_shapes *more);
void work_add(struct work *sum, const struct work *more);
/** As in "for-each". */
const char *action_name(enum action action);
