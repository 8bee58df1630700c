#include "tracer/process/arena.h"

#include <errno.h>
#include <sys/mman.h>

struct ph_error *arena_map(int fd, ph_addr address, struct arena *ret)
{
	void *file = mmap(NULL, sizeof(struct arena_file), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (file == MAP_FAILED)
		return ph_error_os(errno, "cannot map the code cache");
	*ret = (struct arena){ file, address };
	return NULL;
}

void arena_unmap(struct arena *arena)
{
	munmap(arena->file, sizeof(*arena->file));
}

const struct cache_state *arena_state_at(const struct arena *arena, ph_addr address)
{
	uint64_t offset = address - arena->address;
	if (offset >= ARENA_CODE_BYTES)
		return NULL;
	size_t low = 0, high = __atomic_load_n(&arena->file->state_count, __ATOMIC_ACQUIRE);
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (arena->file->states[middle].offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &arena->file->states[low - 1] : NULL;
}
