#include "analysis/calibration/crew.h"

#include <sched.h>
#include <signal.h>

enum { SPINS_BEFORE_YIELD = 20000 };

static void await_value(const atomic_uint *word, unsigned value)
{
	for (unsigned spins = 1; atomic_load(word) != value; spins++)
		if (spins % SPINS_BEFORE_YIELD)
			__builtin_ia32_pause();
		else
			sched_yield();
}

void crew_run(struct crew *crew, void (*job)(void *context, unsigned member))
{
	crew->job = job;
	unsigned round = atomic_fetch_add(&crew->round, 1) + 1;
	if (!job)
		return;
	job(crew->context, 0);
	await_value(&crew->finished, round * (crew->size - 1));
}

static void *follow(void *argument)
{
	const struct member *member = argument;
	struct crew *crew = member->crew;
	for (unsigned round = 1;; round++) {
		await_value(&crew->round, round);
		if (!crew->job)
			return NULL;
		crew->job(crew->context, member->number);
		atomic_fetch_add(&crew->finished, 1);
	}
}

static void *lead_and_dismiss(void *argument)
{
	struct crew *crew = ((struct member *)argument)->crew;
	crew->lead(crew);
	crew_run(crew, NULL);
	return NULL;
}

// With all signals blocked, so that phtrace's handlers stay on its own thread.
static bool start(struct crew *crew, unsigned number, int cpu)
{
	struct member *member = &crew->members[number];
	pthread_attr_t attributes;
	sigset_t signals;
	cpu_set_t cpus;
	*member = (struct member){ .crew = crew, .number = number };
	sigfillset(&signals);
	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &signals);
	pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus);
	bool has_started =
		!pthread_create(&member->thread, &attributes, number ? follow : lead_and_dismiss, member);
	pthread_attr_destroy(&attributes);
	return has_started;
}

void crew_work(void (*lead)(struct crew *crew), void *context)
{
	struct crew crew = { .context = context, .size = 1, .lead = lead };
	cpu_set_t allowed;
	int first = -1;
	if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
		return;
	for (int cpu = 0; cpu < CPU_SETSIZE && crew.size < CREW_MOST; cpu++)
		if (CPU_ISSET(cpu, &allowed) && first < 0)
			first = cpu;
		else if (CPU_ISSET(cpu, &allowed))
			crew.size += start(&crew, crew.size, cpu);
	bool has_leader = start(&crew, 0, first);
	if (!has_leader)
		crew_run(&crew, NULL);
	for (unsigned number = !has_leader; number < crew.size; number++)
		pthread_join(crew.members[number].thread, NULL);
}
