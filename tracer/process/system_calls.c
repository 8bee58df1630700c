// The program's own system calls: those that the engine cannot live with, and those that change its work.
#include <asm/prctl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tracer/process/fixed_layout.h"
#include "tracer/process/lifecycle.h"
#include "tracer/process/procfs.h"

enum { ENABLE_SHADOW_STACK = 0x5001, SET_SYSCALL_USER_DISPATCH = 59, MAX_ERRNO = 4095 };

static const char *threat_to_cache(const struct tracee *tracee)
{
	long number = tracee->call.number;
	uint32_t request = tracee->call.args[0];
	if ((number == SYS_seccomp && request <= SECCOMP_SET_MODE_FILTER) ||
	    (number == SYS_prctl && request == PR_SET_SECCOMP))
		return "it installs a seccomp filter, which could forbid the engine's system calls";
	if (number == SYS_prctl && request == SET_SYSCALL_USER_DISPATCH && tracee->call.args[1])
		return "it intercepts its own system calls, which would include the engine's";
	if (number == SYS_prctl && request == PR_SET_TSC)
		return "it changes access to the time-stamp counter";
	if (number == SYS_arch_prctl && (request == ARCH_SET_GS || request == ARCH_GET_GS))
		return "it uses the GS register, which the engine needs";
	if (number == SYS_arch_prctl && request == ENABLE_SHADOW_STACK)
		return "it turns on a shadow stack";
	if (number == SYS_mlockall)
		return "it locks all its memory, which would include the engine's";
	if (mappings_wanted_by_call(tracee))
		return "it wants addresses that the engine occupies";
	if (mappings_exhaust_limit(tracee))
		return "it needs the memory that the engine takes of its limit; raise that with ulimit -v";
	return NULL;
}

static const char *threat_to_traps(const struct tracee *tracee)
{
	uint64_t handler;
	if (tracee->call.number == SYS_rt_sigaction && (int)tracee->call.args[0] == SIGTRAP &&
	    memory_read(tracee->group->memory, tracee->call.args[1], &handler, sizeof(handler)) &&
	    handler == (uint64_t)SIG_IGN)
		return "it ignores SIGTRAP, which the engine needs";
	return NULL;
}

/** LeakSanitizer and crash reporters start a helper that attaches to them, and fail if it cannot. */
static const char *threat_to_tracer(const struct tracee *tracee)
{
	bool starts_helper = tracee->call.number == SYS_clone && tracee->call.args[0] & CLONE_UNTRACED;
	return starts_helper ? "it starts a tracer of its own, as a leak checker does at the end" : NULL;
}

static bool uses_terminal(const struct tracee *tracee)
{
	long number = tracee->call.number;
	uint32_t fd = tracee->call.args[0];
	return (number == SYS_read || number == SYS_readv || number == SYS_write || number == SYS_writev) &&
	       fd <= STDERR_FILENO && tracee->group->guardian->request->terminal_streams >> fd & 1;
}

void system_call_entered(struct tracee *tracee)
{
	struct tracee_group *group = tracee->group;
	wait_entered(tracee);
	if (!group->driver)
		return;
	if (uses_terminal(tracee))
		front_ask(tracee, &(struct message){ .kind = MESSAGE_TERMINAL_USE }, -1);
	const char *threat =
		threat_to_tracer(tracee)
			?: (group->driver->rings_in_target ? threat_to_cache : threat_to_traps)(tracee);
	if (!threat)
		return;
	// Skip the call now; it is made again once the process is free, whatever becomes of us.
	struct user_regs_struct *regs = tracee_regs_to_change(tracee);
	regs->orig_rax = -1;
	regs->rax = tracee->call.number;
	regs->rip -= SYSCALL_LENGTH;
	tracee->call.cancelled = true;
	group_give_up(group, tracee, threat);
}

static void record_effects(struct tracee *tracee, uint64_t result)
{
	mappings_follow_call(tracee);
	if (tracee->call.number == SYS_arch_prctl && tracee->call.args[0] == ARCH_SET_FS) {
		struct thread_pointer_record record = { RECORD_THREAD_POINTER, tracee->call.args[1] };
		front_record(tracee, &record, sizeof(record));
	} else if (!tracee->ring.area->quiet.sp) {
		io_record_ranges(tracee, result);
	}
}

void system_call_left(struct tracee *tracee)
{
	if (tracee->call.cancelled) {
		tracee->call.cancelled = false;
		return;
	}
	wait_hide_interruption(tracee);
	const struct fragment_request *fragments = tracee->group->guardian->request->fragments;
	if (fragments)
		fixed_layout_system_call(tracee, tracee->group->memory, fragments->input_is_file);
	uint64_t result = tracee_regs(tracee)->rax;
	if (tracee->call.number == SYS_brk)
		tracee->group->program_break = result;
	if (tracee->ring.area && result < (uint64_t)-MAX_ERRNO)
		record_effects(tracee, result);
	if (tracee->group->phase == PHASE_LOADING && loading_is_over(tracee))
		tracee->group->phase = PHASE_GATHERING;
}

uint64_t system_call_clone_flags(struct tracee *tracee)
{
	const struct user_regs_struct *regs = tracee_regs(tracee);
	uint64_t flags = 0;
	switch (regs->orig_rax) {
	case SYS_vfork:
		return CLONE_VM | CLONE_VFORK;
	case SYS_clone:
		return regs->rdi;
	case SYS_clone3:
		memory_read(tracee->group->memory, regs->rdi, &flags, sizeof(flags));
		return flags;
	default:
		return 0;
	}
}
