#include "opencl-shim/analyser/lower.h"

#include "opencl-shim/analyser/lowering.h"

typedef VEC(LLVMBasicBlockRef) block_list;

static void number_blocks(struct lowering *lowering, block_list *blocks)
{
	set_index(&lowering->blocks, *vec_push(blocks, LLVMGetEntryBasicBlock(lowering->kernel)), 0);
	for (size_t done = 0; done < blocks->count; done++) {
		LLVMValueRef branch = LLVMGetBasicBlockTerminator(blocks->items[done]);
		for (unsigned at = 0; at < LLVMGetNumSuccessors(branch); at++) {
			LLVMBasicBlockRef next = LLVMGetSuccessor(branch, at);
			if (index_of(&lowering->blocks, next) != NO_INDEX)
				continue;
			set_index(&lowering->blocks, next, blocks->count);
			vec_push(blocks, next);
		}
	}
}

static void add_edge(struct lowering *lowering, LLVMValueRef branch, unsigned successor, uint64_t value)
{
	vec_push(&lowering->model->edges,
	         (struct edge){ index_of(&lowering->blocks, LLVMGetSuccessor(branch, successor)), value });
}

/** Returns the condition. */
static uint32_t lower_branch(struct lowering *lowering, LLVMValueRef branch)
{
	unsigned count = LLVMGetNumSuccessors(branch);
	bool is_switch = LLVMIsASwitchInst(branch), is_known = is_switch || LLVMIsABranchInst(branch);
	// A conditional branch goes to its second successor on 0.
	for (unsigned at = 1; at < count; at++)
		add_edge(lowering, branch, at,
		         is_switch ? LLVMConstIntGetZExtValue(LLVMGetOperand(branch, 2 * at)) : at - 1);
	if (count)
		add_edge(lowering, branch, 0, 0);
	if (count < 2)
		return NO_INDEX;
	if (!is_known)
		return make_unknown(lowering, BASE_WIDTH, DOUBT_CODE);
	return lower_value(lowering, is_switch ? LLVMGetOperand(branch, 0) : LLVMGetCondition(branch), 0);
}

static void lower_block(struct lowering *lowering, LLVMBasicBlockRef source)
{
	struct model *model = lowering->model;
	struct block block = { .accesses.first = model->accesses.count, .edges.first = model->edges.count };
	lowering->block = model->blocks.count;
	for (LLVMValueRef at = LLVMGetFirstInstruction(source); at; at = LLVMGetNextInstruction(at)) {
		model->facts.traits |= traits_of(at);
		if (LLVMIsACallInst(at) || LLVMIsAAtomicRMWInst(at) || LLVMIsAAtomicCmpXchgInst(at))
			lower_accesses(lowering, at);
	}
	block.condition = lower_branch(lowering, LLVMGetBasicBlockTerminator(source));
	block.accesses.end = model->accesses.count;
	block.edges.end = model->edges.count;
	vec_push(&model->blocks, block);
}

struct ph_error *lower_kernel(struct blob units, const char *kernel, struct model *ret)
{
	*ret = (struct model){ 0 };
	struct lowering lowering = { .model = ret };
	struct ph_error *err = prepare_module(units, kernel, &lowering);
	if (!err) {
		size_t length;
		const char *name = LLVMGetValueName2(lowering.kernel, &length);
		model_add_text(ret, name, length);
		lower_parameters(&lowering);
		err = prepare_markers(&lowering);
	}
	block_list blocks = { 0 };
	if (!err) {
		number_blocks(&lowering, &blocks);
		vec_each(block, &blocks)
			lower_block(&lowering, *block);
		model_slice(ret);
		model_find_loops(ret);
	}
	vec_free(&blocks);
	u64_map_free(&lowering.blocks, free);
	u64_map_free(&lowering.lanes, free);
	u64_map_free(&lowering.parameters, free);
	u64_map_free(&lowering.tables, free);
	return err;
}
