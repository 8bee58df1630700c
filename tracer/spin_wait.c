#include "tracer/spin_wait.h"

#include "core/clock.h"
#include "core/memory.h"

enum {
	KEPT_NANOSECONDS = 500000, // a yield that takes longer gave the core to other work
	BREAK_FACTOR = 32,         // so finding that out takes about 3% of the time
	LONGEST_BREAK_NANOSECONDS = 250000000,
};

struct spin_wait spin_wait_begin(void)
{
	cpu_set_t cores;
	bool has_other_core = sched_getaffinity(0, sizeof(cores), &cores) == 0 && CPU_COUNT(&cores) > 1;
	return (struct spin_wait){ has_other_core ? 0 : UINT64_MAX, cores, false };
}

void spin_wait_yield(struct spin_wait *spin_wait)
{
	uint64_t before = monotonic_nanoseconds();
	sched_yield();
	uint64_t after = monotonic_nanoseconds(), lost = after - before;
	if (lost > KEPT_NANOSECONDS)
		spin_wait->resumes_at =
			after + ph_min(lost * BREAK_FACTOR, (uint64_t)LONGEST_BREAK_NANOSECONDS);
}

void spin_wait_confine(struct spin_wait *spin_wait, int core)
{
	cpu_set_t cores = spin_wait->cores;
	bool confines = core >= 0 && core < CPU_SETSIZE && CPU_ISSET(core, &cores);
	if (confines) {
		CPU_ZERO(&cores);
		CPU_SET(core, &cores);
	}
	if (confines || spin_wait->is_confined)
		sched_setaffinity(0, sizeof(cores), &cores);
	spin_wait->is_confined = confines;
}
