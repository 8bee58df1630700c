// events/order.h: how much of the accesses' order the analysis needs, so that a producer may group them.
// Each site's own accesses always keep their order. Those of two sites on one instance keep theirs, and their
// place among the instance's other events, unless the sites' demands agree. Instances need no order between
// them.
#pragma once

#include "events/event.h"

/** Whether a site's phases are followed apart from its instance's other accesses. It only ever rises. */
enum apartness {
	APART_NOT,
	APART_UNMIXED, // and it still matters whether the other kind of access comes in between
	APART_MIXED,
	APART_SORTING, // part of a library's sort, whose accesses are only counted
};

typedef enum apartness apartness_query(void *context, uint32_t site);

// A demand has a bit for each kind of access that it makes, and further up, for each that must not come
// between.
enum { DEMAND_SORTS = 4, DEMAND_KINDS = DIRECTION_UPDATE | DEMAND_SORTS, DEMAND_SHIFT = 3 };

/** Several sites demand the union. */
static inline unsigned order_demand_of(enum apartness apartness, enum direction direction)
{
	unsigned kinds = apartness == APART_SORTING ? DEMAND_SORTS : direction;
	unsigned excluded = apartness == APART_NOT     ? DEMAND_KINDS
	                    : apartness == APART_MIXED ? DEMAND_SORTS
	                                               : DEMAND_KINDS ^ kinds;
	return kinds | excluded << DEMAND_SHIFT;
}

/** The demands that do not agree with these. */
static inline unsigned order_clashes_of(unsigned demands)
{
	return demands >> DEMAND_SHIFT | (demands & DEMAND_KINDS) << DEMAND_SHIFT;
}

static inline bool order_demands_clash(unsigned a, unsigned b)
{
	return order_clashes_of(a) & b;
}

/** Whether accesses with these demands must keep their order among themselves. */
static inline bool order_is_needed(unsigned demands)
{
	return order_demands_clash(demands, demands);
}
