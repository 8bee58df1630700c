#include "analysis/phases/steps.h"

#include <emmintrin.h>
#include <string.h>

#include "core/memory.h"

/** Tests for multiples without a division (Granlund and Montgomery). */
struct multiple_test {
	uint32_t inverse, shift, limit;
};

static struct multiple_test multiple_test_of(uint32_t factor)
{
	uint32_t shift = __builtin_ctz(factor), odd = factor >> shift, inverse = odd;
	for (int round = 0; round < 4; round++) // Newton's method doubles the right bits each time
		inverse *= 2 - odd * inverse;
	return (struct multiple_test){ inverse, shift, UINT32_MAX / factor };
}

static inline uint32_t misses(uint32_t step, struct multiple_test test)
{
	uint32_t product = (uint32_t)abs((int32_t)step) * test.inverse;
	return (product >> test.shift | product << (-test.shift & 31)) > test.limit;
}

PH_VECTORIZED static bool are_multiples(const uint64_t *listed, int64_t stride, uint64_t count,
                                        struct multiple_test test)
{
	uint32_t missed = 0;
	if (stride == 1 && test.inverse == 1) {
		uint64_t differences = 0;
		for (uint64_t at = 1; at <= count; at++)
			differences |= listed[at] ^ listed[0];
		return !(differences & ((UINT64_C(1) << test.shift) - 1));
	}
	if (stride == 1)
		for (uint64_t at = 0; at < count; at++)
			missed |= misses(listed[at + 1] - listed[at], test);
	else
		for (; count; count--, listed += stride)
			missed |= misses(listed[stride] - listed[0], test);
	return !missed;
}

bool column_moves_by_elements(const struct run_column *column, uint64_t steps, const struct divisor *size,
                              uint64_t instance_size)
{
	if (!column->listed)
		return divide(llabs(column->stride), size) * size->value == (uint64_t)llabs(column->stride);
	return steps >= LEAST_FOR_MASKS && instance_size <= MOVES_MAX_OFFSET &&
	       size->value <= MOVES_MAX_OFFSET &&
	       (size->value == 1 ||
	        are_multiples(column->listed, column->stride, steps, multiple_test_of(size->value)));
}

PH_VECTORIZED static void take_steps(const uint64_t *restrict listed, int64_t stride, unsigned count,
                                     int32_t *restrict steps)
{
	if (stride == 1)
		for (size_t at = 0; at < count; at++)
			steps[at] = (int32_t)(listed[at + 1] - listed[at]);
	else
		for (size_t at = 0; at < count; at++, listed += stride)
			steps[at] = (int32_t)(listed[stride] - listed[0]);
}

static inline __m128i load(const int32_t *at)
{
	return _mm_loadu_si128((const __m128i *)at);
}

enum comparison { IS_ZERO, IS_NEGATIVE, IS_AS_BEFORE };

static inline __m128i compare(const int32_t *at, enum comparison comparison)
{
	return comparison == IS_NEGATIVE
	               ? load(at)
	               : _mm_cmpeq_epi32(load(at),
	                                 comparison == IS_ZERO ? _mm_setzero_si128() : load(at - 1));
}

static inline uint64_t mask_of(const int32_t *steps, enum comparison comparison)
{
	uint64_t mask = 0;
#pragma GCC unroll 4
	for (size_t at = 0; at < MOST_MOVES; at += 16) {
		const int32_t *part = steps + at;
		__m128i low = _mm_packs_epi32(compare(part, comparison), compare(part + 4, comparison)),
			high = _mm_packs_epi32(compare(part + 8, comparison), compare(part + 12, comparison));
		mask |= (uint64_t)_mm_movemask_epi8(_mm_packs_epi16(low, high)) << at;
	}
	return mask;
}

static uint64_t first_bits(unsigned count)
{
	return count ? UINT64_MAX >> (MOST_MOVES - count) : 0;
}

void column_find_moves(const struct run_column *column, unsigned count, struct moves *ret)
{
	int32_t *steps = ret->steps + 1;
	if (count < MOST_MOVES)
		memset(steps, 0, MOST_MOVES * sizeof(*steps));
	ret->steps[0] = 0;
	take_steps(column->listed, column->stride, count, steps);
	uint64_t moving = ~mask_of(steps, IS_ZERO);
	unsigned moves = 0;
	if (moving == first_bits(count)) {
		for (unsigned at = 0; at < MOST_MOVES; at++)
			ret->places[at] = at;
		moves = count;
	} else {
		for (; moving; moving &= moving - 1, moves++)
			steps[moves] = steps[ret->places[moves] = __builtin_ctzll(moving)];
	}
	uint64_t down = mask_of(steps, IS_NEGATIVE), compared = first_bits(moves) & ~UINT64_C(1);
	ret->count = moves;
	ret->turns = (down ^ down << 1) & compared;
	ret->uneven = ~mask_of(steps, IS_AS_BEFORE) & compared;
}
