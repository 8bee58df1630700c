#include "opencl-shim/layer/macros.h"

#include "core/text.h"
#include "opencl-shim/layer/directives.h"

enum { VALUE_BYTES = 256 };

struct macro {
	char *name;
	bool is_given;      // by an option
	bool is_asked;      // a condition may depend on it
	owned_words bodies; // of its definitions
};

struct survey {
	struct u64_map macros;
	VEC(struct macro *) asked;
	owned_words tests; // such as "__has_builtin(x)"
	bool has_hidden_test;
};

/** Takes over `name`. */
static struct macro *macro_named(struct survey *survey, char *name)
{
	uint64_t id = blob_id(name, strlen(name));
	struct macro *macro = u64_map_get(&survey->macros, id);
	if (macro)
		free(name);
	else
		u64_map_put(&survey->macros, id,
		            macro = ph_memdup(&(struct macro){ .name = name }, sizeof(*macro)));
	return macro;
}

static void macro_destroy(void *value)
{
	struct macro *macro = value;
	words_free(&macro->bodies);
	free(macro->name);
	free(macro);
}

static bool is_the_same_everywhere(const char *name)
{
	static const char *const names[] = { "defined",      "_Pragma",      "__VA_ARGS__",  "__VA_OPT__",
		                             "__FILE__",     "__LINE__",     "__COUNTER__",  "__DATE__",
		                             "__TIME__",     "__func__",     "__FUNCTION__", "__inline__",
		                             "__restrict__", "__volatile__", "__asm__" };
	for (size_t at = 0; at < ARRAY_LENGTH(names); at++)
		if (strcmp(name, names[at]) == 0)
			return true;
	return starts_with(name, "__has_include");
}

static void ask(struct survey *survey, char *name)
{
	struct macro *macro = macro_named(survey, name);
	if (!macro->is_asked && !is_the_same_everywhere(macro->name))
		vec_push(&survey->asked, macro);
	macro->is_asked = true;
}

static bool is_called(const char *after_name)
{
	return after_name[strspn(after_name, " \t")] == '(';
}

static bool is_feature_test(const char *name)
{
	return (starts_with(name, "__has_") || starts_with(name, "__is_")) && !is_the_same_everywhere(name);
}

static void ask_all(struct survey *survey, const char *text, bool is_condition)
{
	for (char *name; (name = name_next(&text)); ask(survey, name)) {
		char *subject = is_feature_test(name) && is_called(text) ? name_next(&text) : NULL;
		survey->has_hidden_test |= subject && !is_condition;
		if (subject)
			vec_push(&survey->tests, ph_format("%s(%s)", name, subject));
		free(subject);
	}
}

/** Code may use the value of one such as __OPENCL_C_VERSION__. */
static void ask_reserved(struct survey *survey, const char *text)
{
	for (char *name; (name = name_next(&text));)
		if (starts_with(name, "__") && strcmp(name + strlen(name) - 2, "__") == 0 && !is_called(text))
			ask(survey, name);
		else
			free(name);
}

/** NULL if it names nothing. */
static struct macro *add_definition(struct survey *survey, const char *text)
{
	char *name = name_next(&text);
	struct macro *macro = name ? macro_named(survey, name) : NULL;
	if (macro)
		vec_push(&macro->bodies, ph_strdup(text));
	ask_reserved(survey, text);
	return macro;
}

static void survey_text(struct survey *survey, struct blob text)
{
	struct line_reader reader = { .rest = text };
	for (struct source_line line; line_next(&reader, &line);)
		if (starts_with(line.keyword, "if") || starts_with(line.keyword, "elif"))
			ask_all(survey, line.text, true);
		else if (line_is(&line, "define"))
			add_definition(survey, line.text);
		else if (!*line.keyword)
			ask_reserved(survey, line.text);
}

static void survey_unit(struct survey *survey, const struct program_unit *unit)
{
	owned_words given = option_values(unit->options, "-D");
	vec_each(definition, &given) {
		struct macro *macro = add_definition(survey, *definition);
		if (macro)
			macro->is_given = true;
	}
	words_free(&given);
	survey_text(survey, unit->source);
	vec_each(header, &unit->headers)
		survey_text(survey, header->text);
	vec_each(file, &unit->files)
		survey_text(survey, file->text);
	for (size_t at = 0; at < survey->asked.count; at++)
		vec_each(body, &survey->asked.items[at]->bodies)
			ask_all(survey, *body, false);
	for (size_t at = survey->asked.count; at--;)
		if (survey->asked.items[at]->is_given)
			vec_remove(&survey->asked, at);
}

/** The kernel writes a line for each macro and each test: "-" if it is not defined, or its value in brackets.
 */
static void write_probe(const struct survey *survey, byte_buffer *out)
{
	append_format(out, "#define phtrace_quote(x) #x\n#define phtrace_spell(x) phtrace_quote(x) \"\\n\"\n"
	                   "__constant char phtrace_text[] =\n");
	vec_each(macro, &survey->asked) {
		const char *name = (*macro)->name;
		append_format(out, "#ifdef %s\nphtrace_spell((%s))\n#else\n\"-\\n\"\n#endif\n", name,
		              is_feature_test(name) ? "phtrace_test" : name);
	}
	vec_each(test, &survey->tests)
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
	else if (is_feature_test(name))
		append_format(out, "#undef %s\n#define %s(x) phtrace%s_##x\n", name, name, name);
	else if (word) // it stands for a part of the driver, which clang has in its own way
		append_format(out, "#ifndef %s\n#define %s %s\n#endif\n", name, name, name);
	else
		append_format(out, "#undef %s\n#define %s %.*s\n", name, name, length, value + 1);
	free(word);
}

/** False if the text is cut short. */
static bool read_answers(const struct survey *survey, char *text, byte_buffer *out)
{
	vec_each(macro, &survey->asked)
		define((*macro)->name, strsep(&text, "\n") ?: "", out);
	vec_each(test, &survey->tests) {
		int length = (int)strcspn(*test, "(");
		const char *subject = *test + length + 1;
		append_format(out, "#define phtrace%.*s_%.*s %s\n", length, *test, (int)strlen(subject) - 1,
		              subject, strsep(&text, "\n") ?: "");
	}
	return text;
}

static char *probe(driver next, cl_device_id device, const struct survey *survey, const char *unit_options)
{
	size_t room = VALUE_BYTES * (survey->asked.count + survey->tests.count + 1);
	char *options = probe_options(unit_options), *text = ph_calloc(room + 1, 1);
	byte_buffer source = { 0 }, directives = { 0 };
	write_probe(survey, &source);
	if (survey->has_hidden_test ||
	    !run_probe(next, device, (const char *)source.items, options, text, room) ||
	    !read_answers(survey, text, &directives)) {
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
	struct survey survey = { 0 };
	survey_unit(&survey, unit);
	char *directives = survey.asked.count ? probe(next, device, &survey, unit->options) : NULL;
	u64_map_free(&survey.macros, macro_destroy);
	vec_free(&survey.asked);
	words_free(&survey.tests);
	return directives;
}
