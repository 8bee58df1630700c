#include "tracer/process/tracee.h"

#include <cpuid.h>
#include <elf.h>
#include <errno.h>
#include <linux/audit.h>
#include <linux/rseq.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "tracer/process/procfs.h"

static void classify_trap(int status, struct stop *stop)
{
	int signal = stop->signal = status & 0xff;
	switch (status >> 8) {
	case 0:
		stop->kind = signal == (SIGTRAP | 0x80) ? STOP_SYSTEM_CALL : STOP_SIGNAL;
		break;
	case PTRACE_EVENT_STOP:
		stop->kind = STOP_PAUSED;
		stop->group_stopped = signal != SIGTRAP;
		break;
	case PTRACE_EVENT_EXEC:
		stop->kind = STOP_EXEC;
		break;
	case PTRACE_EVENT_EXIT:
		stop->kind = STOP_EXITING;
		break;
	default:
		stop->kind = STOP_NEW_TASK;
	}
}

bool stop_poll(pid_t tid, struct stop *ret)
{
	siginfo_t info = { 0 };
	// A tracee's stops are reported without WSTOPPED, which would add those of a child that we let go.
	if (waitid(tid ? P_PID : P_ALL, tid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0 ||
	    !info.si_pid)
		return false;
	*ret = (struct stop){ .kind = STOP_GONE, .tid = info.si_pid };
	if (info.si_code == CLD_EXITED)
		ret->wait_status = W_EXITCODE(info.si_status, 0);
	else if (info.si_code == CLD_KILLED || info.si_code == CLD_DUMPED)
		ret->wait_status = info.si_status;
	else
		classify_trap(info.si_status, ret);
	return true;
}

bool stop_reap(const struct stop *stop)
{
	siginfo_t info = { 0 };
	waitid(P_PID, stop->tid, &info, (stop->kind == STOP_GONE ? WEXITED : WSTOPPED) | WNOHANG | __WALL);
	return info.si_code != CLD_TRAPPED || info.si_status >> 8 != PTRACE_EVENT_EXIT;
}

bool task_is_ours(pid_t tid)
{
	siginfo_t info;
	return tid > 0 && waitid(P_PID, tid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

int tracee_seize(pid_t tid)
{
	// Children are caught even without -f, to take our GS base from them.
	long options = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
	               PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;
	return ptrace(PTRACE_SEIZE, tid, NULL, options) == 0 ? 0 : errno;
}

struct user_regs_struct *tracee_regs(struct tracee *tracee)
{
	if (!tracee->regs_known && ptrace(PTRACE_GETREGS, tracee->tid, NULL, &tracee->regs) != 0)
		tracee->dying = true;
	tracee->regs_known = true;
	return &tracee->regs;
}

struct user_regs_struct *tracee_regs_to_change(struct tracee *tracee)
{
	tracee->regs_changed = true;
	return tracee_regs(tracee);
}

void tracee_flush_regs(struct tracee *tracee)
{
	if (tracee->regs_changed)
		ptrace(PTRACE_SETREGS, tracee->tid, NULL, &tracee->regs);
	tracee->regs_changed = false;
}

enum { XSAVE_MAX = 16384, XSAVE_STATUS_WORD = 2, XSAVE_X87 = 32, XSAVE_XMM = 160 };
enum { COMPONENT_YMM = 2, COMPONENT_OPMASK = 5, COMPONENT_ZMM_UPPER = 6, COMPONENT_ZMM_HIGH = 7 };

static void copy_component(const struct iovec *xsave, unsigned component, size_t width, uint8_t *into,
                           size_t spacing)
{
	unsigned size, offset, unused_ecx, unused_edx;
	if (!__get_cpuid_count(0xd, component, &size, &offset, &unused_ecx, &unused_edx) ||
	    offset + size > xsave->iov_len)
		return;
	for (size_t number = 0; number < size / width; number++)
		memcpy(into + number * spacing, (uint8_t *)xsave->iov_base + offset + number * width, width);
}

void tracee_vectors(struct tracee *tracee, struct vector_registers *ret)
{
	static uint8_t state[XSAVE_MAX];
	struct iovec xsave = { state, sizeof(state) };
	memset(ret, 0, sizeof(*ret));
	if (ptrace(PTRACE_GETREGSET, tracee->tid, (long)NT_X86_XSTATE, &xsave) != 0)
		return;
	for (size_t number = 0; number < 16; number++)
		memcpy(ret->vectors[number], state + XSAVE_XMM + number * 16, 16);
	size_t top = state[XSAVE_STATUS_WORD + 1] >> 3 & 7;
	for (size_t number = 0; number < 8; number++)
		memcpy(&ret->mmx[(number + top) % 8], state + XSAVE_X87 + number * 16, 8);
	copy_component(&xsave, COMPONENT_YMM, 16, ret->vectors[0] + 16, 64);
	copy_component(&xsave, COMPONENT_OPMASK, 8, (uint8_t *)ret->opmasks, 8);
	copy_component(&xsave, COMPONENT_ZMM_UPPER, 32, ret->vectors[0] + 32, 64);
	copy_component(&xsave, COMPONENT_ZMM_HIGH, 64, ret->vectors[16], 64);
}

bool tracee_enters_system_call(struct tracee *tracee)
{
	struct __ptrace_syscall_info info = { 0 };
	ptrace(PTRACE_GET_SYSCALL_INFO, tracee->tid, sizeof(info), &info);
	if (info.op != PTRACE_SYSCALL_INFO_ENTRY)
		return false;
	tracee->call.number = info.arch == AUDIT_ARCH_X86_64 ? (long)info.entry.nr : -1;
	tracee->call.address = info.instruction_pointer;
	tracee->call.cancelled = false;
	memcpy(tracee->call.args, info.entry.args, sizeof(tracee->call.args));
	return true;
}

bool tracee_will_restart(struct tracee *tracee)
{
	enum { RESTART_FIRST = 512, RESTART_LAST = 516 }; // ERESTARTSYS to ERESTART_RESTARTBLOCK
	const struct user_regs_struct *regs = tracee_regs(tracee);
	return (long)regs->orig_rax >= 0 && -(long)regs->rax >= RESTART_FIRST &&
	       -(long)regs->rax <= RESTART_LAST;
}

static bool find_restartable_sequence(struct tracee *tracee, struct rseq_cs *ret)
{
	const int get_rseq_configuration = 0x420f; // its first word is the area's address
	if (!tracee->rseq_area)
		ptrace(get_rseq_configuration, tracee->tid, sizeof(tracee->rseq_area), &tracee->rseq_area);
	int memory = tracee->group->memory;
	uint64_t current;
	return tracee->rseq_area &&
	       memory_read(memory, tracee->rseq_area + offsetof(struct rseq, rseq_cs), &current,
	                   sizeof(current)) &&
	       current && memory_read(memory, current, ret, sizeof(*ret)) &&
	       tracee_regs(tracee)->rip - ret->start_ip < ret->post_commit_offset;
}

bool tracee_is_in_restartable_sequence(struct tracee *tracee)
{
	struct rseq_cs sequence;
	return find_restartable_sequence(tracee, &sequence);
}

void tracee_abort_restartable_sequence(struct tracee *tracee)
{
	struct rseq_cs sequence;
	if (find_restartable_sequence(tracee, &sequence))
		tracee_regs_to_change(tracee)->rip = sequence.abort_ip;
}

bool tracee_dispatches_system_calls(struct tracee *tracee)
{
	const int get_user_dispatch_configuration = 0x4211;
	struct {
		uint64_t mode, selector, offset, length;
	} configuration = { 0 };
	ptrace(get_user_dispatch_configuration, tracee->tid, sizeof(configuration), &configuration);
	return configuration.mode;
}

uint64_t tracee_event_message(struct tracee *tracee)
{
	unsigned long message = 0;
	ptrace(PTRACE_GETEVENTMSG, tracee->tid, NULL, &message);
	return message;
}

bool tracee_signal_info(struct tracee *tracee, siginfo_t *ret)
{
	return ptrace(PTRACE_GETSIGINFO, tracee->tid, NULL, ret) == 0;
}

void tracee_set_signal_info(struct tracee *tracee, const siginfo_t *info)
{
	ptrace(PTRACE_SETSIGINFO, tracee->tid, NULL, info);
}

uint64_t tracee_signal_mask(struct tracee *tracee)
{
	uint64_t mask = 0;
	ptrace(PTRACE_GETSIGMASK, tracee->tid, sizeof(mask), &mask);
	return mask;
}

void tracee_set_signal_mask(struct tracee *tracee, uint64_t mask)
{
	ptrace(PTRACE_SETSIGMASK, tracee->tid, sizeof(mask), &mask);
}

bool tracee_has_debug_trap_queued(struct tracee *tracee)
{
	siginfo_t info;
	struct __ptrace_peeksiginfo_args which = { .nr = 1 };
	for (; ptrace(PTRACE_PEEKSIGINFO, tracee->tid, &which, &info) == 1; which.off++)
		if (info.si_signo == SIGTRAP && (info.si_code == TRAP_TRACE || info.si_code == TRAP_HWBKPT))
			return true;
	return false;
}

static size_t debug_register_offset(int number)
{
	return offsetof(struct user, u_debugreg) + number * sizeof(long);
}

uint64_t tracee_debug_register(struct tracee *tracee, int number)
{
	return ptrace(PTRACE_PEEKUSER, tracee->tid, debug_register_offset(number), NULL);
}

int tracee_set_debug_register(struct tracee *tracee, int number, uint64_t value)
{
	int cause =
		ptrace(PTRACE_POKEUSER, tracee->tid, debug_register_offset(number), value) == 0 ? 0 : errno;
	tracee->dying |= cause == ESRCH;
	return cause;
}

static void restart(struct tracee *tracee, enum __ptrace_request how, long signal)
{
	tracee_flush_regs(tracee);
	tracee->regs_known = tracee->at_event_stop = false;
	ptrace(how, tracee->tid, NULL, signal);
}

void tracee_resume(struct tracee *tracee, int signal)
{
	restart(tracee, PTRACE_SYSCALL, signal);
}

void tracee_resume_to_pause(struct tracee *tracee, int signal)
{
	tracee_interrupt(tracee);
	tracee_resume(tracee, signal);
}

void tracee_step(struct tracee *tracee)
{
	restart(tracee, PTRACE_SINGLESTEP, 0);
}

void tracee_interrupt(struct tracee *tracee)
{
	ptrace(PTRACE_INTERRUPT, tracee->tid, NULL, NULL);
}

void tracee_listen(struct tracee *tracee)
{
	restart(tracee, PTRACE_LISTEN, 0);
}

void tracee_detach(struct tracee *tracee)
{
	restart(tracee, PTRACE_DETACH, 0);
}
