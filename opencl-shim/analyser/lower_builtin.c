// The results of OpenCL's integer functions, and of those float functions that every device rounds alike.
#include "opencl-shim/analyser/lowering.h"

enum { SPARE_BITS = 2, FAST_BITS = 24 };

struct call {
	struct lowering *lowering;
	const struct builtin *builtin;
	LLVMValueRef value;
	unsigned lane, width;
	bool is_signed;
};

struct builtin builtin_of(LLVMValueRef call)
{
	struct builtin builtin = { 0 };
	LLVMValueRef callee = LLVMIsACallInst(call) ? LLVMGetCalledValue(call) : NULL;
	if (!callee || !LLVMIsAFunction(callee) || !LLVMIsDeclaration(callee))
		return builtin;
	size_t length;
	const char *name = LLVMGetValueName2(callee, &length);
	if ((builtin.is_mangled = starts_with(name, "_Z"))) {
		char *rest;
		length = strtoul(name + 2, &rest, 10);
		length = strnlen(name = rest, length);
		const char *type = name + length;
		type = starts_with(type, "Dv") ? strchrnul(type, '_') : type;
		type += *type == '_';
		builtin.is_signed = *type && strchr("acsil", *type);
		builtin.is_float = *type && strchr("fdD", *type);
	}
	memcpy(builtin.name, name, ph_min(length, sizeof(builtin.name) - 1));
	return builtin;
}

bool name_is(const struct builtin *builtin, const char *name)
{
	return strcmp(builtin->name, name) == 0;
}

static uint32_t operand(const struct call *call, unsigned index)
{
	return lower_operand(call->lowering, call->value, index, call->lane);
}

static uint32_t apply(const struct call *call, enum op op, uint32_t left, uint32_t right)
{
	return make_binary(call->lowering, op, call->is_signed, left, right);
}

static uint32_t apply_with(const struct call *call, enum op op, uint32_t left, uint64_t right)
{
	return make_with(call->lowering, op, call->is_signed, left, right);
}

static uint32_t extreme(const struct call *call, bool is_greater, uint32_t left, uint32_t right)
{
	if (call->builtin->is_float)
		return apply(call, is_greater ? OP_FLOAT_MAX : OP_FLOAT_MIN, left, right);
	return make_select(call->lowering, apply(call, OP_LESS, left, right), is_greater ? right : left,
	                   is_greater ? left : right);
}

/** With room for a sum, as a signed number. */
static uint32_t widened(const struct call *call, uint32_t node)
{
	return make_resize(call->lowering, node, width_of(call->lowering, node) + SPARE_BITS,
	                   call->is_signed);
}

static uint32_t saturate(struct lowering *lowering, uint32_t signed_node, unsigned width, bool is_signed)
{
	unsigned room = ph_max(width_of(lowering, signed_node), width + SPARE_BITS);
	uint64_t most = UINT64_MAX >> (64 - width + is_signed);
	uint32_t value = make_resize(lowering, signed_node, room, true),
		 high = make_resize(lowering, make_constant(lowering, width, most), room, false),
		 low = make_resize(lowering, make_constant(lowering, width, is_signed ? most + 1 : 0), room,
	                           true);
	value = make_select(lowering, make_binary(lowering, OP_LESS, true, value, low), low, value);
	value = make_select(lowering, make_binary(lowering, OP_LESS, true, high, value), high, value);
	return make_resize(lowering, value, width, is_signed);
}

static uint32_t lower_extreme(const struct call *call, int is_greater)
{
	return extreme(call, is_greater, operand(call, 0), operand(call, 1));
}

static uint32_t lower_clamp(const struct call *call, int unused)
{
	(void)unused;
	return extreme(call, false, lower_extreme(call, true), operand(call, 2));
}

static uint32_t lower_distance(const struct call *call, int has_second)
{
	uint32_t left = operand(call, 0),
		 right = has_second ? operand(call, 1) : make_constant(call->lowering, call->width, 0);
	return make_select(call->lowering, apply(call, OP_LESS, left, right),
	                   apply(call, OP_SUBTRACT, right, left), apply(call, OP_SUBTRACT, left, right));
}

static uint32_t with_addend(const struct call *call, uint32_t product)
{
	return LLVMGetNumArgOperands(call->value) > 2 ? apply(call, OP_ADD, product, operand(call, 2))
	                                              : product;
}

/** Beyond 24 bits the result is the device's own. */
static uint32_t lower_fast_product(const struct call *call, int unused)
{
	(void)unused;
	struct lowering *lowering = call->lowering;
	uint32_t product = apply(call, OP_MULTIPLY, operand(call, 0), operand(call, 1));
	for (unsigned at = 0; at < 2; at++) {
		uint32_t biased =
			apply_with(call, OP_ADD, operand(call, at), call->is_signed << (FAST_BITS - 1));
		product = make_select(lowering, make_with(lowering, OP_LESS, false, biased, 1 << FAST_BITS),
		                      product, make_unknown(lowering, call->width, DOUBT_DEVICE));
	}
	return with_addend(call, product);
}

static uint32_t lower_high_product(const struct call *call, int unused)
{
	(void)unused;
	return with_addend(call, apply(call, OP_MULTIPLY_HIGH, operand(call, 0), operand(call, 1)));
}

static uint32_t lower_mean(const struct call *call, int rounds_up)
{
	uint32_t sum = apply(call, OP_ADD, widened(call, operand(call, 0)), widened(call, operand(call, 1)));
	return make_resize(call->lowering,
	                   apply_with(call, OP_SHIFT_RIGHT, apply_with(call, OP_ADD, sum, rounds_up), 1),
	                   call->width, false);
}

static uint32_t lower_saturating(const struct call *call, int op)
{
	uint32_t result = apply(call, op, widened(call, operand(call, 0)), widened(call, operand(call, 1)));
	return saturate(call->lowering, result, call->width, call->is_signed);
}

static uint32_t lower_saturating_product(const struct call *call, int unused)
{
	(void)unused;
	if (call->width > 32)
		return make_unknown(call->lowering, call->width, DOUBT_CODE);
	uint32_t parts[3];
	for (unsigned at = 0; at < ARRAY_LENGTH(parts); at++)
		parts[at] = make_resize(call->lowering, operand(call, at), 2 * call->width + SPARE_BITS,
		                        call->is_signed);
	return saturate(call->lowering,
	                apply(call, OP_ADD, apply(call, OP_MULTIPLY, parts[0], parts[1]), parts[2]),
	                call->width, call->is_signed);
}

static uint32_t lower_rotation(const struct call *call, int unused)
{
	(void)unused;
	uint32_t left = apply_with(call, OP_AND, operand(call, 1), call->width - 1),
		 right = apply_with(call, OP_AND, apply_with(call, OP_MULTIPLY, left, -1), call->width - 1);
	return apply(call, OP_OR, apply(call, OP_SHIFT_LEFT, operand(call, 0), left),
	             make_binary(call->lowering, OP_SHIFT_RIGHT, false, operand(call, 0), right));
}

static uint32_t lower_upsample(const struct call *call, int unused)
{
	(void)unused;
	uint32_t high = make_resize(call->lowering, operand(call, 0), call->width, call->is_signed);
	return apply(call, OP_ADD, apply_with(call, OP_SHIFT_LEFT, high, call->width / 2),
	             make_resize(call->lowering, operand(call, 1), call->width, false));
}

static uint32_t lower_select(const struct call *call, int unused)
{
	(void)unused;
	bool is_vector = lane_count(LLVMTypeOf(call->value)) > 1; // then the sign decides
	return make_select(
		call->lowering,
		make_with(call->lowering, is_vector ? OP_LESS : OP_EQUAL, true, operand(call, 2), 0),
		operand(call, is_vector), operand(call, !is_vector));
}

static uint32_t lower_bit_select(const struct call *call, int unused)
{
	(void)unused;
	uint32_t differing = apply(call, OP_XOR, operand(call, 0), operand(call, 1));
	return apply(call, OP_XOR, operand(call, 0), apply(call, OP_AND, differing, operand(call, 2)));
}

static uint32_t lower_sign_test(const struct call *call, int op)
{
	struct lowering *lowering = call->lowering;
	uint32_t result = make_constant(lowering, 1, op == OP_AND);
	for (unsigned at = 0; at < lane_count(LLVMTypeOf(LLVMGetOperand(call->value, 0))); at++)
		result = apply(
			call, op, result,
			make_with(lowering, OP_LESS, true, lower_operand(lowering, call->value, 0, at), 0));
	return make_resize(lowering, result, call->width, false);
}

static uint32_t lower_plain(const struct call *call, int op)
{
	struct node node = { op, call->width, .in = { NO_INDEX, NO_INDEX, NO_INDEX } };
	for (unsigned at = 0; at < ph_min(LLVMGetNumArgOperands(call->value), ARRAY_LENGTH(node.in)); at++)
		node.in[at] = operand(call, at);
	return make_node(call->lowering, node);
}

static uint32_t lower_rounding(const struct call *call, int rounding)
{
	uint32_t in = operand(call, 0);
	return make_unary(call->lowering, OP_FLOAT_ROUND, width_of(call->lowering, in), in, rounding);
}

static uint32_t lower_magnitude(const struct call *call, int unused)
{
	(void)unused;
	return apply_with(call, OP_AND, operand(call, 0), UINT64_MAX >> (65 - call->width));
}

static uint32_t lower_conversion(const struct call *call)
{
	const char *type = call->builtin->name + strlen("convert_"), *mode = strstr(type, "_rt");
	bool to_float = strchr("fdh", *type), to_signed = *type != 'u';
	struct lowering *lowering = call->lowering;
	if (to_float && mode && mode[3] != 'e')
		return make_unknown(lowering, call->width, DOUBT_CODE);
	if (to_float)
		return make_float_cast(lowering,
		                       call->builtin->is_float ? OP_FLOAT_RESIZE : OP_FLOAT_FROM_INTEGER,
		                       call->width, call->is_signed, operand(call, 0));
	if (call->builtin->is_float) {
		int rounding = !mode || mode[3] == 'z' ? FLOAT_TO_ZERO
		               : mode[3] == 'e'        ? FLOAT_TO_EVEN
		               : mode[3] == 'p'        ? FLOAT_UP
		                                       : FLOAT_DOWN;
		return make_float_cast(lowering, OP_FLOAT_TO_INTEGER, call->width, to_signed,
		                       lower_rounding(call, rounding));
	}
	return strstr(type, "_sat")
	               ? saturate(lowering, widened(call, operand(call, 0)), call->width, to_signed)
	               : make_resize(lowering, operand(call, 0), call->width, call->is_signed);
}

static const struct {
	const char *name;
	uint32_t (*lower)(const struct call *call, int detail);
	unsigned operands;
	int detail;
} functions[] = {
	{ "min", lower_extreme, 2, false },
	{ "max", lower_extreme, 2, true },
	{ "fmin", lower_extreme, 2, false },
	{ "fmax", lower_extreme, 2, true },
	{ "clamp", lower_clamp, 3, 0 },
	{ "abs", lower_distance, 1, false },
	{ "abs_diff", lower_distance, 2, true },
	{ "mul24", lower_fast_product, 2, 0 },
	{ "mad24", lower_fast_product, 3, 0 },
	{ "mul_hi", lower_high_product, 2, 0 },
	{ "mad_hi", lower_high_product, 3, 0 },
	{ "hadd", lower_mean, 2, false },
	{ "rhadd", lower_mean, 2, true },
	{ "add_sat", lower_saturating, 2, OP_ADD },
	{ "sub_sat", lower_saturating, 2, OP_SUBTRACT },
	{ "mad_sat", lower_saturating_product, 3, 0 },
	{ "rotate", lower_rotation, 2, 0 },
	{ "upsample", lower_upsample, 2, 0 },
	{ "select", lower_select, 3, 0 },
	{ "bitselect", lower_bit_select, 3, 0 },
	{ "any", lower_sign_test, 1, OP_OR },
	{ "all", lower_sign_test, 1, OP_AND },
	{ "clz", lower_plain, 1, OP_LEADING_ZEROS },
	{ "ctz", lower_plain, 1, OP_TRAILING_ZEROS },
	{ "popcount", lower_plain, 1, OP_COUNT_ONES },
	{ "sqrt", lower_plain, 1, OP_FLOAT_ROOT },
	{ "fma", lower_plain, 3, OP_FLOAT_MULTIPLY_ADD },
	{ "floor", lower_rounding, 1, FLOAT_DOWN },
	{ "ceil", lower_rounding, 1, FLOAT_UP },
	{ "trunc", lower_rounding, 1, FLOAT_TO_ZERO },
	{ "rint", lower_rounding, 1, FLOAT_TO_EVEN },
	{ "round", lower_rounding, 1, FLOAT_AWAY },
	{ "fabs", lower_magnitude, 1, 0 },
};

/** Why the result of any other function is not known. */
static unsigned doubts_about(const struct call *call)
{
	if (!call->builtin->is_mangled)
		return DOUBT_CODE;
	for (unsigned at = 0; at < LLVMGetNumArgOperands(call->value); at++)
		if (!lane_width(LLVMTypeOf(LLVMGetOperand(call->value, at))))
			return DOUBT_DATA;
	return strstr(call->builtin->name, "group_") ? DOUBT_DATA : DOUBT_DEVICE;
}

uint32_t lower_call(struct lowering *lowering, LLVMValueRef value, unsigned lane)
{
	struct builtin builtin = builtin_of(value);
	struct call call = {
		lowering, &builtin, value, lane, lane_width(LLVMTypeOf(value)), builtin.is_signed
	};
	uint32_t id = builtin.is_mangled ? lower_work_item(lowering, value, &builtin) : NO_INDEX;
	if (id != NO_INDEX)
		return make_resize(lowering, id, call.width, false);
	if (starts_with(builtin.name, "llvm.fmuladd."))
		return lower_plain(&call, OP_FLOAT_MULTIPLY_ADD);
	if (starts_with(builtin.name, "llvm.expect."))
		return operand(&call, 0);
	if (builtin.is_mangled && starts_with(builtin.name, "convert_"))
		return lower_conversion(&call);
	for (size_t at = 0; builtin.is_mangled && at < ARRAY_LENGTH(functions); at++)
		if (name_is(&builtin, functions[at].name) &&
		    LLVMGetNumArgOperands(value) == functions[at].operands)
			return functions[at].lower(&call, functions[at].detail);
	return make_unknown(lowering, call.width, doubts_about(&call));
}
