// dwarf/info/locals.c: gathers a function's parameters and locals, through its blocks and inlined calls.
#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/info/fortran.h"
#include "dwarf/info/scope.h"
#include "dwarf/info/variable.h"

struct local_list {
	VEC(const struct variable *) variables;
	uint64_t reached;
};

struct block {
	struct function_record *function;
	const struct callee *owner;
	struct code_ranges code;
	uint16_t inline_depth;
	int level;
};

static void add_local(const struct block *block, uint64_t offset)
{
	struct die die;
	ph_addr address;
	if (!die_resolve(block->function->unit->debug, offset, &die) || !die.name.text ||
	    die.is_declaration.number || die_fixed_address(&die, &address) != FIXED_NOT)
		return;
	struct variable_record *record = variable_record_new(&die, die.name.text, block->owner->name);
	struct variable *variable = &record->variable;
	record->location = die_value_location(&die);
	if (variable->is_fortran)
		fortran_adapt_local(record, unit_of_die(die.unit->debug, die.declaration));
	record->frame_base = &block->function->frame_base;
	variable->storage = VARIABLE_LOCAL;
	variable->inline_depth = block->inline_depth;
	variable->scope_count = block->code.count;
	variable->scope = block->code.items;
	variable->location_count = record->location.ranges ? record->location.count : 0;
	variable->location_ranges = record->location.ranges;
	if (!variable->place.file && block->owner->file) { // such as `this`
		variable->place.file = block->owner->file->name;
		variable->place.line = block->owner->line;
		variable->in_system_header = block->owner->file->is_system;
	}
	vec_push(&block->function->locals->variables, variable);
}

static void add_locals_in(const struct block *block, uint64_t offset);

static void add_inner_block(const struct block *outer, uint64_t offset)
{
	struct die die;
	if (outer->level == MAX_DIE_DEPTH || !die_read(outer->function->unit->debug, offset, &die))
		return;
	struct block block = *outer;
	block.level++;
	if (die.low_pc.kind || die.ranges.kind)
		block.code = die_code_ranges(&die);
	if (die.tag == DW_TAG_inlined_subroutine) {
		block.owner = callee_of_call(&die);
		block.inline_depth++;
	}
	add_locals_in(&block, offset);
}

static void add_locals_in(const struct block *block, uint64_t offset)
{
	struct local_list *list = block->function->locals;
	die_children children = die_list_children(block->function->unit->debug, offset);
	vec_each(child, &children) {
		if (child->offset <= list->reached)
			continue;
		list->reached = child->offset;
		if (child->tag == DW_TAG_variable || child->tag == DW_TAG_formal_parameter)
			add_local(block, child->offset);
		else if (child->has_children &&
		         (child->tag == DW_TAG_lexical_block || child->tag == DW_TAG_inlined_subroutine ||
		          child->tag == DW_TAG_GNU_formal_parameter_pack))
			add_inner_block(block, child->offset);
	}
	vec_free(&children);
}

size_t function_locals(const struct function *function, const struct variable *const **ret)
{
	struct function_record *record = function_record_of(function);
	if (!record->locals) {
		struct arena *arena = record->unit->debug->arena;
		struct block body = { .function = record,
			              .owner = &record->callee,
			              .code = { function->range_count, function->ranges } };
		record->locals = arena_new(arena, struct local_list);
		add_locals_in(&body, record->die);
		arena_adopt(arena, record->locals->variables.items);
	}
	*ret = record->locals->variables.items;
	return record->locals->variables.count;
}

const struct location *function_local_location(const struct function_record *function, uint64_t variable,
                                               ph_addr pc)
{
	const struct variable *const *locals;
	for (size_t i = function_locals(&function->function, &locals); i-- > 0;) {
		const struct variable_record *record = (const struct variable_record *)locals[i];
		if ((record->die == variable || record->declaration == variable) &&
		    variable_in_scope(locals[i], pc))
			return &record->location;
	}
	return NULL;
}
