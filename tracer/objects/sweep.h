// tracer/objects/sweep.h: gathers the offsets of a few sites that move together, to be sent as one run.
// A sweep is open on one instance at a time. The emitter closes it before anything that must come after its
// accesses (events/order.h), so a sweep changes how they travel, and not what the analysis finds.
#pragma once

#include "events/order.h"
#include "tracer/objects/region_map.h"

enum { SWEEP_ROWS = 256, SWEEP_SLACK = 48 };

struct sweep_member {
	uint32_t site;
	uint32_t delta; // bytes from the row's offset
};

struct sweep {
	uint64_t begin,
		limit; // it takes the addresses from `begin` that are less than `limit` on; 0 if closed
	uint64_t *cursor, *end;
	uint64_t rest, rests_until; // in batches, after failures
	uint32_t instance, reach;
	uint32_t place;     // among the open ones
	uint8_t demands;    // its members' when it opened
	uint8_t failures;   // openings in a row that did not pay
	bool has_paid;      // it has sent enough rows since then
	bool is_busy;       // it has been full since the last tidying
	struct sweep *next; // open on the same instance
	uint64_t *offsets;  // or NULL before it first opens
	uint32_t count;
	struct sweep_member members[];
};

struct swept_site {
	struct sweep *sweep; // the open one that has it, or NULL
	uint8_t direction;
	uint8_t demand;   // as last heard
	uint8_t clashes;  // the demands that it cannot share an instance with
	uint8_t quarrels; // between sweeps that both have it
};

/** Packed, since there may be millions. */
struct __attribute__((packed)) swept_instance {
	struct sweep *first;
	uint8_t demands; // of all those
};

/** All zeros is empty. */
struct sweeps {
	VEC(struct swept_site) sites;
	VEC(struct swept_instance) instances;
	VEC(struct sweep *) open;
	struct u64_map known;
	uint32_t age;         // events since the last tidying
	apartness_query *ask; // or NULL, for no sweeps at all
	void *context;
};

struct emitter;

void sweeps_add_site(struct sweeps *sweeps, enum direction direction);
/** Asks the analysis again. */
unsigned sweeps_demand_of(struct sweeps *sweeps, uint32_t site);
/** Whether the site should have a sweep to itself, since different blocks group it differently. */
bool sweeps_is_disputed(const struct sweeps *sweeps, uint32_t site);
/** The same members always give the same sweep. A row touches `reach` bytes. */
struct sweep *sweeps_find(struct sweeps *sweeps, const struct sweep_member *members, uint32_t count,
                          uint32_t reach);
/** False for a while after it has failed to pay. */
bool sweep_deserves_a_tap(const struct emitter *emitter, struct sweep *sweep);
/** Closes it where it was. False, leaving it so, if it keeps failing to pay. */
bool sweep_open(struct emitter *emitter, struct sweep *sweep, const struct region *region);
/** Sends its rows, once its cursor has reached its end. */
void sweep_send(struct emitter *emitter, struct sweep *sweep);
/** Closes those that must come before an access of the site. */
void sweeps_make_way(struct emitter *emitter, uint32_t instance, uint32_t site);
/** The same for any event. */
void sweeps_make_way_for(struct emitter *emitter, const struct event *event);
void sweeps_close_instance(struct emitter *emitter, uint32_t instance);
/** Now and then closes the idle ones, so that no access lags far behind the others in a saved trace. */
void sweeps_tidy(struct emitter *emitter);
void sweeps_close_all(struct emitter *emitter);
void sweeps_free(struct sweeps *sweeps);

/** False unless it is open round that address. */
static inline bool sweep_try_adding(struct emitter *emitter, struct sweep *sweep, ph_addr address)
{
	if (address - sweep->begin >= sweep->limit)
		return false;
	*sweep->cursor++ = address - sweep->begin;
	if (ph_unlikely(sweep->cursor >= sweep->end))
		sweep_send(emitter, sweep);
	return true;
}

static inline bool sweeps_are_in_way(const struct sweeps *sweeps, uint32_t instance, uint32_t site)
{
	const struct swept_site *swept = &sweeps->sites.items[site];
	return (uintptr_t)swept->sweep | (swept->clashes & sweeps->instances.items[instance].demands);
}
