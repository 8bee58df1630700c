// disasm/dataflow/values.h: a routine's registers and private slots in static single assignment form.
// A copy makes no new value, so a spill and its reload leave no trace. Values are known by their indices.
#pragma once

#include "disasm/flow/routine.h"

enum value_kind {
	VALUE_ENTRY,    // what the caller left in a place
	VALUE_CONSTANT, // `constant`
	VALUE_GARBAGE,  // what a call left
	VALUE_JOIN,     // an operand for each predecessor of its block
	VALUE_COMPUTED,
	VALUE_ADDRESS, // base, index * `scale` and `constant`; a missing register is NO_INDEX
	VALUE_LOAD,    // from its operand
	VALUE_STORE,   // at its first operand, of its second
	VALUE_CALL,    // its result
	VALUE_BRANCH,
	VALUE_SINK, // any other use, such as a push or a return
};

enum liveness { DEAD, PERHAPS_LIVE /* only if an unknown callee takes it as an argument */, LIVE };

struct value {
	enum value_kind kind;
	uint32_t block, step; // a join has its block's first step
	uint32_t place;       // of an entry or a join
	uint8_t scale;
	uint8_t sure_operands; // of a call or sink: the rest are guesses
	enum liveness liveness;
	int64_t constant;
	index_list operands, users;
};

struct values {
	const struct routine *routine;
	VEC(struct value) all;
	index_list *joins;                   // by block; the live ones
	uint32_t *loads, *stores, *branches; // by step; or NO_INDEX
};

/** `returned` are the registers that hold the function's result, and `may_return` those that might. */
void values_build(struct values *values, const struct routine *routine, uint64_t returned,
                  uint64_t may_return);
void values_free(struct values *values);
/** True if the two are computed alike from the same values. Stores in between are not looked for. */
bool values_are_alike(const struct values *values, uint32_t first, uint32_t second);
/** True unless `user` only guesses that it needs `used`. */
bool value_surely_uses(const struct value *user, uint32_t used);

static inline const struct effect *value_effect(const struct values *values, const struct value *value)
{
	return &values->routine->steps.items[value->step].effect;
}

static inline enum computation value_computation(const struct values *values, const struct value *value)
{
	return value->kind == VALUE_COMPUTED ? value_effect(values, value)->computation : COMPUTE_OTHER;
}
