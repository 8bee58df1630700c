#include "dwarf/info/builds.h"

#include <sys/stat.h>

#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/info/lines.h"
#include "dwarf/info/macros.h"
#include "dwarf/info/scope.h"
#include "dwarf/info/type_record.h"
#include "dwarf/info/variable.h"

struct gathering {
	struct unit_build build; // first
	struct u64_map files;    // by struct source_file
	struct u64_map added;    // the units and functions whose code or variables it has
};

static bool is_first_time(struct gathering *gathering, const void *subject)
{
	bool is_first = !u64_map_get(&gathering->added, (uintptr_t)subject);
	u64_map_put(&gathering->added, (uintptr_t)subject, gathering);
	return is_first;
}

static void add_files(struct gathering *gathering, struct unit *unit)
{
	vec_reserve(&gathering->build.files, unit_file_count(unit)); // so that they do not move
	for (size_t at = 0; at < unit_file_count(unit); at++) {
		const struct source_file *source = unit_file(unit, at);
		if (!source || source->is_system || *basename(source->path) == '<' ||
		    u64_map_get(&gathering->files, (uintptr_t)source))
			continue;
		const uint8_t *md5 = unit_file_md5(unit, at);
		struct built_file *file = vec_push(
			&gathering->build.files, (struct built_file){ .path = source->path, .has_md5 = md5 });
		if (md5)
			memcpy(file->md5, md5, MD5_BYTES);
		u64_map_put(&gathering->files, (uintptr_t)source, file);
	}
}

static void add_code(struct gathering *gathering, struct unit *unit)
{
	if (!is_first_time(gathering, unit))
		return;
	struct line_rows rows = unit_rows_in(unit, (struct address_range){ 1, UINT64_MAX });
	for (const struct line_row *row = rows.items; row && row < rows.items + rows.count; row++) {
		struct built_file *file =
			u64_map_get(&gathering->files, (uintptr_t)unit_file(unit, row->file));
		if (file && row->line && !row->ends_sequence)
			vec_push(&file->code, (struct code_position){ row->line, row->column });
	}
}

static struct type_outline outline_of(const struct type *type)
{
	struct type_outline outline = { 0 };
	for (; outline.levels < TYPE_LEVELS; type = type_target(type)) {
		outline.sizes[outline.levels++] = type->size;
		outline.is_floating = type->kind == TYPE_SCALAR && type->is_floating;
		if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY)
			break;
	}
	return outline;
}

static void add_variable(struct gathering *gathering, struct debug *debug, uint64_t offset)
{
	struct die die;
	if (!die_resolve(debug, offset, &die) || !die.name.text || die.is_artificial.number)
		return;
	struct built_file *file = u64_map_get(&gathering->files, (uintptr_t)attribute_file(&die.file));
	if (file)
		vec_push(&file->variables,
		         (struct built_variable){
				 die.name.text, attribute_number(&die.line),
				 outline_of(type_at(debug, attribute_reference(&die.type))) });
}

static void add_global(struct unit *unit, const struct die_child *child, void *gathering)
{
	if (child->tag == DW_TAG_variable)
		add_variable(gathering, unit->debug, child->offset);
}

/** A function's statics lie in its own entry, or in the one that it is a copy of. */
static void add_statics(struct gathering *gathering, struct unit *unit, uint64_t function)
{
	die_children children = die_list_children(unit->debug, function);
	vec_each(child, &children)
		add_global(unit, child, gathering);
	vec_free(&children);
}

static void add_locals(struct gathering *gathering, const struct function *function)
{
	const struct variable *const *locals;
	if (gathering->build.is_fortran || !is_first_time(gathering, function))
		return;
	for (size_t at = 0, count = function_locals(function, &locals); at < count; at++)
		if (!locals[at]->in_system_header)
			add_variable(gathering, function_record_of(function)->unit->debug,
			             ((const struct variable_record *)locals[at])->die);
	const struct function_record *record = function_record_of(function);
	struct die die;
	add_statics(gathering, record->unit, record->die);
	if (die_read(record->unit->debug, record->die, &die) && attribute_reference(&die.origin))
		add_statics(gathering, record->unit, attribute_reference(&die.origin));
}

static struct gathering *gathering_new(struct unit *unit)
{
	struct gathering *gathering = ph_new(struct gathering);
	struct stat program;
	bool has_date = stat(module_info(unit->debug->module)->path, &program) == 0 && program.st_mtime > 0;
	gathering->build = (struct unit_build){ .path = unit->file ? unit->file->path : "",
		                                .directory = *unit->folder ? unit->folder : ".",
		                                .producer = unit->producer,
		                                .linked_at = has_date ? program.st_mtime : 0,
		                                .is_fortran = unit_is_fortran(unit) };
	unit_read_macros(unit, &gathering->build);
	add_files(gathering, unit);
	add_code(gathering, unit);
	if (!gathering->build.is_fortran)
		unit_walk(unit, WALK_TOP_LEVEL, add_global, gathering);
	return gathering;
}

/** Link-time optimisation makes units that are no file's. */
static bool is_of_file(const struct unit *unit)
{
	return unit->file && *basename(unit->file->path) != '<';
}

static bool names_file(struct unit *unit, const char *path)
{
	for (size_t at = 0; at < unit_file_count(unit); at++)
		if (unit_file(unit, at) && strcmp(unit_file(unit, at)->path, path) == 0)
			return true;
	return false;
}

static struct unit *source_unit(const struct function_record *function, const char *path)
{
	struct unit *unit = function->unit;
	struct debug *debug = unit->debug;
	struct die die;
	if (!is_of_file(unit) && die_resolve(debug, function->die, &die))
		unit = unit_of_die(debug, die.declaration) ?: unit;
	if (!path || (unit->file && strcmp(unit->file->path, path) == 0))
		return unit;
	vec_each(other, &debug->units)
		if (other->file && !other->split_name && strcmp(other->file->path, path) == 0)
			return other;
	if (is_of_file(unit) && names_file(unit, path))
		return unit;
	vec_each(other, &debug->units)
		if (is_of_file(other) && !other->split_name && names_file(other, path))
			return other;
	return unit;
}

struct unit_build *build_list_find(struct build_list *list, const struct function *function, const char *path)
{
	struct unit *unit = source_unit(function_record_of(function), path);
	struct gathering *gathering = u64_map_get(&list->by_unit, (uintptr_t)unit);
	if (!gathering) {
		u64_map_put(&list->by_unit, (uintptr_t)unit, gathering = gathering_new(unit));
		vec_push(&list->builds, &gathering->build);
	}
	add_code(gathering, function_record_of(function)->unit);
	add_locals(gathering, function);
	return &gathering->build;
}

static int compare_positions(const void *left, const void *right)
{
	const struct code_position *a = left, *b = right;
	return compare_numbers(a->line, b->line) ?: compare_numbers(a->column, b->column);
}

static int compare_variables(const void *left, const void *right)
{
	const struct built_variable *a = left, *b = right;
	return compare_numbers(a->line, b->line) ?: strcmp(a->name, b->name)
	               ?: memcmp(a->type.sizes, b->type.sizes, sizeof(a->type.sizes));
}

/** Returns how many are left. */
static size_t sort_each_once(void *items, size_t count, size_t size,
                             int (*compare)(const void *, const void *))
{
	char *bytes = items;
	size_t kept = 0;
	if (count)
		qsort(items, count, size, compare);
	for (size_t at = 0; at < count; at++)
		if (!kept || compare(bytes + (kept - 1) * size, bytes + at * size))
			memmove(bytes + kept++ * size, bytes + at * size, size);
	return kept;
}

void build_list_finish(struct build_list *list)
{
	vec_each(build, &list->builds)
		vec_each(file, &(*build)->files) {
			file->code.count = sort_each_once(file->code.items, file->code.count,
			                                  vec_item_size(&file->code), compare_positions);
			file->variables.count =
				sort_each_once(file->variables.items, file->variables.count,
			                       vec_item_size(&file->variables), compare_variables);
		}
}

static void gathering_destroy(void *subject)
{
	struct gathering *gathering = subject;
	unit_build_free(&gathering->build);
	u64_map_free(&gathering->files, NULL);
	u64_map_free(&gathering->added, NULL);
	free(gathering);
}

void build_list_free(struct build_list *list)
{
	u64_map_free(&list->by_unit, gathering_destroy);
	vec_free(&list->builds);
}
