// tracer/program/function_plan.h: what must be recorded in one function of the program's own code besides
// its accesses: the calls that give context, and the places where its stack arrays and selected pointers
// come to be. Made once, from its code and debug information. Addresses are the file's own.
#pragma once

#include "disasm/flow/routine.h"
#include "tracer/program/address_space.h"
#include "tracer/program/allocators.h"
#include "tracer/program/variable_probe.h"

struct frame_variable {
	const struct variable *variable;
	const variable_parts *parts;
	int64_t cfa_offset;
	bool shares_slot; // with a variable of another block, so it is placed on entering its own
};

typedef VEC(struct variable_probe) variable_probes;

/** A call of an allocator of the program's own, which may cut its block from a larger one. */
struct carving_call {
	ph_addr returns_to;
	int8_t size_gprs[MOST_SIZE_PARAMETERS];
};

struct function_plan {
	const struct function *function;
	VEC(struct frame_variable) fixed; // those at a constant distance from the frame's address
	bool has_floating;                // others: in a realigned frame, or of variable length
	bool realigns;
	bool holds_function;    // it is the one that -function names, or has that inlined
	bool inlines_sequences; // so a store that has lost its inline frames may be that of a vector's or
	                        // deque's end
	bool handles_holders;   // so the numbers that it stores may be a growable array's count
	bool handles_nodes;     // so the pointers that it stores may be a list's links
	int64_t static_floor;   // from rbp: variable-length arrays lie below this
	struct u64_map probes;  // variable_probes to run before an instruction
	VEC(uint64_t) marked_returns;         // sorted: where the calls that are recorded return to
	VEC(struct carving_call) carvings;    // sorted too
	VEC(const struct variable *) statics; // that its code mentions
	VEC(uint64_t) loaded_words;           // those that it reads outside any variable, such as GOT entries
};

/** NULL outside the program's own functions. `pc` is the process's. */
const struct function_plan *function_plan_at(struct address_space *space, const struct code_mapping *code,
                                             ph_addr pc);
void function_plan_destroy(void *plan);
bool function_plan_marks(const struct function_plan *plan, ph_addr return_address);
/** NULL unless such a call returns there. */
const struct carving_call *function_plan_carving(const struct function_plan *plan, ph_addr return_address);
bool function_holds(const struct function *function, ph_addr pc);
/** True if a call or tail call from this instruction gives context to what it calls. */
bool call_needs_marking(struct address_space *space, const struct code_mapping *code,
                        const struct function *function, const struct insn *insn, uint64_t bias);

/** Appends its instructions in order, with the file's own addresses. */
void decode_function(struct address_space *space, const struct code_mapping *code,
                     const struct function *function, insn_list *ret);
/** The library function that a call or tail call leads to, or NULL. `insn` has the file's own addresses. */
const char *library_callee(struct address_space *space, const struct code_mapping *code,
                           const struct insn *insn);

// frame_plan.c

/** Adds it to `probes`, unless its like is there. */
void function_plan_add_probe(struct function_plan *plan, ph_addr pc, struct variable_probe probe);
/** `insns` have the file's own addresses, and are in order. */
void frame_plan_build(struct function_plan *plan, struct image *image, const insn_list *insns);
