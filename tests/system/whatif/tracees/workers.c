// The first thread is inside a loop for as long as the workers run.
#include <pthread.h>

enum { WORKERS = 3, N = 16 };

int grids[WORKERS][N][N];
pthread_t threads[WORKERS];

// The tests name this function's outer loop by its line.
static void *work(void *argument)
{
	int(*grid)[N] = argument;

	for (int i = 1; i < N; i++)
		for (int j = 0; j < N; j++)
			grid[i][j] = grid[i - 1][j] + 1;
	return NULL;
}

int main(void)
{
	for (int at = 0; at < WORKERS; at++) {
		pthread_create(&threads[at], NULL, work, grids[at]);
		pthread_join(threads[at], NULL);
	}
	return 0;
}
