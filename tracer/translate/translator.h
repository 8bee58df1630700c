// tracer/translate/translator.h: the state of one request to the translator, shared by its parts.
// Between blocks all registers are the program's own. Within one, a register that the block never
// touches holds the cursor, and another is a temporary.
#pragma once

#include "tracer/probes/summary.h"
#include "tracer/translate/cache.h"

enum { DISPATCH_REGISTERS = 1 << GPR_RCX | 1 << GPR_R11, SEGMENT_FULL_BITS = 0xff00 };

/** Something to write after the blocks, out of their way. */
struct deferred {
	enum { DEFERRED_JUMP, DEFERRED_CONSTANT, DEFERRED_RING_FULL } kind;
	uint32_t displacement_at;
	uint64_t value;             // the constant; for a full ring, where to try again
	struct translation *target; // of a jump
	struct cache_state state;   // of a full ring's check
};

struct translator {
	struct code_cache *cache;
	struct writer *writer;
	struct probe_context probes;
	struct address_range bounds; // of the function, in the process
	bool bounds_known;
	enum code_mode mode; // of the block at hand
	VEC(struct translation *) queue, written;
	VEC(struct deferred) deferred;
	struct record_plan record;
	uint32_t unrun_slot; // for record_progress
};

/** A record while its code is being written. */
struct open_record {
	struct block *block; // NULL if there is nothing to record
	int cursor, temporary;
	ph_addr top; // a loop that keeps the two registers comes back here
};

// translator.c
/** Linked at once if the target is in this request, and later otherwise. */
void translator_jump(struct translator *translator, int condition, ph_addr pc, enum code_mode mode);
void translator_expect_return(struct translator *translator, ph_addr pc);
bool translator_decode(struct translator *translator, ph_addr pc, struct insn *ret);

// record_code.c
void set_pc(struct translator *translator, ph_addr pc);
int choose_scratch(uint16_t taken, bool prefer_rcx);
/** Starts the record of `translator->record`, using no register of `taken`. */
struct open_record record_open(struct translator *translator, uint16_t taken, bool flags_are_dead,
                               bool is_loop);
void record_capture(struct translator *translator, const struct open_record *open, size_t begin, size_t end,
                    bool after);
/** The thread is now at `pc`, with this many probes done. */
void record_progress(struct translator *translator, const struct open_record *open, ph_addr pc,
                     size_t finished_probes);
/** The front has last had the lines ahead, and stores alone would ask for them one at a time. */
void record_prefetch(struct writer *writer, int cursor, unsigned words);
void record_commit(struct translator *translator, const struct open_record *open);
/** In place of a record that has only a cost. */
void write_tally(struct translator *translator, uint32_t cost, bool flags_are_dead);
/** Writes `translator->record` with no instruction of the program's. */
void write_lone_record(struct translator *translator);
void write_stamp(struct translator *translator);
void write_ring_full_stub(struct translator *translator, const struct deferred *stub);

// summary_code.c
/** As record_open, up to the loop's top. Takes over `summary`. The flags must be dead. */
struct open_record summary_open(struct translator *translator, struct summary *summary,
                                const struct record_plan *list, uint16_t taken, size_t code_bytes);
/** Counts an iteration, once its probes are done. The thread is then at `pc`. */
void summary_count(struct translator *translator, const struct open_record *open, ph_addr pc);
/** The loop has been left for `pc`, after this many probes of one more iteration. */
void summary_end(struct translator *translator, const struct open_record *open, ph_addr pc,
                 size_t finished_probes);

// function_edge.c
/** True if the instruction changes what is recorded under -function. It must then begin a block. */
bool is_function_edge(struct translator *translator, const struct insn *insn);
/** Goes before a block. It may change the mode. */
void write_function_edge(struct translator *translator, const struct insn *first);

// block_code.c
/** Returns the address that it falls through to, or 0. */
ph_addr write_block(struct translator *translator, ph_addr pc, const struct insn *first);
