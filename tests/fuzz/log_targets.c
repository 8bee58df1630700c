// The shim's log of programs and launches. What is decoded must be the same once it is encoded and decoded
// again.
#include <fcntl.h>
#include <unistd.h>

#include "events/launch_log.h"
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

const struct target log_targets[] = { { "log", run_log, false }, { 0 } };
