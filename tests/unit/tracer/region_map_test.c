#include <setjmp.h>

#include "tracer/objects/region_map.h"

#include <cmocka.h>

enum { BASE = 1 << 20, BYTES = 24 * REGION_PAGE_BYTES, STEPS = 20000, LABELS_IN_USE = 3 };

static uint64_t below(uint64_t *seed, uint64_t limit)
{
	return (*seed = u64_mix(*seed + 1)) % limit;
}

static struct region *first_holder(struct region *const *holders, uint64_t begin, uint64_t end)
{
	while (begin < end && !holders[begin])
		begin++;
	return begin < end ? holders[begin] : NULL;
}

static void fill(struct region **holders, const struct region *region, struct region *value)
{
	for (uint64_t at = 0; at < region->size; at++)
		holders[region->begin - BASE + at] = value;
}

static void it_agrees_with_a_table_of_each_byte(void **state)
{
	(void)state;
	static const uint64_t longest[] = { 7, 40, 600, 3 * REGION_PAGE_BYTES };
	struct region **holders = ph_calloc(BYTES, sizeof(struct region *));
	struct region_map *map = ph_new(struct region_map);
	unsigned vacancies = 0, labelled = 0;
	for (uint64_t step = 0, seed = 1; step < STEPS; step++) {
		uint64_t size = 1 + below(&seed, longest[below(&seed, ARRAY_LENGTH(longest))]),
			 at = below(&seed, BYTES - size);
		struct region *first = first_holder(holders, at, at + size);
		assert_ptr_equal(region_map_find(map, BASE + at), holders[at]);
		assert_ptr_equal(region_map_first_in(map, BASE + at, BASE + at + size), first);
		// So often that the page comes to recall it.
		for (int times = 0; times < 100 && region_map_knows_vacant(map, BASE + at, size); times++) {
			assert_null(first);
			vacancies += !times;
		}
		for (uint32_t label = 1; label <= LABELS_IN_USE; label++)
			if (region_map_label_at(map, BASE + at, size) == label) {
				assert_true(first && first->owner == label &&
				            region_holds(first, BASE + at, size));
				labelled++;
			}
		region_map_note_explored(map, BASE + at);
		if (!first) {
			struct region *added = region_map_add(
				map, &(struct region){ .begin = BASE + at,
			                               .size = size,
			                               .owner = below(&seed, LABELS_IN_USE + 1) });
			if (added->owner)
				region_map_label(map, added, added->owner);
			fill(holders, added, added);
		} else if (first->size < REGION_PAGE_BYTES && !below(&seed, 4)) {
			fill(holders, first, NULL);
			first->plain_size = 0;
			region_map_drop_front(map, first, first->begin + below(&seed, first->size));
			fill(holders, first, first);
		} else if (below(&seed, 2)) {
			fill(holders, first, NULL);
			region_map_remove(map, first);
		}
	}
	assert_true(vacancies > STEPS / 20 && labelled > STEPS / 100);
	region_map_free(map);
	free(map);
	free((void *)holders);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(it_agrees_with_a_table_of_each_byte) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
