#include "dwarf/info/function.h"

#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/info/lines.h"
#include "dwarf/info/scope.h"
#include "dwarf/info/type_record.h"

/** A constructor, destructor or assignment, which is named after its class or as an operator. */
static bool is_special_member(const struct die *die, const char *qualified)
{
	const char *name = die->name.text;
	return name && qualified &&
	       (*name == '~' || strcmp(name, "operator=") == 0 ||
	        (strstr(qualified, "::") && strstr(qualified, name) &&
	         strlen(strstr(qualified, name)) > strlen(name)));
}

static struct callee describe_callee(const struct die *die)
{
	const char *name = die_qualified_name(die);
	struct file_line declared = die_declared_at(die);
	return (struct callee){
		.name = name,
		.is_implicit = die->is_artificial.number && is_special_member(die, name),
		.file = declared.file,
		.line = declared.line,
		.return_type = attribute_reference(&die->type),
	};
}

const struct callee *callee_at(struct debug *debug, uint64_t offset)
{
	struct callee *callee = u64_map_get(&debug->callees, offset);
	if (callee)
		return callee;
	callee = arena_new(debug->arena, struct callee);
	struct die die;
	if (die_resolve(debug, offset, &die))
		*callee = describe_callee(&die);
	u64_map_put(&debug->callees, offset, callee);
	return callee;
}

const struct callee *callee_of_call(const struct die *call)
{
	uint64_t origin = attribute_reference(&call->origin);
	return callee_at(call->unit->debug, origin ? origin : call->offset);
}

/** Stops short of building the type, which for a declared struct would search other units. */
static bool may_hold_pointer(struct debug *debug, uint64_t type)
{
	struct die die;
	for (int depth = 0; depth < MAX_TYPE_DEPTH && die_read(debug, type, &die); depth++) {
		if (die.tag == DW_TAG_pointer_type || die.tag == DW_TAG_reference_type ||
		    die.tag == DW_TAG_rvalue_reference_type || tag_is_aggregate(die.tag))
			return true;
		if (die.tag == DW_TAG_array_type) // Fortran passes them by address
			return !die.is_vector.number;
		type = attribute_reference(&die.type);
	}
	return false;
}

static bool takes_pointers(struct debug *debug, uint64_t offset, bool may_open_pack)
{
	bool found = false;
	die_children children = die_list_children(debug, offset);
	for (size_t i = 0; i < children.count && !found; i++) {
		const struct die_child *child = &children.items[i];
		struct die parameter;
		if (child->tag == DW_TAG_formal_parameter && die_resolve(debug, child->offset, &parameter))
			found = may_hold_pointer(debug, attribute_reference(&parameter.type));
		else if (child->tag == DW_TAG_GNU_formal_parameter_pack && may_open_pack)
			found = takes_pointers(debug, child->offset, false);
	}
	vec_free(&children);
	return found;
}

/** An optimised copy may leave out parameters that its origin lists. */
static bool passes_pointers(struct debug *debug, const struct die *die)
{
	return may_hold_pointer(debug, attribute_reference(&die->type)) ||
	       takes_pointers(debug, die->offset, true) ||
	       takes_pointers(debug, attribute_reference(&die->origin), true);
}

/** For what the compiler made up, such as static initialisers and implicit constructors. */
static void complete_callee(struct function_record *record)
{
	struct callee *callee = &record->callee;
	struct module *module = record->unit->debug->module;
	const struct symbol *symbol =
		callee->name ? NULL : module_function_symbol_at(module, record->function.entry);
	if (symbol)
		callee->name = module_symbol_display_name(module, symbol);
	if (callee->file)
		return;
	struct line_rows rows = unit_rows_in(record->unit, record->function.ranges[0]);
	for (size_t i = 0; i < rows.count && !callee->file; i++) {
		if (rows.items[i].line && !rows.items[i].ends_sequence) {
			callee->file = unit_file(record->unit, rows.items[i].file);
			callee->line = rows.items[i].line;
		}
	}
}

static struct function_record *read_function(struct debug *debug, const struct die *die)
{
	struct code_ranges ranges = die_code_ranges(die);
	if (!ranges.count)
		return NULL;
	struct function_record *record = arena_new(debug->arena, struct function_record);
	record->unit = die->unit;
	record->die = die->offset;
	record->callee = describe_callee(die);
	record->frame_base = attribute_location(&die->frame_base);
	record->function = (struct function){
		.entry = ranges.items[0].begin, // compilers list the hot part first
		.range_count = ranges.count,
		.ranges = ranges.items,
		.is_assembly = die->unit->language == DW_LANG_Mips_Assembler,
		.passes_pointers = passes_pointers(debug, die),
	};
	complete_callee(record);
	const struct source_file *file = record->callee.file;
	record->function.place =
		(struct source_place){ record->callee.name, file ? file->name : NULL, record->callee.line };
	record->function.in_system_header = (file && file->is_system) || record->callee.is_implicit;
	return record;
}

static const struct function *function_from(struct debug *debug, uint64_t offset)
{
	struct function_record *record = u64_map_get(&debug->functions, offset);
	struct die die;
	if (!record && die_resolve(debug, offset, &die) && (record = read_function(debug, &die)))
		u64_map_put(&debug->functions, offset, record);
	return record ? &record->function : NULL;
}

static void index_function(struct unit *unit, const struct die_child *child, void *index)
{
	struct die die;
	if (child->tag == DW_TAG_subprogram && child->is_placed && die_read(unit->debug, child->offset, &die))
		die_index_code(&die, index, child->offset);
}

static const struct range_index *function_index(struct unit *unit, enum walk_depth depth)
{
	if (unit->functions_depth < depth) {
		unit->functions_depth = depth;
		unit->functions = (struct range_index){ 0 };
		unit_walk(unit, depth, index_function, &unit->functions);
		range_index_seal(&unit->functions, unit->debug->arena);
	}
	return &unit->functions;
}

const struct function *module_function_at(struct module *module, ph_addr pc)
{
	struct debug *debug = module_debug(module);
	struct unit *unit = debug ? unit_of_code(debug, pc) : NULL;
	if (!unit)
		return NULL;
	const struct indexed_range *found = range_index_find(function_index(unit, WALK_TOP_LEVEL), pc);
	if (!found) // lambdas, local classes and OpenMP regions lie inside other functions' DIEs
		found = range_index_find(function_index(unit, WALK_EVERYTHING), pc);
	return found ? function_from(debug, found->value) : NULL;
}

void module_each_function(struct module *module,
                          bool (*visit)(void *context, const struct function *function), void *context)
{
	struct debug *debug = module_debug(module);
	if (!debug)
		return;
	vec_each(unit, &debug->units) {
		const struct range_index *index = function_index(unit, WALK_EVERYTHING);
		vec_each(entry, &index->entries) {
			// Several units may describe one inline function, and one function may have several
			// ranges.
			const struct function *function = module_function_at(module, entry->range.begin);
			if (function && function->entry == entry->range.begin &&
			    function_record_of(function)->die == entry->value && !visit(context, function))
				return;
		}
	}
}

ph_addr function_prologue_end(const struct function *function)
{
	struct line_rows rows = unit_rows_in(function_record_of(function)->unit, function->ranges[0]);
	for (size_t i = 0; i < rows.count; i++)
		if (rows.items[i].ends_prologue)
			return rows.items[i].address;
	return 0;
}

struct unit_info function_unit(const struct function *function)
{
	const struct unit *unit = function_record_of(function)->unit;
	return (struct unit_info){ unit->name, unit->folder, unit_is_fortran(unit), unit->producer };
}

void function_each_source(const struct function *function, void (*visit)(void *context, const char *path),
                          void *context)
{
	struct unit *unit = function_record_of(function)->unit;
	for (size_t at = 0; at < unit_file_count(unit); at++) {
		const struct source_file *file = unit_file(unit, at);
		if (file && !file->is_system)
			visit(context, file->path);
	}
}

struct name_search {
	const char *name;
	bool found;
};

static void match_function(struct unit *unit, const struct die_child *child, void *context)
{
	struct name_search *search = context;
	struct die die;
	if (search->found || (child->tag != DW_TAG_subprogram && child->tag != DW_TAG_inlined_subroutine) ||
	    !child->is_placed || !die_resolve(unit->debug, child->offset, &die))
		return;
	search->found =
		source_name_matches(die_qualified_name(&die), search->name) && die_code_ranges(&die).count;
}

bool module_has_function(struct module *module, const char *name)
{
	struct debug *debug = module_debug(module);
	struct name_search search = { .name = name };
	for (enum walk_depth depth = WALK_TOP_LEVEL; debug && depth <= WALK_EVERYTHING; depth++)
		for (size_t i = 0; i < debug->units.count && !search.found; i++)
			unit_walk(&debug->units.items[i], depth, match_function, &search);
	return search.found;
}
