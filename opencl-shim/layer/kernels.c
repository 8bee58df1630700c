// Kernels, their arguments and their launches.
#include "opencl-shim/layer/shim.h"

enum { MOST_ARGUMENTS = 65536 };

struct argument {
	byte_buffer value;
	bool is_memory;
	struct launch_memory memory;
};

struct kernel {
	char *name;
	const struct recipe *recipe; // or NULL
	uint64_t globals;
	VEC(struct argument) arguments;
	const char *device; // the options with which `program` was logged
	uint64_t program;
};

static struct u64_map kernels;

static struct kernel *find(cl_kernel handle)
{
	return u64_map_get(&kernels, (uintptr_t)handle);
}

static void remove_kernel(cl_kernel handle)
{
	struct kernel *kernel = u64_map_remove(&kernels, (uintptr_t)handle);
	if (!kernel)
		return;
	vec_each(argument, &kernel->arguments)
		vec_free(&argument->value);
	vec_free(&kernel->arguments);
	free(kernel->name);
	free(kernel);
}

/** Takes over `name`. */
static struct kernel *add_kernel(cl_kernel handle, char *name)
{
	remove_kernel(handle);
	struct kernel *kernel = ph_new(struct kernel);
	kernel->name = name;
	u64_map_put(&kernels, (uintptr_t)handle, kernel);
	return kernel;
}

void kernel_forget(cl_kernel kernel)
{
	shim_lock();
	remove_kernel(kernel);
	shim_unlock();
}

void kernel_created(driver next, cl_kernel handle, cl_program program)
{
	size_t size = 0;
	next->clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
	char *name = ph_calloc(size + 1, 1);
	next->clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
	shim_lock();
	struct kernel *kernel = add_kernel(handle, name);
	kernel->recipe = program_recipe(program, &kernel->globals);
	shim_unlock();
}

void kernel_cloned(cl_kernel handle, cl_kernel original_handle)
{
	shim_lock();
	const struct kernel *original = find(original_handle);
	if (original) {
		struct kernel *clone = add_kernel(handle, ph_strdup(original->name));
		clone->recipe = original->recipe;
		clone->globals = original->globals;
		vec_each(argument, &original->arguments) {
			struct argument *copy = vec_push(
				&clone->arguments,
				(struct argument){ .is_memory = argument->is_memory, argument->memory });
			append_bytes(&copy->value, argument->value.items, argument->value.count);
		}
	}
	shim_unlock();
}

void kernel_set_argument(cl_kernel handle, cl_uint index, size_t size, const void *value,
                         bool is_shared_pointer)
{
	shim_lock();
	struct kernel *kernel = find(handle) ?: add_kernel(handle, ph_strdup("(unknown)"));
	while (kernel->arguments.count <= index && index < MOST_ARGUMENTS)
		vec_push(&kernel->arguments, (struct argument){ 0 });
	if (index < kernel->arguments.count) {
		struct argument *argument = &kernel->arguments.items[index];
		argument->value.count = 0;
		if (is_shared_pointer)
			argument->memory = shared_memory_find(value);
		else if (value)
			append_bytes(&argument->value, value, size);
		argument->is_memory = is_shared_pointer || memory_find(value, size, &argument->memory);
	}
	shim_unlock();
}

static void log_program(struct kernel *kernel, const char *device)
{
	if (!kernel->recipe || (kernel->program && kernel->device == device))
		return;
	byte_buffer record = { 0 };
	append_string(&record, device);
	append_bytes(&record, kernel->recipe->units.items, kernel->recipe->units.count);
	kernel->device = device;
	kernel->program = blob_id(record.items, record.count);
	shim_log_once(LOG_PROGRAM, &record, kernel->program);
	vec_free(&record);
}

static void log_launch(const struct kernel *kernel, const struct launch_shape *shape)
{
	struct launch_request request = { kernel->program, kernel->globals, kernel->name, .shape = *shape };
	vec_each(argument, &kernel->arguments)
		vec_push(&request.arguments,
		         (struct request_argument){ .value = { argument->value.items, argument->value.count },
		                                    .is_memory = argument->is_memory,
		                                    .memory = argument->memory });
	byte_buffer record = { 0 };
	request_encode(&request, &record);
	uint64_t id = blob_id(record.items, record.count);
	if (shim_log_once(LOG_LAUNCH, &record, id)) {
		record.count = 0;
		append_number(&record, id);
		shim_log(LOG_REPEAT, &record);
	}
	vec_free(&record);
	vec_free(&request.arguments);
}

/** False if it has no work-items. Drivers take a local size of 0 as none. */
static bool read_shape(cl_uint dimensions, const size_t *offset, const size_t *global, const size_t *local,
                       struct launch_shape *ret)
{
	*ret = (struct launch_shape){ .dimensions = dimensions };
	bool has_items = global && dimensions && dimensions <= DIMENSIONS;
	for (unsigned at = 0; has_items && at < dimensions; at++) {
		has_items = global[at];
		local = local && local[at] ? local : NULL;
	}
	for (unsigned at = 0; has_items && at < DIMENSIONS; at++) {
		ret->offset[at] = offset && at < dimensions ? offset[at] : 0;
		ret->global[at] = at < dimensions ? global[at] : 1;
		ret->local[at] = !local ? 0 : at < dimensions ? local[at] : 1;
	}
	return has_items;
}

void kernel_launched(driver next, cl_command_queue queue, cl_kernel handle, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local)
{
	struct launch_shape shape;
	if (!read_shape(dimensions, offset, global, local, &shape))
		return;
	const char *device = device_options(next, queue);
	shim_lock();
	struct kernel *kernel = find(handle) ?: add_kernel(handle, ph_strdup("(unknown)"));
	log_program(kernel, device);
	log_launch(kernel, &shape);
	shim_unlock();
}
