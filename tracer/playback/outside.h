// tracer/playback/outside.h: a replica's dealings with the outside: what it reads and writes there, and
// whether that can be repeated. A muted replica repeats a run that has had its effects, and has none itself.
#pragma once

#include "events/playback.h"
#include "tracer/playback/stand_ins.h"

enum output_kind { OUTPUT_STANDARD, OUTPUT_FILES, OUTPUT_KINDS };

/** Set the first four, and zero the rest. */
struct outside {
	bool is_muted, digests_output;
	struct timespec unchanged_since; // a file that it reads must be no newer; or zeros
	uint32_t step;                   // noted with each file

	play_files files; // that it has read, in order
	char *obstacle;   // the first thing that it did which cannot be played back, or NULL
	bool reads_input, reads_input_to_end, has_replaced_input;
	struct u64_map known_descriptors, own_files;
	stand_ins stand_ins;
	struct XXH3_state_s *outputs[OUTPUT_KINDS];
};

/** For REPLICA_SYSTEM_CALL. Fails if the replica must not go on. */
struct ph_error *outside_enter(struct outside *outside, struct replica *replica);
/** For REPLICA_SYSTEM_RETURN. */
void outside_leave(struct outside *outside, struct replica *replica);
/** For REPLICA_SIGNAL. */
void outside_signal(struct outside *outside, const struct replica *replica);
uint64_t outside_output_digest(struct outside *outside, enum output_kind kind);
void outside_free(struct outside *outside);
