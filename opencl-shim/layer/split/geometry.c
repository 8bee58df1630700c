// A slab is a launch with a global offset, so its global ids are right as they are. The other work-item
// functions need the whole launch's size and offset in the dimension that is cut. Those travel as the offsets
// of dimensions that the launch does not use, so that one build serves every size, or else as constants.
#include <inttypes.h>

#include "opencl-shim/layer/split/parts.h"

enum { SIZE_CARRIER = 2, OFFSET_CARRIER = 1 };
enum {
	NEEDS_SIZE = USES_NUM_GROUPS | USES_GLOBAL_SIZE | USES_LINEAR_ID,
	NEEDS_OFFSET = USES_GROUP_ID | USES_GLOBAL_OFFSET | USES_LINEAR_ID,
};

static const char functions[] =
	"uint phtrace@_work_dim(void) { return PHTRACE_USED; }\n"
	"size_t phtrace@_global_id(uint d) { return d < PHTRACE_USED ? get_global_id(d) : 0; }\n"
	"size_t phtrace@_global_offset(uint d)\n"
	"{ return d == PHTRACE_CUT ? PHTRACE_OFFSET : d < PHTRACE_USED ? get_global_offset(d) : 0; }\n"
	"size_t phtrace@_global_size(uint d) { return d == PHTRACE_CUT ? PHTRACE_SIZE : get_global_size(d); "
	"}\n"
	"size_t phtrace@_num_groups(uint d)\n"
	"{ return d == PHTRACE_CUT ? PHTRACE_SIZE / get_local_size(d) : get_num_groups(d); }\n"
	"size_t phtrace@_group_id(uint d)\n"
	"{ return get_group_id(d) +\n"
	"  (d == PHTRACE_CUT ? (get_global_offset(d) - PHTRACE_OFFSET) / get_local_size(d) : 0); }\n"
	"size_t phtrace@_index(uint d) { return phtrace@_global_id(d) - phtrace@_global_offset(d); }\n"
	"size_t phtrace@_global_linear_id(void)\n"
	"{ return (phtrace@_index(2) * phtrace@_global_size(1) + phtrace@_index(1)) * "
	"phtrace@_global_size(0) +\n"
	"  phtrace@_index(0); }\n";

static void define_value(byte_buffer *out, const char *name, const struct launch_shape *shape,
                         unsigned carrier, uint64_t value)
{
	if (carrier >= shape->dimensions)
		append_format(out, "#define PHTRACE_%s get_global_offset(%u)\n", name, carrier);
	else
		append_format(out, "#define PHTRACE_%s (size_t)%" PRIu64 "UL\n", name, value);
}

static bool needs_prelude(const struct launch_plan *plan)
{
	return plan->uses & (NEEDS_SIZE | NEEDS_OFFSET);
}

char *geometry_prelude(const struct launch_shape *shape, const struct launch_plan *plan)
{
	static const char *const replaced[] = { "work_dim",   "global_id", "global_offset",   "global_size",
		                                "num_groups", "group_id",  "global_linear_id" };
	if (!needs_prelude(plan))
		return NULL;
	unsigned cut = plan->dimension;
	byte_buffer text = { 0 };
	append_format(&text, "#define PHTRACE_USED %u\n#define PHTRACE_CUT %u\n", shape->dimensions, cut);
	define_value(&text, "SIZE", shape, SIZE_CARRIER, plan->uses & NEEDS_SIZE ? shape->global[cut] : 0);
	define_value(&text, "OFFSET", shape, OFFSET_CARRIER,
	             plan->uses & NEEDS_OFFSET ? shape->offset[cut] : 0);
	append_format(&text, "%s", functions);
	for (size_t at = 0; at < ARRAY_LENGTH(replaced); at++)
		append_format(&text, "#undef get_%s\n#define get_%s phtrace@_%s\n", replaced[at],
		              replaced[at], replaced[at]);
	vec_push(&text, '\0');
	return (char *)text.items;
}

struct nd_range geometry_of_whole(const struct launch_shape *shape)
{
	struct nd_range range = { .dimensions = shape->dimensions };
	for (unsigned at = 0; at < DIMENSIONS; at++) {
		range.offset[at] = shape->offset[at];
		range.global[at] = shape->global[at];
		range.local[at] = shape->local[at];
	}
	return range;
}

struct nd_range geometry_of_slab(const struct launch_shape *shape, const struct launch_plan *plan,
                                 const struct plan_slab *slab)
{
	struct nd_range range = geometry_of_whole(shape);
	unsigned cut = plan->dimension;
	range.offset[cut] += slab->first_group * (shape->local[cut] ?: 1);
	range.global[cut] = slab->group_count * (shape->local[cut] ?: 1);
	if (!needs_prelude(plan))
		return range;
	range.dimensions = DIMENSIONS;
	if (SIZE_CARRIER >= shape->dimensions)
		range.offset[SIZE_CARRIER] = shape->global[cut];
	if (OFFSET_CARRIER >= shape->dimensions)
		range.offset[OFFSET_CARRIER] = shape->offset[cut];
	return range;
}

bool geometry_fits(const struct launch_shape *shape, cl_kernel kernel, cl_device_id device)
{
	enum { MOST_DIMENSIONS = 16 };
	size_t most_items = 0, items = 1, required[DIMENSIONS] = { 0 }, most[MOST_DIMENSIONS] = { 0 };
	cl_ulong local_bytes = 0;
	bool fits = !cl->clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_WORK_GROUP_SIZE,
	                                          sizeof(most_items), &most_items, NULL) &&
	            !cl->clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
	                                          sizeof(required), required, NULL) &&
	            !cl->clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE,
	                                          sizeof(local_bytes), &local_bytes, NULL) &&
	            !cl->clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof(most), most, NULL);
	uint64_t most_id = device_number(cl, device, CL_DEVICE_ADDRESS_BITS) == 32 ? UINT32_MAX : UINT64_MAX;
	for (unsigned at = 0; fits && at < DIMENSIONS; at++) {
		size_t local = shape->local[at] ?: 1;
		fits = local <= most[at] && shape->global[at] % local == 0 &&
		       (!required[0] || required[at] == shape->local[at]) &&
		       shape->offset[at] + shape->global[at] <= most_id;
		items *= local;
	}
	return fits && items <= most_items &&
	       local_bytes <= device_number(cl, device, CL_DEVICE_LOCAL_MEM_SIZE);
}
