#include "tracer/playback/named_loops.h"

#include "core/text.h"

struct search {
	struct address_space *space;
	const struct placed_image *placed;
	struct fragment_loops *loops;
	char *file;
	unsigned long line;
	const char *unit, *found_file; // the first is the latest that was looked at
	bool unit_has_file, is_known_file;
	const char *other_file; // that fits as well
	uint32_t before, after; // the nearest lines that have loops, or 0
};

bool names_loop(const char *name)
{
	const char *colon = strrchr(name, ':');
	return colon && colon > name && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")];
}

static bool fits(const struct search *search, const char *path)
{
	return path && (ends_with_path(path, search->file) || ends_with_path(search->file, path));
}

static void visit_source(void *context, const char *path)
{
	struct search *search = context;
	search->unit_has_file |= fits(search, path) || (strstr(search->file, "../") &&
	                                                ends_with_path(path, strrchr(search->file, '/') + 1));
}

static void consider(struct search *search, const struct machine_loop *loop)
{
	const struct loop_record *record = &loop->source->record;
	uint32_t line = record->place.line;
	if (!fits(search, record->place.file) && !fits(search, record->path))
		return;
	if (line < search->line)
		search->before = ph_max(search->before, line);
	if (line > search->line)
		search->after = search->after ? ph_min(search->after, line) : line;
	// Of several on one line, the outermost is meant.
	if (line != search->line ||
	    (loop->parent && u64_map_get(&search->loops->named, (uintptr_t)loop->parent)))
		return;
	if (search->found_file && strcmp(search->found_file, record->place.file) != 0 &&
	    !strchr(search->file, '/'))
		search->other_file = record->place.file;
	search->found_file = search->found_file ?: record->place.file;
	u64_map_put(&search->loops->named, (uintptr_t)loop, search->loops);
}

static bool visit_function(void *context, const struct function *function)
{
	struct search *search = context;
	struct code_mapping code;
	if (function_unit(function).name != search->unit) {
		search->unit = function_unit(function).name;
		search->unit_has_file = false;
		function_each_source(function, visit_source, search);
		search->is_known_file |= search->unit_has_file;
	}
	if (!search->unit_has_file ||
	    !address_space_code_at(search->space, search->placed->bias + function->entry, false, &code))
		return true;
	const struct loop_map *map = loop_map_of(search->space, &code, function);
	for (size_t at = 0; map && at < map->routine.loops.count; at++)
		if (map->machines[at].source && map->machines[at].source->record.place.file)
			consider(search, &map->machines[at]);
	return true;
}

static struct ph_error *explain(const struct search *search, const char *name)
{
	if (search->other_file)
		return ph_error_hint(ph_error_new("both %s and %s have a loop on line %lu",
		                                  search->found_file, search->other_file, search->line),
		                     "give more of the file's name");
	if (search->found_file)
		return NULL;
	if (!search->is_known_file)
		return ph_error_hint(
			ph_error_new("there is no source file named %s", search->file),
			"it must be built with -g, in the program or a library that it starts with");
	struct ph_error *err = ph_error_new("no loop of the compiled program begins at %s", name);
	if (search->before && search->after)
		return ph_error_hint(err, "the nearest are on lines %u and %u", search->before,
		                     search->after);
	return search->before || search->after
	               ? ph_error_hint(err, "the nearest is on line %u", search->before ?: search->after)
	               : err;
}

struct ph_error *named_loop_find(struct address_space *space, const char *name, struct fragment_loops *loops)
{
	const char *colon = strrchr(name, ':'), *file = starts_with(name, "./") ? name + 2 : name;
	struct search search = { .space = space,
		                 .loops = loops,
		                 .file = ph_format("%.*s", (int)(colon - file), file),
		                 .line = strtoul(colon + 1, NULL, 10) };
	vec_each(placed, &space->images) {
		search.placed = placed;
		if (placed->image->own)
			module_each_function(placed->image->module, visit_function, &search);
	}
	struct ph_error *err = explain(&search, name);
	free(search.file);
	return err;
}
