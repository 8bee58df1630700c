// Opens the OpenCL library with dlopen, as OpenCV and hashcat do.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#define CALL(name) ((typeof(&(name)))dlsym(library, #name))

int main(void)
{
	void *library = dlopen("libOpenCL.so.1", RTLD_NOW);
	const char *source = "__kernel void fill(__global int *out) { out[get_global_id(0)] = 1; }";
	cl_platform_id platform;
	cl_device_id device;
	if (!library || CALL(clGetPlatformIDs)(1, &platform, NULL) ||
	    CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
		return 1;
	cl_context context = CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
	cl_command_queue queue = CALL(clCreateCommandQueue)(context, device, 0, NULL);
	cl_program program = CALL(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
	CALL(clBuildProgram)(program, 1, &device, NULL, NULL, NULL);
	cl_kernel kernel = CALL(clCreateKernel)(program, "fill", NULL);
	cl_mem out = CALL(clCreateBuffer)(context, 0, 64, NULL, NULL);
	CALL(clSetKernelArg)(kernel, 0, sizeof(cl_mem), &out);
	return CALL(clEnqueueNDRangeKernel)(queue, kernel, 1, NULL, &(size_t){ 8 }, NULL, 0, NULL, NULL) ||
	       CALL(clFinish)(queue);
}
