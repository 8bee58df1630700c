// habits HABIT: eight calls of work(), in a program with one habit that playback must allow for or refuse.
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { CALLS = 8, LENGTH = 100 };

static const char *habit;
static double input[LENGTH], rows[CALLS][LENGTH];
static jmp_buf escape;
static void *volatile block;

static int has(const char *name)
{
	return strcmp(habit, name) == 0;
}

static enum { NONE, PRINT, MAP, CLOCK, JUMP, SLEEP, COUNTER } deed;

__attribute__((noinline)) static double work(int row, double seed)
{
	for (int k = 0; k < 300000; k++)
		seed = seed * 0.999999 + 1e-3;
	for (int at = 0; at < LENGTH; at++)
		rows[row][at] = seed + input[at];
	if (deed == PRINT)
		printf("row %d\n", row);
	else if (deed == MAP)
		block = mmap(NULL, 8, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	else if (deed == CLOCK)
		time(NULL);
	else if (deed == COUNTER)
		block = __builtin_ia32_rdtsc() ? NULL : &escape;
	else if (deed == JUMP)
		longjmp(escape, 1);
	else if (deed == SLEEP)
		usleep(20000);
	return seed;
}

static void *half(void *first)
{
	for (int row = first != NULL; row < CALLS; row += 2)
		work(row, row);
	return NULL;
}

static void on_signal(int number)
{
	(void)number;
}

static void read_number(FILE *file)
{
	char line[64];
	if (file && fgets(line, sizeof(line), file))
		input[5] = strtod(line, NULL);
}

static long size_of(const char *path)
{
	struct stat status;
	return stat(path, &status) == 0 ? status.st_size : 0;
}

static void prepare(void)
{
	unsigned short noise[2];
	deed = has("print")     ? PRINT
	       : has("map")     ? MAP
	       : has("clock")   ? CLOCK
	       : has("jump")    ? JUMP
	       : has("sleep")   ? SLEEP
	       : has("counter") ? COUNTER
	                        : NONE;
	if (has("stdin"))
		read_number(stdin);
	if (has("file"))
		read_number(fopen("number", "r"));
	if (has("variable") && getenv("NUMBER"))
		input[5] = 1;
	if (has("random") && getrandom(noise, sizeof(noise), 0) > 0)
		input[5] = noise[0];
	if (has("seeded"))
		srand(time(NULL));
	input[6] += (double)size_of("data");
	if (has("signal") && signal(SIGUSR1, on_signal) != SIG_ERR)
		raise(SIGUSR1);
	if (has("child") && fork() == 0)
		_exit(0);
}

static void leave_traces(void)
{
	FILE *log = fopen("log", "a");
	if (!log)
		abort();
	fprintf(log, "%a\n", rows[CALLS - 1][5]);
	fclose(log);
	rename("old", "older");
	rename("new", "old");
}

static void make_calls(void)
{
	// Sizes of files are no checked input, so they can lead a run astray.
	static int row;
	static double seed;
	long count = CALLS - size_of("fewer") + size_of("more");
	seed = (double)size_of("seed");
	static long peeks, pokes;
	peeks = size_of("peek");
	pokes = size_of("poke");
	for (row = 0; row < count; row++) {
		if (peeks && row)
			printf("%a\n", rows[row - 1][9]);
		if (pokes && row == CALLS / 2)
			input[9] = -1;
		if (!setjmp(escape))
			seed = has("chain") ? work(row % CALLS, seed) : (work(row % CALLS, seed + row), seed);
	}
}

int main(int argc, char **argv)
{
	pthread_t threads[2];
	habit = argc > 1 ? argv[1] : "";
	for (int at = 0; at < LENGTH; at++)
		input[at] = at;
	prepare();
	if (has("threads")) {
		pthread_create(&threads[0], NULL, half, NULL);
		pthread_create(&threads[1], NULL, half, threads);
		pthread_join(threads[0], NULL);
		pthread_join(threads[1], NULL);
	} else {
		make_calls();
	}
	if (has("traces"))
		leave_traces();
	if (has("stamp"))
		printf("%d\n", getpid());
	for (int row = 0; row < CALLS; row++)
		printf("%a\n", rows[row][5]);
	return 0;
}
