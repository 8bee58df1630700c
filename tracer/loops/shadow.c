#include "tracer/loops/shadow.h"

#include <sys/mman.h>

enum {
	SLAB_BYTES = 2 << 20,
	SMALL_SHADOW_PAGES = 32,
	COARSEST_PACKED = 1,
	MOST_NARROW_USES = 64,
	MOST_WIDE_USES = 8,
	MOST_RETURNS = 5,
	MOST_HOT_PAGES = 64
};

static uint64_t page_number(ph_addr address)
{
	return (address >> SHADOW_PAGE_BITS) + 1;
}

static struct shadow_page *cached(struct shadow *shadow, uint64_t number)
{
	return &shadow->cached[(number - 1) % SHADOW_CACHED_PAGES];
}

static size_t cell_bytes(unsigned shift)
{
	return (SHADOW_PAGE_BYTES >> shift) * sizeof(struct cell);
}

/** The first few pages come one by one, since most threads need no more. */
static void add_slab(struct shadow *shadow, size_t least)
{
	size_t size = shadow->pages.count < SMALL_SHADOW_PAGES ? least : SLAB_BYTES;
	shadow->unused = *vec_push(&shadow->slabs, aligned_alloc(size, size));
	if (!shadow->unused)
		ph_out_of_memory();
	if (size == SLAB_BYTES)
		madvise(shadow->unused, size, MADV_HUGEPAGE); // scattered accesses would mostly miss the TLB
	shadow->unused_bytes = size;
}

static struct cell *take_cells(struct shadow *shadow, unsigned shift)
{
	if (shadow->spare[shift].count)
		return shadow->spare[shift].items[--shadow->spare[shift].count];
	if (shadow->unused_bytes < cell_bytes(shift))
		add_slab(shadow, cell_bytes(shift));
	shadow->unused_bytes -= cell_bytes(shift);
	return (struct cell *)(shadow->unused += cell_bytes(shift)) - (SHADOW_PAGE_BYTES >> shift);
}

static void free_off_slab(const struct shadow_page *page)
{
	if (page->form == FORM_PACKED)
		packed_cells_destroy(page->packed);
	else
		free(page->runs);
}

static void release(struct shadow *shadow, const struct shadow_page *page)
{
	if (page->cells) {
		vec_push(&shadow->spare[page->shift], page->cells);
		shadow->quick[(page->number - 1) % SHADOW_CACHED_PAGES].tag = 0;
	}
	shadow->hot_pages -= page->is_hot;
	shadow->roomy_pages += page->is_roomy;
	free_off_slab(page);
}

static bool is_blank(const struct shadow_page *page)
{
	return page->form == FORM_READS ? page->reads->read_count == 1
	                                : page->form == FORM_CELLS && !page->cells;
}

static bool copy_packed(const struct shadow_page *from, struct packed_cells *into, unsigned shift)
{
	for (size_t at = 0; !is_blank(from) && at < into->count; at++)
		if (!packed_cell_set(into, at, shadow_get(from, at << shift)))
			return false;
	return true;
}

static void rebuild(struct shadow *shadow, struct shadow_page *page, unsigned shift, bool may_pack)
{
	struct shadow_page new = { .number = page->number,
		                   .packed =
		                           may_pack ? packed_cells_create(SHADOW_PAGE_BYTES >> shift) : NULL,
		                   .shift = shift,
		                   .form = FORM_PACKED,
		                   .returns =
		                           ph_min(page->returns + (page->form == FORM_RUNS), MOST_RETURNS) };
	if (!new.packed || !copy_packed(page, new.packed, shift)) {
		packed_cells_destroy(new.packed);
		new.packed = NULL;
		new.form = FORM_CELLS;
		new.cells = memset(take_cells(shadow, shift), 0, cell_bytes(shift));
		for (size_t at = 0; !is_blank(page) && at < (size_t)SHADOW_PAGE_BYTES >> shift; at++)
			new.cells[at] = shadow_get(page, at << shift);
	}
	release(shadow, page);
	*cached(shadow, new.number) = *page = new;
}

static void rebuild_for(struct shadow *shadow, struct shadow_page *page, uint64_t edges)
{
	unsigned shift = __builtin_ctzll(edges | (page->form == FORM_RUNS ? cell_runs_edges(page->runs) : 0) |
	                                 1U << SHADOW_COARSEST);
	bool is_roomy = shift <= COARSEST_PACKED && (shadow->roomy_pages || page->is_roomy);
	rebuild(shadow, page, shift, shift <= COARSEST_PACKED && !is_roomy);
	cached(shadow, page->number)->is_roomy = page->is_roomy = is_roomy;
	shadow->roomy_pages -= is_roomy;
}

static struct shadow_page *add_page(struct shadow *shadow, uint64_t number)
{
	struct shadow_page *page = ph_memdup(&(struct shadow_page){ .number = number }, sizeof(*page));
	u64_map_put(&shadow->pages, number, page);
	return page;
}

static void give_reads(struct shadow_page *page, uint64_t edges)
{
	page->form = FORM_READS;
	page->shift = __builtin_ctzll(edges | 1U << SHADOW_COARSEST);
	page->reads = read_cells_create(SHADOW_PAGE_BYTES >> page->shift);
}

const struct shadow_page *shadow_page_slowly(struct shadow *shadow, ph_addr address, uint64_t edges)
{
	uint64_t number = page_number(address);
	struct shadow_page *page = u64_map_get(&shadow->pages, number);
	if (!page && shadow->pages.count >= shadow->written_pages && shadow->round_read)
		give_reads(page = add_page(shadow, number), edges);
	else if (!page)
		rebuild_for(shadow, page = add_page(shadow, number), edges);
	else if (edges & ((1U << page->shift) - 1))
		rebuild_for(shadow, page, edges);
	return memcpy(cached(shadow, number), page, sizeof(*page));
}

static void give_runs(struct shadow *shadow, struct shadow_page *page, const struct cell_runs *runs)
{
	release(shadow, page);
	*page = (struct shadow_page){ .number = page->number,
		                      .runs = ph_memdup(runs, sizeof(*runs)),
		                      .form = FORM_RUNS,
		                      .returns = page->returns };
	*cached(shadow, page->number) = *page;
}

static void try_runs(struct shadow *shadow, struct shadow_page *page)
{
	struct cell_runs runs = { 0 };
	page->other_form_uses = 0;
	for (unsigned at = 0, width = 1U << page->shift; at < SHADOW_PAGE_BYTES; at += width)
		if (!cell_runs_append(&runs, shadow_get(page, at), at + width))
			return;
	give_runs(shadow, page, &runs);
}

static void note_wide_access(struct shadow *shadow, uint64_t number)
{
	struct shadow_page *page = u64_map_get(&shadow->pages, number);
	if (!page)
		give_runs(shadow, add_page(shadow, number),
		          &(struct cell_runs){ 1, { SHADOW_PAGE_BYTES }, { { 0 } } });
	else if (page->form != FORM_RUNS && ++page->other_form_uses >= MOST_WIDE_USES << 2 * page->returns)
		try_runs(shadow, page);
}

const struct shadow_page *shadow_page_for(struct shadow *shadow, ph_addr address, uint64_t edges,
                                          bool is_wide)
{
	uint64_t number = page_number(address);
	struct shadow_page *page = cached(shadow, number);
	if (is_wide && (page->number != number || page->form != FORM_RUNS))
		note_wide_access(shadow, number);
	shadow_page(shadow, address, edges);
	if (page->form == FORM_RUNS) {
		page->other_form_uses = is_wide ? 0 : page->other_form_uses + 1;
		if (page->other_form_uses > MOST_NARROW_USES || !cell_runs_have_room(page->runs))
			rebuild_for(shadow, u64_map_get(&shadow->pages, number), edges);
	} else if (!page->cells && ++page->other_form_uses == SHADOW_HOT_ACCESSES &&
	           shadow->hot_pages < MOST_HOT_PAGES) {
		struct shadow_page *kept = u64_map_get(&shadow->pages, number);
		rebuild(shadow, kept, kept->shift, false);
		page->is_hot = kept->is_hot = true;
		shadow->hot_pages++;
	}
	return page;
}

void shadow_set(struct shadow *shadow, ph_addr address, size_t count, struct cell cell)
{
	const struct shadow_page *page = cached(shadow, page_number(address));
	size_t index = address % SHADOW_PAGE_BYTES >> page->shift;
	if (page->form == FORM_READS &&
	    !read_cells_set(page->reads, index, count, cell, shadow->round_read, shadow->context))
		rebuild_for(shadow, u64_map_get(&shadow->pages, page->number), 1U << page->shift);
	if (page->form == FORM_PACKED && packed_cell_set(page->packed, index, cell))
		packed_cell_spread(page->packed, index, count);
	else if (page->form == FORM_PACKED)
		rebuild(shadow, u64_map_get(&shadow->pages, page->number), page->shift, false);
	for (size_t at = 0; page->cells && at < count; at++)
		page->cells[index + at] = cell;
}

static void clear_in_page(struct shadow *shadow, ph_addr address, uint64_t size)
{
	uint64_t number = page_number(address);
	if (size == SHADOW_PAGE_BYTES) {
		struct shadow_page *page = u64_map_remove(&shadow->pages, number);
		if (page)
			release(shadow, page);
		free(page);
		cached(shadow, number)->number = 0;
	} else if (cached(shadow, number)->number == number || u64_map_get(&shadow->pages, number)) {
		// Blocks are aligned, so a cell that one ends in belongs to no other.
		const struct shadow_page *page = shadow_page(shadow, address, address);
		if (page->form == FORM_RUNS)
			rebuild_for(shadow, u64_map_get(&shadow->pages, number), address);
		shadow_set(shadow, address, ((size - 1) >> page->shift) + 1, (struct cell){ 0 });
	}
}

void shadow_clear(struct shadow *shadow, ph_addr address, uint64_t size)
{
	enum { MOST_PAGES = 1 << 24 }; // a larger mapping is a reservation
	size = ph_min(size, (uint64_t)MOST_PAGES * SHADOW_PAGE_BYTES);
	for (uint64_t part; size && shadow->pages.count; address += part, size -= part) {
		part = ph_min(size, SHADOW_PAGE_BYTES - address % SHADOW_PAGE_BYTES);
		clear_in_page(shadow, address, part);
	}
}

void shadow_quicken(struct shadow *shadow, ph_addr address)
{
	const struct shadow_page *page = shadow_slot(shadow, address);
	struct shadow_width width = shadow_width_of(1U << page->shift);
	address &= -(ph_addr)SHADOW_PAGE_BYTES;
	if (shadow_page_holds(page, address, 0) && page->cells)
		shadow->quick[(page->number - 1) % SHADOW_CACHED_PAGES] =
			(struct quick_page){ address | width.tag,
			                     (uintptr_t)page->cells - address * width.scale };
}

void shadow_forget_quick_pages(struct shadow *shadow)
{
	if (shadow->pages.count)
		memset(shadow->quick, 0, sizeof(shadow->quick));
}

void shadow_free(struct shadow *shadow)
{
	u64_map_each(slot, &shadow->pages)
		free_off_slab(slot->value);
	u64_map_free(&shadow->pages, free);
	vec_each(slab, &shadow->slabs)
		free(*slab);
	vec_free(&shadow->slabs);
	for (unsigned shift = 0; shift <= SHADOW_COARSEST; shift++)
		vec_free(&shadow->spare[shift]);
}
