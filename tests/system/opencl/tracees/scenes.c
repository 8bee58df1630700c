// A host with one scene for each way of using OpenCL. It prints what it computed.
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "host.h"

enum { BYTES = 4096, ITEMS = 16, LOCAL = 4, THREADS = 4, ROUNDS = 50 };

static const char *const copy_source =
	"__kernel void copy(__global const int *in, __global int *out, int shift, int step)\n"
	"{ out[get_global_id(0) + shift + EXTRA] = in[get_global_id(0)] + step; }\n"
	"__kernel void one(__global int *out) { out[3] = 1; }\n";

static void enqueue(cl_kernel kernel)
{
	OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ ITEMS }, &(size_t){ LOCAL }, 0, NULL,
	                          NULL));
}

static void copy(cl_kernel kernel, cl_mem in, cl_mem out, int shift, int step)
{
	set_buffer(kernel, 0, in);
	set_buffer(kernel, 1, out);
	set_int(kernel, 2, shift);
	set_int(kernel, 3, step);
	enqueue(kernel);
}

static cl_kernel copier(void)
{
	return clCreateKernel(build(copy_source, "-D EXTRA=0"), "copy", NULL);
}

int results[ITEMS];

static void copy_and_print(cl_program program)
{
	cl_mem out = buffer(BYTES);
	cl_kernel kernel = clCreateKernel(program, "copy", NULL);
	OK(clReleaseProgram(program));
	copy(kernel, buffer(BYTES), out, 1, 7);
	OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof(results), results, 0, NULL, NULL));
	printf("%d %d\n", results[0], results[ITEMS - 1]);
}

static void plain(void)
{
	copy_and_print(build(copy_source, "-cl-mad-enable -D EXTRA=2"));
}

static void killed(void)
{
	plain();
	fflush(stdout);
	raise(SIGKILL);
}

static void errors(void)
{
	cl_int status;
	cl_kernel kernel = copier();
	printf("%d ", clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ 1 }, NULL, 0, NULL, NULL));
	printf("%d ", clSetKernelArg(kernel, 9, sizeof(status), &status));
	printf("%d ", clEnqueueTask(queue, kernel, 0, NULL, NULL));
	printf("%d ", !clCreateKernel(build(copy_source, "-DEXTRA=0"), "none", &status));
	printf("%d ", status);
	printf("%d ", !clCreateBuffer(context, 0, 0, NULL, &status));
	printf("%d\n", status);
	exit(3);
}

static void tasks(void)
{
	cl_kernel kernels[2];
	OK(clCreateKernelsInProgram(build(copy_source, "-DEXTRA=0"), 2, kernels, NULL));
	set_buffer(kernels[1], 0, buffer(BYTES));
	cl_kernel clone = clCloneKernel(kernels[1], NULL);
	OK(clReleaseKernel(kernels[1]));
	OK(clEnqueueTask(queue, clone, 0, NULL, NULL));
}

static cl_mem part_of(cl_mem whole, size_t origin)
{
	return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
	                         &(cl_buffer_region){ origin, BYTES / 2 }, NULL);
}

static void aliases(void)
{
	static _Alignas(BYTES) int memory[BYTES];
	cl_kernel kernel = copier();
	cl_mem whole = buffer(BYTES), low = part_of(whole, 0), high = part_of(whole, BYTES / 2);
	copy(kernel, whole, whole, 1, 0);
	copy(kernel, low, high, 1, 0);
	copy(kernel, high, whole, BYTES / 2 / sizeof(int) + 1, 0);
	copy(kernel, clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, memory, NULL),
	     clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, memory, NULL), 1, 0);
	int *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
	OK(clSetKernelArgSVMPointer(kernel, 0, shared));
	OK(clSetKernelArgSVMPointer(kernel, 1, shared + 1));
	enqueue(kernel);
}

static void sequence(void)
{
	cl_kernel kernel = copier();
	cl_mem in = buffer(BYTES), out = buffer(BYTES);
	for (int step = 0; step < ROUNDS; step++) {
		copy(kernel, in, out, 0, step);
		copy(kernel, in, out, ITEMS, step);
		copy(kernel, out, in, 0, step);
	}
}

static void *work(void *program)
{
	cl_mem in = buffer(BYTES), out = buffer(BYTES);
	for (int round = 0; round < ROUNDS; round++) {
		cl_kernel kernel = clCreateKernel(program, "copy", NULL);
		copy(kernel, in, out, 0, round);
		OK(clReleaseKernel(kernel));
	}
	return NULL;
}

static void threads(void)
{
	pthread_t workers[THREADS];
	cl_program program = build(copy_source, "-DEXTRA=0");
	for (int at = 0; at < THREADS; at++)
		pthread_create(&workers[at], NULL, work, program);
	for (int at = 0; at < THREADS; at++)
		pthread_join(workers[at], NULL);
}

static cl_program compiled(const char *source, cl_program header)
{
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	OK(clCompileProgram(program, 1, &device, "-DEXTRA=(far()+NEAR)", 1, &header,
	                    &(const char *){ "near.h" }, NULL, NULL));
	return program;
}

static void linked(void)
{
	char source[1024];
	snprintf(source, sizeof(source), "#include \"near.h\"\n%s", copy_source);
	cl_program header = clCreateProgramWithSource(
		context, 1, &(const char *){ "#define NEAR 1\nint far(void);\n" }, NULL, NULL);
	cl_program parts[] = { compiled(source, header), compiled("int far(void) { return 4; }", header) };
	copy_and_print(clLinkProgram(context, 1, &device, NULL, 2, parts, NULL, NULL, NULL));
}

static void cached(void)
{
	static unsigned char bytes[1 << 22];
	unsigned char *binary = bytes;
	size_t size;
	if (access("cached.bin", F_OK) != 0) {
		cl_program program = build(copy_source, "-DEXTRA=2");
		OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL));
		OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary), &binary, NULL));
		FILE *file = fopen("cached.bin", "w");
		fwrite(bytes, 1, size, file);
		fclose(file);
	}
	size = fread(bytes, 1, sizeof(bytes), fopen("cached.bin", "r"));
	cl_program program = clCreateProgramWithBinary(context, 1, &device, &size,
	                                               (const unsigned char **)&binary, NULL, NULL);
	OK(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
	copy_and_print(program);
}

/** The kernel writes at an index that its compiler's macros choose. */
/** Each pair of launches is disjoint. A copy leads from one to the other in the second pair. */
static void copied(void)
{
	cl_kernel kernel = copier();
	for (int copies = 0; copies < 2; copies++) {
		cl_mem out = buffer(BYTES), in = buffer(BYTES);
		copy(kernel, buffer(BYTES), out, 0, 1);
		if (copies)
			OK(clEnqueueCopyBuffer(queue, out, in, 0, 0, BYTES, 0, NULL, NULL));
		copy(kernel, in, buffer(BYTES), 0, 1);
		OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof(results), results, 0, NULL, NULL));
	}
}

static void macros(void)
{
	static const char *const names[] = { "defined __x86_64__",
		                             "defined cl_khr_fp16",
		                             "defined cl_khr_fp64",
		                             "__OPENCL_VERSION__ >= 200",
		                             "__OPENCL_C_VERSION__ >= 200",
		                             "defined __SPIR__",
		                             "defined __IMAGE_SUPPORT__",
		                             "defined __opencl_c_generic_address_space",
		                             "defined __SSE2__",
		                             "__clang_major__ == 14",
		                             "__has_builtin(__builtin_ia32_pause)" };
	char source[2048] = "__kernel void mark(__global char *out) {\n",
	     marks[sizeof(names) / sizeof(*names)];
	for (size_t at = 0; at < sizeof(marks); at++)
		sprintf(source + strlen(source), "#if %s\nout[%zu] = 1;\n#endif\n", names[at], at);
	// Without cl_khr_fp16, only clang's full header declares this.
	sprintf(source + strlen(source), "}\nvoid put(__global half *v) { vstore_half(1.0f, 0, v); }\n");
	cl_kernel kernel = clCreateKernel(build(source, NULL), "mark", NULL);
	cl_mem out = buffer(sizeof(marks));
	set_buffer(kernel, 0, out);
	OK(clEnqueueTask(queue, kernel, 0, NULL, NULL));
	OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof(marks), marks, 0, NULL, NULL));
	for (size_t at = 0; at < sizeof(marks); at++)
		printf(at == 8 ? ".%d" : "%d", marks[at]);
	putchar('\n');
}

static void recorded(void)
{
	clCreateCommandBufferKHR_fn create =
		clGetExtensionFunctionAddressForPlatform(platform, "clCreateCommandBufferKHR");
	clCommandNDRangeKernelKHR_fn record =
		clGetExtensionFunctionAddressForPlatform(platform, "clCommandNDRangeKernelKHR");
	cl_kernel kernel = clCreateKernel(build(copy_source, "-DEXTRA=0"), "one", NULL);
	set_buffer(kernel, 0, buffer(BYTES));
	OK(record(create(1, &queue, NULL, NULL), NULL, NULL, kernel, 1, NULL, &(size_t){ 1 }, NULL, 0, NULL,
	          NULL, NULL));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "plain", plain },     { "killed", killed },     { "errors", errors },
		{ "tasks", tasks },     { "aliases", aliases },   { "sequence", sequence },
		{ "threads", threads }, { "linked", linked },     { "cached", cached },
		{ "macros", macros },   { "recorded", recorded }, { "copied", copied },
	};
	open_device();
	for (size_t at = 0; argc == 2 && at < sizeof(scenes) / sizeof(*scenes); at++)
		if (strcmp(argv[1], scenes[at].name) == 0)
			scenes[at].play();
	return clFinish(queue);
}
