// Blocks that the program's own allocator cuts from a larger one. Each call of an allocator records the size
// that it asks for and the result. A mere wrapper of malloc makes such calls too, and heap.c has its blocks.
#include "tracer/containers/lists.h"
#include "tracer/heap/heap.h"

enum { STEP_BYTES = REGION_PAGE_BYTES }; // a large remainder is slow to move, so it gives way in such steps

static void end_call(struct traced_thread *thread, struct span span)
{
	struct carving carving = thread->carving;
	struct heap_block block = heap_block_at(thread->process, carving.allocated.address);
	thread->carving = (struct carving){ 0 };
	if (carving.is_waiting && block.address && block.size == carving.allocated.size)
		heap_add_wrapped(thread, block,
		                 span.size ? span : (struct span){ block.address, block.size });
}

void arena_call_begun(struct traced_thread *thread, struct code_point *call, uint64_t size)
{
	end_call(thread, (struct span){ 0 });
	thread->carving = (struct carving){ call, .size = size };
}

/** What is returned from its very start may have been asked for in elements, not bytes. */
bool arena_call_wraps(const struct traced_thread *thread, struct span block, uint64_t result)
{
	return result - block.address < block.size &&
	       (result == block.address || block.size <= thread->carving.size + MOST_WRAPPER_BYTES);
}

bool arena_call_allocated(struct traced_thread *thread, struct heap_block block)
{
	struct carving *carving = &thread->carving;
	if (!carving->call || carving->is_waiting || block.size < carving->size)
		return false;
	carving->allocated = block;
	return carving->is_waiting =
	               block.size > carving->size && block.size <= carving->size + MOST_WRAPPER_BYTES;
}

/** Typed arrays and growing buffers are no arenas, whatever function returns a pointer into them. */
static bool may_be_cut(const struct region *region)
{
	const struct traced_object *object = region->object;
	return region->adapter != &growable_adapter && region->storage != STORAGE_STACK &&
	       (!object || object->about.element_size <= 1 || object->may_be_arena);
}

static void keep(struct traced_process *process, const struct region *arena, uint64_t begin, uint64_t end)
{
	struct region *rest = begin < end ? storage_add(process, (struct span){ begin, end - begin },
	                                                arena->storage, arena->object, 0)
	                                  : NULL;
	if (rest && rest->object)
		pool_block_added(process, NULL, rest, POOL_REST);
}

static void cut_out(struct traced_process *process, struct region *region, struct span span)
{
	struct region arena = *region;
	uint64_t end = arena.begin + arena.size, after = span.address + span.size;
	uint64_t step_end = ph_min(end, (after | (STEP_BYTES - 1)) + 1);
	if (region->is_pooled && !region->is_node && !region->block_context && arena.size < STEP_BYTES &&
	    span.address >= arena.begin && after < end) {
		region_map_drop_front(&process->regions, region, after);
		keep(process, &arena, arena.begin, span.address);
		return;
	}
	storage_remove(process, region);
	keep(process, &arena, arena.begin, span.address);
	keep(process, &arena, after, step_end);
	keep(process, &arena, step_end, end);
}

void arena_call_returned(struct traced_thread *thread, struct code_point *call, uint64_t result)
{
	struct traced_process *process = thread->process;
	const struct heap_block *block = &thread->carving.allocated;
	struct span span = { result, thread->carving.size };
	bool is_known = thread->carving.call == call && result && span.size && span.size <= INT32_MAX;
	bool wraps =
		is_known && arena_call_wraps(thread, (struct span){ block->address, block->size }, result);
	bool is_inside =
		wraps && result > block->address && result + span.size <= block->address + block->size;
	end_call(thread, is_inside ? span : (struct span){ 0 });
	if (!is_known || wraps)
		return;
	struct region *first = storage_find(process, result),
		      *last = storage_find(process, result + span.size - 1);
	if ((first && !may_be_cut(first)) || (last && !may_be_cut(last)))
		return;
	if (first && first->size > span.size)
		cut_out(process, first, span);
	if (last && last != first && (last = storage_find(process, result + span.size - 1)) &&
	    last->size > STEP_BYTES)
		cut_out(process, last, span);
	heap_add_carved(thread, span, call);
}
