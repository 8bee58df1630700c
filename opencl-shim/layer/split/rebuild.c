// Builds the host's program again, for another device or with a prelude.
#include "opencl-shim/layer/split/parts.h"
#include "opencl-shim/preprocess/includes.h"

static cl_program create(const struct worker *worker, const struct program_unit *unit, const char *prelude,
                         size_t number, const char **obstacle)
{
	byte_buffer text = { 0 };
	for (const char *at = prelude ?: ""; *at; at++)
		if (*at == '@')
			append_format(&text, "%zu", number);
		else
			vec_push(&text, *at);
	cl_program program = NULL;
	if (includes_expand(unit, &text))
		program = cl->clCreateProgramWithSource(worker->context, 1, (const char **)&text.items,
		                                        &text.count, NULL);
	else
		*obstacle = "its headers are no longer what the host built with";
	vec_free(&text);
	return program;
}

/** Of one unit. The host has had its warnings. */
static cl_int build_or_compile(const struct worker *worker, cl_program program,
                               const struct program_unit *unit)
{
	char *options = ph_format("%s -w", unit->options);
	cl_int status = unit->link_options
	                        ? cl->clCompileProgram(program, 1, &worker->device, options, 0, NULL, NULL,
	                                               NULL, NULL)
	                        : cl->clBuildProgram(program, 1, &worker->device, options, NULL, NULL);
	free(options);
	return status;
}

static cl_program build(const struct worker *worker, const struct recipe *recipe, const char *prelude,
                        const char **obstacle)
{
	struct byte_reader in = blob_reader((struct blob){ recipe->units.items, recipe->units.count });
	VEC(cl_program) parts = { 0 };
	struct program_unit unit = { 0 };
	cl_int status = CL_SUCCESS;
	while (!status && in.at < in.end) {
		unit_decode(&in, &unit);
		cl_program part = create(worker, &unit, prelude, parts.count, obstacle);
		status = part ? build_or_compile(worker, *vec_push(&parts, part), &unit) : CL_INVALID_PROGRAM;
		unit_free(&unit);
	}
	cl_program program = NULL;
	if (!status && unit.link_options)
		program = cl->clLinkProgram(worker->context, 1, &worker->device, unit.link_options,
		                            parts.count, parts.items, NULL, NULL, NULL);
	else if (!status && parts.count)
		program = parts.items[--parts.count];
	vec_each(part, &parts)
		cl->clReleaseProgram(*part);
	vec_free(&parts);
	return program;
}

struct rebuilt *rebuild(struct worker *worker, const struct kernel_call *call, const char *prelude)
{
	uint64_t id = call->program->id * 31 + blob_id(prelude, prelude ? strlen(prelude) : 0);
	struct rebuilt *rebuilt = u64_map_get(&worker->programs, id);
	if (rebuilt)
		return rebuilt;
	u64_map_put(&worker->programs, id, rebuilt = ph_new(struct rebuilt));
	if (program_on_device(cl, call->recipe, worker->device)->macros != call->program->macros) {
		rebuilt->obstacle = "a macro that it tests differs";
		return rebuilt;
	}
	rebuilt->obstacle = "it does not build";
	rebuilt->program = build(worker, call->recipe, prelude, &rebuilt->obstacle);
	return rebuilt;
}

cl_kernel rebuilt_kernel(struct rebuilt *rebuilt, const char *name)
{
	uint64_t id = blob_id(name, strlen(name));
	cl_kernel kernel = u64_map_get(&rebuilt->kernels, id);
	if (!kernel && rebuilt->program && (kernel = cl->clCreateKernel(rebuilt->program, name, NULL)))
		u64_map_put(&rebuilt->kernels, id, kernel);
	return kernel;
}

void rebuilt_destroy(void *value)
{
	struct rebuilt *rebuilt = value;
	u64_map_each(slot, &rebuilt->kernels)
		cl->clReleaseKernel(slot->value);
	u64_map_free(&rebuilt->kernels, NULL);
	if (rebuilt->program)
		cl->clReleaseProgram(rebuilt->program);
	free(rebuilt);
}
