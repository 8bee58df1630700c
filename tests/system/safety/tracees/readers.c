// Each of N threads reads one table at scattered places. The last iteration of one loop overwrites what its
// first read.
#include <pthread.h>
#include <stdlib.h>

enum { LENGTH = 1 << 19, READS = 1 << 16, MOST_THREADS = 64 };
int table[LENGTH];
static pthread_barrier_t together;
static volatile long sink;

__attribute__((noinline)) static long only_read(void)
{
	long sum = 0;
	for (unsigned at = 0; at < READS; at++)
		if (!table[at * 40503 % LENGTH])
			sum += sink;
	return sum;
}

__attribute__((noinline)) static long read_then_write(unsigned first, unsigned last)
{
	long sum = 0;
	for (unsigned at = 0; at < READS; at++) {
		sum += table[at * 40503 % LENGTH];
		if (at == last)
			table[first * 40503 % LENGTH] = 1;
	}
	return sum;
}

static void *run(void *number)
{
	long sum = only_read();
	pthread_barrier_wait(&together);
	if (!number)
		sum += read_then_write(100 + sink, READS - 1 + sink);
	return sum == 1 ? table : NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[MOST_THREADS];
	int count = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
	pthread_barrier_init(&together, NULL, count);
	for (int at = 0; at < count; at++)
		pthread_create(&threads[at], NULL, run, at ? table : NULL);
	for (int at = 0; at < count; at++)
		pthread_join(threads[at], NULL);
	return 0;
}
