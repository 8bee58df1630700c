// analysis/whatif/samples.h: loads and checks the samples of events/loop_sample.h.
// Give the sink every event, beside the analysis. Then nest.h shows a loop, and whatif.h transforms it.
// Of several runs the last is kept, as in `loop_findings.indices`. It takes 24 bytes an access.
#pragma once

#include "events/loop_sample.h"

enum { NO_ENTRY = UINT32_MAX, SAMPLES_MAX_DEPTH = 32 };

enum sampled_kind { SAMPLED_NOTHING, SAMPLED_ENTER, SAMPLED_ITERATE, SAMPLED_READ, SAMPLED_WRITE };

struct sampled_step {
	uint32_t id; // an access's variable, or the index of the entry that begins
	uint32_t site;
	uint64_t offset;
	uint64_t size : 58, kind : 3, is_moved : 1;
};

/** One entry of a loop, with all its pieces. */
struct sampled_entry {
	uint32_t loop;       // an id for `loop_findings.indices`; not checked
	uint32_t parent;     // or NO_ENTRY
	uint32_t begin, end; // the steps after its SAMPLED_ENTER
	uint32_t iterations;
	bool is_cut;
};

/** A loop passes elements on in a register, so the samples lack the reads that the source has of them. */
struct forwarding {
	uint32_t loop;
	uint32_t flags; // CARRIED_RELOADED, CARRIED_STORED
};

struct samples {
	VEC(struct sample_variable) variables; // equal names are equal pointers
	VEC(struct sample_site) sites;
	VEC(struct sampled_step) steps;
	VEC(struct sampled_entry) entries; // in the order of the run
	VEC(struct forwarding) forwardings;
	bool is_damaged; // a packet was malformed, and the rest was left out
};

struct samples *samples_create(void);
/** For an overview of all loops, which is quick whatever their number. Call it before the first event. */
void samples_keep_brief(struct samples *samples);
/** The sink never returns an error. What it has loaded can be used between any two events. */
struct event_sink *samples_sink(struct samples *samples);
/** Takes NULL. */
void samples_destroy(struct samples *samples);
