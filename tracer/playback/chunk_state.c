#include "tracer/playback/chunk_state.h"

#include "disasm/decode/effect.h"

enum { STATUS_FLAGS = 0xcd5 }; // with the direction

struct registers {
	uint64_t gprs[GPR_COUNT], flags;
	struct float_registers floats;
};

_Static_assert(sizeof(struct registers) == CHUNK_REGISTER_BYTES, "saved chunks depend on it");

static struct registers registers_of(const struct call_state *state)
{
	struct registers registers = { .flags = state->general.eflags & STATUS_FLAGS,
		                       .floats = state->floats };
	regs_to_gprs(&state->general, registers.gprs);
	return registers;
}

static void set_registers(struct call_state *state, const struct registers *registers, ph_addr pc)
{
	for (int number = 0; number < GPR_COUNT; number++)
		*regs_gpr(&state->general, number) = registers->gprs[number];
	state->general.eflags = (state->general.eflags & ~STATUS_FLAGS) | (registers->flags & STATUS_FLAGS);
	state->general.rip = pc;
	state->floats = registers->floats;
}

static struct registers unpack(const byte_buffer *bytes)
{
	struct registers registers;
	memcpy(&registers, bytes->items, sizeof(registers));
	return registers;
}

static bool note(byte_buffer *into, struct play_slots *slots, const struct replica *replica,
                 const struct call_state *state)
{
	struct registers registers = registers_of(state);
	memcpy(vec_reserve(into, into->count = sizeof(registers)), &registers, sizeof(registers));
	return replica_read(replica, &slots->where, &slots->bytes);
}

bool chunk_note_entry(struct play_step *step, const struct replica *replica, const struct call_state *state)
{
	return note(&step->arguments, &step->slots_read, replica, state);
}

bool chunk_note_exit(struct play_step *step, const struct replica *replica, const struct call_state *state)
{
	return note(&step->leftovers, &step->slots_written, replica, state);
}

static size_t size_of(int place)
{
	return place >= PLACE_VECTOR && place < PLACE_MASK ? VECTOR_BYTES : sizeof(uint64_t);
}

static void *register_at(struct registers *registers, int place)
{
	return place < PLACE_VECTOR ? (void *)&registers->gprs[place]
	       : place < PLACE_MASK ? (void *)registers->floats.vectors[place - PLACE_VECTOR]
	                            : &registers->floats.masks[place - PLACE_MASK];
}

static uint64_t differences(struct registers a, struct registers b)
{
	uint64_t places = 0;
	for (int place = 0; place < PLACE_FLAGS; place++)
		if (memcmp(register_at(&a, place), register_at(&b, place), size_of(place)) != 0)
			places |= PLACE_BIT(place);
	return places;
}

static bool holds_slots(const struct replica *replica, const struct play_slots *slots)
{
	byte_buffer bytes = { 0 };
	bool holds = !slots->bytes.count || (replica_read(replica, &slots->where, &bytes) &&
	                                     memcmp(bytes.items, slots->bytes.items, bytes.count) == 0);
	vec_free(&bytes);
	return holds;
}

bool chunk_begins_alike(const struct play_step *step, const struct play_function *function,
                        const struct replica *replica, const struct call_state *state)
{
	return !(differences(registers_of(state), unpack(&step->arguments)) & function->loop.reads) &&
	       holds_slots(replica, &step->slots_read);
}

bool chunk_ends_alike(const struct play_step *step, const struct play_function *function,
                      const struct replica *replica, const struct call_state *state)
{
	uint64_t handed_on =
		step->stop.address == function->entry ? function->loop.reads : function->loop.reductions;
	return !(differences(registers_of(state), unpack(&step->leftovers)) &
	         (handed_on | PLACE_BIT(GPR_RSP))) &&
	       holds_slots(replica, &step->slots_written);
}

bool chunk_prepare(const struct play_step *step, const struct play_function *function,
                   const struct replica *replica, struct call_state *state)
{
	struct registers registers = unpack(&step->arguments);
	set_registers(state, &registers, function->entry);
	return replica_write(replica, &step->slots_read.where, step->slots_read.bytes.items);
}

bool chunk_skip(const struct play_step *step, const struct play_function *function,
                const struct replica *replica, struct call_state *state)
{
	struct registers now = registers_of(state), after = unpack(&step->leftovers);
	uint64_t changed = function->loop.writes | differences(unpack(&step->arguments), after);
	for (int place = 0; place < PLACE_FLAGS; place++)
		if (!(changed & PLACE_BIT(place)))
			memcpy(register_at(&after, place), register_at(&now, place), size_of(place));
	set_registers(state, &after, step->stop.address);
	return replica_write(replica, &step->slots_written.where, step->slots_written.bytes.items);
}
