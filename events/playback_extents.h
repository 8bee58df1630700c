// events/playback_extents.h: a set of addresses, as ranges in order that neither overlap nor touch.
// The bytes of a set are kept packed: those of each range in turn.
#pragma once

#include "core/vec.h"
#include "events/address.h"

struct extent {
	ph_addr begin, end;
};

typedef VEC(struct extent) extents;

/** A range that lies before the last one leaves the set in need of extents_normalise. */
void extents_add(extents *set, ph_addr begin, ph_addr end);
/** The same, for a set that may get the same ranges again and again. */
void extents_add_again(extents *set, ph_addr begin, ph_addr end);
/** The same for each range of `more`. */
void extents_add_all(extents *set, const extents *more);
void extents_normalise(extents *set);
uint64_t extents_size(const extents *set);
/** Copies the bytes of `part` out of those of `whole`, which must cover it. */
void extents_pick(const extents *whole, const uint8_t *bytes, const extents *part, uint8_t *into);
