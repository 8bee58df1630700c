// An access of many cells. Neighbours that would fare alike are compared once.
#include "tracer/loops/epoch.h"

enum { WORTH_GROUPS = 4 }; // cells

/** Returns the first cell that was not `before`. */
__attribute__((target_clones("avx2", "default"))) static struct cell *
replace_equal(struct cell *cell, const struct cell *end, struct cell before, struct cell after)
{
	typedef uint64_t pair
		__attribute__((vector_size(2 * sizeof(struct cell)), aligned(sizeof(uint64_t)), may_alias));
	const pair old = { before.write, before.read, before.write, before.read },
		   new = { after.write, after.read, after.write, after.read };
	for (; cell + 8 <= end; cell += 8) {
		pair *pairs = (pair *)cell,
		     differences = (pairs[0] ^ old) | (pairs[1] ^ old) | (pairs[2] ^ old) | (pairs[3] ^ old);
		if (differences[0] | differences[1] | differences[2] | differences[3])
			break;
		pairs[0] = pairs[1] = pairs[2] = pairs[3] = new;
	}
	for (; cell < end && cells_are_equal(cell, &before); cell++)
		*cell = after;
	return cell;
}

static void touch_cells(struct tracker *tracker, const struct shadow_page *page, struct timed_access *touch,
                        enum direction direction)
{
	struct cell *cell = shadow_cell(page, touch->address),
		    *last = shadow_cell(page, touch->address + touch->size - 1);
	bool groups =
		last - cell >= WORTH_GROUPS && thread_takes_shortcut(tracker->thread, SHORTCUT_NEIGHBOURS);
	struct precedents known;
	precedents_begin(&known);
	for (unsigned shift = page->shift; cell <= last;) {
		struct cell before = *cell, *next = cell + 1;
		cell_touch(tracker, cell, touch, direction);
		if (groups && next <= last && cells_are_equal(next, &before)) {
			next = replace_equal(next, last + 1, before, *cell);
			known.misses = 0;
		}
		// An earlier loop may have gone through them one by one.
		if (groups && last - next >= WORTH_GROUPS &&
		    precedents_note(&known, tracker, before, *cell, direction))
			next = precedents_apply(&known, next, last + 1);
		touch->address += (uint64_t)(next - cell) << shift;
		cell = next;
	}
}

static void touch_packed(struct tracker *tracker, const struct shadow_page *page, struct timed_access *touch,
                         enum direction direction)
{
	for (uint64_t end = touch->address + touch->size; touch->address < end;) {
		struct cell cell = shadow_get(page, touch->address);
		size_t count = page->form == FORM_PACKED
		                       ? packed_cells_alike(page->packed,
		                                            touch->address % SHADOW_PAGE_BYTES >> page->shift,
		                                            (end - touch->address) >> page->shift)
		                       : 1;
		cell_touch(tracker, &cell, touch, direction);
		shadow_set(&tracker->shadow, touch->address, count, cell);
		touch->address += count << page->shift;
	}
}

static void touch_runs(struct tracker *tracker, struct cell_runs *runs, struct timed_access *touch,
                       enum direction direction)
{
	unsigned offset = touch->address % SHADOW_PAGE_BYTES, first = cell_runs_split(runs, offset);
	ph_addr page_address = touch->address - offset;
	unsigned end = cell_runs_split(runs, offset + touch->size);
	for (unsigned at = first; at < end; at++) {
		cell_touch(tracker, &runs->cells[at], touch, direction);
		touch->address = page_address + runs->ends[at];
	}
	cell_runs_join(runs, first, end);
}

void shadow_touch(struct tracker *tracker, const struct timed_access *whole, enum direction direction)
{
	bool is_wide = whole->size >= SHADOW_WIDE_BYTES;
	for (uint64_t address = whole->address, end = address + whole->size, size; address < end;
	     address += size) {
		size = ph_min(end - address, SHADOW_PAGE_BYTES - address % SHADOW_PAGE_BYTES);
		struct timed_access touch = { address, size, .word = whole->word, .salt = whole->salt };
		const struct shadow_page *page =
			shadow_page_for(&tracker->shadow, address, address | size, is_wide);
		if (page->form == FORM_RUNS)
			touch_runs(tracker, page->runs, &touch, direction);
		else
			(page->cells ? touch_cells : touch_packed)(tracker, page, &touch, direction);
	}
}
