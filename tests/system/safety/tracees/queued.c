// Signals stay pending while they are blocked, and then come once each, in order and with their values.
#include "repeat.h"

enum { BATCH = 5 };

static volatile int sent, received;

static void on_signal(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)context;
	CHECK(info->si_code == SI_QUEUE && info->si_pid == getpid() && info->si_value.sival_int == received);
	received++;
}

static void round_of_signals(void)
{
	for (int count = 0; count < BATCH; count++)
		CHECK(sigqueue(getpid(), SIGRTMIN, (union sigval){ .sival_int = sent++ }) == 0);
	CHECK(received == sent - BATCH);
	mask_signal(SIG_UNBLOCK, SIGRTMIN);
	mask_signal(SIG_BLOCK, SIGRTMIN);
	sigset_t pending;
	CHECK(received == sent && sigpending(&pending) == 0);
	CHECK(sigismember(&pending, SIGTERM) && sigismember(&pending, SIGSEGV) && is_blocked(SIGTRAP));
}

int main(int argc, char **argv)
{
	(void)argc;
	sigset_t all;
	sigfillset(&all);
	CHECK(sigprocmask(SIG_SETMASK, &all, NULL) == 0 && raise(SIGTERM) == 0 && raise(SIGSEGV) == 0);
	handle(SIGRTMIN, on_signal, 0);
	repeat(argv[1], round_of_signals);
	return 0;
}
