// Kernels, their arguments and their launches.
#include "opencl-shim/layer/shim.h"

enum { MOST_ARGUMENTS = 65536 };

struct kernel {
	char *name;
	const struct recipe *recipe; // or NULL
	uint64_t globals;
	kernel_arguments arguments;
};

static struct u64_map kernels;

static struct kernel *find(cl_kernel handle)
{
	return u64_map_get(&kernels, (uintptr_t)handle);
}

static kernel_arguments arguments_copy(const kernel_arguments *arguments)
{
	kernel_arguments copies = { 0 };
	vec_each(argument, arguments) {
		struct kernel_argument *copy = vec_push(&copies, *argument);
		copy->value = (byte_buffer){ 0 };
		append_bytes(&copy->value, argument->value.items, argument->value.count);
	}
	return copies;
}

static void arguments_free(kernel_arguments *arguments)
{
	vec_each(argument, arguments)
		vec_free(&argument->value);
	vec_free(arguments);
}

static void remove_kernel(cl_kernel handle)
{
	struct kernel *kernel = u64_map_remove(&kernels, (uintptr_t)handle);
	if (!kernel)
		return;
	arguments_free(&kernel->arguments);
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

/** Here and not at the launch, which may come from a callback that must not wait. */
static void ask_devices(driver next, cl_program program, const struct recipe *recipe)
{
	cl_device_id devices[LAUNCH_MOST_DEVICES];
	size_t size = 0;
	if (next->clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(devices), devices, &size) ==
	    CL_SUCCESS)
		for (size_t at = 0; at < size / sizeof(cl_device_id); at++)
			program_on_device(next, recipe, devices[at]);
}

void kernel_created(driver next, cl_kernel handle, cl_program program)
{
	size_t size = 0;
	next->clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
	char *name = ph_calloc(size + 1, 1);
	next->clGetKernelInfo(handle, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
	shim_lock();
	struct kernel *kernel = add_kernel(handle, name);
	const struct recipe *recipe = kernel->recipe = program_recipe(program, &kernel->globals);
	shim_unlock();
	ask_devices(next, program, recipe);
}

void kernel_cloned(cl_kernel handle, cl_kernel original_handle)
{
	shim_lock();
	const struct kernel *original = find(original_handle);
	if (original) {
		struct kernel *clone = add_kernel(handle, ph_strdup(original->name));
		clone->recipe = original->recipe;
		clone->globals = original->globals;
		clone->arguments = arguments_copy(&original->arguments);
	}
	shim_unlock();
}

void kernel_set_argument(cl_kernel handle, cl_uint index, size_t size, const void *value,
                         bool is_shared_pointer)
{
	shim_lock();
	struct kernel *kernel = find(handle) ?: add_kernel(handle, ph_strdup("(unknown)"));
	while (kernel->arguments.count <= index && index < MOST_ARGUMENTS)
		vec_push(&kernel->arguments, (struct kernel_argument){ 0 });
	if (index < kernel->arguments.count) {
		struct kernel_argument *argument = &kernel->arguments.items[index];
		argument->is_set = true;
		argument->size = size;
		argument->value.count = 0;
		if (is_shared_pointer)
			argument->memory = shared_memory_find(value);
		else if (value)
			append_bytes(&argument->value, value, size);
		argument->is_memory = is_shared_pointer || memory_find(value, size, &argument->memory);
	}
	shim_unlock();
}

/** False if it has no work-items. Drivers take a local size of 0 as none. */
static bool read_shape(const struct enqueue *enqueue, struct launch_shape *ret)
{
	cl_uint dimensions = enqueue->dimensions;
	const size_t *local = enqueue->local;
	*ret = (struct launch_shape){ .dimensions = dimensions };
	bool has_items = enqueue->global && dimensions && dimensions <= DIMENSIONS;
	for (unsigned at = 0; has_items && at < dimensions; at++) {
		has_items = enqueue->global[at];
		local = local && local[at] ? local : NULL;
	}
	for (unsigned at = 0; has_items && at < DIMENSIONS; at++) {
		ret->offset[at] = enqueue->offset && at < dimensions ? enqueue->offset[at] : 0;
		ret->global[at] = at < dimensions ? enqueue->global[at] : 1;
		ret->local[at] = !local ? 0 : at < dimensions ? local[at] : 1;
	}
	return has_items;
}

static void encode_call(struct kernel_call *call, uint64_t globals)
{
	struct launch_request request = { call->program->id, globals, call->name, .shape = call->shape };
	vec_each(argument, &call->arguments)
		vec_push(&request.arguments,
		         (struct request_argument){ .value = { argument->value.items, argument->value.count },
		                                    .is_memory = argument->is_memory,
		                                    .memory = argument->memory });
	request_encode(&request, &call->record);
	vec_free(&request.arguments);
	call->id = blob_id(call->record.items, call->record.count);
	call->kernel_id = call->program->id * 31 + blob_id(call->name, strlen(call->name));
}

bool kernel_call_create(driver next, const struct enqueue *enqueue, struct kernel_call *ret)
{
	*ret = (struct kernel_call){ .handle = enqueue->kernel };
	if (!enqueue->queue || !enqueue->kernel || !read_shape(enqueue, &ret->shape) ||
	    next->clGetCommandQueueInfo(enqueue->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &ret->device,
	                                NULL))
		return false;
	shim_lock();
	const struct kernel *kernel = find(ret->handle) ?: add_kernel(ret->handle, ph_strdup("(unknown)"));
	uint64_t globals = kernel->globals;
	ret->name = ph_strdup(kernel->name);
	ret->recipe = kernel->recipe;
	ret->arguments = arguments_copy(&kernel->arguments);
	shim_unlock();
	ret->program = program_on_device(next, ret->recipe, ret->device);
	shim_lock();
	if (ret->recipe)
		shim_log_once(LOG_PROGRAM, &ret->program->record, ret->program->id);
	shim_unlock();
	encode_call(ret, globals);
	return true;
}

void kernel_call_find_buffers(struct kernel_call *call)
{
	vec_each(argument, &call->arguments)
		if (argument->is_memory && argument->value.count == sizeof(cl_mem))
			argument->view = memory_view_of(*(cl_mem *)argument->value.items);
}

void kernel_call_free(struct kernel_call *call)
{
	arguments_free(&call->arguments);
	vec_free(&call->record);
	free(call->name);
}

cl_int enqueue_as_it_is(driver next, const struct enqueue *enqueue)
{
	if (enqueue->is_task)
		return next->clEnqueueTask(enqueue->queue, enqueue->kernel, enqueue->wait_count,
		                           enqueue->waits, enqueue->event);
	return next->clEnqueueNDRangeKernel(enqueue->queue, enqueue->kernel, enqueue->dimensions,
	                                    enqueue->offset, enqueue->global, enqueue->local,
	                                    enqueue->wait_count, enqueue->waits, enqueue->event);
}
