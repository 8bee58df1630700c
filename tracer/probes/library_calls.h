// tracer/probes/library_calls.h: the allocator, mem* and str* functions, each recorded as a whole.
// Their insides overlap their own stores and read past their operands, so no instruction of theirs counts.
#pragma once

#include "tracer/program/address_space.h"
#include "tracer/ring.h"

enum library_effect {
	EFFECT_WRAPS_ALLOCATOR, // not quiet: its caller is the allocation's site
	EFFECT_SPLICE,          // not quiet: moves the nodes from args[1] up to args[2] before args[0]
	EFFECT_NONE,
	EFFECT_FREE_SIZED,       // releases the block in args[1]
	EFFECT_ALLOCATE,         // args[size] bytes
	EFFECT_ALLOCATE_ARRAY,   // args[0] * args[1]
	EFFECT_ALLOCATE_THROUGH, // posix_memalign
	EFFECT_THREAD_LOCAL,
	EFFECT_COPY,
	EFFECT_FILL,
	EFFECT_READ_TO_RESULT,   // or else the whole limit or string
	EFFECT_READ_FROM_RESULT, // memrchr
	EFFECT_READ_COUNTED,     // the result is a length
	EFFECT_READ_STRING,
	EFFECT_COMPARE,
	EFFECT_COPY_STRING,
	EFFECT_COPY_PADDED,
	EFFECT_APPEND,
	EFFECT_FIND_STRING,
};

enum { NO_ARGUMENT = -1 };

struct library_function {
	const char *name;
	enum library_effect effect;
	int8_t size;   // the argument that gives a size or limit
	uint8_t unit;  // bytes in what that counts
	bool releases; // the block in args[0]
	uint32_t scans;
};

static inline bool library_function_is_quiet(const struct library_function *function)
{
	return function->effect >= EFFECT_NONE;
}

struct library_access {
	enum direction direction;
	ph_addr address;
	uint64_t size;
};

/** The known function that begins at `pc`, or NULL. */
const struct library_function *library_function_at(struct address_space *space,
                                                   const struct placed_image *placed, ph_addr pc);
/** Call before looking in `image`: reads which implementations the loader has chosen so far. */
void library_refresh(struct address_space *space, struct image *image);
uint32_t library_function_number(const struct library_function *function);
/** NULL if it is out of range. */
const struct library_function *library_function_numbered(uint64_t number);

struct library_call_record library_call_of(const struct quiet_call *call, uint64_t result,
                                           ph_addr return_address);

enum { LIBRARY_MAX_ACCESSES = 3 };
size_t library_call_accesses(const struct library_call_record *call,
                             struct library_access ret[LIBRARY_MAX_ACCESSES]);
/** False if the call allocated nothing. */
bool library_call_block(const struct library_call_record *call, struct span *ret);
