// tracer/reader/route.h: how the plain accesses of a busy leg are read, in one calling context.
// Accesses at fixed distances from each other share a *tap*, and so one test of the bounds. What fails the
// test goes the general way, and now and then the taps are chosen again by where that led.
#pragma once

#include "tracer/probes/summary.h"
#include "tracer/reader/records.h"

enum { ROUTE_MOST_ROWS = 32 }; // of a loop; more are cheaper as a run

enum tap_kind {
	TAP_SWEPT,
	TAP_COUNTED, // in a pool
	TAP_IGNORED, // it has reached no object so far
	TAP_SINGLE,  // its accesses are sent one by one, since a sweep does not pay
	TAP_LINKED,  // the same, on the nodes of linked lists
	TAP_GENERAL,
};

struct tap {
	uint64_t addend;
	union {
		struct sweep *sweep;
		struct pool_count *count;
		const struct region *region; // the last that it fell in, or an empty one
	};
	uint32_t reach;   // bytes
	uint32_t members; // a bit for each of the route's probes
	union {
		uint32_t site;  // of the first member
		uint32_t label; // of its count's pool; 0 if that may be walked
	};
	uint8_t kind, word;
	uint8_t lowest;  // the member that `addend` is of
	uint8_t watched; // as in struct probe, of all members
};

struct route {
	uint64_t context; // as in struct leg
	uint32_t leg;     // in the block table
	uint32_t review_gap;
	int32_t credit; // the misses that may come before the taps are chosen again
	uint8_t tap_count, probe_count;
	bool is_inside;       // -function
	struct probe *probes; // copies of the leg's, which keep their sites
	struct tap taps[];
};

/** Gives the leg the taps for the thread's context. False while it is not busy. */
bool leg_find_taps(struct traced_thread *thread, struct leg *leg);
/** For a block that was picked at random: routes that never miss need reviews too. */
void routes_age(const struct block *block, const block_table *blocks);
/** The leg ran as the batch filled, so it is likely to be one that sends many single accesses. */
void leg_send_batch(struct emitter *emitter, struct leg *leg);
// These two are for tap_add.
void tap_add_linked(struct traced_thread *thread, struct leg *leg, struct tap *tap, ph_addr address);
void tap_miss(struct traced_thread *thread, struct leg *leg, struct tap *tap, ph_addr address);
/** The count of its members in that pool. */
struct pool_count *tap_count_in(struct emitter *emitter, const struct route *route, const struct tap *tap,
                                const struct pool_head *pool);
/** The general way, for some of a tap's members. */
void tap_read_members(struct traced_thread *thread, const struct leg *leg, uint32_t members, ph_addr address);

// route_plan.c
/** `columns` are the leg's in its summary, or NULL. */
void route_choose_taps(struct emitter *emitter, struct route *route, const struct summary_column *columns);

// route_rows.c
/** A summary's rows from `from` on, and then the first `more` probes of row `to`. */
void route_read_rows(struct traced_thread *thread, struct block *block, const uint64_t *record, uint64_t from,
                     uint64_t to, unsigned more);

static inline struct route *route_of(const struct leg *leg)
{
	return (struct route *)((char *)leg->taps - offsetof(struct route, taps));
}

/** Library code depends on the whole context, and the user's on its lower half. */
static inline uint64_t leg_context_of(const struct traced_thread *thread, const struct leg *leg)
{
	return thread->context << leg->context_shift;
}

static inline bool leg_has_taps(struct traced_thread *thread, struct leg *leg)
{
	return ph_likely(leg->context == leg_context_of(thread, leg)) || leg_find_taps(thread, leg);
}

/** What the reader's inner loops keep in registers. */
struct staging {
	struct emitter *emitter;
	struct region_map *regions;
	// The emitter's own are stale until staging_pause.
	struct access *end;
	struct staged_row *staged_end;
	struct pool_count **counted_end;
};

static inline struct staging staging_of(struct traced_thread *thread)
{
	struct emitter *emitter = &thread->process->trace->emitter;
	return (struct staging){ emitter, &thread->process->regions, emitter->batch_end, emitter->staged_end,
		                 emitter->counted_end };
}

// These go round all that may use the emitter.
static inline void staging_pause(const struct staging *staging)
{
	staging->emitter->batch_end = staging->end;
	staging->emitter->staged_end = staging->staged_end;
	staging->emitter->counted_end = staging->counted_end;
}

static inline void staging_resume(struct staging *staging)
{
	staging->end = staging->emitter->batch_end;
	staging->staged_end = staging->emitter->staged_end;
	staging->counted_end = staging->emitter->counted_end;
}

/** Leaves the emitter's slack free. */
static inline void staging_make_room(struct staging *staging, struct leg *leg)
{
	if (ph_unlikely(staging->end >= staging->emitter->batch + EMITTER_BATCH ||
	                staging->staged_end >= staging->emitter->staged + EMITTER_BATCH ||
	                staging->counted_end >= staging->emitter->counted + EMITTER_BATCH)) {
		staging_pause(staging);
		leg_send_batch(staging->emitter, leg);
		staging_resume(staging);
	}
}

static inline void tap_set_count(struct tap *tap, struct pool_count *count, const struct region *region)
{
	tap->count = count;
	tap->label = region->watched ? 0 : count->pool->label;
}

static inline uint32_t tap_label(const struct tap *tap)
{
	return ph_likely(tap->label) ? tap->label : tap->count->pool->label;
}

static inline bool tap_ignores(const struct tap *tap, struct region_map *regions, ph_addr address,
                               uint64_t size)
{
	return region_map_recalls_vacant(regions, address, size) ||
	       (region_holds(tap->region, address, size) && tap->region->instance == INSTANCE_UNTRACED) ||
	       cached_page_find_vacant(region_map_slot(regions, address), address, size);
}

static inline bool tap_may_send(const struct tap *tap, const struct region *region)
{
	return region->instance < INSTANCE_UNBORN && !(tap->watched & region->watched);
}

__attribute__((always_inline)) static inline bool
tap_try_single(struct staging *staging, const struct leg *leg, struct tap *tap, ph_addr address)
{
	const struct region *region = tap->region;
	if (!region_holds_plainly(region, address, tap->reach)) {
		region = region_map_find(staging->regions, address);
		if (!region)
			return region_map_knows_vacant(staging->regions, address, tap->reach);
		if (!region_holds_plainly(region, address, tap->reach))
			return false;
		tap->region = region;
	}
	uint32_t instance = region->instance;
	if (!tap_may_send(tap, region))
		return instance == INSTANCE_UNTRACED;
	uint64_t offset = address - region->begin;
	if (ph_likely(!(tap->members & (tap->members - 1)))) {
		if (sweeps_are_in_way(&staging->emitter->sweeps, instance, tap->site))
			return false;
		*staging->end++ = (struct access){ instance, tap->site, offset };
		return true;
	}
	struct access *end = staging->end;
	const struct probe *probes = route_of(leg)->probes;
	for (uint32_t members = tap->members; members; members &= members - 1) {
		const struct probe *probe = &probes[__builtin_ctz(members)];
		if (sweeps_are_in_way(&staging->emitter->sweeps, instance, probe->site))
			return false;
		*end++ = (struct access){ instance, probe->site, offset + probe->delta };
	}
	staging->end = end;
	return true;
}

__attribute__((always_inline)) static inline void tap_add(struct traced_thread *thread,
                                                          struct staging *staging, struct leg *leg,
                                                          struct tap *tap, ph_addr address)
{
	if (tap->kind == TAP_SWEPT) {
		uint64_t offset = address - tap->sweep->begin;
		if (ph_likely(offset < tap->sweep->limit)) {
			*staging->staged_end++ = (struct staged_row){ tap->sweep, offset };
			return;
		}
	} else if (tap->kind == TAP_COUNTED) {
		if (ph_likely(region_map_has_label(staging->regions, address, tap->reach, tap_label(tap)))) {
			*staging->counted_end++ = tap->count;
			return;
		}
	} else if (tap->kind == TAP_IGNORED
	                   ? tap_ignores(tap, staging->regions, address, tap->reach)
	                   : tap->kind == TAP_SINGLE && tap_try_single(staging, leg, tap, address)) {
		return;
	}
	staging_pause(staging);
	if (tap->kind == TAP_LINKED)
		tap_add_linked(thread, leg, tap, address);
	else
		tap_miss(thread, leg, tap, address);
	staging_resume(staging);
}

__attribute__((always_inline)) static inline void leg_read_accesses(struct traced_thread *thread,
                                                                    struct staging *staging, struct leg *leg,
                                                                    const uint64_t *record)
{
	if (ph_unlikely(!leg_has_taps(thread, leg))) {
		staging_pause(staging);
		probes_read_accesses(thread, leg_probes(&thread->process->blocks, leg), leg->count, record);
		staging_resume(staging);
		return;
	}
	struct tap *tap = leg->taps, *end = tap + leg->tap_count;
	do
		tap_add(thread, staging, leg, tap, record[tap->word] + tap->addend);
	while (++tap < end);
}
