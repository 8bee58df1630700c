// Objects of many small blocks that have no order: maps, hash tables and plain structs. All the blocks of one
// share an instance, so that an allocation is no event, and their accesses are only counted. But while an
// iterator walks a map or a hash table, an access has the position that it has reached, and so makes a phase.
#include "tracer/containers/lists.h"

struct pool {
	struct pool_head head; // first
	uint32_t label;
	struct region instance; // in no map: its size covers the most nodes that there have been at once
	uint64_t count;
	const struct region *first, *last; // of the walk; only compared
	uint64_t position;
	bool has_advanced; // since `last` was accessed
};

static void grow(struct traced_process *process, struct pool *pool, uint64_t size, bool is_rehash)
{
	if (size <= pool->instance.size && !is_rehash)
		return;
	pool->instance.size = ph_max(pool->instance.size, size);
	emit(&process->trace->emitter,
	     &(struct event){ EVENT_RESIZE,
	                      .resize = { pool->instance.instance, pool->instance.size, is_rehash } });
}

static struct pool *pool_for(struct traced_process *process, const struct region *region)
{
	struct traced_object *object = region->object;
	struct pool *pool = u64_map_get(&process->pools, (uintptr_t)object);
	if (pool)
		return pool;
	object->about.element_size = object->about.element_size ?: region->size;
	pool = ph_new(struct pool);
	pool->instance = (struct region){ .size = object->about.element_size,
		                          .instance = INSTANCE_UNBORN,
		                          .storage = region->storage,
		                          .object = object };
	u64_map_put(&process->pools, (uintptr_t)object, pool);
	storage_announce(process, &pool->instance, 0);
	pool->label = ph_min(process->pools.count, LABELS);
	pool->head = (struct pool_head){ pool->instance.instance, pool->label };
	return pool;
}

/** False if the access is no part of the walk, which then ends. */
static bool walk_to(struct pool *pool, const struct region *region)
{
	if (region == pool->last)
		return true;
	if (!pool->has_advanced || region == pool->first || pool->position + 1 >= pool->count) {
		pool->head.label = pool->label;
		return false;
	}
	pool->position++;
	pool->last = region;
	pool->has_advanced = false;
	return true;
}

static bool locate(struct region *region, struct span span, enum direction direction, struct access *ret)
{
	(void)span, (void)direction;
	struct pool *pool = region->list;
	if (!walk_to(pool, region))
		return false;
	*ret = (struct access){ region->instance, 0, pool->position * region->object->about.element_size };
	return true;
}

static void count_access(const struct list_access *access)
{
	struct emitter *emitter = &access->process->trace->emitter;
	if (access->site.counts)
		emit_counted(emitter, access->region->list, emit_site(emitter, &access->site), 1);
}

static void on_walked_access(const struct list_access *access)
{
	struct region *region = access->region;
	struct pool *pool = region->list;
	bool is_walked = pool->head.label == NO_LABEL;
	// The nodes that an iterator passes through are not those that it stops at.
	if (action_of(&access->site) == ACTION_ADVANCE) {
		if (!is_walked) {
			pool->first = pool->last = region;
			pool->position = 0;
			pool->head.label = NO_LABEL;
		}
		pool->has_advanced = true;
	} else if (!is_walked || !walk_to(pool, region)) {
		count_access(access);
		return;
	}
	struct list_access as_element = *access;
	as_element.site.size = 1;
	list_emit_access(&as_element, region->instance, pool->position * region->object->about.element_size,
	                 1, access->site.operation);
}

static void on_plain_access(const struct list_access *access)
{
	const struct region *region = access->region;
	if (access->span.size <= access->site.size) {
		count_access(access);
		return;
	}
	// A struct with a payload may be larger than the instance, round which the range then wraps.
	uint64_t room = ((const struct pool *)region->list)->instance.size,
		 offset = (access->span.address - region->begin) % room;
	for (uint64_t left = access->span.size, size; left; left -= size, offset = 0) {
		size = ph_min(left, room - offset);
		list_emit_access(access, region->instance, offset, size, access->site.operation);
	}
}

static void on_ending(struct traced_process *process, struct region *region)
{
	(void)process;
	((struct pool *)region->list)->count -= region->is_node;
	region->instance = INSTANCE_UNBORN;
}

static const struct list_adapter plain_adapter = { .access = on_plain_access, .ending = on_ending };
static const struct list_adapter walked_adapter = { on_walked_access, NULL, on_ending, locate, true };

static uint32_t line_of_call(const struct traced_thread *thread)
{
	return thread->caller ? thread->caller->place.line : 0;
}

void pool_block_added(struct traced_process *process, struct traced_thread *thread, struct region *region,
                      enum pool_part part)
{
	struct pool *pool = pool_for(process, region);
	const struct event_object *about = &region->object->about;
	bool is_walked = object_kind_is_keyed(about->kind);
	region->list = pool;
	region->instance = pool->instance.instance;
	region->adapter = is_walked ? &walked_adapter : &plain_adapter;
	region->plain_size = 0;
	region->is_pooled = true;
	region->watched = is_walked ? WATCH_EDITS : 0;
	region_map_label(&process->regions, region, pool->label);
	region->is_node = part == POOL_NODE;
	pool->count += region->is_node;
	bool counts_nodes = is_walked || about->kind == OBJECT_NODES;
	grow(process, pool, ph_max(pool->count * about->element_size, counts_nodes ? 0 : region->size),
	     false);
	if (!thread || about->kind != OBJECT_HASH)
		return;
	// An insert makes its node first, and then finds that the table is too small.
	if (part == POOL_BUCKETS && thread->hash_pool && thread->hash_line == line_of_call(thread))
		grow(process, thread->hash_pool, 0, true);
	thread->hash_pool = part == POOL_NODE ? pool : NULL;
	thread->hash_line = line_of_call(thread);
}

void pools_free(struct traced_process *process)
{
	pool_counts_send(&process->trace->emitter);
	u64_map_each(slot, &process->pools)
		emit_death(&process->trace->emitter, &((struct pool *)slot->value)->instance);
	u64_map_free(&process->pools, free);
}
