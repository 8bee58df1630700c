// The translate engine in the guardian: moves threads into the cache, and back out of it at any instruction.
#include <sys/mman.h>
#include <unistd.h>

#include "core/text.h"
#include "tracer/process/arena.h"
#include "tracer/process/driver.h"
#include "tracer/process/procfs.h"

enum { ALIGNMENT_CHECK_FLAG = 1 << 18 };

struct cache_view {
	uint64_t control;
	VEC(struct arena) arenas;
	struct u64_map entries[MODE_COUNT]; // the front's reusable answers
	VEC(struct byte_range) orphans;     // the arenas of a phtrace that was killed
	bool has_run_in_orphan, has_checked_alignment;
};

static struct cache_view *view_of(const struct tracee *tracee)
{
	return tracee->group->driver_data;
}

static bool is_injected(const struct mapping *mapping)
{
	return mapping && starts_with(mapping->path, INJECTED_PATH);
}

/** Filters that we run under too are a container's, which allow what we inject. Linux 5.9 began to count
 * them. */
static bool has_own_seccomp(pid_t tid)
{
	uint64_t mode = procfs_status_number(tid, "Seccomp", 10);
	return (mode && mode != procfs_status_number(getpid(), "Seccomp", 10)) ||
	       procfs_status_number(tid, "Seccomp_filters", 10) >
	               procfs_status_number(getpid(), "Seccomp_filters", 10);
}

static struct ph_error *check_thread(struct tracee *tracee, const mappings *list)
{
	const struct user_regs_struct *regs = tracee_regs(tracee);
	if (regs->gs_base && !is_injected(mappings_find(list, regs->gs_base)))
		return ph_error_new("the program uses the GS register");
	if (has_own_seccomp(tracee->tid))
		return ph_error_new(
			"the program has a seccomp filter, which could forbid the engine's system calls");
	if (tracee_dispatches_system_calls(tracee))
		return ph_error_new(
			"the program intercepts its own system calls, which would include the engine's");
	char *features = procfs_status(tracee->tid, "x86_Thread_features");
	bool has_shadow_stack = features && strstr(features, "shstk");
	free(features);
	return has_shadow_stack ? ph_error_new("the program runs with a shadow stack") : NULL;
}

static struct ph_error *check_group(struct tracee *first)
{
	mappings list = { 0 };
	struct ph_error *err = procfs_mappings(first->tid, &list);
	u64_map_each(slot, &first->group->guardian->tracees) {
		struct tracee *tracee = slot->value;
		if (!err && tracee->group == first->group)
			err = check_thread(tracee, &list);
	}
	vec_each(mapping, &list)
		if (mapping->executable && is_injected(mapping))
			vec_push(&view_of(first)->orphans,
			         (struct byte_range){ mapping->begin, mapping->end });
	mappings_free(&list);
	return err;
}

static struct ph_error *add_arena(struct tracee *tracee, ph_addr address)
{
	int fd;
	struct ph_error *err = inject_mapping(tracee, &address, ARENA_CODE_BYTES, sizeof(struct arena_file),
	                                      PROT_READ | PROT_EXEC, &fd);
	if (err)
		return err;
	struct arena arena;
	if (!(err = arena_map(fd, address, &arena))) {
		vec_push(&view_of(tracee)->arenas, arena);
		if (front_ask(tracee, &(struct message){ .kind = MESSAGE_ARENA, .address = address }, fd)
		            .kind != REPLY_OK)
			err = ph_error_new("cannot write the code cache");
	}
	close(fd);
	return err;
}

static struct ph_error *begin_group(struct tracee *tracee)
{
	struct cache_view *view = tracee->group->driver_data = ph_new(struct cache_view);
	int fd;
	struct ph_error *err = check_group(tracee);
	if (err ||
	    (err = inject_mapping(tracee, &view->control, CONTROL_BYTES, CONTROL_BYTES, PROT_READ, &fd)))
		return err;
	struct reply reply =
		front_ask(tracee, &(struct message){ .kind = MESSAGE_CONTROL, .address = view->control }, fd);
	close(fd);
	return reply.kind == REPLY_NEED_ARENA ? add_arena(tracee, reply.address)
	                                      : ph_error_new("cannot set the code cache up");
}

static bool is_in_orphan(struct tracee *tracee)
{
	ph_addr pc = tracee_regs(tracee)->rip;
	vec_each(orphan, &view_of(tracee)->orphans)
		if (orphan->begin <= pc && pc < orphan->end)
			return true;
	return false;
}

static struct ph_error *begin_thread(struct tracee *tracee)
{
	tracee->ring.area->control = view_of(tracee)->control;
	tracee->former_gs_base = tracee_regs(tracee)->gs_base;
	if (!tracee->former_gs_base || !is_in_orphan(tracee))
		tracee_regs_to_change(tracee)->gs_base = tracee->ring.address;
	return NULL;
}

static bool owns_system_call(struct tracee *tracee)
{
	vec_each(arena, &view_of(tracee)->arenas)
		if (tracee->call.address == arena_routine(arena, runtime_after_doorbell)) {
			tracee->doorbell = tracee->ring.area->reason;
			return true;
		}
	return false;
}

/** The accesses that a block has made so far count; the rest belong to wherever the thread goes on. */
static void commit_partial_record(struct tracee *tracee, const struct cache_state *state,
                                  const struct user_regs_struct *regs, uint64_t count)
{
	struct ring *ring = &tracee->ring;
	uint64_t cursor = ring_cursor(ring);
	if (!state->block || !ring_holds(ring, cursor) || ring_segment_is_full(cursor))
		return;
	uint64_t *record = ring_words(ring, cursor);
	record[0] = state->block;
	if (state->stored_bytes)
		memory_read(tracee->group->memory, record[state->stored_word],
		            &record[state->stored_word + 1], state->stored_bytes);
	if (state->flags & STATE_IN_REPEAT) {
		record[state->record_words - 2] = regs->rsi;
		record[state->record_words - 1] = regs->rdi;
	} else {
		record[0] |= (uint64_t)(state->finished_probes + 1) << RECORD_PARTIAL_SHIFT;
	}
	if (state->flags & STATE_IN_SUMMARY)
		record[1] = count;
	cursor = state->list_words
	                 ? count + (state->finished_probes ? state->list_words * sizeof(*record) : 0)
	                 : cursor + state->record_words * sizeof(*record);
	__atomic_store_n(&ring->area->cursor, cursor, __ATOMIC_RELEASE);
}

/** NULL if the thread is not in the cache. */
static const struct cache_state *state_of(struct tracee *tracee)
{
	const struct cache_state *state = NULL;
	vec_each(arena, &view_of(tracee)->arenas)
		if (!state)
			state = arena_state_at(arena, tracee_regs(tracee)->rip);
	return state;
}

static bool owns_fault(struct tracee *tracee, const siginfo_t *info)
{
	return info->si_signo == SIGBUS && info->si_code == BUS_ADRALN && state_of(tracee) &&
	       tracee_regs(tracee)->eflags & ALIGNMENT_CHECK_FLAG;
}

static void leave(struct tracee *tracee)
{
	const struct cache_state *state = state_of(tracee);
	if (!state)
		return;
	struct thread_area *area = tracee->ring.area;
	struct user_regs_struct *regs = tracee_regs_to_change(tracee);
	uint64_t count = *regs_gpr(regs, state->count_gpr);
	for (int number = 0; number < 16; number++)
		if (state->spilled >> number & 1)
			*regs_gpr(regs, number) = area->spill[number];
	regs->rip = state->flags & STATE_PC_IN_TARGET ? area->target : state->pc;
	regs->orig_rax = -1; // the program's rax must not be mistaken for the doorbell's result
	if (state->flags & STATE_QUIET_IS_OVER)
		area->quiet.sp = 0;
	if (state->unrun_slot)
		++*(uint64_t *)((char *)area + state->unrun_slot);
	commit_partial_record(tracee, state, regs, count);
}

static struct reply ask_for_translation(struct tracee *tracee, uint32_t reason)
{
	enum { MAX_TRIES = 4 }; // another thread may take the addresses that the front chose
	struct ph_error *err = NULL;
	for (int tries = 0; tries < MAX_TRIES && !tracee->dying; tries++) {
		struct reply reply = front_ask(
			tracee, &(struct message){ .kind = MESSAGE_TRANSLATE, .reason = reason }, -1);
		ph_error_free(err);
		if (reply.kind != REPLY_NEED_ARENA)
			return reply;
		err = add_arena(tracee, reply.address);
		reason = REASON_ENTER;
	}
	if (!tracee->dying)
		front_tell(tracee->group->guardian, MESSAGE_LOSS, "process %d is no longer traced: %s",
		           tracee->group->pid, err ? err->message : "there is no room for its code cache");
	ph_error_free(err);
	return (struct reply){ .kind = REPLY_REFUSE };
}

/** Up to its next system call. `*was_told` keeps the front from hearing `what` twice. */
static bool run_untraced(struct tracee *tracee, const char *what, bool *was_told)
{
	if (!*was_told)
		front_tell(tracee->group->guardian, MESSAGE_LOSS,
		           "a thread ran untraced %s, up to its next system call", what);
	*was_told = true;
	tracee_resume(tracee, 0);
	return true;
}

static bool run(struct tracee *tracee)
{
	struct cache_view *view = view_of(tracee);
	// A thread can stay in a killed phtrace's cache, in a loop, or come back to it from a signal handler.
	// Its registers are then spilled off the former GS base.
	if (tracee->former_gs_base) {
		bool is_inside = is_in_orphan(tracee);
		tracee_regs_to_change(tracee)->gs_base =
			is_inside ? tracee->former_gs_base : tracee->ring.address;
		if (is_inside)
			return run_untraced(tracee, "in the cache of a phtrace that was killed",
			                    &view->has_run_in_orphan);
	}
	// Translated code makes unaligned accesses of its own.
	if (tracee_regs(tracee)->eflags & ALIGNMENT_CHECK_FLAG)
		return run_untraced(tracee, "while it checked alignment (EFLAGS.AC)",
		                    &view->has_checked_alignment);
	const struct quiet_call *quiet = &tracee->ring.area->quiet;
	// The thread may have been taken out of the cache just before such a call, or just after it.
	if (tracee->ring.area->inside_sp == tracee_regs(tracee)->rsp - sizeof(uint64_t))
		tracee->ring.area->inside_sp = 0;
	struct u64_map *entries = &view->entries[mode_of(tracee->ring.area)];
	ph_addr pc = tracee_regs(tracee)->rip;
	uint32_t reason = tracee->doorbell;
	tracee->doorbell = REASON_ENTER;
	bool is_routine = reason == REASON_ENTER && !tracee->following &&
	                  (!quiet->sp || tracee_regs(tracee)->rsp <= quiet->sp);
	const uint64_t *known = is_routine ? u64_map_get(entries, pc) : NULL;
	struct reply reply =
		known ? (struct reply){ .address = *known } : ask_for_translation(tracee, reason);
	if (reply.kind == REPLY_REFUSE)
		return false;
	group_note_code(tracee, &reply);
	tracee->following = reply.following;
	if (is_routine && reply.reusable)
		u64_map_put(entries, pc, ph_memdup(&reply.address, sizeof(reply.address)));
	if (reply.kind == REPLY_OK)
		tracee_regs_to_change(tracee)->rip = reply.address;
	if (tracee->group_stopped) // it came during an injection
		tracee_listen(tracee);
	else
		tracee_resume(tracee, 0);
	return true;
}

static void code_changed(struct tracee_group *group)
{
	struct cache_view *view = group->driver_data;
	for (size_t mode = 0; mode < ARRAY_LENGTH(view->entries); mode++)
		u64_map_free(&view->entries[mode], free);
}

static void end_thread(struct tracee *tracee)
{
	if (tracee->ring.area && tracee_regs(tracee)->gs_base == tracee->ring.address)
		tracee_regs_to_change(tracee)->gs_base = tracee->former_gs_base;
}

static void end_group(struct tracee_group *group)
{
	struct cache_view *view = group->driver_data;
	code_changed(group);
	vec_each(arena, &view->arenas)
		arena_unmap(arena);
	vec_free(&view->arenas);
	vec_free(&view->orphans);
	free(view);
}

const struct driver translate_driver = {
	.rings_in_target = true,
	.begin_group = begin_group,
	.begin_thread = begin_thread,
	.run = run,
	.leave = leave,
	.owns_system_call = owns_system_call,
	.owns_fault = owns_fault,
	.code_changed = code_changed,
	.end_thread = end_thread,
	.end_group = end_group,
};
