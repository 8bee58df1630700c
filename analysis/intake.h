// analysis/intake.h: takes the accesses of the event stream, and gives each to its instance's track, or to
// its site's own run if that is apart.
#pragma once

#include "analysis/catalog.h"
#include "analysis/sites/separation.h"

/** One of a crowd of very short instances has no track, and its reads and writes are only counted. */
union instance_slot {
	struct instance *instance; // NULL in a free slot
	struct {
		uint16_t has_no_track; // 1, which no aligned pointer begins with
		uint16_t size;
		uint32_t object;
	};
};

/** NULL if it is free or has no track. */
static inline struct instance *slot_instance(union instance_slot slot)
{
	return ph_unlikely(slot.has_no_track & 1) ? NULL : slot.instance;
}

/** All zeros but for `catalog` is empty. */
struct intake {
	struct catalog *catalog;
	VEC(union instance_slot) slots; // by instance id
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
uint64_t intake_add_count(struct intake *intake, const struct event_count *count);
/** Ends all phases. */
void intake_finish(struct intake *intake);
void intake_deinit(struct intake *intake);

/** With the current thread's track at hand. */
static inline struct instance *intake_instance(struct intake *intake, uint32_t id)
{
	struct instance *instance = slot_instance(intake->slots.items[id]) ?: intake_give_track(intake, id);
	if (ph_unlikely(instance->thread != intake->thread))
		instance_switch_thread(instance, intake->thread);
	return instance;
}
