#include "events/narrowing.h"

#include <string.h>

#include "core/memory.h"

/** Each item that follows is an offset's lowest `width` bytes; its others are those of `base`. */
struct head {
	uint64_t base, width;
};

_Static_assert(sizeof(struct head) == NARROWED_HEAD, "as promised");

static size_t bytes_of(const struct head *head, size_t count)
{
	return sizeof(*head) + ((count * head->width + sizeof(uint64_t) - 1) & -sizeof(uint64_t));
}

__attribute__((always_inline)) static inline void
narrow_strided(struct head *head, const uint64_t *restrict listed, int64_t stride, int64_t count)
{
	uint64_t first = count ? listed[0] : 0, varying = 0;
	for (int64_t at = 0; at < count; at++)
		varying |= listed[at * stride] ^ first;
	if (varying <= UINT16_MAX) {
		*head = (struct head){ first & ~(uint64_t)UINT16_MAX, sizeof(uint16_t) };
		for (int64_t at = 0; at < count; at++)
			((uint16_t *)(head + 1))[at] = listed[at * stride];
	} else if (varying <= UINT32_MAX) {
		*head = (struct head){ first & ~(uint64_t)UINT32_MAX, sizeof(uint32_t) };
		for (int64_t at = 0; at < count; at++)
			((uint32_t *)(head + 1))[at] = listed[at * stride];
	} else {
		*head = (struct head){ 0, sizeof(uint64_t) };
		for (int64_t at = 0; at < count; at++)
			((uint64_t *)(head + 1))[at] = listed[at * stride];
	}
}

PH_VECTORIZED static void narrow(struct head *head, const uint64_t *listed, int64_t stride, int64_t count)
{
	if (stride == 1)
		narrow_strided(head, listed, 1, count);
	else
		narrow_strided(head, listed, stride, count);
}

size_t list_narrow(void *into, const uint64_t *listed, int64_t stride, size_t count)
{
	narrow(into, listed, stride, (int64_t)count);
	return bytes_of(into, count);
}

PH_VECTORIZED static void widen(uint64_t *restrict into, struct head head, const void *items, size_t count)
{
	if (head.width == sizeof(uint16_t))
		for (size_t at = 0; at < count; at++)
			into[at] = head.base | ((const uint16_t *)items)[at];
	else if (head.width == sizeof(uint32_t))
		for (size_t at = 0; at < count; at++)
			into[at] = head.base | ((const uint32_t *)items)[at];
	else
		memcpy(into, items, count * sizeof(*into));
}

size_t list_widen(uint64_t *into, const void *narrowed, size_t count)
{
	const struct head *head = narrowed;
	widen(into, *head, head + 1, count);
	return bytes_of(head, count);
}
