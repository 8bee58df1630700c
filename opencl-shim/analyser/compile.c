#include "opencl-shim/analyser/compile.h"

#include <errno.h>
#include <llvm/Config/llvm-config.h>
#include <unistd.h>

#include "core/subprocess.h"
#include "core/text.h"
#include "opencl-shim/analyser/headers.h"
#include "opencl-shim/preprocess/includes.h"
#include "opencl-shim/preprocess/tested_macros.h"

enum { COMPILE_SECONDS = 60 };

// No optimisation may run, since it would drop and invent accesses. -O1 only makes clang emit `inline`
// bodies.
static const char fixed_options[] =
	"-x cl -target spir64 -cl-std=CL1.2 -O1 -Xclang -disable-llvm-passes -Xclang "
	"-disable-lifetime-markers "
	"-gline-tables-only -cl-kernel-arg-info -cl-no-stdinc -Xclang -finclude-default-header "
	"-w -ferror-limit=10 -fno-color-diagnostics -emit-llvm -c -o - -";

/** Keeps the options that change what the source means. The rest are for one vendor's compiler. */
static void add_options(const char *text, owned_words *command)
{
	static const char *const kept[] = { "-D",
		                            "-U",
		                            "-I",
		                            "-cl-std=",
		                            "-cl-single-precision-constant",
		                            "-cl-fast-relaxed-math",
		                            "-cl-unsafe-math-optimizations",
		                            "-cl-finite-math-only",
		                            "--target=spir" };
	owned_words words = words_split(text, "\"");
	for (size_t at = 0; at < words.count; at++) {
		const char *word = words.items[at];
		bool is_kept = false, takes_next = strlen(word) == 2 || strcmp(word, "-include") == 0;
		for (size_t kind = 0; kind < ARRAY_LENGTH(kept); kind++)
			is_kept |= starts_with(word, kept[kind]);
		if (starts_with(word, "-cl-ext="))
			vec_push(command, ph_strdup("-Xclang"));
		else if ((!is_kept && strcmp(word, "-include") != 0) || (takes_next && at + 1 == words.count))
			continue;
		vec_push(command, ph_strdup(word));
		if (takes_next)
			vec_push(command, ph_strdup(words.items[++at]));
	}
	words_free(&words);
}

static byte_buffer text_to_compile(const struct program_unit *unit, bool has_device)
{
	struct blob source = without_byte_order_mark(unit->source);
	byte_buffer text = { 0 };
	append_format(&text, "%s%s#line 1 \"", has_device ? "#undef __SPIR__\n#undef __SPIR64__\n" : "",
	              unit->macros ?: "");
	for (const char *at = unit->name ?: "<stdin>"; *at; at++) {
		if (*at == '"' || *at == '\\')
			vec_push(&text, '\\');
		vec_push(&text, *at == '\n' ? '?' : *at);
	}
	append_bytes(&text, "\"\n", 2);
	append_bytes(&text, source.bytes, source.size);
	return text;
}

static struct ph_error *run_clang(owned_words *command, const struct program_unit *unit,
                                  const byte_buffer *text, byte_buffer *out)
{
	vec_reserve(command, command->count + 1);
	command->items[command->count] = NULL;
	bool has_directory = unit->directory && access(unit->directory, X_OK) == 0;
	struct subprocess clang = { (const char *const *)command->items,
		                    has_directory ? unit->directory : NULL, text->items, text->count,
		                    .seconds = COMPILE_SECONDS };
	struct subprocess_result result;
	struct ph_error *err = subprocess_run(&clang, &result);
	while (result.errors.count && vec_last(&result.errors) == '\n')
		result.errors.items[--result.errors.count] = '\0';
	if (err)
		ph_error_hint(err, "install it with: apt-get install %s", command->items[0]);
	else if (result.timed_out)
		err = ph_error_new("clang took more than %d seconds", COMPILE_SECONDS);
	else if (result.wait_status)
		err = ph_error_hint(ph_error_new("clang cannot compile %s", unit->name ?: "the program"),
		                    "%s", (const char *)result.errors.items);
	else
		append_blob(out, result.output.items, result.output.count);
	subprocess_result_free(&result);
	return err;
}

static bool is_in_source(const struct ph_error *err)
{
	return err && err->hint && !err->os_error;
}

/** clang's table of built-ins is far quicker to load than its header, but lacks some, such as vstore_half. */
static struct ph_error *run_with_builtins(owned_words *command, const struct program_unit *unit,
                                          const byte_buffer *text, byte_buffer *out)
{
	vec_push(command, ph_strdup("-Xclang"));
	vec_push(command, ph_strdup("-fdeclare-opencl-builtins"));
	struct ph_error *err = run_clang(command, unit, text, out);
	free(command->items[--command->count]);
	free(command->items[--command->count]);
	if (!is_in_source(err))
		return err;
	ph_error_free(err);
	return run_clang(command, unit, text, out);
}

static struct ph_error *compile_unit(const struct program_unit *unit, const char *device, byte_buffer *out)
{
	byte_buffer text = text_to_compile(unit, device);
	owned_words command = words_split(fixed_options, "");
	vec_insert(&command, 0, ph_format("clang-%d", LLVM_VERSION_MAJOR));
	char *headers;
	struct ph_error *err = headers_lay_out(unit, &command, &headers);
	add_options("-I.", &command);
	add_options(device ?: "", &command);
	add_options(unit->options, &command);
	err = err ?: run_with_builtins(&command, unit, &text, out);
	// Many drivers take later features without being asked.
	if (is_in_source(err) && !strstr(unit->options, "-cl-std=")) {
		add_options("-cl-std=CL2.0", &command);
		struct ph_error *again = run_with_builtins(&command, unit, &text, out);
		ph_error_free(again ?: err);
		err = again ? err : NULL;
	}
	headers_remove(headers);
	words_free(&command);
	vec_free(&text);
	return err;
}

struct ph_error *compile_program(struct blob record, byte_buffer *out)
{
	struct byte_reader in = blob_reader(record);
	const char *device = get_string(&in);
	struct ph_error *err = NULL;
	do {
		struct program_unit unit;
		unit_decode(&in, &unit);
		err = in.bad ? ph_error_new("the program's record is damaged")
		             : compile_unit(&unit, device, out);
		unit_free(&unit);
	} while (!err && in.at < in.end);
	return err;
}

static bool is_up_to_device(const char *name)
{
	return (starts_with(name, "__") || starts_with(name, "cl_")) &&
	       strcmp(name, "__OPENCL_C_VERSION__") != 0 && strcmp(name, "__cplusplus") != 0;
}

char *compile_device_macros(struct blob record)
{
	struct byte_reader in = blob_reader(record);
	if (get_string(&in))
		return NULL;
	struct program_unit unit, with_headers;
	byte_buffer snapshot = { 0 }, list = { 0 };
	unit_decode(&in, &unit);
	char *directory = getcwd(NULL, 0);
	unit.directory = directory;
	includes_encode_unit(&unit, &snapshot);
	free(directory);
	in = blob_reader((struct blob){ snapshot.items, snapshot.count });
	unit_decode(&in, &with_headers);
	struct tested_macros tested = tested_macros_of(&with_headers);
	vec_each(name, &tested.foreign)
		if (is_up_to_device(*name))
			append_format(&list, "%s%s", list.count ? ", " : "", *name);
	if (list.count)
		vec_push(&list, '\0');
	tested_macros_free(&tested);
	unit_free(&with_headers);
	unit_free(&unit);
	vec_free(&snapshot);
	return (char *)list.items;
}
