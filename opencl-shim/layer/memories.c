// Where each memory object lies. Sub-buffers share their parent's allocation. Buffers over the host's memory
// and shared virtual memory are all in one, at their addresses.
#include "opencl-shim/layer/shim.h"

struct shared_block {
	uintptr_t start;
	size_t size;
};

struct memory {
	cl_mem handle;
	struct launch_memory place;
	struct memory *parent; // or NULL
	unsigned references;   // the host's, and those of the objects that lie in it
	int maps;              // in a root, of all that lies in it
	bool is_buffer, is_exposed, is_closed;
};

static struct u64_map memories;
static VEC(struct shared_block) shared_blocks;

/** 0 if the driver does not say. */
static uint64_t ask(driver next, cl_mem memory, cl_mem_info question)
{
	uint64_t answer = 0;
	return next->clGetMemObjectInfo(memory, question, sizeof(answer), &answer, NULL) == CL_SUCCESS
	               ? answer
	               : 0;
}

static struct memory *find(cl_mem handle)
{
	return u64_map_get(&memories, (uintptr_t)handle);
}

static struct memory *root_of(struct memory *memory)
{
	while (memory->parent)
		memory = memory->parent;
	return memory;
}

void memory_created(driver next, cl_mem memory, bool is_foreign)
{
	uint64_t size = ask(next, memory, CL_MEM_SIZE), flags = ask(next, memory, CL_MEM_FLAGS),
		 parent_handle = ask(next, memory, CL_MEM_ASSOCIATED_MEMOBJECT),
		 offset = parent_handle ? ask(next, memory, CL_MEM_OFFSET) : 0,
		 address = flags & CL_MEM_USE_HOST_PTR ? ask(next, memory, CL_MEM_HOST_PTR) : 0;
	struct memory *own = ph_new(struct memory);
	*own = (struct memory){
		memory, .references = 1, .is_buffer = ask(next, memory, CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER,
		.is_exposed = is_foreign || address,
		.is_closed = flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY)
	};
	shim_lock();
	struct memory *parent = own->parent = u64_map_get(&memories, parent_handle);
	if (parent)
		parent->references++;
	own->place.allocation = parent    ? parent->place.allocation
	                        : address ? shim_host_allocation()
	                                  : shim_new_allocation();
	own->place.offset = (int64_t)(parent ? parent->place.offset + offset : address);
	own->place.size = size ? (int64_t)size : SIZE_UNKNOWN;
	u64_map_put(&memories, (uintptr_t)memory, own);
	shim_unlock();
}

void memory_retained(cl_mem memory)
{
	shim_lock();
	struct memory *own = find(memory);
	if (own)
		own->references++;
	shim_unlock();
}

cl_mem memory_released(cl_mem memory)
{
	cl_mem root = NULL;
	shim_lock();
	for (struct memory *own = find(memory), *parent; own && !--own->references; own = parent) {
		root = (parent = own->parent) ? NULL : own->handle;
		u64_map_remove(&memories, (uintptr_t)own->handle);
		free(own);
	}
	shim_unlock();
	return root;
}

void memory_mapped(cl_mem memory, int change)
{
	shim_lock();
	struct memory *own = find(memory);
	if (own)
		root_of(own)->maps += change;
	shim_unlock();
}

struct memory_view memory_view_of(cl_mem handle)
{
	struct memory_view view = { 0 };
	shim_lock();
	struct memory *own = find(handle);
	const struct memory *root = own ? root_of(own) : NULL;
	if (own)
		view = (struct memory_view){ handle,         root->handle,   own->place,
			                     root->place,    own->is_buffer, root->is_exposed || root->maps,
			                     root->is_closed };
	shim_unlock();
	return view;
}

bool memory_find(const void *value, size_t size, struct launch_memory *ret)
{
	cl_mem handle = NULL;
	if (value && size == sizeof(cl_mem))
		memcpy(&handle, value, size);
	const struct memory *found = find(handle);
	if (found)
		*ret = found->place;
	return found;
}

void shared_memory_forget(const void *start)
{
	shim_lock();
	for (size_t at = shared_blocks.count; at--;)
		if (shared_blocks.items[at].start == (uintptr_t)start) {
			vec_remove(&shared_blocks, at);
			break;
		}
	shim_unlock();
}

void shared_memory_created(const void *start, size_t size)
{
	shim_lock();
	vec_push(&shared_blocks, (struct shared_block){ (uintptr_t)start, size });
	shim_unlock();
}

struct launch_memory shared_memory_find(const void *pointer)
{
	int64_t address = (intptr_t)pointer;
	if (!pointer)
		return (struct launch_memory){ 0 };
	// The newest first, since a block may have been freed by a command.
	for (size_t at = shared_blocks.count; at--;) {
		const struct shared_block *block = &shared_blocks.items[at];
		uint64_t lead = (uintptr_t)pointer - block->start;
		if (lead < block->size)
			return (struct launch_memory){ shim_host_allocation(), address, (int64_t)lead,
				                       (int64_t)(block->size - lead) };
	}
	return (struct launch_memory){ shim_host_allocation(), address, 0, SIZE_UNKNOWN };
}
