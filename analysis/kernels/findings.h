// analysis/kernels/findings.h: the OpenCL launches of a run, as plain data for the reports.
// events/launch.h describes a launch itself, and docs/opencl.md defines the terms.
#pragma once

#include "events/launch.h"

/** Bytes to copy, or SIZE_UNKNOWN where they depend on a buffer of unknown size. */
struct traffic {
	int64_t sent, fetched;
};

/** What one device needs of one argument. */
struct argument_share {
	uint32_t argument;
	range_list send;  // what it may read, and what it only may write, so that copying back is harmless
	range_list fetch; // what it may write
};

struct device_share {
	uint64_t first_group, group_count; // along the split's dimension; work-items if the driver chooses
	struct traffic traffic;
	VEC(struct argument_share) arguments; // those that it touches
};

/** A launch cut into consecutive slabs of work-groups. */
struct launch_split {
	unsigned dimension;
	VEC(struct device_share)
	devices;                // fewer than asked for if there are fewer groups; empty if not asked
	enum answer safe;       // no device writes a byte that another reads or writes
	unsigned uses;          // of enum geometry_use; if any, global offsets alone do not do it
	struct traffic traffic; // over all devices
	struct traffic naive;   // every buffer to every device, and every written one back from each
};

/** How a launch ran under -split, over all its runs. */
struct launch_runs {
	VEC(uint64_t) by_devices; // how many runs used 1, 2, ... devices; empty without -split
	VEC(uint64_t) groups;     // each device's along the cut, in the last run on several
	uint64_t bytes_moved;
	enum answer verified;
	char *reason; // or NULL; of the last run on one device
};

/** The number of devices that most runs used. */
unsigned runs_devices(const struct launch_runs *runs);
/** How many used several. */
uint64_t runs_split(const struct launch_runs *runs);

/** Launches that are equal in all that matters to their accesses are one finding. */
struct launch_finding {
	struct launch launch;
	uint64_t times;
	struct launch_split split;
	struct launch_runs ran;
};

/** Launches that came one after another with no transfer between, of which none writes a byte that another
 * touches. */
struct launch_batch {
	VEC(uint32_t) launches; // two or more indices into the findings
	uint64_t times;
};

struct launch_streak {
	uint32_t launch;
	uint64_t times;
	bool precedes_transfer; // the next launch may get this one's results by way of a copy
};

struct launch_findings {
	VEC(struct launch_finding) launches; // in the order of their first run; may be empty
	VEC(struct launch_streak) sequence;  // every run, in order
	uint64_t total;                      // the sum of `times`
	unsigned devices;                    // as asked for, or 0
	VEC(struct launch_batch) batches;    // in the order of their first run
};
