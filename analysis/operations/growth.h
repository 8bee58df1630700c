// analysis/operations/growth.h: finds long inserts: a list grows at one end, from any thread, with nothing
// deleted, cleared or sorted meanwhile. So a queue or a stack has none, though it has relaxed insert phases.
#pragma once

#include "analysis/operations/instance.h"

void growth_add(struct instance *instance, const struct event_edit *insert, uint32_t line);
/** `accesses_since` are those of reads, writes and searches between the last edit and the sort. */
void growth_note_sort(struct instance *instance, uint32_t line, uint64_t accesses_since);
void growth_close(struct instance *instance);
