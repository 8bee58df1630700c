// In each round 200 threads start, are all alive at once, and end.
#include "repeat.h"

enum { THREADS = 200 };

static volatile int rows[THREADS][4];
static pthread_barrier_t all_alive;

static void *work(void *row)
{
	pthread_barrier_wait(&all_alive);
	exercise(row, LENGTH(rows[0]), 7);
	return row;
}

static void round_of_threads(void)
{
	pthread_t threads[THREADS];
	for (int at = 0; at < THREADS; at++)
		threads[at] = start_thread(work, (void *)rows[at]);
	for (int at = 0; at < THREADS; at++)
		CHECK(join_thread(threads[at]) == rows[at]);
}

int main(int argc, char **argv)
{
	(void)argc;
	pthread_barrier_init(&all_alive, NULL, THREADS);
	repeat(argv[1], round_of_threads);
	return 0;
}
