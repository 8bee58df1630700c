#include "core/u64_map.h"
#include "core/vec.h"
#include "tests/unit/events/stream.h"

enum { KEYS = 200 };

static void map_agrees_with_an_array(void **state)
{
	(void)state;
	struct u64_map map = { 0 };
	char values[KEYS];
	bool present[KEYS] = { 0 };
	for (uint64_t seed = 1, round = 0; round < 20000; round++) {
		uint64_t at = random_below(&seed, KEYS), key = at << 40;
		assert_ptr_equal(u64_map_get(&map, key), present[at] ? &values[at] : NULL);
		bool put = random_below(&seed, 2);
		if (put)
			u64_map_put(&map, key, &values[at]);
		else
			assert_ptr_equal(u64_map_remove(&map, key), present[at] ? &values[at] : NULL);
		present[at] = put;
	}
	size_t seen = 0, expected = 0;
	u64_map_each(slot, &map)
		seen += present[slot->key >> 40];
	for (size_t at = 0; at < KEYS; at++)
		expected += present[at];
	assert_int_equal(seen, expected);
	assert_int_equal(map.count, expected);
	u64_map_free(&map, NULL);
	assert_null(u64_map_get(&map, 0));
}

static int descending(const void *a, const void *b)
{
	return *(const int *)b - *(const int *)a;
}

static void vector_keeps_its_order(void **state)
{
	(void)state;
	VEC(int) numbers = { 0 };
	vec_sort(&numbers, descending);
	for (int number = 0; number < 6; number++)
		vec_push(&numbers, number);
	vec_remove(&numbers, 1);
	vec_insert(&numbers, 2, 9);
	assert_memory_equal(numbers.items, ((int[]){ 0, 2, 9, 3, 4, 5 }), 6 * sizeof(int));
	vec_sort(&numbers, descending);
	int digits = 0;
	vec_each(number, &numbers)
		digits = digits * 10 + *number;
	assert_int_equal(digits, 954320);
	assert_int_equal(vec_last(&numbers), 0);
	vec_free(&numbers);
}

static void vector_can_push_its_own_item(void **state)
{
	(void)state;
	VEC(int) numbers = { 0 };
	vec_push(&numbers, 7);
	for (int round = 0; round < 100; round++)
		vec_push(&numbers, numbers.items[0]);
	assert_int_equal(numbers.count, 101);
	assert_int_equal(vec_last(&numbers), 7);
	vec_free(&numbers);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(map_agrees_with_an_array),
		cmocka_unit_test(vector_keeps_its_order),
		cmocka_unit_test(vector_can_push_its_own_item),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
