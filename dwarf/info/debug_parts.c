// dwarf/info/debug_parts.c: DWARF that lies in further files: a .dwo for each unit of a split build, and the
// file that `dwz -m` shares between programs.
#include "dwarf/elf/joined_sections.h"
#include "dwarf/elf/libdwarf_api.h"
#include "dwarf/info/address_lists.h"
#include "dwarf/info/scope.h"

static void close_file(void *file)
{
	elf_file_close(file);
}

/** Frees `path`. NULL if it is no ELF file. */
static struct elf_file *open_part(struct debug *debug, char *path)
{
	struct elf_file *file = arena_new(debug->arena, struct elf_file);
	bool is_open = path && elf_file_open_any(path, file);
	free(path);
	if (is_open)
		arena_defer(debug->arena, close_file, file);
	return is_open ? file : NULL;
}

static char *beside(const char *file, const char *name)
{
	char *folder = *name == '/' ? NULL : realpath(file, NULL);
	char *path = folder ? ph_format("%.*s/%s", (int)(strrchr(folder, '/') - folder), folder, name)
	                    : ph_strdup(name);
	free(folder);
	return path;
}

static void note_missing(struct debug *debug, char *what)
{
	const char *kept = arena_take_text(debug->arena, what);
	debug->missing = debug->missing ?: kept;
	debug->missing_count++;
}

/** What a DWARF 5 file says of its supplement, or the supplement of itself: a name and a checksum. */
static struct bytes read_supplement_note(const struct elf_file *file, const char **name_ret)
{
	struct cursor note = cursor_at(elf_named_bytes(file, ".debug_sup"), 3);
	*name_ret = cursor_string(&note);
	return cursor_block(&note);
}

static bool is_shared_file(const struct elf_file *file, struct bytes identity)
{
	const char *name;
	struct bytes own = read_supplement_note(file, &name);
	own = own.size ? own : elf_build_id(file);
	return own.size && own.size == identity.size && memcmp(own.data, identity.data, own.size) == 0;
}

void debug_open_shared_file(struct debug *debug)
{
	const struct module *module = debug->module;
	struct cursor link = cursor_at(elf_named_bytes(module->debug_file, ".gnu_debugaltlink"), 0);
	const char *name = cursor_string(&link);
	struct bytes identity = *name ? cursor_take(&link, cursor_left(&link))
	                              : read_supplement_note(module->debug_file, &name);
	if (!*name)
		return;
	char *paths[] = { beside(module->debug_path, name), beside(module->debug_path, basename(name)),
		          beside(module->info.path, basename(name)), build_id_path(identity) };
	for (size_t i = 0; i < ARRAY_LENGTH(paths); i++) {
		const struct elf_file *file = open_part(debug, paths[i]);
		if (!debug->shared && file && is_shared_file(file, identity))
			debug->shared = debug_add_source(debug, file, false);
	}
	if (debug->shared)
		return;
	note_missing(debug, ph_format("%s, which dwz made, is missing or from another build", name));
	debug->is_unusable = true; // it holds the names
}

static void adopt_imports(struct unit *unit, const struct unit *importer, int depth)
{
	die_children children = die_list_children(unit->debug, unit->root);
	vec_each(child, &children) {
		struct die import;
		struct unit *partial =
			child->tag == DW_TAG_imported_unit && die_read(unit->debug, child->offset, &import)
				? unit_of_die(unit->debug, attribute_reference(&import.import))
				: NULL;
		if (!partial || !partial->is_partial || partial->importer || depth == MAX_DIE_DEPTH)
			continue;
		partial->importer = importer;
		partial->language = partial->language ?: importer->language;
		partial->folder = *partial->folder ? partial->folder : importer->folder;
		partial->producer = importer->producer;
		adopt_imports(partial, importer, depth + 1);
	}
	vec_free(&children);
}

static void pass_over(struct unit *unit)
{
	unit->functions_depth = unit->statics_depth = unit->definitions_depth = WALK_EVERYTHING;
}

void debug_adopt_partial_units(struct debug *debug)
{
	bool has_partial = false;
	vec_each(unit, &debug->units)
		has_partial |= unit->is_partial;
	vec_each(unit, &debug->units)
		if (has_partial && !unit->is_partial)
			adopt_imports(unit, unit, 0);
	vec_each(unit, &debug->units)
		if (unit->source == debug->shared && !unit->importer) // it is another program's
			pass_over(unit);
}

static void take_from_skeleton(struct unit *unit, const struct unit *skeleton)
{
	uint64_t lists_header_size = unit->offset_size == 8 ? 20 : 12;
	unit->folder = skeleton->folder;
	unit->address_table = skeleton->address_table;
	unit->base_address = skeleton->base_address;
	unit->line_program = skeleton->line_program;
	unit->line_source = skeleton->source;
	unit->location_lists_base = lists_header_size;
	unit->range_lists_base = unit->version >= 5 ? lists_header_size : skeleton->split_ranges_base;
}

/** Adds the file's units, and returns the place of the skeleton's own; or 0, and adds none. */
static size_t read_split_file(struct debug *debug, size_t skeleton, struct elf_file *file)
{
	size_t first = debug->units.count, found = 0;
	if (!file)
		return 0;
	elf_file_join_units(file);
	if (!debug_add_source(debug, file, true))
		return 0;
	for (size_t i = first; i < debug->units.count; i++) {
		struct unit *unit = &debug->units.items[i];
		unit->folder = debug->units.items[skeleton].folder;
		if (unit_describe(unit) == DW_TAG_compile_unit &&
		    unit->split_id == debug->units.items[skeleton].split_id)
			found = i;
	}
	// libdwarf has read its sections by now, and a build may have more units than a process has
	// descriptors.
	elf_file_release_descriptor(file);
	if (found)
		take_from_skeleton(&debug->units.items[found], &debug->units.items[skeleton]);
	else
		debug->units.count = first;
	return found;
}

/** gcc's link-time units refer to those of the sources, and nothing relocates such a reference in a .dwo. */
static bool has_lost_origins(struct unit *unit)
{
	struct die die;
	die_children children = die_list_children(unit->debug, unit->root);
	bool has_lost = children.count && die_read(unit->debug, children.items[0].offset, &die) &&
	                die.origin.kind && !unit_of_die(unit->debug, attribute_reference(&die.origin));
	vec_free(&children);
	return has_lost;
}

size_t debug_open_split_unit(struct debug *debug, size_t skeleton)
{
	const struct module *module = debug->module;
	const char *name = debug->units.items[skeleton].split_name,
		   *folder = debug->units.items[skeleton].folder;
	char *paths[] = { *name == '/' || !*folder ? ph_strdup(name) : ph_format("%s/%s", folder, name),
		          beside(module->info.path, name), beside(module->info.path, basename(name)),
		          beside(module->debug_path, basename(name)) };
	char *expected = ph_strdup(paths[0]);
	size_t found = 0;
	pass_over(&debug->units.items[skeleton]);
	for (size_t i = 0; i < ARRAY_LENGTH(paths); i++)
		if (found)
			free(paths[i]);
		else
			found = read_split_file(debug, skeleton, open_part(debug, paths[i]));
	if (!found)
		note_missing(debug, ph_format("%s is missing or from another build", expected));
	else if (has_lost_origins(&debug->units.items[found]))
		note_missing(debug, ph_format("%s names nothing, since gcc cannot link with both -flto and "
		                              "-gsplit-dwarf",
		                              expected));
	free(expected);
	return found;
}

struct ph_error *module_missing_debug_info(struct module *module)
{
	const struct debug *debug = module->debug;
	const char *path = module->info.path;
	if (elf_file_is_cut(&module->file))
		return elf_cut_error(path);
	if (module->missing_link)
		return ph_error_hint(
			ph_error_new("the debug information of %s is in %s, which is missing or from another "
		                     "build",
		                     path, module->missing_link),
			"put that file beside it or in .debug there, or install its debug package");
	if (module->debug_opened && module->debug_file &&
	    (!debug || !debug->units.count || (debug->is_unusable && !debug->missing && debug->is_damaged)))
		return ph_error_hint(ph_error_new("the debug information of %s cannot be read", path),
		                     "it may be damaged, so build it again; if its sections are compressed "
		                     "with zstd, run objcopy "
		                     "--decompress-debug-sections on it");
	if (!debug || !debug->missing)
		return NULL;
	struct ph_error *err =
		debug->missing_count > 1
			? ph_error_new("%s lacks debug information: %s, and so are %zu more files", path,
	                               debug->missing, debug->missing_count - 1)
			: ph_error_new("%s lacks debug information: %s", path, debug->missing);
	return ph_error_hint(err,
	                     "put what is missing beside it, or build it again; a .dwp package is not read");
}

bool module_has_only_lines(struct module *module)
{
	struct debug *debug = module_debug(module);
	bool has_source = false, has_type = false;
	for (size_t at = 0; debug && !has_type && at < debug->units.count; at++) {
		const struct unit *unit = &debug->units.items[at];
		die_children children = die_list_children(debug, unit->root);
		has_source |= unit_is_c(unit) || unit_is_cxx(unit) || unit_is_fortran(unit);
		vec_each(child, &children)
			has_type |= child->tag == DW_TAG_base_type;
		vec_free(&children);
	}
	return has_source && !has_type;
}
