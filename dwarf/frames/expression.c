#include "dwarf/frames/expression.h"

#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/frames/location.h"
#include "dwarf/frames/operation.h"
#include "dwarf/frames/registers.h"

enum { STACK_DEPTH = 64, MAX_STEPS = 4096 };

struct machine {
	const struct expression_context *context;
	struct cursor cursor;
	size_t depth;
	uint64_t *stack;
};

bool address_table_entry(struct bytes table, uint64_t index, uint64_t *ret)
{
	if (index >= table.size / sizeof(*ret))
		return false;
	memcpy(ret, table.data + index * sizeof(*ret), sizeof(*ret));
	return true;
}

static bool push(struct machine *machine, uint64_t value)
{
	if (machine->depth == STACK_DEPTH)
		return false;
	machine->stack[machine->depth++] = value;
	return true;
}

static bool pop(struct machine *machine, uint64_t *ret)
{
	if (!machine->depth)
		return false;
	*ret = machine->stack[--machine->depth];
	return true;
}

static bool pick(struct machine *machine, uint64_t index)
{
	return index < machine->depth && push(machine, machine->stack[machine->depth - 1 - index]);
}

/** Moves the top entry down, below the next `count`. */
static bool sink(struct machine *machine, size_t count)
{
	if (machine->depth <= count)
		return false;
	uint64_t *lowest = &machine->stack[machine->depth - 1 - count];
	uint64_t top = lowest[count];
	memmove(lowest + 1, lowest, count * sizeof(top));
	*lowest = top;
	return true;
}

static bool jump(struct machine *machine, uint64_t distance)
{
	machine->cursor = cursor_at(machine->cursor.bytes, machine->cursor.at + distance);
	return !machine->cursor.failed;
}

static bool dereference(struct machine *machine, uint64_t size)
{
	ph_addr address;
	uint64_t value = 0;
	return size <= sizeof(value) && pop(machine, &address) &&
	       frame_memory(machine->context->frame, address, &value, size) && push(machine, value);
}

static bool compare(struct machine *machine, uint8_t code, int64_t a, int64_t b)
{
	switch (code) {
	case DW_OP_eq:
		return push(machine, a == b);
	case DW_OP_ne:
		return push(machine, a != b);
	case DW_OP_lt:
		return push(machine, a < b);
	case DW_OP_le:
		return push(machine, a <= b);
	case DW_OP_gt:
		return push(machine, a > b);
	case DW_OP_ge:
		return push(machine, a >= b);
	default:
		return false;
	}
}

static bool run_binary(struct machine *machine, uint8_t code, uint64_t a, uint64_t b)
{
	switch (code) {
	case DW_OP_plus:
		return push(machine, a + b);
	case DW_OP_minus:
		return push(machine, a - b);
	case DW_OP_mul:
		return push(machine, a * b);
	case DW_OP_div: // the lowest number divided by -1 would trap
		return b && push(machine, b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b));
	case DW_OP_mod:
		return b && push(machine, a % b);
	case DW_OP_and:
		return push(machine, a & b);
	case DW_OP_or:
		return push(machine, a | b);
	case DW_OP_xor:
		return push(machine, a ^ b);
	case DW_OP_shl:
		return push(machine, b < 64 ? a << b : 0);
	case DW_OP_shr:
		return push(machine, b < 64 ? a >> b : 0);
	case DW_OP_shra:
		return push(machine, (int64_t)a >> (b < 64 ? b : 63));
	default:
		return compare(machine, code, (int64_t)a, (int64_t)b);
	}
}

/** The operations that consume the top of the stack. */
static bool run_on_top(struct machine *machine, const struct dwarf_op *operation, uint64_t top)
{
	uint64_t below;
	switch (operation->code) {
	case DW_OP_drop:
		return true;
	case DW_OP_abs:
		return push(machine, (int64_t)top < 0 ? -top : top);
	case DW_OP_neg:
		return push(machine, -top);
	case DW_OP_not:
		return push(machine, ~top);
	case DW_OP_plus_uconst:
		return push(machine, top + operation->first);
	case DW_OP_bra:
		return !top || jump(machine, operation->first);
	case DW_OP_form_tls_address:
		return machine->context->frame->tls_block &&
		       push(machine, machine->context->frame->tls_block + top);
	default:
		return pop(machine, &below) && run_binary(machine, operation->code, below, top);
	}
}

static bool run(struct machine *machine, const struct dwarf_op *operation)
{
	const struct expression_context *context = machine->context;
	uint64_t value;
	switch (operation->code) {
	case DW_OP_constu:
		return push(machine, operation->first);
	case DW_OP_constx:
		return address_table_entry(context->address_table, operation->first, &value) &&
		       push(machine, value);
	case DW_OP_addr:
		return push(machine, operation->first + context->frame->bias);
	case DW_OP_addrx:
		return address_table_entry(context->address_table, operation->first, &value) &&
		       push(machine, value + context->frame->bias);
	case DW_OP_bregx:
		return frame_register(context->frame, operation->first, &value) &&
		       push(machine, value + operation->second);
	case DW_OP_fbreg:
		return location_frame_base(context, &value) && push(machine, value + operation->first);
	case DW_OP_call_frame_cfa:
		return context->module && frame_cfa(context->module, context->frame, &value) &&
		       push(machine, value);
	case DW_OP_push_object_address:
		return context->object_address && push(machine, context->object_address);
	case DW_OP_deref:
		return dereference(machine, sizeof(value));
	case DW_OP_deref_size:
		return dereference(machine, operation->first);
	case DW_OP_dup:
		return pick(machine, 0);
	case DW_OP_over:
		return pick(machine, 1);
	case DW_OP_pick:
		return pick(machine, operation->first);
	case DW_OP_swap:
		return sink(machine, 1);
	case DW_OP_rot:
		return sink(machine, 2);
	case DW_OP_skip:
		return jump(machine, operation->first);
	case DW_OP_nop:
		return true;
	default:
		return pop(machine, &value) && run_on_top(machine, operation, value);
	}
}

bool expression_evaluate(struct bytes expression, const struct expression_context *context, uint64_t *ret)
{
	uint64_t stack[STACK_DEPTH];
	struct machine machine = { .context = context, .cursor = cursor_at(expression, 0), .stack = stack };
	if (context->initial_value)
		push(&machine, *context->initial_value);
	struct dwarf_op operation;
	for (int steps = 0;
	     operation_next(&machine.cursor, &operation) && operation.code != DW_OP_stack_value; steps++)
		if (steps == MAX_STEPS || !run(&machine, &operation))
			return false;
	return !machine.cursor.failed && pop(&machine, ret);
}

bool expression_is_supported(struct bytes expression)
{
	struct cursor cursor = cursor_at(expression, 0);
	for (struct dwarf_op operation; operation_next(&cursor, &operation);)
		if (operation.code == DW_OP_implicit_pointer || operation.code >= DW_OP_entry_value)
			return false;
	return !cursor.failed;
}
