// Follows allocations and frees in the record stream.
#include "tracer/objects/heap.h"

#include "tracer/containers/lists.h"

// A library's own block is listed, untraced, when it is large enough for that to save look-ups.
enum { WORTH_LISTING = 1024 };

// Bytes that may follow a node in its block; with more, the arrays matter more than the list.
enum { MAX_NODE_PAYLOAD = 1024 };

static struct heap_context not_own;

/** NULL unless the program's own code made the call. */
static struct heap_context *site_context(struct traced_process *process, uint64_t return_address)
{
	struct heap_context *context = u64_map_get(&process->allocation_sites, return_address);
	if (!context) {
		const struct placed_image *placed = address_space_image_at(&process->space, return_address);
		struct code_point *site =
			placed && placed->image->own
				? code_point_at(placed->image, return_address - 1 - placed->bias)
				: NULL;
		context = site && code_point_resolve(site)->function
		                  ? heap_context_of_site(process->trace, site)
		                  : &not_own;
		u64_map_put(&process->allocation_sites, return_address, context);
	}
	return context == &not_own ? NULL : context;
}

void heap_wrapper_entered(struct traced_thread *thread, uint64_t return_address)
{
	if (site_context(thread->process, return_address))
		thread->wrapper_return = return_address;
}

static struct heap_context *current_context(struct traced_thread *thread, uint64_t return_address)
{
	struct heap_context *context = site_context(thread->process, return_address);
	if (!context && thread->wrapper_return)
		context = site_context(thread->process, thread->wrapper_return);
	thread->wrapper_return = 0;
	for (size_t at = thread->calls.count; context && !context->ends && at-- > 0;)
		if (!thread->calls.items[at].is_tail)
			context = heap_context_extend(thread->process->trace, context,
			                              thread->calls.items[at].point);
	return context;
}

static struct selected *selected_by_name(struct trace *trace, const struct heap_name *name)
{
	vec_each(each, &trace->program.selection.selected) {
		const struct selector *selector = &(*each)->selector;
		size_t length = strlen(selector->name);
		if (name && selector->root == name->root &&
		    strncmp(selector->name, name->expression, length) == 0 &&
		    strchr(".-%", name->expression[length]))
			return *each;
	}
	return NULL;
}

static const struct heap_objects *objects_of(struct trace *trace, struct heap_context *context)
{
	trace->has_unexamined_context |= !context->examined && heap_context_needs_examining(context);
	struct selected *selected = selected_by_name(trace, heap_context_name(context));
	if ((trace->program.selection.restricted && !selected) ||
	    heap_context_role(context) == ROLE_DEQUE_TABLE)
		return NULL;
	if (!context->examined)
		context = heap_context_lender(context);
	if (!context->objects.whole)
		heap_context_describe(trace, context);
	// -var takes a list as a whole, and anything else as the blocks that its pointer is seen to hold.
	if (selected && !context->objects.role && !context->objects.is_node)
		return NULL;
	if (selected)
		selected->is_list = true;
	return &context->objects;
}

/** A last member of length one is the old way to write a flexible one. */
static bool is_open_ended(const struct heap_objects *objects, const struct variable_part *part)
{
	return !part->size || (!objects->count && part->size == part->object->about.element_size &&
	                       part->offset + part->size + sizeof(uint64_t) > objects->element->size);
}

static bool is_single_struct(const struct heap_objects *objects, uint64_t size)
{
	const struct type *element = objects->element;
	if (!element || objects->role || (element->kind != TYPE_STRUCT && element->kind != TYPE_UNION) ||
	    type_is_array(element) || objects->count == COUNT_MANY)
		return false;
	bool is_flexible = objects->parts.count && is_open_ended(objects, &vec_last(&objects->parts));
	bool is_node_with_payload =
		objects->is_node && size % element->size && size < element->size + MAX_NODE_PAYLOAD;
	return objects->count == COUNT_ONE || size < 2 * element->size || is_flexible || is_node_with_payload;
}

static void add_parts(struct traced_process *process, struct span span, const struct heap_objects *objects)
{
	storage_clear(process, span);
	vec_each(part, &objects->parts)
		if (part->offset < span.size) {
			uint64_t room = span.size - part->offset;
			bool is_open = part == &vec_last(&objects->parts) && is_open_ended(objects, part);
			storage_add(process,
			            (struct span){ span.address + part->offset,
			                           is_open ? room : ph_min(part->size, room) },
			            STORAGE_HEAP, part->object, 0);
		}
}

static struct region *add_regions(struct traced_process *process, struct traced_thread *thread,
                                  struct span span, const struct heap_objects *objects)
{
	bool is_single = is_single_struct(objects, span.size),
	     is_node = objects->is_library_node || (is_single && objects->is_node &&
	                                            span.size < objects->element->size + MAX_NODE_PAYLOAD);
	if (is_single && !is_node) {
		add_parts(process, span, objects);
		return NULL;
	}
	struct region *region =
		storage_add(process, span, STORAGE_HEAP, is_node ? objects->list : objects->whole, 0);
	if (region && traced_object_note_size(region->object, span.size))
		emit_renamed(&process->trace->emitter, region->object);
	bool has_elements = region && region->object->about.element_size <= span.size;
	if (region && is_node)
		linked_node_added(process, thread, region, &objects->node);
	else if (has_elements && objects->role == ROLE_VECTOR)
		vector_block_added(process, thread, region);
	else if (has_elements && objects->role == ROLE_DEQUE && thread)
		deque_block_added(thread, region);
	return region;
}

struct region *heap_add_block(struct traced_process *process, struct traced_thread *thread,
                              struct heap_block block, const struct heap_objects *objects)
{
	struct span span = { block.address, block.size };
	struct region *region = objects ? add_regions(process, thread, span, objects)
	                                : storage_add(process, span, STORAGE_HEAP, NULL, 0);
	if (block.context)
		vec_each(binding, &block.context->bindings)
			if (binding->offset < block.size && (!binding->size || binding->size == block.size))
				selected_pointer_bind(process, binding->selected,
				                      block.address + binding->offset);
	free(u64_map_remove(&process->heap_blocks, block.address));
	u64_map_put(&process->heap_blocks, block.address, ph_memdup(&block, sizeof(block)));
	return region && region->begin == block.address && region->size == block.size ? region : NULL;
}

static void add_allocated(struct traced_thread *thread, struct heap_block block, bool by_realloc)
{
	struct traced_process *process = thread->process;
	if (block.context && heap_context_role(block.context) == ROLE_DEQUE_TABLE)
		thread->last_deque_block = 0;
	if (block.context)
		block.context->latest_block = block.address;
	if (!block.context && block.size < WORTH_LISTING &&
	    !process->trace->program.selection.follows_pointers)
		return;
	struct region *region = heap_add_block(
		process, thread, block, block.context ? objects_of(process->trace, block.context) : NULL);
	if (region && !region->adapter && block.context)
		growable_block_added(thread, region, by_realloc);
}

void heap_allocator_returned(struct traced_thread *thread, const struct library_call_record *call)
{
	const struct library_function *function = library_function_numbered(call->function);
	struct heap_context *context = current_context(thread, call->return_address);
	const struct heap_block *old = &thread->released;
	struct span span;
	if (library_call_block(call, &span))
		add_allocated(thread, (struct heap_block){ span.address, span.size, context },
		              function->releases);
	else if (function->releases && call->args[function->size] && old->address == call->args[0] &&
	         old->size)
		add_allocated(thread, *old, true); // a realloc that fails leaves the old block as it was
	growable_forget(thread);
}

void heap_release(struct traced_thread *thread, uint64_t address, bool by_realloc)
{
	struct heap_block *block = u64_map_remove(&thread->process->heap_blocks, address);
	thread->released = block ? *block : (struct heap_block){ 0 };
	if (!block)
		return;
	struct region *region = region_map_find(&thread->process->regions, address);
	bool is_whole = region && region->size == block->size;
	if (is_whole && by_realloc)
		growable_releasing(thread, region);
	if (is_whole && region->adapter && region->adapter->releasing)
		region->adapter->releasing(thread, region);
	if (is_whole)
		storage_remove(thread->process, region);
	else
		storage_clear(thread->process, (struct span){ address, block->size });
	free(block);
}
