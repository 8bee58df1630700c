#include "tracer/playback/allocations.h"

#include <sys/mman.h>

static struct extent extent_at(ph_addr address, uint64_t size)
{
	return (struct extent){ address, address + size };
}

/** A mapping may be a file's, which gets what calls have written to it. */
static void map(struct strand *strand, const struct library_function *function,
                const struct library_call_record *call)
{
	struct span block;
	if (strand_is_in_call(strand))
		strand_obstruct(strand, "maps or unmaps memory");
	strand_gather(strand);
	if (!function->releases && call->args[2] & PROT_WRITE && call->args[3] & MAP_SHARED)
		strand_grow_wary(strand); // its bytes can be reached by other ways than their addresses
	if (function->releases)
		strand_forget(strand, extent_at(call->args[0], call->args[1]));
	if (library_call_block(call, &block))
		strand_forget(strand, extent_at(block.address, block.size));
}

static enum allocator_kind kind_of(const struct library_function *function)
{
	return function->effect == EFFECT_ALLOCATE_ARRAY     ? ALLOCATOR_ZEROES
	       : function->effect == EFFECT_ALLOCATE_THROUGH ? ALLOCATOR_THROUGH
	       : function->effect == EFFECT_NONE             ? ALLOCATOR_RELEASES
	                                                     : ALLOCATOR_PLAIN;
}

static size_t allocator_number(struct recorder *recorder, const struct library_function *function)
{
	typeof(&recorder->playback.allocators) known = &recorder->playback.allocators;
	uint64_t entry = (uintptr_t)u64_map_get(&recorder->entries.library_functions,
	                                        library_function_number(function));
	size_t number = 0;
	while (number < known->count && known->items[number].entry != entry)
		number++;
	if (number == known->count)
		vec_push(known, (struct play_allocator){ entry, kind_of(function) });
	return number;
}

static void list(struct strand *strand, const struct library_function *function,
                 const struct library_call_record *call, uint64_t copied)
{
	enum allocator_kind kind = kind_of(function);
	struct allocation allocation = { .allocator = allocator_number(strand->recorder, function),
		                         .block = kind == ALLOCATOR_THROUGH    ? call->measured[1]
		                                  : kind == ALLOCATOR_RELEASES ? 0
		                                                               : call->result,
		                         .copied = copied };
	memcpy(allocation.args, call->args, (ph_max(function->size, 0) + 1) * sizeof(*call->args));
	allocation_append(&strand->open->allocations, &allocation);
	// The rank that runs the call needs memory there.
	extents_add_again(&strand->open->writes, call->args[0], call->args[0] + copied);
	extents_add_again(&strand->open->writes, allocation.block, allocation.block + copied);
}

/** Returns how many bytes went to another address. */
static uint64_t replace_block(struct strand *strand, struct span old, struct span new)
{
	uint64_t kept = ph_min(old.size, new.size);
	if (old.address == new.address) {
		strand_forget(strand, extent_at(old.address + kept, ph_max(old.size, new.size) - kept));
		return 0;
	}
	strand_forget(strand, extent_at(new.address, new.size));
	if (kept)
		strand_move(strand, extent_at(old.address, kept), new.address);
	strand_forget(strand, extent_at(old.address, old.size));
	return kept;
}

static bool has_failed(const struct library_function *function, const struct library_call_record *call)
{
	if (function->effect == EFFECT_ALLOCATE_THROUGH)
		return (uint32_t)call->result;
	return function->effect != EFFECT_NONE && !call->result && call->args[function->size];
}

void strand_allocate(struct strand *strand, const struct library_function *function,
                     const struct library_call_record *call)
{
	struct u64_map *sizes = &strand->recorder->heap_sizes;
	struct span old = { 0 }, new;
	if (strstr(function->name, "map")) {
		map(strand, function, call);
		return;
	}
	if (has_failed(function, call)) {
		if (strand_is_in_call(strand))
			strand_obstruct(strand, "fails to allocate memory");
		return;
	}
	if (function->releases)
		old = (struct span){ call->args[0], (uintptr_t)u64_map_remove(sizes, call->args[0]) };
	if (library_call_block(call, &new))
		u64_map_put(sizes, new.address, (void *)new.size);
	else
		new = (struct span){ 0 };
	uint64_t copied = replace_block(strand, old, new);
	if (function->effect == EFFECT_ALLOCATE_THROUGH)
		marks_add(&strand->marks, call->args[0], sizeof(uint64_t), DIRECTION_WRITE);
	if (!strand_is_in_call(strand))
		return;
	if (function->effect == EFFECT_ALLOCATE_ARRAY)
		marks_add(&strand->marks, new.address, new.size, DIRECTION_WRITE);
	if (!strand->recorder->playback.obstacle && !strand->recorder->is_threaded)
		list(strand, function, call, copied);
}
