#include "tracer/playback/counter_code.h"

enum { CLEARANCE = 1 << 20, COUNT_AT = COUNTER_PAGE_BYTES, SAVED_AT = COUNT_AT + 8 };

#define PUT(writer, ...) put(writer, (uint8_t[]){ __VA_ARGS__ }, sizeof((uint8_t[]){ __VA_ARGS__ }))

struct code_writer {
	struct play_counter *counter;
	bool has_failed;
};

static uint64_t here(const struct code_writer *writer)
{
	return writer->counter->address + writer->counter->code.count;
}

static void put(struct code_writer *writer, const void *bytes, size_t size)
{
	for (size_t at = 0; at < size; at++)
		vec_push(&writer->counter->code, ((const uint8_t *)bytes)[at]);
}

static int32_t distance(struct code_writer *writer, uint64_t from, uint64_t to)
{
	int32_t narrow = (int32_t)(to - from);
	writer->has_failed |= from + narrow != to;
	return narrow;
}

/** The displacement that ends an instruction. */
static void put_target(struct code_writer *writer, uint64_t target)
{
	put(writer, &(int32_t){ distance(writer, here(writer) + sizeof(int32_t), target) }, sizeof(int32_t));
}

static void move_rcx(struct code_writer *writer, bool is_stored, unsigned offset)
{
	PUT(writer, 0x48, is_stored ? 0x89 : 0x8b, 0x0d);
	put_target(writer, writer->counter->address + offset);
}

static void put_count(struct code_writer *writer)
{
	move_rcx(writer, true, SAVED_AT);
	move_rcx(writer, false, COUNT_AT);
	PUT(writer, 0x48, 0x8d, 0x49, 0xff); // lea -1(%rcx), %rcx
	move_rcx(writer, true, COUNT_AT);
	PUT(writer, 0xe3, 2, 0xeb, 8); // jrcxz over a jump, which leads past the trap
	move_rcx(writer, false, SAVED_AT);
	writer->counter->trap = here(writer);
	PUT(writer, 0x90);
	move_rcx(writer, false, SAVED_AT);
}

static void put_plain(struct code_writer *writer, struct insn insn, uint64_t next)
{
	int32_t displacement;
	uint8_t *place = insn.bytes + insn.rip_displacement_at;
	if (insn.rip_displacement_at) {
		memcpy(&displacement, place, sizeof(displacement));
		displacement = distance(writer, here(writer) + insn.length, next + displacement);
		memcpy(place, &displacement, sizeof(displacement));
	}
	put(writer, insn.bytes, insn.length);
}

/** The callee must see the original return address. */
static void put_return_address(struct code_writer *writer, ph_addr address)
{
	PUT(writer, 0x48, 0x8d, 0x64, 0x24, 0xf8); // lea -8(%rsp), %rsp
	for (uint8_t half = 0; half < 2; half++) {
		PUT(writer, 0xc7, 0x44, 0x24, 4 * half); // movl to the stack
		put(writer, &(uint32_t){ address >> 32 * half }, sizeof(uint32_t));
	}
}

static void put_moved(struct code_writer *writer, const struct insn *insn, uint64_t bias)
{
	uint64_t next = bias + insn->address + insn->length;
	if (insn->flow == FLOW_NEXT) {
		put_plain(writer, *insn, next);
		return;
	}
	if (insn->flow == FLOW_CALL)
		put_return_address(writer, next);
	if (insn->flow == FLOW_BRANCH)
		PUT(writer, 0x0f, 0x80 | insn->condition);
	else
		PUT(writer, 0xe9);
	put_target(writer, bias + insn->target);
	writer->has_failed |= insn->flow != FLOW_CALL && insn->flow != FLOW_BRANCH && insn->flow != FLOW_JUMP;
}

/** The kernel maps nothing just below the executable, nor above the loader, which is near the libraries. */
static uint64_t place_near(const struct address_space *space, const struct placed_image *placed,
                           size_t number)
{
	uint64_t offset = CLEARANCE + number * 2 * COUNTER_PAGE_BYTES, page = -(uint64_t)COUNTER_PAGE_BYTES;
	if (placed->image != space->executable.image)
		return space->loader_base + offset;
	uint64_t begin = placed->bias + module_info(placed->image->module)->extent.begin;
	return begin > offset ? (begin - offset) & page : 0;
}

void counter_write(const struct address_space *space, const struct placed_image *placed,
                   const struct routine *routine, uint32_t header, size_t number, struct play_counter *ret)
{
	const struct basic_block *block = &routine->blocks.items[header];
	uint64_t begin = placed->bias + routine->steps.items[block->first].insn.address, end = begin;
	struct code_writer writer = { ret, false };
	*ret = (struct play_counter){ .address = place_near(space, placed, number) };
	put_count(&writer);
	for (uint32_t at = block->first; at < block->end && end < begin + COUNTER_JUMP_BYTES; at++) {
		put_moved(&writer, &routine->steps.items[at].insn, placed->bias);
		end += routine->steps.items[at].insn.length;
	}
	PUT(&writer, 0xe9);
	put_target(&writer, end);
	distance(&writer, begin + COUNTER_JUMP_BYTES, ret->address);
	if (writer.has_failed || end < begin + COUNTER_JUMP_BYTES)
		vec_free(&ret->code);
}
