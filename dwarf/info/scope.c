#include "dwarf/info/scope.h"

#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/elf/names.h"

enum { MAX_QUALIFIERS = 32 };

struct walk {
	struct unit *unit;
	enum walk_depth depth;
	void (*visit)(struct unit *unit, const struct die_child *child, void *context);
	void *context;
	uint64_t reached;
};

bool tag_is_aggregate(uint16_t tag)
{
	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static bool tag_is_namespace(uint16_t tag)
{
	return tag == DW_TAG_namespace || tag == DW_TAG_module;
}

static const die_children *cached_children(struct debug *debug, uint64_t offset)
{
	die_children *cached = u64_map_get(&debug->children, offset);
	if (cached)
		return cached;
	die_children children = die_list_children(debug, offset);
	cached = arena_new(debug->arena, die_children);
	cached->items = arena_copy(debug->arena, children.items, children.count * sizeof(*children.items));
	cached->count = children.count;
	vec_free(&children);
	u64_map_put(&debug->children, offset, cached);
	return cached;
}

static bool may_hold_definitions(const struct unit *unit, uint16_t tag)
{
	if (tag_is_aggregate(tag))
		return !unit_is_c(unit);
	return tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine ||
	       tag == DW_TAG_common_block;
}

/** The top level is listed once for all walks; the insides of functions are too many to keep. */
static void walk_children(struct walk *walk, const die_children *children, int level)
{
	struct debug *debug = walk->unit->debug;
	vec_each(child, children) {
		if (child->offset <=
		    walk->reached) // only in a damaged tree, where it could take exponential time
			continue;
		walk->reached = child->offset;
		walk->visit(walk->unit, child, walk->context);
		if (!child->has_children || level == MAX_DIE_DEPTH)
			continue;
		if (tag_is_namespace(child->tag)) {
			walk_children(walk, cached_children(debug, child->offset), level + 1);
		} else if (walk->depth == WALK_EVERYTHING && may_hold_definitions(walk->unit, child->tag)) {
			die_children inner = die_list_children(debug, child->offset);
			walk_children(walk, &inner, level + 1);
			vec_free(&inner);
		}
	}
}

void unit_walk(struct unit *unit, enum walk_depth depth,
               void (*visit)(struct unit *unit, const struct die_child *child, void *context), void *context)
{
	struct walk walk = { .unit = unit, .depth = depth, .visit = visit, .context = context };
	walk_children(&walk, cached_children(unit->debug, unit->root), 0);
}

/** DIEs have no link upwards, so this descends from the unit, by offset. */
bool die_parent(struct debug *debug, uint64_t offset, struct die_child *ret)
{
	const struct unit *unit = unit_of_die(debug, offset);
	if (!unit)
		return false;
	*ret = (struct die_child){ .offset = unit->root };
	for (int level = 0; level < MAX_DIE_DEPTH; level++) {
		const die_children *children = cached_children(debug, ret->offset);
		size_t before =
			count_up_to(children->items, children->count, sizeof(*children->items), offset);
		if (!before)
			return false;
		if (children->items[before - 1].offset == offset)
			return level > 0;
		*ret = children->items[before - 1];
	}
	return false;
}

uint64_t die_enclosing_function(struct debug *debug, uint64_t offset)
{
	for (struct die_child parent; die_parent(debug, offset, &parent); offset = parent.offset)
		if (parent.tag == DW_TAG_subprogram || parent.tag == DW_TAG_inlined_subroutine)
			return parent.offset;
	return 0;
}

static bool has_call_operator(struct debug *debug, uint64_t offset)
{
	const die_children *children = cached_children(debug, offset);
	vec_each(child, children) {
		struct die member;
		if (child->tag == DW_TAG_subprogram && die_resolve(debug, child->offset, &member) &&
		    member.name.text && starts_with(member.name.text, "operator()"))
			return true;
	}
	return false;
}

/** Malloc'd. gcc names some closures' classes "<lambda(int)>" and clang names none. */
static char *own_name(const struct die *die)
{
	const char *name = die->name.text;
	if (name && !starts_with(name, "<lambda") && !starts_with(name, "._anon"))
		return name_tidy(name);
	bool is_closure = tag_is_aggregate(die->tag) && unit_is_cxx(die->unit) &&
	                  has_call_operator(die->unit->debug, die->offset);
	return is_closure ? ph_strdup("{lambda}") : NULL;
}

static const char *qualified_name(const struct die *die, int level);

static const char *name_at(struct debug *debug, uint64_t offset, int level)
{
	const char *cached = u64_map_get(&debug->qualified_names, offset);
	if (cached || !offset)
		return cached;
	struct die die;
	if (!die_resolve(debug, offset, &die))
		return NULL;
	// In a type unit, an enclosing class may be a stub that only points to its own unit.
	if (!die.name.text && die.signature.kind &&
	    !die_resolve(debug, attribute_reference(&die.signature), &die))
		return NULL;
	return qualified_name(&die, level);
}

/** Scopes with no name, such as anonymous namespaces, are passed over. */
static const char *scope_name(struct debug *debug, uint64_t offset, int level)
{
	for (struct die_child parent; die_parent(debug, offset, &parent); offset = parent.offset) {
		if (parent.tag == DW_TAG_subprogram || parent.tag == DW_TAG_inlined_subroutine)
			break;
		const char *name = tag_is_namespace(parent.tag) || tag_is_aggregate(parent.tag)
		                           ? name_at(debug, parent.offset, level + 1)
		                           : NULL;
		if (name)
			return name;
	}
	return NULL;
}

static const char *function_around_class(const struct die *die, int level)
{
	struct debug *debug = die->unit->debug;
	struct die_child parent;
	if (!die_parent(debug, die->declaration, &parent) || !tag_is_aggregate(parent.tag))
		return NULL;
	return name_at(debug, die_enclosing_function(debug, parent.offset), level + 1);
}

static bool is_library_inline_namespace(const struct die *die, const char *name)
{
	return die->tag == DW_TAG_namespace &&
	       (strcmp(name, "__cxx11") == 0 || strcmp(name, "__1") == 0 || strcmp(name, "_V2") == 0);
}

/** Frees `name`. */
static char *qualify(const char *scope, char *name)
{
	if (!scope)
		return name;
	char *qualified = ph_format("%s::%s", scope, name);
	free(name);
	return qualified;
}

static char *build_name(const struct die *die, int level)
{
	char *name = own_name(die);
	if (name && is_library_inline_namespace(die, name)) {
		free(name);
		return NULL;
	}
	if (!name || unit_is_c(die->unit))
		return name;
	name = qualify(scope_name(die->unit->debug, die->declaration, level), name);
	if (die->tag == DW_TAG_subprogram || die->tag == DW_TAG_inlined_subroutine)
		return qualify(function_around_class(die, level), name);
	if (!tag_is_aggregate(die->tag) || !strchr(name, '<'))
		return name;
	// Which arguments are defaults is known only now that the template has its namespace.
	char *tidy = name_tidy(name);
	free(name);
	return tidy;
}

static const char *qualified_name(const struct die *die, int level)
{
	struct debug *debug = die->unit->debug;
	const char *name = u64_map_get(&debug->qualified_names, die->declaration);
	if (name || level > MAX_QUALIFIERS)
		return name;
	name = arena_take_text(debug->arena, build_name(die, level));
	if (name)
		u64_map_put(&debug->qualified_names, die->declaration, (void *)name);
	return name;
}

const char *die_qualified_name(const struct die *die)
{
	return qualified_name(die, 0);
}
