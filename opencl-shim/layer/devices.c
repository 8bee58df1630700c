// A kernel's #if branches depend on the device, so clang is told to predefine what its compiler does.
#include <ctype.h>

#include "opencl-shim/layer/macros.h"

static struct u64_map programs;

char *device_text(driver next, cl_device_id device, cl_device_info question)
{
	size_t size = 0;
	next->clGetDeviceInfo(device, question, 0, NULL, &size);
	char *text = ph_calloc(size + 1, 1);
	if (size)
		next->clGetDeviceInfo(device, question, size, text, NULL);
	return text;
}

uint64_t device_number(driver next, cl_device_id device, cl_device_info question)
{
	uint64_t answer = 0;
	next->clGetDeviceInfo(device, question, sizeof(answer), &answer, NULL);
	return answer;
}

unsigned device_version(driver next, cl_device_id device)
{
	char *version = device_text(next, device, CL_DEVICE_VERSION);
	const char *digits = version + strcspn(version, "0123456789");
	bool has_number = *digits && digits[1] == '.' && isdigit((unsigned char)digits[2]);
	unsigned number = has_number ? 100 * (digits[0] - '0') + 10 * (digits[2] - '0') : 120;
	free(version);
	return number;
}

cl_context device_new_context(driver next, cl_device_id device)
{
	cl_context_properties platform =
		(cl_context_properties)device_number(next, device, CL_DEVICE_PLATFORM);
	return next->clCreateContext((cl_context_properties[]){ CL_CONTEXT_PLATFORM, platform, 0 }, 1,
	                             &device, NULL, NULL, NULL);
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
	char *names = device_text(next, device, CL_DEVICE_EXTENSIONS), *rest = NULL;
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
	char *options = NULL, *version = device_text(next, device, CL_DEVICE_VERSION);
	size_t size;
	FILE *out = open_memstream(&options, &size);
	if (!out)
		ph_out_of_memory();
	unsigned number = device_version(next, device), major = number / 100;
	fprintf(out, "-D__OPENCL_VERSION__=%u", number);
	if (device_number(next, device, CL_DEVICE_ADDRESS_BITS) == 32)
		fputs(" --target=spir", out);
	if (device_number(next, device, CL_DEVICE_IMAGE_SUPPORT))
		fputs(" -D__IMAGE_SUPPORT__", out);
	// Unlike the standard says, PoCL's default language is the device's newest.
	if (strcasestr(version, "pocl") && major >= 2)
		fprintf(out, " -cl-std=CL%u.0", major);
	put_extensions(out, next, device, major >= 3);
	if (fclose(out) != 0)
		ph_out_of_memory();
	free(version);
	return options;
}

static struct device_program compile_on(driver next, const struct recipe *recipe, cl_device_id device)
{
	struct device_program program = { 0 };
	char *options = describe(next, device);
	append_string(&program.record, options);
	free(options);
	for (struct byte_reader in = blob_reader((struct blob){ recipe->units.items, recipe->units.count });
	     in.at < in.end;) {
		struct program_unit unit;
		unit_decode(&in, &unit);
		char *macros = macros_of_device(next, device, &unit);
		unit.macros = macros;
		unit_encode(&unit, &program.record);
		program.macros = program.macros * 31 + blob_id(macros, macros ? strlen(macros) : 0);
		free(macros);
		unit_free(&unit);
	}
	program.id = blob_id(program.record.items, program.record.count);
	return program;
}

const struct device_program *program_on_device(driver next, const struct recipe *recipe, cl_device_id device)
{
	static const struct device_program unknown;
	if (!recipe)
		return &unknown;
	uint64_t id = recipe->id + u64_mix((uintptr_t)device);
	shim_lock();
	struct device_program *known = u64_map_get(&programs, id);
	shim_unlock();
	if (known)
		return known;
	struct device_program program = compile_on(next, recipe, device);
	shim_lock();
	if ((known = u64_map_get(&programs, id)))
		vec_free(&program.record);
	else
		u64_map_put(&programs, id, known = ph_memdup(&program, sizeof(program)));
	shim_unlock();
	return known;
}
