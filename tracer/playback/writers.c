#include "tracer/playback/writers.h"

enum { PAGE_BYTES = 4096 };

struct writer_page {
	uint32_t all;
	uint32_t *each; // or NULL, if `all` holds
};

static void fill(uint32_t *each, size_t begin, size_t end, uint32_t writer)
{
	for (size_t at = begin; at < end; at++)
		each[at] = writer;
}

static void set_in_page(struct writer_page *page, uint64_t number, struct extent range, uint32_t writer)
{
	uint64_t first = number * PAGE_BYTES;
	uint64_t begin = ph_max(range.begin, first), end = ph_min(range.end, first + PAGE_BYTES);
	if (begin >= end || (!page->each && page->all == writer))
		return;
	if (end - begin == PAGE_BYTES) {
		free(page->each);
		*page = (struct writer_page){ .all = writer };
		return;
	}
	if (!page->each)
		fill(page->each = ph_realloc(NULL, PAGE_BYTES, sizeof(*page->each)), 0, PAGE_BYTES,
		     page->all);
	fill(page->each, begin - first, end - first, writer);
}

void writers_set(struct writers *writers, struct extent range, uint32_t writer)
{
	if (range.begin >= range.end)
		return;
	if (!writer && (range.end - range.begin) / PAGE_BYTES > writers->pages.capacity) {
		u64_map_each(slot, &writers->pages)
			set_in_page(slot->value, slot->key, range, writer);
		return;
	}
	for (uint64_t number = range.begin / PAGE_BYTES; number <= (range.end - 1) / PAGE_BYTES; number++) {
		struct writer_page *page = u64_map_get(&writers->pages, number);
		if (!page && writer)
			u64_map_put(&writers->pages, number, page = ph_new(struct writer_page));
		if (page)
			set_in_page(page, number, range, writer);
	}
}

uint32_t writers_run(const struct writers *writers, struct extent range, uint64_t *end_ret)
{
	const struct writer_page *page = u64_map_get(&writers->pages, range.begin / PAGE_BYTES);
	uint64_t end = ph_min(range.end, (range.begin | (PAGE_BYTES - 1)) + 1), at = range.begin;
	*end_ret = end;
	if (!page || !page->each)
		return page ? page->all : 0;
	uint32_t writer = page->each[at % PAGE_BYTES];
	while (at < end && page->each[at % PAGE_BYTES] == writer)
		at++;
	*end_ret = at;
	return writer;
}

static void page_free(void *page)
{
	free(((struct writer_page *)page)->each);
	free(page);
}

void writers_free(struct writers *writers)
{
	u64_map_free(&writers->pages, page_free);
}
