// Where the known library functions begin. Most mem* and str* functions are indirect: the loader picks one
// of several nameless implementations, whose address shows only in relocated slots.
#include "tracer/probes/library_calls.h"

static const struct library_function *function_named(const char *name)
{
	const struct library_function *function;
	for (uint64_t number = 0; (function = library_function_numbered(number)); number++)
		if (name[0] == function->name[0] && strcmp(name, function->name) == 0)
			return function;
	return NULL;
}

static void prefer_earlier(struct u64_map *map, ph_addr address, const struct library_function *function)
{
	const struct library_function *known = u64_map_get(map, address);
	if (!known || function < known)
		u64_map_put(map, address, (void *)function);
}

/** A program's own function that is merely called `free` or `strlen` is ordinary code. */
static bool is_ordinary_code(struct image *image, const struct symbol *symbol,
                             const struct library_function *function)
{
	if (!image->own || !module_function_at(image->module, symbol->address))
		return false;
	return !(function->scans & SCANS_ALLOCATES) && !function->releases &&
	       function->effect != EFFECT_WRAPS_ALLOCATOR;
}

static void index_image(struct image *image)
{
	if (image->library_indexed || !image->module)
		return;
	image->library_indexed = true;
	struct u64_map resolvers = { 0 };
	const struct symbol *symbols;
	for (size_t at = 0, count = module_symbols(image->module, &symbols); at < count; at++) {
		const struct library_function *function = function_named(symbols[at].name);
		if (function && symbols[at].kind == SYMBOL_INDIRECT_FUNCTION)
			prefer_earlier(&resolvers, symbols[at].address, function);
		else if (function && symbols[at].kind == SYMBOL_FUNCTION &&
		         !is_ordinary_code(image, &symbols[at], function))
			prefer_earlier(&image->library_entries, symbols[at].address, function);
	}
	image->has_indirect_functions = resolvers.count;
	const struct module_slot *slots;
	for (size_t at = 0, count = module_slots(image->module, &slots); at < count; at++) {
		const struct library_function *function =
			slots[at].name ? function_named(slots[at].name)
				       : u64_map_get(&resolvers, slots[at].resolver);
		if (function && function->effect > EFFECT_THREAD_LOCAL)
			vec_push(&image->library_slots, (struct library_slot){ slots[at].address, function });
	}
	u64_map_free(&resolvers, NULL);
}

/** A slot that is not yet bound points into a PLT, which lies in the middle of its unwind entry. */
static bool is_implementation(struct address_space *space, const struct image *image, uint64_t entry)
{
	struct code_mapping code;
	struct address_range bounds;
	return address_space_code_at(space, entry, false, &code) && code.placed.image == image &&
	       module_code_bounds(image->module, entry - code.placed.bias, &bounds) &&
	       bounds.begin == entry - code.placed.bias;
}

void library_refresh(struct address_space *space, struct image *image)
{
	index_image(image);
	if (!image->has_indirect_functions)
		return;
	vec_each(placed, &space->images) {
		index_image(placed->image);
		vec_each(slot, &placed->image->library_slots) {
			uint64_t entry;
			if (address_space_peek(space, placed->bias + slot->address, &entry, sizeof(entry)) &&
			    !u64_map_get(&space->resolved_entries, entry) &&
			    is_implementation(space, image, entry))
				u64_map_put(&space->resolved_entries, entry, (void *)slot->function);
		}
	}
}

const struct library_function *library_function_at(struct address_space *space,
                                                   const struct placed_image *placed, ph_addr pc)
{
	const struct library_function *function =
		u64_map_get(&placed->image->library_entries, pc - placed->bias);
	if (function || !placed->image->has_indirect_functions)
		return function;
	return u64_map_get(&space->resolved_entries, pc);
}
