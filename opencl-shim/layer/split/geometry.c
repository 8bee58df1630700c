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
// PoCL compiles a grid that is narrower than this as if its offsets were below it too.
enum { NARROW = 65536 };

static const char functions[] =
	"size_t phtrace@_base(uint d)\n"
	"{ return d == 0 ? PHTRACE_BASE0 : d == 1 ? PHTRACE_BASE1 : d == 2 ? PHTRACE_BASE2 : 0; }\n"
	"size_t phtrace@_given(uint d) { return get_global_offset(d) + phtrace@_base(d); }\n"
	"uint phtrace@_work_dim(void) { return PHTRACE_USED; }\n"
	"size_t phtrace@_global_id(uint d)\n"
	"{ return d < PHTRACE_USED ? get_global_id(d) + phtrace@_base(d) : 0; }\n"
	"size_t phtrace@_global_offset(uint d)\n"
	"{ return d == PHTRACE_CUT ? PHTRACE_OFFSET : d < PHTRACE_USED ? phtrace@_given(d) : 0; }\n"
	"size_t phtrace@_global_size(uint d)\n"
	"{ return d == PHTRACE_CUT ? PHTRACE_SIZE : get_global_size(d); }\n"
	"size_t phtrace@_num_groups(uint d)\n"
	"{ return d == PHTRACE_CUT ? PHTRACE_SIZE / get_local_size(d) : get_num_groups(d); }\n"
	"size_t phtrace@_group_id(uint d)\n"
	"{ return get_group_id(d) +\n"
	"  (d == PHTRACE_CUT ? (phtrace@_given(d) - PHTRACE_OFFSET) / get_local_size(d) : 0); }\n"
	"size_t phtrace@_index(uint d) { return phtrace@_global_id(d) - phtrace@_global_offset(d); }\n"
	"size_t phtrace@_global_linear_id(void)\n"
	"{ return (phtrace@_index(2) * phtrace@_global_size(1) + phtrace@_index(1)) *\n"
	"  phtrace@_global_size(0) + phtrace@_index(0); }\n";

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

static void define_constant(byte_buffer *out, const char *name, uint64_t value)
{
	append_format(out, "#define PHTRACE_%s (size_t)%" PRIu64 "UL\n", name, value);
}

static void pass_value(byte_buffer *out, const char *name, uint64_t value, unsigned carrier,
                       struct nd_range *range)
{
	if (carrier < range->dimensions) {
		define_constant(out, name, value);
		return;
	}
	append_format(out, "#define PHTRACE_%s phtrace@_given(%u)\n", name, carrier);
	range->offset[carrier] = value;
}

/** Moves the high digits of a narrow grid's offsets into constants. Returns whether there were any. */
static bool lower_offsets(byte_buffer *out, struct nd_range *range)
{
	static const char *const names[] = { "BASE0", "BASE1", "BASE2" };
	bool is_narrow = range->global[0] < NARROW && range->global[1] < NARROW, has_any = false;
	for (unsigned at = 0; at < DIMENSIONS; at++) {
		size_t base = is_narrow ? range->offset[at] / NARROW * NARROW : 0;
		define_constant(out, names[at], base);
		range->offset[at] -= base;
		has_any |= base != 0;
	}
	return has_any;
}

static char *finish_prelude(byte_buffer *text)
{
	static const char *const replaced[] = { "work_dim",   "global_id", "global_offset",   "global_size",
		                                "num_groups", "group_id",  "global_linear_id" };
	append_format(text, "%s", functions);
	for (size_t at = 0; at < ARRAY_LENGTH(replaced); at++)
		append_format(text, "#undef get_%s\n#define get_%s phtrace@_%s\n", replaced[at], replaced[at],
		              replaced[at]);
	vec_push(text, '\0');
	return (char *)text->items;
}

struct nd_range geometry_of_slab(const struct launch_shape *shape, const struct launch_plan *plan,
                                 const struct plan_slab *slab, char **prelude_ret)
{
	struct nd_range range = geometry_of_whole(shape);
	unsigned cut = plan->dimension;
	range.offset[cut] += slab->first_group * (shape->local[cut] ?: 1);
	range.global[cut] = slab->group_count * (shape->local[cut] ?: 1);
	byte_buffer text = { 0 };
	append_format(&text, "#define PHTRACE_USED %u\n#define PHTRACE_CUT %u\n", shape->dimensions, cut);
	pass_value(&text, "SIZE", plan->uses & NEEDS_SIZE ? shape->global[cut] : 0, SIZE_CARRIER, &range);
	pass_value(&text, "OFFSET", plan->uses & NEEDS_OFFSET ? shape->offset[cut] : 0, OFFSET_CARRIER,
	           &range);
	bool needs_prelude = lower_offsets(&text, &range) || plan->uses & (NEEDS_SIZE | NEEDS_OFFSET);
	*prelude_ret = needs_prelude ? finish_prelude(&text) : NULL;
	if (needs_prelude)
		range.dimensions = DIMENSIONS;
	else
		vec_free(&text);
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
