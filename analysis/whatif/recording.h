// analysis/whatif/recording.h: a loop's recorded entries, as near to the source as the samples allow.
// Private. Counters are left out, and what the compiler moved out of a loop is put back into it.
#pragma once

#include "analysis/whatif/loop_text.h"
#include "analysis/whatif/order.h"
#include "core/u64_map.h"

struct recorded_variable {
	const struct sample_variable *about;
	uint64_t begin, end; // the bytes that were touched
	uint32_t array;
	uint64_t position; // of the element that holds `begin`
	bool is_private;   // each iteration sets it before it reads it
	bool is_dead_after;
};

struct recorded_access {
	uint32_t variable, site;
	uint64_t offset, size;
	uint32_t first_cell, end_cell;
	enum reduction fold;
	bool is_write;
};

/** Bytes that no access divides. Entries share none. */
struct cell {
	uint32_t variable;
	uint64_t offset;
};

/** What is known of one source loop in the recording. */
struct loop_facts {
	const struct loop_finding *finding;
	uint32_t loop; // in the original order
	struct source_text *text;
	struct loop_header header;
	bool ends_alike;   // its start follows an outer counter and its end does not, so values count back
	bool start_varies; // or may, in a way that leaves the counters' values unknown
	uint32_t forwards; // as in struct forwarding
	bool has_restored_reads; // those were put back, from the loads that fill the registers at first
	bool is_blurred;         // it is not known in which iteration some access to written storage lies
	uint32_t trips;          // of its first entry
	uint64_t entries;
};

/** What the line of an access says. */
struct site_text {
	struct assignment assignment;
	bool is_scanned, reads_target;
	struct u64_map reads; // by another site: whether this reads that one's target, as a bool
};

struct recording {
	_Atomic unsigned references;
	const struct samples *samples;
	const struct loop_findings *findings;
	const struct loop_finding *root;
	struct coverage coverage;
	struct order order;                   // the program's own
	VEC(struct recorded_access) accesses; // in that order
	VEC(struct recorded_variable) variables;
	VEC(struct cell) cells; // each ends where the next begins
	VEC(struct nest_array) arrays;
	VEC(struct loop_facts) facts;
	VEC(const char *) counters; // that were left out
	VEC(struct source_text *) texts;
	struct site_text *sites; // while it is unfolded; one for each of the samples'
	bool misses_between;     // what ran between the loop and a follower was not recorded
};

struct recording_request {
	const struct samples *samples;
	const struct loop_findings *findings;
	uint32_t index;
	unsigned followers; // how many of the loops after it to take too
	bool takes_all;     // every entry, not just the longest
	size_t enough;      // rows after which no loop begins another iteration; 0 for all that fit
};

// recording.c
struct ph_error *recording_create(const struct recording_request *request, struct recording **ret);
/** Whether `takes_all` makes a difference. */
bool recording_has_several(struct recording_request request);
/** One with the facts and names of the loops, but no rows. It takes O(entries). */
struct recording *recording_outline(const struct recording_request *request);
/** Drops a reference. Takes NULL. */
void recording_release(struct recording *recording);
struct loop_facts *recording_facts(const struct recording *recording, const struct loop_finding *finding);
/** NULL if the findings have none. */
const struct loop_finding *entry_finding(const struct samples *samples, const struct loop_findings *findings,
                                         uint32_t entry);
bool place_is_in_loop(const struct source_place *place, const struct loop_finding *loop);
bool is_same_function(const struct source_place *a, const struct source_place *b);
/** Whether a name in the findings or the source stands for that object. Either may be NULL. */
bool names_agree(const char *name, const char *object);

// unfold.c
struct unfolding;
/** `budget` is the number of rows after which no iteration is begun. */
struct unfolding *unfolding_begin(struct recording *recording, size_t budget);
/** From here on, no storage is shared with what came before. */
void unfolding_separate(struct unfolding *unfolding);
void unfold_entry(struct unfolding *unfolding, uint32_t entry);
/** The accesses among these steps, as outside any loop. */
void unfold_between(struct unfolding *unfolding, uint32_t begin, uint32_t end);
void unfolding_end(struct unfolding *unfolding);

// forwarded.c
/** Before a write in the loop of `facts` is added: adds the reads that its statement took from registers. */
void restore_reads(struct recording *recording, const struct loop_facts *facts, const struct coordinate *path,
                   unsigned depth, const struct recorded_access *write);
void site_texts_free(struct recording *recording);

// facts.c
/** Adds it and its loop if it is new. `around` are the facts of the `depth` loops that it runs in. */
uint32_t facts_for(struct recording *recording, const struct loop_finding *finding, const uint32_t *around,
                   unsigned depth);

/** The flags of its struct forwarding, or 0. */
uint32_t loop_forwards(const struct recording *recording, const struct loop_finding *finding);

// storage.c
/** Leaves out the counters, and finds cells and arrays. Returns the cells that all accesses touch. */
uint64_t recording_study_storage(struct recording *recording);

static inline const struct source_place *access_place(const struct recording *recording, uint32_t access)
{
	return &recording->samples->sites.items[recording->accesses.items[access].site].place;
}

static inline uint64_t cell_size(const struct recording *recording, uint32_t cell)
{
	return recording->cells.items[cell + 1].offset - recording->cells.items[cell].offset;
}

/** "a[3][4]". `index` counts elements. The caller frees it. */
char *element_name(const struct nest_array *array, uint64_t index);

// nest.c
/** Takes over the order, and adds a reference to the recording. */
struct nest *nest_create(struct recording *recording, struct order order);
/** Returns it, to be destroyed once more. */
struct nest *nest_share(struct nest *nest);
