// libphtrace-clock.so: preloaded into a program, it makes each look at a clock find that about a second more
// has passed. What the program then prints differently is a timing, or was worked out from one.
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define REAL(function) ((typeof(&(function)))dlsym(RTLD_NEXT, #function))

enum { MILLION = 1000000, LONGEST_JUMP = 2 * MILLION };

/** In microseconds. The jumps differ, so that the ratios of timings change too. */
static int64_t jump_ahead(void)
{
	static _Atomic uint64_t ahead;
	uint64_t scattered = (ahead + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 32;
	uint64_t jump = MILLION + scattered % (LONGEST_JUMP - MILLION);
	return (int64_t)(atomic_fetch_add(&ahead, jump) + jump);
}

static void move_on(struct timeval *time)
{
	int64_t microseconds = time->tv_usec + jump_ahead();
	*time = (struct timeval){ time->tv_sec + microseconds / MILLION, microseconds % MILLION };
}

EXPORTED int clock_gettime(clockid_t clock_id, struct timespec *tp)
{
	int result = REAL(clock_gettime)(clock_id, tp);
	if (result != 0)
		return result;
	struct timeval time = { tp->tv_sec, tp->tv_nsec / 1000 };
	move_on(&time);
	TIMEVAL_TO_TIMESPEC(&time, tp);
	return 0;
}

EXPORTED int gettimeofday(struct timeval *restrict tv, void *restrict tz)
{
	int result = REAL(gettimeofday)(tv, tz);
	move_on(tv);
	return result;
}

EXPORTED int getrusage(__rusage_who_t who, struct rusage *usage)
{
	int result = REAL(getrusage)(who, usage);
	if (result == 0) {
		move_on(&usage->ru_utime);
		move_on(&usage->ru_stime);
	}
	return result;
}

EXPORTED clock_t clock(void)
{
	return REAL(clock)() + jump_ahead();
}

EXPORTED clock_t times(struct tms *buffer)
{
	clock_t now = REAL(times)(buffer), ticks = jump_ahead() * sysconf(_SC_CLK_TCK) / MILLION;
	if (buffer) {
		buffer->tms_utime += ticks;
		buffer->tms_stime += ticks;
	}
	return now + ticks;
}
