// Follows programs from their source through building, compiling, linking and binaries.
#include <unistd.h>

#include "opencl-shim/layer/shim.h"
#include "opencl-shim/preprocess/includes.h"

struct program {
	bool has_source;
	byte_buffer source;
	const struct recipe *recipe; // or NULL
	uint64_t globals;
};

static struct u64_map programs, recipes;

/** Takes over `units`. */
static const struct recipe *recipe_of(byte_buffer *units)
{
	uint64_t id = blob_id(units->items, units->count);
	struct recipe *recipe = u64_map_get(&recipes, id);
	if (recipe)
		vec_free(units);
	else
		u64_map_put(&recipes, id,
		            recipe = ph_memdup(&(struct recipe){ id, *units }, sizeof(*recipe)));
	return recipe;
}

static struct program *find(cl_program handle)
{
	return u64_map_get(&programs, (uintptr_t)handle);
}

static void remove_program(cl_program handle)
{
	struct program *program = u64_map_remove(&programs, (uintptr_t)handle);
	if (program)
		vec_free(&program->source);
	free(program);
}

/** A handle may be one that an earlier program had. */
static struct program *add_program(cl_program handle)
{
	remove_program(handle);
	struct program *program = ph_new(struct program);
	program->globals = shim_new_allocation();
	u64_map_put(&programs, (uintptr_t)handle, program);
	return program;
}

void program_forget(cl_program program)
{
	shim_lock();
	remove_program(program);
	shim_unlock();
}

void program_created(cl_program handle, cl_uint count, const char **texts, const size_t *lengths)
{
	shim_lock();
	struct program *program = add_program(handle);
	program->has_source = true;
	// Hosts often count the final NUL, or the whole of a larger buffer.
	for (cl_uint at = 0; at < count; at++)
		append_bytes(&program->source, texts[at],
		             lengths && lengths[at] ? strnlen(texts[at], lengths[at]) : strlen(texts[at]));
	shim_unlock();
}

void program_created_from_binary(cl_program handle, cl_uint count, const size_t *sizes,
                                 const unsigned char **binaries)
{
	shim_lock();
	struct program *program = add_program(handle);
	for (cl_uint at = 0; at < count; at++) {
		byte_buffer units = { 0 };
		const struct recipe *recipe = binary_recall((struct blob){ binaries[at], sizes[at] }, &units)
		                                      ? recipe_of(&units)
		                                      : NULL;
		if (!recipe)
			vec_free(&units);
		program->recipe = !at || recipe == program->recipe ? recipe : NULL;
	}
	shim_unlock();
}

static struct blob source_of(const struct program *program)
{
	return (struct blob){ program->source.items, program->source.count };
}

const struct recipe *program_will_build(cl_program handle, const char *options, cl_uint header_count,
                                        const cl_program *headers, const char **header_names)
{
	shim_lock();
	struct program *program = find(handle);
	const struct recipe *old = program ? program->recipe : NULL;
	if (program && program->has_source) {
		char *directory = getcwd(NULL, 0);
		struct program_unit unit = { source_of(program), .options = options, .directory = directory };
		for (cl_uint at = 0; headers && header_names && at < header_count; at++)
			if (find(headers[at]))
				vec_push(&unit.headers, (struct unit_header){ header_names[at],
				                                              source_of(find(headers[at])) });
		byte_buffer units = { 0 };
		includes_encode_unit(&unit, &units);
		program->recipe = recipe_of(&units);
		vec_free(&unit.headers);
		free(directory);
	}
	shim_unlock();
	return old;
}

void program_set_recipe(cl_program handle, const struct recipe *recipe)
{
	shim_lock();
	(find(handle) ?: add_program(handle))->recipe = recipe;
	shim_unlock();
}

const struct recipe *program_recipe(cl_program handle, uint64_t *globals_ret)
{
	const struct program *program = find(handle);
	*globals_ret = program ? program->globals : 0;
	return program ? program->recipe : NULL;
}

static void append_linked(const struct recipe *part, const char *options, byte_buffer *units)
{
	for (struct byte_reader in = blob_reader((struct blob){ part->units.items, part->units.count });
	     in.at < in.end;) {
		struct program_unit unit;
		unit_decode(&in, &unit);
		unit.link_options = options ?: "";
		unit_encode(&unit, units);
		unit_free(&unit);
	}
}

const struct recipe *recipe_of_linked(cl_uint count, const cl_program *parts, const char *options)
{
	shim_lock();
	byte_buffer units = { 0 };
	bool is_known = parts && count;
	for (cl_uint at = 0; is_known && at < count; at++) {
		const struct program *part = find(parts[at]);
		if ((is_known = part && part->recipe))
			append_linked(part->recipe, options, &units);
	}
	const struct recipe *recipe = is_known ? recipe_of(&units) : NULL;
	if (!recipe)
		vec_free(&units);
	shim_unlock();
	return recipe;
}

void program_gave_binaries(driver next, cl_program handle, unsigned char *const *binaries, size_t count)
{
	size_t *sizes = ph_calloc(count, sizeof(*sizes));
	bool has_sizes = next->clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, count * sizeof(*sizes),
	                                        sizes, NULL) == CL_SUCCESS;
	shim_lock();
	const struct program *program = find(handle);
	for (size_t at = 0; has_sizes && program && program->recipe && at < count; at++)
		if (sizes[at] && binaries[at])
			binary_remember((struct blob){ binaries[at], sizes[at] }, &program->recipe->units);
	shim_unlock();
	free(sizes);
}
