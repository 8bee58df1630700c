// The step engine in the guardian: one instruction at a time, shown to the front first unless there is a
// plan for it. A plan covers plain accesses, which are most of those that leave a record.
// System calls are not stepped, so that they stop at entry and exit as with the other engines.
#include "tracer/process/driver.h"
#include "tracer/process/procfs.h"

enum { TRAP_FLAG = 0x100 };

static struct ph_error *begin_group(struct tracee *tracee)
{
	tracee->group->driver_data = ph_new(struct u64_map); // the front's reusable plans, by address
	return trap_check_usable(tracee);
}

static void code_changed(struct tracee_group *group)
{
	u64_map_free(group->driver_data, free);
}

static void end_group(struct tracee_group *group)
{
	code_changed(group);
	free(group->driver_data);
}

static struct ph_error *begin_thread(struct tracee *tracee)
{
	tracee->stepped_from = tracee->step_words = 0;
	return NULL;
}

/** A stepped pushf shows the trap flag, which a popf would then keep set. */
static void hide_trap_flag(struct tracee *tracee)
{
	const struct user_regs_struct *regs = tracee_regs(tracee);
	uint16_t flags;
	if (tracee->pushes_flags && regs->rip != tracee->stepped_from &&
	    memory_read(tracee->group->memory, regs->rsp, &flags, sizeof(flags))) {
		flags &= ~TRAP_FLAG;
		memory_write(tracee->group->memory, regs->rsp, &flags, sizeof(flags));
	}
	tracee->pushes_flags = false;
}

static void begin_record(struct tracee *tracee, const struct step_plan *plan)
{
	uint64_t gprs[GPR_COUNT];
	regs_to_gprs(tracee_regs(tracee), gprs);
	tracee->step_record[0] = plan->block;
	for (size_t at = 0; at < plan->words; at++)
		tracee->step_record[1 + at] = address_form_value(&plan->forms[at], gprs);
	tracee->step_words = plan->block ? 1 + plan->words : 0;
}

/** An instruction has run if the thread has moved on. */
static void finish_step(struct tracee *tracee)
{
	hide_trap_flag(tracee);
	if (tracee->step_words && tracee_regs(tracee)->rip != tracee->stepped_from)
		front_record(tracee, tracee->step_record, tracee->step_words * sizeof(uint64_t));
	tracee->step_words = 0;
}

static void leave(struct tracee *tracee)
{
	if (!tracee->stepped_from)
		return;
	finish_step(tracee);
	tracee->stepped_from = 0;
	if (tracee_regs(tracee)->eflags & TRAP_FLAG)
		tracee_regs_to_change(tracee)->eflags &= ~TRAP_FLAG;
	trap_restore(tracee);
	tracee->following =
		front_ask(tracee, &(struct message){ .kind = MESSAGE_STEP, .leaving = true }, -1).following;
}

static void keep_plan(struct u64_map *plans, const struct step_plan *plan)
{
	if (!u64_map_get(plans, plan->address))
		u64_map_put(plans, plan->address, ph_memdup(plan, sizeof(*plan)));
}

static bool ask_about_step(struct tracee *tracee, struct step_plan *ret)
{
	struct message message = { .kind = MESSAGE_STEP };
	struct reply reply = front_ask(tracee, &message, -1);
	if (reply.kind == REPLY_NEED_VECTORS) {
		message.has_vectors = true;
		tracee_vectors(tracee, &message.vectors);
		reply = front_ask(tracee, &message, -1);
	}
	tracee->following = reply.following;
	if (reply.kind != REPLY_OK)
		return false;
	group_note_code(tracee, &reply);
	*ret = reply.step;
	if (reply.reusable)
		keep_plan(tracee->group->driver_data, &reply.step);
	for (size_t at = 0; at < STEPS_AHEAD && reply.ahead[at].address; at++)
		keep_plan(tracee->group->driver_data, &reply.ahead[at]);
	return true;
}

static bool plan_step(struct tracee *tracee, struct step_plan *ret)
{
	const struct user_regs_struct *regs = tracee_regs(tracee);
	const struct step_plan *known = u64_map_get(tracee->group->driver_data, regs->rip);
	ph_addr quiet_sp = tracee->ring.area->quiet.sp;
	if (!known || tracee->following || (quiet_sp ? regs->rsp > quiet_sp : known->needs_front))
		return ask_about_step(tracee, ret);
	*ret = *known;
	if (!quiet_sp)
		begin_record(tracee, known);
	return true;
}

static bool run(struct tracee *tracee)
{
	struct step_plan plan;
	finish_step(tracee);
	if (!plan_step(tracee, &plan))
		return false;
	if (plan.is_system_call) {
		leave(tracee);
		tracee_resume(tracee, 0);
		return true;
	}
	if (!tracee->stepped_from)
		trap_unblock(tracee);
	tracee->stepped_from = tracee_regs(tracee)->rip;
	tracee->pushes_flags = plan.pushes_flags;
	tracee_step(tracee);
	return true;
}

static bool owns_trap(struct tracee *tracee, const siginfo_t *info)
{
	return tracee->stepped_from && info->si_code == TRAP_TRACE;
}

const struct driver step_driver = {
	.begin_group = begin_group,
	.begin_thread = begin_thread,
	.run = run,
	.leave = leave,
	.owns_trap = owns_trap,
	.code_changed = code_changed,
	.end_group = end_group,
};
