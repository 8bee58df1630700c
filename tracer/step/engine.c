#include "tracer/step/engine.h"

#include "tracer/probes/fragment_probes.h"
#include "tracer/reader/naming.h"

/** A record that can be filled in from registers. */
struct stepped_record {
	const struct block *block;
	size_t capture_count;
	struct capture *captures;
};

struct stepped_insn {
	struct insn insn;
	const struct library_function *function;
	VEC(struct stepped_record) preamble;
	struct stepped_record record;
	bool needs_vectors;
	const variable_probes *looks; // that need the thread stopped, or NULL
	uint64_t bias;
	unsigned look_count;
};

/** The instruction that a thread has been sent to run. */
struct stepping {
	ph_addr pc; // 0 if there is none
	bool is_repeated, synchronises;
	size_t words;
	uint32_t after; // a bit for each word that is a register's value afterwards
	uint8_t after_gprs[RECORD_MAX_WORDS];
	struct capture stored; // of no words if there is none
	uint64_t record[RECORD_MAX_WORDS];
};

static struct stepped_record keep(struct traced_process *process, const struct record_plan *plan)
{
	return (struct stepped_record){ block_table_add(&process->blocks, plan), plan->capture_count,
		                        ph_memdup(plan->captures,
		                                  plan->capture_count * sizeof(*plan->captures)) };
}

static void destroy_insn(void *insn)
{
	struct stepped_insn *self = insn;
	vec_each(record, &self->preamble)
		free(record->captures);
	vec_free(&self->preamble);
	free(self->record.captures);
	free(self);
}

void step_forget_code(struct traced_process *process)
{
	u64_map_free(&process->stepped, destroy_insn);
}

static void plan_insn(struct traced_process *process, const struct code_mapping *code,
                      struct stepped_insn *stepped)
{
	struct probe_context context = { .space = &process->space, .code = *code };
	struct record_plan plan;
	ph_addr pc = stepped->insn.address;
	stepped->bias = code->placed.bias;
	library_refresh(&process->space, code->placed.image);
	if ((stepped->function = library_function_at(&process->space, &code->placed, pc))) {
		fragments_note_library_entry(&process->space, stepped->function, pc);
		record_plan_library_entry(&plan, stepped->function);
		vec_push(&stepped->preamble, keep(process, &plan));
	}
	probe_context_move(&context, pc);
	const variable_probes *variables = probe_context_variables(&context, pc);
	for (size_t at = 0; variables && at < variables->count; at++) {
		if (variable_probe_needs_stop(&variables->items[at]))
			stepped->looks = variables;
		record_plan_variable(&plan, &context, &variables->items[at]);
		vec_push(&stepped->preamble, keep(process, &plan));
	}
	record_plan_reset(&plan);
	record_plan_add(&plan, &context, &stepped->insn);
	stepped->record = keep(process, &plan);
	for (size_t at = 0; at < plan.capture_count; at++)
		stepped->needs_vectors |= plan.captures[at].kind >= CAPTURE_VECTOR;
}

/** NULL if there is no valid instruction, in which case the step will fault. */
static struct stepped_insn *insn_at(struct traced_process *process, ph_addr pc, struct reply *reply)
{
	struct code_mapping code;
	struct insn insn;
	if (!address_space_code_at(&process->space, pc, true, &code))
		return NULL;
	process_notice_images(process);
	reply->code_begin = code.begin;
	reply->code_end = code.end;
	reply->code_inode = code.inode;
	reply->reusable = !code.may_change;
	struct stepped_insn *stepped = u64_map_get(&process->stepped, pc);
	if (stepped && !code.may_change)
		return stepped;
	if (!address_space_decode(&process->space, &code, pc, &insn))
		return NULL;
	if (stepped && memcmp(stepped->insn.bytes, insn.bytes, insn.length) == 0)
		return stepped;
	if (stepped)
		destroy_insn(stepped);
	stepped = ph_new(struct stepped_insn);
	stepped->insn = insn;
	plan_insn(process, &code, stepped);
	u64_map_put(&process->stepped, pc, stepped);
	return stepped;
}

static void append(struct traced_thread *thread, const struct message *message, const void *record,
                   size_t size)
{
	if (!size || ring_append(&thread->ring, record, size))
		return;
	if (thread->held)
		naming_stop_holding(thread, &message->regs);
	reader_make_room(thread);
	ring_append(&thread->ring, record, size);
}

static void stamp(struct traced_thread *thread, const struct message *message)
{
	if (thread->ring.area->threaded)
		append(thread, message, &(struct stamp_record){ RECORD_STAMP, ring_time() },
		       sizeof(struct stamp_record));
}

static void evaluate(struct traced_thread *thread, const struct message *message,
                     const struct stepped_record *record, struct stepping *into)
{
	uint64_t gprs[GPR_COUNT];
	regs_to_gprs(&message->regs, gprs);
	into->words = record->block ? record->block->words : 0;
	into->record[0] = record->block ? record->block->id : 0;
	into->after = into->stored.words = 0;
	for (const struct capture *capture = record->captures;
	     capture < record->captures + record->capture_count; capture++) {
		uint64_t *word = &into->record[capture->word];
		switch ((enum capture_kind)capture->kind) {
		case CAPTURE_GPR:
			*word = gprs[capture->number];
			break;
		case CAPTURE_GPR_AFTER:
			into->after |= 1U << capture->word;
			into->after_gprs[capture->word] = capture->number;
			break;
		case CAPTURE_ADDRESS:
			*word = address_form_value(&capture->form, gprs);
			break;
		case CAPTURE_LOAD:
			address_space_peek(&thread->process->space, address_form_value(&capture->form, gprs),
			                   word, sizeof(*word));
			break;
		case CAPTURE_STORED:
			into->stored = *capture;
			break;
		case CAPTURE_TALLY:
			*word = thread->ring.area->tally;
			break;
		case CAPTURE_VECTOR:
			memcpy(word, message->vectors.vectors[capture->number],
			       capture->words * sizeof(*word));
			break;
		case CAPTURE_OPMASK:
			*word = message->vectors.opmasks[capture->number];
			break;
		case CAPTURE_MMX:
			*word = message->vectors.mmx[capture->number];
		}
	}
}

/** An instruction has run if the thread has moved on. Returns true while a rep string is still under way. */
static bool finish_insn(struct traced_thread *thread, const struct message *message)
{
	struct stepping *stepping = thread->stepping;
	bool has_run = stepping->pc != message->regs.rip;
	if (!stepping->pc || (!has_run && !message->leaving))
		return stepping->pc;
	stepping->pc = 0;
	if (!has_run && !stepping->is_repeated)
		return false;
	uint64_t gprs[GPR_COUNT];
	regs_to_gprs(&message->regs, gprs);
	for (size_t word = 0; word < stepping->words; word++)
		if (stepping->after >> word & 1)
			stepping->record[word] = gprs[stepping->after_gprs[word]];
	uint64_t *stored = &stepping->record[stepping->stored.word];
	if (stepping->stored.words)
		address_space_peek(&thread->process->space, stored[-1], stored,
		                   stepping->stored.narrow ? sizeof(uint32_t)
		                                           : stepping->stored.words * sizeof(*stored));
	append(thread, message, stepping->record, stepping->words * sizeof(uint64_t));
	if (stepping->synchronises)
		stamp(thread, message);
	return false;
}

static int fold_case(int byte, uint32_t scan)
{
	return scan & SCAN_FOLDS_CASE && byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

/** As the macro of this name in the translate engine's runtime. */
static uint64_t scan(struct address_space *space, const struct library_call_record *call, uint32_t how)
{
	if (!(how & SCAN_ENABLED) || (how & SCAN_IF_NULL_RESULT && call->result))
		return 0;
	uint64_t first = call->args[how & 3], second = call->args[how >> SCAN_SECOND_SHIFT & 3], count = 0;
	uint64_t limit = how & SCAN_LIMITED ? call->args[how >> SCAN_LIMIT_SHIFT & 3] : UINT64_MAX;
	uint8_t a, b;
	while (count < limit && address_space_peek(space, first + count, &a, 1) &&
	       address_space_peek(space, second + count, &b, 1) && fold_case(a, how) == fold_case(b, how) &&
	       (a || !(how & SCAN_TO_NUL)))
		count++;
	return count;
}

static void finish_quiet_call(struct traced_thread *thread, const struct message *message)
{
	struct address_space *space = &thread->process->space;
	struct quiet_call *quiet = &thread->ring.area->quiet;
	struct library_call_record call = library_call_of(quiet, message->regs.rax, message->regs.rip);
	quiet->sp = 0;
	call.measured[0] = scan(space, &call, quiet->scans);
	call.measured[1] = scan(space, &call, quiet->scans >> SCAN_BITS);
	if (quiet->scans & SCANS_TLS_INDEX || (quiet->scans & SCANS_RESULT_THROUGH && !(uint32_t)call.result))
		address_space_peek(space,
		                   call.args[0] + (quiet->scans & SCANS_TLS_INDEX ? sizeof(uint64_t) : 0),
		                   &call.measured[1], sizeof(uint64_t));
	if (quiet->scans & SCANS_ALLOCATES)
		naming_begin(thread, &message->regs, &call);
	stamp(thread, message);
	append(thread, message, &call, sizeof(call));
}

static bool naming_wants_look(const struct traced_thread *thread, ph_addr pc)
{
	vec_each(wanted, &thread->wanted_returns)
		if (*wanted == pc)
			return true;
	return thread->wants_step;
}

static void begin_insn(struct traced_thread *thread, const struct message *message,
                       struct stepped_insn *stepped)
{
	const struct user_regs_struct *regs = &message->regs;
	struct stepping *stepping = thread->stepping;
	if (naming_wants_look(thread, regs->rip))
		naming_visit(thread, regs);
	if (stepped->looks && stepped->look_count++ < variable_probe_looks(stepped->looks->items))
		naming_look(thread, stepped->looks, stepped->bias, regs);
	vec_each(record, &stepped->preamble) {
		evaluate(thread, message, record, stepping);
		append(thread, message, stepping->record, stepping->words * sizeof(uint64_t));
	}
	if (stepped->function && library_function_is_quiet(stepped->function)) {
		thread->ring.area->quiet =
			(struct quiet_call){ regs->rsp,
			                     { regs->rdi, regs->rsi, regs->rdx, regs->rcx },
			                     { 0 },
			                     library_function_number(stepped->function),
			                     stepped->function->scans };
		return;
	}
	evaluate(thread, message, &stepped->record, stepping);
	stepping->pc = stepping->words || stepped->insn.synchronises ? regs->rip : 0;
	stepping->is_repeated =
		stepped->insn.operand_count && stepped->insn.operands[0].shape == SHAPE_REPEATED;
	stepping->synchronises = stepped->insn.synchronises;
}

/** False if the word is more than a sum of registers. */
static bool form_of(const struct capture *capture, struct address_form *ret)
{
	*ret = capture->kind == CAPTURE_ADDRESS ? capture->form
	                                        : (struct address_form){ .base = (int8_t)capture->number,
		                                                         .index = GPR_NONE,
		                                                         .scale = 1 };
	return capture->kind == CAPTURE_ADDRESS || capture->kind == CAPTURE_GPR;
}

static struct step_plan plan_of(const struct stepped_insn *stepped)
{
	const struct insn *insn = &stepped->insn;
	const struct stepped_record *record = &stepped->record;
	struct step_plan plan = {
		.address = insn->address,
		.is_system_call =
			insn->flow == FLOW_SYSCALL || (insn->flow == FLOW_FOREIGN && insn->bytes[0] == 0xcd),
		.pushes_flags = insn->pushes_flags,
		.block = record->block ? record->block->id : 0,
	};
	plan.needs_front = stepped->preamble.count || insn->synchronises ||
	                   record->capture_count > STEP_MAX_WORDS || (plan.is_system_call && plan.block);
	for (; !plan.needs_front && plan.words < record->capture_count; plan.words++)
		plan.needs_front = !form_of(&record->captures[plan.words], &plan.forms[plan.words]);
	return plan;
}

/** Code that runs for the first time mostly goes straight on. */
static void plan_ahead(struct traced_process *process, const struct stepped_insn *stepped,
                       struct reply *reply)
{
	for (size_t at = 0;
	     at < STEPS_AHEAD && (stepped->insn.flow == FLOW_NEXT || stepped->insn.flow == FLOW_BRANCH);
	     at++) {
		ph_addr pc = stepped->insn.address + stepped->insn.length;
		if (pc >= reply->code_end || u64_map_get(&process->stepped, pc) ||
		    !(stepped = insn_at(process, pc, reply)))
			return;
		reply->ahead[at] = plan_of(stepped);
	}
}

static void take_step(struct traced_thread *thread, const struct message *message, struct reply *reply)
{
	const struct quiet_call *quiet = &thread->ring.area->quiet;
	bool is_under_way = finish_insn(thread, message);
	if (quiet->sp && message->regs.rsp > quiet->sp)
		finish_quiet_call(thread, message);
	struct stepped_insn *stepped =
		message->leaving ? NULL : insn_at(thread->process, message->regs.rip, reply);
	if (!stepped) {
		reply->reusable = false;
		return;
	}
	reply->step = plan_of(stepped);
	if (!is_under_way && !quiet->sp && stepped->needs_vectors && !message->has_vectors) {
		reply->kind = REPLY_NEED_VECTORS;
		return;
	}
	if (!is_under_way && !quiet->sp)
		begin_insn(thread, message, stepped);
	if (reply->reusable)
		plan_ahead(thread->process, stepped, reply);
}

void step_on_request(struct traced_thread *thread, const struct message *message, struct reply *reply)
{
	if (!thread->stepping)
		thread->stepping = ph_new(struct stepping);
	take_step(thread, message, reply);
	reply->following = thread->stepping->pc || thread->wants_step || thread->wanted_returns.count;
}
