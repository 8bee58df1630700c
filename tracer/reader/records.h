// tracer/reader/records.h: turns a thread's records into events. This is the hot path of the front.
#pragma once

#include "tracer/reader/reader.h"

/**
 * Reads the records that begin before `end`, but stops after a stamp later than `until`. Returns where it
 * stopped, or NULL if they make no sense.
 */
const uint64_t *records_read(struct traced_thread *thread, const uint64_t *record, const uint64_t *end,
                             uint64_t until);

/** The accesses of so many records of one block in a row. */
void records_read_rows(struct traced_thread *thread, struct block *block, const uint64_t *record,
                       size_t count);

/** Fewer iterations are cheaper one by one. */
enum { MIN_LOOP_ITERATIONS = 6 };

// loop_records.c
/** Reads repeats of one block that has only plain accesses, as runs where it can. Returns their words. */
size_t records_read_loop(struct traced_thread *thread, struct block *block, const uint64_t *record,
                         const uint64_t *end);

/** Returns its length in words, or 0 if it makes no sense. */
size_t records_read_summary(struct traced_thread *thread, struct block *block, const uint64_t *record);

// probe_readers.c
/** `words` are the probe's own. */
typedef void probe_reader(struct traced_thread *thread, struct probe *probe, const uint64_t *words);
/** By kind, for those that concern objects. */
extern probe_reader *const probe_readers[PROBE_OTHER_ACCESS];

// access_records.c
void probe_choose_site(struct traced_thread *thread, struct probe *probe);
void probe_access_slowly(struct traced_thread *thread, struct probe *probe, ph_addr address);
/** For one that lies wholly in the region. */
void probe_access_in(struct traced_thread *thread, struct probe *probe, struct region *region,
                     ph_addr address);
void probe_access_shaped(struct traced_thread *thread, struct probe *probe, const uint64_t *words);
void probe_access_repeated(struct traced_thread *thread, struct probe *probe, const uint64_t *words);
/** An access made for the thread by a library function or the kernel. */
void thread_access_via(struct traced_thread *thread, const char *via, bool copies, enum direction direction,
                       struct span span);

static inline void probe_access(struct traced_thread *thread, struct emitter *emitter, struct probe *probe,
                                ph_addr address)
{
	const struct region *region = probe->region;
	if (ph_likely(region && region_holds_plainly(region, address, probe->size))) {
		if (ph_likely(region->instance < INSTANCE_UNBORN && probe_site_is_current(thread, probe) &&
		              !(probe->watched & region->watched))) {
			if (ph_likely(probe->counts | thread->inside))
				emit_access(emitter, (struct access){ region->instance, probe->site,
				                                      address - region->begin });
			return;
		}
		if (region->instance == INSTANCE_UNTRACED)
			return;
	}
	probe_access_slowly(thread, probe, address);
}
