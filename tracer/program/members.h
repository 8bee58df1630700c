// tracer/program/members.h: names the part of a variable that some bytes are.
// Answers live as long as the program. They do not look into arrays, unions or a library's classes.
#pragma once

#include "tracer/program/program.h"

struct member_path {
	const struct member_path *parent; // or NULL
	const struct type *type;
	uint64_t offset;
	char text[]; // as ".cell.count"; empty for a base class
};

/** The innermost member that holds all the bytes, or NULL. */
const struct member_path *member_at(struct program *program, const struct type *type, uint64_t offset,
                                    uint64_t size);
/** The member that is in that register at `pc`, or NULL. Registers are numbered as in enum place. */
const struct member_path *member_in_register(struct program *program, const struct variable *variable,
                                             ph_addr pc, int number);

static inline const char *member_text(const struct member_path *path)
{
	return path && *path->text ? path->text : NULL;
}
