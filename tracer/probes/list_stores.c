#include "tracer/probes/list_stores.h"

enum { MAX_STORED_BYTES = 32 };
enum { REX = 0x40, REX_MASK = 0xf0, REX_R = 4, MOV_REGISTER = 0x89, MOV_CONSTANT = 0xc7 };

static bool has_rex(const struct insn *insn)
{
	return (insn->bytes[0] & REX_MASK) == REX;
}

/** mov, add, sub, inc or dec. */
static bool is_integer_store(const struct insn *insn)
{
	static const uint8_t opcodes[] = { MOV_REGISTER, MOV_CONSTANT, 0x01, 0x29, 0x81, 0x83, 0xff };
	return memchr(opcodes, insn->bytes[has_rex(insn)], sizeof(opcodes));
}

bool store_source(const struct insn *insn, struct address_form *ret)
{
	const uint8_t *opcode = insn->bytes + has_rex(insn);
	int32_t constant;
	*ret = (struct address_form){ .base = GPR_NONE, .index = GPR_NONE, .scale = 1 };
	if (*opcode == MOV_REGISTER)
		ret->base = (int8_t)((opcode[1] >> 3 & 7) | (has_rex(insn) && insn->bytes[0] & REX_R) << 3);
	if (*opcode == MOV_CONSTANT) {
		memcpy(&constant, insn->bytes + insn->length - sizeof(constant), sizeof(constant));
		ret->displacement = constant;
	}
	return *opcode == MOV_REGISTER || *opcode == MOV_CONSTANT;
}

/** One integer, or several pointers that the compiler has put in a vector register. */
static bool is_candidate(const struct insn *insn)
{
	const struct mem_operand *operand = &insn->operands[0];
	if (insn->operand_count != 1 || insn->flow != FLOW_NEXT || insn->synchronises ||
	    !(operand->direction & DIRECTION_WRITE) || operand->shape != SHAPE_PLAIN ||
	    operand->address.segment != SEGMENT_NONE || operand->address.index != GPR_NONE)
		return false;
	return is_integer_store(insn) || operand->size == MAX_STORED_BYTES / 2 ||
	       operand->size == MAX_STORED_BYTES;
}

static bool is_in_frame(const struct placed_image *placed, const struct insn *insn)
{
	int8_t base = insn->operands[0].address.base;
	int frame_base = GPR_RSP;
	int64_t offset;
	if (base == GPR_RBP && placed->image->module)
		module_cfa_rule(placed->image->module, insn->address - placed->bias, &frame_base, &offset);
	return base == frame_base;
}

bool store_may_shape_list(struct probe_context *context, const struct insn *insn)
{
	const struct function_plan *plan = context->plan;
	const struct placed_image *placed = &context->code.placed;
	const struct address_form *form = &insn->operands[0].address;
	if (placed->image->is_loader || !is_candidate(insn) ||
	    !selection_may_want_heap(&context->space->program->selection))
		return false;
	bool in_frame = is_in_frame(placed, insn);
	if (plan && plan->handles_holders && !in_frame && is_integer_store(insn))
		return true;
	if (insn->operands[0].size < sizeof(uint64_t))
		return false;
	if (plan && ((plan->handles_nodes && !in_frame && form->base != GPR_NONE) ||
	             (plan->inlines_sequences && is_integer_store(insn) && form->displacement)))
		return true;
	// A container's header is in the frame only where its functions are inlined.
	const struct code_point *point =
		code_point_resolve(code_point_at(placed->image, insn->address - placed->bias));
	return point->stores_links && (!in_frame || point->is_users);
}

bool access_may_shape_list(const struct probe_context *context, const struct insn *insn,
                           const struct mem_operand *operand)
{
	const struct function_plan *plan = context->plan;
	const struct placed_image *placed = &context->code.placed;
	if (!plan)
		return false;
	const struct library_operation *operation =
		code_point_resolve(code_point_at(placed->image, insn->address - placed->bias))->operation;
	if (operation)
		return operation->action != ACTION_NONE ||
		       (operand->direction & DIRECTION_WRITE && !operation_overrides(operation));
	return plan->handles_holders || (operand->direction & DIRECTION_WRITE &&
	                                 (plan->inlines_sequences || plan->function->in_system_header ||
	                                  placed->image->calls_realloc));
}
