// A thread stays in one loop, with no call, until the input ends. Its count in memory must match its own.
// With an argument, a handler interrupts it at that interval, for about half its time.
#include <time.h>

#include "repeat.h"

static volatile bool must_stop;
static volatile unsigned long counts[2];
static long interval;

static void on_alarm(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info, (void)context;
	nanosleep(&(struct timespec){ 0, interval * 1000 / 2 }, NULL);
}

static void *spin(void *unused)
{
	unsigned long turns = 0;
	mask_signal(SIG_UNBLOCK, SIGALRM);
	for (; !must_stop; turns++)
		counts[1]++;
	CHECK(counts[1] == turns);
	return unused;
}

static void await_progress(void)
{
	for (unsigned long seen = counts[1]; counts[1] == seen;)
		usleep(1000);
	usleep(1000);
}

int main(int argc, char **argv)
{
	interval = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	handle(SIGALRM, on_alarm, 0);
	mask_signal(SIG_BLOCK, SIGALRM);
	set_timer(interval);
	pthread_t thread = start_thread(spin, NULL);
	repeat(argv[1], await_progress);
	must_stop = true;
	join_thread(thread);
	return 0;
}
