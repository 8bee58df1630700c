// core/cores.h: how many processors this process may run on.
#pragma once

#include <sched.h>
#include <stddef.h>

static inline size_t allowed_cores(void)
{
	cpu_set_t allowed;
	return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}
