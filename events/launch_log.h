// events/launch_log.h: what the analyser is asked, and what it answers. Both are streams of records: a kind,
// a size and that many bytes. The shim and `phtrace kernel` write the first; docs/internals/packets.md gives
// its format.
#pragma once

#include "events/launch.h"

#define LAUNCH_LOG_VARIABLE "PHTRACE_OPENCL_LOG"
#define LAUNCH_LOG_MAGIC "phtrace-opencl"
#define SHIM_LIBRARY "libphtrace-opencl.so"
/** The shim sets the sticky bit of a log that it could not write to. */
#define LAUNCH_LOG_FAILED_MODE 01600

enum log_record {
	LOG_HELLO = 1,    // LAUNCH_LOG_MAGIC; each process begins with it
	LOG_PROGRAM = 2,  // the device's compiler options, then one or more units
	LOG_LAUNCH = 3,   // a launch_request
	LOG_REPEAT = 4,   // the id of an earlier LOG_LAUNCH
	LOG_TRANSFER = 5, // nothing: memory was copied, filled or mapped since the last launch
	LOG_RUN = 6,      // the id of an earlier LOG_LAUNCH, and a launch_run
};

/** Under -split it holds a number of devices, split_flags, and the name of the analyser's socket. */
#define SPLIT_VARIABLE "PHTRACE_OPENCL_SPLIT"

enum split_flag { SPLIT_AUTO = 1, SPLIT_VERIFIES = 2, SPLIT_MAY_ROUND = 4 };

/** What a kernel does, beside its accesses, that bears on running it in parts. */
enum kernel_trait {
	TRAIT_PRINTS = 1,
	TRAIT_FLOATS = 2,     // arithmetic that devices may round differently
	TRAIT_COOPERATES = 4, // local memory, barriers or functions of a whole group
	TRAIT_SUB_GROUPS = 8,
	TRAIT_ADDRESSES = 16, // a buffer's address becomes data
	TRAIT_HANDLES = 32,   // it takes a sampler or a queue
};

enum answer_record {
	ANSWER_PACKET = 1,  // of TOPIC_LAUNCHES
	ANSWER_WARNING = 2, // a text, and whether launches were lost
	ANSWER_REFUSAL = 3, // a message and a hint
};

/** Bytes on the analyser's standard input. */
enum analyser_control { CONTROL_LOG_COMPLETE = 'c', CONTROL_HURRY = 'h' };

/** A span of someone else's bytes. */
struct blob {
	const uint8_t *bytes;
	size_t size;
};

struct unit_header {
	const char *name;
	struct blob text;
};

typedef VEC(struct unit_header) header_list;

/** One source text, as given to the compiler. */
struct program_unit {
	struct blob source;
	const char *name; // or NULL
	const char *options, *directory;
	header_list headers;      // given to clCompileProgram
	const char *link_options; // or NULL, if it was built in one step
	const char *macros;       // or NULL; directives that define what the device's compiler does
	bool has_snapshot;        // no file may be included but those of `files`
	header_list files;        // by absolute path, as they were at the build
};

struct request_argument {
	const char *name;  // or NULL, where its position tells
	const char *text;  // or NULL; a value as the user typed it
	struct blob value; // empty if there is none
	bool is_memory;
	struct launch_memory memory;
};

struct launch_request {
	uint64_t program; // the id of a LOG_PROGRAM, or 0 if the source is not known
	uint64_t globals; // the allocation of the program's own variables
	const char *kernel;
	struct launch_shape shape;
	VEC(struct request_argument) arguments;
};

/** A record's id is this hash of its bytes. Never 0. */
uint64_t blob_id(const void *bytes, size_t size);
void append_bytes(byte_buffer *out, const void *bytes, size_t size);
void append_blob(byte_buffer *out, const void *bytes, size_t size);
struct blob get_blob(struct byte_reader *in);
/** Adds no NUL. */
__attribute__((format(printf, 2, 3))) void append_format(byte_buffer *out, const char *format, ...);
struct blob without_byte_order_mark(struct blob text);

static inline struct byte_reader blob_reader(struct blob blob)
{
	return (struct byte_reader){ .at = blob.bytes, .end = blob.bytes + blob.size };
}

/** One write, so that processes can share a file opened for appending. Returns an errno value, or 0. */
int record_write(int fd, unsigned kind, const byte_buffer *body);

/** Follows a file of records that may still be growing. All zeros but `fd` is its start. */
struct record_stream {
	int fd;
	byte_buffer buffer;
	size_t used;
	int64_t offset;
};

/** False if no whole record is there yet. The body is valid until the next call. */
bool record_next(struct record_stream *stream, uint64_t *kind_ret, struct blob *body_ret);

// Decoded strings and blobs point into the reader's bytes. The caller frees the vectors.
void unit_encode(const struct program_unit *unit, byte_buffer *out);
void unit_decode(struct byte_reader *in, struct program_unit *ret);
void unit_free(struct program_unit *unit);
void request_encode(const struct launch_request *request, byte_buffer *out);
void request_decode(struct byte_reader *in, struct launch_request *ret);

/** Reads a whole file of up to 64 MiB, and returns an errno value or 0. */
int read_whole_file(const char *path, byte_buffer *out);
