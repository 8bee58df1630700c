// analysis/phases/divisor.h: turns byte offsets into element indices with a multiplication.
#pragma once

#include "core/memory.h"

struct divisor {
	uint64_t value;
	uint64_t reciprocal; // just over 2^63 / value; 0 where that would not be exact
};

static inline struct divisor divisor_of(uint64_t value)
{
	return (struct divisor){ value, (UINT64_C(1) << 63) / value + 1 };
}

/** The same divisor, fit for dividends up to `limit`. */
static inline struct divisor divisor_up_to(struct divisor divisor, uint64_t limit)
{
	if ((unsigned __int128)limit * divisor.value >> 63)
		divisor.reciprocal = 0;
	return divisor;
}

/** Only for a divisor that has a reciprocal. */
static inline uint64_t divide_by_reciprocal(uint64_t dividend, uint64_t reciprocal)
{
	return (unsigned __int128)(dividend * 2) * reciprocal >> 64;
}

static inline uint64_t divide(uint64_t dividend, const struct divisor *divisor)
{
	if (ph_unlikely(!divisor->reciprocal))
		return dividend / divisor->value;
	return divide_by_reciprocal(dividend, divisor->reciprocal);
}
