#include "analysis/profile/traffic.h"

#include "analysis/copies.h"

// A sample stands for about a 64th of its site's accesses so far, so their number grows with the logarithm.
enum { GAP_DIVISOR = 32, LEAST_GAPS = 8 };

/** As `flow` in struct site_sampler. */
static uint32_t flow_number_of(struct site_traffic *traffic, struct access access)
{
	uint32_t latest = traffic->samplers.items[access.site].flow,
		 object = traffic->instances.items[access.instance].object;
	if (latest && traffic->flows.items[latest - 1].object == object)
		return latest;
	uint64_t key = (uint64_t)access.site << 32 | object;
	const uint32_t *known = u64_map_get(&traffic->flow_indices, key);
	if (known)
		return *known;
	vec_push(&traffic->flows, (struct flow){ .site = access.site, .object = object });
	uint32_t number = traffic->flows.count;
	u64_map_put(&traffic->flow_indices, key, ph_memdup(&number, sizeof(number)));
	return number;
}

/** It becomes the site's latest. */
static struct flow *flow_of(struct site_traffic *traffic, struct access access)
{
	uint32_t number = traffic->samplers.items[access.site].flow = flow_number_of(traffic, access);
	return &traffic->flows.items[number - 1];
}

/** Counts come in no order, so they must not affect the samples. */
static void add_count(struct site_traffic *traffic, const struct event_count *count)
{
	uint32_t number = flow_number_of(traffic, (struct access){ count->instance, count->site, 0 });
	traffic->flows.items[number - 1].accesses += count->accesses;
}

static void record(struct site_traffic *traffic, struct site_sampler *sampler, struct access access)
{
	struct flow *flow = flow_of(traffic, access);
	uint64_t weight = sampler->due - sampler->recorded,
		 step = ph_max(access.offset, sampler->last.offset) -
	                ph_min(access.offset, sampler->last.offset);
	flow->accesses += weight;
	sampler->recorded = sampler->due;
	if (!sampler->has_last)
		return;
	if (access.instance != sampler->last.instance && !step) {
		flow->crossings += weight;
	} else if (access.instance != sampler->last.instance ||
	           (step > NEAR_BYTES && step != sampler->last_step)) {
		flow->scattered += weight;
	} else if (step > NEAR_BYTES) {
		flow->strided += weight;
		flow->stride = step;
	} else {
		flow->near_bytes += weight * step;
	}
	sampler->last_step = step;
}

/** Samples come in pairs, to see a step. Returns the accesses up to and with the next one. */
static int64_t take_sample(struct site_traffic *traffic, struct access access)
{
	struct site_sampler *sampler = &traffic->samplers.items[access.site];
	bool ends_pair = sampler->has_last;
	if (ends_pair || sampler->due == 1)
		record(traffic, sampler, access);
	// Irregular, since a fixed gap would fall in step with a loop.
	uint64_t gap =
		ends_pair ? 1 + (u64_mix(sampler->due) >> 8) % (LEAST_GAPS + sampler->due / GAP_DIVISOR) : 1;
	sampler->has_last = !ends_pair;
	sampler->last = access;
	sampler->due += gap;
	return (int64_t)gap;
}

static void add_accesses(struct site_traffic *traffic, const struct event_accesses *batch)
{
	int64_t *countdowns = traffic->countdowns.items;
	const struct access *access = batch->items, *end = access + batch->count;
	// The next site is loaded before this one's store, which a load may have to wait for.
	for (uint32_t site = access < end ? access->site : 0, next; access < end; access++, site = next) {
		next = access[access + 1 < end].site;
		if (ph_unlikely(--countdowns[site] == 0))
			countdowns[site] = take_sample(traffic, *access);
	}
}

/** Counts `times` accesses of each column. Tells whether a sample is due among them. */
static inline bool count_columns(struct site_traffic *traffic, const struct event_run *run, int64_t times)
{
	bool is_due = false;
	for (uint32_t at = 0; at < run->column_count; at++)
		is_due |= (traffic->countdowns.items[run->columns[at].site] -= times) <= 0;
	return is_due;
}

static void sample_site(struct site_traffic *traffic, const struct event_run *run, uint32_t site)
{
	const struct run_column *columns[RUN_MAX_COLUMNS];
	uint64_t count = 0;
	for (uint32_t at = 0; at < run->column_count; at++)
		if (run->columns[at].site == site)
			columns[count++] = &run->columns[at];
	for (int64_t *countdown = &traffic->countdowns.items[site]; count && *countdown <= 0;) {
		uint64_t nth = count * run->iterations - 1 + (uint64_t)*countdown;
		const struct run_column *column = columns[nth % count];
		*countdown += take_sample(traffic, (struct access){ column->instance, site,
		                                                    run_column_offset(column, nth / count) });
	}
}

static void add_run(struct site_traffic *traffic, const struct event_run *run)
{
	if (ph_likely(!count_columns(traffic, run, (int64_t)run->iterations)))
		return;
	for (uint32_t at = 0; at < run->column_count; at++)
		if (traffic->countdowns.items[run->columns[at].site] <= 0)
			sample_site(traffic, run, run->columns[at].site);
}

static void add_range(struct site_traffic *traffic, const struct event_range *range)
{
	struct flow *flow = flow_of(traffic, range->access);
	flow->ranges++;
	flow->range_bytes += range->size;
}

static void set_size(struct site_traffic *traffic, uint32_t id, uint64_t size)
{
	struct live_instance *instance = &traffic->instances.items[id];
	struct live_bytes *footprint = &traffic->footprints.items[instance->object];
	footprint->live += size - instance->size;
	footprint->peak = ph_max(footprint->peak, footprint->live);
	instance->size = size;
}

static void add_birth(struct site_traffic *traffic, const struct event_birth *birth)
{
	if (birth->instance == traffic->instances.count)
		vec_push(&traffic->instances, (struct live_instance){ 0 });
	traffic->instances.items[birth->instance] = (struct live_instance){ birth->object, 0 };
	set_size(traffic, birth->instance, birth->size);
}

void traffic_add(struct site_traffic *traffic, const struct event *event)
{
	switch (event->kind) {
	case EVENT_SITE:
		vec_push(&traffic->countdowns, 1);
		vec_push(&traffic->samplers, (struct site_sampler){ .due = 1 });
		break;
	case EVENT_OBJECT:
		if (event->object.id == traffic->footprints.count)
			vec_push(&traffic->footprints, (struct live_bytes){ 0 });
		break;
	case EVENT_BIRTH:
		add_birth(traffic, &event->birth);
		break;
	case EVENT_RESIZE:
		set_size(traffic, event->resize.instance, event->resize.size);
		break;
	case EVENT_DEATH:
		set_size(traffic, event->dead_instance, 0);
		break;
	case EVENT_ACCESSES:
		add_accesses(traffic, &event->accesses);
		break;
	case EVENT_RANGE:
		add_range(traffic, &event->range);
		break;
	case EVENT_RUN:
		add_run(traffic, &event->run);
		break;
	case EVENT_COUNT:
		add_count(traffic, &event->count);
		break;
	case EVENT_START: // No default, so that a new kind of event with accesses cannot go uncounted.
	case EVENT_THREAD:
	case EVENT_WARNING:
	case EVENT_END:
	case EVENT_EDIT:
	case EVENT_PACKET:
		break;
	}
}

void traffic_finish(struct site_traffic *traffic)
{
	for (size_t site = 0; site < traffic->samplers.count; site++) {
		struct site_sampler *sampler = &traffic->samplers.items[site];
		uint64_t seen = sampler->due - (uint64_t)traffic->countdowns.items[site];
		if (sampler->flow)
			traffic->flows.items[sampler->flow - 1].accesses += seen - sampler->recorded;
		sampler->recorded = seen;
	}
}

struct site_traffic traffic_copy(const struct site_traffic *traffic)
{
	struct site_traffic copy = { traffic->countdowns, traffic->samplers,
		                     .footprints = traffic->footprints, .flows = traffic->flows };
	vec_unshare(&copy.countdowns);
	vec_unshare(&copy.samplers);
	vec_unshare(&copy.footprints);
	vec_unshare(&copy.flows);
	return copy;
}

void traffic_deinit(struct site_traffic *traffic)
{
	vec_free(&traffic->countdowns);
	vec_free(&traffic->samplers);
	vec_free(&traffic->instances);
	vec_free(&traffic->footprints);
	vec_free(&traffic->flows);
	u64_map_free(&traffic->flow_indices, free);
}
