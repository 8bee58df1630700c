// analysis/intake.h: takes the accesses of the event stream, and gives each to its instance's track, or to
// its site's own run if that is apart.
#pragma once

#include "analysis/phases/separation.h"

/** All zeros but for `sites` is empty. */
struct intake {
	struct site_table *sites;
	VEC(struct instance) instances; // by id
	struct separation separation;
	uint32_t thread;
	uint64_t births;
};

void intake_add_birth(struct intake *intake, const struct event_birth *birth, struct history *history);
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
	struct instance *instance = &intake->instances.items[id];
	if (ph_unlikely(instance->thread != intake->thread))
		instance_switch_thread(instance, intake->thread);
	return instance;
}
