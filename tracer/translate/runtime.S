// The routines that translated code shares. They are data here, and are copied to the start of each arena.
// They use no stack. On entry the original address to go on at is in AREA_TARGET, so that a thread
// whose tracer has died just jumps there and runs natively.
#include "tracer/area_layout.h"

#define RAX 0x1
#define RCX_R11 0x802
#define SCAN_REGISTERS 0xfc6 /* rcx, rdx, rsi, rdi and r8 to r11 */
#define SYS_GETPID 39

.macro entry name
	.globl \name
\name:
.endm

// From here on, these registers are in their slots. See struct runtime_state.
.macro state spilled, flags=0
.Lstate\@:
	.subsection 1
	.long .Lstate\@ - runtime_begin
	.short \spilled, STATE_PC_IN_TARGET | \flags
	.subsection 0
.endm

.macro spill register, number
	mov %\register, %gs:AREA_SPILL + 8 * \number
.endm

.macro restore register, number
	mov %gs:AREA_SPILL + 8 * \number, %\register
.endm

.macro for_scan_registers action
	\action rdx, 2
	\action rsi, 6
	\action rdi, 7
	\action r8, 8
	\action r9, 9
	\action r10, 10
.endm

// Loads the argument whose number is at bit `shift` of the scan in r8d.
.macro scan_argument shift, into
	mov %r8d, %ecx
	shr $\shift, %ecx
	and $3, %ecx
	mov %gs:AREA_QUIET_ARGS(, %rcx, 8), %\into
.endm

.macro fold_case register
	sub $'A', %\register
	cmp $26, %\register
	jae 1f
	add $32, %\register
1:	add $'A', %\register
.endm

// Counts equal bytes, over no more than the function itself has just read. The count is kept in memory,
// so that a signal costs no progress.
.macro scan number
	mov %gs:AREA_QUIET_SCANS, %r8d
	shr $\number * SCAN_BITS, %r8d
	test $SCAN_ENABLED, %r8d
	jz .Ldone\@
	test $SCAN_IF_NULL_RESULT, %r8d
	jz .Lstart\@
	test %rax, %rax
	jnz .Ldone\@
.Lstart\@:
	scan_argument 0, rsi
	scan_argument SCAN_SECOND_SHIFT, rdi
	scan_argument SCAN_LIMIT_SHIFT, rdx
	test $SCAN_LIMITED, %r8d
	jnz .Llimited\@
	mov $-1, %rdx
.Llimited\@:
	mov %gs:AREA_QUIET_MEASURED + 8 * \number, %rcx
.Lnext\@:
	mov %rcx, %gs:AREA_QUIET_MEASURED + 8 * \number
	cmp %rdx, %rcx
	jae .Ldone\@
	movzbl (%rsi, %rcx), %r9d
	movzbl (%rdi, %rcx), %r10d
	inc %rcx
	test $SCAN_FOLDS_CASE, %r8d
	jz .Lcompare\@
	fold_case r9d
	fold_case r10d
.Lcompare\@:
	cmp %r9d, %r10d
	jne .Ldone\@
	test %r9d, %r9d
	jnz .Lnext\@
	test $SCAN_TO_NUL, %r8d
	jz .Lnext\@
.Ldone\@:
.endm

.macro copy from, to
	mov %gs:\from, %rcx
	mov %rcx, \to(%r11)
.endm

	.section .rodata
	.subsection 1
	.balign 8
entry runtime_states_begin
	.subsection 0

entry runtime_begin

// A direct branch that is not linked: its target has no translation yet, or one out of reach.
.macro branch_through name, table
entry \name
	state 0
	spill rcx, 1
	spill r11, 11
	state RCX_R11
	movzwl %gs:AREA_TARGET, %ecx
	mov %gs:AREA_CONTROL, %r11
	jmp *\table * LOOKUP_SLOTS * 8(%r11, %rcx, 8)
.endm
	branch_through runtime_branch, 0
	branch_through runtime_quiet_branch, 1
	branch_through runtime_outside_branch, 2

// The end of a translation of a single instruction.
entry runtime_stop
	state 0
	spill rcx, 1
	spill r11, 11
	state RCX_R11
	movl $REASON_STEPPED, %gs:AREA_REASON
	jmp doorbell

// The end of every look-up chain.
entry runtime_lookup_miss
	movl $REASON_LOOKUP, %gs:AREA_REASON

// A live guardian stops the thread in this harmless call and moves it; a dead one does nothing.
doorbell:
	spill rax, 0
	state RAX | RCX_R11
	mov $SYS_GETPID, %eax
	syscall
entry runtime_after_doorbell
	restore rax, 0
	restore rcx, 1
	restore r11, 11
	jmp *%gs:AREA_TARGET

// Moves the cursor to the next segment, if the consumer has left it, and goes on at r11.
entry runtime_ring_full
	state RCX_R11
	mov %r11, %gs:AREA_RESUME
	movzbl %gs:AREA_CURSOR + 2, %ecx
	mov %gs:AREA_SUCCESSORS(, %rcx, 8), %r11
	mov %gs:AREA_MINUS_FORBIDDEN, %rcx
	lea (%rcx, %r11), %rcx
	jrcxz 1f
	mov %r11, %gs:AREA_CURSOR
	restore rcx, 1
	restore r11, 11
	jmp *%gs:AREA_RESUME
1:	movl $REASON_RING_FULL, %gs:AREA_REASON
	jmp doorbell

// A known library function has returned, so the flags are free. Until the record is committed, a thread
// that was taken out of this routine starts it again here.
entry runtime_quiet_resume
.Lquiet_resume:
	state 0
	spill rcx, 1
	spill r11, 11
entry runtime_quiet_return
	state RCX_R11
	testw $0xff00, %gs:AREA_CURSOR
	jnz 1f
	lea .Lquiet_resume(%rip), %r11
	jmp runtime_ring_full

1:	testl $SCANS_ALLOCATES, %gs:AREA_QUIET_SCANS
	jz .Lmeasure
	testl $SCANS_RESULT_THROUGH, %gs:AREA_QUIET_SCANS
	jz 1f
	test %eax, %eax
	jnz 1f
	mov %gs:AREA_QUIET_ARGS, %rcx
	mov (%rcx), %rcx
	mov %rcx, %gs:AREA_QUIET_MEASURED + 8
	// The first allocation on each call path stops, so that the front can find its name.
1:	cmpq $0, %gs:AREA_QUIET_MEASURED
	jne .Lrecord
	mov %gs:AREA_CONTROL, %r11
	mov %gs:AREA_CALL_PATH, %ecx
	and CONTROL_PATH_MASK(%r11), %ecx
	add %gs:AREA_TARGET, %ecx
	add %gs:AREA_WRAPPER_RETURN, %ecx
	movzwl %cx, %r11d
	shl $2, %r11d
	add %gs:AREA_CONTROL, %r11
	cmp %ecx, CONTROL_SEEN_PATHS(%r11)
	je .Lrecord
	cmpl $SEVERAL_PATHS, CONTROL_SEEN_PATHS(%r11)
	je .Lrecord
	movl $REASON_ALLOCATION, %gs:AREA_REASON
	jmp doorbell

.Lmeasure:
	testl $SCANS_TLS_INDEX, %gs:AREA_QUIET_SCANS
	jz 1f
	mov %gs:AREA_QUIET_ARGS, %rcx
	mov 8(%rcx), %rcx
	mov %rcx, %gs:AREA_QUIET_MEASURED + 8
1:	testl $SCAN_ENABLED, %gs:AREA_QUIET_SCANS
	jz .Lrecord
	for_scan_registers spill
	state SCAN_REGISTERS
	scan 0
	scan 1
	for_scan_registers restore

.Lrecord:
	state RCX_R11
	mov %gs:AREA_CURSOR, %r11
	cmpq $0, %gs:AREA_THREADED
	je 1f
	spill rax, 0
	spill rdx, 2
	state RAX | 0x4 | RCX_R11
	lfence
	rdtsc
	movq $RECORD_STAMP, (%r11)
	mov %eax, 8(%r11)
	mov %edx, 12(%r11)
	add $16, %r11
	restore rax, 0
	restore rdx, 2
	state RCX_R11
	// Every record starts inside its segment.
	test $0xff00, %r11d
	jnz 1f
	mov %r11, %gs:AREA_CURSOR
	jmp runtime_quiet_return

1:	movq $RECORD_LIBRARY_CALL, (%r11)
	mov %gs:AREA_QUIET_FUNCTION, %ecx
	mov %rcx, 8(%r11)
	copy AREA_QUIET_ARGS, 16
	copy AREA_QUIET_ARGS + 8, 24
	copy AREA_QUIET_ARGS + 16, 32
	copy AREA_QUIET_ARGS + 24, 40
	mov %rax, 48(%r11)
	copy AREA_QUIET_MEASURED, 56
	copy AREA_QUIET_MEASURED + 8, 64
	copy AREA_TARGET, 72
	add $LIBRARY_CALL_RECORD_BYTES, %r11
	mov %r11, %gs:AREA_CURSOR
	state RCX_R11, STATE_QUIET_IS_OVER
	movq $0, %gs:AREA_QUIET_SP
	testl $SCANS_ALLOCATES, %gs:AREA_QUIET_SCANS
	jz 1f
	movq $0, %gs:AREA_WRAPPER_RETURN
1:	mov %gs:AREA_INSIDE_SP, %r11
	test %r11, %r11
	jz .Lgo_outside
	add $8, %r11
	cmp %r11, %rsp
	je .Lgo_outside
	movzwl %cx, %ecx
	mov %gs:AREA_CONTROL, %r11
	jmp *(%r11, %rcx, 8)

// A call from the function of -function has returned.
entry runtime_inside_return
	state RCX_R11
.Lgo_outside:
	movq $0, %gs:AREA_INSIDE_SP
	movzwl %gs:AREA_TARGET, %ecx
	mov %gs:AREA_CONTROL, %r11
	jmp *2 * LOOKUP_SLOTS * 8(%r11, %rcx, 8)

entry runtime_end

	.subsection 1
entry runtime_states_end

	.section .note.GNU-stack, "", @progbits
