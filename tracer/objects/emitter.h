// tracer/objects/emitter.h: hands out ids, announces things before their use, and batches single accesses.
// The sink's first error is kept, and nothing but the end is sent after it.
#pragma once

#include "tracer/objects/pool_counts.h"
#include "tracer/objects/sweep.h"
#include "tracer/program/program.h"

// The slack lets a short loop's accesses be written at once.
enum { EMITTER_BATCH = 512, EMITTER_SLACK = 1024 };

struct emitter {
	// No access in the batch must come after a row of a sweep.
	struct access *batch_end, batch[EMITTER_BATCH + EMITTER_SLACK];
	uint64_t batch_number, singles; // so far
	struct sweeps sweeps;
	struct pool_counts counts;
	struct event_sink *sink;
	struct ph_error *error;
	uint32_t thread, site_count, object_count;
	VEC(uint32_t) free_instances;
	struct u64_map sites;
	bool started;
	VEC(struct event_warning) warnings; // those from before the start are sent after it
};

void emitter_init(struct emitter *emitter, struct event_sink *sink, apartness_query *ask, void *context);
void emitter_free(struct emitter *emitter);
/** Sends all that waits. */
void emitter_flush(struct emitter *emitter);
void emitter_send_batch(struct emitter *emitter);
/** As emit, whatever waits in the batch and the sweeps. */
void emitter_send(struct emitter *emitter, const struct event *event);
void emit(struct emitter *emitter, const struct event *event);
void emit_start(struct emitter *emitter, const struct event_start *start);
void emit_sort_begun(struct emitter *emitter);
void emit_thread(struct emitter *emitter, uint32_t thread);
/** Each text is sent once. */
__attribute__((format(printf, 3, 4))) void emit_warning(struct emitter *emitter, bool accesses_lost,
                                                        const char *format, ...);
/** Announces the object again if it was announced before. */
void emit_renamed(struct emitter *emitter, const struct traced_object *object);
/** `access_size` stands in for an unknown element size. */
void emit_birth(struct emitter *emitter, struct region *region, uint32_t access_size);
void emit_death(struct emitter *emitter, const struct region *region);

struct site_key {
	struct code_point *point;  // NULL for a library or system call
	struct code_point *caller; // the user's call that leads there, or NULL
	const char *via;           // for a library or system call
	uint32_t size;
	enum direction direction;
	struct code_point *call; // the library operation that it is part of, or NULL
	enum operation operation;
	bool counts; // false outside -function
	bool is_countable;
};

struct known_site {
	struct site_key key;
	uint32_t id;
};

/** For emit_site. */
const struct known_site *emitter_find_site(struct emitter *emitter, const struct site_key *key);

static inline bool sites_are_equal(const struct site_key *a, const struct site_key *b)
{
	return a->point == b->point && a->caller == b->caller && a->via == b->via && a->size == b->size &&
	       a->direction == b->direction && a->call == b->call && a->operation == b->operation;
}

static inline uint32_t emit_site(struct emitter *emitter, const struct site_key *key)
{
	if (!key->point)
		return emitter_find_site(emitter, key)->id;
	const struct known_site **recent = &key->point->recent_sites[!key->size];
	if (ph_unlikely(!*recent || !sites_are_equal(&(*recent)->key, key)))
		*recent = emitter_find_site(emitter, key);
	return (*recent)->id;
}

static inline void emit_access(struct emitter *emitter, struct access access)
{
	if (ph_unlikely(sweeps_are_in_way(&emitter->sweeps, access.instance, access.site)))
		sweeps_make_way(emitter, access.instance, access.site);
	*emitter->batch_end++ = access;
	if (ph_unlikely(emitter->batch_end >= emitter->batch + EMITTER_BATCH))
		emitter_send_batch(emitter);
}

static inline void emit_counted(struct emitter *emitter, const struct pool_head *pool, uint32_t site,
                                uint64_t times)
{
	pool_count_add(&emitter->counts, pool_counts_find(&emitter->counts, pool, &site, 1), times);
}

/** Call it before the region's plain size falls, or its instance or what its adapter watches changes. */
static inline void emitter_release_region(struct emitter *emitter, const struct region *region)
{
	if (region->instance < INSTANCE_UNBORN && emitter->sweeps.instances.items[region->instance].first)
		sweeps_close_instance(emitter, region->instance);
}
