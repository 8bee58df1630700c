#include "tracer/objects/counters.h"

static const uint64_t MOST_BETWEEN_READINGS = UINT64_C(1) << 44;

static int place_of(size_t counter)
{
	return AREA_MARKS + RING_MARKS - (int)((counter + 1) * sizeof(uint64_t));
}

int counters_add(struct traced_process *process, const struct probe *probes, size_t count)
{
	size_t first = process->counted.count;
	if (process_mark_room(process) < sizeof(uint64_t))
		return 0;
	for (const struct probe *probe = probes; probe < probes + count; probe++)
		// The variable is looked up now, since its library may be gone when the counter is read.
		if (probe->is_countable && storage_find(process, probe->addend))
			vec_push(&process->counted, (struct counted_access){ probe->addend, probe->point,
			                                                     probe->size, probe->direction });
	if (first == process->counted.count)
		return 0;
	vec_push(&process->counters, (struct counter){ .first = first, .end = process->counted.count });
	return place_of(process->counters.count - 1);
}

static void send(struct traced_process *process, const struct counted_access *access, uint64_t times)
{
	struct emitter *emitter = &process->trace->emitter;
	struct region *region = storage_find(process, access->address);
	if (!region || !region->object || region->adapter ||
	    !region_holds(region, access->address, access->size))
		return;
	struct site_key site = countable_site(access->point, access->size, access->direction);
	struct run_column column = { .site = emit_site(emitter, &site),
		                     .offset = access->address - region->begin };
	storage_announce(process, region, access->size);
	column.instance = region->instance;
	emit(emitter, &(struct event){ EVENT_RUN, .run = { times, 1, &column } });
}

void counters_read(struct traced_process *process)
{
	vec_each(counter, &process->counters) {
		int place = place_of(counter - process->counters.items);
		uint64_t sum = 0;
		vec_each(ring, &process->rings)
			sum += ring->area ? __atomic_load_n((uint64_t *)((char *)ring->area + place),
			                                    __ATOMIC_RELAXED)
			                  : 0;
		uint64_t times = sum - counter->sent;
		counter->sent = sum;
		if (times > MOST_BETWEEN_READINGS)
			emit_warning(&process->trace->emitter, true,
			             "the program wrote over phtrace's counters");
		else
			for (size_t at = counter->first; times && at < counter->end; at++)
				send(process, &process->counted.items[at], times);
	}
}
