// mixture SEED STEPS: a random sequence of launches, transfers, maps and events over a few buffers of each
// kind. It prints a hash of all that it reads, which must not depend on where the launches run.
#include <stdint.h>

#include "host.h"

enum {
	SIDE = 64,
	CELLS = SIDE * SIDE,
	BYTES = CELLS * sizeof(int),
	ROOTS = 5,
	BUFFERS = ROOTS + 2,
	KERNELS = 6
};

static const char *const source =
	"#define KERNEL(name) __kernel void name(__global const uint *in, __global uint *out, uint step)\n"
	"#define X get_global_id(0)\n"
	"#define Y (get_group_id(1) * get_local_size(1) + get_local_id(1))\n"
	"KERNEL(stencil) { if (X && Y && X < 63 && Y < get_global_size(1) - 1)\n"
	"  out[Y * 64 + X] = in[Y * 64 + X - 64] * 3 + in[Y * 64 + X + 64] + in[Y * 64 + X + 1] + step; }\n"
	"KERNEL(transpose) { out[X * 64 + Y] = in[Y * 64 + X] ^ step; }\n"
	"KERNEL(sometimes) { if (in[Y * 64 + X] & 4) out[Y * 64 + X] += step; }\n"
	"KERNEL(gather) { out[(63 - Y) * 64 + X] = in[(in[Y * 64 + X] + step) % 4096]; }\n"
	"KERNEL(sparse) { if (X % 3 == 0) out[Y * 64 + X] = step + X; }\n"
	"KERNEL(collide) { atomic_add(out + (X * Y) % 7 * 600, in[Y * 64 + X]); }\n";

static const char *const names[KERNELS] = {
	"stencil", "transpose", "sometimes", "gather", "sparse", "collide"
};
static cl_kernel kernels[KERNELS];
static cl_mem buffers[BUFFERS];
static cl_command_queue queues[2];
static cl_event last, gate;
static _Alignas(4096) unsigned own_memory[CELLS];
static unsigned data[2 * CELLS];
static uint64_t state;

static unsigned below(unsigned limit)
{
	state = state * 6364136223846793005U + 1442695040888963407U;
	return (state >> 33) % limit;
}

static void print_hash(const char *what, const unsigned *cells, size_t count)
{
	unsigned hash = 0;
	for (size_t at = 0; at < count; at++)
		hash = hash * 31 + cells[at];
	printf("%s %08x\n", what, hash);
}

/** Each command waits for the last, on either queue. */
#define ENQUEUE(function, ...)                                                                               \
	do {                                                                                                 \
		cl_event event;                                                                              \
		cl_command_queue chosen = queues[below(2)];                                                  \
		OK(function(chosen, __VA_ARGS__, 1, &last, &event));                                         \
		OK(clFlush(chosen));                                                                         \
		OK(clReleaseEvent(last));                                                                    \
		last = event;                                                                                \
	} while (0)

static cl_int map(cl_command_queue on, cl_mem memory, cl_map_flags flags, size_t offset, size_t size,
                  unsigned **ret, cl_uint count, const cl_event *waits, cl_event *event)
{
	cl_int status;
	*ret = clEnqueueMapBuffer(on, memory, CL_TRUE, flags, offset, size, count, waits, event, &status);
	return status;
}

static void open_gate(void)
{
	if (gate) {
		OK(clSetUserEventStatus(gate, CL_COMPLETE));
		OK(clReleaseEvent(gate));
	}
	gate = NULL;
}

static void close_gate(void)
{
	open_gate();
	gate = clCreateUserEvent(context, NULL);
	cl_event waits[] = { last, gate };
	OK(clEnqueueMarkerWithWaitList(*queues, 2, waits, &last));
	OK(clReleaseEvent(*waits));
}

// Buffer 0 is twice as large, and the last two are its halves. Buffer 3 is closed to the host.
static unsigned root_of(unsigned index)
{
	return index < ROOTS ? index : 0;
}

static void choose_two(unsigned among, cl_mem *from, cl_mem *to)
{
	unsigned first = below(among), second;
	do
		second = below(among);
	while (root_of(first) == root_of(second));
	*from = buffers[first];
	*to = buffers[second];
}

static cl_mem choose_open(void)
{
	unsigned index = below(BUFFERS - 1);
	return buffers[index + (index >= 3)];
}

static void launch(void)
{
	cl_kernel kernel = kernels[below(KERNELS)];
	cl_mem from, to;
	choose_two(BUFFERS, &from, &to);
	set_buffer(kernel, 0, from);
	set_buffer(kernel, 1, to);
	set_int(kernel, 2, (int)below(1000));
	size_t global[] = { SIDE, below(2) ? SIDE : SIDE - 24 }, local[] = { 8, 8 };
	ENQUEUE(clEnqueueNDRangeKernel, kernel, 2, NULL, global, local);
}

static void on_device(size_t offset, size_t size, const size_t *origin, const size_t *region)
{
	cl_mem from, to;
	unsigned kind = below(3), pattern = below(1000);
	choose_two(kind ? ROOTS : BUFFERS, &from, &to); // PoCL crashes on the others in a sub-buffer
	if (kind == 0)
		ENQUEUE(clEnqueueCopyBuffer, from, to, BYTES - size - offset, offset, size);
	else if (kind == 1)
		ENQUEUE(clEnqueueFillBuffer, to, &pattern, sizeof(pattern), offset, size);
	else
		ENQUEUE(clEnqueueCopyBufferRect, from, to, origin, origin, region, 4 * SIDE, 0, 4 * SIDE, 0);
}

static void with_host(size_t offset, size_t size, const size_t *origin, const size_t *region)
{
	const size_t zero[3] = { 0 };
	cl_mem memory = choose_open();
	unsigned kind = below(5), *mapped;
	open_gate();
	for (size_t at = 0; at < CELLS; at++)
		data[at] = below(100000);
	if (kind == 0)
		ENQUEUE(clEnqueueReadBuffer, memory, CL_TRUE, offset, size, data);
	else if (kind == 1)
		ENQUEUE(clEnqueueWriteBuffer, memory, CL_TRUE, offset, size, data);
	else if (kind == 2)
		ENQUEUE(clEnqueueReadBufferRect, memory, CL_TRUE, origin, zero, region, 4 * SIDE, 0, 0, 0,
		        data);
	else if (kind == 3)
		ENQUEUE(clEnqueueWriteBufferRect, memory, CL_TRUE, origin, zero, region, 4 * SIDE, 0, 0, 0,
		        data);
	print_hash("transfer", data, CELLS);
	if (kind < 4)
		return;
	ENQUEUE(map, memory, CL_MAP_READ | CL_MAP_WRITE, offset, size, &mapped);
	print_hash("map", mapped, size / 4);
	for (size_t at = 0; at < size / 4; at += 5)
		mapped[at]++;
	ENQUEUE(clEnqueueUnmapMemObject, memory, mapped);
}

static void step(void)
{
	size_t offset = 4 * below(CELLS), size = 4 + 4 * below(CELLS - offset / 4),
	       origin[] = { 4 * below(SIDE / 2), below(SIDE / 2), 0 },
	       region[] = { 4 + 4 * below(SIDE / 2), 1 + below(SIDE / 2), 1 };
	unsigned kind = below(40);
	if (kind < 24)
		launch();
	else if (kind < 30)
		on_device(offset, size, origin, region);
	else if (kind < 39)
		with_host(offset, size, origin, region);
	else
		close_gate();
}

static void create_buffers(void)
{
	const cl_mem_flags flags[ROOTS] = { 0, 0, CL_MEM_ALLOC_HOST_PTR, CL_MEM_HOST_NO_ACCESS };
	for (unsigned at = 0; at < ROOTS - 1; at++) {
		for (size_t cell = 0; cell < 2 * CELLS; cell++)
			data[cell] = below(100000);
		buffers[at] = clCreateBuffer(context, flags[at] | CL_MEM_COPY_HOST_PTR,
		                             at ? BYTES : 2 * BYTES, data, NULL);
	}
	buffers[ROOTS - 1] = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, own_memory, NULL);
	for (unsigned half = 0; half < 2; half++)
		buffers[ROOTS + half] = clCreateSubBuffer(*buffers, 0, CL_BUFFER_CREATE_TYPE_REGION,
		                                          &(cl_buffer_region){ half * BYTES, BYTES }, NULL);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	state = strtoul(argv[1], NULL, 10);
	open_device();
	queues[0] = queue;
	queues[1] = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
	cl_program program = build(source, NULL);
	for (int at = 0; at < KERNELS; at++)
		kernels[at] = clCreateKernel(program, names[at], NULL);
	create_buffers();
	OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &last));
	for (long left = strtol(argv[2], NULL, 10); left; left--)
		step();
	open_gate();
	cl_mem spare = buffer(BYTES);
	for (int at = 0; at < BUFFERS; at++) {
		ENQUEUE(clEnqueueCopyBuffer, buffers[at], spare, 0, 0, BYTES);
		ENQUEUE(clEnqueueReadBuffer, spare, CL_TRUE, 0, BYTES, data);
		print_hash("end", data, CELLS);
	}
	return 0;
}
