// analysis/sites/separation.h: chooses the sites whose phases are followed apart from the other accesses of
// their instance. A stencil's reads make no phase together, but each makes one alone. And where a busy site's
// accesses are tangled with others, their order costs much and tells nothing.
// The choice rests on *looks*, each at 32 accesses of the site in a row. Those fall at fixed counts, so the
// outcome is the same however the accesses were grouped into events. A site that is apart stays so.
#pragma once

#include "analysis/sites/site_run.h"

/** What a look has seen so far. Each count is of the site's steps. */
struct look {
	uint32_t seen;                               // accesses
	uint8_t moves, turns, unit_steps, odd_steps; // of the site alone; the last are by no whole element
	uint8_t breaks;                              // the instance's own run began anew
	uint8_t scanning;                            // that run began at an end of the instance
	uint8_t mixed, crowded, shared; // by the other kind, by apart sites, by sites of its kind
	uint8_t ragged;                 // those last varied in number
	bool is_vetoed;
	int64_t heading;
	uint64_t birth, offset, run_accesses, others, apart, own, gap; // as of the last access
};

struct site_course {
	uint64_t next_look; // the site's accesses before it, from the one before; or 0 before the first
	uint32_t thread;    // of `run`
	union {
		struct look look;
		struct site_run run;
	};
};

/** All zeros is empty. */
struct separation {
	VEC(int64_t) countdowns; // by site: its accesses that may go to their track unseen; the caller counts
	VEC(struct site_course) sites;
	struct u64_map parked; // the other threads' runs, by site and thread
};

void separation_add_site(struct separation *separation, const struct site *site);
/** An access that the countdown did not cover, of a site that is not apart. Returns the elements touched. */
uint64_t separation_look(struct separation *separation, struct instance *instance, struct site *site,
                         uint64_t offset);
void separation_switch_thread(struct separation *separation, const struct site *site, uint32_t thread);
/** For columns that are all apart. Returns the same. */
uint64_t separation_add_run(struct separation *separation, struct instance *instance,
                            const struct instance_run *run);
/** Tallies the runs as they stand into `objects`, which are the histories by id or copies of them. */
void separation_tally(const struct separation *separation, const struct site *sites,
                      struct history *const *objects);
void separation_deinit(struct separation *separation);

/** Before the site's next access. */
static inline struct site_run *separation_run_of(struct separation *separation, struct instance *instance,
                                                 const struct site *site)
{
	struct site_course *course = &separation->sites.items[site->id];
	if (ph_unlikely(course->thread != instance->thread))
		separation_switch_thread(separation, site, instance->thread);
	return &course->run;
}

/** Returns the elements read plus those written. */
__attribute__((always_inline)) static inline uint64_t separation_add_apart(struct separation *separation,
                                                                           struct instance *instance,
                                                                           const struct site *site,
                                                                           uint64_t offset)
{
	uint64_t touched =
		site_run_add(separation_run_of(separation, instance, site), instance, site, offset);
	instance_draw_access(instance, site, offset, touched);
	return touched;
}
