// Follows allocations and frees in the record stream.
#include "tracer/heap/heap.h"

#include "tracer/containers/lists.h"

// A library's own block is listed, untraced, when it is large enough for that to save look-ups.
enum { WORTH_LISTING = 1024 };

// Bytes that may follow a node in its block; with more, the arrays matter more than the list.
enum { MAX_NODE_PAYLOAD = 1024 };

// Where the source does not say, a block with room for more structs and a part of one is a padded array.
enum { FEW_STRUCTS = 8 };

static struct heap_context not_own, in_container_library;

/** One of those two unless the program's own code made the call. */
static struct heap_context *site_context(struct traced_process *process, ph_addr return_address)
{
	struct heap_context *context = u64_map_get(&process->allocation_sites, return_address);
	if (context)
		return context;
	const struct placed_image *placed = address_space_image_at(&process->space, return_address);
	struct code_point *site = placed && placed->image->own
	                                  ? code_point_at(placed->image, return_address - 1 - placed->bias)
	                                  : NULL;
	if (site && code_point_resolve(site)->function)
		context = heap_context_of_site(process->trace, site);
	else
		context = placed && placed->image->has_containers ? &in_container_library : &not_own;
	u64_map_put(&process->allocation_sites, return_address, context);
	return context;
}

void heap_wrapper_entered(struct traced_thread *thread, ph_addr return_address, bool is_plain_new)
{
	// One wrapper may call another, also by a jump, as new[] does.
	struct heap_context *context = site_context(thread->process, return_address);
	if (context->point && thread->wrapper_return != return_address)
		context->calls_plain_new = is_plain_new;
	if (context->point || (context == &not_own && !thread->wrapper_return))
		thread->wrapper_return = return_address;
}

/** What a container library allocates has the program's call of that library for its site. */
static struct heap_context *with_calls(struct traced_thread *thread, struct heap_context *context)
{
	struct trace *trace = thread->process->trace;
	for (size_t at = thread->calls.count; !context->ends && at-- > 0;) {
		const struct call_entry *call = &thread->calls.items[at];
		if (call->is_tail)
			continue;
		if (context == &in_container_library)
			context = heap_context_of_library_call(trace, call->point);
		context = heap_context_extend(trace, context, call->point);
	}
	return context->point ? context : NULL;
}

static bool is_in_sort(const struct traced_thread *thread)
{
	const struct code_point *call = thread->calls.count ? vec_last(&thread->calls).operation : NULL;
	return call && call->operation->operation == OPERATION_SORT;
}

static struct heap_context *current_context(struct traced_thread *thread, ph_addr return_address)
{
	struct heap_context *context = site_context(thread->process, return_address);
	if (!context->point && thread->wrapper_return)
		context = site_context(thread->process, thread->wrapper_return);
	thread->wrapper_return = 0;
	if (context == &not_own && is_in_sort(thread)) // qsort's buffer takes as many accesses as the array
		context = &in_container_library;
	return context == &not_own ? NULL : with_calls(thread, context);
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
	if (heap_context_role(context) == ROLE_DEQUE_TABLE ||
	    (trace->program.selection.restricted && !selected && !heap_context_is_wanted(trace, context)))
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

/** Whether the block is one struct with something else after it. That may by chance be as large as a few such
 * structs, so one block that is not speaks for its type. */
static bool has_payload(const struct heap_objects *objects, uint64_t size, bool is_exact)
{
	uint64_t own = objects->element->size;
	bool may_have =
		objects->is_node ? size < own + MAX_NODE_PAYLOAD : is_exact && size / own < FEW_STRUCTS;
	return may_have && (*objects->is_header |= size % own != 0);
}

static enum c_block_form form_of(const struct heap_objects *objects, uint64_t size)
{
	struct block_text *text = objects->text;
	if (!text || size < 2 * objects->element->size)
		return C_BLOCK_UNKNOWN;
	if (!text->is_read)
		*text = (struct block_text){ text->call, true,
			                     block_form_by_text(text->call, objects->element) };
	return text->form;
}

/** `size` is not exact for a block that is found on attaching. */
static bool is_single_struct(const struct heap_objects *objects, uint64_t size, bool is_exact)
{
	const struct type *element = objects->element;
	if (!element || objects->role || (element->kind != TYPE_STRUCT && element->kind != TYPE_UNION) ||
	    type_is_array(element) || objects->count == COUNT_MANY)
		return false;
	enum c_block_form form = form_of(objects, size);
	if (form)
		return form == C_BLOCK_HEADER;
	bool is_flexible = objects->parts.count && is_open_ended(objects, &vec_last(&objects->parts));
	return has_payload(objects, size, is_exact) || objects->count == COUNT_ONE || objects->is_derived ||
	       size < 2 * element->size || is_flexible;
}

static struct region *add_to_pool(struct traced_process *process, struct span span,
                                  struct traced_object *object, enum pool_part part)
{
	struct region *region = storage_add(process, span, STORAGE_HEAP, object, 0);
	if (region)
		pool_block_added(process, NULL, region, part);
	return region;
}

/** The arrays in the struct are objects of their own, and the rest goes with its like. Returns the end of
 * that. */
static struct region *add_single(struct traced_process *process, struct span span,
                                 const struct heap_objects *objects)
{
	uint64_t done = 0;
	enum pool_part next = POOL_NODE;
	vec_each(part, &objects->parts) {
		if (part->offset >= span.size || part->offset < done)
			continue;
		uint64_t room = span.size - part->offset;
		bool is_open = part == &vec_last(&objects->parts) && is_open_ended(objects, part);
		uint64_t size = is_open ? room : ph_min(part->size, room);
		if (part->offset > done) {
			add_to_pool(process, (struct span){ span.address + done, part->offset - done },
			            objects->singles, next);
			next = POOL_REST;
		}
		storage_add(process, (struct span){ span.address + part->offset, size }, STORAGE_HEAP,
		            part->object, 0);
		done = part->offset + size;
	}
	uint64_t own = ph_max(done, objects->element->size),
		 end = objects->payload && span.size > own + MAX_NODE_PAYLOAD ? own : span.size;
	struct region *rest = add_to_pool(process, (struct span){ span.address + done, end - done },
	                                  objects->singles, next);
	if (end < span.size)
		storage_add(process, (struct span){ span.address + end, span.size - end }, STORAGE_HEAP,
		            objects->payload, 0);
	return rest;
}

static struct region *add_regions(struct traced_process *process, struct traced_thread *thread,
                                  struct span span, const struct heap_objects *objects)
{
	bool is_single = is_single_struct(objects, span.size, thread),
	     is_node = objects->is_library_node || (is_single && objects->is_node &&
	                                            span.size < objects->element->size + MAX_NODE_PAYLOAD);
	if (is_single && !is_node)
		return add_single(process, span, objects);
	struct region *region =
		storage_add(process, span, STORAGE_HEAP, is_node ? objects->list : objects->whole, 0);
	if (!region)
		return NULL;
	if (traced_object_note_size(region->object, span.size))
		emit_renamed(&process->trace->emitter, region->object);
	bool has_elements = region->object->about.element_size <= span.size;
	if (is_node)
		linked_node_added(process, thread, region, &objects->node);
	else if (objects->role >= ROLE_CHUNK)
		pool_block_added(process, thread, region,
		                 objects->role == ROLE_BUCKETS ? POOL_BUCKETS : POOL_NODE);
	else if (has_elements && objects->role == ROLE_VECTOR)
		vector_block_added(process, thread, region);
	else if (has_elements && objects->role == ROLE_DEQUE && thread)
		deque_block_added(thread, region);
	return region;
}

/** What a wrapper keeps before the bytes that it returns. */
static uint64_t header_of(const struct heap_context *context)
{
	const struct heap_name *name = heap_context_name(context);
	return name ? name->offset : 0;
}

/** Returns the one region that has all of `span`, if any. */
static struct region *place(struct traced_process *process, struct traced_thread *thread, struct span span,
                            const struct heap_context *context, const struct heap_objects *objects)
{
	struct region *region = objects ? add_regions(process, thread, span, objects)
	                                : storage_add(process, span, STORAGE_HEAP, NULL, 0);
	if (context)
		vec_each(binding, &context->bindings) {
			uint64_t offset = binding->offset - ph_min(binding->offset, header_of(context));
			if (offset < span.size && (!binding->size || binding->size == span.size))
				selected_pointer_bind(process, binding->selected, span.address + offset);
		}
	return region && region->begin == span.address && region->size == span.size ? region : NULL;
}

static void list_block(struct traced_process *process, struct heap_block block)
{
	free(u64_map_remove(&process->heap_blocks, block.address));
	u64_map_put(&process->heap_blocks, block.address, ph_memdup(&block, sizeof(block)));
}

struct region *heap_add_block(struct traced_process *process, struct traced_thread *thread,
                              struct heap_block block, const struct heap_objects *objects)
{
	struct span span = { block.address, block.size };
	uint64_t header = header_of(block.context) < block.size ? header_of(block.context) : 0;
	struct region *region =
		place(process, thread, (struct span){ span.address + header, span.size - header },
	              block.context, objects);
	enum { SMALL_BYTES = 512 }; // there may be millions, so the region stands for the block too
	if (region && region->size == block.size && block.size <= SMALL_BYTES && region->object &&
	    block.context) {
		free(u64_map_remove(&process->heap_blocks, block.address));
		region->block_context = block.context->id;
	} else {
		list_block(process, block);
	}
	return region;
}

struct heap_block heap_block_at(struct traced_process *process, ph_addr address)
{
	const struct region *region = region_map_find(&process->regions, address);
	if (region && region->block_context && region->begin == address)
		return (struct heap_block){
			address, region->size,
			process->trace->heap_contexts_by_id.items[region->block_context - 1]
		};
	const struct heap_block *listed = u64_map_get(&process->heap_blocks, address);
	return listed ? *listed : (struct heap_block){ 0 };
}

void heap_add_carved(struct traced_thread *thread, struct span span, struct code_point *call)
{
	struct trace *trace = thread->process->trace;
	struct heap_context *context = with_calls(thread, heap_context_of_site(trace, call));
	const struct heap_objects *objects = objects_of(trace, context);
	if (objects)
		heap_objects_note_arena(objects);
	place(thread->process, thread, span, context, objects);
}

void heap_add_wrapped(struct traced_thread *thread, struct heap_block block, struct span span)
{
	struct region *region = place(thread->process, thread, span, block.context,
	                              objects_of(thread->process->trace, block.context));
	if (region && !region->adapter)
		growable_block_added(thread, region, false);
}

void heap_block_renamed(struct traced_thread *thread, ph_addr address)
{
	struct heap_block block = heap_block_at(thread->process, address);
	const struct region *region = region_map_find(&thread->process->regions, address);
	const struct heap_objects *objects =
		block.context && region && !region->object && region->size == block.size
			? objects_of(thread->process->trace, block.context)
			: NULL;
	if (objects)
		heap_add_block(thread->process, thread, block, objects);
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
	const struct heap_objects *objects = block.context ? objects_of(process->trace, block.context) : NULL;
	if (block.context && !by_realloc && arena_call_allocated(thread, block)) {
		list_block(process, block);
		return;
	}
	if (objects && thread->carving.call && block.size > thread->carving.size)
		heap_objects_note_arena(objects);
	struct region *region = heap_add_block(process, thread, block, objects);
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

void heap_release(struct traced_thread *thread, ph_addr address, bool by_realloc)
{
	struct heap_block block = thread->released = heap_block_at(thread->process, address);
	if (!block.address)
		return;
	free(u64_map_remove(&thread->process->heap_blocks, address));
	// A wrapper's header and padding are in no region.
	uint64_t end = address + block.size;
	struct region *region = region_map_find(&thread->process->regions, address)
	                                ?: region_map_first_in(&thread->process->regions, address, end);
	uint64_t after = region ? region->begin + region->size : 0;
	bool is_whole =
		region && (after == end ||
	                   (after < end && !region_map_first_in(&thread->process->regions, after, end)));
	if (is_whole && by_realloc)
		growable_releasing(thread, region);
	if (is_whole && region->adapter && region->adapter->releasing)
		region->adapter->releasing(thread, region);
	if (is_whole)
		storage_remove(thread->process, region);
	else
		storage_clear(thread->process, (struct span){ address, block.size });
}
