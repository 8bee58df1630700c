#include "source/ir/recovery.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/resource.h>

#include "core/memory.h"

static const int signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP };
static sigjmp_buf *innermost;
static uintptr_t stack_floor;

static void on_crash(int number)
{
	siglongjmp(*innermost, number);
}

// An overflow within malloc would leave that locked. The other half is for those who walk the trees.
static uintptr_t half_way_down_stack(void)
{
	enum { MOST_BYTES = 64 << 20 };
	struct rlimit limit = { MOST_BYTES, MOST_BYTES };
	getrlimit(RLIMIT_STACK, &limit);
	return (uintptr_t)__builtin_frame_address(0) - ph_min(limit.rlim_cur, MOST_BYTES) / 2;
}

void recovery_check_stack(void)
{
	if (innermost && (uintptr_t)__builtin_frame_address(0) < stack_floor)
		on_crash(SIGSEGV);
}

// libclang has handlers of its own for the time that it parses, so ours are in place only during the work.
bool recovery_run(void (*work)(void *subject), void *subject)
{
	static char stack[1 << 16];
	struct sigaction ours = { .sa_handler = on_crash, .sa_flags = SA_ONSTACK },
			 earlier[ARRAY_LENGTH(signals)];
	sigjmp_buf here, *outer = innermost;
	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	for (size_t at = 0; at < ARRAY_LENGTH(signals); at++)
		sigaction(signals[at], &ours, &earlier[at]);
	stack_floor = stack_floor ?: half_way_down_stack();
	innermost = &here;
	volatile bool is_done = false;
	if (sigsetjmp(here, true) == 0) {
		work(subject);
		is_done = true;
	}
	innermost = outer;
	for (size_t at = 0; at < ARRAY_LENGTH(signals); at++)
		sigaction(signals[at], &earlier[at], NULL);
	return is_done;
}
