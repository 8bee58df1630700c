// tracer/loops/shadow.h: when each byte was last written and read, and from where.
// A page has one cell for every 8, 4, 2 or 1 bytes: the coarsest that no access so far has cut through.
// The two finest are packed, so the shadow is 2, 4, 3.5 or 7 times the page; but not in a few busy
// pages, such as the stack's.
// A page that mostly sees wide accesses keeps runs of equal cells instead, and one that is only read a byte a
// cell.
#pragma once

#include "core/u64_map.h"
#include "events/address.h"
#include "tracer/loops/cell_runs.h"
#include "tracer/loops/packed_cells.h"
#include "tracer/loops/read_cells.h"

enum {
	SHADOW_PAGE_BITS = 12,
	SHADOW_PAGE_BYTES = 1 << SHADOW_PAGE_BITS,
	SHADOW_COARSEST = 3,
	SHADOW_CACHED_PAGES = 4096,
	SHADOW_FEW_CELLS = 16,
	QUICK_WIDTH_SHIFT = 4,
	SHADOW_WIDE_BYTES = 256,
	SHADOW_HOT_ACCESSES = 8 * SHADOW_PAGE_BYTES,
};

enum shadow_form { FORM_CELLS, FORM_PACKED, FORM_RUNS, FORM_READS };

struct shadow_page {
	uint64_t number;
	struct cell *cells; // NULL in the other forms
	union {
		struct packed_cells *packed;
		struct cell_runs *runs;
		struct read_cells *reads;
	};
	uint8_t shift; // a cell covers 1 << shift bytes
	uint8_t form;
	uint8_t returns;          // from runs, each of which makes it slower to go there again
	bool is_hot;              // so it is not packed
	bool is_roomy;            // the same, for being one of the first
	uint16_t other_form_uses; // accesses that the other form would have suited
};

struct shadow {
	struct u64_map pages;
	VEC(void *) slabs;
	char *unused; // in the last slab
	size_t unused_bytes;
	unsigned hot_pages;
	unsigned roomy_pages; // that may yet go unpacked from the start
	size_t written_pages; // the first so many are taken to be written
	read_rounding *round_read;
	void *context;                                 // for that
	VEC(struct cell *) spare[SHADOW_COARSEST + 1]; // by shift
	struct quick_page {
		uint64_t tag;    // its address, and as in struct shadow_width; or 0
		uintptr_t cells; // of the address 0, were the page to reach that far
	} quick[SHADOW_CACHED_PAGES];
	struct shadow_page cached[SHADOW_CACHED_PAGES]; // a free one has the number 0
};

const struct shadow_page *shadow_page_slowly(struct shadow *shadow, ph_addr address, uint64_t edges);
/** As shadow_page, in the form that suits the accesses so far. With runs, it has room for this one. */
const struct shadow_page *shadow_page_for(struct shadow *shadow, ph_addr address, uint64_t edges,
                                          bool is_wide);
/** Sets `count` cells of a page without runs that shadow_page has just given. */
void shadow_set(struct shadow *shadow, ph_addr address, size_t count, struct cell cell);
/** Forgets all about these bytes. */
void shadow_clear(struct shadow *shadow, ph_addr address, uint64_t size);
/** Lets shadow_quick_cell find the cells of this page, if that is at hand and has any. */
void shadow_quicken(struct shadow *shadow, ph_addr address);
void shadow_forget_quick_pages(struct shadow *shadow);
void shadow_free(struct shadow *shadow);

static inline const struct shadow_page *shadow_slot(const struct shadow *shadow, ph_addr address)
{
	return &shadow->cached[(address >> SHADOW_PAGE_BITS) % SHADOW_CACHED_PAGES];
}

static inline bool shadow_page_holds(const struct shadow_page *page, ph_addr address, uint64_t edges)
{
	return page->number == (address >> SHADOW_PAGE_BITS) + 1 && !(edges & ((1U << page->shift) - 1));
}

/** The page of `address`, with cells no wider than the lowest bit of `edges`. Valid until the next call. */
static inline const struct shadow_page *shadow_page(struct shadow *shadow, ph_addr address, uint64_t edges)
{
	const struct shadow_page *page = shadow_slot(shadow, address);
	return ph_likely(shadow_page_holds(page, address, edges))
	               ? page
	               : shadow_page_slowly(shadow, address, edges);
}

static inline bool shadow_has_few_cells(const struct shadow_page *page, ph_addr address, uint64_t size)
{
	return page->cells && (size - 1) >> page->shift < SHADOW_FEW_CELLS &&
	       address % SHADOW_PAGE_BYTES + size <= SHADOW_PAGE_BYTES;
}

/** For accesses of one size, below 256. */
struct shadow_width {
	int32_t mask;
	uint16_t tag;
	uint8_t scale;
};

static inline struct shadow_width shadow_width_of(uint64_t size)
{
	return (struct shadow_width){ -SHADOW_PAGE_BYTES | (int32_t)(size - 1), size << QUICK_WIDTH_SHIFT,
		                      sizeof(struct cell) / size };
}

static inline bool shadow_is_quick(const struct shadow *shadow, ph_addr address)
{
	uint64_t tag = shadow->quick[(address >> SHADOW_PAGE_BITS) % SHADOW_CACHED_PAGES].tag;
	return tag && (tag ^ address) < SHADOW_PAGE_BYTES;
}

/** NULL unless the access is of just one cell, of a quick page. */
static inline struct cell *shadow_quick_cell(const struct shadow *shadow, ph_addr address,
                                             const struct shadow_width *width)
{
	const struct quick_page *page = &shadow->quick[(address >> SHADOW_PAGE_BITS) % SHADOW_CACHED_PAGES];
	if (ph_unlikely(((address & (int64_t)width->mask) | width->tag) != page->tag))
		return NULL;
	struct cell *cell = (struct cell *)(page->cells + address * width->scale);
	if (!cell)
		__builtin_unreachable();
	return cell;
}

/** NULL unless the access is of a few whole cells, of a quick page. */
static inline struct cell *shadow_quick_cells(const struct shadow *shadow, ph_addr address, uint64_t size,
                                              size_t *count_ret)
{
	const struct quick_page *page = &shadow->quick[(address >> SHADOW_PAGE_BITS) % SHADOW_CACHED_PAGES];
	uint64_t width = page->tag % SHADOW_PAGE_BYTES >> QUICK_WIDTH_SHIFT;
	if (!width || (page->tag ^ address) >= SHADOW_PAGE_BYTES || (address | size) & (width - 1) ||
	    address % SHADOW_PAGE_BYTES + size > SHADOW_PAGE_BYTES)
		return NULL;
	unsigned shift = __builtin_ctzll(width);
	*count_ret = size >> shift;
	return *count_ret <= SHADOW_FEW_CELLS
	               ? (struct cell *)(page->cells + (address >> shift) * sizeof(struct cell))
	               : NULL;
}

static inline struct cell *shadow_cell(const struct shadow_page *page, ph_addr address)
{
	return &page->cells[address % SHADOW_PAGE_BYTES >> page->shift];
}

static inline struct cell shadow_get(const struct shadow_page *page, ph_addr address)
{
	size_t offset = address % SHADOW_PAGE_BYTES;
	switch ((enum shadow_form)page->form) {
	case FORM_PACKED:
		return packed_cell(page->packed, offset >> page->shift);
	case FORM_RUNS:
		return page->runs->cells[cell_run_at(page->runs, offset)];
	case FORM_READS:
		return read_cell(page->reads, offset >> page->shift);
	default:
		return page->cells ? *shadow_cell(page, address) : (struct cell){ 0 };
	}
}

/** After shadow_page: true if the access is of just one cell, which shadow_get and shadow_set can reach. */
static inline bool shadow_use_sole_cell(struct shadow *shadow, ph_addr address, uint64_t size)
{
	struct shadow_page *page = &shadow->cached[(address >> SHADOW_PAGE_BITS) % SHADOW_CACHED_PAGES];
	if (page->form == FORM_RUNS || size != 1U << page->shift ||
	    page->other_form_uses + 1 == SHADOW_HOT_ACCESSES)
		return false;
	page->other_form_uses++;
	return true;
}

/** NULL unless the access is of just one cell, of a page that is at hand. */
static inline struct cell *shadow_cached_cell(const struct shadow *shadow, ph_addr address, uint64_t size)
{
	const struct shadow_page *page = shadow_slot(shadow, address);
	return page->number == (address >> SHADOW_PAGE_BITS) + 1 && size == 1U << page->shift &&
	                       !(address & (size - 1)) && page->cells
	               ? shadow_cell(page, address)
	               : NULL;
}

static inline void shadow_prefetch(const struct shadow *shadow, ph_addr address)
{
	const struct shadow_page *page = shadow_slot(shadow, address);
	size_t index = address % SHADOW_PAGE_BYTES >> page->shift;
	const void *cell = page->form == FORM_PACKED
	                           ? packed_cell_bytes(page->packed, index)
	                           : (const void *)((uintptr_t)page->cells + index * sizeof(struct cell));
	// gcc drops a loop that has only __builtin_prefetch in it.
	if (shadow_page_holds(page, address, 0))
		__asm__ volatile("prefetcht0 (%0); prefetcht0 (%1)"
		                 :
		                 : "r"(cell), "r"(page->cells ? cell : page->packed));
}
