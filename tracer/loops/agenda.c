#include "tracer/loops/agenda.h"

#include "tracer/loops/loop_reader.h"

enum { BUSY_VISITS = 32 };

static const bool never;

static uint64_t key_of(const struct block *block, const struct code_point *caller)
{
	return (uint64_t)block->id << 32 | (caller ? caller->id : 0);
}

struct interlude agenda_last_interlude(const struct agenda *agenda, size_t count)
{
	const struct probe *first = agenda->block->probes, *end = first + count;
	struct interlude interlude = { 0 };
	for (const struct task *task = agenda->tasks; task < agenda->end && task->probe < end; task++)
		first = task->kind > TASK_SIMPLE ? task->probe : first;
	for (const struct probe *probe = first; probe < end; probe++)
		if (probe->kind == PROBE_BASIC_BLOCK || probe->kind == PROBE_MARK)
			interlude.cost += probe->size;
		else if (probe->kind == PROBE_EXIT)
			interlude.exit = probe->step;
	return interlude;
}

/** Each access's first may change them. */
static bool has_final_copies(const struct machine_loop *loop)
{
	machine_loop_each_step(step, loop->source->map, loop)
	{
		if (step->is_shadowed && !step->touched)
			return false;
	}
	return true;
}

/** Into how many simple accesses it falls, or 0. */
static unsigned lanes_of(const struct probe *probe)
{
	const struct loop_step *step = probe->step;
	if (probe->size > UINT8_MAX)
		return 0;
	if (probe->is_simple)
		return 1;
	if (!step || step->peeled_from || step->copy == UNKNOWN_COPY || !step->loop ||
	    !has_final_copies(step->loop))
		return 0;
	return probe_touched_bytes(probe) % step->lane_bytes ? 0
	                                                     : probe_touched_bytes(probe) / step->lane_bytes;
}

static void add_other(struct agenda *agenda, struct probe *probe, enum task_kind kind)
{
	agenda->tasks[agenda->end - agenda->tasks] =
		(struct task){ probe->addend, kind, probe->word, .probe = probe,
		               .before = agenda_last_interlude(agenda, probe - agenda->block->probes) };
	agenda->end++;
}

static void add_access(struct traced_thread *thread, struct agenda *agenda, struct probe *probe)
{
	unsigned lanes = lanes_of(probe);
	if (!lanes || agenda->end + lanes + BLOCK_MAX_PROBES > agenda->tasks + AGENDA_MOST_TASKS) {
		add_other(agenda, probe, TASK_ACCESS);
		return;
	}
	const struct loop_step *step = probe->step;
	uint64_t size = probe->is_simple ? probe->size : step->lane_bytes;
	for (unsigned lane = 0; lane < lanes; lane++)
		agenda->tasks[agenda->end++ - agenda->tasks] = (struct task){
			probe->addend + lane * size,
			probe->direction | !probe->is_simple * TASK_LANE,
			probe->word,
			size,
			lane,
			probe->is_simple ? 0 : step->copy + lane * step->lane_step,
			probe_keeps_pause(probe),
			loops_site_of(thread, probe),
			probe,
			.width = shadow_width_of(size),
		};
	agenda->caller_mask |= probe->is_users ? 0 : UINTPTR_MAX;
}

/** False if the probe must be read in its turn. */
static bool add_probe(struct traced_thread *thread, struct agenda *agenda, struct probe *probe)
{
	switch ((enum probe_kind)probe->kind) {
	case PROBE_ACCESS:
	case PROBE_OTHER_ACCESS:
		if (probe->is_shadowed && probe->has_loop_site)
			add_access(thread, agenda, probe);
		return !probe->is_shadowed || probe->has_loop_site;
	case PROBE_THREAD_ACCESS:
	case PROBE_SHAPED:
	case PROBE_REPEAT:
	case PROBE_NOTICE:
	case PROBE_CALL_MARK:
		add_other(agenda, probe, TASK_PROBE);
		return true;
	case PROBE_MARK:
		add_other(agenda, probe, TASK_MARK);
		if (agenda->is_costly == &never && probe->step->is_header)
			agenda->is_costly = &probe->step->is_costly;
		return true;
	case PROBE_SYSTEM_CALL:
	case PROBE_STACK_JUMP:
	case PROBE_RELEASE:
		return false;
	default:
		return true;
	}
}

static void make_agenda(struct traced_thread *thread, struct block *block)
{
	union {
		struct agenda agenda;
		char room[sizeof(struct agenda) + AGENDA_MOST_TASKS * sizeof(struct task)];
	} draft;
	draft.agenda =
		(struct agenda){ block, thread->caller,
		                 .tally_word = block->tally_words ? __builtin_ctz(block->tally_words) : 0,
		                 .is_costly = &never, .end = draft.agenda.tasks };
	for (size_t at = 0; at < block->probe_count; at++)
		if (!add_probe(thread, &draft.agenda, &block->probes[at]))
			return;
	draft.agenda.after = agenda_last_interlude(&draft.agenda, block->probe_count);

	struct agenda *agenda = ph_memdup(&draft, (const char *)draft.agenda.end - draft.room);
	agenda->end = agenda->tasks + (draft.agenda.end - draft.agenda.tasks);
	for (struct task *task = agenda->tasks; task < agenda->end; task++)
		if (task->kind <= TASK_SIMPLE)
			task->agenda = agenda;
	u64_map_put(&thread->process->agendas, key_of(block, thread->caller), agenda);
	block_legs(block, &thread->process->blocks)->agenda = agenda;
}

const struct agenda *agenda_find(struct traced_thread *thread, const struct block *block)
{
	const struct agenda *agenda = u64_map_get(&thread->process->agendas, key_of(block, thread->caller));
	if (agenda)
		block_legs(block, &thread->process->blocks)->agenda = agenda;
	return agenda;
}

void agenda_note_visit(struct traced_thread *thread, struct block *block)
{
	if (++block->loop_visits % BUSY_VISITS == 0 && thread_takes_shortcut(thread, SHORTCUT_QUEUE) &&
	    block->is_judged && !agenda_of(thread, block))
		make_agenda(thread, block);
}
