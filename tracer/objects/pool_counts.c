#include "tracer/objects/emitter.h"

enum { TIDYING_AGE = 32 };

static bool is_for(const struct pool_count *count, const struct pool_head *pool, const uint32_t *sites,
                   uint32_t site_count)
{
	bool is_same = count->pool == pool && count->site_count == site_count;
	for (uint32_t at = 0; is_same && at < site_count; at++)
		is_same = count->sites[at] == sites[at];
	return is_same;
}

struct pool_count *pool_counts_find(struct pool_counts *counts, const struct pool_head *pool,
                                    const uint32_t *sites, uint32_t site_count)
{
	uint64_t key = (uintptr_t)pool;
	for (uint32_t at = 0; at < site_count; at++)
		key = key * UINT64_C(0x9e3779b97f4a7c15) + sites[at];
	struct pool_count *count;
	for (; (count = u64_map_get(&counts->known, key)); key = u64_next_key(key))
		if (is_for(count, pool, sites, site_count))
			return count;
	count = ph_calloc(1, sizeof(*count) + site_count * sizeof(*sites));
	*count = (struct pool_count){ .pool = pool, .site_count = site_count };
	memcpy(count->sites, sites, site_count * sizeof(*sites));
	u64_map_put(&counts->known, key, count);
	return count;
}

void pool_counts_send(struct emitter *emitter)
{
	struct event event;
	for (struct pool_count *count = emitter->counts.waiting; count; count = count->next_waiting) {
		for (uint32_t at = 0; at < count->site_count; at++)
			emitter_send(emitter, EVENT_OF(event, EVENT_COUNT, count, count->pool->instance,
			                               count->sites[at], count->times));
		count->times = 0;
	}
	emitter->counts.waiting = NULL;
}

void pool_counts_tidy(struct emitter *emitter)
{
	if (++emitter->counts.age % TIDYING_AGE == 0)
		pool_counts_send(emitter);
}

void pool_counts_free(struct pool_counts *counts)
{
	u64_map_free(&counts->known, free);
}
