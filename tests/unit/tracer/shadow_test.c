#include <setjmp.h>

#include "tracer/loops/shadow.h"

#include <cmocka.h>

enum { BASE = 0x10000, BYTES = 2 * SHADOW_PAGE_BYTES };

static uint64_t next_random(uint64_t *seed)
{
	*seed = *seed * 6364136223846793005U + 1442695040888963407U;
	return *seed >> 33;
}

/** Sets random spans to words whose times are `pace` apart, and compares with a cell for each byte. */
static void compare_with_plain_cells(uint64_t pace, bool stays_packed)
{
	struct shadow *shadow = ph_new(struct shadow);
	struct cell *plain = ph_calloc(BYTES, sizeof(*plain));
	uint64_t seed = pace;
	for (uint64_t round = 1; round < 40000; round++) {
		uint64_t size = round < 100 ? 8 : 1U << next_random(&seed) % 4,
			 at = next_random(&seed) % BYTES & -size;
		struct cell cell = { touch_at(round * pace, round % 3),
			             touch_at(round * pace + 1, 7) | round % 2 };
		if (round % 5000 == 0) {
			shadow_clear(shadow, BASE + SHADOW_PAGE_BYTES - 16, SHADOW_PAGE_BYTES + 16);
			memset(plain + SHADOW_PAGE_BYTES - 16, 0, (SHADOW_PAGE_BYTES + 16) * sizeof(*plain));
		}
		for (uint64_t byte = at; byte < at + size; byte++) {
			shadow_page(shadow, BASE + byte, at | size);
			shadow_set(shadow, BASE + byte, 1, plain[byte] = cell);
		}
	}
	for (uint64_t byte = 0; byte < BYTES; byte++) {
		struct cell cell = shadow_get(shadow_page(shadow, BASE + byte, 0), BASE + byte);
		assert_memory_equal(&cell, &plain[byte], sizeof(cell));
	}
	assert_int_equal(shadow_page(shadow, BASE, 0)->form == FORM_PACKED, stays_packed);
	shadow_free(shadow);
	free(shadow);
	free(plain);
}

static void bytes_are_packed_without_loss(void **state)
{
	(void)state;
	compare_with_plain_cells(1, true);
	compare_with_plain_cells(2000, true); // its table fills, and is cleaned
}

static void a_page_too_varied_to_pack_is_unpacked(void **state)
{
	(void)state;
	compare_with_plain_cells(1 << 21, false);
}

static void cells_are_as_wide_as_the_accesses(void **state)
{
	(void)state;
	struct shadow *shadow = ph_new(struct shadow);
	assert_int_equal(shadow_page(shadow, BASE, 32)->shift, 3);
	assert_int_equal(shadow_page(shadow, BASE + 4, 4)->shift, 2);
	assert_int_equal(shadow_page(shadow, BASE, 8)->shift, 2);
	assert_int_equal(shadow_page(shadow, BASE + SHADOW_PAGE_BYTES, 8)->shift, 3);
	shadow_free(shadow);
	free(shadow);
}

static void set_span(struct shadow *shadow, uint64_t address, uint64_t size, struct cell cell)
{
	const struct shadow_page *page =
		shadow_page_for(shadow, address, address | size, size >= SHADOW_WIDE_BYTES);
	if (page->form == FORM_RUNS) {
		unsigned offset = address % SHADOW_PAGE_BYTES, first = cell_runs_split(page->runs, offset);
		unsigned end = cell_runs_split(page->runs, offset + size);
		for (unsigned at = first; at < end; at++)
			page->runs->cells[at] = cell;
		cell_runs_join(page->runs, first, end);
	}
	if (page->form != FORM_RUNS)
		shadow_set(shadow, address, size >> page->shift, cell);
}

static void a_page_changes_between_runs_and_cells_without_loss(void **state)
{
	(void)state;
	struct shadow *shadow = ph_new(struct shadow);
	struct cell *plain = ph_calloc(SHADOW_PAGE_BYTES, sizeof(*plain));
	uint64_t seed = 1, changes = 0;
	bool had_runs = false;
	for (uint64_t round = 0; round < 3000; round++) {
		uint64_t size = round % 150 < 70 ? SHADOW_WIDE_BYTES + next_random(&seed) % 3800
		                                 : 1U << next_random(&seed) % 4,
			 at = next_random(&seed) % (SHADOW_PAGE_BYTES - size + 1);
		struct cell cell = { touch_at(round, 1), round % 2 };
		if (round % 300 == 0) // since a page grows slower to change, the more it has
			at = 0, size = SHADOW_PAGE_BYTES;
		if (round % 500 == 60 || round % 300 == 0)
			shadow_clear(shadow, BASE + at, size), cell = (struct cell){ 0 };
		else
			set_span(shadow, BASE + at, size, cell);
		for (uint64_t byte = at; byte < at + size; byte++)
			plain[byte] = cell;
		const struct shadow_page *page = shadow_page(shadow, BASE, 0);
		changes += (page->form == FORM_RUNS) != had_runs;
		had_runs = page->form == FORM_RUNS;
		for (uint64_t byte = 0; byte < SHADOW_PAGE_BYTES; byte++) {
			struct cell found = shadow_get(page, BASE + byte);
			assert_true(cells_are_equal(&found, &plain[byte]));
		}
	}
	assert_in_range(changes, 30, 3000);
	shadow_free(shadow);
	free(shadow);
	free(plain);
}

static void only_a_few_busy_pages_are_unpacked(void **state)
{
	(void)state;
	enum { PAGES = 70, SWEEPS = 9 };
	struct shadow *shadow = ph_new(struct shadow);
	unsigned unpacked = 0;
	for (uint64_t base = BASE; base < BASE + PAGES * SHADOW_PAGE_BYTES; base += SHADOW_PAGE_BYTES) {
		set_span(shadow, base + 1, 1, (struct cell){ touch_at(base, 1), 0 });
		for (unsigned round = 0; round < SWEEPS * SHADOW_PAGE_BYTES; round++)
			shadow_page_for(shadow, base, 1, false);
		const struct shadow_page *page = shadow_page(shadow, base, 0);
		unpacked += page->cells != NULL;
		assert_int_equal(shadow_get(page, base + 1).write, touch_at(base, 1));
	}
	assert_int_equal(unpacked, 64);
	shadow_clear(shadow, BASE, (uint64_t)PAGES * SHADOW_PAGE_BYTES);
	assert_int_equal(shadow->hot_pages, 0);
	shadow_free(shadow);
	free(shadow);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(bytes_are_packed_without_loss),
		                            cmocka_unit_test(a_page_too_varied_to_pack_is_unpacked),
		                            cmocka_unit_test(
						    a_page_changes_between_runs_and_cells_without_loss),
		                            cmocka_unit_test(only_a_few_busy_pages_are_unpacked),
		                            cmocka_unit_test(cells_are_as_wide_as_the_accesses) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
