// analysis/findings.h: what a run showed, as plain data for the reports. docs/report.md defines the terms.
// Strings come from the target and may hold any bytes.
#pragma once

#include "analysis/phases/picture.h"
#include "analysis/profile/findings.h"
#include "analysis/work.h"
#include "core/vec.h"
#include "events/event.h"

enum phase_kind {
	PHASE_READ_FORWARD,
	PHASE_READ_BACKWARD,
	PHASE_WRITE_FORWARD,
	PHASE_WRITE_BACKWARD,
	PHASE_INSERT_FRONT,
	PHASE_INSERT_BACK,
	PHASE_DELETE_FRONT,
	PHASE_DELETE_BACK,
	PHASE_KINDS,
};

/** Sums over several phases. All zeros is none. Inserts and deletes count as accesses here, with no stride.
 */
struct phase_totals {
	uint64_t repeats, accesses;
	uint64_t longest; // distinct elements
	uint64_t stride;  // in elements, always positive; 0 if it varies within or between the phases
};

/** The phases of one kind and strictness from one line. */
struct phase_finding {
	enum phase_kind kind;
	bool strict;
	struct source_place place;
	const char *via; // or NULL
	struct phase_totals all;
	struct phase_totals long_ones; // those too long to arise by chance
};

/** What one line did to an object. */
struct line_finding {
	struct source_place place;
	struct work work;
	uint64_t in_phases[2]; // [write]: its accesses that lie in linear phases
	enum site_use use;
	bool is_search; // a hand-written one
	bool is_fill;   // its clears are calls of memset
};

struct object_finding {
	struct event_object about;
	uint64_t length, instances, reads, writes;
	VEC(struct phase_finding) phases; // most accesses first
	VEC(struct line_finding) lines;   // in the order of the source
	struct work work;                 // of all lines; only this has all the reads and writes
	struct amount reallocations;      // `elements` are those moved
	const struct picture *picture;
	uint64_t footprint; // the most bytes that its instances had at once
	VEC(struct line_cost) costs;
	double cycles; // their sum
	size_t hint_count;
};

/** The constant part of a kind of hint. */
struct hint_kind {
	const char *id;      // as in "long-insert"
	const char *summary; // one sentence
};

enum { HINT_FULL_SCORE = 100000 };

struct hint {
	const struct hint_kind *kind;
	const struct object_finding *object;
	uint64_t work;  // the accesses and edits that it is about
	uint64_t score; // their share of the run's, from 1 to HINT_FULL_SCORE
	struct source_place place;
	char *class_name; // or NULL; the class or namespace of the place's function
	char *reason;
	char *advice;
	double gain;     // the share of the run's time that the advice could save, from 0 to 1
	unsigned cores;  // that this is for, if the advice is to use threads; else 0
	bool is_of_part; // only some of the run was traced, and the gain is a share of that
	bool is_in_plan; // the plan has that change as a step
	bool is_shown;   // by default: it pays, and neither a better hint nor the plan says the same
};

enum relation_kind {
	RELATION_IN_STEP,   // one statement reads or drains an object as it writes or grows another
	RELATION_HAND_OVER, // one loop produces an object's elements, and another consumes them
};

struct relation {
	enum relation_kind kind;
	const struct object_finding *from, *to;            // the same in a hand-over
	const struct phase_finding *from_phase, *to_phase; // their files and lines are known
	uint64_t accesses;
};

struct findings {
	struct event_start start; // its strings are never NULL
	bool ended;               // whether `end` is known
	struct event_end end;
	uint32_t last_thread; // from 0; each merged run has its own
	bool has_fragments;
	bool complete;
	VEC(const char *) warnings;
	uint64_t accesses;
	VEC(struct object_finding) objects; // most accesses first
	VEC(struct hint) hints;             // best first
	VEC(struct relation) relations;     // most accesses first
	struct launch_findings *launches;   // or NULL
	struct loop_findings *loops;        // or NULL
	struct profile profile;
};

/** As in "linear-read-forward". */
const char *phase_kind_name(enum phase_kind kind);
const char *storage_name(enum storage storage);
const char *object_kind_name(enum object_kind kind);
/** The sum of its operations, but for for-each passes, which are among the reads. */
uint64_t object_operations(const struct object_finding *object);
/** The part of an object's inserts' or deletes' accesses that `count` of them stand for. */
uint64_t object_edit_accesses(const struct object_finding *object, enum action action, uint64_t count);

/** The part of a phase's totals that did not come about by chance. */
const struct phase_totals *phase_telling_totals(const struct object_finding *object,
                                                const struct phase_finding *phase);

static inline bool phase_is_linear(enum phase_kind kind)
{
	return kind < PHASE_INSERT_FRONT;
}

static inline enum action phase_action(enum phase_kind kind)
{
	if (phase_is_linear(kind))
		return kind < PHASE_WRITE_FORWARD ? ACTION_READ : ACTION_WRITE;
	return kind < PHASE_DELETE_FRONT ? ACTION_INSERT : ACTION_DELETE;
}

static inline uint64_t object_accesses(const struct object_finding *object)
{
	return object->reads + object->writes;
}
/** The hints that would pay: the object's, or all if it is NULL. */
size_t shown_hint_count(const struct findings *findings, const struct object_finding *object);
