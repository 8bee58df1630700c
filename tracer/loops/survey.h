// tracer/loops/survey.h: all that -loops has found so far, over every thread and process of a trace.
#pragma once

#include "events/loop_run.h"
#include "tracer/objects/traced.h"
#include "tracer/program/loop_map.h"

enum { UNKNOWN_SITE = 0, MAX_LOOP_SITES = 1 << 16, SITE_HAS_COPY = 0x80, COST_UNITS_IN_CYCLE = 4 };

/** The accesses of one line that play one part. */
struct loop_site {
	struct source_place place;
	const char *callee;                  // the library function that acts for that line, or NULL
	const struct machine_loop *counts;   // the loop whose counter it steps, or NULL
	const struct machine_loop *folds_in; // the only loop for which its reduction holds, or NULL
	const struct machine_loop *early_in; // the loop for whose next iteration it works, or NULL
	const struct loop_map *map;          // NULL in a library
	uint32_t inline_depth;
	const struct loop_step *store; // the one that writes there, or NULL
	bool has_other_stores;
	bool calls_stream;
	bool keeps_locale, keeps_string; // it is in the C++ library's code for those
	bool may_read_errno;             // for the program, rather than to put it back afterwards
	bool is_read_ahead;              // some of its reads have too early a time
};

/** What some memory is to the user. */
struct holder {
	struct span span; // over which this is the answer
	enum medium medium;
	struct storage_name is;
	const struct type *type; // or NULL; of `span`, if that may have members
	bool is_fresh;           // each iteration has its own, though at the same address
	bool is_temporary;       // probably so
};

/** A dependence that a loop carries between two sites, on one holder. */
struct edge {
	struct source_loop *loop;
	enum dependence_kind kind;
	uint16_t source, sink;
	struct holder holder;
	uint64_t distance; // as in struct carried_record
	uint32_t flags;
};

struct hidden_use {
	const struct source_loop *loop;
	struct hidden_record record;
};

struct survey {
	struct emitter *emitter;
	VEC(struct source_loop *) loops; // by id
	VEC(struct recursion *) recursions;
	VEC(struct loop_site) sites;
	uint8_t traits[MAX_LOOP_SITES]; // a site's enum reduction, and SITE_HAS_COPY
	struct u64_map site_ids;
	struct u64_map edges_by_key;
	VEC(struct edge *) edges;
	struct u64_map mixed;   // by loop and holder: folded into, and also used in another way
	struct u64_map origins; // by heap object: the place of its allocation
	VEC(struct hidden_use *) hidden;
	struct u64_map hidden_by_key;
	byte_buffer packet;      // that is being written
	uint64_t cost;           // of the threads that have ended, in quarters of a cycle
	struct sampler *sampler; // or NULL
};

/** `sample_limit` is as in struct trace_request. */
struct survey *survey_create(struct emitter *emitter, uint64_t sample_limit);
/** Takes NULL. */
void survey_destroy(struct survey *survey);
/** Gives it an id, unless it has one. */
void survey_add_loop(struct survey *survey, struct source_loop *loop, const struct source_loop *parent);
uint16_t survey_site(struct survey *survey, const struct loop_site *site, uint8_t traits);
struct edge *survey_edge(struct survey *survey, const struct edge *like);
void survey_note_mixed(struct survey *survey, const struct source_loop *loop, const struct holder *holder);
bool survey_is_mixed(const struct survey *survey, const struct source_loop *loop,
                     const struct holder *holder);

void survey_note_hidden(struct survey *survey, const struct source_loop *loop,
                        const struct hidden_record *use);
/** Sends `packet`, and empties it. */
void survey_send(struct survey *survey);

static inline const char *storage_name_text(const struct storage_name *name)
{
	return name->object ? name->object->about.name : name->name;
}

static inline const char *holder_name(const struct holder *holder)
{
	return storage_name_text(&holder->is);
}

static inline struct holder holder_of_variable(const struct variable *variable, struct span span,
                                               enum medium medium)
{
	return (struct holder){ span, medium, storage_name_of((struct named_part){ variable, NULL }),
		                .type = variable->type };
}

// coverage.c
void survey_send_untaken(struct survey *survey, const struct loop_map *map);
/** Of a call or tail call; NULL if it is not known. */
const char *loop_step_callee(const struct loop_step *step);
void survey_send_coverage(struct survey *survey, const loop_maps *maps);

// survey_packets.c
/** Sends the totals. Every thread must have ended. */
void survey_emit(struct survey *survey, struct program *program);
