// analysis/intake.h: takes the accesses of the event stream, and gives each to its instance's track, or to
// its site's own run if that is apart.
#pragma once

#include "analysis/catalog.h"
#include "analysis/sites/separation.h"

/** One of a crowd of very short instances has no track, and its reads and writes are only counted. */
struct instance_slot {
	struct instance *instance; // NULL for such a one, and in a free slot
	uint32_t object, size;     // of such a one
};

/** All zeros but for `catalog` is empty. */
struct intake {
	struct catalog *catalog;
	VEC(struct instance_slot) slots; // by instance id
	VEC(struct instance *) spare;
	struct separation separation;
	uint32_t thread;
	uint64_t births;
};

void intake_add_birth(struct intake *intake, const struct event_birth *birth);
void intake_add_death(struct intake *intake, uint32_t id);
/** For intake_instance. */
struct instance *intake_give_track(struct intake *intake, uint32_t id);
// These return the elements read plus those written.
uint64_t intake_add_accesses(struct intake *intake, const struct event_accesses *batch);
uint64_t intake_add_range(struct intake *intake, const struct event_range *range);
uint64_t intake_add_run(struct intake *intake, const struct event_run *run);
/** Ends all phases. */
void intake_finish(struct intake *intake);
void intake_deinit(struct intake *intake);

/** With the current thread's track at hand. */
static inline struct instance *intake_instance(struct intake *intake, uint32_t id)
{
	struct instance *instance = intake->slots.items[id].instance ?: intake_give_track(intake, id);
	if (ph_unlikely(instance->thread != intake->thread))
		instance_switch_thread(instance, intake->thread);
	return instance;
}
