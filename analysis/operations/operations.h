// analysis/operations/operations.h: takes the accesses that a track does not: those of a site with an
// operation, and all while it is watching. None of these draws the picture.
#pragma once

#include "analysis/phases/run.h"

struct instance;
struct site_table;

// These two return the elements read plus those written.
uint64_t operations_add(struct instance *instance, const struct site *site, uint64_t offset, uint64_t size);
uint64_t operations_add_run(struct instance *instance, const struct instance_run *run);
/** As track_queue_accesses, while they carry on the current operation. */
size_t operations_add_streak(struct instance *instance, const struct site *sites,
                             const struct access *accesses, size_t count);
void operations_add_edit(struct instance *instance, const struct event_edit *edit, uint32_t line);
/** Ends the thread's last library sort, which nothing else would tell from the next. */
void operations_begin_sort(struct site_table *sites, uint32_t thread);
/** Ends those of the current track, which must have an activity. */
void operations_close(struct instance *instance);
