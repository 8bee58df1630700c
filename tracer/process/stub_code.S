// The code through which a thread makes injected system calls. It is data here; see stub.h.
// A live guardian stops the thread after each call. A dead one does not, and the thread then closes our
// descriptor, takes its signal mask and registers back, and goes on where it was. No flag is changed.
#define SYS_CLOSE 3
#define SYS_RT_SIGPROCMASK 14
#define SIG_SETMASK 2

.macro entry name
	.globl \name
\name:
.endm

	.section .rodata
entry stub_begin

entry stub_opening
	syscall
	mov %eax, %r8d
	jmp 1f
entry stub_holding
	syscall
1:	mov %r8d, %edi
	mov $SYS_CLOSE, %eax
entry stub_plain
	syscall
entry stub_return
	mov $SYS_RT_SIGPROCMASK, %eax
	mov $SIG_SETMASK, %edi
	lea .Lsaved(%rip), %rsi
	mov $0, %edx
	mov $8, %r10d
	syscall
	.set .Loffset, 8
.irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
	mov .Lsaved + .Loffset(%rip), %\register
	.set .Loffset, .Loffset + 8
.endr
	jmp *.Lsaved + .Loffset(%rip)

entry stub_name
	.asciz "phtrace"

	.org stub_begin + 144 // STUB_CODE_BYTES; struct saved_thread follows
.Lsaved:

	.section .note.GNU-stack, "", @progbits
