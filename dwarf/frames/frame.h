// dwarf/frames/frame.h: the machine state that locations are evaluated in, and unwinding from it.
#pragma once

#include "dwarf/elf/module.h"

enum { FRAME_GPRS = 16, FRAME_RSP = 4, FRAME_RBP = 5 };

struct frame_state {
	ph_addr pc;                // the file's own address; for a caller, its return address less one
	uint64_t bias;             // the module's load bias
	uint64_t gprs[FRAME_GPRS]; // in x86 encoding order (rax, rcx, rdx, rbx, rsp, ...), not DWARF's
	uint16_t known_gprs;
	uint16_t *gprs_read; // unless NULL, each register that an evaluation uses is marked here
	ph_addr tls_block;   // where the module's thread-locals begin for this thread, or 0
	bool (*read_memory)(void *context, ph_addr address, void *into, size_t size);
	void *context;
};

/** True if the canonical frame address at `pc` is a register plus a constant. */
bool module_cfa_rule(struct module *module, ph_addr pc, int *gpr_ret, int64_t *offset_ret);
bool frame_cfa(struct module *module, const struct frame_state *frame, uint64_t *ret);

/**
 * Turns the registers of `frame` into its caller's, of which only rsp and the callee-saved ones stay
 * known. The caller of this function finds the next module, and sets `pc` and `bias`. A signal frame
 * gives every register, and an interrupted address rather than a return address.
 */
bool frame_unwind(struct module *module, struct frame_state *frame, ph_addr *return_address_ret,
                  bool *interrupted_ret);
