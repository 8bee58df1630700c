// Leaves frames without returning: longjmp, siglongjmp from a handler, and coroutines on stacks of their own.
#include <setjmp.h>
#include <ucontext.h>

#include "repeat.h"

enum { COROUTINES = 3, YIELDS = 4, DEPTH = 5, STACK_BYTES = 64 << 10 };

static sigjmp_buf top;
static ucontext_t scheduler, coroutines[COROUTINES];
static int finished;

static void on_signal(int signal, siginfo_t *info, void *context)
{
	(void)info, (void)context;
	siglongjmp(top, signal);
}

__attribute__((noinline)) static void descend(int depth, bool by_signal)
{
	volatile int frame[4];
	for (int turn = 0; turn < 2; turn++) {
		exercise(frame, LENGTH(frame), depth);
		if (turn && depth)
			descend(depth - 1, by_signal);
	}
	if (by_signal)
		raise(SIGUSR1);
	else
		siglongjmp(top, SIGUSR1);
}

static void jump_out(bool by_signal)
{
	volatile int kept[4] = { 1, 2, 3, 4 };
	if (sigsetjmp(top, true) != SIGUSR1) {
		descend(DEPTH, by_signal);
		CHECK(false);
	}
	CHECK(kept[0] == 1 && kept[3] == 4 && !is_blocked(SIGUSR1));
}

static void coroutine(int number)
{
	volatile int own[YIELDS];
	for (int turn = 0; turn < YIELDS; turn++) {
		own[turn] = number + turn;
		CHECK(swapcontext(&coroutines[number], &scheduler) == 0);
	}
	for (int turn = 0; turn < YIELDS; turn++)
		CHECK(own[turn] == number + turn);
	finished++;
}

static void run_coroutines(void)
{
	static char static_stack[STACK_BYTES];
	char local_stack[STACK_BYTES],
		*stacks[COROUTINES] = { static_stack, local_stack, malloc(STACK_BYTES) };
	for (int number = 0; number < COROUTINES; number++) {
		CHECK(getcontext(&coroutines[number]) == 0);
		coroutines[number].uc_stack = (stack_t){ .ss_sp = stacks[number], .ss_size = STACK_BYTES };
		coroutines[number].uc_link = &scheduler;
		makecontext(&coroutines[number], (void (*)(void))coroutine, 1, number);
	}
	finished = 0;
	for (int turn = 0; turn < (YIELDS + 1) * COROUTINES; turn++)
		CHECK(swapcontext(&scheduler, &coroutines[turn % COROUTINES]) == 0);
	CHECK(finished == COROUTINES);
	free(stacks[2]);
}

static void round_of_jumps(void)
{
	jump_out(false);
	jump_out(true);
	run_coroutines();
}

int main(int argc, char **argv)
{
	(void)argc;
	handle(SIGUSR1, on_signal, 0);
	repeat(argv[1], round_of_jumps);
	return 0;
}
