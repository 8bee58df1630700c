// analysis/whatif/whatif.h: tries loop transformations on the recorded iterations. See docs/whatif.md.
// An order is legal if every read still gets the value that it got, and memory ends as it did. What the
// samples cannot show (registers, input and output, the unrecorded iterations) comes from the findings.
// An answer borrows from the samples and the findings. Its words may hold any of the target's bytes.
#pragma once

#include "analysis/whatif/nest.h"
#include "source/nest_answer.h"

enum { WHATIF_MAX_PROCESSORS = 4096 };

/** From best to worst. */
enum legality {
	LEGALITY_LEGAL,    // for the whole run
	LEGALITY_RECORDED, // for the part that was recorded, and nothing in the rest speaks against it
	LEGALITY_UNKNOWN,
	LEGALITY_ILLEGAL,
};

/** The dependence that a new order turns round. */
struct broken_dependence {
	enum dependence_kind kind;
	const char *object; // or NULL
	uint32_t source_line, sink_line;
};

/** Of the order after some steps, compared with the program's own. */
struct ruling {
	enum legality legality;
	char *reason; // one sentence; NULL if it is legal
	bool has_dependence;
	struct broken_dependence dependence;
	const char
		*suspect; // or NULL; a record that is too blurred to rule shows a broken dependence on this
};

struct whatif_step {
	char *text; // with the loops filled in, as in "interchange i j"; it can be parsed again
	struct ruling ruling;
};

struct whatif_loop {
	enum verdict before, after; // the first is that of its source loop
	const char *object;         // or NULL; what it carries, if it is dependent or a reduction
};

struct cuts {
	uint64_t between_processors; // bytes, when each outermost loop is dealt out in blocks
	uint64_t peak_live;          // bytes that cross the worst cut in time, inputs included
	uint64_t jumps;              // a plane's 64-byte lines that their array has not used of late
};

struct whatif_candidate {
	char *text; // as in "order j i"
	enum legality legality;
	unsigned parallel_depth; // of the outermost parallel loop, from 1; 0 if there is none
	struct cuts cuts;
	double seconds;     // predicted, or 0
	bool is_refused;    // it would get no edit
	bool is_unrecorded; // so it has no cuts
};

typedef VEC(struct whatif_candidate) whatif_candidates;

/** What the nest's text adds; see priced.h. */
struct text_answer {
	double seconds_before, seconds_after; // predicted for one entry on one core, or 0
	nest_sizes sizes;                     // that those are for
	struct nest_edit edit;                // with no lines if it is refused, or nothing changes
	uint64_t digest;                      // of its file
	char *assumptions;                    // or NULL; those of the edit, which only the run shows
	char *why_no_edit;                    // or NULL
	bool needs_objects;                   // the findings' objects may lift that
};

struct whatif {
	const struct loop_finding *loop;
	VEC(struct whatif_step) steps;
	struct ruling ruling;          // of the final order
	VEC(char *) conditions;        // what the rewritten source must see to, a sentence each
	struct coverage coverage;      // of the ruling; the cuts are those of the one entry in the nests
	struct nest *before, *after;   // of the same accesses; a fusion adds the following loop's.
	                               // Both are NULL if only the text could take the steps
	VEC(struct whatif_loop) loops; // one for each of `after->loops`
	bool is_by_number; // some iterations were matched by that, as their counters are not known
	unsigned processors;
	struct cuts cuts_before, cuts_after;
	whatif_candidates candidates; // of the last search, best first
	struct text_answer text;
};

/**
 * `text` has any number of steps; a verb begins each, and commas between them are optional. LOOP is a name
 * or a line, and by default the outermost. An error says why a step cannot be parsed or does not apply.
 *
 *   interchange [LOOP [LOOP]]   order LOOP LOOP...   reverse [LOOP]       tile [LOOP] SIZE[xSIZE...]
 *   unroll [LOOP] N             reroll [LOOP] N      fuse [LOOP [LOOP]]   distribute [LOOP] [at LINE...]
 *   skew [LOOP [LOOP]] [N]      search [LOOP]
 *
 * Each step takes O(n log n) in the recorded accesses, a search that for each order.
 */
struct ph_error *whatif_try(const struct samples *samples, const struct loop_findings *loops, uint32_t index,
                            const char *text, unsigned processors, struct whatif **ret);

/** A loop's record, unfolded once for any number of trials. */
struct workbench *workbench_create(const struct samples *samples, const struct loop_findings *loops,
                                   uint32_t index, unsigned processors);
/** Does now what the first trial would have to, if that is of `text`. A search is not begun. */
void workbench_prepare(struct workbench *bench, const char *text);
/** As whatif_try. An answer may outlive the bench. */
struct ph_error *workbench_try(struct workbench *bench, const char *text, struct whatif **ret);
void workbench_destroy(struct workbench *bench);

/** Only parses. */
struct ph_error *whatif_check_syntax(const char *text);
/** Takes NULL. */
void whatif_destroy(struct whatif *whatif);
/** "legal", "legal-as-recorded", "unknown" or "illegal". */
const char *legality_name(enum legality legality);
