#include "disasm/dataflow/strides.h"

static struct register_sum constant_sum(uint64_t value)
{
	return (struct register_sum){ .is_known = true, .constant = value };
}

static void add_scaled(struct register_sum *sum, const struct register_sum *part, uint64_t factor)
{
	sum->is_known &= part->is_known;
	sum->constant += part->constant * factor;
	for (int gpr = 0; gpr < GPR_COUNT; gpr++)
		sum->factors[gpr] += part->factors[gpr] * factor;
}

void register_sums_begin(struct register_sums *sums)
{
	for (int gpr = 0; gpr < GPR_COUNT; gpr++) {
		sums->gprs[gpr] = constant_sum(0);
		sums->gprs[gpr].factors[gpr] = 1;
	}
}

struct register_sum register_sums_address(const struct register_sums *sums, const struct address_form *form)
{
	struct register_sum sum = constant_sum(form->displacement);
	sum.is_known = !form->is_32_bit;
	if (form->base != GPR_NONE)
		add_scaled(&sum, &sums->gprs[form->base], 1);
	if (form->index != GPR_NONE)
		add_scaled(&sum, &sums->gprs[form->index], form->scale);
	return sum;
}

static struct register_sum source_sum(const struct register_sums *sums, const struct effect *effect,
                                      unsigned at)
{
	if (effect->sources[at] == PLACE_IMMEDIATE)
		return constant_sum(effect->immediate);
	return effect->sources[at] < GPR_COUNT ? sums->gprs[effect->sources[at]] : (struct register_sum){ 0 };
}

static struct register_sum result_of(const struct register_sums *sums, const struct insn *insn,
                                     const struct effect *effect)
{
	if (!effect->is_64_bit)
		return (struct register_sum){ 0 };
	if (effect->computation == COMPUTE_ADDRESS)
		return register_sums_address(sums, &insn->address_taken);
	if (effect->computation == COMPUTE_COPY)
		return source_sum(sums, effect, 0);
	if (effect->source_count != 2)
		return (struct register_sum){ 0 };
	struct register_sum first = source_sum(sums, effect, 0), second = source_sum(sums, effect, 1),
			    result = constant_sum(0);
	bool is_by_constant = effect->sources[1] == PLACE_IMMEDIATE;
	if (effect->computation == COMPUTE_ADD || effect->computation == COMPUTE_SUBTRACT) {
		result = first;
		add_scaled(&result, &second, effect->computation == COMPUTE_ADD ? 1 : -1);
	} else if (effect->computation == COMPUTE_MULTIPLY && is_by_constant) {
		add_scaled(&result, &first, second.constant);
	} else if (effect->computation == COMPUTE_SHIFT_LEFT && is_by_constant) {
		add_scaled(&result, &first, UINT64_C(1) << (second.constant & 63));
	} else {
		result.is_known = false;
	}
	return result;
}

void register_sums_step(struct register_sums *sums, const struct insn *insn, const struct effect *effect)
{
	struct register_sum result = result_of(sums, insn, effect);
	for (int gpr = 0; gpr < GPR_COUNT; gpr++)
		if (effect->targets & PLACE_BIT(gpr))
			sums->gprs[gpr] = result;
	sums->gprs[GPR_RSP].is_known &= !effect->moves_stack;
}

static struct register_sum gain_of(const struct register_sums *bottom, int gpr)
{
	struct register_sum gain = bottom->gprs[gpr];
	gain.factors[gpr]--;
	return gain;
}

static bool is_zero(const struct register_sum *sum)
{
	uint64_t parts = sum->constant;
	for (int gpr = 0; gpr < GPR_COUNT; gpr++)
		parts |= sum->factors[gpr];
	return sum->is_known && !parts;
}

struct register_sum register_sum_stride(const struct register_sums *bottom, const struct register_sum *sum)
{
	struct register_sum stride = constant_sum(0);
	stride.is_known = sum->is_known;
	for (int gpr = 0; gpr < GPR_COUNT; gpr++) {
		struct register_sum gain = gain_of(bottom, gpr);
		if (sum->factors[gpr])
			add_scaled(&stride, &gain, sum->factors[gpr]);
	}
	for (int gpr = 0; gpr < GPR_COUNT; gpr++) {
		struct register_sum gain = gain_of(bottom, gpr);
		stride.is_known &= !stride.factors[gpr] || is_zero(&gain);
	}
	return stride;
}
