// Processes and threads come and go, and take their storage with them.

#include "tracer/containers/chain.h"
#include "tracer/heap/heap.h"
#include "tracer/loops/agenda.h"
#include "tracer/loops/handlers.h"
#include "tracer/objects/counters.h"
#include "tracer/reader/naming.h"
#include "tracer/reader/piece.h"
#include "tracer/reader/route.h"

struct ph_error *process_create(struct trace *trace, pid_t pid, struct traced_process **ret)
{
	*ret = ph_new(struct traced_process);
	(*ret)->trace = trace;
	(*ret)->reach.size = trace->program.selection.restricted ? 0 : UINT64_MAX;
	(*ret)->pieces = pieces_create();
	return address_space_open(&trace->program, pid, &(*ret)->space);
}

static void read_marks(const struct traced_process *process, const struct ring *ring)
{
	for (size_t mark = 0; ring->area && mark < process->marks.count; mark++)
		for (size_t at = 0; ring_marks(ring)[mark] && at < process->marks.items[mark].count; at++)
			process->marks.items[mark].first[at].has_run = true;
}

void process_destroy(struct traced_process *process)
{
	counters_read(process, true);
	while (process->threads.count)
		thread_destroy(vec_last(&process->threads));
	for (size_t at = 0; at < process->regions.slab.count; at++)
		if (region_map_item(&process->regions, at)->size)
			storage_remove(process, region_map_item(&process->regions, at));
	chain_pool_free(process);
	pools_free(process);
	u64_map_free(&process->deque_words, NULL);
	u64_map_free(&process->count_words, NULL);
	vec_each(ring, &process->rings) {
		read_marks(process, ring);
		ring_unmap(ring);
	}
	vec_free(&process->marks);
	vec_free(&process->counters);
	region_map_free(&process->regions);
	u64_map_free(&process->heap_blocks, free);
	u64_map_free(&process->allocation_sites, NULL);
	u64_map_free(&process->likely_owners, NULL);
	u64_map_free(&process->routes, free);
	u64_map_free(&process->agendas, agenda_destroy);
	pieces_destroy(process->pieces);
	block_table_free(&process->blocks);
	address_space_close(&process->space);
	vec_free(&process->threads);
	vec_free(&process->rings);
	vec_free(&process->known_images);
	free(process->watch_list);
	free(process);
}

void process_inherit(struct traced_process *child, const struct traced_thread *thread)
{
	const struct traced_process *parent = thread->process;
	child->reach = parent->reach;
	for (size_t at = 0; at < parent->regions.slab.count; at++) {
		struct region region = *region_map_item(&parent->regions, at);
		region.instance = region.object ? INSTANCE_UNBORN : INSTANCE_UNTRACED;
		bool is_piece = region.adapter == &linked_adapter || region.adapter == &deque_adapter;
		if (region.adapter)
			region.list = NULL;
		region.adapter = NULL;
		region.watched = 0;
		if (region.size && is_piece)
			emit_warning(&child->trace->emitter, true,
			             "a child's accesses to the linked lists and deques that it inherits are "
			             "not traced");
		else if (region.size && region.is_pooled)
			pool_block_added(child, NULL, region_map_add(&child->regions, &region),
			                 region.is_node ? POOL_NODE : POOL_REST);
		else if (region.size && region.storage != STORAGE_THREAD)
			region_map_add(&child->regions, &region);
	}
	u64_map_each(slot, &parent->heap_blocks)
		u64_map_put(&child->heap_blocks, slot->key,
		            ph_memdup(slot->value, sizeof(struct heap_block)));
	struct traced_thread *copy = thread_create(child, child->space.pid);
	copy->caller = thread->caller;
	copy->enclosing = thread->enclosing;
	copy->context = thread->context;
	copy->inside = thread->inside;
	vec_each(call, &thread->calls)
		vec_push(&copy->calls, *call);
	vec_each(object, &thread->stack_objects)
		vec_push(&copy->stack_objects, *object);
}

static bool is_listed(const struct placed_image *placed, const struct placed_image *list, size_t count)
{
	for (size_t at = 0; at < count; at++)
		if (list[at].image == placed->image && list[at].bias == placed->bias)
			return true;
	return false;
}

static void forget_image(struct traced_process *process, const struct placed_image *placed)
{
	struct address_range extent = module_info(placed->image->module)->extent;
	uint64_t at = placed->bias + extent.begin;
	counters_read(process, true);
	for (struct region *region;
	     (region = region_map_first_in(&process->regions, at, placed->bias + extent.end));) {
		at = region->begin + region->size;
		if (region->storage == STORAGE_STATIC)
			storage_remove(process, region);
	}
	vec_each(thread, &process->threads)
		tls_clear(*thread, placed->image);
	u64_map_free(&process->allocation_sites, NULL);
	u64_map_free(&process->space.resolved_entries, NULL);
	u64_map_free(&process->space.thread_images, NULL);
}

void process_notice_images(struct traced_process *process)
{
	struct address_space *space = &process->space;
	if (process->known_version == space->version)
		return;
	process->known_version = space->version;
	region_map_forget_explored(&process->regions);
	bool has_new_code = false;
	vec_each(placed, &process->known_images)
		if (!is_listed(placed, space->images.items, space->images.count))
			forget_image(process, placed);
	vec_each(placed, &space->images)
		has_new_code |= placed->image->own &&
		                !is_listed(placed, process->known_images.items, process->known_images.count);
	process->known_images.count = 0;
	vec_each(placed, &space->images) {
		vec_push(&process->known_images, *placed);
		warn_of_gaps(process, placed->image);
	}
	struct ph_error *err = has_new_code ? program_resolve_names(space->program, true) : NULL;
	if (err)
		emit_warning(&process->trace->emitter, true, "%s", err->message);
	ph_error_free(err);
	vec_each(placed, &space->images)
		storage_find_selected(process, placed);
}

struct traced_thread *process_thread(const struct traced_process *process, pid_t tid)
{
	vec_each(thread, &process->threads)
		if ((*thread)->tid == tid)
			return *thread;
	return NULL;
}

struct traced_thread *thread_create(struct traced_process *process, pid_t tid)
{
	struct traced_thread *thread = *vec_push(&process->threads, ph_new(struct traced_thread));
	thread->process = process;
	thread->tid = tid;
	thread->number = process->trace->thread_count++;
	if (process->trace->listener_ops)
		process->trace->listener_ops->begin(process->trace->listener, thread);
	return thread;
}

void thread_destroy(struct traced_thread *thread)
{
	struct traced_process *process = thread->process;
	trackers_destroy(thread);
	if (process->trace->listener_ops)
		process->trace->listener_ops->end(thread);
	naming_abandon(thread);
	vector_finish_growths(thread);
	growable_forget(thread);
	vec_free(&thread->growths);
	stack_clear(thread);
	tls_clear(thread, NULL);
	for (size_t at = process->threads.count; at-- > 0;)
		if (process->threads.items[at] == thread)
			vec_remove(&process->threads, at);
	vec_free(&thread->calls);
	vec_free(&thread->stack_objects);
	vec_free(&thread->tls_blocks);
	vec_free(&thread->pending_names);
	vec_free(&thread->unread_blocks);
	vec_free(&thread->wanted_returns);
	vec_free(&thread->armed_returns);
	free(thread->stepping);
	free(thread);
}
