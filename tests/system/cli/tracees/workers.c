// Threads that check their own work until the input ends. For each line of input, every thread checks that
// no tracer has left anything behind, and "clean" is printed.
// Usage: workers [filtered | headless | orphaned], the last if a killed guardian may leave its GS base
#include <asm/prctl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#include "filter.h"

enum { WORKERS = 3, ROUNDS_BETWEEN_RESTS = 50 };

static volatile int cells[WORKERS][64];
static atomic_int inspections;
static atomic_bool finished;
static sem_t inspected;
static bool may_keep_gs;

static void inspect(void)
{
	unsigned long gs_base = 1;
	CHECK(syscall(SYS_arch_prctl, ARCH_GET_GS, &gs_base) == 0 && (gs_base == 0 || may_keep_gs));
	CHECK(is_blocked(SIGTRAP) && is_blocked(SIGUSR1) && !is_blocked(SIGUSR2));
}

static void *work(void *row)
{
	for (int round = 0, seen = 0; !finished; round++) {
		exercise(row, LENGTH(cells[0]), round);
		if (round % ROUNDS_BETWEEN_RESTS)
			continue;
		char *text;
		CHECK(asprintf(&text, "%d", round) > 0 && strtol(text, NULL, 10) == round);
		free(text);
		CHECK(usleep(200) == 0);
		for (; seen < inspections; seen++) {
			inspect();
			sem_post(&inspected);
		}
	}
	return NULL;
}

static void *supervise(void *unused)
{
	(void)unused;
	pthread_t threads[WORKERS];
	for (int at = 0; at < WORKERS; at++)
		CHECK(pthread_create(&threads[at], NULL, work, (void *)cells[at]) == 0);
	// After one round trip each thread has its malloc arena, so the mappings no longer change.
	const char *answer = "ready\n";
	do {
		inspections++;
		inspect();
		for (int at = 0; at < WORKERS; at++)
			CHECK(sem_wait(&inspected) == 0);
		say(answer);
		answer = "clean\n";
	} while (await_line());
	finished = true;
	for (int at = 0; at < WORKERS; at++)
		CHECK(pthread_join(threads[at], NULL) == 0);
	say("done\n");
	exit(0);
}

int main(int argc, char **argv)
{
	(void)argc;
	allow_any_tracer();
	sem_init(&inspected, 0, 0);
	mask_signal(SIG_BLOCK, SIGTRAP);
	mask_signal(SIG_BLOCK, SIGUSR1);
	may_keep_gs = is(argv[1], "orphaned");
	if (is(argv[1], "filtered"))
		install_filter();
	if (!is(argv[1], "headless"))
		supervise(NULL);
	pthread_t thread;
	CHECK(pthread_create(&thread, NULL, supervise, NULL) == 0);
	pthread_exit(NULL);
}
