// dwarf/elf/thread_slots.h: the words in which the loader tells a module's code where a thread-local is.
#pragma once

#include "core/vec.h"
#include "dwarf/elf/module.h"

/** Once relocated, it is negative if it is a distance from the thread pointer; else it is for __tls_get_addr.
 */
struct thread_slot {
	ph_addr address;
	const char *name; // of a variable in another module; NULL for one in this
	uint64_t offset;  // from that variable, or else from the start of this module's block
};

typedef VEC(struct thread_slot) thread_slots;

/** Appends to `ret`. */
void module_thread_slots(const struct module *module, thread_slots *ret);
