// disasm/dataflow/strides.h: the addresses of a loop of one block, as exact sums of the registers at its top.
// Only 64-bit arithmetic is followed, so the sums wrap just as the machine's do.
#pragma once

#include "disasm/decode/effect.h"

struct register_sum {
	bool is_known;
	uint64_t constant, factors[GPR_COUNT];
};

/** The registers at some instruction. */
struct register_sums {
	struct register_sum gprs[GPR_COUNT];
};

void register_sums_begin(struct register_sums *sums);
void register_sums_step(struct register_sums *sums, const struct insn *insn, const struct effect *effect);
struct register_sum register_sums_address(const struct register_sums *sums, const struct address_form *form);
/** What `sum` gains in every iteration, if that is always the same. `bottom` is at the loop's end. */
struct register_sum register_sum_stride(const struct register_sums *bottom, const struct register_sum *sum);
