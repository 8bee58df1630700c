// dwarf/info/fortran_type_name.c: spells types as Fortran does: "real(8)(0:99,50)", "type(cell)(:)".
#include <inttypes.h>

#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/info/fortran.h"

static char *spell_element(const struct type *type, bool is_polymorphic)
{
	const struct type_record *record = type_record_of(type)->bare;
	struct die die;
	if (!die_resolve(record->debug, record->die, &die))
		return ph_strdup(is_polymorphic ? "class(*)" : "type(*)");
	if (die.tag == DW_TAG_string_type)
		return type->size ? ph_format("character(len=%" PRIu64 ")", type->size)
		                  : ph_strdup("character(len=:)");
	if (type->kind == TYPE_FUNCTION)
		return ph_strdup("procedure");
	const char *name = die.name.text ? die.name.text : "*", *kind = strstr(name, "(kind=");
	if (type->kind != TYPE_SCALAR)
		return ph_format("%s(%s)", is_polymorphic ? "class" : "type", name);
	return kind ? ph_format("%.*s(%s", (int)(kind - name), name, kind + strlen("(kind="))
	            : ph_strdup(name);
}

static char *spell_range(int64_t lower, uint64_t length)
{
	int64_t upper = (int64_t)((uint64_t)lower + length - 1);
	return lower == 1 ? ph_format("%" PRId64, upper) : ph_format("%" PRId64 ":%" PRId64, lower, upper);
}

static char *spell_dimension(const struct dimension *dimension)
{
	if (dimension_is_variable(dimension))
		return ph_strdup(":");
	int64_t lower = (int64_t)dimension->lower.value;
	if (dimension->limit.kind == BOUND_MISSING)
		return lower == 1 ? ph_strdup("*") : ph_format("%" PRId64 ":*", lower);
	return spell_range(lower, dimension_constant_length(dimension));
}

char *type_name_with_bounds(const struct type *type, const struct array_bounds *bounds)
{
	bool is_polymorphic = false;
	for (int depth = 0; depth < MAX_TYPE_DEPTH; depth++) {
		is_polymorphic |= type->is_polymorphic;
		if (type->kind != TYPE_POINTER || type->is_descriptor)
			break;
		type = type_target(type);
	}
	const struct dimension *dimensions[MAX_TYPE_DEPTH];
	const struct type *element;
	size_t rank = type_dimensions(type, dimensions, &element);
	char *name = spell_element(element, is_polymorphic);
	for (size_t i = 0; i < rank; i++) {
		bool is_any_rank = type->is_descriptor && dimensions[i]->limit.kind == BOUND_MISSING;
		char *range = bounds && i < bounds->rank
		                      ? spell_range(bounds->of[i].lower, bounds->of[i].length)
		              : is_any_rank ? ph_strdup("..")
		                            : spell_dimension(dimensions[i]);
		char *longer = ph_format("%s%s%s%s", name, i ? "," : "(", range, i + 1 == rank ? ")" : "");
		free(range);
		free(name);
		name = longer;
	}
	return name;
}
