#include "analysis/phases/backlog.h"

#include <emmintrin.h>

enum { LANES = 4, WORTH_COMPARING = 8 };

/** Bit i tells of the step from entry i-1 to entry i. Bits 0 and 1 mean nothing. */
struct steps {
	uint64_t halts;       // it stays on the element, or lies past the last entry
	uint64_t turns;       // it goes the other way than the step before, if neither is a halt
	uint64_t uneven;      // it differs from the step before
	uint64_t interrupted; // the other kind of access came first
	uint64_t new_line;
};

static __m128i load(const uint32_t *at)
{
	return _mm_loadu_si128((const __m128i *)at);
}

/** Shifts each lane's sign into the low end of `mask`. */
static uint64_t with_signs(uint64_t mask, __m128i lanes)
{
	return mask << LANES | (unsigned)_mm_movemask_ps(_mm_castsi128_ps(lanes));
}

static struct steps compare_steps(const struct backlog *backlog, unsigned count)
{
	uint64_t same = 0, down = 0, even = 0, interrupted = 0, same_line = 0;
	for (size_t end = (count + LANES - 1) / LANES * LANES; end; end -= LANES) {
		const uint32_t *elements = backlog->elements + BACKLOG_PADDING + end - LANES;
		const uint32_t *tags = backlog->tags + BACKLOG_PADDING + end - LANES;
		__m128i now = load(elements), before = load(elements - 1), step = _mm_sub_epi32(now, before);
		same = with_signs(same, _mm_cmpeq_epi32(now, before));
		down = with_signs(down, step);
		even = with_signs(even, _mm_cmpeq_epi32(step, _mm_sub_epi32(before, load(elements - 2))));
		interrupted = with_signs(interrupted, _mm_slli_epi32(load(tags), 31));
		same_line = with_signs(same_line, _mm_cmpeq_epi32(_mm_srli_epi32(load(tags), 1),
		                                                  _mm_srli_epi32(load(tags - 1), 1)));
	}
	return (struct steps){ same | UINT64_MAX << count, down ^ down << 1, ~even, interrupted, ~same_line };
}

static int64_t element_at(const struct backlog *backlog, size_t at)
{
	return backlog->elements[BACKLOG_PADDING + at];
}

static uint32_t line_at(const struct backlog *backlog, size_t at)
{
	return backlog->tags[BACKLOG_PADDING + at] / 2;
}

__attribute__((always_inline)) static inline void add_entry(const struct backlog *backlog, size_t at,
                                                            struct monotone_run *monotone)
{
	monotone_run_add_element(monotone, element_at(backlog, at), line_at(backlog, at),
	                         backlog->tags[BACKLOG_PADDING + at] % 2);
}

/** The monotone run's last touch was the step to entry `at - 1`. Adds those that go on the same way. */
static size_t extend(const struct backlog *backlog, const struct steps *steps, size_t at,
                     struct monotone_run *monotone)
{
	uint64_t stops = (steps->halts | steps->turns) >> at, taken = (~stops & (stops - 1)) << at;
	size_t count = __builtin_ctzll(stops), last = at + count - 1;
	monotone->flags |= !!(steps->interrupted & taken) * MONOTONE_RUN_MIXED |
	                   !!(steps->uneven & taken) * MONOTONE_RUN_UNEVEN |
	                   !!(steps->new_line & taken) * MONOTONE_RUN_SEVERAL_LINES;
	monotone->elements += count;
	monotone->accesses += count;
	monotone->low = element_at(backlog, last);
	monotone->stride = monotone->low - element_at(backlog, last - 1);
	monotone->line = line_at(backlog, last);
	return last + 1;
}

/**
 * Entry `at` turns from a monotone run too short to be a phase. Passes over more of those, to a turn that two
 * more steps follow or that is the last before a halt, and takes that turn.
 */
static size_t skip_short_runs(const struct backlog *backlog, const struct steps *steps, size_t at,
                              struct monotone_run *monotone)
{
	uint64_t halts = steps->halts >> at, turns = steps->turns >> at & ~halts & (halts - 1);
	at += __builtin_ctzll(turns & ~(turns >> 1 | turns >> 2));
	monotone->low = element_at(backlog, at - 1);
	monotone_run_restart_at_last(monotone, 1, line_at(backlog, at));
	monotone_run_step(monotone, element_at(backlog, at) - monotone->low, line_at(backlog, at),
	                  steps->interrupted >> at & 1);
	return at + 1;
}

static void drain_by_masks(const struct backlog *backlog, unsigned count, struct monotone_run *monotone)
{
	struct steps steps = compare_steps(backlog, count);
	for (size_t at = 0; at < count;) {
		add_entry(backlog, at++, monotone);
		bool just_stepped = at >= 2 && monotone->stride && !monotone->retouches;
		if (!just_stepped || backlog->lines & ~monotone->quick_lines)
			continue;
		at = extend(backlog, &steps, at, monotone);
		if (monotone->elements < PHASE_MIN_ELEMENTS && !(steps.halts >> at & 1))
			at = extend(backlog, &steps, skip_short_runs(backlog, &steps, at, monotone),
			            monotone);
	}
}

void backlog_drain(struct backlog *backlog, unsigned count, struct monotone_run *monotone)
{
	if (count >= WORTH_COMPARING)
		drain_by_masks(backlog, count, monotone);
	else
		for (size_t at = 0; at < count; at++)
			add_entry(backlog, at, monotone);
	backlog->lines = 0;
}
