// disasm/decode/insn.h: one decoded x86-64 instruction, as a plain record: control flow, memory operands, and
// what a translator must know to move it. Register and flag facts err on the safe side.
// The xsave family is given its fixed 576 bytes only. AMX tile rows and clzero's line are not listed.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "events/address.h"
#include "events/event.h"

/** In encoding order. */
enum gpr {
	GPR_NONE = -1,
	GPR_RAX,
	GPR_RCX,
	GPR_RDX,
	GPR_RBX,
	GPR_RSP,
	GPR_RBP,
	GPR_RSI,
	GPR_RDI,
	GPR_R8,
	GPR_R9,
	GPR_R10,
	GPR_R11,
	GPR_R12,
	GPR_R13,
	GPR_R14,
	GPR_R15,
	GPR_COUNT
};

enum segment { SEGMENT_NONE, SEGMENT_FS, SEGMENT_GS };

/** segment + (base + index * scale + displacement), with registers as they are before the instruction. */
struct address_form {
	int8_t base, index; // enum gpr
	uint8_t scale;      // 1, 2, 4 or 8
	uint8_t segment;    // enum segment
	bool is_32_bit;     // the sum is cut to 32 bits
	bool rip_relative;  // then there is no base, and `displacement` is the absolute address
	int64_t displacement;
};

enum operand_shape {
	SHAPE_PLAIN,    // `size` bytes; also a string instruction with no repeat prefix
	SHAPE_REPEATED, // a rep string: `size` bytes each time, and the base register moves
	SHAPE_MASKED,   // `lanes` adjacent lanes of `size` bytes, each only if its mask says so
	SHAPE_PACKED,   // compress or expand: as many adjacent lanes as the mask has set
	SHAPE_GATHER,   // or scatter: `lanes` masked lanes, each with an index from `index_vector`
	SHAPE_BIT,      // the bt family: `extra_gpr`, signed and `size` bytes wide, picks the word
	SHAPE_XLAT,     // one byte; the low byte of `extra_gpr` is added
};

enum mask_kind { MASK_NONE, MASK_VECTOR_SIGNS, MASK_OPMASK, MASK_MMX_SIGNS };

struct mem_operand {
	struct address_form address; // a gather has no `index` here, but has its `scale`
	enum direction direction;
	enum operand_shape shape;
	uint16_t size;
	uint8_t lanes;
	uint8_t mask_kind;     // enum mask_kind
	uint8_t mask_register; // 0-15 for a vector, 1-7 for an opmask
	uint8_t index_vector;  // 0-31
	uint8_t index_size;    // 4 or 8
	int8_t extra_gpr;
	/** Mask bits that count. More than `lanes` in a broadcast, where bit i asks for lane i % `lanes`. */
	uint8_t mask_bits;
};

enum flow {
	FLOW_NEXT,          // may be copied as it is, but for a RIP-relative displacement
	FLOW_JUMP,          // to `target`
	FLOW_BRANCH,        // to `target` on `condition`
	FLOW_COUNT_BRANCH,  // loop, loope, loopne, jrcxz, jecxz: the last byte is the 8-bit displacement
	FLOW_CALL,          // to `target`
	FLOW_INDIRECT_JUMP, // through `target_gpr`, or else through operands[0]
	FLOW_INDIRECT_CALL,
	FLOW_RETURN,      // also drops `return_pop` bytes
	FLOW_SYSCALL,     // the syscall instruction
	FLOW_TRAP,        // int3, int1, int n but 0x80, ud0, ud1, ud2, hlt: raises a signal
	FLOW_TRANSACTION, // xbegin; `target` is the abort address
	FLOW_FOREIGN,     // int 0x80, sysenter, iret, and far or 16-bit jumps, calls and returns
};

/** How an instruction sets the stack pointer, other than by push, pop, call, ret, enter or leave. */
enum stack_change {
	STACK_UNCHANGED,
	STACK_BY_CONSTANT, // add or sub of a constant, lea from rsp or rbp, mov from rbp
	STACK_ALIGNED,     // and with a constant
	STACK_BY_REGISTER, // add or sub of a register or memory
	STACK_LOADED,      // anything else, such as mov from another register or from memory
};

enum { INSN_MAX_LENGTH = 15, INSN_MAX_OPERANDS = 2 };

struct insn {
	ph_addr address, target;
	uint8_t bytes[INSN_MAX_LENGTH], length;
	enum flow flow;
	uint8_t condition; // the low four bits of the jcc opcode
	int8_t target_gpr;
	uint16_t return_pop;
	uint8_t rip_displacement_at; // where in `bytes` a RIP-relative displacement lies (lea's too), or 0
	uint16_t gprs_used;          // bit n: any part of register n may be read or written, also implicitly
	bool reads_flags;            // may read CF, PF, AF, ZF, SF or OF
	bool kills_flags;            // always overwrites all six, or leaves them undefined
	bool pushes;                 // a register or an operand
	bool pushes_flags;           // pushf
	bool uses_gs;                // a GS operand, or a read or write of GS or its base
	bool synchronises;           // a lock prefix, xchg with memory, mfence or pause
	enum stack_change stack_change;
	/** lea's form, or `mov reg, rsp` as a form with no displacement (but not `mov rbp, rsp`). */
	bool takes_address;
	struct address_form address_taken;
	uint64_t immediate; // of a mov or push, which may be an address in code that is not PIE; else 0
	/** Reads come first. The implicit stack accesses of push, pop, call and ret are not listed. */
	uint8_t operand_count;
	struct mem_operand operands[INSN_MAX_OPERANDS];
};

struct decoder; // for one thread

struct ph_error *decoder_create(struct decoder **ret);
void decoder_destroy(struct decoder *decoder);
/** False if `code` does not begin with a whole, valid instruction. */
bool decoder_decode(struct decoder *decoder, const uint8_t *code, size_t size, ph_addr address,
                    struct insn *ret);

/** What an operand's bytes depend on, taken before the instruction runs. */
struct operand_values {
	ph_addr address;        // of its address_form, segment included
	uint64_t extra;         // of `extra_gpr`
	const uint8_t *mask;    // the mask register's bytes: 32 of a vector, else 8
	const uint8_t *indices; // lanes * index_size bytes of `index_vector`
};

struct span {
	ph_addr address;
	uint64_t size;
};

enum { OPERAND_MAX_SPANS = 64 };

/** The bytes touched, in lane order, with adjacent masked lanes joined. Not for SHAPE_REPEATED. */
size_t mem_operand_spans(const struct mem_operand *operand, const struct operand_values *values,
                         struct span ret[OPERAND_MAX_SPANS]);
/** Without the segment's base. */
uint64_t address_form_value(const struct address_form *form, const uint64_t gprs[GPR_COUNT]);
