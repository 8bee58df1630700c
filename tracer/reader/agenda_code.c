#include "tracer/reader/agenda_code.h"

#include "tracer/loops/tasks.h"
#include "tracer/reader/piece.h"

enum { GPR_ADDRESS = GPR_RDX };

#define TRACKER_FIELD(name) x86_at(GPR_TRACKER, offsetof(struct tracker, name))

static void take_first_access(struct tracker *tracker, const struct task *task, ph_addr address)
{
	task_readers[TASK_UNSITED](tracker, task, address);
	if (task->agenda->is_outdated)
		pieces_set_agenda(tracker->thread->process, task->agenda->block, NULL);
}

static void write_address(struct draft *draft, const struct task *task)
{
	const struct block *block = draft->block;
	if (!block->summary) {
		draft_load_address(draft, GPR_ADDRESS, task->word, task->addend);
		return;
	}
	const struct summary_column *column = &block->summary->columns[task->probe - block->probes];
	if (column->is_listed) {
		struct address_form listed = draft_list_of(draft, task->probe);
		x86_constant(&draft->code, listed.index = GPR_RCX,
		             block->summary->list_words * sizeof(uint64_t));
		x86_multiply(&draft->code, GPR_RCX, piece_variable(VARIABLE_ROW));
		x86_constant(&draft->code, GPR_ADDRESS, task->addend);
		x86_compute(&draft->code, X86_ADD, GPR_ADDRESS, listed);
		return;
	}
	draft_load_sum(draft, GPR_RCX, &column->stride, 0);
	x86_multiply(&draft->code, GPR_RCX, piece_variable(VARIABLE_ROW));
	draft_load_sum(draft, GPR_ADDRESS, &column->first, task->addend - task->probe->addend);
	x86_compute_with_register(&draft->code, X86_ADD, GPR_ADDRESS, GPR_RCX);
}

/** As task_take_access. */
static void write_access(struct draft *draft, const struct task *task)
{
	struct x86_code *code = &draft->code;
	uint32_t if_unwatched = 0;
	if (!task->keeps_pause)
		x86_store_byte(code, TRACKER_FIELD(has_paused_level), false);
	write_address(draft, task);
	if (task->passing == PASS_OUTSIDE_LOOPS) {
		x86_compute_in_memory(code, X86_COMPARE, TRACKER_FIELD(unwatched.size), (int32_t)UINT64_MAX);
		if_unwatched = x86_jump(code, CONDITION_ZERO, 0);
	} else if (task->passing == PASS_UNWATCHED) {
		x86_move(code, GPR_RAX, GPR_ADDRESS);
		x86_compute(code, X86_SUBTRACT, GPR_RAX, TRACKER_FIELD(unwatched.address));
		x86_compute(code, X86_COMPARE, GPR_RAX, TRACKER_FIELD(unwatched.size));
		if_unwatched = x86_jump(code, CONDITION_BELOW, 0);
	}
	x86_move(code, GPR_RDI, GPR_TRACKER);
	draft_load_pointer(draft, GPR_RSI, task);
	draft_call(draft, task->kind == TASK_UNSITED ? take_first_access : task_readers[task->kind]);
	if (if_unwatched)
		draft_land(draft, if_unwatched);
}

/** As tracker_take_tally. */
static void write_tally(struct draft *draft, unsigned word)
{
	struct x86_code *code = &draft->code;
	x86_load(code, GPR_RAX, record_word(word));
	x86_load(code, GPR_RDX, TRACKER_FIELD(cost));
	x86_compute(code, X86_SUBTRACT, GPR_RDX, THREAD_FIELD(tally));
	x86_compute_with_register(code, X86_ADD, GPR_RDX, GPR_RAX);
	x86_store(code, THREAD_FIELD(tally), GPR_RAX);
	x86_store(code, TRACKER_FIELD(cost), GPR_RDX);
}

/** As task_take. */
static void write_task(struct draft *draft, const struct task *task)
{
	struct x86_code *code = &draft->code;
	switch ((enum task_kind)task->kind) {
	case TASK_COST:
		x86_compute_in_memory(code, X86_ADD, TRACKER_FIELD(cost), (int32_t)task->addend);
		break;
	case TASK_TALLY:
		write_tally(draft, task->word);
		break;
	case TASK_EXIT:
		draft_load_pointer(draft, GPR_RAX, task->probe->step);
		x86_store(code, TRACKER_FIELD(exit), GPR_RAX);
		break;
	case TASK_MARK:
	case TASK_PROBE:
		x86_move(code, GPR_RDI, task->kind == TASK_MARK ? GPR_TRACKER : GPR_THREAD);
		draft_load_pointer(draft, GPR_RSI, task->probe);
		x86_address(code, GPR_RDX, record_word(task->word));
		draft_call_address(draft, task->kind == TASK_MARK ? (uintptr_t)task_take_mark
		                                                  : (uintptr_t)loops_read_probe);
		break;
	default:
		write_access(draft, task);
	}
}

static void write_tasks(struct draft *draft, const struct agenda *agenda)
{
	struct x86_code *code = &draft->code;
	if (agenda->block->summary)
		x86_store_small(code, piece_variable(VARIABLE_ROW), 0);
	uint32_t top = code->at;
	for (const struct task *task = agenda->tasks; task < agenda->end; task++)
		write_task(draft, task);
	if (!agenda->block->summary)
		return;
	x86_load(code, GPR_RAX, piece_variable(VARIABLE_ROW));
	x86_compute_with_constant(code, X86_ADD, GPR_RAX, 1);
	x86_store(code, piece_variable(VARIABLE_ROW), GPR_RAX);
	x86_compute(code, X86_COMPARE, GPR_RAX, piece_variable(VARIABLE_ROWS));
	x86_jump(code, CONDITION_BELOW, top);
}

static void compile(const struct traced_thread *thread, struct agenda *agenda, const uint64_t *record)
{
	struct traced_process *process = thread->process;
	struct draft draft;
	draft_begin(&draft, thread, record, agenda->block, 0);
	if (agenda->block->summary)
		draft_take_rows(&draft, TASKS_MOST_ROWS);
	if (agenda->caller_mask) {
		draft_load_pointer(&draft, GPR_RAX, agenda->caller);
		x86_compute(&draft.code, X86_COMPARE, GPR_RAX, THREAD_FIELD(caller));
		draft_require(&draft, CONDITION_ZERO);
	}
	if (agenda->loop) {
		draft_load_pointer(&draft, GPR_RAX, &agenda->loop->copies_version);
		x86_compute_in_memory(&draft.code, X86_COMPARE, x86_at(GPR_RAX, 0),
		                      (int32_t)agenda->copies_version);
		draft_require(&draft, CONDITION_ZERO);
	}
	write_tasks(&draft, agenda);
	const struct leg *leg = block_legs(agenda->block, &process->blocks);
	if (leg->end)
		draft_go_to_leg(&draft, block_index(agenda->block));
	else
		draft_go_to_next_record(&draft);
	agenda->piece = draft_finish(&draft, process->pieces, NULL);
}

const struct piece *block_find_agenda_piece(struct traced_thread *thread, struct block *block,
                                            const uint64_t *record)
{
	struct agenda *agenda = agenda_of(thread, block);
	if (!agenda)
		return NULL;
	if (!agenda->piece && !pieces_are_refused(thread->process->pieces))
		compile(thread, agenda, record);
	pieces_set_agenda(thread->process, block, agenda->piece);
	return agenda->piece;
}
