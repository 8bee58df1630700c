// analysis/profile/traffic.h: how much each site accesses, of which objects, and how far it moves between two
// accesses. An access costs one decrement, and a run one for each column.
// Each site's count is exact. Its objects and steps come from a sample, which is chosen by that count alone,
// so it is the same however the accesses were grouped into events.
#pragma once

#include "core/u64_map.h"
#include "core/vec.h"
#include "events/event.h"

enum { NEAR_BYTES = 256 }; // a prefetcher follows steps up to this

/** One site's use of one object. Counts are of machine accesses, not of elements. */
struct flow {
	uint32_t site, object;
	uint64_t accesses;
	uint64_t near_bytes;         // that the near steps cover
	uint64_t scattered, strided; // the far steps; the second are those that keep their length
	uint64_t stride;             // the latest of those, in bytes
	uint64_t crossings;          // far steps to the same place in another instance, as down separate rows
	uint64_t ranges, range_bytes;
};

struct site_sampler {
	uint64_t due;      // the number, from 1, of the next access to look at
	uint64_t recorded; // accesses that are in a flow
	struct access last;
	bool has_last; // it is the access just before the one that is due
	uint64_t last_step;
	uint32_t flow; // 1 more than the index of the latest, or 0
};

struct live_bytes {
	uint64_t live, peak; // bytes
};

/** Packed, since there may be millions. */
struct __attribute__((packed)) live_instance {
	uint32_t object;
	uint64_t size;
};

/** All zeros is empty. */
struct site_traffic {
	VEC(int64_t) countdowns;           // by site: accesses up to and with the one that is due
	VEC(struct site_sampler) samplers; // by site
	VEC(struct live_instance) instances;
	VEC(struct live_bytes) footprints; // by object
	VEC(struct flow) flows;
	struct u64_map flow_indices; // by site and object
};

void traffic_add(struct site_traffic *traffic, const struct event *event);
/** Gives the accesses since each site's last sample to its last flow. No event may follow. */
void traffic_finish(struct site_traffic *traffic);
/** The copy can be finished, but takes no events. */
struct site_traffic traffic_copy(const struct site_traffic *traffic);
void traffic_deinit(struct site_traffic *traffic);
