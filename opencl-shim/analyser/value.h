// opencl-shim/analyser/value.h: the value of a node over all work-items, as a piecewise linear form.
// A form need only be congruent to the device's number, modulo 2 to the width. So sums and products never
// wrap, and a value is brought into range only where its sign or size matters.
#pragma once

#include "opencl-shim/analyser/algebra.h"
#include "opencl-shim/analyser/model.h"

enum { MOST_ALTERNATIVES = 24 };

struct alternative {
	struct form form;
	struct interval range; // of the form, where `when` holds
	struct condition *when;
};

/** Its conditions are disjoint, and one holds wherever the value is used. With one bit, it is 0 or 1. */
struct value {
	const struct alternative *items;
	unsigned count;
};

/** What a new value belongs to. */
struct value_context {
	struct algebra *algebra;
	unsigned width;
	uint64_t scope; // the loops around it
};

/** Collects alternatives. Too many become one opaque one. */
struct value_builder {
	struct value_context context;
	unsigned count;
	struct alternative items[MOST_ALTERNATIVES];
};

// NOLINTBEGIN(bugprone-macro-parentheses): a declarator
#define value_each(item, value)                                                                              \
	for (const struct alternative *item = (value).items; item && item < (value).items + (value).count;   \
	     item++)
// NOLINTEND(bugprone-macro-parentheses)

static inline bool value_is_constant(struct value value)
{
	return value.count == 1 && !value.items->form.sum;
}

struct interval width_range(unsigned width, bool is_signed);
/** The number in that range that is congruent to `number`. */
wide wrap(wide number, unsigned width, bool is_signed);

void builder_begin(struct value_builder *builder, struct value_context context);
void builder_add(struct value_builder *builder, struct condition *when, struct form form,
                 struct interval range);
void builder_add_constant(struct value_builder *builder, struct condition *when, wide constant);
/** With no doubt in `taint`, it is one that constants would remove. `range` may be NULL for any number. */
void builder_add_opaque(struct value_builder *builder, struct condition *when, struct taint taint,
                        const struct interval *range);
void builder_add_value(struct value_builder *builder, struct condition *when, struct value value);
/** Keeps the condition of a single alternative, so that more can be added later. */
struct value builder_save(struct value_builder *builder);
struct value builder_finish(struct value_builder *builder);

struct value value_constant(struct value_context context, wide constant);
struct value value_of_form(struct value_context context, struct form form);
struct value value_opaque(struct value_context context, struct taint taint);
/** Of a value from builder_save. */
struct value value_completed(struct value_context context, struct value value);
/** Equal to the device's number, and not just congruent. */
struct value value_in_range(struct value_context context, struct value value, bool is_signed);
struct condition *value_equals(struct value_context context, struct value value, wide constant);

// arithmetic.c
/** An operation from OP_ADD on. `widths` are those of the operands, of which there are `count`. */
struct value value_apply(struct value_context context, const struct node *node, const struct value *operands,
                         const unsigned *widths, unsigned count);
// fold.c
/** The same on numbers in range. False if the result is undefined or the device's own. */
bool fold(const struct node *node, const wide operands[3], unsigned operand_width, wide *ret);
