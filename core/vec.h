// core/vec.h: a typed growable array. All zeros is empty. Growing moves the items.
#pragma once

#include <string.h>

#include "core/memory.h"

#define VEC(type)                                                                                            \
	struct {                                                                                             \
		type *items; /* NOLINT(bugprone-macro-parentheses): a type */                                \
		size_t count, capacity;                                                                      \
	}

static inline void *vec_grown(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
	if (ph_likely(items && wanted <= *capacity))
		return items;
	size_t grown = ph_max(ph_max(wanted, 4), *capacity * 2);
	items = ph_realloc(items, grown, item_size);
	*capacity = grown;
	return items;
}

#define vec_item_size(vec) sizeof(typeof(*(vec)->items))
#define vec_reserve(vec, wanted)                                                                             \
	((vec)->items = vec_grown((vec)->items, &(vec)->capacity, wanted, vec_item_size(vec)))
/** Appends, and gives a pointer to the new item. */
#define vec_push(vec, ...)                                                                                   \
	({                                                                                                   \
		typeof(*(vec)->items) pushed_ = __VA_ARGS__;                                                 \
		vec_reserve(vec, (vec)->count + 1);                                                          \
		(vec)->items[(vec)->count] = pushed_;                                                        \
		&(vec)->items[(vec)->count++];                                                               \
	})
#define vec_insert(vec, at, ...)                                                                             \
	do {                                                                                                 \
		size_t at_ = (at);                                                                           \
		vec_reserve(vec, (vec)->count + 1);                                                          \
		memmove((vec)->items + at_ + 1, (vec)->items + at_,                                          \
		        ((vec)->count++ - at_) * vec_item_size(vec));                                        \
		(vec)->items[at_] = __VA_ARGS__;                                                             \
	} while (0)
/** Keeps the order of the rest. */
#define vec_remove(vec, at)                                                                                  \
	do {                                                                                                 \
		size_t at_ = (at);                                                                           \
		memmove((vec)->items + at_, (vec)->items + at_ + 1,                                          \
		        (--(vec)->count - at_) * vec_item_size(vec));                                        \
	} while (0)
#define vec_last(vec) ((vec)->items[(vec)->count - 1])
#define vec_sort(vec, compare)                                                                               \
	((vec)->count ? qsort((vec)->items, (vec)->count, vec_item_size(vec), compare) : (void)0)
#define vec_free(vec) (free((vec)->items), (vec)->items = NULL, (vec)->count = (vec)->capacity = 0)
// NOLINTBEGIN(bugprone-macro-parentheses): a declarator
/** Declares `item` as a pointer to each in turn. The body must not grow the vector. */
#define vec_each(item, vec)                                                                                  \
	for (typeof((vec)->items + 0) item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)

typedef VEC(uint8_t) byte_buffer;
