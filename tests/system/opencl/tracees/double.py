"""Prints a result, and whether the program came from PyOpenCL's cache of binaries."""
import numpy
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
values = numpy.arange(32, dtype=numpy.int32)
memory = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=values)
program = cl.Program(context, """
    __kernel void twice(__global int *v, int n) { if (get_global_id(0) < n) v[get_global_id(0)] *= 2; }""").build()
program.twice(queue, values.shape, None, memory, numpy.int32(20))
cl.enqueue_copy(queue, values, memory)
print(values[19], "source" if program.get_info(cl.program_info.SOURCE) else "binary")
