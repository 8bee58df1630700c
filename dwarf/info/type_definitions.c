// dwarf/info/type_definitions.c: finds the definition of a struct that a unit only declares. Units are
// indexed one at a time until it turns up, and none is indexed twice to the same depth.
#include "dwarf/elf/names.h"
#include "dwarf/info/scope.h"
#include "dwarf/info/type_record.h"

struct definition {
	uint64_t die;
	struct definition *same_hash;
};

/** The compilers spell template arguments differently, so those are compared later, when tidied. */
static uint64_t stem_hash(const char *name)
{
	char stem[64];
	snprintf(stem, sizeof(stem), "%.*s", (int)strcspn(name, "<"), name);
	return name_hash(stem);
}

static void index_definition(struct unit *unit, const struct die_child *child, void *unused)
{
	(void)unused;
	struct debug *debug = unit->debug;
	struct die die;
	if (!tag_is_aggregate(child->tag) || !die_resolve(debug, child->offset, &die) ||
	    die.is_declaration.number || !die.name.text)
		return;
	uint64_t hash = stem_hash(die.name.text);
	struct definition *definition = arena_new(debug->arena, struct definition);
	*definition = (struct definition){ child->offset, u64_map_get(&debug->definitions, hash) };
	u64_map_put(&debug->definitions, hash, definition);
}

/** Looks at the definitions indexed since `*seen`. */
static uint64_t match_new(const struct die *declaration, const char *name, const struct definition **seen)
{
	struct debug *debug = declaration->unit->debug;
	const struct definition *stop = *seen;
	*seen = u64_map_get(&debug->definitions, stem_hash(declaration->name.text));
	for (const struct definition *candidate = *seen; candidate != stop;
	     candidate = candidate->same_hash) {
		struct die die;
		const char *candidate_name =
			die_resolve(debug, candidate->die, &die) ? die_qualified_name(&die) : NULL;
		if (candidate_name && strcmp(candidate_name, name) == 0)
			return candidate->die;
	}
	return 0;
}

static void index_unit(struct unit *unit, enum walk_depth depth)
{
	if (unit->definitions_depth >= depth)
		return;
	unit->definitions_depth = depth;
	unit_walk(unit, depth, index_definition, NULL);
}

static bool is_nested_in_class(const struct die *die)
{
	struct die_child parent;
	return !unit_is_c(die->unit) && die_parent(die->unit->debug, die->declaration, &parent) &&
	       tag_is_aggregate(parent.tag);
}

uint64_t type_find_definition(const struct die *declaration)
{
	struct debug *debug = declaration->unit->debug;
	const char *name = declaration->name.text ? die_qualified_name(declaration) : NULL;
	if (!name)
		return 0;
	enum walk_depth depth = is_nested_in_class(declaration) ? WALK_EVERYTHING : WALK_TOP_LEVEL;
	const struct definition *seen = NULL;
	uint64_t found = match_new(declaration, name, &seen);
	for (size_t i = 0; !found && i < debug->units.count; i++) {
		index_unit(&debug->units.items[i], depth);
		found = match_new(declaration, name, &seen);
	}
	return found;
}
