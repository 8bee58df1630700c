// Expressions and pieces that compilers emit too rarely to rely on a fixture for.
#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/frames/location.h"
#include "tests/unit/dwarf/fixture.h"

#define BYTES(...)                                                                                           \
	((struct bytes){ (const uint8_t[]){ __VA_ARGS__ }, sizeof((const uint8_t[]){ __VA_ARGS__ }) })

enum { RCX = 1, RDX = 2, RBX = 3, MINUS_EIGHT = 0x78 };

static uint16_t gprs_read;
static unsigned memory_reads;

/** Each byte holds the low bits of its address. */
static bool read_pattern(void *context, uint64_t address, void *into, size_t size)
{
	(void)context;
	for (size_t i = 0; i < size; i++)
		((uint8_t *)into)[i] = address + i;
	memory_reads++;
	return true;
}

static const struct frame_state frame = {
	.bias = 0x5000,
	.gprs = { [RCX] = 0x11, [RDX] = 0x22, [RBX] = 0x1040 },
	.known_gprs = 1 << RCX | 1 << RDX | 1 << RBX,
	.gprs_read = &gprs_read,
	.read_memory = read_pattern,
};
static const struct expression_context context = { .frame = &frame };

static uint64_t result_of(struct bytes expression)
{
	uint64_t value;
	assert_true(expression_evaluate(expression, &context, &value));
	return value;
}

static void computes(void **state)
{
	(void)state;
	assert_int_equal(result_of(BYTES(DW_OP_breg1, MINUS_EIGHT)), 0x22 - 8); // DWARF's 1 is rdx
	assert_int_equal(result_of(BYTES(DW_OP_addr, 8, 0, 0, 0, 0, 0, 0, 0)), 0x5008);
	assert_int_equal(result_of(BYTES(DW_OP_breg3, 0, DW_OP_deref_size, 2)), 0x4140);
	assert_int_equal(result_of(BYTES(DW_OP_const1s, 0xf8, DW_OP_lit2, DW_OP_div)), -4);
	assert_int_equal(result_of(BYTES(DW_OP_consts, MINUS_EIGHT, DW_OP_lit1, DW_OP_shra, DW_OP_abs)), 4);
	assert_int_equal(
		result_of(BYTES(DW_OP_lit1, DW_OP_lit2, DW_OP_lit7, DW_OP_rot, DW_OP_drop, DW_OP_minus)), 6);
	assert_int_equal(result_of(BYTES(DW_OP_lit1, DW_OP_lit5, DW_OP_swap, DW_OP_minus)), 4);
	assert_int_equal(
		result_of(BYTES(DW_OP_lit9, DW_OP_lit1, DW_OP_lit2, DW_OP_lt, DW_OP_bra, 1, 0, DW_OP_neg)),
		9);
}

static void fails_without_harm(void **state)
{
	(void)state;
	const struct bytes expressions[] = {
		{ 0 },
		BYTES(DW_OP_plus),
		BYTES(DW_OP_breg0, 0),  // not known
		BYTES(DW_OP_breg17, 0), // a vector register
		BYTES(DW_OP_lit1, DW_OP_lit0, DW_OP_mod),
		BYTES(DW_OP_skip, 0xfd, 0xff),             // for ever
		BYTES(DW_OP_lit0, DW_OP_skip, 0xfc, 0xff), // until the stack is full
		BYTES(DW_OP_skip, 0x10, 0),
		BYTES(DW_OP_const4u, 1),
		BYTES(DW_OP_fbreg, 0),
		BYTES(DW_OP_addrx, 0),
		BYTES(DW_OP_lit0, DW_OP_deref_size, 9),
		BYTES(DW_OP_lit0, DW_OP_lit0, DW_OP_entry_value, 1, DW_OP_reg3, DW_OP_stack_value),
	};
	uint64_t value;
	for (size_t i = 0; i < ARRAY_LENGTH(expressions); i++)
		assert_false(expression_evaluate(expressions[i], &context, &value));
}

static bool read_part(struct bytes description, uint64_t offset, size_t size, uint64_t *ret)
{
	*ret = gprs_read = memory_reads = 0;
	return location_read(&(struct location){ .count = 1, .descriptions = &description }, &context, offset,
	                     ret, size);
}

static void reads_only_the_wanted_pieces(void **state)
{
	(void)state;
	struct bytes pieces = BYTES(DW_OP_reg2, DW_OP_piece, 2, DW_OP_breg3, 0, DW_OP_piece, 2, DW_OP_piece,
	                            1, DW_OP_entry_value, 1, DW_OP_reg5, DW_OP_stack_value, DW_OP_piece, 1,
	                            DW_OP_implicit_value, 2, 0xaa, 0xbb, DW_OP_piece, 2, DW_OP_breg1, 1,
	                            DW_OP_stack_value, DW_OP_piece, 1);
	uint64_t value;
	assert_true(read_part(pieces, 0, 2, &value));
	assert_true(value == 0x11 && gprs_read == 1 << RCX && !memory_reads);
	assert_true(read_part(pieces, 0, 4, &value));
	assert_true(value == 0x41400011 && memory_reads == 1);
	assert_true(read_part(pieces, 7, 2, &value));
	assert_true(value == 0x23bb && gprs_read == 1 << RDX && !memory_reads);
	assert_false(read_part(pieces, 4, 1, &value));
	assert_false(read_part(pieces, 5, 1, &value));
	assert_false(read_part(pieces, 8, 2, &value));
	assert_false(read_part(BYTES(DW_OP_reg2), 4, 8, &value));
}

static bool address_of(struct bytes description, uint64_t size, uint64_t *ret)
{
	gprs_read = 0;
	return location_address(&(struct location){ .count = 1, .descriptions = &description }, &context,
	                        size, ret);
}

static void gives_an_address_only_for_what_lies_whole_in_memory(void **state)
{
	(void)state;
	uint64_t address;
	assert_true(address_of(BYTES(DW_OP_breg3, 0, DW_OP_piece, 8, DW_OP_breg3, 8, DW_OP_piece, 8), 16,
	                       &address));
	assert_int_equal(address, 0x1040);
	assert_false(address_of(BYTES(DW_OP_breg3, 0, DW_OP_piece, 8, DW_OP_breg3, 16, DW_OP_piece, 8), 16,
	                        &address));
	assert_false(address_of(BYTES(DW_OP_breg3, 0, DW_OP_piece, 8), 16, &address));
	assert_false(address_of(BYTES(DW_OP_reg3), 8, &address));
	assert_false(address_of(BYTES(DW_OP_breg3, 0, DW_OP_stack_value), 8, &address));
	assert_int_equal(gprs_read, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(computes),
		cmocka_unit_test(fails_without_harm),
		cmocka_unit_test(reads_only_the_wanted_pieces),
		cmocka_unit_test(gives_an_address_only_for_what_lies_whole_in_memory),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
