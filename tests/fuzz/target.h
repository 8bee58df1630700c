// tests/fuzz/target.h: each target gives one parser some bytes, and passes unless that crashes, hangs or
// breaks a promise. libFuzzer runs them (fuzzer.c), and so does the ordinary build (replay.c).
#pragma once

#include "events/bytes.h"

struct target {
	const char *name;
	/** Returns whether the input was accepted, so that a replay can tell that its seeds still get in. */
	bool (*run)(const uint8_t *bytes, size_t size);
	bool takes_trace;
};

/** Each ends with an empty row. */
extern const struct target file_targets[], text_targets[], dwarf_targets[], shim_targets[], build_targets[];

/** If there is none, it lists them and ends the process; with success if `name` is NULL. */
const struct target *target_named(const char *name);

/** Writes a file in a folder that is removed at exit. The caller frees the path. */
char *scratch_file(const char *name, const uint8_t *bytes, size_t size);
/** Up to the first NUL. The caller frees it. */
char *text_of(const uint8_t *bytes, size_t size);
/** Form feeds part the pieces of a text. Empty after the last. */
const char *next_piece(char **rest);
/** Frees `err`. */
bool succeeded(struct ph_error *err);

/** Changes one record and packs the trace again. Returns the new size, or 0 if it is no whole trace. */
size_t mutate_trace(uint8_t *bytes, size_t size, size_t room, unsigned seed);
/** libFuzzer's own mutator. */
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
