// Code that runs in a rank's copy of the program, over a table of struct table_row. It is data here; see
// allocator.c. The page after the code begins with the addresses of the next row and of the table's end.
#define ENTRY 0
#define ARGUMENTS 8
#define BLOCK 32
#define COPIED 40
#define ZEROED 48
#define THROUGH 56
#define RESULT 64
#define ROW_BYTES 72
#define NEXT (.Lbegin + 4096)
#define END (NEXT + 8)

.macro entry name
	.globl \name
\name:
.endm

	.section .rodata
.Lbegin:
// Stands in for every allocator function, and does what the next row says.
entry allocator_serve
1:	mov NEXT(%rip), %r8
	cmp END(%rip), %r8
	jb 2f
entry allocator_starved
	jmp 1b
2:	addq $ROW_BYTES, NEXT(%rip)
	mov BLOCK(%r8), %rdx
	mov THROUGH(%r8), %rax
	test %rax, %rax
	jz 3f
	mov %rdx, (%rax)
3:	mov COPIED(%r8), %rcx
	jrcxz 4f
	mov ARGUMENTS(%r8), %rsi
	mov %rdx, %rdi
	rep movsb
4:	mov ZEROED(%r8), %rcx
	jrcxz 5f
	mov %rdx, %rdi
	xor %eax, %eax
	rep stosb
5:	mov RESULT(%r8), %rax
	ret

// Makes each row's call, and leaves its result there.
entry allocator_repeat
	mov NEXT(%rip), %rbx
6:	mov ARGUMENTS(%rbx), %rdi
	mov ARGUMENTS + 8(%rbx), %rsi
	mov ARGUMENTS + 16(%rbx), %rdx
	call *ENTRY(%rbx)
	mov %rax, RESULT(%rbx)
	add $ROW_BYTES, %rbx
	cmp END(%rip), %rbx
	jb 6b
entry allocator_repeated
	ud2
entry allocator_code_end

	.section .note.GNU-stack, "", @progbits
