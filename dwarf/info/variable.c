#include "dwarf/info/variable.h"

#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/frames/registers.h"
#include "dwarf/info/fortran.h"
#include "dwarf/info/lines.h"
#include "dwarf/info/type_record.h"

struct variable_record *variable_record_new(const struct die *die, const char *name, const char *function)
{
	struct debug *debug = die->unit->debug;
	struct file_line declared = die_declared_at(die);
	const struct source_file *file = declared.file;
	// After link-time optimisation only the declaration's unit has a source file's name.
	const struct unit *unit = unit_of_die(debug, die->declaration);
	struct variable_record *record = arena_new(debug->arena, struct variable_record);
	record->die = die->offset;
	record->declaration = die->declaration;
	record->variable = (struct variable){
		.name = name,
		.type = type_at(debug, attribute_reference(&die->type)),
		.place = { function, file ? file->name : NULL, declared.line },
		.unit = unit && *unit->name ? unit->name : (die->unit->importer ?: die->unit)->name,
		.module = debug->module,
		.is_parameter = die->tag == DW_TAG_formal_parameter,
		.is_artificial = die->is_artificial.number,
		.in_system_header = file && file->is_system,
		.is_fortran = unit && unit_is_fortran(unit),
	};
	if (record->variable.is_fortran)
		record->variable.is_artificial = fortran_is_artificial(name, function);
	return record;
}

struct location die_value_location(const struct die *die)
{
	if (die->location.kind)
		return attribute_location(&die->location);
	struct arena *arena = die->unit->debug->arena;
	struct bytes value = attribute_bytes(&die->constant);
	if (die->constant.kind == ATTRIBUTE_NUMBER)
		value = (struct bytes){ arena_copy(arena, &die->constant.number, sizeof(uint64_t)),
			                sizeof(uint64_t) };
	if (!value.size)
		return (struct location){ 0 };
	return (struct location){ .count = 1,
		                  .descriptions = arena_copy(arena, &value, sizeof(value)),
		                  .is_constant = true };
}

enum fixed_kind die_fixed_address(const struct die *die, uint64_t *ret)
{
	if (die->location.kind != ATTRIBUTE_BYTES)
		return FIXED_NOT;
	return description_fixed_address(attribute_bytes(&die->location), die->location.unit->address_table,
	                                 ret);
}

bool variable_in_scope(const struct variable *variable, ph_addr pc)
{
	return variable->storage != VARIABLE_LOCAL ||
	       code_ranges_hold((struct code_ranges){ variable->scope_count, variable->scope }, pc);
}

static struct expression_context context_of(const struct variable_record *record,
                                            const struct frame_state *frame)
{
	return (struct expression_context){ .frame = frame,
		                            .module = record->variable.module,
		                            .frame_base = record->frame_base };
}

bool variable_in_register(const struct variable *variable, ph_addr pc, int number)
{
	return variable->storage == VARIABLE_LOCAL &&
	       location_in_register(&((const struct variable_record *)variable)->location, pc, number);
}

bool variable_address(const struct variable *variable, const struct frame_state *frame, uint64_t *ret)
{
	if (variable->storage != VARIABLE_LOCAL) {
		*ret = variable->address +
		       (variable->storage == VARIABLE_STATIC ? frame->bias : frame->tls_block);
		return variable->storage == VARIABLE_STATIC || frame->tls_block;
	}
	const struct variable_record *record = (const struct variable_record *)variable;
	struct expression_context context = context_of(record, frame);
	return location_address(&record->location, &context, variable->type->size, ret);
}

bool variable_read(const struct variable *variable, const struct frame_state *frame, uint64_t offset,
                   void *into, size_t size)
{
	ph_addr address;
	if (variable->storage != VARIABLE_LOCAL)
		return variable_address(variable, frame, &address) &&
		       frame_memory(frame, address + offset, into, size);
	const struct variable_record *record = (const struct variable_record *)variable;
	struct expression_context context = context_of(record, frame);
	return location_read(&record->location, &context, offset, into, size);
}
