#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "events/playback.h"

enum { SPACE = 200 };

static void random_set(unsigned *seed, extents *set, bool members[SPACE])
{
	for (int count = rand_r(seed) % 12; count; count--) {
		uint64_t begin = rand_r(seed) % (SPACE - 20), end = begin + rand_r(seed) % 20;
		extents_add(set, begin, end);
		memset(members + begin, true, end - begin);
	}
	extents_normalise(set);
}

/** Each byte is its own address. */
static size_t pack(const extents *set, uint8_t *into)
{
	size_t count = 0;
	vec_each(range, set)
		for (uint64_t at = range->begin; at < range->end; at++)
			into[count++] = at;
	return count;
}

static void extents_agree_with_a_bitmap(void **state)
{
	(void)state;
	for (unsigned round = 0, seed = 1; round < 2000; round++) {
		bool members[SPACE] = { 0 };
		uint8_t whole_bytes[SPACE], expected[SPACE], picked[SPACE];
		extents part = { 0 }, whole = { 0 };
		random_set(&seed, &part, members);
		extents_add_all(&whole, &part);
		random_set(&seed, &whole, members);
		size_t count = 0;
		for (size_t at = 0; at < SPACE; at++)
			if (members[at])
				expected[count++] = at;
		assert_int_equal(extents_size(&whole), count);
		assert_int_equal(pack(&whole, whole_bytes), count);
		assert_memory_equal(whole_bytes, expected, count);
		for (size_t at = 1; at < whole.count; at++)
			assert_true(whole.items[at - 1].end < whole.items[at].begin);
		extents_pick(&whole, whole_bytes, &part, picked);
		assert_memory_equal(picked, expected, pack(&part, expected));
		vec_free(&part);
		vec_free(&whole);
	}
}

// Every later release must read this: a program with one call, which takes two given bytes and writes four.
static const uint8_t version_1[] = {
	1,  0,                                              // version, no obstacle
	11, 12, 13,  14,  15,  1,   0,   1, 16, 17,         // digests and addresses, standard input
	1,  2,  'p', 0,   1,   2,   'V', 0, 20,             // arguments, variables
	1,  2,  'i', 0,   21,  0,                           // files
	1,  2,  'f', 0,   30,  0,   1,   1, 2,  8,          // functions
	3,  0,  40,  2,   'h', 'i',                         // steps; the code before the call
	1,  0,  1,   100, 2,   41,  1,   9,                 // the call's input, digest and arguments
	0,  50, 51,  52,  53,  54,  55,  0, 0,  1,  110, 4, // the rest of it
	1,  1,  1,   111, 3,   42,  0,                      // the code after it
};

static void reads_version_1(void **state)
{
	(void)state;
	struct playback playback;
	assert_null(playback_decode(version_1, sizeof(version_1), &playback));
	assert_string_equal(playback.arguments.items[0], "p");
	assert_string_equal(playback.variables.items[0].name, "V");
	assert_int_equal(playback.files.items[0].digest, 21);
	assert_string_equal(playback.functions.items[0].name, "f");
	assert_int_equal(playback.steps.count, 3);
	const struct play_step *steps = playback.steps.items;
	assert_memory_equal(steps[0].given.items, "hi", 2);
	assert_int_equal(steps[0].outputs.items[0].begin, 100);
	assert_int_equal(steps[1].return_address, 51);
	assert_int_equal(steps[1].input_digest, 55);
	assert_int_equal(steps[1].writes.items[0].end, 114);
	assert_int_equal(extents_size(&steps[1].outputs), 3);
	playback_free(&playback);
}

/** The call of version 1 becomes a chunk that allocates. */
static byte_buffer version_2(void)
{
	struct playback playback;
	byte_buffer bytes = { 0 };
	assert_null(playback_decode(version_1, sizeof(version_1), &playback));
	struct play_function *function = playback.functions.items;
	struct play_step *chunk = &playback.steps.items[1];
	function->is_loop = true;
	function->loop = (struct play_loop){ 3, 5, 1, { .address = 60, .trap = 61 } };
	vec_push(&function->loop.counter.code, 0x90);
	vec_push(&playback.allocators, (struct play_allocator){ 70, ALLOCATOR_ZEROES });
	allocation_append(&chunk->allocations, &(struct allocation){ .args = { 2, 8 }, .block = 80 });
	chunk->stop = (struct play_stop){ 30, 1000 };
	while (chunk->arguments.count < CHUNK_REGISTER_BYTES)
		vec_push(&chunk->arguments, 1);
	while (chunk->leftovers.count < CHUNK_REGISTER_BYTES)
		vec_push(&chunk->leftovers, 2);
	extents_add(&chunk->slots_written.where, 90, 91);
	vec_push(&chunk->slots_written.bytes, 7);
	playback_encode(&playback, &bytes);
	playback_free(&playback);
	return bytes;
}

static void keeps_chunks_and_allocations(void **state)
{
	(void)state;
	struct playback playback;
	byte_buffer bytes = version_2(), again = { 0 };
	assert_null(playback_decode(bytes.items, bytes.count, &playback));
	const struct play_step *chunk = &playback.steps.items[1];
	struct byte_reader list = { chunk->allocations.items,
		                    chunk->allocations.items + chunk->allocations.count, false };
	assert_int_equal(playback.functions.items[0].loop.counter.trap, 61);
	assert_int_equal(chunk->stop.arrivals, 1000);
	assert_int_equal(chunk->slots_written.bytes.items[0], 7);
	assert_int_equal(allocation_get(&list).block, 80);
	playback_encode(&playback, &again);
	assert_int_equal(again.count, bytes.count);
	assert_memory_equal(again.items, bytes.items, again.count);
	vec_free(&again);
	vec_free(&bytes);
	playback_free(&playback);
}

static bool decodes(const uint8_t *bytes, size_t size)
{
	struct playback playback;
	uint8_t *copy = ph_memdup(bytes, size);
	struct ph_error *err = playback_decode(copy, size, &playback);
	for (size_t id = 0; !err && id < playback.steps.count; id++) {
		const struct play_step *step = &playback.steps.items[id];
		assert_true(step->function < playback.functions.count);
		vec_each(input, &step->inputs)
			assert_true(input->producer < id);
	}
	ph_error_free(err);
	playback_free(&playback);
	free(copy);
	return !err;
}

static void damage(uint8_t *bytes, size_t size)
{
	for (size_t cut = 1; cut < size; cut++)
		assert_false(decodes(bytes, cut));
	for (unsigned round = 0, seed = 1; round < 20000; round++) {
		uint8_t *byte = &bytes[rand_r(&seed) % size], saved = *byte;
		*byte = rand_r(&seed);
		decodes(bytes, size);
		*byte = saved;
	}
}

static void refuses_damage_and_later_versions(void **state)
{
	(void)state;
	byte_buffer bytes = version_2();
	damage(bytes.items, bytes.count);
	damage(memcpy(bytes.items, version_1, sizeof(version_1)), sizeof(version_1));
	vec_free(&bytes);
	assert_false(decodes((uint8_t[]){ PLAYBACK_VERSION + 1, 0 }, 2));
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(extents_agree_with_a_bitmap),
		                            cmocka_unit_test(reads_version_1),
		                            cmocka_unit_test(keeps_chunks_and_allocations),
		                            cmocka_unit_test(refuses_damage_and_later_versions) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
