// Each hook makes the host's own call, and returns its result untouched.
#include "opencl-shim/layer/hooks.h"

#include "opencl-shim/layer/split/split.h"

#define DEFINE_MEMORY_MAKER(type, name, parameters, arguments, is_foreign)                                   \
	type hook_##name(driver next, SPREAD parameters)                                                     \
	{                                                                                                    \
		cl_mem memory = next->name(SPREAD arguments);                                                \
		if (memory)                                                                                  \
			memory_created(next, memory, is_foreign);                                            \
		return memory;                                                                               \
	}
MEMORY_MAKERS(DEFINE_MEMORY_MAKER)

cl_int hook_clRetainMemObject(driver next, cl_mem memory)
{
	memory_retained(memory);
	return next->clRetainMemObject(memory);
}

// An object is forgotten before its last release, since another thread may be given its handle right after.
cl_int hook_clReleaseMemObject(driver next, cl_mem memory)
{
	cl_mem root = memory_released(memory);
	if (root)
		gate_drop_buffer(root);
	return next->clReleaseMemObject(memory);
}

cl_int hook_clRetainContext(driver next, cl_context context)
{
	gate_context_retained(context);
	return next->clRetainContext(context);
}

cl_int hook_clReleaseContext(driver next, cl_context context)
{
	gate_context_released(context);
	return next->clReleaseContext(context);
}

// One that the driver still holds stays in the tables until its handle is used again.
cl_int hook_clReleaseProgram(driver next, cl_program program)
{
	cl_uint count = 0;
	if (program &&
	    !next->clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT, sizeof(count), &count, NULL) &&
	    count == 1)
		program_forget(program);
	return next->clReleaseProgram(program);
}

cl_int hook_clReleaseKernel(driver next, cl_kernel kernel)
{
	cl_uint count = 0;
	if (kernel &&
	    !next->clGetKernelInfo(kernel, CL_KERNEL_REFERENCE_COUNT, sizeof(count), &count, NULL) &&
	    count == 1)
		kernel_forget(kernel);
	return next->clReleaseKernel(kernel);
}

void *hook_clSVMAlloc(driver next, cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
	void *start = next->clSVMAlloc(context, flags, size, alignment);
	if (start)
		shared_memory_created(start, size);
	// A running kernel may then wait for the host.
	if (start && flags & CL_MEM_SVM_ATOMICS)
		expect_unseen_commands(next);
	return start;
}

void hook_clSVMFree(driver next, cl_context context, void *start)
{
	shared_memory_forget(start);
	next->clSVMFree(context, start);
}

cl_program hook_clCreateProgramWithSource(driver next, cl_context context, cl_uint count, const char **texts,
                                          const size_t *lengths, cl_int *status)
{
	cl_program program = next->clCreateProgramWithSource(context, count, texts, lengths, status);
	if (program)
		program_created(program, count, texts, lengths);
	return program;
}

cl_program hook_clCreateProgramWithBinary(driver next, cl_context context, cl_uint count,
                                          const cl_device_id *devices, const size_t *sizes,
                                          const unsigned char **binaries, cl_int *statuses, cl_int *status)
{
	cl_program program =
		next->clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, status);
	if (program)
		program_created_from_binary(program, count, sizes, binaries);
	return program;
}

cl_program hook_clCreateProgramWithIL(driver next, cl_context context, const void *code, size_t size,
                                      cl_int *status)
{
	cl_program program = next->clCreateProgramWithIL(context, code, size, status);
	if (program)
		program_forget(program);
	return program;
}

cl_int hook_clBuildProgram(driver next, cl_program program, cl_uint count, const cl_device_id *devices,
                           const char *options, build_callback notify, void *data)
{
	const struct recipe *old = program_will_build(program, options, 0, NULL, NULL);
	cl_int status = next->clBuildProgram(program, count, devices, options, notify, data);
	if (status != CL_SUCCESS)
		program_set_recipe(program, old);
	return status;
}

cl_int hook_clCompileProgram(driver next, cl_program program, cl_uint count, const cl_device_id *devices,
                             const char *options, cl_uint header_count, const cl_program *headers,
                             const char **header_names, build_callback notify, void *data)
{
	const struct recipe *old = program_will_build(program, options, header_count, headers, header_names);
	cl_int status = next->clCompileProgram(program, count, devices, options, header_count, headers,
	                                       header_names, notify, data);
	if (status != CL_SUCCESS)
		program_set_recipe(program, old);
	return status;
}

struct link {
	const struct recipe *recipe;
	build_callback notify;
	void *data;
};

/** The host's callback may get the program before clLinkProgram returns. */
static void CL_CALLBACK on_linked(cl_program program, void *context)
{
	struct link link = *(struct link *)context;
	free(context);
	program_set_recipe(program, link.recipe);
	link.notify(program, link.data);
}

cl_program hook_clLinkProgram(driver next, cl_context context, cl_uint count, const cl_device_id *devices,
                              const char *options, cl_uint part_count, const cl_program *parts,
                              build_callback notify, void *data, cl_int *status)
{
	struct link link = { recipe_of_linked(part_count, parts, options), notify, data };
	cl_program program = next->clLinkProgram(context, count, devices, options, part_count, parts,
	                                         notify ? on_linked : NULL,
	                                         notify ? ph_memdup(&link, sizeof(link)) : data, status);
	if (program)
		program_set_recipe(program, link.recipe);
	return program;
}

cl_int hook_clGetProgramInfo(driver next, cl_program program, cl_program_info question, size_t room,
                             void *answer, size_t *size)
{
	cl_int status = next->clGetProgramInfo(program, question, room, answer, size);
	if (status == CL_SUCCESS && question == CL_PROGRAM_BINARIES && answer)
		program_gave_binaries(next, program, answer, room / sizeof(unsigned char *));
	return status;
}

cl_kernel hook_clCreateKernel(driver next, cl_program program, const char *name, cl_int *status)
{
	cl_kernel kernel = next->clCreateKernel(program, name, status);
	if (kernel)
		kernel_created(next, kernel, program);
	return kernel;
}

cl_int hook_clCreateKernelsInProgram(driver next, cl_program program, cl_uint room, cl_kernel *kernels,
                                     cl_uint *count)
{
	cl_uint own_count = 0;
	count = count ?: &own_count;
	cl_int status = next->clCreateKernelsInProgram(program, room, kernels, count);
	for (cl_uint at = 0; status == CL_SUCCESS && kernels && at < ph_min(*count, room); at++)
		kernel_created(next, kernels[at], program);
	return status;
}

cl_kernel hook_clCloneKernel(driver next, cl_kernel original, cl_int *status)
{
	cl_kernel clone = next->clCloneKernel(original, status);
	if (clone)
		kernel_cloned(clone, original);
	return clone;
}

cl_int hook_clSetKernelArg(driver next, cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
	cl_int status = next->clSetKernelArg(kernel, index, size, value);
	if (status == CL_SUCCESS)
		kernel_set_argument(kernel, index, size, value, false);
	return status;
}

cl_int hook_clSetKernelArgSVMPointer(driver next, cl_kernel kernel, cl_uint index, const void *pointer)
{
	cl_int status = next->clSetKernelArgSVMPointer(kernel, index, pointer);
	if (status == CL_SUCCESS)
		kernel_set_argument(kernel, index, 0, pointer, true);
	return status;
}

static cl_int launch(driver next, const struct enqueue *enqueue)
{
	struct kernel_call call;
	if (!kernel_call_create(next, enqueue, &call))
		return enqueue_as_it_is(next, enqueue);
	if (split_is_on())
		return split_enqueue(next, &call, enqueue);
	cl_int status = enqueue_as_it_is(next, enqueue);
	if (status == CL_SUCCESS)
		kernel_call_log(&call);
	kernel_call_free(&call);
	return status;
}

cl_int hook_clEnqueueNDRangeKernel(driver next, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                   const size_t *offset, const size_t *global, const size_t *local,
                                   ORDER_PARAMETERS)
{
	return launch(next, &(struct enqueue){ queue, kernel, dimensions, offset, global, local,
	                                       ORDER_ARGUMENTS, false });
}

cl_int hook_clEnqueueTask(driver next, cl_command_queue queue, cl_kernel kernel, ORDER_PARAMETERS)
{
	const size_t one = 1;
	return launch(next, &(struct enqueue){ queue, kernel, 1, NULL, &one, &one, ORDER_ARGUMENTS, true });
}
