// tracer/reader/piece.h: machine code that reads the records of a busy block, in the front itself.
// A *piece* is the code for a route or an agenda. It has their constants built in, calls C for all but the
// simplest tests, and jumps straight to the next piece. So the processor predicts the reader's branches as
// well as it did the target's. Whatever has no piece is left to records.c.
#pragma once

#include "disasm/encode/x86.h"
#include "tracer/objects/traced.h"
#include "tracer/probes/summary.h"

enum { GPR_RECORD = GPR_RBX, GPR_THREAD = GPR_RBP, GPR_TRACKER = GPR_R15 };
enum { PIECE_MOST_BYTES = 1 << 16 };

#define THREAD_FIELD(name) x86_at(GPR_THREAD, offsetof(struct traced_thread, name))

struct piece;

/** Where pieces stopped. */
struct stop {
	const uint64_t *record;
	uint64_t leg; // the first that is unread, or 0 if the tracker has not had the record either
};

/** A piece while it is being written. It must not depend on its own address. */
struct draft {
	struct x86_code code;
	const struct block *block;
	const struct block *successor; // one that has followed it, or NULL
	uint32_t body_at;
	uint8_t bytes[PIECE_MOST_BYTES];
};

struct pieces *pieces_create(void);
void pieces_destroy(struct pieces *pieces);
/** True once the system has refused memory that may hold code. */
bool pieces_are_refused(const struct pieces *pieces);
/** Makes room for all the process's blocks. Call it before the functions below. */
void pieces_prepare(struct traced_process *process);
/** The leg's records go to this piece from now on; with NULL, they stop there. */
void pieces_set_leg(struct traced_process *process, uint32_t leg, const struct piece *piece);
/** The same for the tracker's part of a block's. */
void pieces_set_agenda(struct traced_process *process, const struct block *block, const struct piece *piece);
/** From the piece's body on, until `thread->read_end` at the latest. */
struct stop piece_run(struct traced_thread *thread, const struct piece *piece, const uint64_t *record);

/** `record` is one of the block's. `leg` is where it stops if draft_require fails, as in struct stop. */
void draft_begin(struct draft *draft, const struct traced_thread *thread, const uint64_t *record,
                 const struct block *block, uint32_t leg);
/** For a summary: sets VARIABLE_ROWS, and stops at the record unless that is from 1 to `most`. */
void draft_take_rows(struct draft *draft, unsigned most);
void draft_require(struct draft *draft, int condition);
// These two change rax. The first is the record's word, plus a probe's addend.
void draft_load_address(struct draft *draft, int into, unsigned word, uint64_t addend);
void draft_load_sum(struct draft *draft, int into, const struct word_sum *sum, uint64_t addend);
/** Where the list of a summary's probe begins. */
struct address_form draft_list_of(const struct draft *draft, const struct probe *probe);
void draft_load_pointer(struct draft *draft, int into, const void *pointer);
#define draft_call(draft, function) draft_call_address(draft, (uintptr_t)(function))
void draft_call_address(struct draft *draft, uintptr_t function);
/** For a jump forward, which x86_jump began. */
void draft_land(struct draft *draft, uint32_t displacement_at);
void draft_go_to_leg(struct draft *draft, uint32_t leg);
void draft_go_to_next_record(struct draft *draft);
/** Takes the place of `old`, which may be NULL. NULL if there is no memory that may hold code. */
struct piece *draft_finish(const struct draft *draft, struct pieces *pieces, struct piece *old);

/** These last through a piece's calls. */
enum piece_variable { VARIABLE_ROWS = 1, VARIABLE_ROW };

static inline struct address_form piece_variable(enum piece_variable variable)
{
	return x86_at(GPR_RSP, variable * (int64_t)sizeof(uint64_t));
}

static inline struct address_form record_word(unsigned word)
{
	return x86_at(GPR_RECORD, word * (int64_t)sizeof(uint64_t));
}
