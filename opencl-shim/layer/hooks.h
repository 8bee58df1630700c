// opencl-shim/layer/hooks.h: the calls that the shim watches, each as its result, name, parameters and
// arguments. The layer and the preloaded library both expand this list, and both lead to hook_NAME.
#pragma once

#include "opencl-shim/layer/shim.h"

#define SPREAD(...) __VA_ARGS__

typedef void(CL_CALLBACK *build_callback)(cl_program program, void *context);

// clang-format off
#define MEMORY_MAKERS(X) \
	X(cl_mem, clCreateBuffer, (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status), \
	  (context, flags, size, host, status)) \
	X(cl_mem, clCreateBufferWithProperties, (cl_context context, const cl_mem_properties *properties, \
	  cl_mem_flags flags, size_t size, void *host, cl_int *status), (context, properties, flags, size, host, status)) \
	X(cl_mem, clCreateSubBuffer, (cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *info, \
	  cl_int *status), (parent, flags, type, info, status)) \
	X(cl_mem, clCreateImage, (cl_context context, cl_mem_flags flags, const cl_image_format *format, \
	  const cl_image_desc *shape, void *host, cl_int *status), (context, flags, format, shape, host, status)) \
	X(cl_mem, clCreateImageWithProperties, (cl_context context, const cl_mem_properties *properties, \
	  cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *shape, void *host, cl_int *status), \
	  (context, properties, flags, format, shape, host, status)) \
	X(cl_mem, clCreateImage2D, (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width, \
	  size_t height, size_t pitch, void *host, cl_int *status), \
	  (context, flags, format, width, height, pitch, host, status)) \
	X(cl_mem, clCreateImage3D, (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t width, \
	  size_t height, size_t depth, size_t pitch, size_t slice, void *host, cl_int *status), \
	  (context, flags, format, width, height, depth, pitch, slice, host, status)) \
	X(cl_mem, clCreatePipe, (cl_context context, cl_mem_flags flags, cl_uint size, cl_uint count, \
	  const cl_pipe_properties *properties, cl_int *status), (context, flags, size, count, properties, status)) \
	X(cl_mem, clCreateFromGLBuffer, (cl_context context, cl_mem_flags flags, cl_GLuint name, int *status), \
	  (context, flags, name, status))

#define OTHER_HOOKS(X) \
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
	  const size_t *offset, const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits, \
	  cl_event *event), (queue, kernel, dimensions, offset, global, local, wait_count, waits, event)) \
	X(cl_int, clEnqueueTask, (cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event *waits, \
	  cl_event *event), (queue, kernel, wait_count, waits, event)) \
	X(void *, clGetExtensionFunctionAddressForPlatform, (cl_platform_id platform, const char *name), (platform, name))
// clang-format on

#define HOOKS(X) MEMORY_MAKERS(X) OTHER_HOOKS(X)
/** What the shim calls for its own knowledge. */
#define QUERIES(X) X(clGetMemObjectInfo) X(clGetKernelInfo) X(clGetDeviceInfo) X(clGetCommandQueueInfo)

#define DECLARE_HOOK(type, name, parameters, arguments) type hook_##name(driver next, SPREAD parameters);
HOOKS(DECLARE_HOOK)

/** Once the layer is at work, the preloaded functions only pass calls on, so that none is seen twice. */
bool layer_is_active(void);
