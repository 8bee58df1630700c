#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "core/memory.h"
#include "disasm/decode/insn.h"

static void expect_spans(struct mem_operand operand, struct operand_values values, size_t count,
                         const struct span *expected)
{
	struct span spans[OPERAND_MAX_SPANS];
	assert_int_equal(mem_operand_spans(&operand, &values, spans), count);
	for (size_t i = 0; i < count; i++) {
		assert_int_equal(spans[i].address, expected[i].address);
		assert_int_equal(spans[i].size, expected[i].size);
	}
}

static void expect_opmasked(enum operand_shape shape, uint8_t lanes, uint8_t mask_bits, uint64_t mask,
                            size_t count, const struct span *expected)
{
	struct mem_operand operand = {
		.shape = shape, .size = 4, .lanes = lanes, .mask_bits = mask_bits, .mask_kind = MASK_OPMASK
	};
	expect_spans(operand, (struct operand_values){ .address = 1000, .mask = (const uint8_t *)&mask },
	             count, expected);
}

static void plain_is_one_span(void **state)
{
	(void)state;
	expect_spans((struct mem_operand){ .size = 10 }, (struct operand_values){ .address = 7 }, 1,
	             (struct span[]){ { 7, 10 } });
}

static void opmask_joins_neighbours(void **state)
{
	(void)state;
	expect_opmasked(SHAPE_MASKED, 16, 16, 0x8c03, 3,
	                (struct span[]){ { 1000, 8 }, { 1040, 8 }, { 1060, 4 } });
	expect_opmasked(SHAPE_MASKED, 4, 4, 0xf0, 0, NULL);
	expect_opmasked(SHAPE_MASKED, 64, 64, UINT64_MAX, 1, (struct span[]){ { 1000, 256 } });
	expect_opmasked(SHAPE_MASKED, 1, 1, 0xfe, 0, NULL);
}

static void broadcast_reads_the_lanes_that_any_bit_asks_for(void **state)
{
	(void)state;
	expect_opmasked(SHAPE_MASKED, 1, 16, 0x4000, 1, (struct span[]){ { 1000, 4 } });
	expect_opmasked(SHAPE_MASKED, 1, 8, 0x4000, 0, NULL);
	expect_opmasked(SHAPE_MASKED, 4, 16, 0x8010, 2, (struct span[]){ { 1000, 4 }, { 1012, 4 } });
}

static void packed_counts_the_bits(void **state)
{
	(void)state;
	expect_opmasked(SHAPE_PACKED, 8, 8, 0xf92, 1, (struct span[]){ { 1000, 12 } });
	expect_opmasked(SHAPE_PACKED, 8, 8, 0xf00, 0, NULL);
}

static void vector_mask_uses_each_lanes_sign(void **state)
{
	(void)state;
	int64_t mask[4] = { INT64_MAX, -1, INT64_MIN, 0x80 };
	struct mem_operand operand = {
		.shape = SHAPE_MASKED, .size = 8, .lanes = 4, .mask_kind = MASK_VECTOR_SIGNS
	};
	expect_spans(operand, (struct operand_values){ .address = 64, .mask = (const uint8_t *)mask }, 1,
	             (struct span[]){ { 72, 16 } });
}

static void gather_extends_and_scales_indices(void **state)
{
	(void)state;
	int32_t indices[4] = { -2, 5, 6, 7 };
	int64_t mask[4] = { -1, 0, -1, -1 };
	struct mem_operand operand = { .address.scale = 8,
		                       .shape = SHAPE_GATHER,
		                       .size = 8,
		                       .lanes = 4,
		                       .mask_kind = MASK_VECTOR_SIGNS,
		                       .index_size = 4 };
	struct operand_values values = { .address = 800,
		                         .mask = (const uint8_t *)mask,
		                         .indices = (const uint8_t *)indices };
	expect_spans(operand, values, 3, (struct span[]){ { 784, 8 }, { 848, 8 }, { 856, 8 } });
}

static void bit_offset_is_signed(void **state)
{
	(void)state;
	struct mem_operand operand = { .shape = SHAPE_BIT, .size = 4 };
	expect_spans(operand, (struct operand_values){ .address = 100, .extra = 0x500000047 }, 1,
	             (struct span[]){ { 108, 4 } });
	expect_spans(operand, (struct operand_values){ .address = 100, .extra = UINT32_MAX }, 1,
	             (struct span[]){ { 96, 4 } });
}

static void xlat_adds_one_byte(void **state)
{
	(void)state;
	expect_spans((struct mem_operand){ .shape = SHAPE_XLAT, .size = 1 },
	             (struct operand_values){ .address = 100, .extra = 0x1ff }, 1,
	             (struct span[]){ { 355, 1 } });
}

static void short_address_wraps(void **state)
{
	(void)state;
	uint64_t gprs[GPR_COUNT] = { [GPR_RBX] = UINT32_MAX, [GPR_R9] = 3 };
	struct address_form form = { .base = GPR_RBX, .index = GPR_R9, .scale = 4, .displacement = -1 };
	assert_int_equal(address_form_value(&form, gprs), 0x10000000a);
	form.is_32_bit = true;
	assert_int_equal(address_form_value(&form, gprs), 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(plain_is_one_span),
		cmocka_unit_test(opmask_joins_neighbours),
		cmocka_unit_test(broadcast_reads_the_lanes_that_any_bit_asks_for),
		cmocka_unit_test(packed_counts_the_bits),
		cmocka_unit_test(vector_mask_uses_each_lanes_sign),
		cmocka_unit_test(gather_extends_and_scales_indices),
		cmocka_unit_test(bit_offset_is_signed),
		cmocka_unit_test(xlat_adds_one_byte),
		cmocka_unit_test(short_address_wraps),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
