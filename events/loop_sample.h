// events/loop_sample.h: iterations as they ran, in packets of LOOP_PACKET_SAMPLE, for views and what-ifs.
// A sample is one entry of a loop with all that ran inside it, from its start up to a limit. Each loop that
// ran is in some sample from its first entry on, unless the whole run's limit was reached first. Samples
// follow each other in the order of the run. Values that stay in registers or in private slots of a frame
// are in none, nor is a library's own state.
#pragma once

#include "events/loop.h"

/** Saved files depend on these numbers. docs/internals/packets.md gives the encoding. */
enum sample_kind {
	SAMPLE_VARIABLE = 1, // ids count up from 0; each lifetime of some storage has its own
	SAMPLE_SITE,         // the same
	SAMPLE_ENTER,        // a loop; outside any other it begins a sample
	// The innermost loop begins a source iteration. Accesses between SAMPLE_ENTER or SAMPLE_RESUME and
	// this are *moved*: the compiler took them out of the loop, so their iteration is not known.
	SAMPLE_ITERATE,
	SAMPLE_LEAVE,
	SAMPLE_CUT, // the sample ends here, though its loops went on
	SAMPLE_READ,
	SAMPLE_WRITE,
	SAMPLE_RESUME, // the loop that was just left goes on, in another piece of machine code
	SAMPLE_KINDS,
};

enum sample_site_flag {
	SAMPLE_SITE_STEPS = 1,    // it adds the same amount once in each iteration, as to a counter
	SAMPLE_SITE_UNPLACED = 2, // it is in an unrolled loop, and which copy it belongs to is not known
	SAMPLE_SITE_FLAGS = 3,
};

struct sample_variable {
	const char *name; // NULL for memory with no name, whose offsets are then from an arbitrary base
	enum medium medium;
	uint64_t element_size; // at least 1
	uint64_t row_length;   // elements in the last dimension if there are several, else 0
};

struct sample_site {
	struct source_place place;
	enum reduction reduction; // if its accesses only fold into what they touch
	uint32_t flags;           // enum sample_site_flag
};

struct sample_access {
	uint32_t variable, site;
	uint64_t offset, size; // bytes
};

struct sample_item {
	enum sample_kind kind;
	union {
		struct sample_variable variable;
		struct sample_site site;
		uint32_t loop; // its id in the loop records, which come later
		bool was_test; // on leaving: the last iteration was just the test that ended the loop
		struct sample_access access;
	};
};

/** A packet is LOOP_PACKET_SAMPLE and then whole items. */
void sample_item_encode(byte_buffer *out, const struct sample_item *item);
/** False if it is malformed. Ids and nesting are for the caller to check. */
bool sample_item_decode(struct byte_reader *in, struct sample_item *ret);
