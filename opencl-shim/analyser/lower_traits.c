// What a kernel does, beside its accesses, that bears on running it in parts.
#include "opencl-shim/analyser/lowering.h"

static bool is_float(LLVMValueRef value)
{
	LLVMTypeRef type = LLVMTypeOf(value);
	LLVMTypeKind kind = LLVMGetTypeKind(
		LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type);
	return kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind;
}

static bool is_local_pointer(LLVMValueRef value)
{
	return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind &&
	       LLVMGetPointerAddressSpace(LLVMTypeOf(value)) == SPACE_LOCAL;
}

static bool only_moves_bits(LLVMValueRef instruction)
{
	return LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction) || LLVMIsAPHINode(instruction) ||
	       LLVMIsASelectInst(instruction) || LLVMIsABitCastInst(instruction) ||
	       LLVMIsAExtractElementInst(instruction) || LLVMIsAInsertElementInst(instruction) ||
	       LLVMIsAShuffleVectorInst(instruction);
}

/** The distance between two pointers into one buffer is the same on every device. */
static bool only_measures(LLVMValueRef address)
{
	for (LLVMUseRef use = LLVMGetFirstUse(address); use; use = LLVMGetNextUse(use)) {
		LLVMValueRef user = LLVMGetUser(use);
		if (LLVMGetInstructionOpcode(user) != LLVMSub)
			return false;
		LLVMValueRef left = LLVMGetOperand(user, 0), right = LLVMGetOperand(user, 1);
		if (!LLVMIsAPtrToIntInst(left) || !LLVMIsAPtrToIntInst(right) ||
		    pointer_origin(LLVMGetOperand(left, 0)) != pointer_origin(LLVMGetOperand(right, 0)))
			return false;
	}
	return true;
}

static bool exposes_address(LLVMValueRef instruction)
{
	if (LLVMIsAPtrToIntInst(instruction))
		return !only_measures(instruction);
	return LLVMIsAStoreInst(instruction) && may_be_buffer(LLVMGetOperand(instruction, 0));
}

static unsigned traits_of_call(LLVMValueRef call)
{
	struct builtin builtin = builtin_of(call);
	if (strstr(builtin.name, "sub_group"))
		return TRAIT_COOPERATES | TRAIT_SUB_GROUPS;
	if (name_is(&builtin, "barrier") || strstr(builtin.name, "work_group_"))
		return TRAIT_COOPERATES;
	return name_is(&builtin, "printf") ? TRAIT_PRINTS : 0;
}

unsigned traits_of(LLVMValueRef instruction)
{
	unsigned traits = LLVMIsACallInst(instruction) ? traits_of_call(instruction) : 0;
	bool has_float = is_float(instruction);
	for (int at = 0; at < LLVMGetNumOperands(instruction); at++) {
		has_float |= is_float(LLVMGetOperand(instruction, at));
		traits |= is_local_pointer(LLVMGetOperand(instruction, at)) ? TRAIT_COOPERATES : 0;
	}
	return traits | (has_float && !only_moves_bits(instruction) ? TRAIT_FLOATS : 0) |
	       (exposes_address(instruction) ? TRAIT_ADDRESSES : 0);
}
