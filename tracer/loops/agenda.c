#include "tracer/loops/agenda.h"

#include "tracer/loops/loop_reader.h"

enum { BUSY_VISITS = 32 };

static uint64_t key_of(const struct block *block, const struct code_point *caller)
{
	return (uint64_t)block->id << 32 | (caller ? caller->id : 0);
}

/** Into how many simple accesses it falls, or 0. */
static unsigned lanes_of(const struct agenda *agenda, const struct probe *probe)
{
	const struct loop_step *step = probe->step;
	if (probe->size > UINT8_MAX)
		return 0;
	if (probe->is_simple)
		return 1;
	if (!step || step->peeled_from || step->copy == UNKNOWN_COPY || !step->loop ||
	    (agenda->loop && agenda->loop != step->loop))
		return 0;
	return probe_touched_bytes(probe) % step->lane_bytes ? 0
	                                                     : probe_touched_bytes(probe) / step->lane_bytes;
}

static struct task *add_task(struct agenda *agenda, struct probe *probe, enum task_kind kind)
{
	struct task *task = &agenda->tasks[agenda->end++ - agenda->tasks];
	*task = (struct task){ probe->addend,       .kind = kind,
		               .word = probe->word, .direction = probe->direction,
		               .keeps_pause = true, .probe = probe };
	return task;
}

static void add_access(struct traced_thread *thread, struct agenda *agenda, struct probe *probe)
{
	enum { MOST_FOR_A_PROBE = 3 };
	unsigned lanes = probe->has_loop_site ? lanes_of(agenda, probe) : 0;
	bool always_matters = probe_matters_outside_loops(probe);
	if (!lanes ||
	    agenda->end - agenda->tasks + lanes > AGENDA_MOST_TASKS - MOST_FOR_A_PROBE * BLOCK_MAX_PROBES) {
		struct task *task =
			add_task(agenda, probe, probe->has_loop_site ? TASK_ACCESS : TASK_UNSITED);
		task->passing = always_matters ? PASS_NEVER : PASS_OUTSIDE_LOOPS;
		task->keeps_pause = always_matters || probe_keeps_pause(probe);
		return;
	}
	const struct loop_step *step = probe->step;
	if (!probe->is_simple) {
		agenda->loop = step->loop;
		agenda->copies_version = step->loop->copies_version;
	}
	// The clock stands still within an iteration of a leaf, so the only copy's time is the clock's.
	bool has_copy = !probe->is_simple &&
	                !(step->loop->is_leaf && step->loop->copies == 1 && lanes == 1 && !step->copy);
	bool is_usual = !has_copy && !always_matters && probe->direction != DIRECTION_UPDATE;
	for (unsigned lane = 0; lane < lanes; lane++) {
		struct task *task = add_task(agenda, probe,
		                             !is_usual                            ? TASK_SITED
		                             : probe->direction == DIRECTION_READ ? TASK_READ
		                                                                  : TASK_WRITE);
		task->size = probe->is_simple ? probe->size : step->lane_bytes;
		task->width = shadow_width_of(task->size);
		task->addend += lane * task->size;
		task->lane = lane;
		task->has_copy = has_copy;
		task->copy = has_copy ? step->copy + lane * step->lane_step : 0;
		task->keeps_pause = probe_keeps_pause(probe);
		task->passing = always_matters ? PASS_NEVER : PASS_UNWATCHED;
		task->site = loops_site_of(thread, probe);
	}
	agenda->caller_mask |= probe->is_users ? 0 : UINTPTR_MAX;
}

/** False if it may change the thread's tracker. */
static bool add_probe(struct traced_thread *thread, struct agenda *agenda, struct probe *probe)
{
	switch ((enum probe_kind)probe->kind) {
	case PROBE_ACCESS:
	case PROBE_OTHER_ACCESS:
		if (probe->is_shadowed)
			add_access(thread, agenda, probe);
		return true;
	case PROBE_BASIC_BLOCK:
	case PROBE_MARK:
		if (probe->has_tally)
			add_task(agenda, probe, TASK_TALLY);
		if (probe->kind == PROBE_MARK)
			add_task(agenda, probe, TASK_MARK)->word += probe->has_tally;
		add_task(agenda, probe, TASK_COST)->addend = probe->size;
		return true;
	case PROBE_EXIT:
		add_task(agenda, probe, TASK_EXIT);
		return true;
	case PROBE_THREAD_ACCESS:
	case PROBE_SHAPED:
	case PROBE_REPEAT:
	case PROBE_NOTICE:
	case PROBE_CALL_MARK:
	case PROBE_RELEASE:
		add_task(agenda, probe, TASK_PROBE);
		return true;
	default:
		return probe->kind != PROBE_SYSTEM_CALL && probe->kind != PROBE_STACK_JUMP;
	}
}

static void make_agenda(struct traced_thread *thread, struct block *block)
{
	union {
		struct agenda agenda;
		char room[sizeof(struct agenda) + AGENDA_MOST_TASKS * sizeof(struct task)];
	} draft;
	uint64_t key = key_of(block, thread->caller);
	draft.agenda = (struct agenda){ block, thread->caller, .end = draft.agenda.tasks,
		                        .replaced = u64_map_get(&thread->process->agendas, key) };
	for (size_t at = 0; at < block->probe_count; at++)
		if (!add_probe(thread, &draft.agenda, &block->probes[at]))
			return;

	struct agenda *agenda = ph_memdup(&draft, (const char *)draft.agenda.end - draft.room);
	agenda->end = agenda->tasks + (draft.agenda.end - draft.agenda.tasks);
	for (struct task *task = agenda->tasks; task < agenda->end; task++)
		task->agenda = agenda;
	u64_map_put(&thread->process->agendas, key, block->agenda = agenda);
}

struct agenda *agenda_find(struct traced_thread *thread, struct block *block)
{
	struct agenda *agenda = u64_map_get(&thread->process->agendas, key_of(block, thread->caller));
	block->agenda = agenda ?: block->agenda;
	return agenda;
}

void agenda_note_visit(struct traced_thread *thread, struct block *block)
{
	if (++block->loop_visits % BUSY_VISITS == 0 && thread_takes_shortcut(thread, SHORTCUT_AGENDAS) &&
	    block->is_judged && !agenda_of(thread, block))
		make_agenda(thread, block);
}

void agenda_destroy(void *agenda)
{
	for (struct agenda *each = agenda, *replaced; each; each = replaced) {
		replaced = each->replaced;
		free(each);
	}
}
