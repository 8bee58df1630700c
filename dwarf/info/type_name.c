// dwarf/info/type_name.c: spells types in C's declarator syntax, straight from their DIEs, so that naming
// a pointer never starts a search for what it points to.
#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/elf/names.h"
#include "dwarf/info/lines.h"
#include "dwarf/info/scope.h"
#include "dwarf/info/type_record.h"

/** Bounds the work on one name: parameters make a tree of it, and damage could make a cycle. */
enum { MAX_NAME_DIES = 256 };

enum qualifier { QUALIFIER_CONST = 1, QUALIFIER_VOLATILE = 2, QUALIFIER_ATOMIC = 4 };

struct speller {
	struct debug *debug;
	int budget;
	char *declarator;    // what has been built around the place of the variable's name
	unsigned qualifiers; // met, and not yet attached to a pointer or to the base type
	unsigned rows_to_skip;
};

static char *spell(struct debug *debug, uint64_t offset, unsigned row, int *budget);

static void replace(char **text, char *with)
{
	free(*text);
	*text = with;
}

/** Each is followed by a space. */
static char *take_qualifiers(struct speller *speller)
{
	unsigned qualifiers = speller->qualifiers;
	speller->qualifiers = 0;
	return ph_format("%s%s%s", qualifiers & QUALIFIER_CONST ? "const " : "",
	                 qualifiers & QUALIFIER_VOLATILE ? "volatile " : "",
	                 qualifiers & QUALIFIER_ATOMIC ? "_Atomic " : "");
}

static void add_pointer(struct speller *speller, const char *symbol)
{
	char *qualifiers = take_qualifiers(speller);
	if (*qualifiers && (!*speller->declarator || *speller->declarator == '['))
		qualifiers[strlen(qualifiers) - 1] = '\0';
	replace(&speller->declarator, ph_format("%s%s%s", symbol, qualifiers, speller->declarator));
	free(qualifiers);
}

/** Brackets and parameters bind tighter than a pointer. */
static void protect_pointer(struct speller *speller)
{
	if (*speller->declarator && !strchr("[(", *speller->declarator))
		replace(&speller->declarator, ph_format("(%s)", speller->declarator));
}

static void add_dimensions(struct speller *speller, const struct die *die)
{
	protect_pointer(speller);
	dimension_list dimensions = array_dimensions(die);
	for (size_t i = speller->rows_to_skip; i < dimensions.count; i++) {
		const struct dimension *dimension = &dimensions.items[i];
		if (dimension_is_variable(dimension))
			replace(&speller->declarator, ph_format("%s[*]", speller->declarator));
		else if (dimension->limit.kind == BOUND_MISSING)
			replace(&speller->declarator, ph_format("%s[]", speller->declarator));
		else
			replace(&speller->declarator, ph_format("%s[%lu]", speller->declarator,
			                                        dimension_constant_length(dimension)));
	}
	speller->rows_to_skip = 0;
	vec_free(&dimensions);
}

static char *spell_parameter(struct speller *speller, const struct die_child *child)
{
	struct die die;
	if (child->tag == DW_TAG_unspecified_parameters)
		return ph_strdup("...");
	if (child->tag != DW_TAG_formal_parameter || !die_read(speller->debug, child->offset, &die) ||
	    die.is_artificial.number)
		return NULL;
	return spell(speller->debug, attribute_reference(&die.type), 0, &speller->budget);
}

static void add_parameters(struct speller *speller, const struct die *die)
{
	char *list = NULL;
	die_children children = die_list_children(speller->debug, die->offset);
	for (size_t i = 0; i < children.count && speller->budget > 0; i++) {
		char *parameter = spell_parameter(speller, &children.items[i]);
		if (parameter)
			replace(&list, list ? ph_format("%s, %s", list, parameter) : ph_strdup(parameter));
		free(parameter);
	}
	vec_free(&children);
	protect_pointer(speller);
	const char *empty = unit_is_c(die->unit) ? "void" : "";
	replace(&speller->declarator, ph_format("%s(%s)", speller->declarator, list ? list : empty));
	free(list);
}

static void add_member_pointer(struct speller *speller, const struct die *die)
{
	char *owner = spell(speller->debug, attribute_reference(&die->containing_type), 0, &speller->budget);
	replace(&owner, ph_format("%s::*", owner));
	add_pointer(speller, owner);
	free(owner);
}

/** False if the DIE is the base type, and not one that is derived from another. */
static bool add_derivation(struct speller *speller, const struct die *die)
{
	switch (die->tag) {
	case DW_TAG_const_type:
		speller->qualifiers |= QUALIFIER_CONST;
		return true;
	case DW_TAG_volatile_type:
		speller->qualifiers |= QUALIFIER_VOLATILE;
		return true;
	case DW_TAG_atomic_type:
		speller->qualifiers |= QUALIFIER_ATOMIC;
		return true;
	case DW_TAG_restrict_type:
		return true;
	case DW_TAG_pointer_type:
		add_pointer(speller, "*");
		return true;
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		speller->qualifiers = 0; // gcc marks references const
		add_pointer(speller, die->tag == DW_TAG_reference_type ? "&" : "&&");
		return true;
	case DW_TAG_ptr_to_member_type:
		add_member_pointer(speller, die);
		return true;
	case DW_TAG_array_type:
		if (!die->is_vector.number)
			add_dimensions(speller, die);
		return !die->is_vector.number;
	case DW_TAG_subroutine_type:
		add_parameters(speller, die);
		return true;
	default:
		return false;
	}
}

static const char *keyword_for(uint16_t tag)
{
	if (tag == DW_TAG_union_type)
		return "union ";
	if (tag == DW_TAG_enumeration_type)
		return "enum ";
	return tag_is_aggregate(tag) ? "struct " : "";
}

static char *spell_base(struct speller *speller, const struct die *die)
{
	if (die->is_vector.number) {
		char *element = spell(speller->debug, attribute_reference(&die->type), 0, &speller->budget);
		replace(&element, ph_format("%s __attribute__((vector_size(%lu)))", element,
		                            type_at(speller->debug, die->offset)->size));
		return element;
	}
	const char *name = die_qualified_name(die);
	if (!name)
		return ph_format("%s{...}", keyword_for(die->tag));
	return ph_format("%s%s", unit_is_c(die->unit) ? keyword_for(die->tag) : "", name);
}

static char *spell_to_base(struct speller *speller, uint64_t offset)
{
	struct die die;
	while (speller->budget-- > 0 && die_resolve(speller->debug, offset, &die)) {
		if (die.signature.kind)
			offset = attribute_reference(&die.signature);
		else if (add_derivation(speller, &die))
			offset = attribute_reference(&die.type);
		else
			return spell_base(speller, &die);
	}
	return ph_strdup("void");
}

static char *spell(struct debug *debug, uint64_t offset, unsigned row, int *budget)
{
	struct speller speller = {
		.debug = debug, .budget = *budget, .declarator = ph_strdup(""), .rows_to_skip = row
	};
	char *base = spell_to_base(&speller, offset);
	char *qualifiers = take_qualifiers(&speller);
	bool spaced = *speller.declarator && *speller.declarator != '[';
	char *name = ph_format("%s%s%s%s", qualifiers, base, spaced ? " " : "", speller.declarator);
	free(qualifiers);
	free(base);
	free(speller.declarator);
	*budget = speller.budget;
	return name;
}

const char *type_name(const struct type *type)
{
	struct type_record *record = type_record_of(type);
	int budget = MAX_NAME_DIES;
	if (!record->name && type->is_fortran)
		record->name = arena_take_text(record->debug->arena, type_name_with_bounds(type, NULL));
	if (!record->name)
		record->name = arena_take_text(record->debug->arena,
		                               spell(record->debug, record->die, record->row, &budget));
	return record->name;
}

static const char *read_template_name(const struct type_record *record)
{
	struct die die;
	const char *name = die_resolve(record->debug, record->die, &die) && tag_is_aggregate(die.tag)
	                           ? die_qualified_name(&die)
	                           : NULL;
	if (!name)
		return "";
	if (die.name.text && starts_with(die.name.text, "basic_") &&
	    starts_with(name, "std::")) // tidying hid the template
		return arena_take_text(
			record->debug->arena,
			ph_format("std::%.*s", (int)strcspn(die.name.text, "<"), die.name.text));
	return arena_take_text(record->debug->arena, name_without_arguments(name));
}

const char *type_template_name(const struct type *type)
{
	struct type_record *record = type_record_of(type)->bare;
	if (!record->template_name)
		record->template_name = read_template_name(record);
	return record->template_name;
}

struct source_place type_place(const struct type *type)
{
	const struct type_record *record = type_record_of(type)->bare;
	struct die die;
	struct file_line declared = { 0 };
	if (record->die && die_read(record->debug, record->die, &die))
		declared = die_declared_at(&die);
	return (struct source_place){ .file = declared.file ? declared.file->name : NULL,
		                      .line = declared.line };
}
