// A host for one device, with a scene for each thing that -split must keep as it is.
#include <pthread.h>
#include <semaphore.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host.h"

enum { ITEMS = 4096, BYTES = ITEMS * sizeof(int), LOCAL = 8, THREADS = 3 };

static const char *const add_source = "__kernel void add(__global uint *v, int n) { v[get_global_id(0)] = "
				      "v[get_global_id(0)] * 3 + n + get_global_id(0); }";

static void print_cells(const unsigned *cells, size_t bytes)
{
	unsigned hash = 0;
	for (size_t at = 0; at < bytes / sizeof(*cells); at++)
		hash = hash * 31 + cells[at];
	printf("%08x\n", hash);
}

static void print_buffer(cl_mem memory)
{
	size_t size;
	OK(clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof(size), &size, NULL));
	unsigned *cells = malloc(size);
	OK(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, size, cells, 0, NULL, NULL));
	print_cells(cells, size);
	free(cells);
}

static cl_int launch(cl_command_queue on, cl_kernel kernel, cl_event after, cl_event *event)
{
	return clEnqueueNDRangeKernel(on, kernel, 1, NULL, &(size_t){ ITEMS }, &(size_t){ LOCAL },
	                              after != NULL, after ? &after : NULL, event);
}

static cl_kernel kernel_on(cl_program program, const char *name, cl_mem memory)
{
	cl_kernel kernel = clCreateKernel(program, name, NULL);
	set_buffer(kernel, 0, memory);
	return kernel;
}

static cl_kernel adder(cl_mem memory)
{
	cl_program program = build(add_source, NULL);
	cl_kernel kernel = kernel_on(program, "add", memory);
	OK(clReleaseProgram(program));
	set_int(kernel, 1, 1);
	return kernel;
}

static void run_and_print(cl_program program, const char *name)
{
	cl_mem memory = buffer(BYTES);
	OK(launch(queue, kernel_on(program, name, memory), NULL, NULL));
	print_buffer(memory);
}

static void geometry(void)
{
	static const struct {
		cl_uint dimensions;
		size_t offset[3], global[3];
	} shapes[] = { { 1, { 5 }, { 64 } },
		       { 1, { 0 }, { 22 } },
		       { 2, { 3, 7 }, { 2, 24 } },
		       { 2, { 3, 7 }, { 24, 2 } },
		       { 3, { 1, 2, 3 }, { 4, 6, 8 } } };
	cl_program program = build(
		"uint mix_in(uint h, uint d) { return ((((h * 7 + get_group_id(d)) * 7 + get_num_groups(d)) "
		"* 7 +\n"
		"  get_global_size(d)) * 7 + get_global_offset(d)) * 7 + get_global_id(d) * "
		"get_local_size(d); }\n"
		"__kernel void ids(__global uint *out, __local uint *shared, __global uint *none) {\n"
		"  shared[get_local_linear_id()] = mix_in(mix_in(mix_in(get_work_dim(), 0), 1), 2) + !none;\n"
		"  barrier(CLK_LOCAL_MEM_FENCE);\n"
		"  out[get_global_linear_id()] = shared[get_local_linear_id() ^ 1] + __LINE__; }\n",
		"-cl-std=CL2.0");
	for (size_t at = 0; at < sizeof(shapes) / sizeof(*shapes); at++) {
		cl_mem out = buffer(BYTES);
		cl_kernel kernel = kernel_on(program, "ids", out);
		OK(clSetKernelArg(kernel, 1, 8 * sizeof(int), NULL));
		set_buffer(kernel, 2, NULL);
		OK(clEnqueueNDRangeKernel(queue, kernel, shapes[at].dimensions, shapes[at].offset,
		                          shapes[at].global, (size_t[]){ 2, 2, 2 }, 0, NULL, NULL));
		print_buffer(out);
	}
}

/** Each slab is narrower than 2^16, and the launch's size or the slab's offset is not. */
static void narrow(void)
{
	enum { CELLS = 1 << 18 };
	cl_program program =
		build("#define ID get_global_id(0)\n"
	              "__kernel void size(__global uint *v) { v[ID] = get_global_size(0) >> 16; }\n"
	              "__kernel void high(__global uint *v) { v[ID] = ID >> 17; }\n",
	              NULL);
	for (int at = 0; at < 2; at++) {
		cl_mem memory = buffer(CELLS * sizeof(int));
		cl_kernel kernel = kernel_on(program, at ? "high" : "size", memory);
		OK(clEnqueueNDRangeKernel(queue, kernel, 1, &(size_t){ at * 150000 }, &(size_t){ 65536 },
		                          &(size_t){ 256 }, 0, NULL, NULL));
		print_buffer(memory);
	}
}

/** One kernel computes with integers, and one with floats. */
static void numbers(void)
{
	cl_program program =
		build("__kernel void whole(__global int *v) { v[get_global_id(0)] = get_group_id(0); }\n"
	              "__kernel void real(__global float *v) { v[get_global_id(0)] += 0.5f; }\n",
	              NULL);
	run_and_print(program, "whole");
	run_and_print(program, "real");
}

static void stencil(void)
{
	cl_kernel kernel = clCreateKernel(
		build("__kernel void relax(__global const uint *from, __global uint *to) {\n"
	              "  int at = get_global_id(1) * 256 + get_global_id(0);\n"
	              "  to[at] = from[at - 1] + from[at + 1] + from[at - 256] + from[at + 256] + at; }",
	              NULL),
		"relax", NULL);
	cl_mem grids[] = { buffer(256 * 256 * sizeof(int)), buffer(256 * 256 * sizeof(int)) };
	for (int step = 0; step < 20; step++) {
		set_buffer(kernel, 0, grids[step % 2]);
		set_buffer(kernel, 1, grids[1 - step % 2]);
		OK(clEnqueueNDRangeKernel(queue, kernel, 2, (size_t[]){ 1, 1 }, (size_t[]){ 254, 254 },
		                          (size_t[]){ 2, 2 }, 0, NULL, NULL));
	}
	print_buffer(*grids);
}

static void in_place(void)
{
	cl_mem memory = buffer(BYTES);
	cl_kernel kernel = adder(memory);
	for (int step = 0; step < 4; step++)
		printf("%d\n", launch(queue, kernel, NULL, NULL));
	printf("%d\n",
	       clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, BYTES, (int[ITEMS]){ 0 }, 0, NULL, NULL));
	fflush(stdout);
	print_buffer(memory);
}

static void print_event(cl_event event)
{
	cl_command_type type;
	cl_command_queue own;
	cl_int status;
	cl_ulong times[4];
	OK(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof(type), &type, NULL));
	OK(clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &own, NULL));
	OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL));
	for (int at = 0; at < 4; at++)
		OK(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + at, sizeof(*times),
		                           &times[at], NULL));
	printf("%x %d %d %d\n", type, own == queue, status,
	       times[0] <= times[1] && times[1] <= times[2] && times[2] < times[3]);
}

static sem_t called;

static void CL_CALLBACK launch_again(cl_event event, cl_int status, void *kernel)
{
	(void)event;
	OK(status ?: launch(queue, kernel, NULL, NULL));
	sem_post(&called);
}

static void events(void)
{
	queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
	cl_mem memory = buffer(BYTES);
	cl_kernel kernel = adder(memory);
	cl_event event;
	OK(launch(queue, kernel, NULL, &event));
	OK(clRetainEvent(event) ?: clReleaseEvent(event) ?: clWaitForEvents(1, &event));
	print_event(event);
	OK(clSetEventCallback(event, CL_COMPLETE, launch_again, kernel));
	sem_wait(&called);
	OK(clFinish(queue));
	// The launch is enqueued first, and runs last with the argument that it had.
	cl_event gate = clCreateUserEvent(context, NULL);
	OK(launch(queue, kernel, gate, &event));
	OK(clSetEventCallback(event, CL_COMPLETE, launch_again, kernel));
	set_int(kernel, 1, 50);
	cl_command_queue other = clCreateCommandQueue(context, device, 0, NULL);
	OK(clEnqueueFillBuffer(other, memory, &(int){ 9 }, sizeof(int), BYTES / 4, BYTES / 2, 0, NULL, NULL));
	OK(clFinish(other));
	cl_int status;
	OK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL));
	printf("%d\n", status > CL_RUNNING);
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	OK(clWaitForEvents(1, &event));
	sem_wait(&called);
	print_event(event);
	print_buffer(memory);
}

/** The second launch waits for an event that fails, and so never runs. */
static void cancelled(void)
{
	cl_mem memory = buffer(BYTES);
	cl_kernel kernel = adder(memory);
	OK(launch(queue, kernel, NULL, NULL) ?: clFinish(queue));
	cl_event gate = clCreateUserEvent(context, NULL), event;
	OK(launch(clCreateCommandQueue(context, device, 0, NULL), kernel, gate, &event));
	OK(clSetUserEventStatus(gate, -1));
	printf("%d\n", clWaitForEvents(1, &event));
	OK(launch(queue, kernel, NULL, NULL));
	print_buffer(memory);
}

static void errors(void)
{
	cl_mem memory = buffer(BYTES);
	cl_kernel kernel = adder(memory), unset = kernel_on(build(add_source, NULL), "add", memory);
	size_t items = ITEMS, odd = 7, huge = 1 << 20;
	int cell = 0;
	OK(launch(queue, kernel, NULL, NULL));
	printf("%d ", launch(queue, unset, NULL, NULL));
	printf("%d ", clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &odd, 0, NULL, NULL));
	printf("%d ",
	       clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ 2 * huge }, &huge, 0, NULL, NULL));
	printf("%d ", clEnqueueNDRangeKernel(queue, kernel, 4, NULL, &items, NULL, 0, NULL, NULL));
	printf("%d ", clEnqueueWriteBuffer(queue, memory, CL_TRUE, BYTES / 2, BYTES, &cell, 0, NULL, NULL));
	printf("%d ", clEnqueueFillBuffer(queue, memory, &cell, 3, 0, BYTES, 0, NULL, NULL));
	cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	printf("%d\n", launch(clCreateCommandQueue(other, device, 0, NULL), kernel, NULL, NULL));
	print_buffer(memory);
}

static void refusals(void)
{
	static const char *const names[] = { "collides", "prints", "overruns" };
	cl_program program =
		build("#define ID get_global_id(0)\n"
	              "__kernel void collides(__global int *v) { atomic_inc(v); }\n"
	              "__kernel void prints(__global int *v) { if (ID == 4000) printf(\"hello\\n\"); }\n"
	              "__kernel void overruns(__global int *v) { if (ID == 4095) v[ID] = v[ID + 1] & 0; }\n"
	              "__kernel void loose(__global int *v) { v[ID] = get_local_size(0) > 0; }\n",
	              NULL);
	for (size_t at = 0; at < sizeof(names) / sizeof(*names); at++)
		run_and_print(program, names[at]);
	cl_kernel loose = kernel_on(program, "loose", buffer(BYTES)), add = adder(NULL);
	OK(clEnqueueNDRangeKernel(queue, loose, 1, NULL, &(size_t){ LOCAL }, NULL, 0, NULL, NULL));
	OK(clSetKernelArgSVMPointer(add, 0, clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0)));
	OK(launch(queue, add, NULL, NULL));
}

static void write_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "w");
	fputs(text, file);
	fclose(file);
}

/** Both programs have one text. Their header differs, and is gone before either runs. */
static void headers(void)
{
	const char *source =
		"#include <outer.h>\n#include \"in/outer.h\"\n"
		"__kernel void put(__global int *v) { v[get_global_id(0) / SHARERS] = value() + __LINE__; }";
	mkdir("in", 0700);
	write_file("in/outer.h", "\xef\xbb\xbf#pragma once\r\n# /* */ include \\\r\n "
	                         "\"../in/inner.h\"\r\nint value(void) { return 7; }");
	write_file("in/inner.h", "#define SHARERS 1\n");
	cl_program first = build(source, "-I in");
	write_file("in/inner.h", "#define SHARERS 16\n");
	cl_program second = build(source, "-I in");
	OK(unlink("in/outer.h") ?: unlink("in/inner.h") ?: rmdir("in"));
	run_and_print(first, "put");
	run_and_print(second, "put");
}

static void linked(void)
{
	const char *sources[] = {
		"size_t place(void);\n__kernel void put(__global int *v) { v[place()] = get_num_groups(0); }",
		"size_t place(void) { return get_group_id(0) * 8 + get_local_id(0); }"
	};
	cl_program parts[2];
	for (int at = 0; at < 2; at++) {
		parts[at] = clCreateProgramWithSource(context, 1, &sources[at], NULL, NULL);
		OK(clCompileProgram(parts[at], 1, &device, NULL, 0, NULL, NULL, NULL, NULL));
	}
	run_and_print(clLinkProgram(context, 1, &device, NULL, 2, parts, NULL, NULL, NULL), "put");
}

static void CL_CALLBACK on_freed(cl_mem memory, void *data)
{
	(void)memory, (void)data;
	sem_post(&called);
}

static void CL_CALLBACK on_context_freed(cl_context freed, void *data)
{
	(void)freed, (void)data;
	sem_post(&called);
}

/** The host reads its own memory with no map, as many do on a CPU, and waits until its objects are freed. */
static void lifetimes(void)
{
	static _Alignas(4096) unsigned cells[ITEMS];
	cl_mem memory = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, cells, NULL);
	cl_kernel kernel = adder(memory);
	for (int round = 0; round < 2; round++) {
		cells[ITEMS - 1]++;
		OK(launch(queue, kernel, NULL, NULL) ?: clFinish(queue));
		print_cells(cells, BYTES);
	}
	OK(clSetMemObjectDestructorCallback(memory, on_freed, NULL));
	OK(clSetContextDestructorCallback(context, on_context_freed, NULL));
	OK(clReleaseKernel(kernel) ?: clReleaseMemObject(memory));
	sem_wait(&called);
	OK(clReleaseCommandQueue(queue) ?: clReleaseContext(context));
	sem_wait(&called);
	exit(0);
}

static void *work(void *memory)
{
	cl_command_queue own = clCreateCommandQueue(context, device, 0, NULL);
	cl_kernel kernel = adder(memory);
	for (int round = 0; round < 40; round++) {
		cl_event gate = round % 8 ? NULL : clCreateUserEvent(context, NULL);
		OK(launch(own, kernel, gate, NULL));
		OK(gate ? clSetUserEventStatus(gate, CL_COMPLETE) : clFinish(own));
	}
	OK(clFinish(own));
	return NULL;
}

static void threads(void)
{
	pthread_t workers[THREADS];
	cl_mem buffers[THREADS];
	for (int at = 0; at < THREADS; at++)
		pthread_create(&workers[at], NULL, work, buffers[at] = buffer(BYTES));
	for (int at = 0; at < THREADS; at++)
		pthread_join(workers[at], NULL);
	for (int at = 0; at < THREADS; at++)
		print_buffer(buffers[at]);
}

/** Nearly all of the work is in the last groups. */
static void uneven(void)
{
	cl_mem memory = buffer(BYTES);
	cl_kernel kernel = kernel_on(
		build("__kernel void spin(__global uint *v) { uint at = get_global_id(0), x = v[at] + at;\n"
	              "  for (int r = 0; r < (at > 3800 ? 8000 : 1); r++) x = x * x + 1;\n"
	              "  v[at] = x; }",
	              NULL),
		"spin", memory);
	for (int round = 0; round < 12; round++)
		OK(launch(queue, kernel, NULL, NULL));
	print_buffer(memory);
}

/** An index from data leaves a sub-buffer for its parent, which the analysis takes not to happen. */
static void trespass(void)
{
	cl_mem parent = buffer(2 * BYTES), out = buffer(BYTES);
	OK(clEnqueueFillBuffer(queue, parent, &(int){ ITEMS + 5 }, sizeof(int), 0, 2 * BYTES, 0, NULL, NULL));
	cl_kernel kernel = kernel_on(build("__kernel void hop(__global int *out, __global const int *in) { "
	                                   "out[get_global_id(0)] += in[in[0]]; }",
	                                   NULL),
	                             "hop", out);
	set_buffer(kernel, 1,
	           clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){ 0, BYTES },
	                             NULL));
	OK(launch(queue, kernel, NULL, NULL) ?: launch(queue, kernel, NULL, NULL));
	print_buffer(out);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "geometry", geometry }, { "cancelled", cancelled }, { "narrow", narrow },
		{ "numbers", numbers },   { "stencil", stencil },     { "events", events },
		{ "errors", errors },     { "refusals", refusals },   { "headers", headers },
		{ "linked", linked },     { "lifetimes", lifetimes }, { "threads", threads },
		{ "uneven", uneven },     { "trespass", trespass },   { "in-place", in_place },
	};
	open_device();
	sem_init(&called, 0, 0);
	for (size_t at = 0; argc == 2 && at < sizeof(scenes) / sizeof(*scenes); at++)
		if (strcmp(argv[1], scenes[at].name) == 0)
			scenes[at].play();
	return clFinish(queue);
}
