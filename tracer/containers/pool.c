// Objects of many small blocks that have no order: maps, hash tables and plain structs. All the blocks of one
// share an instance, so that an allocation is no event. Each block of `nodes` is its element 0. In a map or a
// hash table an access has the position that an iterator has reached, so a walk shows as a linear phase.
#include "tracer/containers/lists.h"

struct pool {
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
	return pool;
}

static uint64_t walk_to(struct pool *pool, const struct region *region)
{
	if (region == pool->last)
		return pool->position;
	bool goes_on = pool->has_advanced && region != pool->first && pool->position + 1 < pool->count;
	pool->position = goes_on ? pool->position + 1 : 0;
	pool->first = goes_on ? pool->first : region;
	pool->last = region;
	pool->has_advanced = false;
	return pool->position;
}

static bool locate(struct region *region, struct span span, enum direction direction, struct access *ret)
{
	(void)span, (void)direction;
	*ret = (struct access){ region->instance, 0,
		                walk_to(region->list, region) * region->object->about.element_size };
	return true;
}

static void on_walked_access(const struct list_access *access)
{
	struct region *region = access->region;
	struct pool *pool = region->list;
	struct list_access as_element = *access;
	as_element.site.size = 1;
	// The nodes that an iterator passes through are not those that it stops at.
	if (action_of(&access->site) == ACTION_ADVANCE)
		pool->has_advanced = true;
	else
		walk_to(pool, region);
	list_emit_access(&as_element, region->instance, pool->position * region->object->about.element_size,
	                 1, access->site.operation);
}

static void on_plain_access(const struct list_access *access)
{
	const struct region *region = access->region;
	list_emit_access(access, region->instance, access->span.address - region->begin, access->span.size,
	                 access->site.operation);
}

static void on_ending(struct traced_process *process, struct region *region)
{
	(void)process;
	((struct pool *)region->list)->count -= region->is_counted;
	region->instance = INSTANCE_UNBORN;
}

static const struct list_adapter plain_adapter = { .access = on_plain_access,
	                                           .ending = on_ending,
	                                           .shares_instance = true };
static const struct list_adapter walked_adapter = { on_walked_access, NULL, on_ending, locate, true, true };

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
	region->plain_size = is_walked ? 0 : region->size;
	region->is_counted = part == POOL_NODE;
	pool->count += region->is_counted;
	grow(process, pool, ph_max(pool->count * about->element_size, region->plain_size), false);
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
	u64_map_each(slot, &process->pools)
		emit_death(&process->trace->emitter, &((struct pool *)slot->value)->instance);
	u64_map_free(&process->pools, free);
}

bool region_is_pooled(const struct region *region)
{
	return region->adapter == &plain_adapter || region->adapter == &walked_adapter;
}
