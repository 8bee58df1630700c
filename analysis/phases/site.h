// analysis/phases/site.h: what the hot path needs of a site, worked out once.
#pragma once

#include "analysis/phases/monotone_run.h"
#include "events/order.h"

struct site {
	uint32_t id, size;
	uint32_t line; // sites of one source line share it
	enum direction direction;
	enum operation operation;
	bool write;           // and does not read
	bool tagged;          // its accesses belong to that operation, and are none of the track's
	bool suspect;         // see site_table.h
	bool swaps;           // it has been half of a swap
	uint8_t varied_swaps; // of those, the ones of another width than the one before; it stops at its most
	uint32_t swap_width;
	uint8_t apart;      // enum apartness; see separation.h
	uint32_t fruitless; // what its writes as a suspect have cost
	// `size`; too much for an update, or if tagged or suspect, so that one test guards the quick paths
	uint64_t reach;
	uint64_t likeness;     // equal for sites of one operation and size; 0 for an update
	uint64_t line_bits[2]; // [write]: the line's bit if the site does that, else 0
};

static inline struct site site_of(const struct event_site *site, uint32_t line)
{
	bool tagged = site->operation != OPERATION_NONE && site->operation != OPERATION_FOR_EACH &&
	              site->operation != OPERATION_COPY;
	return (struct site){
		.id = site->id,
		.size = site->size,
		.line = line,
		.direction = site->direction,
		.write = site->direction == DIRECTION_WRITE,
		.operation = site->operation,
		.tagged = tagged,
		.reach = tagged || site->direction == DIRECTION_UPDATE ? INT64_MAX : site->size,
		.likeness = site->direction == DIRECTION_UPDATE
		                    ? 0
		                    : (uint64_t)site->operation << 32 | site->size,
		.line_bits = { site->direction & DIRECTION_READ ? line_bit(line) : 0,
		               site->direction & DIRECTION_WRITE ? line_bit(line) : 0 },
	};
}
