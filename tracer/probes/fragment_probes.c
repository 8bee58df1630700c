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

void fragments_plan_arrival(struct record_plan *record, const struct probe_context *context,
                            const struct insn *insn)
{
	const struct fragment_entries *entries = context->space->program->fragments;
	uintptr_t function = (uintptr_t)u64_map_get(&entries->functions, insn->address);
	if (function) {
		record_plan_probe(record, PROBE_FRAGMENT)->addend = function - 1;
		record_plan_capture(record, GPR_RSP);
		record_plan_capture_return_address(record);
		for (size_t at = 0; at < INTEGER_ARGUMENTS; at++)
			record_plan_capture(record, argument_gprs[at]);
	} else if (u64_map_get(&entries->streams, insn->address)) {
		record_plan_probe(record, PROBE_OUTSIDE)->addend = USE_OF_STREAM;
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
