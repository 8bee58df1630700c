#include <ctype.h>

#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/elf/names.h"
#include "dwarf/frames/operation.h"
#include "dwarf/info/fortran.h"

bool fortran_is_artificial(const char *name, const char *function)
{
	if (function && strcmp(function, "main") == 0 && strcmp(name, "argv") == 0) // of the C entry point
		return true;
	return !isalpha((unsigned char)*name) || strchr(name, '.') || strstr(name, "::_") ||
	       (function && (*function == '_' || strstr(function, "::_")));
}

/** A description of where the value's address is; empty if the value is not whole in memory. */
static struct bytes describe_address(struct arena *arena, struct bytes description)
{
	struct cursor cursor = cursor_at(description, 0);
	struct dwarf_op operation = { 0 };
	uint8_t last = 0;
	for (; operation_next(&cursor, &operation); last = operation.code)
		if (operation.code == DW_OP_regx || operation.code == DW_OP_stack_value ||
		    operation.code == DW_OP_implicit_value || operation.code == DW_OP_piece ||
		    operation.code == DW_OP_bit_piece)
			return (struct bytes){ 0 };
	if (cursor.failed || !last)
		return (struct bytes){ 0 };
	if (last == DW_OP_deref)
		return (struct bytes){ description.data, description.size - 1 };
	uint8_t *computed = arena_alloc(arena, description.size + 1);
	memcpy(computed, description.data, description.size);
	computed[description.size] = DW_OP_stack_value;
	return (struct bytes){ computed, description.size + 1 };
}

/** Only the compiler's options tell whether automatic arrays are on the heap, as they are by default. */
static bool has_stack_arrays(const struct unit *unit)
{
	return (strstr(unit->producer, " -fstack-arrays") || strstr(unit->producer, " -Ofast")) &&
	       !strstr(unit->producer, " -fno-stack-arrays");
}

static bool lies_elsewhere(const struct variable *variable, const struct unit *unit)
{
	const struct type *type = variable->type;
	if (variable->is_parameter)
		return type->kind == TYPE_ARRAY || type->kind == TYPE_STRUCT ||
		       (type->kind == TYPE_POINTER && !type->is_reference);
	return type->kind == TYPE_ARRAY && type->is_variable && !has_stack_arrays(unit);
}

void fortran_adapt_local(struct variable_record *record, const struct unit *unit)
{
	struct arena *arena = unit->debug->arena;
	struct location *location = &record->location;
	if (!lies_elsewhere(&record->variable, unit) || location->is_constant)
		return;
	struct bytes *descriptions = arena_alloc(arena, location->count * sizeof(*descriptions));
	for (size_t i = 0; i < location->count; i++)
		descriptions[i] = describe_address(arena, location->descriptions[i]);
	location->descriptions = descriptions;
	record->variable.type = type_reference_to(record->variable.type);
}
