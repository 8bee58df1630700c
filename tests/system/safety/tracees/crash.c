// Dies of a real fault, while another thread is busy. Usage: crash overrun | stack | abort | handled
// The overrun ends a tight loop, after exactly 1,024 writes. A handler reports it and lets it happen again.
#include <sys/mman.h>

#include "repeat.h"

enum { PAGE = 4096, FITTING = PAGE / sizeof(int) };

static volatile int pages[2 * FITTING] __attribute__((aligned(PAGE))), elsewhere[8];

static void *stay_busy(void *unused)
{
	for (;; usleep(100))
		exercise(elsewhere, LENGTH(elsewhere), 0);
	return unused;
}

static void *overflow(void *outer)
{
	volatile char frame[PAGE];
	frame[0] = 1;
	return outer == frame ? outer : (char *)overflow((void *)frame) + frame[0];
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)context;
	CHECK(info->si_addr == &pages[FITTING]);
	say("caught\n");
}

int main(int argc, char **argv)
{
	CHECK(argc == 2);
	exercise(cells, LENGTH(cells), 0);
	start_thread(stay_busy, NULL);
	if (is(argv[1], "abort"))
		abort();
	pthread_t thread;
	pthread_attr_t small;
	pthread_attr_init(&small);
	pthread_attr_setstacksize(&small, 64 * PAGE);
	if (is(argv[1], "stack") && pthread_create(&thread, &small, overflow, NULL) == 0)
		join_thread(thread);
	if (is(argv[1], "handled"))
		handle(SIGSEGV, on_fault, SA_RESETHAND);
	CHECK(mprotect((void *)&pages[FITTING], PAGE, PROT_NONE) == 0);
	for (int at = 0; at < LENGTH(pages); at++)
		pages[at] = at;
	return 0;
}
