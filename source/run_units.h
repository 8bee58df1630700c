// source/run_units.h: the loops of one run, grouped by the translation unit whose text holds them.
#pragma once

#include "core/arena.h"
#include "events/loop_source.h"
#include "events/unit_build.h"
#include "source/nest_answer.h"

struct run_loop {
	const char *path; // where its file is now, or NULL
	const char *unit, *directory;
	uint32_t line, column, last_line;
	uint64_t cost, run_cost, longest;
	bool is_fortran;
	bool is_held;              // by the run alone, it would not be safe
	uint64_t digest;           // that a saved trace has for its file, or 0
	struct event_packet saved; // its source packet in a saved trace; the size may be 0
};

/** The loops that share a keyword in the source. */
struct run_place {
	const char *path;
	uint32_t line, column;
	VEC(uint32_t) loops;
	const char *heat;               // "cold:", "warm:" or "", by its share of the run
	bool is_held;                   // in one of its loops
	struct event_packet answer;     // a source packet, once the unit is read
	struct nest_question *question; // or NULL; about the nest that begins there
	struct event_packet nest_answer;
};

struct run_unit {
	struct unit_build build; // with the paths that hold now
	VEC(struct run_place) places;
	uint64_t cost;          // of its costliest loop
	const char *why_unread; // or NULL; for the places that have no answer
	struct arena arena;     // for the thread that reads it
};

/** All zeros is empty. */
struct run_units {
	struct arena arena;
	VEC(struct run_loop) loops; // by id
	VEC(const char *) headers;  // the folders that the program's own files came from
	VEC(struct run_unit) units;
	bool has_builds;                  // the traces of release 0.1 have none
	bool (*must_stop)(void *context); // or NULL; asked while the units are read
	void *context;
};

/** Takes note of a packet of TOPIC_LOOPS. `*loop` has the path that its file is to be read from, or none. */
void run_units_add_loop(struct run_units *run, const struct loop_record *loop);
void run_units_add_carried(struct run_units *run, struct byte_reader *in);
void run_units_add_headers(struct run_units *run, struct byte_reader *in);
void run_units_add_build(struct run_units *run, const struct event_packet *packet);
void run_units_add_saved(struct run_units *run, const struct event_packet *packet);
/** Gives each unit its places, and puts the units with the costliest loops first. */
void run_units_group(struct run_units *run);
/** NULL if each file of the unit is as the run found it. The caller frees it. */
char *unit_build_change(const struct unit_build *build);
void run_units_free(struct run_units *run);
