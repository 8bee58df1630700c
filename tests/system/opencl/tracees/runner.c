// Builds the file argv[1], whose kernels take (a, b, data, n, m), and launches those that standard input
// lists: name, dimensions, three offsets, three global sizes, three local sizes, n, m, and whether b is a.
#include "host.h"

enum { BUFFER_BYTES = 1 << 17, DATA_COUNT = 256, DATA_LIMIT = 16 };

static size_t next_number(void)
{
	return strtol(strtok(NULL, " "), NULL, 10);
}

int main(int argc, char **argv)
{
	static char source[1 << 20];
	FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
	if (!file || !fread(source, 1, sizeof(source) - 1, file))
		return 2;
	cl_int numbers[DATA_COUNT];
	for (unsigned at = 0; at < DATA_COUNT; at++)
		numbers[at] = (cl_int)((at * 2654435761U >> 13) % DATA_LIMIT);
	open_device();
	cl_program program = build(source, "-w -cl-opt-disable");
	cl_mem a = buffer(BUFFER_BYTES), b = buffer(BUFFER_BYTES),
	       data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(numbers), numbers, NULL);
	for (char line[256]; fgets(line, sizeof(line), stdin);) {
		cl_kernel kernel = clCreateKernel(program, strtok(line, " "), NULL);
		size_t dimensions = next_number(), sizes[9];
		for (int at = 0; at < 9; at++)
			sizes[at] = next_number();
		set_int(kernel, 3, (cl_int)next_number());
		set_int(kernel, 4, (cl_int)next_number());
		set_buffer(kernel, 0, a);
		set_buffer(kernel, 1, next_number() ? a : b);
		set_buffer(kernel, 2, data);
		OK(clEnqueueNDRangeKernel(queue, kernel, dimensions, sizes, sizes + 3, sizes + 6, 0, NULL,
		                          NULL));
		OK(clFinish(queue));
	}
	return 0;
}
