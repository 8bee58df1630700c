// The way into compiled pieces, and the two that stand in for those not yet written. See piece.h.
	.text

// struct stop piece_enter(const uint64_t *record, const void *code, const struct pinned *pinned)
	.globl piece_enter
	.type piece_enter, @function
piece_enter:
	.irp register, rbx, rbp, r12, r13, r14, r15
	push %\register
	.endr
	mov %rdi, %rbx
	mov (%rdx), %rbp
	mov 8(%rdx), %r12
	mov 16(%rdx), %r13
	mov 24(%rdx), %r14
	mov 32(%rdx), %r15
	sub $16, %rsp // for the variables
	call *%rsi // which leaves the stack aligned for the pieces' own calls
	add $16, %rsp
	mov %rbx, %rax
	mov %ecx, %edx
	.irp register, r15, r14, r13, r12, rbp, rbx
	pop %\register
	.endr
	ret
	.size piece_enter, . - piece_enter

	.globl piece_stop_at_record, piece_stop_at_leg
piece_stop_at_record:
	xor %ecx, %ecx
piece_stop_at_leg:
	ret

	.section .note.GNU-stack, "", @progbits
