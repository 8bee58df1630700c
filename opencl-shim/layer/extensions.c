// The functions that a host looks up by name. Of their commands, only launches in command buffers are seen.
#include "core/text.h"
#include "opencl-shim/layer/hooks.h"
#include "opencl-shim/layer/split/split.h"

// Of cl_khr_command_buffer, whose types differ between its versions while its layout does not.
typedef void *(CL_API_CALL *create_function)(cl_uint count, const cl_command_queue *queues,
                                             const void *properties, cl_int *status);
typedef cl_int(CL_API_CALL *record_function)(void *buffer, cl_command_queue queue, const void *properties,
                                             cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                                             const size_t *global, const size_t *local, cl_uint wait_count,
                                             const void *waits, void *point, void *handle);

// Only one platform's functions can be followed.
static driver recorder;
static void *driver_create, *driver_record;
static struct u64_map first_queues; // by command buffer; PoCL 3.1 answers wrongly when asked

static void *CL_API_CALL create_buffer(cl_uint count, const cl_command_queue *queues, const void *properties,
                                       cl_int *status)
{
	void *buffer = ((create_function)driver_create)(count, queues, properties, status);
	shim_lock();
	if (buffer)
		u64_map_put(&first_queues, (uintptr_t)buffer, *queues);
	shim_unlock();
	return buffer;
}

static cl_int CL_API_CALL record_launch(void *buffer, cl_command_queue queue, const void *properties,
                                        cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                                        const size_t *global, const size_t *local, cl_uint wait_count,
                                        const void *waits, void *point, void *handle)
{
	cl_int status =
		((record_function)driver_record)(buffer, queue, properties, kernel, dimensions, offset,
	                                         global, local, wait_count, waits, point, handle);
	shim_lock();
	struct enqueue enqueue = { queue ?: u64_map_get(&first_queues, (uintptr_t)buffer),
		                   kernel,
		                   dimensions,
		                   offset,
		                   global,
		                   .local = local };
	shim_unlock();
	struct kernel_call call;
	if (status || !kernel_call_create(recorder, &enqueue, &call))
		return status;
	kernel_call_log(&call);
	if (split_is_on())
		launch_log_run(call.id, &(struct launch_run){ 1, .reason = "it is in a command buffer" });
	kernel_call_free(&call);
	return status;
}

static void *follow(driver next, void *function, void **followed, void *hook)
{
	shim_lock();
	recorder = next;
	bool is_followed = (*followed = *followed ?: function) == function;
	shim_unlock();
	return is_followed ? hook : function;
}

static void *intercept(driver next, const char *name, void *function)
{
	if (!function)
		return NULL;
	if (starts_with(name, "clEnqueue") || starts_with(name, "clCommand"))
		expect_unseen_commands(next);
	if (strcmp(name, "clCreateCommandBufferKHR") == 0)
		return follow(next, function, &driver_create, create_buffer);
	if (strcmp(name, "clCommandNDRangeKernelKHR") == 0)
		return follow(next, function, &driver_record, record_launch);
	return function;
}

void *hook_clGetExtensionFunctionAddress(driver next, const char *name)
{
	return intercept(next, name, next->clGetExtensionFunctionAddress(name));
}

void *hook_clGetExtensionFunctionAddressForPlatform(driver next, cl_platform_id platform, const char *name)
{
	return intercept(next, name, next->clGetExtensionFunctionAddressForPlatform(platform, name));
}
