// A kernel's #if branches depend on the device, so clang is told to predefine what its compiler does.
#include <ctype.h>

#include "opencl-shim/layer/shim.h"

static struct u64_map descriptions;

static char *ask_text(driver next, cl_device_id device, cl_device_info question)
{
	size_t size = 0;
	next->clGetDeviceInfo(device, question, 0, NULL, &size);
	char *text = ph_calloc(size + 1, 1);
	if (size)
		next->clGetDeviceInfo(device, question, size, text, NULL);
	return text;
}

static uint64_t ask_number(driver next, cl_device_id device, cl_device_info question)
{
	uint64_t answer = 0;
	next->clGetDeviceInfo(device, question, sizeof(answer), &answer, NULL);
	return answer;
}

static void put_features(FILE *out, driver next, cl_device_id device)
{
	enum { MOST_FEATURES = 64 };
	cl_name_version features[MOST_FEATURES];
	size_t size = 0;
	if (next->clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_FEATURES, sizeof(features), features, &size) !=
	    CL_SUCCESS)
		return;
	for (size_t at = 0; at < ph_min(size / sizeof(*features), MOST_FEATURES); at++)
		fprintf(out, ",+%.*s", (int)sizeof(features[at].name), features[at].name);
}

static void put_extensions(FILE *out, driver next, cl_device_id device, bool has_features)
{
	char *names = ask_text(next, device, CL_DEVICE_EXTENSIONS), *rest = NULL;
	byte_buffer macros = { 0 };
	fputs(" -cl-ext=-all", out);
	for (char *name = strtok_r(names, " ", &rest); name; name = strtok_r(NULL, " ", &rest)) {
		fprintf(out, ",+%s", name);
		append_bytes(&macros, " -D", 3);
		append_bytes(&macros, name, strlen(name));
	}
	if (has_features)
		put_features(out, next, device);
	fwrite(macros.items, 1, macros.count, out);
	vec_free(&macros);
	free(names);
}

static char *describe(driver next, cl_device_id device)
{
	char *options = NULL, *version = ask_text(next, device, CL_DEVICE_VERSION);
	size_t size;
	FILE *out = open_memstream(&options, &size);
	if (!out)
		ph_out_of_memory();
	const char *digits = version + strcspn(version, "0123456789");
	bool has_number = *digits && digits[1] == '.' && isdigit((unsigned char)digits[2]);
	int major = has_number ? digits[0] - '0' : 1, minor = has_number ? digits[2] - '0' : 2;
	fprintf(out, "-D__OPENCL_VERSION__=%d%d0", major, minor);
	if (ask_number(next, device, CL_DEVICE_ADDRESS_BITS) == 32)
		fputs(" --target=spir", out);
	if (ask_number(next, device, CL_DEVICE_IMAGE_SUPPORT))
		fputs(" -D__IMAGE_SUPPORT__", out);
	// Unlike the standard says, PoCL's default language is the device's newest.
	if (strcasestr(version, "pocl") && major >= 2)
		fprintf(out, " -cl-std=CL%d.0", major);
	if (strcasestr(version, "pocl") && strstr(version, "x86_64"))
		fputs(" -D__x86_64__ -D__x86_64 -D__amd64__ -D__amd64 -D__linux__ -D__unix__", out);
	put_extensions(out, next, device, major >= 3);
	if (fclose(out) != 0)
		ph_out_of_memory();
	free(version);
	return options;
}

const char *device_options(driver next, cl_command_queue queue)
{
	cl_device_id device = NULL;
	if (!queue || next->clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device,
	                                          NULL) != CL_SUCCESS)
		return NULL;
	shim_lock();
	char *options = u64_map_get(&descriptions, (uintptr_t)device);
	shim_unlock();
	if (options)
		return options;
	options = describe(next, device);
	shim_lock();
	u64_map_put(&descriptions, (uintptr_t)device, options);
	shim_unlock();
	return options;
}
