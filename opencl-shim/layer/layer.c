// The way in through OPENCL_LAYERS.
#include "opencl-shim/layer/hooks.h"

static cl_icd_dispatch below, own;
static bool is_active;

#define DEFINE_ENTRY(type, name, parameters, arguments, ...)                                                 \
	static type CL_API_CALL layer_##name(SPREAD parameters)                                              \
	{                                                                                                    \
		return hook_##name(&below, SPREAD arguments);                                                \
	}
HOOKS(DEFINE_ENTRY)

bool layer_is_active(void)
{
	return __atomic_load_n(&is_active, __ATOMIC_ACQUIRE);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
SHIM_EXPORT cl_int CL_API_CALL clGetLayerInfo(cl_layer_info question, size_t room, void *answer,
                                              size_t *size_ret)
{
	static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
	static const char name[] = "phtrace";
	size_t size = question == CL_LAYER_NAME ? sizeof(name) : sizeof(version);
	if ((question != CL_LAYER_NAME && question != CL_LAYER_API_VERSION) || (answer && room < size))
		return CL_INVALID_VALUE;
	if (answer)
		memcpy(answer, question == CL_LAYER_NAME ? (const void *)name : &version, size);
	if (size_ret)
		*size_ret = size;
	return CL_SUCCESS;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
SHIM_EXPORT cl_int CL_API_CALL clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_ret,
                                           const cl_icd_dispatch **dispatch_ret)
{
	// A second loader in the process, or a second mention in the list, would make it call itself.
	if (!target || !count_ret || !dispatch_ret || layer_is_active())
		return CL_INVALID_VALUE;
	size_t size = ph_min(count * sizeof(void *), sizeof(below));
	memcpy(&below, target, size);
	own = below;
#define INSTALL_ENTRY(type, name, parameters, arguments, ...) own.name = below.name ? layer_##name : NULL;
	HOOKS(INSTALL_ENTRY)
	*count_ret = size / sizeof(void *);
	*dispatch_ret = &own;
	__atomic_store_n(&is_active, true, __ATOMIC_RELEASE);
	return CL_SUCCESS;
}
