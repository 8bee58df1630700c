// Walks a type's members for the arrays and block owners in it.
#include "dwarf/select/layout.h"
#include "dwarf/select/node_layout.h"

enum { MAX_VISITS = 1 << 20 }; // bounds the time that a type which contains itself can take

struct walk {
	array_parts *parts;
	bool wants_owners, wants_rest;
	size_t visits;
};

struct position {
	const struct type *type;
	const char *path;
	uint64_t offset;
	unsigned depth;
	bool is_last; // nothing follows it, so it may be a flexible array
};

static void walk_type(struct walk *walk, const struct position *at);

static void walk_member(struct walk *walk, const struct position *parent, const struct member *member,
                        bool is_last)
{
	if (member_is_internal(member))
		return;
	char *path = member->name
	                     ? ph_format("%s%s%s", parent->path, member_separator(parent->type), member->name)
	                     : ph_strdup(parent->path);
	struct position at = { member->type, path, parent->offset + member->offset, parent->depth + 1,
		               parent->is_last && is_last };
	walk_type(walk, &at);
	free(path);
}

static void walk_struct(struct walk *walk, const struct position *at)
{
	const struct member *members;
	size_t count = type_members(at->type, &members);
	for (size_t i = 0; i < count; i++)
		walk_member(walk, at, &members[i], i + 1 == count);
}

static void remove_parts(array_parts *parts, size_t begin, size_t end)
{
	while (end-- > begin) {
		free(parts->items[end].path);
		vec_remove(parts, end);
	}
}

static void walk_union(struct walk *walk, const struct position *at)
{
	const struct member *members, *chosen = NULL;
	size_t count = type_members(at->type, &members), first = walk->parts->count;
	bool wants_rest = walk->wants_rest;
	walk->wants_rest = false; // else a larger member could displace the arrays
	for (size_t i = 0; i < count; i++) {
		if (chosen && members[i].type->size <= chosen->type->size)
			continue;
		size_t chosen_end = walk->parts->count;
		walk_member(walk, at, &members[i], true);
		if (walk->parts->count > chosen_end) {
			remove_parts(walk->parts, first, chosen_end);
			chosen = &members[i];
		}
	}
	walk->wants_rest = wants_rest;
}

static bool leads_to_block(const struct type *type)
{
	struct block_owner owner;
	if (type->kind == TYPE_POINTER && type->is_reference)
		type = type_target(type);
	return type_is_array(type) || layout_block_owner(type, &owner) ||
	       layout_named_container(type, &owner.kind);
}

static bool is_part(const struct walk *walk, const struct position *at)
{
	if (type_is_array(at->type))
		return at->type->size || at->is_last;
	return walk->wants_owners && leads_to_block(at->type);
}

static bool has_parts(struct walk *walk, const struct position *at, bool wants_owners)
{
	array_parts parts = { 0 };
	struct walk inner = { &parts, wants_owners, .visits = walk->visits };
	walk_type(&inner, at);
	walk->visits = inner.visits;
	bool has_any = parts.count;
	array_parts_free(&parts);
	return has_any;
}

static void walk_type(struct walk *walk, const struct position *at)
{
	if (at->depth > LAYOUT_MAX_DEPTH || ++walk->visits > MAX_VISITS)
		return;
	if (is_part(walk, at) || (walk->wants_rest && at->type->size && !has_parts(walk, at, false)))
		vec_push(walk->parts,
		         (struct array_part){ ph_strdup(at->path), at->type, at->offset, at->type->size });
	else if (at->type->kind == TYPE_STRUCT && !type_is_library_class(at->type))
		walk_struct(walk, at);
	else if (at->type->kind == TYPE_UNION && !type_is_library_class(at->type))
		walk_union(walk, at);
}

#define WHOLE(whole_type) (&(struct position){ .type = (whole_type), .path = "", .is_last = true })

void layout_array_parts(const struct type *type, array_parts *ret)
{
	walk_type(&(struct walk){ .parts = ret }, WHOLE(type));
}

void layout_traceable_parts(const struct type *type, array_parts *ret)
{
	walk_type(&(struct walk){ ret, .wants_owners = true }, WHOLE(type));
}

void layout_all_parts(const struct type *type, array_parts *ret)
{
	walk_type(&(struct walk){ ret, .wants_rest = true }, WHOLE(type));
}

bool layout_has_traceable_parts(const struct type *type)
{
	return has_parts(&(struct walk){ 0 }, WHOLE(type), true);
}

void array_parts_free(array_parts *parts)
{
	vec_each(part, parts)
		free(part->path);
	vec_free(parts);
}
