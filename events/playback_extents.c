#include "events/playback_extents.h"

void extents_add(extents *set, ph_addr begin, ph_addr end)
{
	struct extent *last = set->count ? &vec_last(set) : NULL;
	if (last && last->begin <= begin && begin <= last->end)
		last->end = ph_max(last->end, end);
	else if (begin < end)
		vec_push(set, (struct extent){ begin, end });
}

void extents_add_again(extents *set, ph_addr begin, ph_addr end)
{
	enum { FEW = 64 };
	if (set->count >= FEW && set->count == set->capacity) {
		extents_normalise(set);
		vec_reserve(set, 2 * set->count);
	}
	extents_add(set, begin, end);
}

void extents_add_all(extents *set, const extents *more)
{
	vec_each(range, more)
		extents_add(set, range->begin, range->end);
}

static int by_begin(const void *a, const void *b)
{
	const struct extent *left = a, *right = b;
	return (left->begin > right->begin) - (left->begin < right->begin);
}

void extents_normalise(extents *set)
{
	size_t count = set->count, ordered = 1;
	while (ordered < count && set->items[ordered - 1].end < set->items[ordered].begin)
		ordered++;
	if (ordered >= count)
		return;
	vec_sort(set, by_begin);
	set->count = 0;
	for (size_t at = 0; at < count; at++)
		extents_add(set, set->items[at].begin, set->items[at].end);
}

uint64_t extents_size(const extents *set)
{
	uint64_t size = 0;
	vec_each(range, set)
		size += range->end - range->begin;
	return size;
}

void extents_pick(const extents *whole, const uint8_t *bytes, const extents *part, uint8_t *into)
{
	const struct extent *holder = whole->items;
	vec_each(range, part) {
		for (; holder->end < range->end; holder++)
			bytes += holder->end - holder->begin;
		into = mempcpy(into, bytes + (range->begin - holder->begin), range->end - range->begin);
	}
}
