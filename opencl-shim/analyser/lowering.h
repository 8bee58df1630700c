// opencl-shim/analyser/lowering.h: what the files that turn LLVM's form of a kernel into a model share.
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

#include "core/text.h"
#include "core/u64_map.h"
#include "opencl-shim/analyser/model.h"

/** A call that stands for a load or store, with its pointer and its size. No pass removes or changes it. */
#define READ_MARKER "phtrace.read"
#define WRITE_MARKER "phtrace.write"

enum address_space { SPACE_PRIVATE, SPACE_GLOBAL, SPACE_CONSTANT, SPACE_LOCAL, SPACE_GENERIC };
enum { LANE_BASE, LANE_OFFSET, MOST_LANES = 16, BASE_WIDTH = 32, OFFSET_WIDTH = 64 };

struct lowering {
	struct model *model;
	LLVMModuleRef module;
	LLVMValueRef kernel;
	LLVMTargetDataRef layout;
	bool has_loose_floats;     // the compiler may reorder float arithmetic
	struct u64_map blocks;     // to the index; only those that can be reached
	struct u64_map lanes;      // a value's nodes
	struct u64_map parameters; // arguments and global variables, to the index
	struct u64_map tables;     // constants, to their slice of the pool
	uint32_t block;            // where new nodes go
};

/** A call of one of OpenCL's functions. */
struct builtin {
	char name[64];
	bool is_mangled;
	bool is_signed, is_float; // its first parameter
};

// prepare.c
struct ph_error *prepare_module(struct blob units, const char *kernel, struct lowering *ret);
struct ph_error *prepare_markers(struct lowering *lowering);
/** The alloca, argument or variable that casts and offsets lead back to. */
LLVMValueRef pointer_origin(LLVMValueRef pointer);
bool may_be_buffer(LLVMValueRef pointer);
bool is_by_value(LLVMValueRef argument);

// lower_nodes.c
uint32_t index_of(const struct u64_map *map, const void *key); // or NO_INDEX
void set_index(struct u64_map *map, const void *key, uint32_t index);
unsigned width_of(const struct lowering *lowering, uint32_t node);
uint32_t make_node(struct lowering *lowering, struct node node);
uint32_t make_constant(struct lowering *lowering, unsigned width, uint64_t value);
uint32_t make_unknown(struct lowering *lowering, unsigned width, unsigned doubts);
uint32_t make_unary(struct lowering *lowering, enum op op, unsigned width, uint32_t in, uint64_t immediate);
uint32_t make_binary(struct lowering *lowering, enum op op, bool is_signed, uint32_t left, uint32_t right);
uint32_t make_select(struct lowering *lowering, uint32_t condition, uint32_t yes, uint32_t no);
uint32_t make_resize(struct lowering *lowering, uint32_t in, unsigned width, bool is_signed);
/** `op` of a node and a constant. */
uint32_t make_with(struct lowering *lowering, enum op op, bool is_signed, uint32_t left, uint64_t right);
uint32_t make_float_cast(struct lowering *lowering, enum op op, unsigned width, bool is_signed, uint32_t in);

// lower_value.c
unsigned lane_width(LLVMTypeRef type);
unsigned lane_count(LLVMTypeRef type);
uint32_t lower_value(struct lowering *lowering, LLVMValueRef value, unsigned lane);
/** A scalar operand serves every lane. */
uint32_t lower_operand(struct lowering *lowering, LLVMValueRef user, unsigned index, unsigned lane);
// lower_memory.c
uint32_t lower_pointer(struct lowering *lowering, LLVMValueRef value, unsigned lane);
uint32_t lower_load(struct lowering *lowering, LLVMValueRef load, unsigned lane);
// lower_builtin.c
struct builtin builtin_of(LLVMValueRef call);
bool name_is(const struct builtin *builtin, const char *name);
uint32_t lower_call(struct lowering *lowering, LLVMValueRef value, unsigned lane);
// lower_work_item.c
/** NO_INDEX if it is no work-item function. */
uint32_t lower_work_item(struct lowering *lowering, LLVMValueRef call, const struct builtin *builtin);
void note_geometry_use(struct lowering *lowering, LLVMValueRef call, const struct builtin *builtin);
// lower_access.c
void lower_accesses(struct lowering *lowering, LLVMValueRef call);
// lower_traits.c
/** Those of enum kernel_trait that the instruction gives its kernel. */
unsigned traits_of(LLVMValueRef instruction);
// lower_parameters.c
void lower_parameters(struct lowering *lowering);
