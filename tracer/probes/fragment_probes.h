// tracer/probes/fragment_probes.h: the probes that -fragments adds: every access, whether or not it belongs
// to an object, and the places where a fragment begins, ends or reaches outside the program.
#pragma once

#include "tracer/probes/fragment_loops.h"

/** The most that they add to one instruction. */
enum { FRAGMENT_MAX_PROBES = 3, FRAGMENT_MAX_WORDS = 10 };

enum outside_use { USE_OF_STREAM, USE_OF_COUNTER, USE_OF_RANDOMNESS };

enum { INTEGER_ARGUMENTS = 6 };

extern const int8_t argument_gprs[INTEGER_ARGUMENTS];

/** By their addresses in the process. */
struct fragment_entries {
	struct u64_map functions; // to the function's number plus 1
	struct u64_map streams;
	struct u64_map library_functions; // by library_function_number: the entry that was reached first
	struct fragment_loops loops;
};

bool insn_is_push(const struct insn *insn);
bool fragments_need_operand(const struct probe_context *context, const struct mem_operand *operand);
void fragments_note_library_entry(const struct address_space *space, const struct library_function *function,
                                  ph_addr pc);
/** These two go before and after the accesses of `insn`. */
void fragments_plan_arrival(struct record_plan *record, struct probe_context *context,
                            const struct insn *insn);
void fragments_plan_departure(struct record_plan *record, const struct probe_context *context,
                              const struct insn *insn);
