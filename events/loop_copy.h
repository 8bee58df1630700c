// events/loop_copy.h: what a loop's text shows of storage that no plain clause can give to each thread.
// It is a part of the facts of loop_edit.h.
#pragma once

#include "events/loop_shape.h"

enum copy_form {
	COPY_BLOCK,     // what a pointer leads to; each thread points it to a block of its own
	COPY_VARIABLE,  // a static variable that callees name
	COPY_CONTAINER, // a vector, which copies its elements itself
	COPY_FORMS,
};

enum copy_flag {
	COPY_IS_THREAD_PRIVATE = 1 << 0, // callees name the variable
	COPY_IS_SET_FIRST = 1 << 1,      // an iteration reads only what it has written
	COPY_IS_KEPT = 1 << 2,           // it may be read later, and the last iteration leaves it whole
	COPY_MAY_BE_NULL = 1 << 3,
	COPY_IS_FOLDED = 1 << 4, // a block of numbers that the loop only folds into
	COPY_IS_FORTRAN = 1 << 5,
	COPY_NEEDS_USE = 1 << 6, // the loop's procedure may not see that module variable
};

struct copy_facts {
	const char *name; // of the variable
	enum copy_form form;
	uint32_t flags;   // enum copy_flag
	const char *size; // of a block in bytes, as code; NULL if only the allocator can say
	uint64_t bytes;   // or 0 if the text does not fix it
	// For a threadprivate directive:
	uint64_t declaration_end; // of the last line of its declaration
	uint64_t initialiser;     // or 0; the = before a first value that is no constant
	// In Fortran:
	const char *home; // a module's name, or a COMMON block's between slashes
	const char *type; // as "real" or "real, dimension(:,:)"
};

/** Whether a thread's copy must start with what the storage holds, or with zeros for a fold. */
static inline bool copy_starts_filled(const struct copy_facts *copy)
{
	return !(copy->flags & COPY_IS_SET_FIRST) || copy->flags & COPY_IS_KEPT;
}

void copy_facts_encode(byte_buffer *out, const struct copy_facts *copy);
struct copy_facts copy_facts_decode(struct byte_reader *in);
