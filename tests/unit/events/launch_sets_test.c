// Strided ranges and linear systems against plain enumeration.
#include "events/launch_system.h"
#include "tests/unit/events/stream.h"

enum { SPAN = 1 << 16, ORIGIN = SPAN / 2 };

typedef struct {
	bool has[SPAN];
} byte_set;

static uint64_t seed;

static int between(int low, int high)
{
	return low + (int)random_below(&seed, high - low + 1);
}

/** Returns whether the ranges are disjoint. */
static bool spell(const range_list *list, byte_set *out)
{
	bool are_disjoint = true;
	memset(out, 0, sizeof(*out));
	vec_each(range, list)
		for (int64_t repeat = 0; repeat < range->count; repeat++)
			for (int64_t at = range->begin; at < range->end; at++) {
				int64_t place = ORIGIN + at + repeat * range->stride;
				assert_true(place >= 0 && place < SPAN);
				are_disjoint &= !out->has[place];
				out->has[place] = true;
			}
	return are_disjoint;
}

static bool is_within(const byte_set *part, const byte_set *whole)
{
	bool is_outside = false;
	for (int at = 0; at < SPAN; at++)
		is_outside |= part->has[at] & !whole->has[at];
	return !is_outside;
}

/** Many repeats make the operations work by periods. */
static range_list random_ranges(void)
{
	range_list list = { 0 };
	for (int left = between(0, 6); left; left--) {
		int length = between(1, 3), stride = length + between(1, 5),
		    begin = between(-ORIGIN, -ORIGIN + 900);
		int count = between(0, 3) ? between(4000, 7900) : between(1, 5);
		vec_push(&list, (struct byte_range){ begin, begin + length, count > 1 ? stride : 0, count });
		begin = between(-ORIGIN, 0);
		ranges_add(&list, begin, begin + between(-400, 400));
	}
	return list;
}

static void set_operations_are_exact(void **state)
{
	(void)state;
	static byte_set first, second, found;
	for (unsigned round = 0; round < 300; round++) {
		seed = round + 1;
		range_list a = random_ranges(), b = random_ranges();
		enum set_operation operation = round % 3;
		spell(&a, &first);
		spell(&b, &second);
		assert_true(ranges_combine(&a, operation, &b, ROUND_OUT));
		assert_true(spell(&a, &found));
		uint64_t bytes = 0;
		for (int at = 0; at < SPAN; at++)
			bytes += first.has[at] = operation == SET_UNION ? first.has[at] || second.has[at]
			                         : operation == SET_INTERSECTION
			                                 ? first.has[at] && second.has[at]
			                                 : first.has[at] && !second.has[at];
		assert_memory_equal(&first, &found, sizeof(found));
		assert_int_equal(ranges_bytes(&a), bytes);
		int probe = between(0, SPAN - 1);
		assert_int_equal(ranges_touch(&a, probe - ORIGIN, probe - ORIGIN + 1), found.has[probe]);
		ranges_shorten(&a, 2, ROUND_OUT);
		assert_true(a.count <= 2 && spell(&a, &found) && is_within(&first, &found));
		vec_free(&a);
		vec_free(&b);
	}
}

static void interleaved_ranges_join_whatever_their_count(void **state)
{
	(void)state;
	const int64_t count = (int64_t)1 << 50;
	range_list list = { 0 };
	vec_push(&list, (struct byte_range){ 0, 4, 16, count });
	vec_push(&list, (struct byte_range){ 8, 12, 16, count });
	assert_true(ranges_tidy(&list, ROUND_OUT));
	assert_int_equal(list.count, 1);
	assert_memory_equal(list.items, (&(struct byte_range){ 0, 4, 8, 2 * count }), sizeof(*list.items));
	vec_free(&list);
}

static void random_system(struct linear_system *system)
{
	static const int factors[] = { 0, 0, 0, 1, 1, -1, 2, -3, 4, 8, -8, 16 };
	*system = (struct linear_system){ .variables = between(1, 4) };
	for (unsigned at = 0; at < system->variables; at++) {
		system->low[at] = between(-2, 1);
		system->high[at] = system->low[at] + between(0, 8);
		system->address.factors[at] = factors[between(0, ARRAY_LENGTH(factors) - 1)] * between(1, 2);
	}
	for (int left = between(0, 3); left; left--) {
		struct linear_row *row = &system->rows[system->row_count++];
		row->constant = between(-8, 24);
		for (unsigned at = 0; at < system->variables; at++)
			row->factors[at] = factors[between(0, ARRAY_LENGTH(factors) - 1)];
		if (between(0, 1))
			continue;
		struct linear_row *opposite = &system->rows[system->row_count++];
		opposite->constant = between(0, 7) - row->constant;
		for (unsigned at = 0; at < system->variables; at++)
			opposite->factors[at] = -row->factors[at];
	}
}

static void enumerate(struct linear_system *system, unsigned variable, int size, byte_set *out)
{
	if (variable < system->variables) {
		int64_t low = system->low[variable], high = system->high[variable];
		for (int64_t value = low; value <= high; value++) {
			system->low[variable] = system->high[variable] = value;
			enumerate(system, variable + 1, size, out);
		}
		system->low[variable] = low;
		return;
	}
	for (unsigned at = 0; at < system->row_count; at++)
		if (system_span(system, &system->rows[at]).low < 0)
			return;
	memset(&out->has[ORIGIN + system_span(system, &system->address).low], true, size);
}

static bool list_system(struct linear_system system, int size, enum rounding rounding, int64_t budget,
                        byte_set *out)
{
	range_list list = { 0 };
	bool is_exact = system_list(&system, size, rounding, &budget, &list);
	spell(&list, out);
	vec_free(&list);
	return is_exact;
}

static void a_system_lists_its_addresses_or_rounds_the_right_way(void **state)
{
	(void)state;
	static byte_set truth, found;
	for (unsigned round = 0; round < 3000; round++) {
		seed = round + 1;
		struct linear_system system;
		random_system(&system);
		int size = between(1, 3);
		memset(&truth, 0, sizeof(truth));
		enumerate(&system, 0, size, &truth);
		assert_true(list_system(system, size, ROUND_OUT, INT32_MAX, &found));
		assert_true(memcmp(&truth, &found, sizeof(found)) == 0);
		bool rounds_out = between(0, 1);
		list_system(system, size, rounds_out ? ROUND_OUT : ROUND_IN, between(0, 20), &found);
		assert_true(rounds_out ? is_within(&truth, &found) : is_within(&found, &truth));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(set_operations_are_exact),
		cmocka_unit_test(interleaved_ranges_join_whatever_their_count),
		cmocka_unit_test(a_system_lists_its_addresses_or_rounds_the_right_way),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
