// The shim's log of programs and launches, and the directives of kernels.
#include <assert.h>
#include <fcntl.h>
#include <libgen.h>
#include <unistd.h>

#include "core/line_directives.h"
#include "opencl-shim/preprocess/includes.h"
#include "opencl-shim/preprocess/tested_macros.h"
#include "tests/fuzz/target.h"

/** Returns whether it was sound. */
static bool copy_record(uint64_t kind, struct blob body, byte_buffer *out)
{
	struct byte_reader in = blob_reader(body);
	if (kind == LOG_LAUNCH) {
		struct launch_request request;
		request_decode(&in, &request);
		if (!in.bad)
			request_encode(&request, out);
		vec_free(&request.arguments);
		return !in.bad;
	}
	append_string(out, get_string(&in));
	while (in.at < in.end) {
		struct program_unit unit;
		unit_decode(&in, &unit);
		unit_encode(&unit, out);
		vec_free(&unit.headers);
	}
	return !in.bad;
}

/** What is decoded must be the same once it is encoded and decoded again. */
static bool survives_copying(uint64_t kind, struct blob body)
{
	byte_buffer once = { 0 }, twice = { 0 };
	bool is_sound = copy_record(kind, body, &once);
	if (is_sound && (!copy_record(kind, (struct blob){ once.items, once.count }, &twice) ||
	                 once.count != twice.count || memcmp(once.items, twice.items, once.count) != 0))
		abort();
	vec_free(&once);
	vec_free(&twice);
	return is_sound;
}

static bool run_log(const uint8_t *bytes, size_t size)
{
	char *path = scratch_file("log", bytes, size);
	struct record_stream stream = { .fd = open(path, O_RDONLY | O_CLOEXEC) };
	uint64_t kind;
	bool has_launch = false;
	for (struct blob body; record_next(&stream, &kind, &body);)
		if (kind == LOG_PROGRAM || kind == LOG_LAUNCH)
			has_launch |= survives_copying(kind, body) && kind == LOG_LAUNCH;
	close(stream.fd);
	vec_free(&stream.buffer);
	free(path);
	return has_launch;
}

static struct blob blob_of(const char *text)
{
	return (struct blob){ (const uint8_t *)text, strlen(text) };
}

static void check_line_directives(const char *text)
{
	line_directive_list directives = line_directives_in(text, strlen(text));
	vec_each(directive, &directives) {
		assert(directive == directives.items || directive[-1].line < directive->line);
		assert(!directive->name || directive->name_length <= strlen(directive->name));
	}
	vec_free(&directives);
}

/** A kernel's source, its options, a header on the disk, and one that was given to clCompileProgram. */
static bool run_opencl(const uint8_t *bytes, size_t size)
{
	char *text = text_of(bytes, size), *rest = text;
	const char *source = next_piece(&rest);
	struct program_unit unit = { .source = blob_of(source), .options = next_piece(&rest) }, snapshot;
	struct blob header = blob_of(next_piece(&rest));
	char *path = scratch_file("disk.h", header.bytes, header.size);
	unit.directory = dirname(path);
	vec_push(&unit.headers, (struct unit_header){ "given.h", blob_of(next_piece(&rest)) });
	check_line_directives(source);

	byte_buffer encoded = { 0 }, expanded = { 0 };
	includes_encode_unit(&unit, &encoded);
	struct byte_reader in = blob_reader((struct blob){ encoded.items, encoded.count });
	unit_decode(&in, &snapshot);
	assert(!in.bad && snapshot.has_snapshot);
	struct tested_macros tested = tested_macros_of(&snapshot);
	bool is_accepted = includes_expand(&snapshot, &expanded) && snapshot.files.count;
	tested_macros_free(&tested);
	vec_free(&snapshot.files);
	vec_free(&snapshot.headers);
	vec_free(&unit.headers);
	vec_free(&expanded);
	vec_free(&encoded);
	free(path);
	free(text);
	return is_accepted;
}

const struct target shim_targets[] = {
	{ "log", run_log, false },
	{ "opencl", run_opencl, false },
	{ 0 },
};
