#include "tracer/playback/marks.h"

#define ADDRESS_LIMIT (UINT64_C(1) << 47)
#define LARGEST_RANGE (UINT64_C(1) << 40)

static struct mark_page *page_at(struct marks *marks, uint64_t number)
{
	struct mark_page **cached = &marks->cache[number % MARK_CACHE_SLOTS];
	if ((*cached && (*cached)->number == number) || (*cached = u64_map_get(&marks->pages, number)))
		return *cached;
	*cached = *vec_push(&marks->touched, ph_new(struct mark_page));
	(*cached)->number = number;
	u64_map_put(&marks->pages, number, *cached);
	return *cached;
}

void marks_add_slowly(struct marks *marks, ph_addr address, uint64_t size, enum direction direction)
{
	if (size >= LARGEST_RANGE || address > ADDRESS_LIMIT - size) // it faults
		return;
	for (uint64_t end = address + size, part; address < end; address += part) {
		part = ph_min(end - address, MARK_WORD_BITS - address % MARK_WORD_BITS);
		mark_page_add(page_at(marks, address / MARK_PAGE_BYTES), address, part, direction);
	}
}

static void add_runs(extents *set, ph_addr address, uint64_t bits)
{
	while (bits) {
		uint64_t after = bits + (bits & -bits); // the carry runs through the lowest run
		extents_add(set, address + __builtin_ctzll(bits),
		            address + (after ? __builtin_ctzll(after) : MARK_WORD_BITS));
		bits &= after;
	}
}

static int by_number(const void *a, const void *b)
{
	uint64_t left = (*(struct mark_page *const *)a)->number,
		 right = (*(struct mark_page *const *)b)->number;
	return (left > right) - (left < right);
}

void marks_take(struct marks *marks, extents *read, extents *written)
{
	vec_sort(&marks->touched, by_number);
	vec_each(each, &marks->touched) {
		struct mark_page *page = *each;
		for (size_t at = 0; at < ARRAY_LENGTH(page->words); at++) {
			ph_addr address = page->number * MARK_PAGE_BYTES + at * MARK_WORD_BITS;
			add_runs(read, address, page->words[at].read);
			add_runs(written, address, page->words[at].written);
		}
		marks->cache[page->number % MARK_CACHE_SLOTS] = NULL;
		u64_map_remove(&marks->pages, page->number);
		free(page);
	}
	marks->touched.count = 0;
}

void marks_take_range(struct marks *marks, struct extent range, extents *read, extents *written)
{
	struct mark_page *page = NULL;
	for (uint64_t at = range.begin, part; at < range.end; at += part) {
		if (at == range.begin || at % MARK_PAGE_BYTES == 0)
			page = u64_map_get(&marks->pages, at / MARK_PAGE_BYTES);
		uint64_t unit = page ? MARK_WORD_BITS : MARK_PAGE_BYTES, shift = at % unit;
		part = ph_min(range.end - at, unit - shift);
		if (!page)
			continue;
		typeof(page->words + 0) word = &page->words[at % MARK_PAGE_BYTES / MARK_WORD_BITS];
		uint64_t bits = UINT64_MAX >> (MARK_WORD_BITS - part) << shift;
		add_runs(read, at - shift, word->read & bits);
		add_runs(written, at - shift, word->written & bits);
		word->read &= ~bits;
		word->written &= ~bits;
	}
}

void marks_free(struct marks *marks)
{
	u64_map_free(&marks->pages, free);
	vec_free(&marks->touched);
}
