// Each figure is the best of several samples that are far shorter than a time slice, so that some run
// undisturbed even on a busy machine.
#include <emmintrin.h>
#include <linux/futex.h>
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "analysis/calibration/calibration.h"
#include "analysis/calibration/crew.h"
#include "core/clock.h"

enum {
	SAMPLES = 7,
	MULTIPLICATIONS = 50000,
	MULTIPLICATION_CYCLES = 3,
	ROUNDS = 50,
	SHARE_BYTES = 2 << 20,
	PAGE_BYTES = 4096,
	UPDATERS = 2,
	MOST_CACHES = 4
};

// In seconds. Threads that take longer for a round were not running at the same time.
static const double FIGURE_LIMIT = 0.025, SLOWEST_ROUND = 20e-6;

struct bench {
	struct machine machine;
	struct crew *crew;
	char *memory; // a share for each member
	bool was_disturbed;
};

static double best_of(struct bench *bench, double (*sample)(struct bench *bench))
{
	double best = INFINITY, deadline = monotonic_seconds() + FIGURE_LIMIT;
	unsigned taken = 0;
	for (; taken < SAMPLES && (!taken || monotonic_seconds() < deadline); taken++) {
		double seconds = sample(bench);
		best = ph_min(best, seconds);
	}
	bench->was_disturbed |= taken <= SAMPLES / 2;
	return best;
}

static double sample_cycle(struct bench *bench)
{
	uint64_t value = (uintptr_t)bench;
	double began = monotonic_seconds();
	for (unsigned count = 0; count < MULTIPLICATIONS; count++)
		__asm__ volatile(".rept 8\nimul %0, %0\n.endr" : "+r"(value));
	return (monotonic_seconds() - began) / (8.0 * MULTIPLICATIONS * MULTIPLICATION_CYCLES);
}

static void *do_nothing(void *argument)
{
	return argument;
}

static double sample_thread_start(struct bench *bench)
{
	pthread_t thread;
	double began = monotonic_seconds();
	if (pthread_create(&thread, NULL, do_nothing, NULL) != 0)
		return bench->machine.figures[MACHINE_THREAD_START];
	pthread_join(thread, NULL);
	return monotonic_seconds() - began;
}

static void idle(void *context, unsigned member)
{
	(void)context;
	(void)member;
}

static double sample_round(struct bench *bench)
{
	crew_run(bench->crew, idle);
	double began = monotonic_seconds();
	unsigned rounds = 0;
	while (rounds < ROUNDS && (rounds % 8 != 1 || monotonic_seconds() - began < ROUNDS * SLOWEST_ROUND)) {
		crew_run(bench->crew, idle);
		rounds++;
	}
	return (monotonic_seconds() - began) / rounds;
}

static double sample_wake(struct bench *bench)
{
	double began = monotonic_seconds();
	for (unsigned count = 0; count < ROUNDS; count++)
		syscall(SYS_futex, &bench->machine.cores, FUTEX_WAKE_PRIVATE, 1);
	return (monotonic_seconds() - began) / ROUNDS;
}

static void fill(void *context, unsigned member)
{
	volatile char *share = ((struct bench *)context)->memory + (size_t)member * SHARE_BYTES;
	for (size_t at = 0; at < SHARE_BYTES; at += PAGE_BYTES)
		share[at] = 1;
}

// The read maps the page of zeros, so the write must take that from every core that runs a thread.
static void update(void *context, unsigned member)
{
	volatile char *share = ((struct bench *)context)->memory + (size_t)member * SHARE_BYTES;
	for (size_t at = 0; member < UPDATERS && at < SHARE_BYTES; at += PAGE_BYTES)
		share[at] = (char)(share[at] + 1);
}

static double time_new_pages(struct bench *bench, void (*job)(void *context, unsigned member), size_t members)
{
	madvise(bench->memory, members * SHARE_BYTES, MADV_DONTNEED);
	double began = monotonic_seconds();
	if (members > 1)
		crew_run(bench->crew, job);
	else
		job(bench, 0);
	return (monotonic_seconds() - began) / (double)(members * SHARE_BYTES);
}

static double sample_first_touch(struct bench *bench)
{
	return time_new_pages(bench, fill, 1);
}

static double sample_shared_update(struct bench *bench)
{
	return time_new_pages(bench, update, ph_min(bench->crew->size, UPDATERS));
}

// Flushing a small buffer is much quicker than filling one that is larger than the caches.
static void flush(void *context, unsigned member)
{
	const char *share = ((struct bench *)context)->memory + (size_t)member * SHARE_BYTES;
	for (size_t at = 0; at < SHARE_BYTES; at += CACHE_LINE)
		_mm_clflush(share + at);
	_mm_mfence();
}

static void stream(void *context, unsigned member)
{
	const volatile char *share = ((struct bench *)context)->memory + (size_t)member * SHARE_BYTES;
	for (size_t at = 0; at < SHARE_BYTES; at += CACHE_LINE)
		(void)share[at];
}

static double sample_one_stream(struct bench *bench)
{
	flush(bench, 0);
	double began = monotonic_seconds();
	stream(bench, 0);
	return monotonic_seconds() - began;
}

static double sample_all_streams(struct bench *bench)
{
	crew_run(bench->crew, flush);
	double began = monotonic_seconds();
	crew_run(bench->crew, stream);
	return monotonic_seconds() - began;
}

static void measure_memory(struct bench *bench)
{
	double *figures = bench->machine.figures;
	size_t size = (size_t)bench->crew->size * SHARE_BYTES, mapped = size + SHARE_BYTES;
	char *mapping = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mapping == MAP_FAILED)
		return;
	bench->memory =
		mapping + -(uintptr_t)mapping % SHARE_BYTES; // so it gets huge pages if large arrays do
	figures[MACHINE_FIRST_TOUCH] = best_of(bench, sample_first_touch);
	// These samples are so long that even a quiet machine has time for only a few.
	bool was_disturbed = bench->was_disturbed;
	figures[MACHINE_SHARED_UPDATE] = best_of(bench, sample_shared_update);
	bench->was_disturbed = was_disturbed;
	crew_run(bench->crew, fill);
	double alone = best_of(bench, sample_one_stream), together = best_of(bench, sample_all_streams);
	figures[MACHINE_CORE_BANDWIDTH] = SHARE_BYTES / alone;
	figures[MACHINE_BANDWIDTH] = ph_max((double)size / ph_max(together, alone), SHARE_BYTES / alone);
	munmap(mapping, mapped);
}

// A parallel region has a barrier at each end, and wakes any sleepers at both.
static void measure_meeting(struct bench *bench)
{
	double round = best_of(bench, sample_round);
	unsigned levels = 32 - __builtin_clz(bench->crew->size - 1);
	bench->was_disturbed |= round > SLOWEST_ROUND;
	if (round > SLOWEST_ROUND)
		return;
	bench->machine.figures[MACHINE_FORK] = 2 * (round / levels + best_of(bench, sample_wake));
	bench->machine.figures[MACHINE_DEAL] = round / levels / 2;
}

static void lead(struct crew *crew)
{
	struct bench *bench = crew->context;
	bench->crew = crew;
	bench->machine.cores = crew->size;
	bench->machine.figures[MACHINE_CYCLE] = best_of(bench, sample_cycle);
	bench->machine.figures[MACHINE_THREAD_START] = best_of(bench, sample_thread_start);
	if (crew->size > 1)
		measure_meeting(bench);
	measure_memory(bench);
	bench->machine.calibration = bench->was_disturbed ? CALIBRATION_BUSY : CALIBRATION_QUIET;
}

// sysconf gives the whole socket's cache, of which a core may reach only a part.
static void read_cache_size(unsigned index, double *ret)
{
	char *path = ph_format("/sys/devices/system/cpu/cpu0/cache/index%u/size", index), line[32];
	FILE *in = fopen(path, "re");
	if (in && fgets(line, sizeof(line), in) && strtod(line, NULL) > 0)
		*ret = strtod(line, NULL) * 1024;
	if (in)
		fclose(in);
	free(path);
}

struct machine machine_measure(void)
{
	struct bench bench = { .machine = machine_typical() };
	for (unsigned index = 0; index < MOST_CACHES; index++)
		read_cache_size(index, &bench.machine.figures[MACHINE_CACHE]);
	crew_work(lead, &bench);
	return machine_is_plausible(&bench.machine) ? bench.machine : machine_typical();
}
