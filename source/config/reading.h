// source/config/reading.h: reads a unit once, under one choice of macros, in a process of its own. A front
// end can read only one unit, and frees nothing.
#pragma once

#include "source/config/alternatives.h"
#include "source/config/child.h"
#include "source/config/evidence.h"
#include "source/facts/describe.h"

typedef VEC(struct loop_place) place_list;
typedef struct unit *front_end(const struct unit_request *request);

struct reading;

/** More work on a reading's tree, which saves reading the unit again. What it writes comes back. */
struct errand {
	void (*run)(const struct errand *errand, struct unit *unit, const struct reading *reading,
	            byte_buffer *out);
	const void *subject;
	bool is_later;            // the first reading is over
	struct byte_reader first; // what it wrote there
};

struct reading_order {
	front_end *read;
	const struct compilation *compilation;
	const place_list *places; // with none, every loop of the unit's own file
	setting_list settings;
	const struct mismatch *to_beat; // or NULL. A reading that is worse has no facts and no alternatives
	const byte_buffer *matters;     // or NULL; the places that need facts, unless the reading is better
	const struct errand *errand;    // or NULL
};

/** A choice of macros that fits the program as well as the best one does. */
struct rival {
	setting_list settings;
	const byte_buffer *matters; // the places that it may change
	struct byte_reader errand;
};

struct reading {
	const char *failure; // or NULL; why no place has facts
	bool is_lost;        // with its process, so it has nothing but that
	struct mismatch mismatch;
	bool is_contradicted;
	uint64_t text_size;      // with all its headers
	size_list sizes;         // as in struct evidence
	string_list found_flags; // that made the unit compile
	alternative_list alternatives;
	place_list places;
	VEC(struct loop_source *) facts; // for each place, or NULL
	struct byte_reader errand;       // what that wrote
	// Only search_readings sets these.
	setting_list settings;
	VEC(struct rival) rivals;
};

struct child reading_start(const struct reading_order *order);
/** All that it returns is kept; see `keep`. */
struct reading reading_finish(struct child process);

// reading_codec.c
void reading_encode(byte_buffer *out, const struct reading *reading);
bool reading_decode(struct byte_reader *in, struct reading *ret);
/** The facts may be NULL. */
void facts_encode(byte_buffer *out, const struct loop_source *facts);
struct loop_source *facts_decode(struct byte_reader *in);
