#include "analysis/phases/monotone_run.h"

static bool is_wide(const struct touch *touch)
{
	return touch->low != touch->high;
}

static bool is_familiar(const struct monotone_run *stretch, const struct touch *touch)
{
	return stretch->familiar_lines & line_bit(touch->line);
}

static bool has_one_line(const struct monotone_run *stretch)
{
	return !(stretch->flags & MONOTONE_RUN_SEVERAL_LINES);
}

/** Whether it is a phase even without its lead. */
static bool is_established(const struct monotone_run *stretch)
{
	uint64_t lead = stretch->flags & MONOTONE_RUN_HAS_LEAD ? stretch->lead.elements : 0;
	return stretch->elements - lead >= PHASE_MIN_ELEMENTS;
}

static void note_stride(struct monotone_run *stretch, int64_t step)
{
	if (!step)
		return;
	if (stretch->stride && stretch->stride != step)
		stretch->flags |= MONOTONE_RUN_UNEVEN;
	stretch->stride = step;
}

static void absorb_lead(struct monotone_run *stretch)
{
	if (!(stretch->flags & MONOTONE_RUN_HAS_LEAD))
		return;
	stretch->flags = (stretch->flags & ~MONOTONE_RUN_HAS_LEAD) | stretch->lead.flags;
	note_stride(stretch, stretch->lead.stride);
}

/** Makes a lead of all but the last touch, which was of one element. */
static void split_off_lead(struct monotone_run *stretch, uint32_t line)
{
	absorb_lead(stretch);
	stretch->lead =
		(struct monotone_run_lead){ stretch->elements - 1, stretch->accesses - 1, stretch->stride,
		                            stretch->flags & (MONOTONE_RUN_MIXED | MONOTONE_RUN_UNEVEN) };
	stretch->flags = MONOTONE_RUN_HAS_LEAD;
	stretch->stride = 0;
	stretch->line = line;
	stretch->familiar_lines |= line_bit(line);
}

static void settle_lead(struct monotone_run *stretch)
{
	if (stretch->lead.elements < PHASE_MIN_ELEMENTS && has_one_line(stretch) && is_established(stretch)) {
		stretch->elements -= stretch->lead.elements;
		stretch->accesses -= stretch->lead.accesses;
	} else {
		absorb_lead(stretch);
	}
}

/** Touches of the last element beyond what the others got. They belong to whatever comes next. */
static uint64_t surplus_retouches(const struct monotone_run *stretch)
{
	uint64_t earlier = stretch->accesses - stretch->elements - stretch->retouches;
	uint64_t usual = earlier / (stretch->elements - 1);
	return stretch->retouches - ph_min(usual, stretch->retouches);
}

/** The instance's length at the stretch's last touch. */
static uint64_t length_then(const struct monotone_run *stretch)
{
	bool idle = stretch->flags & MONOTONE_RUN_RESIZED && stretch->accesses == stretch->accesses_by_then;
	return idle ? stretch->earlier_length : stretch->length;
}

void monotone_run_set_length(struct monotone_run *stretch, uint64_t length)
{
	stretch->earlier_length = length_then(stretch);
	stretch->accesses_by_then = stretch->accesses;
	stretch->flags |= MONOTONE_RUN_RESIZED;
	stretch->length = length;
}

/** Tallies the stretch, which is a phase. Returns how many touches of its last element were left out. */
__attribute__((always_inline)) static inline uint64_t tally_phase(struct monotone_run *stretch)
{
	uint64_t length = length_then(stretch);
	if (ph_unlikely(stretch->flags & MONOTONE_RUN_HAS_LEAD))
		settle_lead(stretch);
	uint64_t surplus = ph_unlikely(stretch->retouches) ? surplus_retouches(stretch) : 0;
	uint64_t stride = stretch->heading ? llabs(stretch->stride) : 1;
	struct phase phase = {
		.line = stretch->line,
		.backward =
			stretch->heading ? stretch->heading < 0 : stretch->flags & MONOTONE_RUN_DESCENDING,
		.strict = !(stretch->flags & MONOTONE_RUN_MIXED),
		.elements = stretch->elements,
		.accesses = stretch->accesses - surplus,
		.stride = stride * !(stretch->flags & MONOTONE_RUN_UNEVEN),
	};
	tally_add(stretch->tally, phase);
	if ((phase.stride == 1 || phase.elements >= LONG_PHASE_ELEMENTS) && stretch->tally->of_reads)
		scan_note(stretch->tally, &stretch->scans,
		          &(struct placed_phase){ phase, stretch->low, length, !has_one_line(stretch),
		                                  stretch->extra != 0 });
	return surplus;
}

static inline void start(struct monotone_run *stretch, const struct touch *touch)
{
	stretch->low = touch->low;
	stretch->extra = touch->high - touch->low;
	stretch->heading = stretch->stride = 0;
	stretch->elements = stretch->extra + 1;
	stretch->accesses = touch->accesses;
	stretch->retouches = 0;
	stretch->line = touch->line;
	stretch->flags = touch->mixed * MONOTONE_RUN_MIXED | touch->descending * MONOTONE_RUN_DESCENDING;
	stretch->familiar_lines |= line_bit(touch->line);
}

/** 1 or -1 if the touch lies wholly to one side of the last, though they may share an end; else 0. */
static int64_t heading_to(const struct monotone_run *stretch, const struct touch *touch)
{
	int64_t high = stretch->low + stretch->extra;
	if (touch->low >= high && touch->high > high)
		return 1;
	return touch->high <= stretch->low && touch->low < stretch->low ? -1 : 0;
}

static void advance(struct monotone_run *stretch, const struct touch *touch, int64_t heading)
{
	int64_t step =
		heading > 0 ? touch->low - (stretch->low + stretch->extra) : touch->high - stretch->low;
	note_stride(stretch, step);
	if (stretch->extra || is_wide(touch))
		note_stride(stretch, heading);
	if (touch->interrupted || touch->mixed || stretch->flags & MONOTONE_RUN_MIXED_IF_GROWN)
		stretch->flags |= MONOTONE_RUN_MIXED;
	if (touch->line != stretch->line)
		stretch->flags |= MONOTONE_RUN_SEVERAL_LINES;
	stretch->low = touch->low;
	stretch->extra = touch->high - touch->low;
	stretch->heading = heading;
	stretch->elements += stretch->extra + (step != 0);
	stretch->accesses += touch->accesses;
	stretch->retouches = 0;
	stretch->line = touch->line;
}

/** Whether the phase is plainly one line's loop, so that the lines seen with it no longer belong together. */
static bool stands_alone(const struct monotone_run *stretch)
{
	return (stretch->elements >= LONG_PHASE_ELEMENTS || stretch->flags & MONOTONE_RUN_HAS_LEAD) &&
	       has_one_line(stretch);
}

__attribute__((always_inline)) static inline void follow_phase_with(struct monotone_run *stretch,
                                                                    const struct touch *touch)
{
	if (!is_familiar(stretch, touch) || stands_alone(stretch))
		stretch->familiar_lines = line_bit(touch->line);
	uint64_t surplus = tally_phase(stretch);
	int64_t heading = ph_unlikely(surplus) ? heading_to(stretch, touch) : 0;
	if (heading && !is_wide(touch)) {
		monotone_run_restart_at_last(stretch, surplus, touch->line);
		advance(stretch, touch, heading);
	} else {
		start(stretch, touch);
	}
}

void monotone_run_turn_from_phase(struct monotone_run *stretch, int64_t element, uint32_t line,
                                  bool interrupted)
{
	follow_phase_with(stretch, &(struct touch){ element, element, 1, line, .interrupted = interrupted });
	stretch->quick_lines = stretch->familiar_lines;
}

static bool is_retouch(const struct monotone_run *stretch, const struct touch *touch)
{
	int64_t high = stretch->low + stretch->extra;
	// Without a heading, the same range again is the next pass over it.
	if (stretch->extra && !stretch->heading)
		return false;
	if (is_wide(touch))
		return touch->low == stretch->low && touch->high == high && is_familiar(stretch, touch);
	return touch->low == (stretch->heading > 0 ? high : stretch->low);
}

static void retouch(struct monotone_run *stretch, const struct touch *touch)
{
	if (is_wide(touch)) {
		stretch->accesses += touch->accesses;
		stretch->flags |= (touch->interrupted || touch->mixed) * MONOTONE_RUN_MIXED_IF_GROWN;
		return;
	}
	stretch->low = touch->low;
	stretch->extra = 0;
	bool familiar = is_familiar(stretch, touch);
	// An unfamiliar line that only touches the element again is no part of the loop.
	monotone_run_retouch(stretch, familiar ? touch->line : stretch->line, touch->interrupted);
	if (!familiar && !is_established(stretch))
		split_off_lead(stretch, touch->line);
}

static void move_on(struct monotone_run *stretch, const struct touch *touch)
{
	int64_t heading = heading_to(stretch, touch);
	bool familiar = is_familiar(stretch, touch);
	bool may_join = familiar || (!is_wide(touch) && !is_established(stretch));
	if (!heading || heading == -stretch->heading || !may_join) {
		if (stretch->elements >= PHASE_MIN_ELEMENTS) {
			follow_phase_with(stretch, touch);
			return;
		}
		if (stretch->extra || is_wide(touch)) {
			start(stretch, touch);
			return;
		}
		// No phase claims the last element, so it may be the first of the next.
		monotone_run_restart_at_last(stretch, stretch->retouches + 1, touch->line);
	}
	advance(stretch, touch, heading);
	if (!familiar)
		split_off_lead(stretch, touch->line);
}

void monotone_run_add(struct monotone_run *stretch, const struct touch *touch)
{
	if (!stretch->elements)
		start(stretch, touch);
	else if (is_retouch(stretch, touch))
		retouch(stretch, touch);
	else
		move_on(stretch, touch);
	stretch->quick_lines = stretch->extra ? 0 : stretch->familiar_lines;
}

void monotone_run_close(struct monotone_run *stretch)
{
	if (stretch->elements >= PHASE_MIN_ELEMENTS)
		tally_phase(stretch);
	monotone_run_forget(stretch);
}
