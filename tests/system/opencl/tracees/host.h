// What the test hosts share. Any failed call ends the host.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) check(call, #call)

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline void check(cl_int status, const char *call)
{
	if (status == CL_SUCCESS)
		return;
	fprintf(stderr, "%s gave %d\n", call, status);
	exit(1);
}

static inline void open_device(void)
{
	OK(clGetPlatformIDs(1, &platform, NULL));
	OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	queue = clCreateCommandQueue(context, device, 0, NULL);
}

static inline cl_program build(const char *source, const char *options)
{
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	cl_int status = clBuildProgram(program, 1, &device, options, NULL, NULL);
	static char log[1 << 16];
	if (status && !clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof(log), log, NULL))
		fputs(log, stderr);
	OK(status);
	return program;
}

static inline cl_mem buffer(size_t bytes)
{
	void *zeros = calloc(1, bytes);
	cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, zeros, NULL);
	free(zeros);
	return memory;
}

static inline void set_buffer(cl_kernel kernel, cl_uint index, cl_mem memory)
{
	OK(clSetKernelArg(kernel, index, sizeof(cl_mem), &memory));
}

static inline void set_int(cl_kernel kernel, cl_uint index, cl_int value)
{
	OK(clSetKernelArg(kernel, index, sizeof(value), &value));
}
