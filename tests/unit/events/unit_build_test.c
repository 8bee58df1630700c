// A unit's build survives its packet, and a cut packet is refused.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "events/unit_build.h"

static byte_buffer sample_packet(void)
{
	struct unit_build build = { "/src/a.c", "/src", "GNU C17 12.2.0 -O2", "", 1000, .has_moved = true };
	struct built_file *file = vec_push(
		&build.files,
		(struct built_file){ .path = "/src/a.c", .digest = 7, .has_md5 = true, .md5[15] = 200 });
	vec_push(&file->code, (struct code_position){ 3, 9, true });
	vec_push(&file->code, (struct code_position){ 300, 2, false });
	vec_push(&file->variables, (struct built_variable){ "rows", 2, { { 800, 80, 8 }, 3, true } });
	vec_push(&build.macros, "N 10");
	vec_push(&build.loops, 4);
	byte_buffer packet = { 0 };
	unit_build_encode(&packet, &build);
	unit_build_free(&build);
	return packet;
}

static bool decode(const byte_buffer *packet, size_t size, struct unit_build *ret)
{
	struct byte_reader in = { .at = packet->items, .end = packet->items + size };
	assert_int_equal(get_number(&in), LOOP_PACKET_BUILD);
	return unit_build_decode(&in, ret);
}

static void comes_back_whole(void **state)
{
	(void)state;
	byte_buffer packet = sample_packet(), again = { 0 };
	struct unit_build build;
	assert_true(decode(&packet, packet.count, &build));
	assert_string_equal(build.flags, "");
	assert_int_equal(build.files.items[0].code.items[1].line, 300);
	unit_build_encode(&again, &build);
	assert_int_equal(again.count, packet.count);
	assert_memory_equal(again.items, packet.items, packet.count);
	unit_build_free(&build);
	vec_free(&packet);
	vec_free(&again);
}

static void refuses_each_cut(void **state)
{
	(void)state;
	byte_buffer packet = sample_packet();
	for (size_t size = 1; size < packet.count; size++) {
		struct unit_build build;
		assert_false(decode(&packet, size, &build));
		unit_build_free(&build);
	}
	vec_free(&packet);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(comes_back_whole),
		                            cmocka_unit_test(refuses_each_cut) };
	return cmocka_run_group_tests(tests, NULL, NULL);
}
