// Moves each element down. It has two faults, which `phtrace kernel` finds.
kernel void shift(global float *v, int by)
{
	float next = v[get_global_id(0) + by];
	v[get_global_id(0)] = next;
}
