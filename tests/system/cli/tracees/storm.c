// Runs every kind of translated code under a storm of timer signals, then prints the accesses that it made,
// as "name reads writes". Usage: storm SIGNALS MICROSECONDS
#include <sys/time.h>

#include "check.h"

enum { TEXT_BYTES = 3000, COPY_BYTES = 5000 };

static volatile int plain[64], called[16], handled[4];
static volatile long guarded[4];
static char moved_from[200], moved_to[200], copy_from[COPY_BYTES], copy_to[COPY_BYTES];
static char left_text[TEXT_BYTES], right_text[TEXT_BYTES];
static volatile long signals_seen, scalar;
static long wanted;

static void set_timer(long microseconds)
{
	struct itimerval timer = { { 0, microseconds }, { 0, microseconds } };
	CHECK(setitimer(ITIMER_REAL, &timer, NULL) == 0);
}

static void on_timer(int signal, siginfo_t *info, void *context)
{
	(void)signal, (void)info, (void)context;
	exercise(handled, LENGTH(handled), 5);
	if (++signals_seen == wanted) // a slow handler can leave the program no time to see that
		set_timer(0);
}

/** Keeps values in the flags, the red zone and every scratch register across loads, stores and branches. */
bool state_survives(volatile long *cells, long seed);
__asm__(".text\n"
        ".type state_survives, @function\n"
        "state_survives:\n"
        "	.cfi_startproc\n"
        "	.irp offset, 8, 16, 64, 128\n"
        "	mov %rsi, -\\offset(%rsp)\n"
        "	.endr\n"
        "	.irp register, rax, rcx, rdx, r8, r9, r10, r11\n"
        "	mov %rsi, %\\register\n"
        "	.endr\n"
        "	movq %rsi, %xmm0\n"
        "	cmp %rsi, %rsi\n"
        "	stc\n"
        "	std\n"
        "	mov %rax, (%rdi)\n"
        "	mov %rcx, 8(%rdi)\n"
        "	jnc 2f\n"
        "	lea 1f(%rip), %r8\n"
        "	jmp *%r8\n"
        "1:	mov (%rdi), %r8\n"
        "	mov 8(%rdi), %r9\n"
        "	jnc 2f\n"
        "	jnz 2f\n"
        "	.irp place, %rax, %rcx, %rdx, %r8, %r9, %r10, %r11, -8(%rsp), -16(%rsp), -64(%rsp), "
        "-128(%rsp)\n"
        "	cmp \\place, %rsi\n"
        "	jne 2f\n"
        "	.endr\n"
        "	movq %xmm0, %rax\n"
        "	cmp %rax, %rsi\n"
        "	jne 2f\n"
        "	pushf\n"
        "	pop %rax\n"
        "	shr $10, %eax\n" // the direction flag
        "	and $1, %eax\n"
        "	cld\n"
        "	ret\n"
        "2:	xor %eax, %eax\n"
        "	cld\n"
        "	ret\n"
        "	.cfi_endproc\n"
        ".size state_survives, . - state_survives\n");

__attribute__((noinline)) static int store_and_load(int at)
{
	called[at] = at;
	return called[at];
}

static void repeat_move(void)
{
	char *to = moved_to, *from = moved_from;
	size_t count = sizeof(moved_to);
	__asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
	CHECK(!count && to == moved_to + sizeof(moved_to) && from == moved_from + sizeof(moved_from));
}

static void one_round(long round)
{
	// Through pointers, so that the compiler can neither inline nor drop them.
	static int (*volatile const indirect)(int) = store_and_load;
	static void *(*volatile const copy)(void *, const void *, size_t) = memcpy;
	static int (*volatile const compare)(const char *, const char *) = strcmp;
	exercise(plain, LENGTH(plain), (int)round);
	for (int at = 0; at < LENGTH(called); at++) {
		CHECK(state_survives(guarded, round + at));
		CHECK((at % 2 ? indirect(at) : store_and_load(at)) == at);
		scalar += round;
		scalar %= at + 3;
	}
	repeat_move();
	CHECK(copy(copy_to, copy_from, COPY_BYTES) == copy_to);
	CHECK(compare(left_text, right_text) == 0);
}

int main(int argc, char **argv)
{
	static void *(*volatile const fill)(void *, int, size_t) = memset;
	CHECK(argc == 3);
	wanted = strtol(argv[1], NULL, 10);
	long interval = strtol(argv[2], NULL, 10), rounds = 0;
	fill(left_text, 'x', TEXT_BYTES - 1);
	fill(right_text, 'x', TEXT_BYTES - 1);
	handle(SIGALRM, on_timer, 0);
	set_timer(interval);
	while (signals_seen < wanted || !rounds)
		one_round(rounds++);
	mask_signal(SIG_BLOCK, SIGALRM);
	printf("plain %ld %ld\n", rounds * LENGTH(plain), rounds * LENGTH(plain));
	printf("called %ld %ld\n", rounds * LENGTH(called), rounds * LENGTH(called));
	printf("guarded %ld %ld\n", rounds * LENGTH(called) * 2, rounds * LENGTH(called) * 2);
	printf("scalar %ld %ld\n", rounds * LENGTH(called) * 2, rounds * LENGTH(called) * 2);
	printf("handled %ld %ld\n", signals_seen * LENGTH(handled), signals_seen * LENGTH(handled));
	printf("moved_from %ld 0\n", rounds * LENGTH(moved_from));
	printf("moved_to 0 %ld\n", rounds * LENGTH(moved_to));
	printf("copy_from %ld 0\n", rounds * COPY_BYTES);
	printf("copy_to 0 %ld\n", rounds * COPY_BYTES);
	printf("left_text %ld %d\n", rounds * TEXT_BYTES, TEXT_BYTES - 1);
	printf("right_text %ld %d\n", rounds * TEXT_BYTES, TEXT_BYTES - 1);
	return 0;
}
