// tracer/objects/pool_counts.h: a pool's blocks have no order, so most accesses to them are only counted.
// The counts wait here, and travel as EVENT_COUNT in no order with any other access.
#pragma once

#include "tracer/objects/region_map.h"

/** The start of what a pooled region's `list` points to. */
struct pool_head {
	uint32_t instance;
	uint32_t label; // of its regions in the map; NO_LABEL while accesses must go to its adapter
};

/** Of a few sites that run together, in one pool. */
struct pool_count {
	uint64_t times; // not yet sent
	const struct pool_head *pool;
	struct pool_count *next_waiting;
	uint32_t site_count;
	uint32_t sites[];
};

/** All zeros is empty. */
struct pool_counts {
	struct pool_count *waiting; // those whose `times` is not 0
	struct u64_map known;
	uint32_t age; // see pool_counts_tidy
};

struct emitter;

/** The same pool and sites always give the same count. */
struct pool_count *pool_counts_find(struct pool_counts *counts, const struct pool_head *pool,
                                    const uint32_t *sites, uint32_t site_count);
void pool_counts_send(struct emitter *emitter);
/** Sends them now and then, so that none lags far behind the other accesses. */
void pool_counts_tidy(struct emitter *emitter);
void pool_counts_free(struct pool_counts *counts);

static inline void pool_count_add(struct pool_counts *counts, struct pool_count *count, uint64_t times)
{
	if (ph_unlikely(!count->times)) {
		count->next_waiting = counts->waiting;
		counts->waiting = count;
	}
	count->times += times;
}

/** NULL unless an access may be counted just now. `watched` is its probe's. */
static inline const struct pool_head *region_counting_pool(const struct region *region, unsigned watched)
{
	const struct pool_head *pool =
		region->is_pooled && !(watched & region->watched) ? region->list : NULL;
	return pool && pool->label != NO_LABEL ? pool : NULL;
}
