// Under -function, a thread records everything only from a call that the function makes until that returns.
// The function's own code has all its probes in any mode, so it may be inlined.
#include "tracer/translate/translator.h"

/** A jump through a register with no frame may be a switch; taking it for a call does no harm. */
static bool is_tail_call(const struct probe_context *probes, const struct insn *insn)
{
	const struct placed_image *placed = &probes->code.placed;
	int base = GPR_RSP;
	int64_t offset = sizeof(uint64_t);
	if (insn->flow == FLOW_JUMP || insn->flow == FLOW_BRANCH)
		return !function_holds(probes->plan->function, insn->target - placed->bias);
	if (insn->flow != FLOW_INDIRECT_JUMP)
		return false;
	module_cfa_rule(placed->image->module, insn->address - placed->bias, &base, &offset);
	return base == GPR_RSP && offset == sizeof(uint64_t);
}

static bool calls_from_function(const struct translator *translator, const struct insn *insn)
{
	const struct probe_context *probes = &translator->probes;
	const struct placed_image *placed = &probes->code.placed;
	return translator->mode != MODE_RECORDING && probes->plan && probes->plan->holds_function &&
	       (insn_is_call(insn) || is_tail_call(probes, insn)) &&
	       code_point_resolve(
		       code_point_at(placed->image, insn->address + insn->length - 1 - placed->bias))
	               ->in_function;
}

/** After a longjmp, an exception or a switch of coroutines, a return says nothing about that call. */
static bool loses_call(const struct translator *translator, const struct insn *insn)
{
	return translator->mode != MODE_OUTSIDE && insn->stack_change == STACK_LOADED &&
	       !translator->probes.plan && !translator->probes.code.placed.image->is_loader;
}

bool is_function_edge(struct translator *translator, const struct insn *insn)
{
	return translator->probes.space->program->function && translator->mode != MODE_QUIET &&
	       (calls_from_function(translator, insn) || loses_call(translator, insn));
}

static void write_entering(struct translator *translator, const struct insn *call)
{
	struct writer *writer = translator->writer;
	writer_set_spilled(writer, 1 << GPR_RCX);
	x86_load(&writer->code, GPR_RCX, area_slot(AREA_INSIDE_SP));
	uint32_t is_outside = x86_skip_if_rcx_zero(&writer->code), is_inside = x86_skip(&writer->code);
	x86_land(&writer->code, is_outside);
	x86_address(&writer->code, GPR_RCX,
	            x86_at(GPR_RSP, insn_is_call(call) ? -(int64_t)sizeof(uint64_t) : 0));
	x86_store(&writer->code, area_slot(AREA_INSIDE_SP), GPR_RCX);
	x86_land(&writer->code, is_inside);
	writer_set_spilled(writer, 0);
	if (insn_is_call(call))
		translator_expect_return(translator, call->address + call->length);
	if (translator->mode == MODE_OUTSIDE)
		translator->mode = MODE_RECORDING;
}

void write_function_edge(struct translator *translator, const struct insn *first)
{
	if (!is_function_edge(translator, first))
		return;
	if (calls_from_function(translator, first))
		write_entering(translator, first);
	else
		x86_store_small(&translator->writer->code, area_slot(AREA_INSIDE_SP), (int32_t)ALWAYS_INSIDE);
}
