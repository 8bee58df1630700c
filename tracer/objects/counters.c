#include "tracer/objects/counters.h"

static const uint64_t MOST_BETWEEN_READINGS = UINT64_C(1) << 44;

static int place_of(size_t counter)
{
	return AREA_MARKS + RING_MARKS - (int)((counter + 1) * sizeof(uint64_t));
}

int counters_add(struct traced_process *process, const struct probe *probes, size_t count)
{
	size_t first = process->counters.count;
	if (process_mark_room(process) < (count + 1) * sizeof(uint64_t))
		return 0;
	vec_push(&process->counters, (struct counter){ 0 });
	for (const struct probe *probe = probes; probe < probes + count; probe++) {
		if (!probe->is_countable)
			continue;
		// The variable is looked up now, since its library may be gone when the counter is read.
		storage_find(process, probe->addend);
		vec_push(&process->counters,
		         (struct counter){ probe->addend, probe->point, probe->size, probe->direction, 0 });
	}
	return place_of(first);
}

static void send(struct traced_process *process, const struct counter *access, uint64_t times)
{
	struct emitter *emitter = &process->trace->emitter;
	struct region *region = storage_find(process, access->address);
	if (!region || !region->object || region->adapter ||
	    !region_holds(region, access->address, access->size))
		return;
	struct site_key site = countable_site(access->point, access->size, access->direction);
	uint32_t id = emit_site(emitter, &site);
	storage_announce(process, region, access->size);
	emit(emitter, &(struct event){ EVENT_COUNT, .count = { region->instance, id, times } });
}

static uint64_t sum_over_threads(const struct traced_process *process, const struct counter *counter)
{
	int place = place_of(counter - process->counters.items);
	uint64_t sum = 0;
	vec_each(ring, &process->rings)
		sum += ring->area
		               ? __atomic_load_n((uint64_t *)((char *)ring->area + place), __ATOMIC_ACQUIRE)
		               : 0;
	return sum;
}

void counters_read(struct traced_process *process, bool is_last)
{
	// Each thread may be inside a block that it will not finish.
	uint64_t unsure = is_last ? 0 : process->rings.count, runs = 0;
	vec_each(counter, &process->counters) {
		uint64_t sum = sum_over_threads(process, counter);
		runs = counter->point ? runs - ph_min(runs, sum) : sum - ph_min(sum, unsure);
		if (!counter->point || runs <= counter->sent)
			continue;
		if (runs - counter->sent > MOST_BETWEEN_READINGS)
			emit_warning(&process->trace->emitter, true,
			             "the program wrote over phtrace's counters");
		else
			send(process, counter, runs - counter->sent);
		counter->sent = runs;
	}
}
