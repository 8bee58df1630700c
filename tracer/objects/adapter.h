// tracer/objects/adapter.h: how a container takes over the accesses to its regions. tracer/containers has one
// for each kind.
#pragma once

#include "tracer/objects/traced.h"

struct list_access {
	struct traced_process *process;
	struct traced_thread *thread;
	struct region *region;
	struct span span; // inside the region
	struct site_key site;
};

struct list_adapter {
	void (*access)(const struct list_access *access);
	/** The program is about to free it. May be NULL. */
	void (*releasing)(struct traced_thread *thread, struct region *region);
	/** The region is going, for whatever reason. May be NULL. */
	void (*ending)(struct traced_process *process, struct region *region);
	/** A short cut for an access outside any edit: where it falls. False if it needs `access`. May be
	 * NULL. */
	bool (*locate)(struct region *region, struct span span, enum direction direction, struct access *ret);
	bool counts_by_node; // each access is of one element, whatever its size
};

/** Emits the access as part of `operation`. */
void list_emit_access(const struct list_access *access, uint32_t instance, uint64_t offset, uint64_t size,
                      enum operation operation);
