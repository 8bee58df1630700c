// dwarf/frames/registers.h: a frame's registers and memory, under DWARF's register numbers.
#pragma once

#include "dwarf/frames/frame.h"

enum { DWARF_RIP = 16 };

/** The index in frame_state.gprs, or -1 for any other register. */
static inline int gpr_from_dwarf(uint64_t number)
{
	static const uint8_t gprs[FRAME_GPRS] = { 0, 2, 1, 3, 6, 7, 5, 4, 8, 9, 10, 11, 12, 13, 14, 15 };
	return number < FRAME_GPRS ? gprs[number] : -1;
}

/** The same, but the vector registers follow the others. */
static inline int register_from_dwarf(uint64_t number)
{
	enum { XMM0 = 17, XMM16 = 67, BANK = 16 };
	if (number - XMM0 < BANK)
		return FRAME_GPRS + (int)(number - XMM0);
	return number - XMM16 < BANK ? FRAME_GPRS + BANK + (int)(number - XMM16) : gpr_from_dwarf(number);
}

static inline bool frame_register(const struct frame_state *frame, uint64_t number, uint64_t *ret)
{
	if (number == DWARF_RIP) {
		*ret = frame->pc + frame->bias;
		return true;
	}
	int gpr = gpr_from_dwarf(number);
	if (gpr < 0)
		return false;
	if (frame->gprs_read)
		*frame->gprs_read |= 1U << gpr;
	*ret = frame->gprs[gpr];
	return frame->known_gprs >> gpr & 1;
}

static inline bool frame_memory(const struct frame_state *frame, ph_addr address, void *into, size_t size)
{
	return frame->read_memory && frame->read_memory(frame->context, address, into, size);
}
