// events/machine.h: what parallel work costs on the machine that ran the program. It travels as a packet of
// TOPIC_LOOPS, so a saved trace gives the same plan anywhere. docs/internals/models.md says how each is
// measured.
#pragma once

#include "events/bytes.h"

enum { LOOP_PACKET_MACHINE = 16 /* beside those of enum loop_packet */, MACHINE_MOST_CORES = 4096 };

/** Saved files depend on the order: add, but never renumber. */
enum machine_figure {
	MACHINE_CYCLE,          // seconds
	MACHINE_THREAD_START,   // seconds, for each thread
	MACHINE_FORK,           // seconds to set two waiting threads to work, and to see them finish
	MACHINE_DEAL,           // seconds to take a packet from a shared counter
	MACHINE_FIRST_TOUCH,    // seconds for each byte of new memory
	MACHINE_CACHE,          // bytes in the last level
	MACHINE_CORE_BANDWIDTH, // bytes a second from memory, for one core
	MACHINE_BANDWIDTH,      // and for all together
	MACHINE_SHARED_UPDATE,  // seconds for each byte of new memory that two threads read and then write
	MACHINE_FIGURES,
};

enum calibration { CALIBRATION_NONE, CALIBRATION_BUSY, CALIBRATION_QUIET };

struct machine {
	unsigned cores; // that were measured together
	enum calibration calibration;
	double figures[MACHINE_FIGURES];
};

/** Typical figures, for a trace that has none. */
struct machine machine_typical(void);
/** As in "fork_seconds". */
const char *machine_figure_name(enum machine_figure figure);
/** Whether each figure is within a factor of 10,000 of the typical one. */
bool machine_is_plausible(const struct machine *machine);

// As the encoders and decoders of events/loop.h.
void machine_encode(byte_buffer *out, const struct machine *machine);
bool machine_decode(struct byte_reader *in, struct machine *ret);
