// Counts with a restartable sequence, on one processor. The kernel must abort the sequence whenever another
// thread has run in the middle of it; if it does not, a count is lost. Exits with 77 if there is no rseq.
// Usage: restartable ROUNDS TURNS, the latter being the length of the sequence
#include <sched.h>
#include <sys/rseq.h>

#include "repeat.h"

enum { STEPS = 20 };

static long total, turns;

__attribute__((noinline)) static bool try_to_count(void)
{
	struct rseq *area = (struct rseq *)((char *)__builtin_thread_pointer() + __rseq_offset);
	__asm__ goto(".pushsection __rseq_cs, \"aw\"\n"
	             ".balign 32\n"
	             "3: .long 0, 0\n"
	             ".quad 1f, 2f - 1f, 4f\n"
	             ".popsection\n"
	             "mov %[turns], %%rcx\n"
	             "lea 3b(%%rip), %%rax\n"
	             "mov %%rax, %[sequence]\n"
	             "1: mov %[total], %%rax\n"
	             "inc %%rax\n"
	             "5: dec %%rcx\n"
	             "jnz 5b\n"
	             "mov %%rax, %[total]\n"
	             "2: jmp 6f\n"
	             ".byte 0x0f, 0xb9, 0x3d\n" // makes the signature part of an instruction
	             ".long %c[signature]\n"
	             "4: jmp %l[aborted]\n"
	             "6:"
	             :
	             : [sequence] "m"(area->rseq_cs), [total] "m"(total), [turns] "m"(turns),
	               [signature] "i"(RSEQ_SIG)
	             : "rax", "rcx", "memory", "cc"
	             : aborted);
	return true;
aborted:
	return false;
}

static void *count(void *unused)
{
	for (int done = 0; done < STEPS;)
		done += try_to_count();
	return unused;
}

static void round_of_counting(void)
{
	total = 0;
	pthread_t other = start_thread(count, NULL);
	count(NULL);
	join_thread(other);
	// Code that ran untraced is traced again after a system call, which joining need not make.
	sched_yield();
	CHECK(total == 2L * STEPS);
}

int main(int argc, char **argv)
{
	CHECK(argc == 3);
	if (!__rseq_size)
		return 77;
	turns = strtol(argv[2], NULL, 10);
	cpu_set_t one;
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	CHECK(sched_setaffinity(0, sizeof(one), &one) == 0);
	repeat(argv[1], round_of_counting);
	return 0;
}
