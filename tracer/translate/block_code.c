// Translates one run of instructions, with its record and the way out of it.
#include "tracer/objects/counters.h"
#include "tracer/program/loop_map.h"
#include "tracer/translate/insn_run.h"

static uint64_t rip_target(const struct insn *insn)
{
	int32_t displacement;
	memcpy(&displacement, insn->bytes + insn->rip_displacement_at, sizeof(displacement));
	return insn->address + insn->length + displacement;
}

/** Rewrites a RIP-relative operand that is out of reach to go through a register. Returns that, or GPR_NONE.
 */
static int rebase(struct translator *translator, const struct insn *insn, uint16_t taken, uint8_t *bytes)
{
	static const int8_t plain_bases[] = { GPR_RSI, GPR_RDI, GPR_RBX, GPR_RBP, GPR_RDX, GPR_RCX, GPR_RAX };
	enum { MOD_32 = 0x80, REG_FIELD = 0x38 };
	memset(bytes + insn->rip_displacement_at, 0, sizeof(int32_t));
	for (size_t at = 0; at < ARRAY_LENGTH(plain_bases); at++) {
		uint8_t *modrm = bytes + insn->rip_displacement_at - 1;
		*modrm = MOD_32 | (*modrm & REG_FIELD) | plain_bases[at];
		struct insn rewritten;
		if (!decoder_decode(translator->probes.space->program->decoder, bytes, insn->length, 0,
		                    &rewritten))
			continue;
		// A prefix may extend the register's number.
		int base = rewritten.operand_count   ? rewritten.operands[0].address.base
		           : rewritten.takes_address ? rewritten.address_taken.base
		                                     : plain_bases[at];
		if (!(taken >> base & 1))
			return base;
	}
	return GPR_NONE;
}

/** A program that is not position-independent lies low enough for 32-bit addresses, which need no register.
 */
static bool copy_as_absolute(struct translator *translator, const struct insn *insn)
{
	enum { REG_FIELD = 0x38, RM_SIB = 4, SIB_ABSOLUTE = 0x25 };
	ph_addr target = rip_target(insn);
	size_t at = insn->rip_displacement_at;
	if (target > INT32_MAX || insn->length == INSN_MAX_LENGTH)
		return false;
	uint8_t bytes[INSN_MAX_LENGTH];
	memcpy(bytes, insn->bytes, at);
	memcpy(bytes + at + 1, insn->bytes + at, insn->length - at);
	bytes[at - 1] = (bytes[at - 1] & REG_FIELD) | RM_SIB;
	bytes[at] = SIB_ABSOLUTE;
	memcpy(bytes + at + 1, &(uint32_t){ target }, sizeof(uint32_t));
	struct insn rewritten; // a prefix may turn "no index" into r12
	if (!decoder_decode(translator->probes.space->program->decoder, bytes, insn->length + 1, 0,
	                    &rewritten) ||
	    (rewritten.operand_count && rewritten.operands[0].address.index != GPR_NONE) ||
	    (rewritten.takes_address && rewritten.address_taken.index != GPR_NONE))
		return false;
	x86_bytes(&translator->writer->code, bytes, insn->length + 1);
	return true;
}

static void copy_insn(struct translator *translator, const struct open_record *open, const struct insn *insn)
{
	struct writer *writer = translator->writer;
	uint8_t bytes[INSN_MAX_LENGTH];
	memcpy(bytes, insn->bytes, sizeof(bytes));
	if (insn->rip_displacement_at && x86_reaches(&writer->code, rip_target(insn))) {
		int32_t displacement = (int32_t)(rip_target(insn) - (x86_here(&writer->code) + insn->length));
		memcpy(bytes + insn->rip_displacement_at, &displacement, sizeof(displacement));
	} else if (insn->rip_displacement_at) {
		if (copy_as_absolute(translator, insn))
			return;
		int base = rebase(translator, insn, insn->gprs_used | (open->block ? 1 << open->cursor : 0),
		                  bytes);
		if (base == GPR_NONE) { // no instruction with a memory operand uses seven such registers
			writer_set_spilled(writer, 0);
			x86_jump_far(&writer->code, insn->address);
			return;
		}
		writer_set_spilled(writer, writer->state.spilled | 1 << base);
		x86_constant(&writer->code, base, rip_target(insn));
	}
	x86_bytes(&writer->code, bytes, insn->length);
}

static void write_plain(struct translator *translator, const struct open_record *open,
                        const struct planned_insn *planned, size_t captures_begin, size_t probes_begin)
{
	struct writer *writer = translator->writer;
	const struct insn *insn = &planned->insn;
	const struct probe *last = planned->probes_end > probes_begin && open->block
	                                   ? &translator->record.probes[planned->probes_end - 1]
	                                   : NULL;
	uint16_t spilled = writer->state.spilled;
	uint64_t next = insn->address + insn->length;
	if (last && last->kind == PROBE_REPEAT) {
		record_progress(translator, open, insn->address, planned->probes_end);
		writer->state.flags |= STATE_IN_REPEAT;
		writer_mark(writer);
	}
	copy_insn(translator, open, insn);
	if (last && last->kind == PROBE_REPEAT) {
		writer->state.pc = next;
		writer_mark(writer);
	} else if (last && last->kind == PROBE_STACK_JUMP) {
		record_progress(translator, open, next, planned->probes_end - 1);
	} else if (last && last->kind == PROBE_STORE &&
	           capture_is_after(&translator->record.captures[planned->captures_end - 1])) {
		record_progress(translator, open, next, planned->probes_end);
		writer->state.stored_word = last->word;
		writer->state.stored_bytes = last->size;
		writer_mark(writer);
	}
	record_capture(translator, open, captures_begin, planned->captures_end, true);
	record_progress(translator, open, next, planned->probes_end);
	writer_set_spilled(writer, spilled);
}

static int borrow_temporary(struct translator *translator, const struct open_record *open,
                            const struct insn *insn)
{
	int temporary = open->block ? open->temporary : choose_scratch(insn->gprs_used, true);
	writer_set_spilled(translator->writer, translator->writer->state.spilled | 1 << temporary);
	return temporary;
}

static void push_return_address(struct translator *translator, const struct open_record *open,
                                const struct insn *insn)
{
	struct writer *writer = translator->writer;
	uint64_t next = insn->address + insn->length;
	if (open->block && open->block->probes[open->block->probe_count - 1].kind == PROBE_CALL) {
		int temporary = borrow_temporary(translator, open, insn);
		x86_load(&writer->code, temporary, area_slot(AREA_CALL_PATH));
		x86_address(&writer->code, temporary, x86_at(temporary, call_path_key(next)));
		x86_store(&writer->code, area_slot(AREA_CALL_PATH), temporary);
	}
	if (next <= INT32_MAX)
		x86_push_small(&writer->code, (int32_t)next);
	else
		vec_push(&translator->deferred,
		         (struct deferred){
				 DEFERRED_CONSTANT, x86_push_relative(&writer->code), next, NULL, { 0 } });
	translator_expect_return(translator, next);
}

/** `holder` is a register that still has the target, or GPR_NONE. */
static void write_dispatch(struct translator *translator, int holder, bool is_return)
{
	struct writer *writer = translator->writer;
	writer_set_spilled(writer, DISPATCH_REGISTERS);
	if (translator->mode == MODE_SINGLE) {
		x86_jump(&writer->code, CONDITION_ALWAYS, arena_routine(&writer->arena, runtime_lookup_miss));
		return;
	}
	uint32_t call_is_over = 0;
	bool is_quiet = translator->mode == MODE_QUIET;
	bool is_inside = translator->mode == MODE_RECORDING && translator->probes.space->program->function;
	if (is_return && (is_quiet || is_inside)) { // zero if rsp is just above the one on entry
		x86_load(&writer->code, GPR_RCX, area_slot(is_quiet ? AREA_QUIET_SP : AREA_INSIDE_SP));
		x86_not(&writer->code, GPR_RCX);
		x86_address(&writer->code, GPR_RCX,
		            (struct address_form){
				    .base = GPR_RSP, .index = GPR_RCX, .scale = 1, .displacement = 1 - 8 });
		call_is_over = x86_skip_if_rcx_zero(&writer->code);
	}
	if (call_is_over || holder == GPR_NONE)
		x86_load(&writer->code, holder = GPR_RCX, area_slot(AREA_TARGET));
	x86_low_16(&writer->code, GPR_RCX, holder);
	x86_constant(&writer->code, GPR_R11, cache_table_address(translator->cache, translator->mode));
	x86_jump_through(&writer->code,
	                 (struct address_form){ .base = GPR_R11, .index = GPR_RCX, .scale = 8 });
	if (call_is_over) {
		x86_land(&writer->code, call_is_over);
		x86_jump(&writer->code, CONDITION_ALWAYS,
		         arena_routine(&writer->arena,
		                       is_quiet ? runtime_quiet_return : runtime_inside_return));
	}
}

static void write_indirect(struct translator *translator, const struct open_record *open,
                           const struct planned_insn *planned)
{
	struct writer *writer = translator->writer;
	const struct insn *insn = &planned->insn;
	bool is_return = insn->flow == FLOW_RETURN, is_loaded = is_return || insn->target_gpr == GPR_NONE;
	int holder = is_loaded ? borrow_temporary(translator, open, insn) : insn->target_gpr;
	if (is_loaded)
		x86_load(&writer->code, holder, is_return ? x86_at(GPR_RSP, 0) : insn->operands[0].address);
	x86_store(&writer->code, area_slot(AREA_TARGET), holder);
	if (is_return)
		x86_address(&writer->code, GPR_RSP,
		            x86_at(GPR_RSP, (int64_t)sizeof(uint64_t) + insn->return_pop));
	else if (insn->flow == FLOW_INDIRECT_CALL)
		push_return_address(translator, open, insn);
	record_progress(translator, open, 0, planned->probes_end);
	record_commit(translator, open);
	bool still_holds = is_loaded ? DISPATCH_REGISTERS >> holder & 1 && insn->flow != FLOW_INDIRECT_CALL
	                             : holder != GPR_RSP;
	write_dispatch(translator, still_holds ? holder : GPR_NONE, is_return);
}

static void write_count_branch(struct translator *translator, const struct insn *insn)
{
	struct writer *writer = translator->writer;
	x86_bytes(&writer->code, insn->bytes, insn->length);
	uint32_t taken = writer->code.at - 1;
	set_pc(translator, insn->address + insn->length);
	uint32_t not_taken = x86_skip(&writer->code);
	x86_land(&writer->code, taken);
	set_pc(translator, insn->target);
	translator_jump(translator, CONDITION_ALWAYS, insn->target, translator->mode);
	x86_land(&writer->code, not_taken);
}

/** With the record committed and the registers back. Returns true if it may fall through. */
static bool write_direct(struct translator *translator, const struct insn *insn)
{
	static const uint8_t clear_eax[] = { 0xb8, 0, 0, 0, 0 };
	switch (insn->flow) {
	case FLOW_BRANCH:
		translator_jump(translator, insn->condition, insn->target, translator->mode);
		return true;
	case FLOW_COUNT_BRANCH:
		write_count_branch(translator, insn);
		return true;
	case FLOW_TRANSACTION: // one may always abort, and a record could not be committed inside it
		x86_bytes(&translator->writer->code, clear_eax, sizeof(clear_eax));
		set_pc(translator, insn->target);
		translator_jump(translator, CONDITION_ALWAYS, insn->target, translator->mode);
		return false;
	case FLOW_JUMP:
	case FLOW_CALL:
		translator_jump(translator, CONDITION_ALWAYS, insn->target, translator->mode);
		return false;
	default: // the stop that follows a system call or trap brings the thread back
		x86_jump_far(&translator->writer->code, insn->address);
		return false;
	}
}

static bool write_exit(struct translator *translator, const struct open_record *open,
                       const struct planned_insn *planned, bool is_loop)
{
	const struct insn *insn = &planned->insn;
	if (insn->flow == FLOW_RETURN || insn->flow == FLOW_INDIRECT_JUMP ||
	    insn->flow == FLOW_INDIRECT_CALL) {
		write_indirect(translator, open, planned);
		return false;
	}
	if (insn->flow == FLOW_CALL) {
		push_return_address(translator, open, insn);
		record_progress(translator, open, insn->target, planned->probes_end);
	}
	record_commit(translator, open);
	if (is_loop && open->block)
		x86_jump(&translator->writer->code, insn->condition, open->top);
	writer_set_spilled(translator->writer, 0);
	return insn->flow == FLOW_NEXT || (is_loop && open->block) || write_direct(translator, insn);
}

/** False, having written nothing, if the loop cannot be summed up. */
static bool open_summary(struct translator *translator, struct insn_run *run, struct open_record *ret)
{
	const struct program *program = translator->probes.space->program;
	struct record_plan list;
	struct summary *summary =
		translator->record.probe_count && !program->fragments &&
				shortcut_is_on(program->shortcuts, SHORTCUT_SUMMARIES) &&
				flags_are_dead(translator, run)
			? summary_plan(program->decoder, run->insns, run->count, &translator->record, &list)
			: NULL;
	size_t bytes = 0;
	for (size_t at = 0; at < run->count; at++)
		bytes += run->insns[at].insn.length;
	return summary && (*ret = summary_open(translator, summary, &list, run->gprs, bytes)).block;
}

struct side_exit {
	uint32_t displacement_at;
	ph_addr pc;
	size_t finished_probes;
};

/** A loop's one path is laid out straight, and each of its branches jumps aside to end the summary. */
static bool write_loop_path(struct translator *translator, const struct insn *first)
{
	struct writer *writer = translator->writer;
	struct insn_run run;
	struct open_record open;
	struct side_exit exits[MAX_INSNS];
	size_t exit_count = 0, captures = 0, probes = 0;
	if (!gather_loop_path(translator, first, &run) || !open_summary(translator, &run, &open))
		return false;
	for (size_t at = 0; at < run.count; at++) {
		const struct planned_insn *planned = &run.insns[at];
		const struct insn *insn = &planned->insn;
		uint64_t next = run.insns[(at + 1) % run.count].insn.address;
		bool stays_if_taken = insn->target == next;
		record_capture(translator, &open, captures, planned->captures_end, false);
		if (insn->flow == FLOW_NEXT)
			write_plain(translator, &open, planned, captures, probes);
		else if (insn->flow == FLOW_BRANCH)
			exits[exit_count++] = (struct side_exit){
				x86_jump(&writer->code, insn->condition ^ stays_if_taken, 0),
				stays_if_taken ? insn->address + insn->length : insn->target,
				planned->probes_end
			};
		captures = planned->captures_end;
		probes = planned->probes_end;
		if (insn->flow != FLOW_NEXT)
			record_progress(translator, &open, next, probes);
	}
	summary_count(translator, &open, first->address);
	x86_jump(&writer->code, CONDITION_ALWAYS, open.top);
	struct cache_state within = writer->state;
	for (const struct side_exit *exit = exits; exit < exits + exit_count; exit++) {
		x86_patch(&writer->code, exit->displacement_at, x86_here(&writer->code), false);
		writer->state = within;
		summary_end(translator, &open, exit->pc, exit->finished_probes);
		translator_jump(translator, CONDITION_ALWAYS, exit->pc, translator->mode);
	}
	return true;
}

static void write_insns(struct translator *translator, const struct open_record *open,
                        const struct insn_run *run, size_t count)
{
	size_t captures = 0, probes = 0;
	for (const struct planned_insn *planned = run->insns; planned < run->insns + count; planned++) {
		record_capture(translator, open, captures, planned->captures_end, false);
		translator->unrun_slot = planned->unrun_slot;
		if (planned->insn.flow == FLOW_NEXT)
			write_plain(translator, open, planned, captures, probes);
		captures = planned->captures_end;
		probes = planned->probes_end;
	}
}

/** The count goes before the comparison if it can, since the processor fuses that with the branch. */
static uint64_t write_summed_up_loop(struct translator *translator, const struct open_record *open,
                                     const struct insn_run *run)
{
	const struct planned_insn *branch = &run->insns[run->count - 1];
	bool counts_early = run->count > 2 && branch[-1].probes_end == branch[-2].probes_end;
	uint64_t next = branch->insn.address + branch->insn.length;
	write_insns(translator, open, run, run->count - 1 - counts_early);
	summary_count(translator, open, (branch - counts_early)->insn.address);
	if (counts_early)
		write_plain(translator, open, &(struct planned_insn){ .insn = branch[-1].insn }, 0, 0);
	x86_jump(&translator->writer->code, branch->insn.condition, open->top);
	summary_end(translator, open, next, 0);
	return next;
}

/** In place of the record's word that the user's lines ran. False if no marks are left. */
static bool write_marks(struct translator *translator)
{
	struct traced_process *process = translator->cache->process;
	const struct record_plan *record = &translator->record;
	for (const struct probe *probe = record->probes; probe < record->probes + record->probe_count;
	     probe++) {
		bool is_users = false;
		for (size_t at = 0; at < probe->step_count; at++)
			is_users |= probe->step[at].is_users;
		if (!is_users)
			continue;
		if (!process_mark_room(process))
			return false;
		x86_store_byte(&translator->writer->code, area_slot(AREA_MARKS + (int)process->marks.count),
		               1);
		vec_push(&process->marks, (struct marked_steps){ probe->step, probe->step_count });
	}
	return true;
}

/** Takes the accesses that a counter can stand for out of the record. Returns the counter's slot, or 0. */
static int plan_counter(struct translator *translator, struct insn_run *run)
{
	struct record_plan *record = &translator->record;
	size_t counted = 0, passed = 0;
	for (size_t at = 0; at < record->probe_count; at++)
		counted += record->probes[at].is_countable;
	int slot = counted && shortcut_is_on(translator->probes.space->program->shortcuts, SHORTCUT_TALLY) &&
	                           flags_are_dead(translator, run)
	                   ? counters_add(translator->cache->process, record->probes, record->probe_count)
	                   : 0;
	if (!slot)
		return 0;
	size_t kept = 0, at = 0;
	for (struct planned_insn *planned = run->insns; planned < run->insns + run->count; planned++) {
		for (; at < planned->probes_end; at++) {
			struct probe *probe = &record->probes[at];
			passed += probe->is_countable;
			if (probe->is_countable)
				probe->kind = PROBE_OTHER_ACCESS;
			if (probe->is_countable && !probe->is_shadowed)
				continue;
			record->operands[kept] = record->operands[at];
			record->probes[kept++] = *probe;
		}
		planned->probes_end = kept;
		planned->unrun_slot = passed < counted ? counter_slot_of_access(slot, passed) : 0;
	}
	record->probe_count = kept;
	return slot;
}

ph_addr write_block(struct translator *translator, ph_addr pc, const struct insn *first)
{
	struct insn_run run;
	struct open_record open;
	bool may_loop = mode_is_ordinary(translator->mode) && !begins_block(translator, first);
	if (may_loop && write_loop_path(translator, first))
		return 0;
	gather_up_to_loop(translator, first, &run);
	const struct planned_insn *last = &run.insns[run.count - 1];
	bool is_loop = may_loop && last->insn.flow == FLOW_BRANCH && last->insn.target == pc;
	if (is_loop && open_summary(translator, &run, &open))
		return write_summed_up_loop(translator, &open, &run);
	int counter = plan_counter(translator, &run);
	uint32_t cost;
	if (shortcut_is_on(translator->probes.space->program->shortcuts, SHORTCUT_TALLY) &&
	    record_plan_is_only_cost(&translator->record, &cost) && write_marks(translator)) {
		if (cost)
			write_tally(translator, cost, flags_are_dead(translator, &run));
		record_plan_reset(&translator->record);
	}
	open = record_open(translator, run.gprs,
	                   translator->record.probe_count && flags_are_dead(translator, &run), is_loop);
	if (counter) {
		x86_compute_in_memory(&translator->writer->code, X86_ADD, area_slot(counter), 1);
		translator->writer->state.unrun_slot = counter_slot_of_access(counter, 0);
		writer_mark(translator->writer);
	}
	write_insns(translator, &open, &run, run.count);
	if (!write_exit(translator, &open, last, is_loop))
		return 0;
	uint64_t next = last->insn.address + last->insn.length;
	set_pc(translator, next);
	if (last->insn.synchronises && translator->mode != MODE_QUIET)
		write_stamp(translator);
	return next;
}
