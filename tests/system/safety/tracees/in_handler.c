// For each line of input, enters or leaves a signal handler that runs on an alternate stack. So a signal
// frame can be made under a tracer and used without it, or the reverse. The signal interrupts a tight loop.
#include "repeat.h"

static char alternate[1 << 16];
static volatile bool was_handled;

static void on_alarm(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info, (void)context;
	stack_t stack;
	say("inside\n");
	await_line();
	CHECK(sigaltstack(NULL, &stack) == 0 && stack.ss_sp == alternate && stack.ss_flags == SS_ONSTACK);
	was_handled = true;
}

int main(void)
{
	allow_any_tracer();
	CHECK(sigaltstack(&(stack_t){ .ss_sp = alternate, .ss_size = sizeof(alternate) }, NULL) == 0);
	handle(SIGALRM, on_alarm, SA_ONSTACK);
	for (say("ready\n"); await_line(); say("outside\n")) {
		int turns = 0;
		cells[1] = was_handled = false;
		ualarm(2000, 0);
		for (; !was_handled; turns++)
			cells[1]++;
		CHECK(cells[1] == turns);
	}
	say("done\n");
	return 0;
}
