// dwarf/info/function.h: the inside of a function, shared by the files that read its lines and variables.
#pragma once

#include "dwarf/info/address_lists.h"
#include "dwarf/info/source_file.h"

/** What the copies of a source function have in common, inlined or not. */
struct callee {
	const char *name;               // or NULL
	const struct source_file *file; // or NULL
	uint32_t line;
	uint64_t return_type;
	bool is_implicit; // the compiler wrote it, so its only line is its class's
};

struct function_record {
	struct function function;
	struct unit *unit;
	uint64_t die;
	struct callee callee;
	struct location frame_base;
	struct inline_tree *inlines;
	struct local_list *locals;
};

static inline struct function_record *function_record_of(const struct function *function)
{
	return (struct function_record *)function;
}

/** For a function's DIE of any kind. Never NULL. */
const struct callee *callee_at(struct debug *debug, uint64_t offset);
/** For an inlined call; all calls of one function share the answer. */
const struct callee *callee_of_call(const struct die *call);
