// opencl-shim/layer/hooks.h: the calls that the shim watches, each as its result, name, parameters and
// arguments. The layer and the preloaded library both expand this list, and both lead to hook_NAME.
#pragma once

#include "opencl-shim/layer/shim.h"

#define SPREAD(...) __VA_ARGS__

typedef void(CL_CALLBACK *build_callback)(cl_program program, void *context);
typedef void(CL_CALLBACK *native_kernel)(void *data);

// clang-format off
#define ORDER_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event
#define ORDER_ARGUMENTS wait_count, waits, event
#define RECTANGLE_PARAMETERS const size_t *origin, const size_t *other_origin, const size_t *region, size_t pitch, \
	size_t slice, size_t other_pitch, size_t other_slice
#define RECTANGLE_ARGUMENTS origin, other_origin, region, pitch, slice, other_pitch, other_slice

// Each also says whether something beside OpenCL may use the object.
#define MEMORY_MAKERS(X) \
	X(cl_mem, clCreateBuffer, (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status), \
	  (context, flags, size, host, status), false) \
	X(cl_mem, clCreateBufferWithProperties, (cl_context context, const cl_mem_properties *properties, \
	  cl_mem_flags flags, size_t size, void *host, cl_int *status), (context, properties, flags, size, host, status), \
	  properties && *properties) \
	X(cl_mem, clCreateSubBuffer, (cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *info, \
	  cl_int *status), (parent, flags, type, info, status), false) \
	X(cl_mem, clCreateImage, (cl_context context, cl_mem_flags flags, const cl_image_format *format, \
	  const cl_image_desc *shape, void *host, cl_int *status), (context, flags, format, shape, host, status), false) \
	X(cl_mem, clCreateImageWithProperties, (cl_context context, const cl_mem_properties *properties, \
	  cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *shape, void *host, cl_int *status), \
	  (context, properties, flags, format, shape, host, status), false) \
	X(cl_mem, clCreateImage2D, (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width, \
	  size_t height, size_t pitch, void *host, cl_int *status), \
	  (context, flags, format, width, height, pitch, host, status), false) \
	X(cl_mem, clCreateImage3D, (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width, \
	  size_t height, size_t depth, size_t pitch, size_t slice, void *host, cl_int *status), \
	  (context, flags, format, width, height, depth, pitch, slice, host, status), false) \
	X(cl_mem, clCreatePipe, (cl_context context, cl_mem_flags flags, cl_uint size, cl_uint count, \
	  const cl_pipe_properties *properties, cl_int *status), (context, flags, size, count, properties, status), false) \
	X(cl_mem, clCreateFromGLBuffer, (cl_context context, cl_mem_flags flags, cl_GLuint name, int *status), \
	  (context, flags, name, status), true)

// Each also lists what it does to memory objects, as struct use of commands.c.
#define TRANSFERS(X) \
	X(cl_int, clEnqueueReadBuffer, (cl_command_queue queue, cl_mem from, cl_bool blocks, size_t offset, size_t size, \
	  void *to, ORDER_PARAMETERS), (queue, from, blocks, offset, size, to, ORDER_ARGUMENTS), \
	  { from, READS, offset, size }) \
	X(cl_int, clEnqueueWriteBuffer, (cl_command_queue queue, cl_mem to, cl_bool blocks, size_t offset, size_t size, \
	  const void *from, ORDER_PARAMETERS), (queue, to, blocks, offset, size, from, ORDER_ARGUMENTS), \
	  { to, OVERWRITES, offset, size }) \
	X(cl_int, clEnqueueCopyBuffer, (cl_command_queue queue, cl_mem from, cl_mem to, size_t source, size_t target, \
	  size_t size, ORDER_PARAMETERS), (queue, from, to, source, target, size, ORDER_ARGUMENTS), \
	  { from, READS, source, size }, { to, OVERWRITES, target, size }) \
	X(cl_int, clEnqueueFillBuffer, (cl_command_queue queue, cl_mem to, const void *pattern, size_t period, \
	  size_t offset, size_t size, ORDER_PARAMETERS), (queue, to, pattern, period, offset, size, ORDER_ARGUMENTS), \
	  { to, OVERWRITES, offset, size }) \
	X(cl_int, clEnqueueReadBufferRect, (cl_command_queue queue, cl_mem from, cl_bool blocks, RECTANGLE_PARAMETERS, \
	  void *to, ORDER_PARAMETERS), (queue, from, blocks, RECTANGLE_ARGUMENTS, to, ORDER_ARGUMENTS), \
	  rectangle(from, READS, origin, region, pitch, slice)) \
	X(cl_int, clEnqueueWriteBufferRect, (cl_command_queue queue, cl_mem to, cl_bool blocks, RECTANGLE_PARAMETERS, \
	  const void *from, ORDER_PARAMETERS), (queue, to, blocks, RECTANGLE_ARGUMENTS, from, ORDER_ARGUMENTS), \
	  rectangle(to, UPDATES, origin, region, pitch, slice)) \
	X(cl_int, clEnqueueCopyBufferRect, (cl_command_queue queue, cl_mem from, cl_mem to, RECTANGLE_PARAMETERS, \
	  ORDER_PARAMETERS), (queue, from, to, RECTANGLE_ARGUMENTS, ORDER_ARGUMENTS), \
	  rectangle(from, READS, origin, region, pitch, slice), \
	  rectangle(to, UPDATES, other_origin, region, other_pitch, other_slice)) \
	X(cl_int, clEnqueueReadImage, (cl_command_queue queue, cl_mem from, cl_bool blocks, const size_t *origin, \
	  const size_t *region, size_t pitch, size_t slice, void *to, ORDER_PARAMETERS), \
	  (queue, from, blocks, origin, region, pitch, slice, to, ORDER_ARGUMENTS), all_of(from, READS)) \
	X(cl_int, clEnqueueWriteImage, (cl_command_queue queue, cl_mem to, cl_bool blocks, const size_t *origin, \
	  const size_t *region, size_t pitch, size_t slice, const void *from, ORDER_PARAMETERS), \
	  (queue, to, blocks, origin, region, pitch, slice, from, ORDER_ARGUMENTS), all_of(to, UPDATES)) \
	X(cl_int, clEnqueueFillImage, (cl_command_queue queue, cl_mem to, const void *colour, const size_t *origin, \
	  const size_t *region, ORDER_PARAMETERS), (queue, to, colour, origin, region, ORDER_ARGUMENTS), \
	  all_of(to, UPDATES)) \
	X(cl_int, clEnqueueCopyImage, (cl_command_queue queue, cl_mem from, cl_mem to, const size_t *source, \
	  const size_t *target, const size_t *region, ORDER_PARAMETERS), \
	  (queue, from, to, source, target, region, ORDER_ARGUMENTS), all_of(from, READS), all_of(to, UPDATES)) \
	X(cl_int, clEnqueueCopyImageToBuffer, (cl_command_queue queue, cl_mem from, cl_mem to, const size_t *source, \
	  const size_t *region, size_t target, ORDER_PARAMETERS), (queue, from, to, source, region, target, \
	  ORDER_ARGUMENTS), all_of(from, READS), { to, UPDATES, target, SIZE_MAX }) \
	X(cl_int, clEnqueueCopyBufferToImage, (cl_command_queue queue, cl_mem from, cl_mem to, size_t source, \
	  const size_t *target, const size_t *region, ORDER_PARAMETERS), (queue, from, to, source, target, region, \
	  ORDER_ARGUMENTS), { from, READS, source, SIZE_MAX }, all_of(to, UPDATES)) \
	X(cl_int, clEnqueueSVMMemcpy, (cl_command_queue queue, cl_bool blocks, void *to, const void *from, size_t size, \
	  ORDER_PARAMETERS), (queue, blocks, to, from, size, ORDER_ARGUMENTS), { 0 }) \
	X(cl_int, clEnqueueSVMMemFill, (cl_command_queue queue, void *to, const void *pattern, size_t period, \
	  size_t size, ORDER_PARAMETERS), (queue, to, pattern, period, size, ORDER_ARGUMENTS), { 0 }) \
	X(cl_int, clEnqueueSVMMap, (cl_command_queue queue, cl_bool blocks, cl_map_flags flags, void *start, \
	  size_t size, ORDER_PARAMETERS), (queue, blocks, flags, start, size, ORDER_ARGUMENTS), { 0 })

#define OTHER_COMMANDS(X) \
	X(void *, clEnqueueMapBuffer, (cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags flags, \
	  size_t offset, size_t size, ORDER_PARAMETERS, cl_int *status_ret), \
	  (queue, memory, blocks, flags, offset, size, ORDER_ARGUMENTS, status_ret)) \
	X(void *, clEnqueueMapImage, (cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags, \
	  const size_t *origin, const size_t *region, size_t *pitch, size_t *slice, ORDER_PARAMETERS, \
	  cl_int *status_ret), (queue, image, blocks, flags, origin, region, pitch, slice, ORDER_ARGUMENTS, status_ret)) \
	X(cl_int, clEnqueueUnmapMemObject, (cl_command_queue queue, cl_mem memory, void *pointer, ORDER_PARAMETERS), \
	  (queue, memory, pointer, ORDER_ARGUMENTS)) \
	X(cl_int, clEnqueueNativeKernel, (cl_command_queue queue, native_kernel function, void *data, size_t size, \
	  cl_uint count, const cl_mem *memories, const void **places, ORDER_PARAMETERS), \
	  (queue, function, data, size, count, memories, places, ORDER_ARGUMENTS)) \
	X(cl_int, clFinish, (cl_command_queue queue), (queue)) \
	X(cl_int, clWaitForEvents, (cl_uint count, const cl_event *events), (count, events)) \
	X(cl_int, clGetEventInfo, (cl_event event, cl_event_info question, size_t room, void *answer, size_t *size), \
	  (event, question, room, answer, size)) \
	X(cl_int, clGetEventProfilingInfo, (cl_event event, cl_profiling_info question, size_t room, void *answer, \
	  size_t *size), (event, question, room, answer, size)) \
	X(cl_int, clRetainEvent, (cl_event event), (event)) \
	X(cl_int, clReleaseEvent, (cl_event event), (event)) \
	X(cl_int, clSetEventCallback, (cl_event event, cl_int status, event_callback notify, void *data), \
	  (event, status, notify, data)) \
	X(cl_event, clCreateUserEvent, (cl_context context, cl_int *status), (context, status)) \
	X(cl_int, clSetUserEventStatus, (cl_event event, cl_int status), (event, status))

#define OTHER_HOOKS(X) \
	X(cl_int, clRetainContext, (cl_context context), (context)) \
	X(cl_int, clReleaseContext, (cl_context context), (context)) \
	X(cl_int, clRetainMemObject, (cl_mem memory), (memory)) \
	X(cl_int, clReleaseMemObject, (cl_mem memory), (memory)) \
	X(void *, clSVMAlloc, (cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment), \
	  (context, flags, size, alignment)) \
	X(void, clSVMFree, (cl_context context, void *start), (context, start)) \
	X(cl_program, clCreateProgramWithSource, (cl_context context, cl_uint count, const char **texts, \
	  const size_t *lengths, cl_int *status), (context, count, texts, lengths, status)) \
	X(cl_program, clCreateProgramWithBinary, (cl_context context, cl_uint count, const cl_device_id *devices, \
	  const size_t *sizes, const unsigned char **binaries, cl_int *statuses, cl_int *status), \
	  (context, count, devices, sizes, binaries, statuses, status)) \
	X(cl_program, clCreateProgramWithIL, (cl_context context, const void *code, size_t size, cl_int *status), \
	  (context, code, size, status)) \
	X(cl_int, clBuildProgram, (cl_program program, cl_uint count, const cl_device_id *devices, const char *options, \
	  build_callback notify, void *data), (program, count, devices, options, notify, data)) \
	X(cl_int, clCompileProgram, (cl_program program, cl_uint count, const cl_device_id *devices, \
	  const char *options, cl_uint header_count, const cl_program *headers, const char **header_names, \
	  build_callback notify, void *data), \
	  (program, count, devices, options, header_count, headers, header_names, notify, data)) \
	X(cl_program, clLinkProgram, (cl_context context, cl_uint count, const cl_device_id *devices, \
	  const char *options, cl_uint part_count, const cl_program *parts, build_callback notify, void *data, \
	  cl_int *status), (context, count, devices, options, part_count, parts, notify, data, status)) \
	X(cl_int, clGetProgramInfo, (cl_program program, cl_program_info question, size_t room, void *answer, \
	  size_t *size), (program, question, room, answer, size)) \
	X(cl_int, clReleaseProgram, (cl_program program), (program)) \
	X(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *status), (program, name, status)) \
	X(cl_int, clCreateKernelsInProgram, (cl_program program, cl_uint room, cl_kernel *kernels, cl_uint *count), \
	  (program, room, kernels, count)) \
	X(cl_kernel, clCloneKernel, (cl_kernel original, cl_int *status), (original, status)) \
	X(cl_int, clReleaseKernel, (cl_kernel kernel), (kernel)) \
	X(cl_int, clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value), \
	  (kernel, index, size, value)) \
	X(cl_int, clSetKernelArgSVMPointer, (cl_kernel kernel, cl_uint index, const void *pointer), \
	  (kernel, index, pointer)) \
	X(cl_int, clEnqueueNDRangeKernel, (cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, \
	  const size_t *offset, const size_t *global, const size_t *local, ORDER_PARAMETERS), \
	  (queue, kernel, dimensions, offset, global, local, ORDER_ARGUMENTS)) \
	X(cl_int, clEnqueueTask, (cl_command_queue queue, cl_kernel kernel, ORDER_PARAMETERS), \
	  (queue, kernel, ORDER_ARGUMENTS)) \
	X(void *, clGetExtensionFunctionAddress, (const char *name), (name)) \
	X(void *, clGetExtensionFunctionAddressForPlatform, (cl_platform_id platform, const char *name), (platform, name))

/** What the shim calls for itself, beside the hooked functions. */
#define QUERIES(X) X(clGetMemObjectInfo) X(clGetKernelInfo) X(clGetKernelWorkGroupInfo) X(clGetDeviceInfo) \
	X(clGetCommandQueueInfo) X(clGetPlatformIDs) X(clGetDeviceIDs) X(clCreateContext) X(clCreateCommandQueue) \
	X(clRetainCommandQueue) X(clReleaseCommandQueue) X(clFlush) X(clEnqueueMarkerWithWaitList)
// clang-format on

#define HOOKS(X) MEMORY_MAKERS(X) TRANSFERS(X) OTHER_COMMANDS(X) OTHER_HOOKS(X)

#define DECLARE_HOOK(type, name, parameters, ...) type hook_##name(driver next, SPREAD parameters);
HOOKS(DECLARE_HOOK)

/** The host has a way to enqueue that the shim does not see. */
void expect_unseen_commands(driver next);

/** Once the layer is at work, the preloaded functions only pass calls on, so that none is seen twice. */
bool layer_is_active(void);
