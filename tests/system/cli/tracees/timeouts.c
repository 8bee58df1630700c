// Waits must time out when they are due, whatever ignored signals come, and still end for a handled one.
#include <sys/epoll.h>
#include <sys/time.h>
#include <time.h>

#include "check.h"

static volatile int cells[8];
static int poller;
static sigset_t just_usr1;

static bool epoll_times_out(int milliseconds)
{
	struct epoll_event event;
	return epoll_wait(poller, &event, 1, milliseconds) == 0;
}

static bool masked_epoll_times_out(int milliseconds)
{
	struct epoll_event event;
	return epoll_pwait(poller, &event, 1, milliseconds, &just_usr1) == 0 && !is_blocked(SIGUSR1);
}

static bool sigtimedwait_times_out(int milliseconds)
{
	struct timespec timeout = { milliseconds / 1000, milliseconds % 1000 * 1000000L };
	return sigtimedwait(&just_usr1, NULL, &timeout) == -1 && errno == EAGAIN;
}

static bool nanosleep_times_out(int milliseconds)
{
	return usleep(milliseconds * 1000) == 0;
}

static double milliseconds_taken(bool (*times_out)(int), int milliseconds)
{
	struct timespec before, after;
	clock_gettime(CLOCK_MONOTONIC, &before);
	CHECK(times_out(milliseconds));
	clock_gettime(CLOCK_MONOTONIC, &after);
	return (double)(after.tv_sec - before.tv_sec) * 1e3 + (double)(after.tv_nsec - before.tv_nsec) / 1e6;
}

static void set_alarm(int first, int every)
{
	struct itimerval timer = { { 0, every * 1000L }, { 0, first * 1000L } };
	CHECK(setitimer(ITIMER_REAL, &timer, NULL) == 0);
}

static void on_alarm(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info, (void)context;
}

int main(void)
{
	bool (*const waits[])(int) = { epoll_times_out, masked_epoll_times_out, sigtimedwait_times_out,
		                       nanosleep_times_out };
	poller = epoll_create1(0);
	sigemptyset(&just_usr1);
	sigaddset(&just_usr1, SIGUSR1);
	signal(SIGALRM, SIG_IGN);
	set_alarm(10, 10);
	for (int at = 0; at < LENGTH(waits); at++)
		CHECK(milliseconds_taken(waits[at], 60) >= 60);
	set_alarm(900, 0); // begun again then, the wait would take 1,900 ms
	double taken = milliseconds_taken(epoll_times_out, 1000);
	CHECK(taken >= 1000 && taken < 1800);
	handle(SIGALRM, on_alarm, SA_RESTART);
	set_alarm(50, 50);
	CHECK(!epoll_times_out(30000) && errno == EINTR);
	set_alarm(0, 0);
	CHECK(milliseconds_taken(epoll_times_out, 30) >= 30);
	exercise(cells, LENGTH(cells), 0);
	return 0;
}
