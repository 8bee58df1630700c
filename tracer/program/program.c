#include "tracer/program/program.h"

#include <errno.h>

#include "tracer/program/loop_map.h"
#include "tracer/program/own_modules.h"

static struct image *add_image(struct program *program, const char *path, uint64_t inode)
{
	struct image *image = ph_new(struct image);
	*image = (struct image){ .program = program, .path = ph_strdup(path), .inode = inode };
	vec_push(&program->images, image);
	return image;
}

static bool mentions(struct module *module, const char *name)
{
	const struct module_slot *slots;
	for (size_t at = 0, count = module_slots(module, &slots); at < count; at++)
		if (slots[at].name && strstr(slots[at].name, name))
			return true;
	return false;
}

struct ph_error *program_image(struct program *program, pid_t tid, const struct mapping *mapping,
                               bool is_executable, struct image **ret)
{
	if (!program->fileless)
		program->fileless = add_image(program, "", 0);
	*ret = program->fileless;
	if (!mapping->inode || mapping->shared)
		return NULL;
	vec_each(known, &program->images)
		if ((*known)->inode == mapping->inode && strcmp((*known)->path, mapping->path) == 0) {
			*ret = *known;
			return NULL;
		}
	struct module *module = NULL;
	struct ph_error *err = open_mapped_module(tid, mapping, is_executable, &module);
	if (err && is_executable)
		return err;
	struct image *image = *ret = add_image(program, mapping->path, mapping->inode);
	image->module = err ? NULL : module;
	image->own = !err && module_is_own(module, mapping->path, is_executable);
	image->is_runtime = !is_executable && path_is_runtime(mapping->path);
	image->has_c_library = is_executable && !module_info(module)->interpreter;
	// A static program has it without a slot.
	image->calls_realloc =
		image->own && (mentions(module, "realloc") || !module_info(module)->interpreter);
	image->is_cxx_library = image->is_runtime && strstr(basename(mapping->path), "c++");
	image->has_containers = image->is_cxx_library || strstr(basename(mapping->path), "libglib-");
	image->unsyncs_streams =
		program->finds_loops && !err && !image->is_runtime && mentions(module, "sync_with_stdio");
	ph_error_free(err);
	return NULL;
}

void program_close(struct program *program)
{
	selection_free(&program->selection);
	vec_each(each, &program->images) {
		struct image *image = *each;
		u64_map_free(&image->points, free);
		u64_map_free(&image->plans, function_plan_destroy);
		u64_map_free(&image->loop_maps, loop_map_destroy);
		u64_map_free(&image->call_effects, free);
		u64_map_free(&image->texts, source_text_destroy);
		u64_map_free(&image->library_entries, NULL);
		vec_free(&image->library_slots);
		if (image->module)
			module_close(image->module);
		free(image->path);
		free(image);
	}
	vec_free(&program->images);
	u64_map_free(&program->members, free);
	u64_map_free(&program->reaches, NULL);
	if (program->decoder)
		decoder_destroy(program->decoder);
}

static struct ph_error *check_function(const struct program *program, const own_modules *modules)
{
	vec_each(module, modules)
		if (module_has_function(*module, program->function))
			return NULL;
	return ph_error_hint(
		ph_error_new("the program's own code has no function named %s", program->function),
		"give its name without parameters; if a library that is loaded later defines it, add "
		"-pending");
}

struct ph_error *program_resolve_names(struct program *program, bool may_stay_unknown)
{
	own_modules modules = { 0 };
	vec_each(image, &program->images)
		if ((*image)->own)
			vec_push(&modules, (*image)->module);
	struct ph_error *err =
		selection_resolve(&program->selection, modules.items, modules.count, may_stay_unknown);
	if (!err && program->function && !may_stay_unknown)
		err = check_function(program, &modules);
	vec_free(&modules);
	return err;
}

struct code_point *code_point_at(struct image *image, ph_addr pc)
{
	struct code_point *point = u64_map_get(&image->points, pc);
	if (!point) {
		point = ph_new(struct code_point);
		*point = (struct code_point){ .image = image, .pc = pc, .id = ++image->program->point_count };
		u64_map_put(&image->points, pc, point);
	}
	return point;
}

static void find_operation(struct code_point *point, const struct inline_frame *frames, size_t count)
{
	bool is_callback = false;
	for (size_t at = 0; at + 1 < count; at++) {
		is_callback |= !frames[at].in_system_header;
		if (!frames[at].in_system_header || frames[at + 1].in_system_header)
			continue;
		const struct library_operation *operation =
			library_operation_named(frames[at].place.function);
		if (point->operation
		            ? operation_overrides(operation)
		            : operation && (!is_callback || operation_includes_callbacks(operation))) {
			point->operation = operation;
			point->operation_place = frames[at + 1].place;
		}
	}
	// A global's destructor runs with no call of the user's on the stack.
	const struct library_operation *own =
		count && !point->operation && frames[count - 1].in_system_header
			? library_operation_named(frames[count - 1].place.function)
			: NULL;
	if (own && own->action == ACTION_DESTROY)
		point->operation = own;
	point->stores_links =
		count && frames[0].in_system_header && function_stores_links(frames[0].place.function);
	// Out of line, this one mostly serves temporary iterators. Inlined, it may lend its name to a
	// cursor's store.
	point->stores_links &=
		count != 1 || !frames[0].place.function || !strstr(frames[0].place.function, "::_M_set_node");
}

static void resolve_from_debug_info(struct code_point *point)
{
	struct inline_frame frames[MAX_INLINE_DEPTH];
	size_t count = module_inline_frames(point->image->module, point->pc, frames, ARRAY_LENGTH(frames));
	const char *wanted = point->image->program->function;
	find_operation(point, frames, count);
	for (size_t at = 0; at < count; at++) {
		const struct source_place *place = &frames[at].place;
		point->in_function |=
			wanted && place->function && source_name_matches(place->function, wanted);
		if (point->is_users)
			continue;
		point->is_users = !frames[at].in_system_header && place->file;
		if (point->is_users)
			point->place = *place;
		else
			point->via = place->function;
	}
	// Merged code has no line of its own, and the nearest may be a header's.
	if (!point->is_users && !point->function->in_system_header && point->function->place.file) {
		point->is_users = true;
		point->place = point->function->place;
		point->via = count > 1 ? frames[count - 2].place.function : NULL;
	}
}

struct code_point *code_point_look_up(struct code_point *point)
{
	struct module *module = point->image->module;
	if (!module)
		return point;
	point->resolved = true;
	point->function = point->image->own ? module_function_at(module, point->pc) : NULL;
	if (point->function) {
		resolve_from_debug_info(point);
	} else {
		const struct symbol *symbol = module_function_symbol_at(module, point->pc);
		point->via =
			symbol ? module_symbol_display_name(module, symbol) : basename(point->image->path);
		point->stores_links = symbol && function_stores_links(point->via);
		point->splices = point->stores_links && strstr(point->via, "::_M_transfer");
	}
	return point;
}

void code_point_note_callee(struct code_point *point, const struct library_operation *operation)
{
	if (code_point_resolve(point)->is_users && !point->via && !operation_overrides(point->operation)) {
		point->operation = operation;
		point->operation_place = point->place;
	}
}
