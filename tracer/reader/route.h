// tracer/reader/route.h: how the plain accesses of a busy leg are read, in one calling context.
// Accesses at fixed distances from each other share a *tap*, and so one test of the bounds. What fails the
// test goes the general way, and now and then the taps are chosen again by where that led.
#pragma once

#include "tracer/probes/summary.h"
#include "tracer/reader/records.h"

enum {
	ROUTE_MOST_ROWS = 32, // of a loop; more are cheaper as a run
	LONGEST_REVIEW_GAP = 1 << 15
};

enum tap_kind {
	TAP_SWEPT,
	TAP_COUNTED, // in a pool
	TAP_IGNORED, // it has reached no object so far
	TAP_SINGLE,  // its accesses are sent one by one, since a sweep does not pay
	TAP_LINKED,  // the same, on the nodes of linked lists
	TAP_GENERAL,
	TAP_KINDS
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
	uint64_t context;    // see leg_context_of
	struct piece *piece; // or NULL
	uint32_t leg;        // in the block table
	uint32_t review_gap;
	int32_t credit; // the misses that may come before the taps are chosen again
	uint8_t tap_count;
	uint8_t first, probe_count; // of the leg
	bool heeds_caller;          // as its leg did then
	bool is_inside;             // -function
	struct probe *probes;       // copies of the leg's, which keep their sites
	struct tap taps[];
};

/** For leg_route. */
struct route *leg_find_route(struct traced_thread *thread, struct leg *leg, const uint64_t *record);
/** Brings its review so many misses nearer. */
void route_charge(struct traced_process *process, struct route *route, int32_t misses);
/** For a block that was picked at random: routes that never miss need reviews too. */
void routes_age(struct traced_process *process, const struct block *block);
/** The route ran as the batch filled, so it is likely to be one that sends many single accesses. */
void route_send_batch(struct traced_process *process, const struct route *route);

// route_plan.c
/** `columns` are the leg's in its summary, or NULL. False if the route's piece still fits its taps. */
bool route_choose_taps(struct emitter *emitter, struct route *route, const struct summary_column *columns);

// route_code.c
void route_compile(const struct traced_thread *thread, struct route *route, const uint64_t *record);

// route_rows.c
/** A summary's rows from `from` on, and then the first `more` probes of row `to`. */
void route_read_rows(struct traced_thread *thread, struct block *block, const uint64_t *record, uint64_t from,
                     uint64_t to, unsigned more);

/** Whether the tap can take so many rows at once, from 1 to ROUTE_MOST_ROWS. */
bool tap_fits_rows(struct traced_thread *thread, const struct tap *tap, ph_addr first, uint64_t stride,
                   uint64_t rows);
/** Only if all the route's taps fit. Open sweeps need no order between them. */
void tap_add_rows(struct traced_thread *thread, const struct tap *tap, ph_addr first, uint64_t stride,
                  uint64_t rows);
// The same for every `step`-th word of a list. The first writes them past a sweep's cursor, and the second
// keeps them.
bool tap_fits_list(struct traced_thread *thread, const struct tap *tap, const uint64_t *listed, uint64_t step,
                   uint64_t rows);
void tap_add_list(struct traced_thread *thread, const struct tap *tap, const uint64_t *listed, uint64_t step,
                  uint64_t rows);

// taps.c
typedef void tap_reader(struct traced_thread *thread, struct route *route, struct tap *tap, ph_addr address);
/** By kind. */
extern tap_reader *const tap_readers[TAP_KINDS];
/** The count of its members in that pool. */
struct pool_count *tap_count_in(struct emitter *emitter, const struct route *route, const struct tap *tap,
                                const struct pool_head *pool);
/** The general way, for some of a tap's members. */
void tap_read_members(struct traced_thread *thread, struct route *route, uint32_t members, ph_addr address);

/** The sites of library code depend on the whole context, and the user's on its lower half. */
static inline uint64_t leg_context_of(const struct traced_thread *thread, const struct leg *leg)
{
	return !leg->count ? 0 : leg->heeds_caller ? thread->context : (uint32_t)thread->context;
}

/** The one for the thread's context. NULL while the leg is not busy. */
static inline struct route *leg_route(struct traced_thread *thread, struct leg *leg, const uint64_t *record)
{
	struct route *route = leg->route;
	return route && route->context == leg_context_of(thread, leg) && route->credit > 0
	               ? route
	               : leg_find_route(thread, leg, record);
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
