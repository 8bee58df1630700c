// Spends nearly all its time in a leaf function whose red zone, and argument registers, hold values.
#include "repeat.h"

bool state_survives(long seed, long turns);
__asm__(".text\n"
        ".type state_survives, @function\n"
        "state_survives:\n"
        "	.cfi_startproc\n"
        "	mov $-16, %rax\n"
        "1:	mov %rdi, (%rsp, %rax, 8)\n"
        "	inc %rax\n"
        "	jnz 1b\n"
        "	.irp register, rax, rcx, rdx, r8, r9, r10, r11, xmm0\n"
        "	movq %rdi, %\\register\n"
        "	.endr\n"
        "2:	dec %rsi\n"
        "	jnz 2b\n"
        "	movq %xmm0, %rsi\n"
        "	.irp register, rax, rcx, rdx, r8, r9, r10, r11, rsi\n"
        "	cmp %rdi, %\\register\n"
        "	jne 4f\n"
        "	.endr\n"
        "	mov $-16, %rax\n"
        "3:	cmp %rdi, (%rsp, %rax, 8)\n"
        "	jne 4f\n"
        "	inc %rax\n"
        "	jnz 3b\n"
        "4:	sete %al\n"
        "	ret\n"
        "	.cfi_endproc\n"
        ".size state_survives, . - state_survives\n");

static void round_in_leaf(void)
{
	static long seed = 0x5eed;
	CHECK(state_survives(seed++, 1000000));
}

int main(int argc, char **argv)
{
	(void)argc;
	repeat(argv[1], round_in_leaf);
	return 0;
}
