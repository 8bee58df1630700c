// Counts on getting the lowest free descriptor, and takes free ones by number, while threads start.
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>

#include "repeat.h"

enum { NEWCOMERS = 60 };

static const char text[] = "contents";
static int file;
static atomic_bool all_started;
static pthread_barrier_t all_alive;

static void *wait_for_others(void *unused)
{
	pthread_barrier_wait(&all_alive);
	return unused;
}

static void *start_newcomers(void *unused)
{
	pthread_t threads[NEWCOMERS];
	for (int at = 0; at < NEWCOMERS; at++)
		threads[at] = start_thread(wait_for_others, NULL);
	for (int at = 0; at < NEWCOMERS; at++)
		join_thread(threads[at]);
	all_started = true;
	return unused;
}

static void round_of_descriptors(void)
{
	struct stat status;
	int lowest = dup(file);
	CHECK(close(lowest) == 0);
	all_started = false;
	pthread_t starter = start_thread(start_newcomers, NULL);
	do {
		CHECK(open("/dev/null", O_RDONLY) == lowest && close(lowest) == 0);
		CHECK(dup2(file, lowest) == lowest && close(lowest) == 0);
	} while (!all_started);
	join_thread(starter);
	CHECK(fstat(file, &status) == 0 && status.st_size == sizeof(text));
}

int main(int argc, char **argv)
{
	(void)argc;
	file = open("precious", O_RDWR | O_CREAT | O_TRUNC, 0600);
	CHECK(write(file, text, sizeof(text)) == sizeof(text));
	pthread_barrier_init(&all_alive, NULL, NEWCOMERS);
	repeat(argv[1], round_of_descriptors);
	return 0;
}
