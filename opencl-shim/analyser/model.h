// opencl-shim/analyser/model.h: a kernel's index expressions and the control flow that guards them.
// It is built once for each kernel, holds no pointers, and knows nothing of LLVM. Every value is an integer:
// a float is its bits, a vector is its lanes, and a pointer is a base and an offset.
#pragma once

#include "events/launch_log.h"

#define NO_INDEX UINT32_MAX

enum op {
	OP_CONSTANT,  // `immediate`
	OP_UNKNOWN,   // for the reasons in `doubts`
	OP_PHI,       // `incomings` from `first`
	OP_ARGUMENT,  // the bytes of parameter `immediate` at offset in[0]
	OP_TABLE,     // the same of the `count` bytes at `first` in the pool
	OP_WORK_ITEM, // the work_item_function `immediate` of dimension in[0]
	OP_IS_NULL,   // of a base
	OP_SELECT,
	OP_SIGN_EXTEND,
	OP_ZERO_EXTEND,
	OP_TRUNCATE,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_REMAINDER,
	OP_SHIFT_LEFT,
	OP_SHIFT_RIGHT,
	OP_AND,
	OP_OR,
	OP_XOR,
	OP_EQUAL,
	OP_LESS,
	// From here on, only constants give a result.
	OP_MULTIPLY_HIGH,
	OP_LEADING_ZEROS,
	OP_TRAILING_ZEROS,
	OP_COUNT_ONES,
	OP_FLOAT_ADD,
	OP_FLOAT_SUBTRACT,
	OP_FLOAT_MULTIPLY,
	OP_FLOAT_MULTIPLY_ADD, // fused or not
	OP_FLOAT_DIVIDE,
	OP_FLOAT_ROOT,
	OP_FLOAT_MIN,
	OP_FLOAT_MAX,
	OP_FLOAT_COMPARE, // `immediate` has a bit for each float_order that gives 1
	OP_FLOAT_ROUND,   // to a whole number, by the float_rounding `immediate`
	OP_FLOAT_RESIZE,
	OP_FLOAT_FROM_INTEGER,
	OP_FLOAT_TO_INTEGER,
};

enum float_order { FLOAT_EQUAL = 1, FLOAT_GREATER = 2, FLOAT_LESS = 4, FLOAT_UNORDERED = 8 };
enum float_rounding { FLOAT_DOWN, FLOAT_UP, FLOAT_TO_ZERO, FLOAT_TO_EVEN, FLOAT_AWAY };

enum work_item_function {
	WORK_DIM,
	GLOBAL_SIZE,
	GLOBAL_ID,
	GLOBAL_OFFSET,
	LOCAL_SIZE,
	ENQUEUED_LOCAL_SIZE,
	LOCAL_ID,
	NUM_GROUPS,
	GROUP_ID,
	SUB_GROUP_INDEX, // any id of or in a sub-group
	SUB_GROUP_COUNT, // any size or number of sub-groups
};

/** The values of a pointer's base. Parameter i is BASE_PARAMETERS + i. */
enum { BASE_NULL, BASE_UNTRACKED /* private, local or a constant table */, BASE_ANY, BASE_PARAMETERS };

struct node {
	enum op op;
	unsigned width; // bits
	bool is_signed;
	bool is_live;    // an access depends on it
	unsigned doubts; // of itself and its operands
	uint32_t in[3];  // or NO_INDEX
	uint32_t first, count;
	uint32_t block, loop; // it keeps its value throughout an iteration of `loop`
	uint32_t step;        // or NO_INDEX; what a loop header's phi gains in each iteration
	uint64_t immediate;
};

struct incoming {
	uint32_t block, node;
};

/** `size` bytes at `offset + i * stride`, for each i below `count`. The first four are nodes. */
struct model_access {
	uint32_t base, offset, count, stride; // the last two are NO_INDEX for a single one
	uint32_t size;                        // 0: any bytes of the buffer
	unsigned doubts;                      // if any, it only may happen
	bool writes, atomic;
	uint32_t file, line; // a text, or NO_INDEX
};

/** The last edge of a block is taken if the condition equals no other's value. */
struct edge {
	uint32_t target;
	uint64_t value;
};

/** Items `first` up to `end` of an array. */
struct slice {
	uint32_t first, end;
};

struct block {
	struct slice accesses, edges, phis;
	uint32_t condition; // NO_INDEX with fewer than two edges
	uint32_t loop;
};

/** Loop 0 is the whole kernel. Both slices are of `indices`. */
struct loop {
	uint32_t header, parent, depth;
	struct slice body;  // its own blocks and the headers of its inner loops, in an order of execution
	struct slice exits; // the blocks that it leaves to
	bool carries_state; // an address or condition depends on a recurrence other than a constant step
};

/** A number within a parameter that is passed by value. */
struct field {
	uint32_t offset, size;
	bool is_float;
};

struct parameter {
	uint32_t name, type; // texts
	enum argument_kind kind;
	bool used;
	bool matters;  // an access depends on its value
	uint32_t size; // of the value, or of one element
	struct slice fields;
};

struct model {
	struct model_facts {
		unsigned uses[DIMENSIONS];
		unsigned traits;                     // of enum kernel_trait
		uint64_t required_local[DIMENSIONS]; // or zeros
		bool is_irreducible;                 // it jumps into a loop, so there are no `loops`
	} facts;
	VEC(struct parameter) parameters; // then the variables at program scope
	VEC(struct field) fields;
	VEC(struct node) nodes;
	VEC(struct incoming) incomings;
	VEC(struct model_access) accesses;
	VEC(struct edge) edges;
	VEC(struct block) blocks; // the entry is first
	VEC(struct loop) loops;
	VEC(uint32_t) indices; // a block's phis, and a loop's blocks
	byte_buffer pool;      // texts and tables; the kernel's name is first
};

// NOLINTBEGIN(bugprone-macro-parentheses): a declarator
#define slice_each(item, vec, slice)                                                                         \
	for (typeof((vec)->items + 0) item = (vec)->items ? (vec)->items + (slice).first : NULL;             \
	     item && item < (vec)->items + (slice).end; item++)
// NOLINTEND(bugprone-macro-parentheses)

uint32_t model_add_text(struct model *model, const char *text, size_t length);
/** NULL for NO_INDEX. */
const char *model_text(const struct model *model, uint32_t text);
bool model_loop_holds(const struct model *model, uint32_t outer, uint32_t inner);
/** Sets `bases[b]` for each base that the node may have. */
void model_find_bases(const struct model *model, uint32_t node, bool *bases);

/** Drops the branches that no access depends on, and marks what is live. */
void model_slice(struct model *model);
/** Finds the loops and their steps. */
void model_find_loops(struct model *model);
typedef VEC(uint32_t) index_list;
/** For each block, those with an edge to it. Free it with index_lists_free. */
index_list *model_predecessors(const struct model *model);
void index_lists_free(index_list *lists, size_t count);

// Only between processes of one program.
void model_encode(const struct model *model, byte_buffer *out);
void model_decode(struct blob bytes, struct model *ret);
void model_free(struct model *model);
