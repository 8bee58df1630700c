// The bytes that a memory operand touches, given the values of its registers.
#include <string.h>

#include "disasm/decode/insn.h"

uint64_t address_form_value(const struct address_form *form, const uint64_t gprs[GPR_COUNT])
{
	uint64_t sum = (uint64_t)form->displacement;
	if (form->base != GPR_NONE)
		sum += gprs[form->base];
	if (form->index != GPR_NONE)
		sum += gprs[form->index] * form->scale;
	return form->is_32_bit ? (uint32_t)sum : sum;
}

static int64_t sign_extended(uint64_t value, unsigned bytes)
{
	unsigned spare_bits = 64 - 8 * bytes;
	return (int64_t)(value << spare_bits) >> spare_bits;
}

static bool mask_has(const struct mem_operand *operand, const uint8_t *mask, unsigned bit)
{
	if (operand->mask_kind == MASK_OPMASK)
		return mask[bit / 8] >> bit % 8 & 1;
	return mask[(bit + 1) * operand->size - 1] >> 7;
}

static uint64_t active_lanes(const struct mem_operand *operand, const uint8_t *mask)
{
	unsigned bits = operand->mask_bits > operand->lanes ? operand->mask_bits : operand->lanes;
	uint64_t active = 0;
	for (unsigned bit = 0, lane = 0; bit < bits; bit++, lane = lane + 1 < operand->lanes ? lane + 1 : 0)
		active |= (uint64_t)mask_has(operand, mask, bit) << lane;
	return active;
}

static size_t masked_spans(const struct mem_operand *operand, const struct operand_values *values,
                           struct span *ret)
{
	size_t count = 0;
	for (uint64_t left = active_lanes(operand, values->mask); left; left &= left - 1) {
		ph_addr address = values->address + (uint64_t)__builtin_ctzll(left) * operand->size;
		if (count && ret[count - 1].address + ret[count - 1].size == address)
			ret[count - 1].size += operand->size;
		else
			ret[count++] = (struct span){ address, operand->size };
	}
	return count;
}

/** A 32-bit sum wraps. A segment's base cannot be told from the rest here, so then it does not. */
static uint64_t displaced(const struct mem_operand *operand, ph_addr address, uint64_t by)
{
	bool wraps = operand->address.is_32_bit && operand->address.segment == SEGMENT_NONE;
	return wraps ? (uint32_t)(address + by) : address + by;
}

static size_t gather_spans(const struct mem_operand *operand, const struct operand_values *values,
                           struct span *ret)
{
	size_t count = 0;
	for (uint64_t left = active_lanes(operand, values->mask); left; left &= left - 1) {
		uint64_t index = 0;
		memcpy(&index, values->indices + __builtin_ctzll(left) * operand->index_size,
		       operand->index_size);
		uint64_t offset =
			(uint64_t)sign_extended(index, operand->index_size) * operand->address.scale;
		ret[count++] = (struct span){ displaced(operand, values->address, offset), operand->size };
	}
	return count;
}

static uint64_t bit_word_offset(const struct mem_operand *operand, uint64_t bit)
{
	return (uint64_t)(sign_extended(bit, operand->size) >> 3) & -(uint64_t)operand->size;
}

size_t mem_operand_spans(const struct mem_operand *operand, const struct operand_values *values,
                         struct span ret[OPERAND_MAX_SPANS])
{
	ret[0] = (struct span){ values->address, operand->size };
	switch (operand->shape) {
	case SHAPE_MASKED:
		return masked_spans(operand, values, ret);
	case SHAPE_GATHER:
		return gather_spans(operand, values, ret);
	case SHAPE_PACKED:
		ret[0].size *= __builtin_popcountll(active_lanes(operand, values->mask));
		return ret[0].size != 0;
	case SHAPE_BIT:
		ret[0].address = displaced(operand, values->address, bit_word_offset(operand, values->extra));
		return 1;
	case SHAPE_XLAT:
		ret[0].address = displaced(operand, values->address, (uint8_t)values->extra);
		return 1;
	default:
		return 1;
	}
}
