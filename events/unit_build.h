// events/unit_build.h: how one translation unit was built, as far as its debug information says.
// It is all that reading the unit's source needs besides the files, so a saved trace can be read again.
// The packet follows the run's loops and comes before their sources.
#pragma once

#include "events/bytes.h"

enum { LOOP_PACKET_BUILD = 17 /* beside those of enum loop_packet */, MD5_BYTES = 16, TYPE_LEVELS = 5 };

struct code_position {
	uint32_t line, column; // the column is 0 if it is not known
	bool is_empty;         // it marks a statement, and has no instruction
};

/** The size of a type, then that of its element or target, and so on. A size is 0 if it is not known. */
struct type_outline {
	uint64_t sizes[TYPE_LEVELS];
	uint32_t levels;
	bool is_floating, is_unsigned; // the last level
};

/** Or a function, whose type has no levels. */
struct built_variable {
	const char *name; // unqualified
	uint32_t line;
	struct type_outline type;
};

/** One of the program's own files. A header that has only macros is seldom among them. */
struct built_file {
	const char *path;
	uint64_t digest;  // loop_source_digest of the file as the run found it, or 0
	bool was_current; // the run found it no newer than the program
	bool has_md5;
	uint8_t md5[MD5_BYTES];               // the compiler's
	VEC(struct code_position) code;       // the line table's rows and the inlined calls, ascending
	VEC(struct built_variable) variables; // ascending by line; for Fortran, only functions
};

struct unit_build {
	const char *path;      // of the file that was compiled
	const char *directory; // where the compiler ran
	const char *producer;  // or NULL; the compiler and the options that it recorded
	const char *flags;     // or NULL; those of -cflags
	uint64_t linked_at;    // the program's date in seconds, or 0
	bool is_fortran;
	bool has_moved;           // -source-dir found its files, so their dates say nothing
	VEC(const char *) macros; // "NAME VALUE" for each that was defined before the first line; from -g3
	VEC(struct built_file) files;
	VEC(uint32_t) loops; // the ids of those that it holds
};

// The encoder and decoder are as in events/loop.h. Call unit_build_free even if decoding fails.
void unit_build_encode(byte_buffer *out, const struct unit_build *build);
bool unit_build_decode(struct byte_reader *in, struct unit_build *ret);
/** Whether a file of that date was written after the program. Clocks of file servers differ a little. */
static inline bool unit_build_is_older(const struct unit_build *build, int64_t seconds)
{
	return build->linked_at && seconds > (int64_t)build->linked_at + 2;
}

/** Frees the lists, which own none of their strings. */
void unit_build_free(struct unit_build *build);
