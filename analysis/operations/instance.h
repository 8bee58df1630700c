// analysis/operations/instance.h: a live instance, with a track for each thread, and the object's history
// that it adds to. It is reused after a death, so that a birth allocates nothing.
#pragma once

#include "analysis/operations/edit_phase.h"
#include "analysis/operations/operations.h"
#include "analysis/phases/site_table.h"

/** What all instances of one object id did. Counts and phases are whole once those have died. */
struct history {
	struct event_object about;
	struct site_table *sites;
	struct divisor element_size;
	double long_insert_length;
	uint64_t instances;
	uint64_t longest_storage; // in elements, of the instances without edits
	uint64_t longest_list;    // of those with
	struct amount reallocations;
	uint64_t touched[2]; // [write]: reads and writes in their own right
	uint64_t tagged[2];  // [write]: those that belong to other operations
	struct ledger ledger;
	struct tally tallies[2]; // [write]
	struct picture picture;
};

/** As instance_draw_range, for an instance that has no track. */
void untracked_draw_range(struct history *history, uint32_t instance_size, const struct site *site,
                          uint64_t offset, uint64_t size);

/** All zeros is free. */
struct instance {
	struct history *history; // NULL in a free slot
	uint32_t thread;         // whose track is at hand
	uint32_t apart_sites;    // that went apart while they were on it
	uint64_t birth;          // from 1, and no other instance has it
	uint64_t size;
	struct track track;
	bool edited;
	uint64_t length; // elements; until the first edit, as many as fit
	struct edit_group growth;
	struct u64_map parked; // the other threads' tracks
};

void instance_begin(struct instance *instance, struct history *history, uint64_t size, uint32_t thread);
/** Does nothing to a free slot. */
void instance_end(struct instance *instance);
void instance_resize(struct instance *instance, const struct event_resize *resize);
/** After an edit. */
void instance_set_length(struct instance *instance, uint64_t length);
void instance_deinit(struct instance *instance);
void instance_switch_thread(struct instance *instance, uint32_t thread);

// These two draw the samples that fell in what was just added.
void instance_draw_range(struct instance *instance, const struct site *site, uint64_t offset, uint64_t size);
void instance_draw_run(struct instance *instance, const struct instance_run *run, uint64_t touched);

/** As track_queue_accesses. It stops before an access that is to be drawn. */
static inline size_t instance_queue_accesses(struct instance *instance, const struct site *sites,
                                             const struct access *accesses, size_t count)
{
	struct picture *picture = &instance->history->picture;
	count = ph_min(count, picture->next_sample - picture->clock);
	count = sites[accesses->site].tagged ? operations_add_streak(instance, sites, accesses, count)
	                                     : track_queue_accesses(&instance->track, sites, accesses, count);
	picture->clock += count;
	return count;
}

// These two move the picture's clock on by what was just added.
static inline void instance_draw_access(struct instance *instance, const struct site *site, uint64_t offset,
                                        uint64_t touched)
{
	struct picture *picture = &instance->history->picture;
	picture->clock += touched;
	if (ph_unlikely(picture_wants_sample(picture)))
		instance_draw_range(instance, site, offset, site->size);
}

static inline void instance_draw_iterations(struct instance *instance, const struct instance_run *run,
                                            uint64_t touched)
{
	struct picture *picture = &instance->history->picture;
	picture->clock += touched;
	if (ph_unlikely(picture_wants_sample(picture)))
		instance_draw_run(instance, run, touched);
}

// These three return the number of elements touched.
uint64_t instance_add_range(struct instance *instance, const struct site *site, uint64_t offset,
                            uint64_t size);

__attribute__((always_inline)) static inline uint64_t instance_add_run(struct instance *instance,
                                                                       const struct instance_run *run)
{
	uint64_t touched = ph_unlikely(instance->track.watching | run_has_operation(run))
	                           ? operations_add_run(instance, run)
	                           : track_add_run(&instance->track, run);
	instance_draw_iterations(instance, run, touched);
	return touched;
}

__attribute__((always_inline)) static inline uint64_t instance_add(struct instance *instance,
                                                                   const struct site *site, uint64_t offset)
{
	uint64_t touched = track_add(&instance->track, site, offset)
	                           ?: operations_add(instance, site, offset, site->size);
	instance_draw_access(instance, site, offset, touched);
	return touched;
}
