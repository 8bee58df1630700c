// Where each memory object lies. Sub-buffers share their parent's allocation. Buffers over the host's memory
// and shared virtual memory are all in one, at their addresses.
#include "opencl-shim/layer/shim.h"

struct shared_block {
	uintptr_t start;
	size_t size;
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

void memory_created(driver next, cl_mem memory)
{
	uint64_t size = ask(next, memory, CL_MEM_SIZE),
		 parent_handle = ask(next, memory, CL_MEM_ASSOCIATED_MEMOBJECT),
		 offset = parent_handle ? ask(next, memory, CL_MEM_OFFSET) : 0,
		 address = ask(next, memory, CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR
	                           ? ask(next, memory, CL_MEM_HOST_PTR)
	                           : 0;
	shim_lock();
	const struct launch_memory *parent = u64_map_get(&memories, parent_handle);
	struct launch_memory *own = ph_new(struct launch_memory);
	own->allocation = parent    ? parent->allocation
	                  : address ? shim_host_allocation()
	                            : shim_new_allocation();
	own->offset = (int64_t)(parent ? parent->offset + offset : address);
	own->size = size ? (int64_t)size : SIZE_UNKNOWN;
	free(u64_map_remove(&memories, (uintptr_t)memory));
	u64_map_put(&memories, (uintptr_t)memory, own);
	shim_unlock();
}

void memory_forget(cl_mem memory)
{
	shim_lock();
	free(u64_map_remove(&memories, (uintptr_t)memory));
	shim_unlock();
}

bool memory_find(const void *value, size_t size, struct launch_memory *ret)
{
	uintptr_t handle = 0;
	if (value && size == sizeof(handle))
		memcpy(&handle, value, sizeof(handle));
	const struct launch_memory *found = u64_map_get(&memories, handle);
	if (found)
		*ret = *found;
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
