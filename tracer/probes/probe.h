// tracer/probes/probe.h: what is recorded at an instruction, for every engine alike.
// A record is a block's id, then the words that its probes capture. The translate engine compiles the
// captures into code; the step engine reads them from registers. The reader cannot tell which.
#pragma once

#include "tracer/probes/library_calls.h"
#include "tracer/program/function_plan.h"

enum probe_kind {
	PROBE_ACCESS,        // at its word plus `addend`
	PROBE_THREAD_ACCESS, // plus the thread pointer too
	PROBE_SHAPED,        // masked or indexed: the address, then the mask or register, then the indices
	PROBE_REPEAT,      // rsi and rdi before, then after; `addend` is 0 for rsi's operand and 1 for rdi's
	PROBE_CALL,        // rsp
	PROBE_TAIL_CALL,   // rsp
	PROBE_RETURNED,    // rsp
	PROBE_FRAME_ENTER, // rsp
	PROBE_FRAME_EXIT,  // rsp
	PROBE_STACK_JUMP,  // rsp afterwards: longjmp or an exception
	PROBE_VARIABLE,    // see variable_probe; `addend` is the load bias
	PROBE_WRAPPER,     // the return address; `addend` is 1 for `new` without brackets
	PROBE_RELEASE,     // the block; `addend` is 1 for a realloc
	PROBE_CARVING,     // a call of the program's own allocator: `size` factors of the size
	PROBE_CARVED,      // its result
	PROBE_SPLICE,      // rdi, rsi and rdx
	PROBE_STORE,       // the address, then the `size` bytes that were stored there
	// Only for -loops and -fragments:
	PROBE_OTHER_ACCESS, // as PROBE_ACCESS, but it cannot reach an object
	PROBE_BASIC_BLOCK,  // instructions that cost `size`
	PROBE_MARK,         // the same from a marked step on. Unless that knows its frame: rsp, then perhaps
	                    // the frame pointer; the last plus `addend` is the frame's address
	PROBE_EXIT,         // a branch that may leave a loop
	PROBE_NOTICE,       // a call whose step has one
	PROBE_CALL_MARK,    // a step that has one: the tally, then rsp
	PROBE_SYSTEM_CALL,  // rax
	PROBE_FRAGMENT,     // rsp, return address, integer arguments, tally; `addend` numbers the function
	PROBE_LOOP_MARKER,  // rsp and the tally; `addend` is the struct loop_marker
	PROBE_RETURN,       // rsp
	PROBE_OUTSIDE,      // reaches outside without a system call; `addend` is an enum outside_use
};

struct probe {
	// First what each access needs.
	uint64_t addend;
	struct region *region; // where the last access fell
	uint32_t size;
	uint32_t site, node_site;              // the second is of one byte, and 0 until it is needed
	const struct code_point *site_context; // `site` holds while the thread has this context
	bool is_users;                         // which of its two contexts
	uint8_t watched;                       // what it is in that context, as in struct region
	uint8_t kind, word, direction;
	bool counts;         // outside -function, only a call from inside makes an access count
	bool has_kept_order; // some access of it was more than counted
	bool is_countable;   // see tracer/objects/counters.h
	uint32_t delta;      // in a route: bytes from its tap's address
	struct code_point *point;
	const struct known_site *known; // `site`, as the emitter has it
	union {
		struct mem_operand *operand; // owned by the block
		const struct function_plan *plan;
		const struct variable_probe *variable;
		uint64_t call_context; // that it begins, once that is known to be fixed; else 0
	};
	// Only for -loops:
	struct loop_step *step;                // or NULL, outside the program's own functions
	const struct code_point *loop_context; // `loop_site` holds while this is the thread's caller
	uint16_t loop_site;
	uint8_t step_count;      // of a basic block that has not run yet
	bool is_simple;          // its site is fixed, and it is neither a peeled access nor a copy
	bool reads_earlier_rows; // of a nest, so it needs their true times
	bool has_tally;    // of a basic block: its first word is the thread's tally, as in struct thread_area
	bool may_be_errno; // so it matters outside loops too
	bool has_loop_site, is_shadowed, has_frame_pointer;
};

static inline bool probe_is_plain_access(const struct probe *probe)
{
	return probe->kind == PROBE_ACCESS || probe->kind == PROBE_OTHER_ACCESS;
}

static inline bool probe_concerns_objects(const struct probe *probe)
{
	return probe->kind < PROBE_OTHER_ACCESS;
}

enum capture_kind {
	CAPTURE_GPR,
	CAPTURE_GPR_AFTER,
	CAPTURE_ADDRESS,
	CAPTURE_LOAD,
	CAPTURE_STORED, // afterwards, from the address in the word before
	CAPTURE_TALLY,
	CAPTURE_VECTOR,
	CAPTURE_OPMASK,
	CAPTURE_MMX
};

struct capture {
	uint8_t kind, words;
	uint8_t number;           // of the register
	uint8_t word;             // in the record
	bool narrow;              // an opmask of which 16 bits are enough, or a store of 32
	struct address_form form; // its segment is ignored
};

static inline bool capture_is_after(const struct capture *capture)
{
	return capture->kind == CAPTURE_GPR_AFTER || capture->kind == CAPTURE_STORED;
}

enum { BLOCK_MAX_PROBES = RUN_MAX_COLUMNS };

/** The probes of one record, while they are being gathered. */
struct record_plan {
	unsigned words, probe_count, capture_count;
	uint8_t gpr_words[GPR_COUNT]; // the word that has the register's present value, or 0
	struct probe probes[BLOCK_MAX_PROBES];
	struct capture captures[RECORD_MAX_WORDS];
	struct mem_operand operands[BLOCK_MAX_PROBES];
};

/** What a block means to -loops. It is taken to have a say until it has run. */
enum loop_interest { INTEREST_ONLY_COST, INTEREST_WITHIN_LOOPS, INTEREST_ALWAYS };

/** What tracer/reader reads under one context: some plain accesses, and then probes of other kinds. */
struct leg {
	struct route *route;       // the latest, or NULL; see tracer/reader/route.h
	uint32_t header;           // in the first leg of a block that is no loop; else 0
	uint8_t first, count, end; // probes: `count` up to its last access; those that concern no object too
	uint8_t visits;
	bool heeds_caller; // it has sites in library code
	bool is_last;
};

struct block {
	uint32_t id;
	uint16_t words, probe_count;
	uint8_t access_count; // plain ones
	bool only_accesses;
	bool may_repeat; // it has only accesses, and goes round to itself
	bool is_judged;
	uint8_t loop_visits;
	uint8_t loop_interest; // enum loop_interest
	bool has_call_marks;
	bool ends_pause;                   // see probe_keeps_pause
	struct agenda *agenda;             // the latest that -loops used, or NULL
	uint32_t tally_words, value_words; // a bit for each that has a tally, and a stored value
	uint32_t cost;                     // of its basic blocks
	struct summary *summary;           // or NULL; see summary.h
	struct probe probes[];
};

/** Both go by index, from 1. A block has an index for each of its legs, and the first is its own. */
typedef struct {
	struct block **items;
	size_t count, capacity;
	VEC(struct leg) legs;
} block_table;

/** A block's id is its index, then its words: so the next record is found without waiting for the block. */
enum { BLOCK_INDEX_SHIFT = 6, BLOCK_WORDS_MASK = (1 << BLOCK_INDEX_SHIFT) - 1 };

/** NULL unless the header is a block's id. */
static inline struct block *block_table_find(const block_table *blocks, uint64_t header)
{
	uint64_t index = header >> BLOCK_INDEX_SHIFT;
	return index && index < blocks->count && blocks->items[index]->id == header ? blocks->items[index]
	                                                                            : NULL;
}

static inline uint32_t block_index(const struct block *block)
{
	return block->id >> BLOCK_INDEX_SHIFT;
}

static inline struct leg *block_legs(const struct block *block, const block_table *blocks)
{
	return &blocks->legs.items[block_index(block)];
}

static inline struct probe *leg_probes(const block_table *blocks, const struct leg *leg)
{
	return blocks->items[leg - blocks->legs.items]->probes + leg->first;
}

struct probe_context {
	struct address_space *space;
	struct code_mapping code;
	const struct function_plan *plan; // of the instruction, or NULL
	bool is_outside;                  // of all that the function of -function calls
};

/** How many words of a PROBE_SHAPED lie between its address and its indices. */
static inline unsigned mask_words(const struct mem_operand *operand)
{
	if (operand->mask_kind == MASK_VECTOR_SIGNS)
		return operand->lanes * operand->size > 16 ? 4 : 2;
	return operand->mask_kind != MASK_NONE;
}

/** True if no access or loop here can count. */
static inline bool probe_context_is_idle(const struct probe_context *context)
{
	return context->is_outside && !(context->plan && context->plan->holds_function);
}

void probe_context_move(struct probe_context *context, ph_addr pc);
void record_plan_reset(struct record_plan *record);
/** Adds the probes of `insn`. False, adding nothing, if the record has no room; an empty one always has. */
bool record_plan_add(struct record_plan *record, struct probe_context *context, const struct insn *insn);
/** These go before the instruction at `pc`, each in a record of its own. May return NULL. */
const variable_probes *probe_context_variables(const struct probe_context *context, ph_addr pc);
void record_plan_variable(struct record_plan *record, const struct probe_context *context,
                          const struct variable_probe *variable);
/** For the entry of a library function. Leaves the record empty if there is nothing to note. */
void record_plan_library_entry(struct record_plan *record, const struct library_function *function);

struct probe *record_plan_probe(struct record_plan *record, enum probe_kind kind);
void record_plan_capture(struct record_plan *record, int gpr);
void record_plan_capture_tally(struct record_plan *record);
void record_plan_capture_return_address(struct record_plan *record);
/** What a PROBE_SHAPED and a PROBE_REPEAT touched. `words` are the probe's own. */
size_t probe_shaped_spans(const struct probe *probe, const uint64_t *words, ph_addr fs_base,
                          struct span ret[OPERAND_MAX_SPANS]);
struct span probe_repeated_span(const struct probe *probe, const uint64_t *words);

// loop_probes.c
struct loop_step *probe_context_step(struct probe_context *context, const struct insn *insn);
/** These two go before and after the other probes of `insn`. */
void record_plan_add_basic_block(struct record_plan *record, struct probe_context *context,
                                 const struct insn *insn, struct loop_step *step);
void record_plan_add_departure(struct record_plan *record, const struct probe_context *context,
                               const struct insn *insn, struct loop_step *step);
/** True if the record would say nothing but that it ran, and its cost, which is then put in `ret`. */
bool record_plan_is_only_cost(const struct record_plan *record, uint32_t *ret);
bool operand_is_shadowed(const struct probe_context *context, const struct insn *insn,
                         const struct mem_operand *operand, const struct loop_step *step);
bool operand_may_be_errno(const struct probe_context *context, const struct mem_operand *operand,
                          const struct loop_step *step);

/** NULL if the record has no probes. */
struct block *block_table_add(block_table *blocks, const struct record_plan *record);
/** Its records may come many in a row, or stand for many runs. */
void block_table_note_loop(block_table *blocks, const struct block *block);
void block_table_free(block_table *blocks);
