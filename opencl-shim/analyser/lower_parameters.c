#include "opencl-shim/analyser/lowering.h"

/** One item of the kernel's metadata of this kind, or NULL. */
static LLVMValueRef metadata_item(LLVMValueRef kernel, const char *kind, unsigned index)
{
	size_t count;
	LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(kernel, &count);
	LLVMValueRef item = NULL;
	for (unsigned at = 0; at < count; at++) {
		if (LLVMValueMetadataEntriesGetKind(entries, at) != LLVMGetMDKindID(kind, strlen(kind)))
			continue;
		LLVMValueRef list = LLVMMetadataAsValue(LLVMGetGlobalContext(),
		                                        LLVMValueMetadataEntriesGetMetadata(entries, at));
		item = index < LLVMGetMDNodeNumOperands(list) ? LLVMGetOperand(list, index) : NULL;
	}
	LLVMDisposeValueMetadataEntries(entries);
	return item;
}

static uint32_t metadata_text(struct lowering *lowering, const char *kind, unsigned index)
{
	LLVMValueRef item = metadata_item(lowering->kernel, kind, index);
	unsigned length = 0;
	const char *text = item ? LLVMGetMDString(item, &length) : "";
	return model_add_text(lowering->model, text, length);
}

static void add_fields(struct lowering *lowering, LLVMTypeRef type, uint32_t offset)
{
	LLVMTypeKind kind = LLVMGetTypeKind(type);
	if (kind == LLVMStructTypeKind) {
		for (unsigned at = 0; at < LLVMCountStructElementTypes(type); at++)
			add_fields(lowering, LLVMStructGetTypeAtIndex(type, at),
			           offset + LLVMOffsetOfElement(lowering->layout, type, at));
	} else if (kind == LLVMArrayTypeKind || kind == LLVMVectorTypeKind) {
		LLVMTypeRef element = LLVMGetElementType(type);
		unsigned count =
			kind == LLVMArrayTypeKind ? LLVMGetArrayLength(type) : LLVMGetVectorSize(type);
		for (unsigned at = 0; at < count; at++)
			add_fields(lowering, element,
			           offset + at * LLVMABISizeOfType(lowering->layout, element));
	} else {
		vec_push(&lowering->model->fields,
		         (struct field){ offset, LLVMStoreSizeOfType(lowering->layout, type),
		                         kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind });
	}
}

static enum argument_kind kind_of(LLVMValueRef parameter)
{
	LLVMTypeRef type = LLVMTypeOf(parameter);
	if (LLVMGetTypeKind(type) != LLVMPointerTypeKind || is_by_value(parameter))
		return ARGUMENT_SCALAR;
	if (LLVMGetPointerAddressSpace(type) == SPACE_LOCAL)
		return ARGUMENT_LOCAL;
	LLVMTypeRef target = LLVMGetElementType(type);
	const char *name = LLVMGetTypeKind(target) == LLVMStructTypeKind ? LLVMGetStructName(target) : NULL;
	if (!name || !starts_with(name, "opencl."))
		return ARGUMENT_BUFFER;
	return strstr(name, "image")  ? ARGUMENT_IMAGE
	       : strstr(name, "pipe") ? ARGUMENT_PIPE
	                              : ARGUMENT_SCALAR;
}

static void add_parameter(struct lowering *lowering, LLVMValueRef value, struct parameter parameter)
{
	struct model *model = lowering->model;
	LLVMTypeRef type = LLVMTypeOf(value);
	if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
		type = LLVMGetElementType(type);
	bool is_sized = LLVMTypeIsSized(type);
	if (parameter.kind == ARGUMENT_SCALAR && !is_sized)
		model->facts.traits |= TRAIT_HANDLES;
	parameter.used = LLVMGetFirstUse(value);
	parameter.size = (is_sized ? LLVMABISizeOfType(lowering->layout, type) : 0) ?: 1;
	parameter.fields.first = model->fields.count;
	if (parameter.kind == ARGUMENT_SCALAR && is_sized)
		add_fields(lowering, type, 0);
	parameter.fields.end = model->fields.count;
	set_index(&lowering->parameters, value, model->parameters.count);
	vec_push(&model->parameters, parameter);
}

void lower_parameters(struct lowering *lowering)
{
	for (unsigned at = 0; at < LLVMCountParams(lowering->kernel); at++) {
		LLVMValueRef value = LLVMGetParam(lowering->kernel, at);
		add_parameter(lowering, value,
		              (struct parameter){ .name = metadata_text(lowering, "kernel_arg_name", at),
		                                  .type = metadata_text(lowering, "kernel_arg_type", at),
		                                  .kind = kind_of(value) });
	}
	for (LLVMValueRef at = LLVMGetFirstGlobal(lowering->module); at; at = LLVMGetNextGlobal(at)) {
		size_t length;
		const char *name = LLVMGetValueName2(at, &length);
		if (may_be_buffer(at) && LLVMGetFirstUse(at))
			add_parameter(
				lowering, at,
				(struct parameter){ .name = model_add_text(lowering->model, name, length),
			                            .type = model_add_text(lowering->model, "", 0),
			                            .kind = ARGUMENT_GLOBAL });
	}
	for (unsigned at = 0; at < DIMENSIONS; at++) {
		LLVMValueRef size = metadata_item(lowering->kernel, "reqd_work_group_size", at);
		lowering->model->facts.required_local[at] = size ? LLVMConstIntGetZExtValue(size) : 0;
	}
}
