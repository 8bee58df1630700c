#include "tracer/program/variable_probe.h"

// In a dry run register n holds (n + 1) << TAG_SHIFT, so an address shows what it was made from.
enum { TAG_SHIFT = 40, TAG_STATIC = 0, TAG_LOADED = 0x40, MAX_FRAME_BYTES = 1 << 30 };

struct dry_run {
	struct variable_probe *probe;
	bool unsafe;
};

static bool untag(ph_addr address, struct address_form *ret)
{
	uint64_t tag = (address + MAX_FRAME_BYTES) >> TAG_SHIFT;
	int64_t offset = (int64_t)(address - (tag << TAG_SHIFT));
	*ret = (struct address_form){ .base = (int8_t)(tag - 1),
		                      .index = GPR_NONE,
		                      .scale = 1,
		                      .rip_relative = tag == TAG_STATIC,
		                      .displacement = offset };
	return tag <= GPR_COUNT && offset < MAX_FRAME_BYTES;
}

static bool note_load(void *context, ph_addr address, void *into, size_t size)
{
	struct dry_run *run = context;
	struct variable_probe *probe = run->probe;
	struct address_form form;
	bool safe = untag(address, &form) && size <= sizeof(uint64_t) &&
	            (form.rip_relative ? probe->variable->storage == VARIABLE_STATIC
	                               : form.base == GPR_RSP || form.base == GPR_RBP);
	size_t at = 0;
	while (at < probe->load_count &&
	       (probe->loads[at].base != form.base || probe->loads[at].displacement != form.displacement))
		at++;
	if (!safe || at == PROBE_MAX_LOADS) {
		run->unsafe = true;
		return false;
	}
	probe->loads[at] = form;
	probe->load_count += at == probe->load_count;
	uint64_t value = (uint64_t)TAG_LOADED << TAG_SHIFT;
	memcpy(into, &value, size);
	return true;
}

static struct frame_state tagged_frame(ph_addr pc, struct dry_run *run)
{
	struct frame_state frame = { .pc = pc,
		                     .known_gprs = UINT16_MAX,
		                     .gprs_read = &run->probe->gprs,
		                     .read_memory = note_load,
		                     .context = run };
	for (uint64_t number = 0; number < FRAME_GPRS; number++)
		frame.gprs[number] = (number + 1) << TAG_SHIFT;
	return frame;
}

/** rbp may be an ordinary register, and is safe to read through only where it marks the frame. */
static bool loads_are_safe(const struct variable_probe *probe)
{
	int base;
	int64_t offset;
	for (size_t at = 0; at < probe->load_count; at++)
		if (probe->loads[at].base == GPR_RBP &&
		    module_cfa_rule(probe->variable->module, probe->pc, &base, &offset) && base != GPR_RBP)
			return false;
	return true;
}

bool variable_probe_plan(const struct variable *variable, const struct selected *pointer, ph_addr pc,
                         struct variable_probe *ret)
{
	*ret = (struct variable_probe){
		.variable = variable, .pointer = pointer, .pc = pc, .gprs = 1 << GPR_RSP
	};
	struct dry_run run = { ret, false };
	struct frame_state frame = tagged_frame(pc, &run);
	uint64_t value;
	if (pointer)
		return variable_read(variable, &frame, pointer->selector.load_at[0], &value, sizeof(value)) &&
		       loads_are_safe(ret);
	if (!variable_address(variable, &frame, &value) || !frame_cfa(variable->module, &frame, &value) ||
	    run.unsafe)
		return false;
	for (const struct type *type = variable->type; type->kind == TYPE_ARRAY && type->is_variable;
	     type = type_target(type))
		type_length_in(type, &frame, &value);
	return loads_are_safe(ret);
}

bool variable_slot(const struct variable *variable, ph_addr pc, struct address_form *ret)
{
	struct variable_probe probe = { .variable = variable };
	struct dry_run run = { &probe, false };
	struct frame_state frame = tagged_frame(pc, &run);
	ph_addr address;
	return variable_address(variable, &frame, &address) && !probe.load_count && untag(address, ret) &&
	       !ret->rip_relative;
}

static bool read_recorded(void *context, ph_addr address, void *into, size_t size)
{
	const struct probe_values *values = context;
	for (size_t at = 0; at < values->probe->load_count; at++) {
		const struct address_form *form = &values->probe->loads[at];
		uint64_t base = form->rip_relative ? values->frame.bias : values->frame.gprs[form->base];
		if (base + form->displacement == address && size <= sizeof(uint64_t)) {
			memcpy(into, &values->loads[at], size);
			return true;
		}
	}
	return false;
}

void variable_probe_values(const struct variable_probe *probe, uint64_t bias, const uint64_t *words,
                           struct probe_values *ret)
{
	ret->probe = probe;
	ret->frame = (struct frame_state){ .pc = probe->pc,
		                           .bias = bias,
		                           .known_gprs = probe->gprs,
		                           .read_memory = read_recorded,
		                           .context = ret };
	for (int number = 0; number < FRAME_GPRS; number++)
		if (probe->gprs >> number & 1)
			ret->frame.gprs[number] = *words++;
	ret->loads = words;
}
