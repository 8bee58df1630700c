// Threads are cancelled while blocked, at a cancellation point, and in the middle of a tight loop.
#include <semaphore.h>

#include "repeat.h"

static sem_t started;
static volatile int churned[64];
static int tidied;

static void tidy(void *mark)
{
	CHECK(*(volatile int *)mark == 42);
	tidied++;
}

static void wait_for_ever(void)
{
	for (;;)
		pause();
}

static void work_and_test(void)
{
	for (;; pthread_testcancel())
		exercise(churned, LENGTH(churned), 1);
}

static void spin(void)
{
	pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
	for (;;)
		for (int at = 0; at < LENGTH(churned); at++)
			churned[at]++;
}

static void *run_victim(void *body)
{
	int mark[] = { 42 };
	pthread_cleanup_push(tidy, mark);
	sem_post(&started);
	((void (*)(void))body)();
	pthread_cleanup_pop(false);
	return NULL;
}

static void round_of_cancellations(void)
{
	void (*const bodies[])(void) = { wait_for_ever, work_and_test, spin };
	tidied = 0;
	for (int at = 0; at < LENGTH(bodies); at++) {
		pthread_t thread = start_thread(run_victim, bodies[at]);
		CHECK(sem_wait(&started) == 0 && usleep(200) == 0 && pthread_cancel(thread) == 0);
		CHECK(join_thread(thread) == PTHREAD_CANCELED && tidied == at + 1);
	}
}

int main(int argc, char **argv)
{
	(void)argc;
	sem_init(&started, 0, 0);
	repeat(argv[1], round_of_cancellations);
	return 0;
}
