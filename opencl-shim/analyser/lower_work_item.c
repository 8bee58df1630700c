// The work-item functions.
#include "opencl-shim/analyser/lowering.h"

static const struct {
	const char *name;
	enum work_item_function function;
	unsigned uses;
} functions[] = {
	{ "get_work_dim", WORK_DIM, 0 },
	{ "get_global_size", GLOBAL_SIZE, USES_GLOBAL_SIZE },
	{ "get_global_id", GLOBAL_ID, 0 },
	{ "get_global_offset", GLOBAL_OFFSET, USES_GLOBAL_OFFSET },
	{ "get_local_size", LOCAL_SIZE, USES_LOCAL_SHAPE },
	{ "get_enqueued_local_size", ENQUEUED_LOCAL_SIZE, USES_LOCAL_SHAPE },
	{ "get_local_id", LOCAL_ID, USES_LOCAL_SHAPE },
	{ "get_num_groups", NUM_GROUPS, USES_NUM_GROUPS },
	{ "get_group_id", GROUP_ID, USES_GROUP_ID },
	{ "get_sub_group_id", SUB_GROUP_INDEX, USES_LOCAL_SHAPE },
	{ "get_sub_group_local_id", SUB_GROUP_INDEX, USES_LOCAL_SHAPE },
	{ "get_sub_group_size", SUB_GROUP_COUNT, USES_LOCAL_SHAPE },
	{ "get_max_sub_group_size", SUB_GROUP_COUNT, USES_LOCAL_SHAPE },
	{ "get_num_sub_groups", SUB_GROUP_COUNT, USES_LOCAL_SHAPE },
	{ "get_enqueued_num_sub_groups", SUB_GROUP_COUNT, USES_LOCAL_SHAPE },
};

static uint32_t ask(struct lowering *lowering, enum work_item_function function, unsigned dimension)
{
	return make_unary(lowering, OP_WORK_ITEM, OFFSET_WIDTH,
	                  make_constant(lowering, BASE_WIDTH, dimension), function);
}

static uint32_t linear_id(struct lowering *lowering, bool is_global)
{
	uint32_t sum = make_constant(lowering, OFFSET_WIDTH, 0);
	for (unsigned at = DIMENSIONS; at--;) {
		uint32_t id =
			is_global ? make_binary(lowering, OP_SUBTRACT, false, ask(lowering, GLOBAL_ID, at),
		                                ask(lowering, GLOBAL_OFFSET, at))
				  : ask(lowering, LOCAL_ID, at);
		sum = make_binary(lowering, OP_MULTIPLY, false, sum,
		                  ask(lowering, is_global ? GLOBAL_SIZE : LOCAL_SIZE, at));
		sum = make_binary(lowering, OP_ADD, false, sum, id);
	}
	return sum;
}

uint32_t lower_work_item(struct lowering *lowering, LLVMValueRef call, const struct builtin *builtin)
{
	if (name_is(builtin, "get_global_linear_id") || name_is(builtin, "get_local_linear_id"))
		return linear_id(lowering, starts_with(builtin->name, "get_global"));
	for (size_t at = 0; at < ARRAY_LENGTH(functions); at++)
		if (name_is(builtin, functions[at].name))
			return LLVMGetNumArgOperands(call) ? make_unary(lowering, OP_WORK_ITEM, OFFSET_WIDTH,
			                                                lower_operand(lowering, call, 0, 0),
			                                                functions[at].function)
			                                   : ask(lowering, functions[at].function, 0);
	return NO_INDEX;
}

void note_geometry_use(struct lowering *lowering, LLVMValueRef call, const struct builtin *builtin)
{
	unsigned uses = name_is(builtin, "get_global_linear_id")  ? USES_LINEAR_ID
	                : name_is(builtin, "get_local_linear_id") ? USES_LOCAL_SHAPE
	                                                          : 0;
	for (size_t at = 0; at < ARRAY_LENGTH(functions); at++)
		if (name_is(builtin, functions[at].name))
			uses = functions[at].uses;
	if (!uses || !LLVMGetFirstUse(call))
		return;
	// A driver that chooses the local size may choose anew in every dimension.
	LLVMValueRef dimension = uses != USES_LOCAL_SHAPE && LLVMGetNumArgOperands(call)
	                                 ? LLVMIsAConstantInt(LLVMGetOperand(call, 0))
	                                 : NULL;
	for (unsigned at = 0; at < DIMENSIONS; at++)
		if (!dimension || LLVMConstIntGetZExtValue(dimension) == at)
			lowering->model->facts.uses[at] |= uses;
}
