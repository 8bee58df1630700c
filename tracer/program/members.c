#include "tracer/program/members.h"

#include "dwarf/select/layout.h"

enum { LARGEST_IN_REGISTERS = 256 };

static const struct member *member_around(const struct type *type, uint64_t offset, uint64_t size)
{
	const struct member *members, *found = NULL;
	size_t count =
		type->kind == TYPE_STRUCT && !type_is_library_class(type) ? type_members(type, &members) : 0;
	// The last one, since an empty base has the offset of the first member.
	for (size_t at = 0; at < count && members[at].offset <= offset; at++)
		if (offset + size <= members[at].offset + members[at].type->size)
			found = &members[at];
	return found && !member_is_internal(found) ? found : NULL;
}

static const struct member_path *extend(struct program *program, const struct member_path *parent,
                                        const struct type *type, const struct member *member)
{
	uint64_t key = u64_mix((uintptr_t)parent) ^ (uintptr_t)member;
	struct member_path *path = u64_map_get(&program->members, key);
	if (path)
		return path;
	char *text = ph_format("%s%s%s", parent ? parent->text : "",
	                       member->name ? member_separator(type) : "", member->name ?: "");
	u64_map_put(&program->members, key, path = ph_calloc(1, sizeof(*path) + strlen(text) + 1));
	path->parent = parent;
	path->offset = (parent ? parent->offset : 0) + member->offset;
	path->type = member->type;
	memcpy(path->text, text, strlen(text));
	free(text);
	return path;
}

const struct member_path *member_at(struct program *program, const struct type *type, uint64_t offset,
                                    uint64_t size)
{
	const struct member_path *path = NULL;
	const struct member *member;
	for (unsigned depth = 0; depth < LAYOUT_MAX_DEPTH && (member = member_around(type, offset, size));
	     depth++) {
		path = extend(program, path, type, member);
		offset -= member->offset;
		type = member->type;
	}
	return path;
}

static bool read_zeros(void *context, ph_addr address, void *into, size_t size)
{
	(void)context, (void)address;
	memset(into, 0, size);
	return true;
}

/** A frame has only the general registers, so a byte in a vector register is one that cannot be read. */
static bool may_be_in_register(const struct variable *variable, ph_addr pc, uint64_t offset, int number)
{
	uint16_t used = 0;
	uint8_t byte;
	struct frame_state frame = {
		.pc = pc, .known_gprs = UINT16_MAX, .gprs_read = &used, .read_memory = read_zeros
	};
	bool is_read = variable_read(variable, &frame, offset, &byte, 1);
	return number < FRAME_GPRS ? is_read && used == 1U << number : !is_read;
}

const struct member_path *member_in_register(struct program *program, const struct variable *variable,
                                             ph_addr pc, int number)
{
	const struct member_path *found = NULL;
	for (uint64_t offset = 0; offset < ph_min(variable->type->size, LARGEST_IN_REGISTERS); offset++) {
		const struct member_path *path = member_at(program, variable->type, offset, 1);
		if (!path || path->offset != offset || (number >= FRAME_GPRS && !path->type->is_floating) ||
		    !may_be_in_register(variable, pc, offset, number))
			continue;
		if (found)
			return NULL;
		found = path;
	}
	return found;
}
