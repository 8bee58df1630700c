// Each "//=" line is a launch of the next kernel: its options, a bar, and what jq must find true of it.
// `arg("x")` is that argument.

//= -global 4,3,2 -local 2,3,1 -offset 1,0,5 | arg("out") | .exact and .written == [[0, 96]]
__kernel void linear_ids(__global int *out)
{
	size_t group = (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
	out[get_global_linear_id()] = 0;
	out[group * 6 + get_local_linear_id()] = get_work_dim();
}

//= -global 10 -local 4 -offset 7 | arg("out") | .exact and .written == [[2, 3], [4, 5], [110, 111], [207, 208]]
__kernel void uneven_groups(__global char *out)
{
	out[get_local_size(0)] = out[get_enqueued_local_size(0)] = 1;
	out[100 * get_work_dim() + get_global_size(0) + get_global_id(7)] = out[200 + get_global_offset(0)] = 1;
}

//= -global 64 | .groups_independent == null and arg("a").exact and arg("b").doubts == ["local-size"]
__kernel void no_local_size(__global int *a, __global int *b)
{
	a[get_global_id(0)] = b[get_group_id(0)] = 1;
}

//= -global 64 | .local == [16] and arg("b").written == [[0, 16]]
__attribute__((reqd_work_group_size(16, 1, 1))) __kernel void required_size(__global int *b)
{
	b[get_group_id(0)] = 1;
}

//= -global 64 -local 16 | arg("out") | .doubts == ["device"] and .written == [[0, 256]] and .certainly_written == []
__kernel void sub_groups(__global int *out)
{
	out[get_group_id(0) * 16 + get_sub_group_local_id()] = 1;
}

//= -global 2 -local 1 -arg scale=2.5 -arg flag=1 | arg("out") | .exact and .written == [[2, 3], [5, 6]]
//= -global 2 -local 1 -arg scale=2.5 -arg flag=0 | arg("out") | .exact and .written == []
__kernel void floats_and_booleans(__global char *out, float scale, int flag)
{
	bool wanted = flag && scale > 1.0f;
	if (wanted)
		out[(int)((get_global_id(0) + 1) * scale)] = 1;
}

typedef struct {
	char tag;
	long start;
	int2 shape;
	int skips[3];
} layout;

//= -global 3 -local 1 -arg l=0,100,2,7,10,20,40 | arg("out") | .exact and .written == [[118, 119], [128, 129], [148, 149]]
__kernel void struct_by_value(__global char *out, layout l)
{
	out[l.start + l.shape.y + l.skips[get_global_id(0)] + 1] = 1;
}

//= -global 2,3 -local 1,1 | arg("grid") | .exact and .written == [[4, 12, 32, 3]]
__kernel void rows(__global int (*grid)[8])
{
	grid[get_global_id(1)][get_global_id(0) + 1] = 1;
}

//= -global 1 | arg("in") | .exact and .read == [[0, 1], [7, 8], [9, 10], [30, 31]]
__kernel void private_table(__global char *in, __global char *out)
{
	const int offsets[] = { 7, 0, 30, 9 };
	for (int k = 0; k < 4; k++)
		*out += in[offsets[k]];
}

//= -global 2 -local 1 | arg("f").read == [[12, 36]] and arg("h").read == [[0, 6], [8, 14]] and arg("g").written == [[0, 64]]
__kernel void vectors(__global float *f, __global half *h, __global float *g)
{
	size_t i = get_global_id(0);
	vstore8((float8)(vload3(i + 1, f), vloada_half3(i, h), 0, 0), i, g);
}

//= -global 8 -local 4 | .groups_independent == false and all(.conflicts[]; .first.atomic and .second.atomic)
//= -global 8 -local 4 | arg("flags") | .certainly_read == [[0, 32]] and .written == [[0, 32]] and .certainly_written == []
__kernel void atomics(__global int *count, __global int *flags)
{
	atomic_add(count, atomic_cmpxchg(flags + get_global_id(0), 0, 1));
}

//= -global 16 -local 8 -arg n=5 | arg("in").read == [[0, 20], [32, 52]] and arg("out").written == [[0, 4, 12, 10]]
__kernel void copies(__global float *in, __global float *out, __local float *tile, int n)
{
	event_t done = async_work_group_copy(tile, in + 8 * get_group_id(0), n, 0);
	wait_group_events(1, &done);
	done = async_work_group_strided_copy(out + 15 * get_group_id(0), tile, n, 3, 0);
	wait_group_events(1, &done);
}

//= -global 2 -local 1 | arg("whole").written == [[0, 8]]
__kernel void results_by_pointer(__global float *in, __global float *whole)
{
	in[get_global_id(0)] = modf(1.5f, whole + get_global_id(0));
}

//= -global 8 -local 4 | arg("both").exact and (arg("one") | .written == [[0, 32]] and .certainly_written == [[0, 8]])
__kernel void guarded_by_data(__global int *in, __global int *both, __global int *one)
{
	size_t i = get_global_id(0);
	if (in[i])
		both[i] = 1;
	else
		both[i] = 2;
	if (i < 2 || in[i] > 3)
		one[i] = 1;
}

//= -global 8 -local 4 | arg("bins").written == [[0, null]] and .groups_independent == null and arg("few").written == [[0, 64]]
//= -global 8 -local 4 -size bins=400 | arg("bins").written == [[0, 400]] and .out_of_bounds == []
__kernel void scatter(__global int *in, __global int *bins, __global int *few)
{
	bins[in[get_global_id(0)]] = few[in[0] & 15] = 1;
}

//= -global 4 -local 2 -arg steps=3 | arg("a").written == [[16, 32]] and arg("b").written == [[0, 16], [32, 48]]
__kernel void swapped_pointers(__global int *a, __global int *b, int steps)
{
	for (int step = 0; step < steps; step++) {
		__global int *old = a;
		b[4 * step + get_global_id(0)] = 1;
		a = b;
		b = old;
	}
}

//= -global 4 -local 2 -size a=64 | .other_memory and .groups_independent == null and arg("a").written == [[0, 64]]
__kernel void pointer_from_memory(__global ulong *a)
{
	*(__global int *)a[0] = 1;
}

//= -global 4 -local 2 -size a=64 -arg n=1 | arg("a") | .doubts == ["code"] and .written == [[0, 64]]
__kernel void tangled(__global int *a, int n)
{
	int i = 0;
	if (n)
		goto inside;
	for (; i < 4; i++) {
		a[i] = 1;
	inside:
		a[i + 4] = 1;
	}
}

//= -global 4,4 -local 2,2 | arg("from").written == [] and arg("to").kind == "image" and .groups_independent == null
__kernel void images(read_only image2d_t from, write_only image2d_t to, sampler_t sampler)
{
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	write_imagef(to, at, read_imagef(from, sampler, at));
}

//= -global 4 -local 2 | .groups_independent == false and arg("counter").kind == "global"
__global int counter;
__kernel void program_variable(__global int *a)
{
	a[get_global_id(0)] = counter++;
}

//= -global 4 -local 2 | [.arguments[].role] == ["array", "unused", "variable", "unused", "array"]
__kernel void roles(__global int *a, __global int *idle, float value, int nothing, __local int *tile)
{
	a[get_global_id(0)] = tile[0] = value;
}

//= -global 8 -local 4 -size v=32 | [.out_of_bounds[] | [.access, .certain, .bytes]] | sort == [["read", true, [[-4, 0]]], ["write", true, [[32, 36]]]]
__kernel void overruns(__global int *v)
{
	int i = get_global_id(0);
	v[i + 1] = v[i - 1];
}

// The time of these does not grow with the launch.

//= -global 1G -local 256 | .groups_independent and (arg("v") | .exact and .written == [[0, 4, 8, 1073741824]])
__kernel void every_other(__global int *v)
{
	v[2 * get_global_id(0)] = v[2 * get_global_id(0) + 1];
}

//= -global 1G -local 256 -arg w=32768 | .groups_independent and (arg("out") | .exact and .written == [[0, 4294967296]])
__kernel void transpose(__global int *out, int w)
{
	int i = get_global_id(0);
	out[i % w * w + i / w] = 1;
}

//= -global 64K -local 256 -arg n=1000000007 | .groups_independent and (arg("v") | .exact and .written == [[0, 4000000028]])
__kernel void grid_stride(__global int *v, int n)
{
	for (int i = get_global_id(0); i < n; i += get_global_size(0))
		v[i]++;
}

//= -global 256M -local 256 -arg step=16 | .groups_independent and (arg("v") | .exact and .written == [[0, 1073741824]])
//= -global 256M -local 256 -arg step=512 | .groups_independent == false and arg("v").exact
__kernel void bitonic(__global int *v, uint step)
{
	uint i = get_global_id(0), partner = i ^ step;
	v[i] = min(v[i], v[partner]);
}

//= -global 256M -local 64 | .groups_independent and (arg("v") | .exact and .written == [[0, 8, 256, 4194304]])
__kernel void squares_of_local_ids(__global int *v)
{
	uint l = get_local_id(0);
	v[get_group_id(0) * 64 + l * l % 4] = 1;
}

//= -global 1G -local 256 -size v=4096 | arg("v") | .doubts == ["budget"] and .written == [[0, 4096]]
//= -global 4096 -local 256 -size v=4096 | arg("v").exact and .groups_independent == false
__kernel void hashed(__global int *v)
{
	v[(uint)get_global_id(0) * 2654435761u >> 22] = 1;
}
