// tracer/spin_wait.h: waiting for another process without sleeping, for as long as no one else wants the
// core. Waking a core that has gone idle takes longer than most answers do, above all in a virtual machine.
// But on a busy machine each yield costs a whole time slice, while a sleeper is woken ahead of the others.
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

struct spin_wait {
	uint64_t resumes_at; // until then, sleep instead
	cpu_set_t cores;     // that this process was given
	bool is_confined;
};

struct spin_wait spin_wait_begin(void);
/** Yields the core. If someone keeps it, the spinning is broken off for a while. */
void spin_wait_yield(struct spin_wait *spin_wait);

/** Keeps this process on one core, or with -1 gives it all of its own again. */
void spin_wait_confine(struct spin_wait *spin_wait, int core);

static inline bool spin_wait_goes_on(const struct spin_wait *spin_wait, uint64_t now)
{
	return now >= spin_wait->resumes_at;
}
