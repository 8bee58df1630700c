// Finds the libraries' thread-local blocks that code reaches without a call, from what the loader has told
// it.
#include "dwarf/elf/thread_slots.h"
#include "tracer/program/address_space.h"

static const struct symbol *thread_symbol_named(struct module *module, const char *name)
{
	const struct symbol *symbols;
	for (size_t at = 0, count = module_info(module)->tls_size ? module_symbols(module, &symbols) : 0;
	     at < count; at++)
		if (symbols[at].kind == SYMBOL_THREAD_DATA && strcmp(symbols[at].name, name) == 0)
			return &symbols[at];
	return NULL;
}

static void add_block(struct address_space *space, struct image *image, int64_t offset)
{
	vec_each(known, &space->thread_blocks)
		if (known->image == image)
			return;
	vec_push(&space->thread_blocks, (struct thread_block){ image, offset });
	const struct symbol *error = image->is_runtime || image->has_c_library
	                                     ? thread_symbol_named(image->module, "errno")
	                                     : NULL;
	if (error)
		space->errno_offset = offset + (int64_t)error->address;
}

/** The image that has the variable, or NULL. `*offset_ret` is its place in that image's block. */
static struct image *resolve(const struct address_space *space, struct image *image,
                             const struct thread_slot *slot, uint64_t *offset_ret)
{
	*offset_ret = slot->offset;
	vec_each(placed, &space->images) {
		const struct symbol *symbol =
			slot->name ? thread_symbol_named(placed->image->module, slot->name) : NULL;
		if (symbol) {
			*offset_ret += symbol->address;
			return placed->image;
		}
	}
	return slot->name ? NULL : image;
}

struct image *address_space_thread_image(struct address_space *space, uint64_t index)
{
	struct image *found = u64_map_get(&space->thread_images, index);
	const struct placed_image *placed = found ? NULL : address_space_image_at(space, index);
	if (!placed)
		return found;
	thread_slots slots = { 0 };
	uint64_t offset;
	module_thread_slots(placed->image->module, &slots);
	vec_each(slot, &slots)
		if (placed->bias + slot->address == index)
			found = resolve(space, placed->image, slot, &offset);
	vec_free(&slots);
	u64_map_put(&space->thread_images, index, found = found ?: placed->image);
	return found;
}

int64_t executable_thread_offset(const struct module_info *info)
{
	uint64_t alignment = ph_max(info->tls_alignment, 1), skew = info->tls_address % alignment;
	return (int64_t)(((-info->tls_size - skew) & -alignment) + skew);
}

void address_space_find_thread_blocks(struct address_space *space, const struct placed_image *placed)
{
	struct image *image = placed->image;
	if (!image->module || image->is_loader || u64_map_get(&space->thread_slots_read, (uintptr_t)image))
		return;
	if (image == space->executable.image && module_info(image->module)->tls_size)
		add_block(space, image, executable_thread_offset(module_info(image->module)));
	thread_slots slots = { 0 };
	module_thread_slots(image->module, &slots);
	bool is_relocated = !slots.count; // its resolvers of indirect functions may run before that
	vec_each(slot, &slots) {
		int64_t value = 0;
		address_space_peek(space, placed->bias + slot->address, &value, sizeof(value));
		is_relocated |= value != 0;
		uint64_t offset;
		struct image *owner = value < 0 ? resolve(space, image, slot, &offset) : NULL;
		if (owner)
			add_block(space, owner, value - (int64_t)offset);
	}
	if (is_relocated)
		u64_map_put(&space->thread_slots_read, (uintptr_t)image, image);
	vec_free(&slots);
}
