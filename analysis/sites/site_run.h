// analysis/sites/site_run.h: the monotone run of one site that is followed apart from its instance's other
// accesses (separation.h). It needs no order between sites, so a site's accesses may come many at a time.
// Only its long phases are kept.
#pragma once

#include "analysis/operations/instance.h"

// After so many interruptions in a row, a site is taken to be mixed for good. Among a crowd of apart sites
// they need not be in a row, since its order would cost the whole crowd theirs.
enum { MOST_INTERRUPTIONS = 32, CROWD_OF_SITES = 64 };
// And so it is after so many accesses in a row to instances in which it can have no phase.
enum { MOST_IDLE_ACCESSES = 4096 };

/** The shape of a run so far, wherever it lies. Lengths are in bytes, between the starts of elements. */
struct course {
	int64_t stride; // the last step, or 0 before the first
	uint64_t travel, positions, accesses;
	uint64_t retouches; // of the last position
	uint32_t width;     // elements in each access
	uint32_t flags;     // enum monotone_run_flag
};

/** All zeros is empty. It outlives its instance, and is tallied when the site moves on to another. */
struct site_run {
	uint64_t birth;         // of the instance
	uint64_t last;          // where the latest access's first element begins
	uint64_t others;        // the instance's accesses of the other kind by then
	uint64_t interruptions; // the latest accesses that such a one came before
	uint64_t idle_accesses;
	uint64_t length; // and its elements
	struct history *history;
	struct course course;
};

/** A column of an apart site. */
struct apart_column {
	struct bound_column bound;
	struct site_run *run;
};

/** Columns that move alike share the work. Returns the elements read plus those written, and draws nothing.
 */
uint64_t site_runs_add(const struct apart_column *columns, unsigned count, struct instance *instance,
                       uint64_t iterations);
/** Begins a run after the site's last access in the track. A long phase that this was part of goes on in it.
 */
void site_run_take_over(struct site_run *run, struct instance *instance, const struct site *site,
                        uint64_t offset);
void site_run_close(struct site_run *run, const struct site *site);
/** For site_run_add. */
void site_run_move(struct site_run *run, const struct site *site, int64_t step);

static inline void course_restart(struct course *course, uint64_t touches)
{
	*course = (struct course){
		.positions = 1, .accesses = touches, .retouches = touches - 1, .width = course->width
	};
}

static inline void course_retouch(struct course *course, uint64_t times)
{
	course->accesses += times;
	course->retouches += times;
}

/** Returns the elements read plus those written. */
static inline uint64_t track_count_site(struct track *track, const struct site *site, uint64_t elements)
{
	track_count_apart(track, site->write, elements);
	if (ph_likely(site->direction != DIRECTION_UPDATE))
		return elements;
	track_count_apart(track, true, elements);
	return 2 * elements;
}

/** Its accesses are only counted, and leave a site's run as it is. */
static inline bool is_too_short_for_long_phases(const struct instance *instance)
{
	return instance->length < LONG_EVEN_PHASE_ELEMENTS;
}

/** For accesses to such an instance. */
static inline void site_run_note_idle(struct site_run *run, struct instance *instance,
                                      const struct site *site, uint64_t accesses)
{
	if (site->apart == APART_UNMIXED && (run->idle_accesses += accesses) >= MOST_IDLE_ACCESSES) {
		instance->history->sites->items[site->id].apart = APART_MIXED;
		run->others = 0;
	}
}

/** An access has followed the site's last with none of the other kind in between. */
static inline void site_run_note_calm(struct site_run *run, const struct instance *instance)
{
	run->interruptions *= instance->apart_sites >= CROWD_OF_SITES;
}

/** As site_runs_add, for one access. */
__attribute__((always_inline)) static inline uint64_t
site_run_add(struct site_run *run, struct instance *instance, const struct site *site, uint64_t offset)
{
	struct track *track = &instance->track;
	uint64_t first = divide(offset, &track->element_size), position = first * track->element_size.value,
		 width = divide(offset + site->size - 1, &track->element_size) - first + 1;
	if (is_too_short_for_long_phases(instance)) {
		site_run_note_idle(run, instance, site, 1);
		return track_count_site(track, site, width);
	}
	run->idle_accesses = 0;
	uint64_t others = site->apart == APART_UNMIXED ? track_others(track, site->write) : 0;
	if (run->birth != instance->birth || run->course.width != width) {
		if (ph_unlikely(run->course.positions >= PHASE_MIN_ELEMENTS))
			site_run_close(run, site);
		run->birth = instance->birth;
		run->history = instance->history;
		run->course.width = width;
		course_restart(&run->course, 1);
	} else {
		run->course.flags |= (others != run->others) * MONOTONE_RUN_MIXED_IF_GROWN;
		if (others != run->others)
			run->interruptions++;
		else
			site_run_note_calm(run, instance);
		if (position == run->last)
			course_retouch(&run->course, 1);
		else
			site_run_move(run, site, (int64_t)(position - run->last));
		if (ph_unlikely(run->interruptions == MOST_INTERRUPTIONS)) {
			instance->history->sites->items[site->id].apart = APART_MIXED;
			run->interruptions = others = 0;
		}
	}
	run->last = position;
	run->others = others;
	run->length = instance->length;
	return track_count_site(track, site, width);
}
