#include "core/threads.h"

#include <signal.h>

struct ph_error *quiet_thread_start(pthread_t *ret, void *(*run)(void *), void *context)
{
	sigset_t set, old_mask;
	sigfillset(&set);
	sigdelset(&set, SIGSEGV);
	sigdelset(&set, SIGBUS);
	sigdelset(&set, SIGFPE);
	sigdelset(&set, SIGILL);
	pthread_sigmask(SIG_SETMASK, &set, &old_mask);
	int cause = pthread_create(ret, NULL, run, context);
	pthread_sigmask(SIG_SETMASK, &old_mask, NULL);
	return cause ? ph_error_os(cause, "cannot start a thread") : NULL;
}
