// An exact set with a stride, a conflict between groups, and indices that come from data.
kernel void blur(global const float *in, global float *out, global int *bins, global const int *picks, int step)
{
	size_t at = get_global_id(1) * get_global_size(0) + get_global_id(0);
	out[at * step] = in[at] + in[at + 1];
	bins[0] = in[picks[at]];
}
