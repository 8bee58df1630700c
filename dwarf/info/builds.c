#include "dwarf/info/builds.h"

#include <sys/stat.h>

#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/info/function.h"
#include "dwarf/info/lines.h"
#include "dwarf/info/macros.h"
#include "dwarf/info/scope.h"
#include "dwarf/info/type_record.h"

struct gathering {
	struct unit_build build; // first
	struct u64_map files;    // by struct source_file
};

/** A unit that describes code or variables of these builds. After link-time optimisation they are many. */
struct contributor {
	struct unit *unit;
	VEC(struct gathering *) gatherings;
};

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

static void add_position(const struct contributor *contributor, const struct source_file *source,
                         struct code_position position)
{
	vec_each(gathering, &contributor->gatherings) {
		struct built_file *file = u64_map_get(&(*gathering)->files, (uintptr_t)source);
		if (file && position.line)
			vec_push(&file->code, position);
	}
}

static void add_rows(const struct contributor *contributor)
{
	struct line_rows rows = unit_rows_in(contributor->unit, (struct address_range){ 1, UINT64_MAX });
	for (size_t at = 0; at + 1 < rows.count; at++) {
		const struct line_row *row = &rows.items[at];
		if (!row->ends_sequence)
			add_position(contributor, unit_file(contributor->unit, row->file),
			             (struct code_position){ row->line, row->column,
			                                     row[1].address == row->address });
	}
}

static struct type_outline outline_of(const struct type *type)
{
	struct type_outline outline = { 0 };
	for (; outline.levels < TYPE_LEVELS; type = type_target(type)) {
		outline.sizes[outline.levels++] = type->size;
		outline.is_floating = type->kind == TYPE_SCALAR && type->is_floating;
		outline.is_unsigned = type->kind == TYPE_SCALAR && type->is_unsigned;
		if (type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY)
			break;
	}
	return outline;
}

static void add_variable(const struct contributor *contributor, const struct die *die)
{
	struct file_line declared = die_declared_at(die);
	vec_each(gathering, &contributor->gatherings) {
		struct built_file *file = u64_map_get(&(*gathering)->files, (uintptr_t)declared.file);
		bool is_function = die->tag == DW_TAG_subprogram;
		if (!file || (!is_function && (*gathering)->build.is_fortran))
			continue;
		struct built_variable *variable =
			vec_push(&file->variables,
		                 (struct built_variable){ .name = die->name.text, .line = declared.line });
		if (!is_function)
			variable->type =
				outline_of(type_at(die->unit->debug, attribute_reference(&die->type)));
	}
}

static void add_call(const struct contributor *contributor, struct file_line call)
{
	add_position(contributor, call.file, (struct code_position){ call.line, call.column, false });
}

static void add_entry(struct unit *unit, const struct die_child *child, void *contributor)
{
	struct die die;
	if (child->tag == DW_TAG_inlined_subroutine && die_read(unit->debug, child->offset, &die))
		add_call(contributor, die_called_at(&die));
	else if ((child->tag == DW_TAG_variable || child->tag == DW_TAG_formal_parameter ||
	          child->tag == DW_TAG_subprogram) &&
	         die_read(unit->debug, child->offset, &die) && die.name.text && !die.is_artificial.number &&
	         !(child->tag == DW_TAG_subprogram && die.is_declaration.number))
		add_variable(contributor, &die); // a copy has no name, and its origin is an entry too
}

static void add_contributor(struct build_list *list, struct unit *unit, struct gathering *gathering)
{
	struct contributor *contributor = u64_map_get(&list->contributors, (uintptr_t)unit);
	if (!contributor)
		u64_map_put(&list->contributors, (uintptr_t)unit, contributor = ph_new(struct contributor));
	contributor->unit = unit;
	vec_each(known, &contributor->gatherings)
		if (*known == gathering)
			return;
	vec_push(&contributor->gatherings, gathering);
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

static struct gathering *gathering_of(struct build_list *list, struct unit *unit)
{
	struct gathering *gathering = u64_map_get(&list->by_unit, (uintptr_t)unit);
	if (!gathering) {
		u64_map_put(&list->by_unit, (uintptr_t)unit, gathering = gathering_new(unit));
		vec_push(&list->builds, &gathering->build);
	}
	return gathering;
}

// -fopenmp changes where every Fortran unit keeps its arrays, so a patch must know those that did not run.
static void add_fortran_units(struct build_list *list, struct debug *debug)
{
	vec_each(unit, &debug->units)
		if (unit_is_fortran(unit) && is_of_file(unit) && !unit->split_name)
			gathering_of(list, unit);
}

struct unit_build *build_list_find(struct build_list *list, const struct function *function, const char *path)
{
	struct unit *unit = source_unit(function_record_of(function), path);
	if (!u64_map_get(&list->by_unit, (uintptr_t)unit))
		add_fortran_units(list, unit->debug);
	struct gathering *gathering = gathering_of(list, unit);
	add_contributor(list, unit, gathering);
	add_contributor(list, function_record_of(function)->unit, gathering);
	return &gathering->build;
}

static int compare_positions(const void *left, const void *right)
{
	const struct code_position *a = left, *b = right;
	return compare_numbers(a->line, b->line) ?: compare_numbers(a->column, b->column) ?: a->is_empty - b->is_empty;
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
	u64_map_each(slot, &list->contributors) {
		struct contributor *contributor = slot->value;
		add_rows(contributor);
		unit_walk(contributor->unit, WALK_EVERYTHING, add_entry, contributor);
	}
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
	free(gathering);
}

static void contributor_destroy(void *subject)
{
	struct contributor *contributor = subject;
	vec_free(&contributor->gatherings);
	free(contributor);
}

void build_list_free(struct build_list *list)
{
	u64_map_free(&list->contributors, contributor_destroy);
	u64_map_free(&list->by_unit, gathering_destroy);
	vec_free(&list->builds);
}
