// Usage: threads waves COUNT   starts and joins four threads, COUNT times
//        threads exit | exec   ends the process while its threads are starting more
//        threads churn         starts and joins threads until the input ends
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>

#include "check.h"

enum { WIDTH = 4, STATUS = 3 };

static volatile int cells[WIDTH][16];
static sem_t progress;

static void *work(void *row)
{
	exercise(row, LENGTH(cells[0]), 1);
	return row;
}

static void wave(void)
{
	pthread_t threads[WIDTH];
	void *result;
	for (int at = 0; at < WIDTH; at++)
		CHECK(pthread_create(&threads[at], NULL, work, (void *)cells[at]) == 0);
	for (int at = 0; at < WIDTH; at++)
		CHECK(pthread_join(threads[at], &result) == 0 && result == cells[at]);
}

static void *breed(void *row)
{
	for (pthread_t thread;; sem_post(&progress))
		if (pthread_create(&thread, NULL, work, row) == 0) // fails while an exec is under way
			pthread_join(thread, NULL);
	return NULL;
}

static void start_breeding(void)
{
	pthread_t thread;
	sem_init(&progress, 0, 0);
	for (int at = 0; at < WIDTH; at++)
		CHECK(pthread_create(&thread, NULL, breed, (void *)cells[at]) == 0);
	for (int count = 0; count < 20; count++)
		CHECK(sem_wait(&progress) == 0);
}

int main(int argc, char **argv)
{
	if (is(argv[1], "waves") && argc == 3) {
		for (long count = strtol(argv[2], NULL, 10); count > 0; count--)
			wave();
		return 0;
	}
	if (is(argv[1], "churn")) {
		allow_any_tracer();
		say("ready\n");
		while (poll(&(struct pollfd){ STDIN_FILENO, POLLIN, 0 }, 1, 0) == 0)
			wave();
		say("done\n");
		return 0;
	}
	if (argc > 1)
		start_breeding();
	if (is(argv[1], "exec"))
		execl(argv[0], argv[0], NULL);
	return STATUS;
}
