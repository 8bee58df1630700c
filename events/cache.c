#include "events/cache.h"

#include "events/machine.h"

static const double SURE_SHARE = 0.5; // of the last level; other data take the rest

struct cache_level cache_level(enum cache_name name)
{
	static const struct cache_level levels[CACHE_LEVELS] = {
		[CACHE_FIRST] = { CACHE_LINE_BYTES, 32 << 10, 2, 0 },
		[CACHE_SECOND] = { CACHE_LINE_BYTES, 1 << 20, 8, 4 },
		[CACHE_LAST] = { CACHE_LINE_BYTES, 0, 50, 0 },
		[CACHE_FIRST_TLB] = { CACHE_PAGE_BYTES, 64 * CACHE_PAGE_BYTES, 1, 0 },
		[CACHE_SECOND_TLB] = { CACHE_PAGE_BYTES, 2048 * CACHE_PAGE_BYTES, 8, 0 },
	};
	struct cache_level level = levels[name];
	if (name == CACHE_LAST) {
		struct machine machine = machine_typical();
		level.bytes = SURE_SHARE * machine.figures[MACHINE_CACHE];
		level.stream_cycles = CACHE_LINE_BYTES / (machine.figures[MACHINE_CORE_BANDWIDTH] *
		                                          machine.figures[MACHINE_CYCLE]);
	}
	return level;
}

double cache_missed_share(enum cache_name name, double footprint)
{
	double capacity = cache_level(name).bytes;
	return footprint > capacity ? 1 - capacity / footprint : 0;
}

double cache_room(enum cache_name name, uint64_t stride)
{
	return name >= CACHE_FIRST_TLB ? CACHE_PAGE_BYTES
	                               : (double)ph_max(CACHE_LINE_BYTES, stride & -stride);
}
