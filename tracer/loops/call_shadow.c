// When each byte was last written and read within a recursion. Only the last write is kept, and the last
// reader at each depth: of any two siblings that meet, two that lie between them then are seen to.
#include "tracer/loops/tracker.h"

struct call_cell {
	uint32_t write, read;
	uint8_t readers[WATCHED_DEPTHS]; // from 1: the site of an earlier sibling that read since the write
};

struct call_page {
	uint64_t number;
	unsigned shift; // a cell covers 1 << shift bytes
	struct call_cell cells[];
};

static struct call_page *page_with_cells(struct call_watch *watch, uint64_t number, unsigned shift)
{
	struct call_page *old = u64_map_get(&watch->pages, number);
	if (old && old->shift <= shift)
		return old;
	size_t count = SHADOW_PAGE_BYTES >> shift;
	struct call_page *page = ph_calloc(1, sizeof(*page) + count * sizeof(struct call_cell));
	page->number = number;
	page->shift = shift;
	for (size_t at = 0; old && at < count; at++)
		page->cells[at] = old->cells[at >> (old->shift - shift)];
	u64_map_put(&watch->pages, number, page);
	free(old);
	return page;
}

/** The cells of the front of `*span` that lies in one page, which is taken off it. */
static inline struct call_cell *take_cells(struct call_watch *watch, struct span *span, size_t *count_ret)
{
	uint64_t number = span->address >> SHADOW_PAGE_BITS, offset = span->address % SHADOW_PAGE_BYTES,
		 size = ph_min(span->size, SHADOW_PAGE_BYTES - offset);
	unsigned shift = __builtin_ctzll(offset | size | 1U << SHADOW_COARSEST);
	struct call_page **page = &watch->cached[number % ARRAY_LENGTH(watch->cached)];
	if (ph_unlikely(!*page || (*page)->number != number || (*page)->shift > shift))
		*page = page_with_cells(watch, number, shift);
	*span = (struct span){ span->address + size, span->size - size };
	*count_ret = size >> (*page)->shift;
	return &(*page)->cells[offset >> (*page)->shift];
}

/** The deepest running call that had begun by then, or -1. */
static inline int depth_at(const struct call_watch *watch, uint32_t time)
{
	int depth = time < watch->frames[0].entry ? -1 : (int)watch->depth;
	while (depth > 0 && time < watch->frames[depth].entry)
		depth--;
	return depth;
}

static uint8_t site_at(const struct call_frame *frame, uint32_t time)
{
	size_t low = 0, high = frame->spans.count - 1;
	while (low < high) {
		size_t middle = (low + high + 1) / 2;
		if (frame->spans.items[middle].begin <= time)
			low = middle;
		else
			high = middle - 1;
	}
	return frame->spans.items[low].site;
}

/** An earlier call that the one at `depth` made has met whatever that is doing now. */
static void meet(struct tracker *tracker, int depth, uint8_t site, ph_addr address)
{
	const struct call_watch *watch = &tracker->calls;
	if (site == NO_CALL || depth == (int)watch->depth)
		return;
	const struct call_frame *later = &watch->frames[depth + 1];
	if (address < later->floor && address >= tracker->stack.address &&
	    later->floor - tracker->stack.address <= tracker->stack.size)
		return;
	watch->recursion->record.sites.items[later->site].conflicts |= UINT64_C(1) << site;
	if (depth + 1 < (int)watch->depth || watch->depth == WATCHED_DEPTHS)
		watch->recursion->record.doubts |= RECURSION_MEETS_DEEP;
}

static inline int compare(struct tracker *tracker, uint32_t time, ph_addr address)
{
	const struct call_watch *watch = &tracker->calls;
	int depth = depth_at(watch, time);
	if (depth >= 0 && depth < (int)watch->depth)
		meet(tracker, depth, site_at(&watch->frames[depth], time), address);
	return depth;
}

static inline void read_call_cell(struct tracker *tracker, struct call_cell *cell, ph_addr address)
{
	const struct call_watch *watch = &tracker->calls;
	if (cell->read == watch->clock || cell->write == watch->clock)
		return;
	compare(tracker, cell->write, address);
	int depth = depth_at(watch, cell->read);
	uint8_t site = depth < 0 ? NO_CALL : site_at(&watch->frames[depth], cell->read);
	if (site != NO_CALL)
		cell->readers[depth] = site + 1;
	while (++depth < WATCHED_DEPTHS)
		cell->readers[depth] = 0;
	cell->read = watch->clock;
}

static inline void write_call_cell(struct tracker *tracker, struct call_cell *cell, ph_addr address)
{
	if (cell->write == tracker->calls.clock)
		return;
	compare(tracker, cell->write, address);
	for (int depth = ph_min(compare(tracker, cell->read, address), WATCHED_DEPTHS - 1); depth >= 0;
	     depth--)
		if (cell->readers[depth])
			meet(tracker, depth, cell->readers[depth] - 1, address);
	*cell = (struct call_cell){ .write = tracker->calls.clock };
}

void calls_touch(struct tracker *tracker, struct span span, enum direction direction)
{
	for (size_t count; span.size;) {
		ph_addr address = span.address;
		struct call_cell *cell = take_cells(&tracker->calls, &span, &count);
		for (; count--; cell++)
			if (direction & DIRECTION_WRITE)
				write_call_cell(tracker, cell, address);
			else
				read_call_cell(tracker, cell, address);
	}
}

void calls_forget(struct call_watch *watch, struct span span)
{
	for (size_t count; span.size;) {
		uint64_t rest = ph_min(span.size, SHADOW_PAGE_BYTES - span.address % SHADOW_PAGE_BYTES);
		if (!u64_map_get(&watch->pages, span.address >> SHADOW_PAGE_BITS)) {
			span = (struct span){ span.address + rest, span.size - rest };
			continue;
		}
		struct call_cell *cells = take_cells(watch, &span, &count);
		memset(cells, 0, count * sizeof(*cells));
	}
}
