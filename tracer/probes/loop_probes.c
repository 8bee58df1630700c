// The probes that -loops adds: every basic block has a cost, and every access that two iterations could
// share is recorded, whether or not it belongs to an object.
#include "tracer/probes/probe.h"
#include "tracer/program/loop_map.h"

struct loop_step *probe_context_step(struct probe_context *context, const struct insn *insn)
{
	struct loop_map *map = context->plan && !probe_context_is_idle(context)
	                               ? loop_map_of(context->space, &context->code, context->plan->function)
	                               : NULL;
	return map ? loop_map_step_at(map, insn->address - context->code.placed.bias) : NULL;
}

static void capture_frame(struct record_plan *record, struct probe *probe, const struct loop_step *step)
{
	int base = GPR_NONE;
	int64_t offset = 0;
	if (!module_cfa_rule(step->map->image->module, loop_step_code(step)->insn.address, &base, &offset))
		base = GPR_RBP, offset = 0; // as in loop_map_frame_offset
	probe->addend = offset;
	probe->has_frame_pointer = base != GPR_RSP;
	record_plan_capture(record, GPR_RSP);
	if (probe->has_frame_pointer)
		record_plan_capture(record, base);
}

static struct probe *current_basic_block(struct record_plan *record)
{
	for (struct probe *probe = record->probes + record->probe_count;
	     probe-- > record->probes && probe->kind != PROBE_EXIT && probe->kind != PROBE_CALL_MARK;)
		if (probe->kind == PROBE_BASIC_BLOCK || probe->kind == PROBE_MARK)
			return probe;
	return NULL;
}

static bool is_near_loops(const struct loop_step *step)
{
	return step && (step->map->routine.loops.count || step->map->sources.count);
}

/** Wherever a thread can come to a function with loops from one without, and before it unwinds. */
static bool needs_tally(const struct insn *insn, const struct loop_step *step)
{
	if (!is_near_loops(step))
		return insn->flow == FLOW_SYSCALL || (!step && insn->stack_change == STACK_LOADED);
	const struct routine *routine = &step->map->routine;
	enum flow before = loop_step_index(step) ? loop_step_code(step - 1)->insn.flow : FLOW_NEXT;
	return before == FLOW_CALL || before == FLOW_INDIRECT_CALL ||
	       loop_step_index(step) == routine->blocks.items[routine->entry].first;
}

void record_plan_add_basic_block(struct record_plan *record, struct probe_context *context,
                                 const struct insn *insn, struct loop_step *step)
{
	if (step && step->call_mark) {
		record_plan_probe(record, PROBE_CALL_MARK)->step = step;
		record_plan_capture_tally(record);
		record_plan_capture(record, GPR_RSP);
	}
	struct probe *basic_block = current_basic_block(record);
	bool is_marked = step && step->is_marked, has_tally = needs_tally(insn, step);
	if (!basic_block)
		address_space_find_thread_blocks(context->space, &context->code.placed);
	if (is_marked || has_tally || !basic_block ||
	    (basic_block->step ? basic_block->step + basic_block->step_count : NULL) != step) {
		basic_block = record_plan_probe(record, is_marked ? PROBE_MARK : PROBE_BASIC_BLOCK);
		basic_block->step = step;
		if ((basic_block->has_tally = has_tally))
			record_plan_capture_tally(record);
		if (is_marked && !step->knows_frame)
			capture_frame(record, basic_block, step);
	}
	struct effect effect;
	if (step)
		effect = loop_step_code(step)->effect;
	else
		decoder_effect(context->space->program->decoder, insn, &effect);
	basic_block->size += context->code.placed.image->is_loader ? 0 : effect.cycles;
	basic_block->step_count += step != NULL;
}

void record_plan_add_departure(struct record_plan *record, const struct probe_context *context,
                               const struct insn *insn, struct loop_step *step)
{
	if (step && step->may_exit)
		record_plan_probe(record, PROBE_EXIT)->step = step;
	if (step && step->notice)
		record_plan_probe(record, PROBE_NOTICE)->step = step;
	if (insn->flow == FLOW_SYSCALL && !context->code.placed.image->is_loader) {
		record_plan_probe(record, PROBE_SYSTEM_CALL);
		record_plan_capture(record, GPR_RAX);
	}
}

bool record_plan_is_only_cost(const struct record_plan *record, uint32_t *ret)
{
	*ret = 0;
	for (const struct probe *probe = record->probes; probe < record->probes + record->probe_count;
	     probe++) {
		if (probe->kind != PROBE_BASIC_BLOCK || probe->has_tally || is_near_loops(probe->step))
			return false;
		*ret += probe->size;
	}
	return true;
}

static bool is_read_only(const struct placed_image *placed, ph_addr address)
{
	const struct module_info *info = placed->image->module ? module_info(placed->image->module) : NULL;
	address -= placed->bias;
	for (size_t at = 0; info && at < info->segment_count; at++)
		if (address - info->segments[at].address < info->segments[at].size)
			return !info->segments[at].writable ||
			       (address >= info->relro.begin && address < info->relro.end);
	return false;
}

bool operand_may_be_errno(const struct probe_context *context, const struct mem_operand *operand,
                          const struct loop_step *step)
{
	const struct image *image = context->code.placed.image;
	if (operand->size != sizeof(int))
		return false;
	if (step)
		return step->map->uses_errno && !step->is_in_frame && !operand->address.rip_relative;
	return (image->is_runtime || image->has_c_library) && operand->address.segment == SEGMENT_FS &&
	       operand->direction == DIRECTION_WRITE;
}

bool operand_is_shadowed(const struct probe_context *context, const struct insn *insn,
                         const struct mem_operand *operand, const struct loop_step *step)
{
	const struct address_form *form = &operand->address;
	bool is_constant = form->base == GPR_NONE && form->index == GPR_NONE && operand->shape == SHAPE_PLAIN;
	if (context->code.placed.image->is_loader || form->segment == SEGMENT_GS)
		return false;
	if (form->segment == SEGMENT_FS) // thread-locals lie below the thread pointer
		return !(is_constant && form->displacement >= 0) &&
		       (!context->code.placed.image->is_runtime ||
		        operand_may_be_errno(context, operand, step));
	if (is_constant &&
	    (insn->flow == FLOW_INDIRECT_JUMP || is_read_only(&context->code.placed, form->displacement)))
		return false;
	return step ? step->is_shadowed : form->base != GPR_RSP;
}
