#include "tracer/playback/waypoint.h"

#include <sys/mman.h>

#include "tracer/process/procfs.h"

static bool install(struct replica *replica, const struct play_counter *counter)
{
	uint64_t data = counter->address + COUNTER_PAGE_BYTES;
	struct ph_error *err =
		replica_map(replica, (struct extent){ counter->address, data }, PROT_READ | PROT_EXEC)
			?: replica_map(replica, (struct extent){ data, data + COUNTER_PAGE_BYTES },
	                               PROT_READ | PROT_WRITE);
	bool is_mapped = !err;
	ph_error_free(err);
	return is_mapped &&
	       memory_write(replica->memory, counter->address, counter->code.items, counter->code.count) &&
	       replica_plant(replica, counter->trap);
}

static bool start_counter(struct waypoint *waypoint, struct replica *replica,
                          const struct play_counter *counter)
{
	const struct play_stop *stop = &waypoint->stop;
	if (!u64_map_get(&waypoint->counters, counter->address))
		u64_map_put(&waypoint->counters, counter->address,
		            install(replica, counter) ? (void *)counter : waypoint);
	uint8_t jump[COUNTER_JUMP_BYTES] = { 0xe9 };
	memcpy(jump + 1, &(uint32_t){ counter->address - stop->address - sizeof(jump) }, sizeof(uint32_t));
	return u64_map_get(&waypoint->counters, counter->address) == counter &&
	       memory_write(replica->memory, counter->address + COUNTER_PAGE_BYTES, &stop->arrivals,
	                    sizeof(stop->arrivals)) &&
	       memory_read(replica->memory, stop->address, waypoint->covered, sizeof(jump)) &&
	       memory_write(replica->memory, stop->address, jump, sizeof(jump));
}

bool waypoint_set(struct waypoint *waypoint, struct replica *replica, struct play_stop stop,
                  const struct play_function *function)
{
	const struct play_counter *counter = function ? &function->loop.counter : NULL;
	bool is_there = replica_regs(replica)->rip == stop.address;
	if (is_there && stop.arrivals == 1)
		return false;
	waypoint->stop = stop;
	bool is_counted = stop.arrivals > 1 && counter && counter->code.count &&
	                  function->entry == stop.address && start_counter(waypoint, replica, counter);
	waypoint->counter = is_counted ? counter : NULL;
	if (is_counted)
		return true;
	replica_plant(replica, stop.address);
	waypoint->stop.arrivals -= is_there;
	replica->stopped->is_at_breakpoint |= is_there;
	return true;
}

bool waypoint_is_reached(struct waypoint *waypoint, struct replica *replica)
{
	struct play_stop *stop = &waypoint->stop;
	ph_addr pc = replica_regs(replica)->rip;
	if (!stop->arrivals ||
	    (waypoint->counter ? pc != waypoint->counter->trap : pc != stop->address || --stop->arrivals))
		return false;
	if (waypoint->counter)
		memory_write(replica->memory, stop->address, waypoint->covered, sizeof(waypoint->covered));
	else
		replica_lift(replica, stop->address);
	replica_regs_to_change(replica)->rip = stop->address;
	stop->arrivals = 0;
	return true;
}

void waypoint_free(struct waypoint *waypoint)
{
	u64_map_free(&waypoint->counters, NULL);
}
