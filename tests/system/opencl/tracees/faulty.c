// An OpenCL layer under which the second device fails at its launch number FAULTY_LAUNCH. With FAULT=refuses
// it does not take the launch, with `aborts` it reports an error after writing, and with `dies` it then also
// gives no data back.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static cl_icd_dispatch below, own;
static _Atomic int launches;
static _Atomic(cl_event) doomed;

static bool is_fault(const char *name)
{
	return strcmp(getenv("FAULT") ?: "", name) == 0;
}

static int faulty_launch(void)
{
	return atoi(getenv("FAULTY_LAUNCH") ?: "0");
}

static bool is_of_second_device(cl_command_queue queue)
{
	cl_platform_id platform;
	cl_device_id first, device;
	below.clGetPlatformIDs(1, &platform, NULL);
	below.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &first, NULL);
	below.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
	return device != first;
}

static cl_int enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                      const size_t *global, const size_t *local, cl_uint count, const cl_event *waits,
                      cl_event *event)
{
	// The shim's own small kernels, which ask for the device's macros, have no event.
	bool fails = event && is_of_second_device(queue) && ++launches == faulty_launch();
	if (fails && is_fault("refuses"))
		return CL_OUT_OF_RESOURCES;
	cl_int status = below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count,
	                                             waits, event);
	if (fails)
		doomed = *event;
	return status;
}

static cl_int wait_for(cl_uint count, const cl_event *events)
{
	cl_int status = below.clWaitForEvents(count, events);
	if (*events != doomed)
		return status;
	doomed = NULL;
	return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

static cl_int finish(cl_command_queue queue)
{
	cl_int status = below.clFinish(queue);
	return is_fault("dies") && launches >= faulty_launch() && is_of_second_device(queue)
	               ? CL_OUT_OF_RESOURCES
	               : status;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cl_int clGetLayerInfo(cl_layer_info question, size_t room, void *answer, size_t *size_ret)
{
	if (question != CL_LAYER_API_VERSION || room < sizeof(cl_layer_api_version) || size_ret)
		return CL_INVALID_VALUE;
	*(cl_layer_api_version *)answer = CL_LAYER_API_VERSION_100;
	return CL_SUCCESS;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_ret,
                   const cl_icd_dispatch **ret)
{
	*count_ret = count < sizeof(own) / sizeof(void *) ? count : sizeof(own) / sizeof(void *);
	memcpy(&below, target, *count_ret * sizeof(void *));
	own = below;
	own.clEnqueueNDRangeKernel = enqueue;
	own.clWaitForEvents = wait_for;
	own.clFinish = finish;
	*ret = &own;
	return CL_SUCCESS;
}
