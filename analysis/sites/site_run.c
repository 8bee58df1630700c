#include "analysis/sites/site_run.h"

#include "analysis/phases/steps.h"

/** Whose phases end, and where they go. Equal ones in a row, as a matrix's rows make, wait to go together. */
struct destination {
	const struct site_run *run;
	const struct site *site;
	struct line_tally *shared; // collects them for several sites; or NULL
	bool has_phases;
	uint64_t times;
	struct course waiting;
};

static void add_phases(struct line_tally *line, struct phase phase, const struct destination *into,
                       bool of_reads)
{
	phase_totals_add(&line->totals[phase.backward][phase.strict][true],
	                 &(struct phase_totals){ into->times, into->times * phase.accesses, phase.elements,
	                                         phase.stride });
	if (of_reads && (phase.stride == 1 || phase.elements >= LONG_PHASE_ELEMENTS))
		scan_note_cover(&line->shapes, &into->run->history->tallies[0], &phase, into->run->length,
		                into->times);
}

static void tally_waiting(struct destination *into)
{
	const struct course *course = &into->waiting;
	const struct site *site = into->site;
	struct history *history = into->run->history;
	struct divisor size = divisor_up_to(history->element_size, course->travel);
	uint64_t width = course->width,
		 step = course->flags & MONOTONE_RUN_UNEVEN ? 0 : divide(llabs(course->stride), &size);
	struct phase phase = {
		.backward = course->stride < 0,
		.strict = site->apart == APART_UNMIXED && !(course->flags & MONOTONE_RUN_MIXED),
		.elements = ph_min(divide(course->travel, &size) + width, course->positions * width),
		.accesses = course->accesses * width,
		.stride = width == 1 ? step : step && step <= width,
	};
	if (!phase_is_long(phase.stride ? phase.elements : course->positions, phase.stride))
		return;
	if (into->shared) {
		if (!into->has_phases)
			*into->shared = (struct line_tally){ 0 };
		into->has_phases = true;
		add_phases(into->shared, phase, into, true);
		return;
	}
	for (int write = 0; write < 2; write++)
		if (site->line_bits[write])
			add_phases(tally_line(&history->tallies[write], site->line), phase, into, !write);
}

static inline void finish(struct destination *into)
{
	if (into->times)
		tally_waiting(into);
}

/** `accesses` are those of the course that are its own. */
static inline void tally_course(const struct course *course, uint64_t accesses, struct destination *into)
{
	const struct course *waiting = &into->waiting;
	if (into->times && !((course->stride ^ waiting->stride) | (course->travel ^ waiting->travel) |
	                     (course->positions ^ waiting->positions) | (accesses ^ waiting->accesses) |
	                     (course->flags ^ waiting->flags))) {
		into->times++;
		return;
	}
	finish(into);
	into->waiting = *course;
	into->waiting.accesses = accesses;
	into->times = 1;
}

static void share_phases(const struct line_tally *shared, struct history *history, const struct site *site)
{
	for (int write = 0; write < 2; write++) {
		if (!site->line_bits[write])
			continue;
		struct line_tally *line = tally_line(&history->tallies[write], site->line);
		for (unsigned kind = 0; kind < 4; kind++)
			phase_totals_add(&line->totals[kind / 2][kind % 2][true],
			                 &shared->totals[kind / 2][kind % 2][true]);
		if (!write) {
			amount_add(&line->shapes.covering, shared->shapes.covering);
			line->shapes.whole_passes += shared->shapes.whole_passes;
		}
	}
}

/** With `more` positions. */
static inline bool may_be_long(const struct course *course, uint64_t more)
{
	return course->positions + more >=
	       (course->width == 1 ? LONG_EVEN_PHASE_ELEMENTS : PHASE_MIN_ELEMENTS);
}

/** Touches of the last position beyond what the others got. They belong to whatever comes next. */
static uint64_t surplus_of(const struct course *course)
{
	if (ph_likely(!course->retouches))
		return 0;
	uint64_t usual = (course->accesses - course->positions - course->retouches) / (course->positions - 1);
	return course->retouches - ph_min(usual, course->retouches);
}

/** `step` is not 0. */
__attribute__((always_inline)) static inline void move(struct course *course, int64_t step,
                                                       struct destination *into)
{
	if (course->stride && (course->stride ^ step) < 0) {
		uint64_t kept = course->retouches + 1;
		if (may_be_long(course, 0)) {
			kept = surplus_of(course);
			tally_course(course, course->accesses - kept, into);
		}
		course_restart(course, kept ?: 1);
		if (!kept)
			return;
	}
	course->flags |= (course->stride && course->stride != step) * MONOTONE_RUN_UNEVEN |
	                 !!(course->flags & MONOTONE_RUN_MIXED_IF_GROWN) * MONOTONE_RUN_MIXED;
	course->stride = step;
	course->travel += llabs(step);
	course->positions++;
	course->accesses++;
	course->retouches = 0;
}

void site_run_close(struct site_run *run, const struct site *site)
{
	struct destination into = { .run = run, .site = site };
	if (may_be_long(&run->course, 0))
		tally_course(&run->course, run->course.accesses - surplus_of(&run->course), &into);
	finish(&into);
	run->course.positions = run->birth = 0;
}

void site_run_take_over(struct site_run *run, struct instance *instance, const struct site *site,
                        uint64_t offset)
{
	struct track *track = &instance->track;
	const struct divisor *size = &track->element_size;
	struct lane *lane = &track->lanes[site->write];
	const struct monotone_run *taken = &lane->monotone;
	uint64_t first = divide(offset, size), width = divide(offset + site->size - 1, size) - first + 1;
	*run = (struct site_run){ 0 };
	lane_flush(lane, size);
	if (taken->elements < LONG_PHASE_ELEMENTS + width || !taken->heading ||
	    taken->low != (int64_t)first || taken->flags & MONOTONE_RUN_HAS_LEAD)
		return;
	uint64_t step = ph_max((uint64_t)llabs(taken->stride), width);
	*run = (struct site_run){
		.birth = instance->birth,
		.last = first * size->value,
		.others = site->apart == APART_UNMIXED ? track_others(track, site->write) : 0,
		.length = instance->length,
		.history = instance->history,
		.course = { taken->heading * (int64_t)(step * size->value),
		            (taken->elements / width - 1) * step * size->value, taken->elements / width,
		            taken->accesses / width, taken->retouches, width,
		            taken->flags & (MONOTONE_RUN_MIXED | MONOTONE_RUN_MIXED_IF_GROWN |
		                            MONOTONE_RUN_UNEVEN) },
	};
	struct lane *writes = &track->lanes[1];
	if (site->direction == DIRECTION_UPDATE) {
		lane_flush(writes, size);
		if (writes->monotone.accesses < taken->accesses) { // the writes would be overstated
			*run = (struct site_run){ 0 };
			return;
		}
		monotone_run_forget(&writes->monotone);
	}
	monotone_run_forget(&lane->monotone);
}

void site_run_move(struct site_run *run, const struct site *site, int64_t step)
{
	struct destination into;
	into.run = run, into.site = site, into.shared = NULL, into.times = 0;
	move(&run->course, step, &into);
	finish(&into);
}

static void follow_stride(struct course *course, int64_t stride, uint64_t steps, struct destination *into)
{
	if (!stride) {
		course_retouch(course, steps);
		return;
	}
	do
		move(course, stride, into);
	while (--steps && !course->stride);
	course->travel += steps * llabs(stride);
	course->positions += steps;
	course->accesses += steps;
}

/** `column` begins at the access that the course has reached. */
static inline void follow_moves(struct course *course, const struct run_column *column, unsigned steps,
                                struct destination *into)
{
	struct moves moves;
	column_find_moves(column, steps, &moves);
	unsigned done = 0; // steps
	for (unsigned at = 0; at < moves.count; at++) {
		course_retouch(course, moves.places[at] - done);
		move(course, moves.steps[1 + at], into);
		done = moves.places[at] + 1;
		if (!course->stride)
			continue;
		uint64_t turns = moves.turns >> at >> 1;
		unsigned more = turns ? (unsigned)__builtin_ctzll(turns) : moves.count - at - 1;
		if (!may_be_long(course, more) && turns) {
			// On to the next turn that enough moves follow, or to the last.
			uint64_t near = turns >> 1 | turns >> 2;
			near |= course->width == 1 ? near >> 2 | near >> 4 : 0;
			at += __builtin_ctzll(turns & ~near);
			done = moves.places[at] + 1;
			course_restart(course, 1);
			continue;
		}
		unsigned reached = moves.places[at + more] + 1;
		course->flags |=
			!!(moves.uneven >> at >> 1 & ((UINT64_C(1) << more) - 1)) * MONOTONE_RUN_UNEVEN;
		course->travel += llabs((int64_t)(column->listed[reached * column->stride] -
		                                  column->listed[done * column->stride]));
		course->stride = moves.steps[1 + at + more];
		course->positions += more;
		course->accesses += reached - done;
		at += more;
		done = reached;
	}
	course_retouch(course, steps - done);
}

static void follow_column(struct course *course, const struct run_column *column, uint64_t steps,
                          struct destination *into)
{
	if (!column->listed) {
		follow_stride(course, column->stride, steps, into);
		return;
	}
	struct course copy = *course; // which can stay in registers
	for (uint64_t at = 0; at < steps; at += MOST_MOVES) {
		struct run_column rest = run_column_from(*column, at);
		follow_moves(&copy, &rest, ph_min(steps - at, MOST_MOVES), into);
	}
	*course = copy;
}

static bool move_alike(const struct run_column *a, const struct run_column *b)
{
	return a->listed == b->listed && a->stride == b->stride;
}

/** What became of one column's course, for the next that begins the same. */
struct outcome {
	const struct site *site; // or NULL
	struct course before, after;
	struct line_tally phases;
	bool has_phases;
};

static uint64_t add_column(const struct apart_column *column, struct instance *instance, uint64_t steps,
                           struct outcome *outcome)
{
	const struct site *site = column->bound.site;
	const struct run_column *listing = column->bound.column;
	struct site_run *run = column->run;
	uint64_t first = run_column_offset(listing, 0), touched = site_run_add(run, instance, site, first);
	if (is_too_short_for_long_phases(instance)) {
		site_run_note_idle(run, instance, site, steps);
		return touched + track_count_site(&instance->track, site,
		                                  steps * (touched >> (site->direction == DIRECTION_UPDATE)));
	}
	if (!outcome->site || outcome->site->apart != site->apart ||
	    memcmp(&outcome->before, &run->course, sizeof(run->course)) != 0) {
		struct destination into = { run, site, .shared = &outcome->phases };
		outcome->site = site;
		outcome->before = outcome->after = run->course;
		follow_column(&outcome->after, listing, steps, &into);
		finish(&into);
		outcome->has_phases = into.has_phases;
	}
	if (outcome->has_phases)
		share_phases(&outcome->phases, run->history, site);
	run->course = outcome->after;
	site_run_note_calm(run, instance);
	run->last += run_column_offset(listing, steps) - first;
	return touched + track_count_site(&instance->track, site, steps * run->course.width);
}

/** For a column whose steps are no whole elements, as when the bytes of a struct are read in turn. */
static uint64_t add_unaligned(const struct apart_column *column, struct instance *instance,
                              uint64_t iterations)
{
	enum { CHUNK = 256 };
	const struct site *site = column->bound.site;
	const struct divisor size = instance->track.element_size;
	uint64_t positions[CHUNK], touched = 0;
	for (uint64_t from = 0, count; from < iterations; from += count) {
		count = ph_min(iterations - from, CHUNK);
		bool are_narrow = count > LEAST_FOR_MASKS && instance->size <= MOVES_MAX_OFFSET;
		for (uint64_t at = 0; at < count && are_narrow; at++) {
			uint64_t offset = run_column_offset(column->bound.column, from + at);
			positions[at] = divide(offset, &size) * size.value;
			are_narrow = offset + site->size <= positions[at] + size.value;
		}
		struct run_column aligned = { .stride = 1, .listed = positions };
		struct outcome outcome;
		outcome.site = NULL;
		if (are_narrow)
			touched += add_column(&(struct apart_column){ { &aligned, site }, column->run },
			                      instance, count - 1, &outcome);
		for (uint64_t at = 0; !are_narrow && at < count; at++)
			touched += site_run_add(column->run, instance, site,
			                        run_column_offset(column->bound.column, from + at));
	}
	return touched;
}

uint64_t site_runs_add(const struct apart_column *columns, unsigned count, struct instance *instance,
                       uint64_t iterations)
{
	struct outcome outcome;
	uint64_t touched = 0;
	bool is_bulk = false;
	for (const struct apart_column *column = columns; column < columns + count; column++) {
		const struct run_column *listing = column->bound.column;
		if (column == columns || !move_alike(listing, column[-1].bound.column)) {
			is_bulk = iterations > 1 &&
			          column_moves_by_elements(listing, iterations - 1,
			                                   &instance->track.element_size, instance->size);
			outcome.site = NULL;
		}
		touched += is_bulk ? add_column(column, instance, iterations - 1, &outcome)
		                   : add_unaligned(column, instance, iterations);
	}
	return touched;
}
