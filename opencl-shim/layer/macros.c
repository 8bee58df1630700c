#include "opencl-shim/layer/macros.h"

#include "core/text.h"
#include "opencl-shim/preprocess/directives.h"
#include "opencl-shim/preprocess/tested_macros.h"

enum { VALUE_BYTES = 256 };

/** The kernel writes a line for each macro and each test: "-" if it is not defined, or its value in brackets.
 */
static void write_probe(const struct tested_macros *tested, byte_buffer *out)
{
	append_format(out, "#define phtrace_quote(x) #x\n#define phtrace_spell(x) phtrace_quote(x) \"\\n\"\n"
	                   "__constant char phtrace_text[] =\n");
	vec_each(macro, &tested->names) {
		const char *name = *macro;
		append_format(out, "#ifdef %s\nphtrace_spell((%s))\n#else\n\"-\\n\"\n#endif\n", name,
		              macro_is_feature_test(name) ? "phtrace_test" : name);
	}
	vec_each(test, &tested->features)
		append_format(out, "#ifndef %.*s\n\"0\\n\"\n#elif %s\n\"1\\n\"\n#else\n\"0\\n\"\n#endif\n",
		              (int)strcspn(*test, "("), *test, *test);
	append_format(out, ";\n__kernel void phtrace_probe(__global char *out, uint room)\n"
	                   "{ for (uint at = 0; at < room && at < sizeof(phtrace_text); at++) out[at] = "
	                   "phtrace_text[at]; }\n");
	vec_push(out, '\0');
}

/** Those that may define macros of their own, so that one probe serves many programs from a driver's cache.
 */
static char *probe_options(const char *options)
{
	owned_words words = words_split(options, "\"");
	byte_buffer kept = { 0 };
	append_format(&kept, "-w");
	for (size_t at = 0; at < words.count; at++) {
		const char *word = words.items[at];
		if (starts_with(word, "-D") || starts_with(word, "-I") || strcmp(word, "-include") == 0)
			at += !word[2] || word[1] == 'i';
		else
			append_format(&kept, " %s", word);
	}
	words_free(&words);
	vec_push(&kept, '\0');
	return (char *)kept.items;
}

static bool run_kernel(driver next, cl_context context, cl_device_id device, cl_kernel kernel, char *text,
                       cl_uint room)
{
	cl_command_queue queue = next->clCreateCommandQueue(context, device, 0, NULL);
	cl_mem out = next->clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, room, text, NULL);
	const size_t one = 1;
	bool has_run = queue && out && !next->clSetKernelArg(kernel, 0, sizeof(cl_mem), &out) &&
	               !next->clSetKernelArg(kernel, 1, sizeof(room), &room) &&
	               !next->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL) &&
	               !next->clEnqueueReadBuffer(queue, out, CL_TRUE, 0, room, text, 0, NULL, NULL);
	if (out)
		next->clReleaseMemObject(out);
	if (queue)
		next->clReleaseCommandQueue(queue);
	return has_run;
}

static bool run_probe(driver next, cl_device_id device, const char *source, const char *options, char *text,
                      cl_uint room)
{
	cl_context context = device_new_context(next, device);
	if (!context)
		return false;
	cl_program program = next->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	cl_kernel kernel = program && !next->clBuildProgram(program, 1, &device, options, NULL, NULL)
	                           ? next->clCreateKernel(program, "phtrace_probe", NULL)
	                           : NULL;
	bool has_run = kernel && run_kernel(next, context, device, kernel, text, room);
	if (kernel)
		next->clReleaseKernel(kernel);
	if (program)
		next->clReleaseProgram(program);
	next->clReleaseContext(context);
	return has_run;
}

static void define(const char *name, const char *value, byte_buffer *out)
{
	int length = (int)strlen(value) - 2;
	const char *rest = value;
	char *word = name_next(&rest);
	if (length < 0)
		append_format(out, "#undef %s\n", name);
	else if (macro_is_feature_test(name))
		append_format(out, "#undef %s\n#define %s(x) phtrace%s_##x\n", name, name, name);
	else if (word) // it stands for a part of the driver, which clang has in its own way
		append_format(out, "#ifndef %s\n#define %s %s\n#endif\n", name, name, name);
	else
		append_format(out, "#undef %s\n#define %s %.*s\n", name, name, length, value + 1);
	free(word);
}

/** False if the text is cut short. */
static bool read_answers(const struct tested_macros *tested, char *text, byte_buffer *out)
{
	vec_each(macro, &tested->names)
		define(*macro, strsep(&text, "\n") ?: "", out);
	vec_each(test, &tested->features) {
		int length = (int)strcspn(*test, "(");
		const char *subject = *test + length + 1;
		append_format(out, "#define phtrace%.*s_%.*s %s\n", length, *test, (int)strlen(subject) - 1,
		              subject, strsep(&text, "\n") ?: "");
	}
	return text;
}

static char *probe(driver next, cl_device_id device, const struct tested_macros *tested,
                   const char *unit_options)
{
	size_t room = VALUE_BYTES * (tested->names.count + tested->features.count + 1);
	char *options = probe_options(unit_options), *text = ph_calloc(room + 1, 1);
	byte_buffer source = { 0 }, directives = { 0 };
	write_probe(tested, &source);
	if (tested->has_hidden_test ||
	    !run_probe(next, device, (const char *)source.items, options, text, room) ||
	    !read_answers(tested, text, &directives)) {
		directives.count = 0;
		append_format(
			&directives,
			"#error it tests what the device's compiler defines, which could not be found out\n");
	}
	vec_push(&directives, '\0');
	vec_free(&source);
	free(text);
	free(options);
	return (char *)directives.items;
}

char *macros_of_device(driver next, cl_device_id device, const struct program_unit *unit)
{
	struct tested_macros tested = tested_macros_of(unit);
	char *directives = tested.names.count ? probe(next, device, &tested, unit->options) : NULL;
	tested_macros_free(&tested);
	return directives;
}
