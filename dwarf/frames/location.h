// dwarf/frames/location.h: where a value is, as plain data: one description, or one for each range of code.
#pragma once

#include "dwarf/frames/expression.h"

/** All zeros is a value that is nowhere. */
struct location {
	size_t count;
	const struct address_range *ranges; // NULL if the one description holds everywhere
	const struct bytes *descriptions;
	bool is_constant; // the one description is the value itself
	struct bytes address_table;
};

/** The address of a value of `size` bytes that lies whole in memory. */
bool location_address(const struct location *location, const struct expression_context *context,
                      uint64_t size, uint64_t *ret);
/** Evaluates only the pieces that the wanted bytes lie in. */
bool location_read(const struct location *location, const struct expression_context *context, uint64_t offset,
                   void *into, size_t size);
/** `number` is as for variable_in_register. */
bool location_in_register(const struct location *location, ph_addr pc, int number);
/** The value of `context->frame_base`. */
bool location_frame_base(const struct expression_context *context, uint64_t *ret);
/** False if no frame could give any part of the value. */
bool description_is_usable(struct bytes description);

enum fixed_kind { FIXED_NOT, FIXED_STATIC, FIXED_THREAD };

/** Recognises the description of a static or thread-local variable, and gives its address or offset. */
enum fixed_kind description_fixed_address(struct bytes description, struct bytes address_table,
                                          uint64_t *ret);
