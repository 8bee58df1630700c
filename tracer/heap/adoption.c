// After attaching, finds the storage whose beginning we did not see. A block's size comes from its
// container, or from glibc's header, which rounds it up.
#include "tracer/containers/lists.h"
#include "tracer/heap/heap.h"
#include "tracer/program/own_modules.h"

enum {
	MAX_FRAMES = 4096,
	MAX_LOADS = 3,
	MAX_ELEMENTS = 1 << 16,
	MAX_VALUES = 1 << 18,
	MAX_UNLIKELY_VALUES = 1 << 14
};
enum {
	CHUNK_HEADER = 16,
	CHUNK_MIN = 32,
	PREVIOUS_IN_USE = 1,
	IS_MAPPED = 2,
	CHUNK_FLAGS = 7,
	PAGE_BYTES = 4096
};

struct adopted_name {
	struct heap_name name;
	struct heap_objects objects;
};

struct adoption {
	struct owner_search search; // first
	struct traced_process *process;
	mappings mappings;
	VEC(struct adopted_name) names; // of the variable being searched
	struct frame_state statics;
	long static_budgets[2]; // [is_unlikely]
	bool is_paused;
	bool takes_sections, saw_section; // a Fortran array that is not known to fill its block
};

/** The usable size of the glibc block that begins at `address`, or 0 if there is none. */
static uint64_t block_size(struct adoption *adoption, ph_addr address)
{
	const struct mapping *mapping = mappings_find(&adoption->mappings, address - CHUNK_HEADER);
	uint64_t header[2], next;
	if (address % CHUNK_HEADER || !mapping || !mapping->writable || mapping->inode ||
	    strcmp(mapping->path, "[stack]") == 0 ||
	    address_space_image_at(adoption->search.space, address) ||
	    !address_space_peek(adoption->search.space, address - CHUNK_HEADER, header, sizeof(header)))
		return 0;
	uint64_t chunk = address - CHUNK_HEADER, size = header[1] & ~(uint64_t)CHUNK_FLAGS;
	if (size < CHUNK_MIN || size % CHUNK_HEADER || size > mapping->end - chunk)
		return 0;
	if (header[1] & IS_MAPPED)
		return (chunk - header[0]) % PAGE_BYTES == 0 && (chunk + size) % PAGE_BYTES == 0
		               ? size - CHUNK_HEADER
		               : 0;
	bool in_use = address_space_peek(adoption->search.space, chunk + size + sizeof(next), &next,
	                                 sizeof(next)) &&
	              next & PREVIOUS_IN_USE;
	return in_use ? size - sizeof(next) : 0;
}

/** Whether glibc could have given a block of `size` for `bytes`. */
static bool fills(uint64_t bytes, uint64_t size)
{
	bool is_mapped = (size + CHUNK_HEADER) % PAGE_BYTES == 0;
	return bytes && bytes <= size && size - bytes < (is_mapped ? PAGE_BYTES + CHUNK_MIN : 2 * CHUNK_MIN);
}

static const struct heap_objects *objects_for(struct adoption *adoption, const struct found_owner *owner,
                                              const struct run_shape *shape)
{
	vec_each(known, &adoption->names)
		if (known->name.root == owner->root && strcmp(known->name.expression, owner->expression) == 0)
			return &known->objects;
	struct adopted_name *added = vec_push(&adoption->names, (struct adopted_name){ 0 });
	heap_name_set(&added->name, owner, 0);
	added->name.shape = *shape;
	heap_objects_describe(adoption->process->trace, &added->objects, &added->name, NULL, ROLE_PLAIN);
	added->objects.whole->about.length_is_bound = !shape->bytes;
	return &added->objects;
}

static void adopt_nodes(struct adoption *adoption, ph_addr address, const struct heap_objects *objects)
{
	struct traced_process *process = adoption->process;
	struct region *previous = NULL, *region;
	for (uint64_t size;
	     !(region = storage_find(process, address)) && (size = block_size(adoption, address)) &&
	     storage_is_empty(process, address, address + size);
	     previous = region) {
		region = heap_add_block(process, NULL, (struct heap_block){ address, size, NULL }, NULL);
		storage_give_object(process, region, objects->list);
		region->instance = INSTANCE_UNBORN;
		linked_node_added(process, NULL, region, &objects->node);
		linked_adopt(process, previous, region);
		if (!address_space_peek(adoption->search.space, address + objects->node.next_at, &address,
		                        sizeof(address)))
			return;
	}
	if (previous && region && region->adapter == &linked_adapter)
		linked_adopt(process, previous, region);
}

/** As libstdc++ lays out the two ends of a deque. */
struct deque_end {
	uint64_t cursor, first, last, slot;
};

static bool is_sound(const struct deque_end *end, uint64_t block_bytes)
{
	return end->last - end->first == block_bytes && end->cursor - end->first < block_bytes;
}

static void adopt_deque(struct adoption *adoption, const struct found_owner *owner,
                        const struct heap_objects *objects)
{
	struct traced_process *process = adoption->process;
	struct deque_end ends[2];
	uint64_t begin_word = owner->pointer_word - offsetof(struct deque_end, first), address;
	if (!address_space_peek(adoption->search.space, begin_word, ends, sizeof(ends)))
		return;
	uint64_t bytes = ends[0].last - ends[0].first,
		 count = (ends[1].slot - ends[0].slot) / sizeof(address) + 1;
	if (!is_sound(&ends[0], bytes) || !is_sound(&ends[1], bytes) || !objects->role ||
	    bytes % objects->whole->about.element_size)
		return;
	VEC(struct region *) blocks = { 0 };
	while (blocks.count < count &&
	       address_space_peek(adoption->search.space, ends[0].slot + blocks.count * sizeof(address),
	                          &address, sizeof(address)) &&
	       block_size(adoption, address) >= bytes && storage_is_empty(process, address, address + bytes))
		vec_push(&blocks,
		         heap_add_block(process, NULL, (struct heap_block){ address, bytes, NULL }, objects));
	if (count && blocks.count == count && blocks.items[0]->begin == ends[0].first &&
	    vec_last(&blocks)->begin == ends[1].first)
		deque_adopt(process, blocks.items, count, (uint64_t[]){ ends[0].cursor, ends[1].cursor },
		            begin_word);
	vec_free(&blocks);
}

/** The blocks that `address` leads to, by the links of their container. */
static void adopt_pooled(struct adoption *adoption, ph_addr address, const struct container_type *row,
                         const struct heap_objects *objects)
{
	struct traced_process *process = adoption->process;
	VEC(uint64_t) waiting = { 0 };
	vec_push(&waiting, address);
	while (waiting.count && adoption->search.budget-- > 0) {
		uint64_t block = waiting.items[--waiting.count], size = block_size(adoption, block), link;
		if (!size || !storage_is_empty(process, block, block + size))
			continue;
		heap_add_block(process, NULL, (struct heap_block){ block, size, NULL }, objects);
		for (unsigned word = 0; row->link_words >> word; word++)
			if (row->link_words >> word & 1 &&
			    address_space_peek(adoption->search.space, block + word * sizeof(link), &link,
			                       sizeof(link)) &&
			    link)
				vec_push(&waiting, link);
	}
	vec_free(&waiting);
}

static uint64_t adopt_block(struct owner_search *search, const struct found_owner *owner)
{
	struct adoption *adoption = (struct adoption *)search;
	struct traced_process *process = adoption->process;
	if (heap_block_at(process, owner->pointer).address)
		return OWNER_SKIP;
	uint64_t size = block_size(adoption, owner->pointer);
	struct selection *selection = &process->trace->program.selection;
	if (!size || owner->is_this || !storage_is_empty(process, owner->pointer, owner->pointer + size))
		return 0;
	if (selection->restricted && !labels_match(&selection->labels, owner->expression, owner->root))
		return size;
	const struct type *element = owner->layout.element;
	const struct type *array = fortran_array_of(owner->type);
	struct run_shape shape = { 0 };
	if (array && !(fortran_shape(array, &owner->place, 0, &shape) && fills(shape.bytes, size))) {
		shape.bytes = 0;
		adoption->saw_section = true;
		if (!adoption->takes_sections)
			return 0;
	}
	const struct heap_objects *objects = objects_for(adoption, owner, &shape);
	if (owner->row) {
		adopt_pooled(adoption, owner->pointer, owner->row, objects);
		return OWNER_SKIP;
	}
	if (owner->layout.kind == OBJECT_DEQUE) {
		adopt_deque(adoption, owner, objects);
		return OWNER_SKIP;
	}
	if (objects->is_node && (owner->layout.kind == OBJECT_LINKED || size < element->size + CHUNK_MIN)) {
		adopt_nodes(adoption, owner->pointer, objects);
		return OWNER_SKIP;
	}
	if (shape.bytes)
		size = shape.bytes;
	else if (owner->capacity && owner->capacity <= size)
		size = owner->capacity;
	else if (element->size && element->size <= size && size - size % element->size > element->size)
		size -= size % element->size;
	struct region *region =
		heap_add_block(process, NULL, (struct heap_block){ owner->pointer, size, NULL }, objects);
	if (region && region->adapter == &vector_adapter)
		vector_adopt(process, region, owner->used);
	return size;
}

/** One that led nowhere just before the pause has to share a smaller budget. */
static bool adopt_static(void *context, const struct variable *variable)
{
	struct adoption *adoption = context;
	bool is_unlikely =
		adoption->is_paused && !u64_map_get(&adoption->process->likely_owners, (uintptr_t)variable);
	long *budget = &adoption->static_budgets[is_unlikely];
	if (variable->storage == VARIABLE_STATIC && *budget > 0) {
		adoption->search.budget = *budget;
		owners_search(&adoption->search, variable, &adoption->statics);
		*budget = adoption->search.budget;
	}
	return adoption->static_budgets[0] > 0;
}

static void adopt_selected(void *context, const struct selected *selected, ph_addr pointer)
{
	struct adoption *adoption = context;
	uint64_t size = storage_find(adoption->process, pointer) ? 0 : block_size(adoption, pointer);
	bool is_exact = fills(selected->shape.bytes, size);
	if (size) {
		size = is_exact ? selected->shape.bytes : size;
		heap_add_block(adoption->process, NULL, (struct heap_block){ pointer, size, NULL }, NULL);
		selected->object->about.length_is_bound |= !selected->selector.size && !is_exact;
	}
	selected_pointer_bind(adoption->process, selected, pointer);
}

static void search_statics(struct adoption *adoption)
{
	adoption->static_budgets[0] = MAX_VALUES;
	adoption->static_budgets[1] = MAX_UNLIKELY_VALUES;
	vec_each(placed, &adoption->process->space.images) {
		adoption->statics.bias = placed->bias;
		if (placed->image->own)
			module_each_static(placed->image->module, adopt_static, adoption);
	}
}

static void search_variables(struct adoption *adoption, const stack_frames *stacks)
{
	struct traced_process *process = adoption->process;
	struct u64_map finished = { 0 };
	adoption->search.finished = &finished;
	adoption->search.budget = MAX_VALUES;
	// The stacks first, with a budget of their own: they hold what the program is working on.
	for (size_t thread = 0; thread < process->threads.count; thread++)
		for (size_t at = stacks[thread].count; at-- > 0;)
			if (stacks[thread].items[at].plan) {
				owners_search_statics(&adoption->search, process->threads.items[thread],
				                      &stacks[thread].items[at]);
				owners_search_locals(&adoption->search, &stacks[thread].items[at]);
			}
	search_statics(adoption);
	adoption->search.finished = NULL;
	u64_map_free(&finished, NULL);
}

static void adopt_heap(struct adoption *adoption, const stack_frames *stacks)
{
	search_variables(adoption, stacks);
	adoption->takes_sections = true;
	if (adoption->saw_section)
		search_variables(adoption, stacks);
	emit_warning(&adoption->process->trace->emitter, false,
	             "a heap block from before the attach is traced only if a variable led to its start");
}

static struct adoption adoption_begin(struct traced_process *process,
                                      uint64_t (*visit)(struct owner_search *, const struct found_owner *))
{
	struct address_space *space = &process->space;
	struct adoption adoption = { .search = { .space = space,
		                                 .paths = &process->trace->type_paths,
		                                 .visit = visit,
		                                 .max_loads = MAX_LOADS,
		                                 .max_elements = MAX_ELEMENTS },
		                     .process = process,
		                     .statics = { .read_memory = address_space_peek, .context = space } };
	ph_error_free(procfs_mappings(space->live_tid, &adoption.mappings));
	return adoption;
}

static void adoption_free(struct adoption *adoption)
{
	vec_each(known, &adoption->names) {
		free(known->name.expression);
		vec_free(&known->objects.parts);
	}
	vec_free(&adoption->names);
	mappings_free(&adoption->mappings);
}

void process_adopt(struct traced_process *process)
{
	struct address_space *space = &process->space;
	struct adoption adoption = adoption_begin(process, adopt_block);
	adoption.is_paused = true;
	size_t count = process->threads.count;
	stack_frames *stacks = ph_calloc(count, sizeof(*stacks));
	for (size_t at = 0; process->was_running && at < count; at++) {
		stack_walk(space, &process->threads.items[at]->first_regs, false, MAX_FRAMES, &stacks[at]);
		stack_adopt(process->threads.items[at], &stacks[at]);
	}
	for (size_t at = 0; at < count; at++)
		selected_pointers_visit(process->threads.items[at], &stacks[at], adopt_selected, &adoption);
	const struct selection *selection = &process->trace->program.selection;
	if (process->was_running && (!selection->restricted || selection->labels.count))
		adopt_heap(&adoption, stacks);
	for (size_t at = 0; at < count; at++)
		vec_free(&stacks[at]);
	free(stacks);
	adoption_free(&adoption);
}

static uint64_t pass_through_block(struct owner_search *search, const struct found_owner *owner)
{
	struct adoption *adoption = (struct adoption *)search;
	uint64_t size = block_size(adoption, owner->pointer);
	if (size)
		u64_map_put(&adoption->process->likely_owners, (uintptr_t)owner->root, adoption->process);
	return ph_min(size, owner->layout.element->size);
}

void process_rehearse_adoption(struct traced_process *process)
{
	struct adoption adoption = adoption_begin(process, pass_through_block);
	stack_walk_prepare(&process->space, &adoption.mappings);
	if (!process->trace->program.selection.restricted)
		search_statics(&adoption);
	adoption_free(&adoption);
	address_space_forget_pages(&process->space);
}
