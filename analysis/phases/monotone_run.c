#include "analysis/phases/monotone_run.h"

static bool is_wide(const struct element_range *touch)
{
	return touch->low != touch->high;
}

static bool is_familiar(const struct monotone_run *monotone, const struct element_range *touch)
{
	return monotone->familiar_lines & line_bit(touch->line);
}

static bool has_one_line(const struct monotone_run *monotone)
{
	return !(monotone->flags & MONOTONE_RUN_SEVERAL_LINES);
}

/** Whether it is a phase even without its lead. */
static bool is_established(const struct monotone_run *monotone)
{
	uint64_t lead = monotone->flags & MONOTONE_RUN_HAS_LEAD ? monotone->lead.elements : 0;
	return monotone->elements - lead >= PHASE_MIN_ELEMENTS;
}

static void note_stride(struct monotone_run *monotone, int64_t step)
{
	if (!step)
		return;
	if (monotone->stride && monotone->stride != step)
		monotone->flags |= MONOTONE_RUN_UNEVEN;
	monotone->stride = step;
}

static void absorb_lead(struct monotone_run *monotone)
{
	if (!(monotone->flags & MONOTONE_RUN_HAS_LEAD))
		return;
	monotone->flags = (monotone->flags & ~MONOTONE_RUN_HAS_LEAD) | monotone->lead.flags;
	note_stride(monotone, monotone->lead.stride);
}

/** Makes a lead of all but the last touch, which was of one element. */
static void split_off_lead(struct monotone_run *monotone, uint32_t line)
{
	absorb_lead(monotone);
	monotone->lead =
		(struct monotone_run_lead){ monotone->elements - 1, monotone->accesses - 1, monotone->stride,
		                            monotone->flags & (MONOTONE_RUN_MIXED | MONOTONE_RUN_UNEVEN) };
	monotone->flags = MONOTONE_RUN_HAS_LEAD;
	monotone->stride = 0;
	monotone->line = line;
	monotone->familiar_lines |= line_bit(line);
}

static void settle_lead(struct monotone_run *monotone)
{
	if (monotone->lead.elements < PHASE_MIN_ELEMENTS && has_one_line(monotone) &&
	    is_established(monotone)) {
		monotone->elements -= monotone->lead.elements;
		monotone->accesses -= monotone->lead.accesses;
	} else {
		absorb_lead(monotone);
	}
}

/** Touches of the last element beyond what the others got. They belong to whatever comes next. */
static uint64_t surplus_retouches(const struct monotone_run *monotone)
{
	uint64_t earlier = monotone->accesses - monotone->elements - monotone->retouches;
	uint64_t usual = earlier / (monotone->elements - 1);
	return monotone->retouches - ph_min(usual, monotone->retouches);
}

/** The instance's length at the monotone run's last touch. */
static uint64_t length_then(const struct monotone_run *monotone)
{
	bool idle =
		monotone->flags & MONOTONE_RUN_RESIZED && monotone->accesses == monotone->accesses_by_then;
	return idle ? monotone->earlier_length : monotone->length;
}

void monotone_run_set_length(struct monotone_run *monotone, uint64_t length)
{
	monotone->earlier_length = length_then(monotone);
	monotone->accesses_by_then = monotone->accesses;
	monotone->flags |= MONOTONE_RUN_RESIZED;
	monotone->length = length;
}

/** Tallies the monotone run, which is a phase. Returns how many touches of its last element were left out. */
__attribute__((always_inline)) static inline uint64_t tally_phase(struct monotone_run *monotone)
{
	uint64_t length = length_then(monotone);
	if (ph_unlikely(monotone->flags & MONOTONE_RUN_HAS_LEAD))
		settle_lead(monotone);
	uint64_t surplus = ph_unlikely(monotone->retouches) ? surplus_retouches(monotone) : 0;
	uint64_t stride = monotone->heading ? llabs(monotone->stride) : 1;
	struct phase phase = {
		.line = monotone->line,
		.backward =
			monotone->heading ? monotone->heading < 0 : monotone->flags & MONOTONE_RUN_DESCENDING,
		.strict = !(monotone->flags & MONOTONE_RUN_MIXED),
		.elements = monotone->elements,
		.accesses = monotone->accesses - surplus,
		.stride = stride * !(monotone->flags & MONOTONE_RUN_UNEVEN),
	};
	tally_add(monotone->tally, phase);
	if ((phase.stride == 1 || phase.elements >= LONG_PHASE_ELEMENTS) && monotone->tally->of_reads)
		scan_note(monotone->tally, &monotone->scans,
		          &(struct placed_phase){ phase, monotone->low, length, !has_one_line(monotone),
		                                  monotone->extra != 0 });
	return surplus;
}

static inline void start(struct monotone_run *monotone, const struct element_range *touch)
{
	monotone->low = touch->low;
	monotone->extra = touch->high - touch->low;
	monotone->heading = monotone->stride = 0;
	monotone->elements = monotone->extra + 1;
	monotone->accesses = touch->accesses;
	monotone->retouches = 0;
	monotone->line = touch->line;
	monotone->flags = touch->mixed * MONOTONE_RUN_MIXED | touch->descending * MONOTONE_RUN_DESCENDING;
	monotone->familiar_lines |= line_bit(touch->line);
}

/** 1 or -1 if the touch lies wholly to one side of the last, though they may share an end; else 0. */
static int64_t heading_to(const struct monotone_run *monotone, const struct element_range *touch)
{
	int64_t high = monotone->low + monotone->extra;
	if (touch->low >= high && touch->high > high)
		return 1;
	return touch->high <= monotone->low && touch->low < monotone->low ? -1 : 0;
}

static void advance(struct monotone_run *monotone, const struct element_range *touch, int64_t heading)
{
	int64_t step =
		heading > 0 ? touch->low - (monotone->low + monotone->extra) : touch->high - monotone->low;
	note_stride(monotone, step);
	if (monotone->extra || is_wide(touch))
		note_stride(monotone, heading);
	if (touch->interrupted || touch->mixed || monotone->flags & MONOTONE_RUN_MIXED_IF_GROWN)
		monotone->flags |= MONOTONE_RUN_MIXED;
	if (touch->line != monotone->line)
		monotone->flags |= MONOTONE_RUN_SEVERAL_LINES;
	monotone->low = touch->low;
	monotone->extra = touch->high - touch->low;
	monotone->heading = heading;
	monotone->elements += monotone->extra + (step != 0);
	monotone->accesses += touch->accesses;
	monotone->retouches = 0;
	monotone->line = touch->line;
}

/** Whether the phase is plainly one line's loop, so that the lines seen with it no longer belong together. */
static bool stands_alone(const struct monotone_run *monotone)
{
	return (monotone->elements >= LONG_PHASE_ELEMENTS || monotone->flags & MONOTONE_RUN_HAS_LEAD) &&
	       has_one_line(monotone);
}

__attribute__((always_inline)) static inline void follow_phase_with(struct monotone_run *monotone,
                                                                    const struct element_range *touch)
{
	if (!is_familiar(monotone, touch) || stands_alone(monotone))
		monotone->familiar_lines = line_bit(touch->line);
	uint64_t surplus = tally_phase(monotone);
	int64_t heading = ph_unlikely(surplus) ? heading_to(monotone, touch) : 0;
	if (heading && !is_wide(touch)) {
		monotone_run_restart_at_last(monotone, surplus, touch->line);
		advance(monotone, touch, heading);
	} else {
		start(monotone, touch);
	}
}

void monotone_run_turn_from_phase(struct monotone_run *monotone, int64_t element, uint32_t line,
                                  bool interrupted)
{
	follow_phase_with(monotone,
	                  &(struct element_range){ element, element, 1, line, .interrupted = interrupted });
	monotone->quick_lines = monotone->familiar_lines;
}

static bool is_retouch(const struct monotone_run *monotone, const struct element_range *touch)
{
	int64_t high = monotone->low + monotone->extra;
	// Without a heading, the same range again is the next pass over it.
	if (monotone->extra && !monotone->heading)
		return false;
	if (is_wide(touch))
		return touch->low == monotone->low && touch->high == high && is_familiar(monotone, touch);
	return touch->low == (monotone->heading > 0 ? high : monotone->low);
}

static void retouch(struct monotone_run *monotone, const struct element_range *touch)
{
	if (is_wide(touch)) {
		monotone->accesses += touch->accesses;
		monotone->flags |= (touch->interrupted || touch->mixed) * MONOTONE_RUN_MIXED_IF_GROWN;
		return;
	}
	monotone->low = touch->low;
	monotone->extra = 0;
	bool familiar = is_familiar(monotone, touch);
	// An unfamiliar line that only touches the element again is no part of the loop.
	monotone_run_retouch(monotone, familiar ? touch->line : monotone->line, touch->interrupted);
	if (!familiar && !is_established(monotone))
		split_off_lead(monotone, touch->line);
}

static void move_on(struct monotone_run *monotone, const struct element_range *touch)
{
	int64_t heading = heading_to(monotone, touch);
	bool familiar = is_familiar(monotone, touch);
	bool may_join = familiar || (!is_wide(touch) && !is_established(monotone));
	if (!heading || heading == -monotone->heading || !may_join) {
		if (monotone->elements >= PHASE_MIN_ELEMENTS) {
			follow_phase_with(monotone, touch);
			return;
		}
		if (monotone->extra || is_wide(touch)) {
			start(monotone, touch);
			return;
		}
		// No phase claims the last element, so it may be the first of the next.
		monotone_run_restart_at_last(monotone, monotone->retouches + 1, touch->line);
	}
	advance(monotone, touch, heading);
	if (!familiar)
		split_off_lead(monotone, touch->line);
}

void monotone_run_add(struct monotone_run *monotone, const struct element_range *touch)
{
	if (!monotone->elements)
		start(monotone, touch);
	else if (is_retouch(monotone, touch))
		retouch(monotone, touch);
	else
		move_on(monotone, touch);
	monotone->quick_lines = monotone->extra ? 0 : monotone->familiar_lines;
}

void monotone_run_close(struct monotone_run *monotone)
{
	if (monotone->elements >= PHASE_MIN_ELEMENTS)
		tally_phase(monotone);
	monotone_run_forget(monotone);
}
