#include "tracer/probes/fragment_probes.h"

// Off the thread pointer. Each copy of the program has its own, and needs no other.
enum { STACK_CANARY = 0x28, POINTER_GUARD = 0x30 };

const int8_t argument_gprs[INTEGER_ARGUMENTS] = { GPR_RDI, GPR_RSI, GPR_RDX, GPR_RCX, GPR_R8, GPR_R9 };

bool insn_is_push(const struct insn *insn)
{
	const uint8_t *opcode = insn->bytes + ((insn->bytes[0] & 0xf0) == 0x40); // after a REX prefix
	return (*opcode & 0xf8) == 0x50 || *opcode == 0x68 || *opcode == 0x6a || insn->pushes_flags ||
	       (*opcode == 0xff && (opcode[1] >> 3 & 7) == 6);
}

bool fragments_need_operand(const struct probe_context *context, const struct mem_operand *operand)
{
	const struct address_form *form = &operand->address;
	bool is_secret = form->segment == SEGMENT_FS && form->base == GPR_NONE && form->index == GPR_NONE &&
	                 (form->displacement == STACK_CANARY || form->displacement == POINTER_GUARD);
	return !context->code.placed.image->is_loader && form->segment != SEGMENT_GS && !is_secret;
}

void fragments_note_library_entry(const struct address_space *space, const struct library_function *function,
                                  ph_addr pc)
{
	struct fragment_entries *entries = space->program->fragments;
	if (entries && !u64_map_get(&entries->library_functions, library_function_number(function)))
		u64_map_put(&entries->library_functions, library_function_number(function), (void *)pc);
}

/** NULL unless the function has loops that may be cut into chunks. */
static struct loop_map *host_map(const struct probe_context *context)
{
	return context->plan ? loop_host_of(&context->space->program->fragments->loops, context)->map : NULL;
}

void fragments_plan_arrival(struct record_plan *record, struct probe_context *context,
                            const struct insn *insn)
{
	const struct fragment_entries *entries = context->space->program->fragments;
	uintptr_t function = (uintptr_t)u64_map_get(&entries->functions, insn->address);
	const struct loop_marker *marker =
		host_map(context) ? u64_map_get(&entries->loops.markers, insn->address) : NULL;
	record_plan_add_basic_block(record, context, insn, NULL);
	if (function) {
		record_plan_probe(record, PROBE_FRAGMENT)->addend = function - 1;
		record_plan_capture(record, GPR_RSP);
		record_plan_capture_return_address(record);
		for (size_t at = 0; at < INTEGER_ARGUMENTS; at++)
			record_plan_capture(record, argument_gprs[at]);
		record_plan_capture_tally(record);
	} else if (u64_map_get(&entries->streams, insn->address)) {
		record_plan_probe(record, PROBE_OUTSIDE)->addend = USE_OF_STREAM;
	} else if (marker) { // at a named function's entry, it would be within a call
		record_plan_probe(record, PROBE_LOOP_MARKER)->addend = (uintptr_t)marker;
		record_plan_capture(record, GPR_RSP);
		record_plan_capture_tally(record);
	}
}

/** Gives the access that has just been planned its step, if it is to a private slot of the frame. */
static void mark_slot(struct record_plan *record, const struct probe_context *context,
                      const struct insn *insn)
{
	struct loop_map *map = host_map(context);
	struct loop_step *step =
		map ? loop_map_step_at(map, insn->address - context->code.placed.bias) : NULL;
	for (size_t at = record->probe_count; step && loop_step_code(step)->slot && at-- > 0;)
		if (probe_is_plain_access(&record->probes[at])) {
			record->probes[at].step = step;
			return;
		}
}

/** rdtsc or rdtscp. */
static bool reads_counter(const struct insn *insn)
{
	return memcmp(insn->bytes, "\x0f\x31", 2) == 0 || memcmp(insn->bytes, "\x0f\x01\xf9", 3) == 0;
}

/** rdrand or rdseed, after any size prefixes. */
static bool reads_randomness(const struct insn *insn)
{
	const uint8_t *opcode = insn->bytes + (insn->bytes[0] == 0x66);
	opcode += (*opcode & 0xf0) == 0x40;
	return opcode[0] == 0x0f && opcode[1] == 0xc7 && opcode[2] >= 0xf0;
}

void fragments_plan_departure(struct record_plan *record, const struct probe_context *context,
                              const struct insn *insn)
{
	if (context->code.placed.image->is_loader)
		return;
	mark_slot(record, context, insn);
	if (insn->flow == FLOW_SYSCALL) {
		record_plan_probe(record, PROBE_SYSTEM_CALL);
		record_plan_capture(record, GPR_RAX);
	} else if (insn->flow == FLOW_RETURN) {
		record_plan_probe(record, PROBE_RETURN);
		record_plan_capture(record, GPR_RSP);
	} else if (reads_counter(insn) || reads_randomness(insn)) {
		record_plan_probe(record, PROBE_OUTSIDE)->addend =
			reads_counter(insn) ? USE_OF_COUNTER : USE_OF_RANDOMNESS;
	} else if (insn_is_call(insn) || insn_is_push(insn)) {
		struct probe *probe = record_plan_probe(record, PROBE_OTHER_ACCESS);
		probe->addend = -sizeof(uint64_t);
		probe->size = sizeof(uint64_t);
		probe->direction = DIRECTION_WRITE;
		probe->is_shadowed = true;
		record_plan_capture(record, GPR_RSP);
	}
}
