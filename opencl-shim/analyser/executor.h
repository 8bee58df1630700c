// opencl-shim/analyser/executor.h: symbolic execution of a model, once for a whole box of work-items.
#pragma once

#include "opencl-shim/analyser/value.h"

/** A launch's values for a model. */
struct binding {
	const struct model *model;
	struct launch *launch; // its shape, and an argument for each parameter
	byte_buffer *values;   // for each parameter; empty if it has none
	unsigned effort;       // multiplies every budget
};

/** The address of one access of the model, and when it happens, as functions of the ids. */
struct access_relation {
	uint32_t access, parameter; // NO_INDEX for memory that is behind no parameter
	struct condition *when;
	struct form address;
	bool is_anywhere; // then the address only carries the doubts
};

struct memo {
	struct value value;
	uint64_t epoch;
	struct value arriving; // of a phi, from the edges taken so far
};

struct loop_state {
	uint64_t epoch; // of the present iteration
	uint64_t scope; // its bit and those of the loops around it
	bool is_summarised, resists_unrolling;
	unsigned state_doubts; // what its variables came to depend on before unrolling failed
};

struct executor {
	const struct binding *binding;
	const struct model *model;
	struct algebra algebra;
	struct form ids[ID_COUNT];
	struct memo *memos;          // by node
	struct condition **arriving; // by block: when it is entered, from the edges taken so far
	struct loop_state *loops;
	uint64_t epoch;
	uint32_t confined_to;  // edges that leave this loop are not followed
	bool ignores_accesses; // accesses are not noted
	bool is_probing;       // inner loops are not entered
	const bool *is_wanted; // by access
	VEC(struct access_relation) relations;
};

static inline uint64_t loop_bit(uint32_t loop)
{
	return loop ? UINT64_C(1) << (ID_COUNT + loop % (64 - ID_COUNT)) : 0;
}

// execute.c
void executor_init(struct executor *executor, const struct binding *binding);
void executor_free(struct executor *executor);
/** Replaces `relations`. Jumps to `algebra.out_of_steps` if it takes too long. */
void executor_run(struct executor *executor, const struct interval ids[ID_COUNT]);
/** Gives the block's phis the values that have arrived. */
void executor_enter(struct executor *executor, uint32_t block);
/** One iteration, with the header's phis set. Returns when the next one begins. */
struct condition *executor_iterate(struct executor *executor, uint32_t loop, struct condition *when);
void executor_arrive(struct executor *executor, uint32_t phi, struct condition *when, struct value value);

// evaluate.c
struct value_context executor_context(struct executor *executor, uint32_t loop, unsigned width);
struct value executor_evaluate(struct executor *executor, uint32_t index);
/** `start + count * step`, where `count` is not negative. */
struct value value_advanced(struct value_context context, struct value start, struct value count,
                            struct value step);
/** Which work-items exist: the last group may be incomplete. */
struct condition *executor_domain(struct executor *executor);

// loops.c
void executor_run_loop(struct executor *executor, uint32_t index);
