// A thread waits in each kind of system call until a line of input comes. None may return before that.
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>

#include "check.h"

static volatile int cells[8];
static int wake[2], sockets[2], spliced[2], sink[2], clients[2], listener, poller;
static atomic_bool woken;
static sem_t gate;
static const struct timespec hour = { 3600, 0 };

static void on_alarm(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info, (void)context;
}

static bool in_epoll_wait(void)
{
	struct epoll_event event;
	return epoll_wait(poller, &event, 1, -1) == 1;
}

static bool in_epoll_pwait(void)
{
	struct epoll_event event;
	sigset_t all;
	sigfillset(&all);
	return epoll_pwait(poller, &event, 1, 3600000, &all) == 1 && !is_blocked(SIGALRM);
}

static bool in_poll(void)
{
	return poll(&(struct pollfd){ wake[0], POLLIN, 0 }, 1, 3600000) == 1;
}

static bool in_read(void)
{
	char byte;
	return read(wake[0], &byte, 1) == 0;
}

static bool in_futex(void)
{
	return sem_wait(&gate) == 0;
}

static bool in_timed_recv(void)
{
	char byte;
	CHECK(setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &hour, sizeof(hour)) == 0);
	return recv(sockets[0], &byte, 1, 0) == 0;
}

static bool in_timed_splice(void)
{
	struct timeval timeout = { hour.tv_sec, 0 };
	CHECK(setsockopt(spliced[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout)) == 0);
	return splice(spliced[0], NULL, sink[1], NULL, 1, 0) == 0;
}

/** The first connection fills the backlog. */
static bool in_timed_connect(void)
{
	struct timeval timeout = { hour.tv_sec, 0 };
	struct sockaddr_storage address;
	socklen_t size = sizeof(address);
	CHECK(getsockname(listener, (struct sockaddr *)&address, &size) == 0);
	CHECK(connect(clients[0], (struct sockaddr *)&address, size) == 0);
	CHECK(setsockopt(clients[1], SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout)) == 0);
	return connect(clients[1], (struct sockaddr *)&address, size) == 0;
}

static bool in_sigtimedwait(void)
{
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	return sigtimedwait(&set, NULL, &hour) == SIGUSR1;
}

static bool in_nanosleep(void)
{
	struct timespec left;
	return nanosleep(&hour, &left) == -1 && errno == EINTR && left.tv_sec > 3000;
}

static bool in_sigsuspend(void)
{
	sigset_t none;
	sigemptyset(&none);
	mask_signal(SIG_BLOCK, SIGALRM);
	return sigsuspend(&none) == -1 && errno == EINTR && is_blocked(SIGALRM);
}

static struct waiter {
	bool (*wait)(void);
	int signal; // that ends it, if closing the descriptors does not
	pthread_t thread;
} waiters[] = {
	{ .wait = in_epoll_wait },
	{ .wait = in_epoll_pwait },
	{ .wait = in_poll },
	{ .wait = in_read },
	{ .wait = in_futex },
	{ .wait = in_timed_recv },
	{ .wait = in_timed_splice },
	{ .wait = in_timed_connect },
	{ .wait = in_sigtimedwait, .signal = SIGUSR1 },
	{ .wait = in_nanosleep, .signal = SIGALRM },
	{ .wait = in_sigsuspend, .signal = SIGALRM },
};

static void *run_waiter(void *waiter)
{
	CHECK(((struct waiter *)waiter)->wait());
	CHECK(woken);
	return NULL;
}

int main(void)
{
	allow_any_tracer();
	handle(SIGALRM, on_alarm, 0);
	mask_signal(SIG_BLOCK, SIGUSR1);
	CHECK(pipe(wake) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0);
	CHECK(pipe(sink) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, spliced) == 0);
	for (int at = 0; at < LENGTH(clients); at++)
		CHECK((clients[at] = socket(AF_UNIX, SOCK_STREAM, 0)) >= 0);
	CHECK((listener = socket(AF_UNIX, SOCK_STREAM, 0)) >= 0);
	CHECK(bind(listener, &(struct sockaddr){ .sa_family = AF_UNIX }, sizeof(sa_family_t)) == 0 &&
	      listen(listener, 0) == 0);
	sem_init(&gate, 0, 0);
	poller = epoll_create1(0);
	CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, wake[0], &(struct epoll_event){ .events = EPOLLIN }) == 0);
	for (int at = 0; at < LENGTH(waiters); at++)
		CHECK(pthread_create(&waiters[at].thread, NULL, run_waiter, &waiters[at]) == 0);
	say("ready\n");
	await_line();
	exercise(cells, LENGTH(cells), 0);
	woken = true;
	sem_post(&gate);
	close(wake[1]);
	close(sockets[1]);
	close(spliced[1]);
	CHECK(accept(listener, NULL, NULL) >= 0);
	for (int at = 0; at < LENGTH(waiters); at++) {
		if (waiters[at].signal)
			pthread_kill(waiters[at].thread, waiters[at].signal);
		CHECK(pthread_join(waiters[at].thread, NULL) == 0);
	}
	say("done\n");
	return 0;
}
