// tracer/program/loop_map.h: one function's loops, as the machine runs them and as the source has them, and
// what each instruction means to them. Made once, for -loops. Addresses are the file's own.
#pragma once

#include "disasm/dataflow/carried.h"
#include "source/text_loops.h"
#include "tracer/program/function_plan.h"
#include "tracer/program/members.h"

/** A loop of the source, in one inlined call. */
struct source_loop {
	struct loop_record record;    // its counts are filled in as it runs; its id is NO_LOOP until then
	const struct text_loop *text; // or NULL
	struct source_loop *parent;   // in this function
	struct loop_map *map;
	uint32_t call, inline_depth; // as in struct inline_frame
	uint32_t machine_count;
	uint32_t first_step, end_step; // all that are its own, or in its machine loops, lie between these
	bool is_users;
	bool has_newer_text; // a copy that -source-dir found, which may differ from what was compiled
	bool in_function;    // that -function names
	bool was_sampled;
	bool has_unsure_distances;
	uint32_t hard_flows;     // see tracer/loops/settling.c
	uint64_t hard_variables; // a loop_line_bit for the declaration of each that those are on
	uint32_t period_failures,
		period_wait; // attempts, and iterations to the next; see tracer/loops/period.h

	// See loop_peels.c.
	const struct machine_loop *counted_by; // or NULL
	enum direction counted_direction;
	uint32_t iteration_bytes; // 0 if its peeled accesses cannot be counted
	uint32_t peeled_bytes;    // that do not yet make an iteration
};

/** A vectorised or versioned source loop has several. */
struct machine_loop {
	struct source_loop *source;  // NULL if it is not followed, as in a library's template
	struct machine_loop *parent; // the nearest that is followed
	uint32_t index, depth;       // the second counts those that are followed, itself too
	uint32_t copies;             // source iterations in one of its own
	uint64_t copies_version;     // counts changes to those and to their lanes, which first accesses bring
	uint64_t step_divisor;       // of all its inductions' constant steps; 0 if it has none
	uint32_t doubts;             // that hold if it runs
	bool is_leaf;                // nothing can be entered while it runs
	bool is_innermost;
	bool is_counted;      // it has an exit by count
	bool has_unit_step;   // some counter goes up or down by one
	bool has_fixed_trips; // the compiler knew how often it goes round
	bool has_unsure_copies;
	bool is_rotated;    // each pass ends with writes of the next iteration; see loop_heads.c
	bool ticks_at_head; // and iterations are taken to begin with those
	bool has_run;
	struct source_loop *escapes;       // a loop around its source that it runs outside of, or NULL
	const struct loop_step *data_exit; // one that may leave it on a test of data, or NULL
	carried_values carried;
	VEC(const struct loop_step *) hoisted_loads; // whose values it uses, and that may be of thread-locals
};

enum { UNKNOWN_COPY = UINT8_MAX, MAX_COPIES = 128, LEAST_VECTOR_BYTES = 16 };

/** A call that the tracker must hear of. */
enum notice { NOTICE_NONE, NOTICE_ONCE_BEGINS, NOTICE_ONCE_ENDS, NOTICE_READS_ERRNO };

/** What a user would call some storage. */
struct storage_name {
	const struct traced_object *object; // or NULL; its name may yet improve
	const char *name;                   // or NULL
	const struct member_path *member;   // or NULL
	struct source_place declared;       // as in struct carried_record
	bool is_thread_local;
	bool is_pointer; // to the struct that has the member
};

struct loop_step {
	struct loop_map *map;
	struct machine_loop *loop;  // the innermost that is followed, or NULL
	struct source_loop *source; // the innermost that its line is in, or NULL
	struct source_loop
		*peeled_from;        // whose work it does outside all of that loop's machine loops; or NULL
	uint64_t position;           // equal for the copies of one expression; 0 if it has none
	struct loop_step *next_copy; // round the ring of those at that position
	uint64_t lines;              // the same, but for the columns
	uint8_t inline_depth;        // of the innermost function of the user's
	bool in_control;             // of `source`, rather than in its body
	bool is_users;               // it has a line of the user's, perhaps that of an inlined call
	const struct machine_loop
		*head_of; // for whose next iteration it works, after the test or before all; or NULL
	bool has_run;
	uint8_t notice;              // enum notice
	struct call_mark *call_mark; // or NULL; see call_marks.h

	// Before it:
	bool is_marked;    // loops may have been entered or left
	bool is_header;    // an iteration of `loop` begins
	bool has_one_path; // and each of its branches has one way out of it
	bool is_restart;   // no loop that has been left can go on in another part
	bool knows_frame;  // `loop` is a leaf, and no other can have ended; so the frame need not be recorded

	// Its access:
	bool is_shadowed;
	bool is_in_frame;
	bool needs_name;        // so `touched` is set outside loops too
	bool is_early;          // a load for the next iteration of `loop`, moved to the end of this one
	bool is_moved_store;    // a peeled one with no twin in the loop
	uint8_t peeled_bytes;   // for which a peeled one counts
	uint8_t copy;           // which of `loop`'s copies makes it, or its first lane
	int8_t lane_step;       // from one lane's copy to the next's
	uint8_t lane_bytes;     // 0 if they are not known
	uint32_t element_bytes; // of the array that it first touched, if a pass moves over whole ones; else 0
	bool is_widened;        // it loads a whole word or vector where it needs `lane_bytes`
	bool stores_count;      // a value that follows from the iteration's number
	bool is_copied;         // it would be there once for each copy
	int64_t offset, stride; // of an address with a fixed step; else 0
	uint64_t base;          // equal for addresses that differ by their offsets
	const char *callee;     // of a library call, or NULL
	const struct storage_name *touched; // what it first touched in a loop, or NULL

	// Its branch:
	bool may_exit;
	bool leads_on;          // to more of the loop than its header
	bool exits_by_count;    // rather than on data
	bool exits_to_version;  // on a test that never changes, as when the compiler has made a loop for each
	                        // outcome
	bool exits_before_body; // so the last pass of the header is no iteration
};

/** A variable with a fixed place in the frame. */
struct framed_variable {
	const struct variable *variable;
	struct frame_offset {
		bool is_from_sp; // in a realigned frame; else from the canonical frame address
		int64_t bytes;
	} at;
	uint64_t size;
};

struct loop_map {
	struct image *image;
	const struct function *function;
	struct routine routine;
	struct loop_step *steps;       // one for each of the routine's
	struct machine_loop *machines; // one for each of the routine's loops
	struct store_roles roles;
	struct u64_map sources, lifetimes;
	VEC(struct framed_variable) variables;
	VEC(struct frame_offset) slots; // from PLACE_FIRST_SLOT on
	struct recursion *recursion;    // or NULL; the survey's
	bool only_reads; // a recursive one that neither stores beyond its frame nor calls another
	bool makes_calls;
	bool uses_errno;
	bool is_unoptimised;
};

typedef VEC(struct loop_map *) loop_maps;

/** NULL if it has no code that can be read. */
struct loop_map *loop_map_of(struct address_space *space, const struct code_mapping *code,
                             const struct function *function);
void loop_map_destroy(void *map);
/** NULL if no instruction begins at `pc`. */
struct loop_step *loop_map_step_at(struct loop_map *map, ph_addr pc);

static inline uint32_t loop_step_index(const struct loop_step *step)
{
	return step - step->map->steps;
}

static inline const struct step *loop_step_code(const struct loop_step *step)
{
	return &step->map->routine.steps.items[loop_step_index(step)];
}

static inline const struct mem_operand *loop_step_operand(const struct loop_step *step)
{
	return &loop_step_code(step)->insn.operands[0];
}

/** True if the two are copies of one access in the source. */
static inline bool loop_steps_are_twins(const struct loop_step *a, const struct loop_step *b)
{
	return a->position == b->position && a->is_shadowed && b->is_shadowed &&
	       loop_step_operand(a)->direction == loop_step_operand(b)->direction;
}

static inline bool loop_step_runs_in_each_pass(const struct loop_step *step)
{
	return loop_always_passes(&step->map->routine, step->loop->index, loop_step_code(step)->block);
}

/** Of its header. */
static inline ph_addr machine_loop_address(const struct loop_map *map, const struct machine_loop *loop)
{
	const struct routine *routine = &map->routine;
	return routine->steps.items[routine->blocks.items[routine->loops.items[loop->index].header].first]
	        .insn.address;
}

// loop_sources.c
/** Sets each step's `source` and `position`, and each machine loop's `source`. It may dissolve loops. */
void loop_map_find_sources(struct loop_map *map);
/** As text_loop_at, in a file that some step has lines of. */
const struct text_loop *loop_map_text_at(const struct loop_map *map, const char *path, uint32_t line,
                                         uint32_t column);
/** Also true of itself. */
bool source_loop_encloses(const struct source_loop *outer, const struct source_loop *inner);
/** The line of a step within the loop's own function, or 0 if it is elsewhere. */
uint32_t loop_step_line_within(const struct loop_step *step, const struct source_loop *source);
/** A loop_line_bit for each line of its source that stores or calls within it. */
uint64_t machine_loop_stored_lines(struct loop_map *map, const struct machine_loop *loop);
/** For the loop of an algorithm that was not inlined. */
void source_loop_place_at_call(struct source_loop *source, const struct code_point *call);
void source_text_destroy(void *text);

// loop_frame.c
/** Lists the variables, and gives the steps the slots that no pointer can reach. */
void loop_map_find_slots(struct loop_map *map);
/** False if the address is not at a fixed place in the frame. */
bool loop_map_frame_offset(const struct loop_map *map, const struct address_form *form, ph_addr pc,
                           struct frame_offset *ret);
bool loop_map_variable_offset(const struct loop_map *map, const struct variable *variable, ph_addr pc,
                              struct frame_offset *ret);
/** The first of those that lie there at some time, or NULL. */
const struct framed_variable *loop_map_variable_at(const struct loop_map *map, struct frame_offset at);
bool frame_parts_overlap(struct frame_offset a, uint64_t a_size, struct frame_offset b, uint64_t b_size);

// loop_names.c
struct named_part {
	const struct variable *variable;  // or NULL
	const struct member_path *member; // or NULL
};

/** Of a local variable, as a loop sees it. One that lies apart is dead throughout. */
enum lifetime { LIFETIME_APART, LIFETIME_ITERATION, LIFETIME_LOOP };

static inline struct storage_name storage_name_of(struct named_part part)
{
	return (struct storage_name){ .name = part.variable->name,
		                      .member = part.member,
		                      .declared = part.variable->place };
}

bool source_loop_has_in_body(const struct source_loop *loop, const struct source_place *place);
enum lifetime source_loop_lifetime(const struct source_loop *loop, const struct variable *variable);
/** By the variable that its address is in, or comes from. */
struct storage_name loop_step_name_operand(const struct loop_step *step);
/** By what it was seen to touch, if that has a name. */
struct storage_name loop_step_name_store(const struct loop_step *store);
struct named_part machine_loop_name_value(const struct machine_loop *loop, const struct carried_value *value);

// loop_heads.c
/** Needs its exits and carried values. Drops those that are made for the next iteration. */
void machine_loop_find_head(struct loop_map *map, struct machine_loop *loop, const struct values *values);

// loop_hoists.c
void loop_map_find_hoisted_loads(struct loop_map *map, const struct values *values);

// loop_once.c
bool loop_step_releases_guard(const struct loop_step *step);
/** Gives notices to the calls that begin and end them. */
void loop_map_find_initialisers(struct loop_map *map, const struct values *values);

// loop_copies.c
/** gcc loads two neighbours where it needs one, and then replaces the second. */
void loop_step_find_unused_half(struct loop_step *step, const struct values *values);
/** Notes how the loop's accesses move, and how wide their lanes are. */
void machine_loop_study_accesses(struct loop_map *map, struct machine_loop *loop, struct loop_motion *motion);
/** Finds how far it is unrolled. Call it again when the width of some lanes has been learnt. */
void machine_loop_find_copies(struct loop_map *map, struct machine_loop *loop);

/** For a step that has touched an array with such elements. */
void loop_step_learn_element(struct loop_step *step, uint64_t element_size);
/** 0 if its calls do not tell. */
uint32_t machine_loop_copies_by_calls(struct loop_map *map, const struct machine_loop *loop);
/** True if a pass stands for several iterations, and their stores or calls were not told apart. */
bool machine_loop_hides_copies(struct loop_map *map, const struct machine_loop *loop);

/** DOUBT_NO_LOADS and DOUBT_NO_CALLS, if they hold. */
uint32_t machine_loop_absences(const struct loop_map *map, const struct machine_loop *loop);

// loop_peels.c
/** What one source iteration loads or stores as it moves along; 0 if that varies. */
uint32_t machine_loop_iteration_bytes(struct loop_map *map, const struct machine_loop *loop,
                                      enum direction direction);
/** Call it again when the loop's copies have changed. */
void machine_loop_count_peeled(struct loop_map *map, const struct machine_loop *loop);

// loop_counts.c
/** When the run has ended. Sets `has_unsure_count` and `has_unsure_distances`. */
void loop_map_judge_counts(struct loop_map *map);

// loop_empties.c
/** The same, for iterations that did nothing and so left no access to count. */
void loop_map_doubt_empty_iterations(struct loop_map *map);

// forks.c
/** Sets `forks_plainly`. It must come before the image's first map. */
void image_find_forks(struct address_space *space, const struct code_mapping *code);
void loop_map_study_forks(const struct loop_map *map, const struct values *values);

// loop_callees.c
void loop_map_build_routine(struct address_space *space, const struct code_mapping *code,
                            const insn_list *insns, const struct function *function, struct routine *ret);

// NOLINTBEGIN(bugprone-macro-parentheses): a declarator
/** Declares `step` as each loop_step of the machine loop in turn, with those of its inner loops. */
#define machine_loop_each_step(step, map, loop)                                                              \
	vec_each(block_, &(map)->routine.loops.items[(loop)->index].blocks)                                  \
		for (struct loop_step *step = (map)->steps + (map)->routine.blocks.items[*block_].first;     \
		     step < (map)->steps + (map)->routine.blocks.items[*block_].end; step++)
// NOLINTEND(bugprone-macro-parentheses)
