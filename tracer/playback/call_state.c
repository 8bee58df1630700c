#include "tracer/playback/call_state.h"

#include "disasm/decode/insn.h"
#include "tracer/playback/digest.h"

enum { EXCEPTION_FLAGS = 0x3f, X87_FLAGS_SHIFT = 8, X87_CONTROL_SHIFT = 32, XMM_BYTES = 16 };

/** No address, and no number that a program is likely to compute. */
#define POISON UINT64_C(0xd1ce5eedc0ffee01)

struct call_state call_state_get(struct replica *replica)
{
	struct call_state state = { .general = *replica_regs(replica) };
	replica_get_floats(replica, &state.floats);
	return state;
}

void call_state_set(struct replica *replica, const struct call_state *state)
{
	*replica_regs_to_change(replica) = state->general;
	replica_set_floats(replica, &state->floats);
}

void call_pack_arguments(const struct call_state *state, const struct play_function *function,
                         byte_buffer *into)
{
	uint64_t gprs[GPR_COUNT];
	regs_to_gprs(&state->general, gprs);
	gprs[GPR_RAX] &= UINT8_MAX; // a variadic function's count of vectors
	into->count = function_argument_bytes(function);
	uint8_t *at = vec_reserve(into, into->count);
	for (int number = 0; number < GPR_COUNT; number++)
		if (function->gprs >> number & 1)
			at = mempcpy(at, &gprs[number], sizeof(*gprs));
	for (int number = 0; number < ARGUMENT_VECTORS; number++)
		if (function->vectors >> number & 1)
			at = mempcpy(at, state->floats.vectors[number], function->vector_bytes);
}

static void unpack_arguments(struct call_state *state, const struct play_function *function,
                             const uint8_t *at)
{
	for (int number = 0; number < GPR_COUNT; number++) {
		unsigned long long *gpr = regs_gpr(&state->general, number);
		*gpr = POISON + number;
		if (function->gprs >> number & 1)
			memcpy(gpr, at, sizeof(*gpr)), at += sizeof(*gpr);
	}
	for (int number = 0; number < ARGUMENT_VECTORS; number++) {
		uint8_t *vector = state->floats.vectors[number];
		memcpy(vector, (uint64_t[]){ POISON - number, ~POISON - number }, XMM_BYTES);
		if (function->vectors >> number & 1)
			memcpy(vector, at, function->vector_bytes), at += function->vector_bytes;
	}
}

void call_prepare(struct call_state *state, const struct play_function *function,
                  const struct play_step *step)
{
	state->floats = (struct float_registers){ .mxcsr = step->modes,
		                                  .x87_control = step->modes >> X87_CONTROL_SHIFT };
	unpack_arguments(state, function, step->arguments.items);
	state->general.rip = function->entry;
	state->general.rsp = step->stack;
}

uint64_t call_input_digest(const struct replica *replica, const struct play_step *step, byte_buffer *scratch)
{
	uint64_t digest = 0;
	vec_each(input, &step->inputs)
		digest = u64_mix(digest) + (replica_read(replica, &input->bytes, scratch)
		                                    ? digest_of(scratch->items, scratch->count)
		                                    : 0);
	return digest | 1;
}

uint64_t call_modes(const struct call_state *state)
{
	return (state->floats.mxcsr & ~EXCEPTION_FLAGS) | (uint64_t)state->floats.x87_control
	                                                          << X87_CONTROL_SHIFT;
}

static uint64_t flags_of(const struct call_state *state)
{
	return (state->floats.mxcsr & EXCEPTION_FLAGS) | (state->floats.x87_status & EXCEPTION_FLAGS)
	                                                         << X87_FLAGS_SHIFT;
}

static void set_flags(struct call_state *state, uint64_t flags)
{
	struct float_registers *floats = &state->floats;
	floats->mxcsr = (floats->mxcsr & ~EXCEPTION_FLAGS) | (flags & EXCEPTION_FLAGS);
	floats->x87_status =
		(floats->x87_status & ~EXCEPTION_FLAGS) | (flags >> X87_FLAGS_SHIFT & EXCEPTION_FLAGS);
}

uint64_t call_result_bits(const struct call_state *state, const struct play_function *function)
{
	uint64_t bits = 0;
	memcpy(&bits,
	       function->result == RESULT_FLOATING ? (const void *)state->floats.vectors
	                                           : &state->general.rax,
	       function->result_bytes);
	return bits;
}

static void *scratch_word(struct call_state *state, size_t word)
{
	static const int8_t gprs[SCRATCH_GPRS] = { GPR_RAX, GPR_RCX, GPR_RDX, GPR_RSI, GPR_RDI,
		                                   GPR_R8,  GPR_R9,  GPR_R10, GPR_R11 };
	if (word < SCRATCH_GPRS)
		return regs_gpr(&state->general, gprs[word]);
	word -= SCRATCH_GPRS;
	return state->floats.vectors[word / 2] + word % 2 * sizeof(uint64_t);
}

void call_note_return(struct play_step *step, const struct play_function *function, struct call_state *entry,
                      struct call_state *exit)
{
	step->result = call_result_bits(exit, function);
	step->flags_set = flags_of(exit);
	for (size_t word = 0; word < SCRATCH_WORDS; word++) {
		const uint8_t *bytes = scratch_word(exit, word);
		if (memcmp(bytes, scratch_word(entry, word), sizeof(uint64_t)) == 0)
			continue;
		step->changed_words |= 1U << word;
		for (size_t at = 0; at < sizeof(uint64_t); at++)
			vec_push(&step->leftovers, bytes[at]);
	}
}

void call_skip(struct call_state *state, const struct play_step *step)
{
	for (size_t word = 0, taken = 0; word < SCRATCH_WORDS; word++)
		if (step->changed_words >> word & 1)
			memcpy(scratch_word(state, word), step->leftovers.items + taken++ * sizeof(uint64_t),
			       sizeof(uint64_t));
	set_flags(state, step->flags_set);
	state->general.rip = step->return_address;
	state->general.rsp += sizeof(step->return_address);
}

static struct result_registers result_registers_of(const struct call_state *state)
{
	struct result_registers registers = { .rax = state->general.rax, .rdx = state->general.rdx };
	memcpy(registers.vectors, state->floats.vectors, sizeof(registers.vectors));
	return registers;
}

struct call_result call_result_between(const struct call_state *entry, const struct call_state *exit)
{
	struct call_result result;
	memset(&result, 0, sizeof(result)); // it travels whole
	result.before = result_registers_of(entry);
	result.after = result_registers_of(exit);
	memcpy(result.x87, exit->floats.x87, sizeof(result.x87));
	result.x87_status = exit->floats.x87_status;
	result.x87_tags = exit->floats.x87_tags;
	return result;
}

/** A part that the call changed at all is taken whole. */
static void apply_part(void *to, const void *before, const void *after, size_t size)
{
	if (memcmp(before, after, size) != 0)
		memcpy(to, after, size);
}

void call_apply_result(struct call_state *state, const struct call_result *result)
{
	const struct result_registers *before = &result->before, *after = &result->after;
	apply_part(&state->general.rax, &before->rax, &after->rax, sizeof(after->rax));
	apply_part(&state->general.rdx, &before->rdx, &after->rdx, sizeof(after->rdx));
	for (size_t number = 0; number < ARRAY_LENGTH(after->vectors); number++) {
		uint8_t *vector = state->floats.vectors[number];
		for (size_t at = 0; at < XMM_BYTES; at += sizeof(float))
			apply_part(vector + at, before->vectors[number] + at, after->vectors[number] + at,
			           sizeof(float));
		// The call began with zeros above that, so a result's zeros there show no change.
		if (memcmp(before->vectors[number], after->vectors[number], VECTOR_BYTES) != 0)
			memcpy(vector + XMM_BYTES, after->vectors[number] + XMM_BYTES,
			       VECTOR_BYTES - XMM_BYTES);
	}
	memcpy(state->floats.x87, result->x87, sizeof(result->x87));
	state->floats.x87_status =
		(state->floats.x87_status & EXCEPTION_FLAGS) | (result->x87_status & ~EXCEPTION_FLAGS);
	state->floats.x87_tags = result->x87_tags;
}
