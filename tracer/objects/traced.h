// tracer/objects/traced.h: the front's picture of a process and its threads, as of the last record read.
// The target itself is usually further on; only code that runs while a thread is stopped may look at it.
#pragma once

#include "tracer/objects/emitter.h"
#include "tracer/probes/probe.h"
#include "tracer/program/stack_walk.h"

struct traced_thread;

/** Follows each thread's records in a pass of its own, as -fragments does. */
struct listener_ops {
	void (*begin)(void *listener, struct traced_thread *thread);
	/** As records_read. */
	const uint64_t *(*read)(struct traced_thread *thread, const uint64_t *record, const uint64_t *end,
	                        uint64_t until);
	void (*end)(struct traced_thread *thread);
};

/** Shared by all the processes of a trace. */
struct trace {
	struct program program;
	struct emitter emitter;
	struct survey *survey;                   // NULL without -loops
	const struct listener_ops *listener_ops; // or NULL
	void *listener;
	uint64_t listened; // the accesses that it has counted
	bool only_listens; // no object is wanted, so the records need no other pass
	struct u64_map heap_contexts;
	VEC(struct heap_context *) heap_contexts_by_id; // from 1
	struct u64_map type_paths;
	struct u64_map headers;     // see heap_objects; by the hash of the type's name
	struct u64_map block_texts; // by call and type
	uint32_t thread_count;
	uint64_t began, naming_time; // nanoseconds
	bool has_unexamined_context;
};

enum { CONTEXT_CALLER_SHIFT = 32 };

struct call_entry {
	ph_addr sp; // before the call
	struct code_point *point;
	struct code_point *operation; // the call that the library code under this one is part of, or NULL
	struct code_point *enclosing; // the same for the user's code, when that is called back
	uint64_t context;             // the thread's, under this call
	bool is_tail, inside;
};

struct stack_object {
	ph_addr cfa, begin;
	uint64_t size, owner;
};

/** Where a variable lies. */
struct placing {
	ph_addr cfa;
	struct span span; // empty if it is in no frame
	uint64_t row_length;
	bool size_is_known;
};

struct tls_block {
	struct image *image;
	ph_addr address;
};

struct heap_block {
	ph_addr address;
	uint64_t size;
	struct heap_context *context; // NULL if the program did not ask for it itself
};

/** A call of one of the program's own allocators. */
struct carving {
	struct code_point *call; // NULL if there is none
	uint64_t size;
	struct heap_block allocated; // during it; the latest
	bool is_waiting;             // that block has no objects until the result tells where they begin
};

/** Of a std::list: addresses of nodes, or of a list's header. */
struct splice {
	uint64_t position, first;
	ph_addr end;
};

enum { RECENT_PLACINGS = 32, PLACING_WORDS = 3 };

struct traced_thread {
	struct traced_process *process;
	pid_t tid;
	uint32_t number;
	struct user_regs_struct first_regs;

	struct ring ring;
	uint64_t position, known_end; // cursors
	const uint64_t *read_end;     // pieces begin no record from here on
	uint64_t clock;               // its last stamp
	struct shortcuts shortcuts;   // those that are off for it just now
	struct tracker *tracker;      // NULL without -loops
	uint64_t tally;               // the part of its area's that has been charged
	struct strand *strand;        // NULL without -fragments

	// What a site depends on: in library code the innermost recorded call, and in the user's the
	// enclosing one.
	union {
		struct code_point *contexts[2];
		struct {
			struct code_point *caller, *enclosing;
		};
	};
	uint64_t context; // all three as a number: the caller's id, then twice the enclosing one's, plus
	                  // `inside`
	bool inside;      // that call comes from the function that -function names
	VEC(struct call_entry) calls;
	VEC(struct stack_object) stack_objects;
	struct recent_placing {
		const struct probe *probe;
		uint64_t words[PLACING_WORDS];
		struct placing placing;
	} recent_placings[RECENT_PLACINGS]; // a loop comes to the scope of its arrays again and again
	ph_addr fs_base;
	VEC(struct tls_block) tls_blocks;
	unsigned tls_version; // counts changes to those
	ph_addr wrapper_return;
	struct heap_block released;   // kept in case a realloc fails
	struct region carried;        // what a realloc hands on to its new block
	VEC(struct region *) growths; // vectors' new blocks
	ph_addr last_deque_block;
	struct pool *hash_pool; // that it last added a node to, on this line
	uint32_t hash_line;
	struct carving carving;
	struct splice splice; // the latest

	VEC(struct span) unread_blocks; // examined while the records are held back, so not yet regions
	VEC(struct pending_name *) pending_names;
	VEC(uint64_t) wanted_returns; // naming wants a look when the thread returns to one of these
	bool wants_step;              // or after its next instruction
	bool held;                    // its records wait until a block has its name

	VEC(uint64_t) armed_returns; // the translate engine's
	struct stepping *stepping;   // the step engine's
};

struct marked_steps {
	struct loop_step *first;
	size_t count;
};

/** See counters.h. Without a `point` it counts a block's runs, and those that follow are the block's
 * accesses. */
struct counter {
	ph_addr address;
	struct code_point *point;
	uint32_t size;
	enum direction direction;
	uint64_t sent;
};

enum { REACH_MARGIN = 256, RECENT_COUNTS = 4096 };

struct traced_process {
	struct trace *trace;
	struct address_space space;
	struct region_map regions;
	struct span
		reach; // no access of up to REACH_MARGIN bytes that begins outside this can meet an object
	struct u64_map agendas; // see tracer/loops/agenda.h
	struct u64_map routes;  // see route.h
	struct pieces *pieces;  // see piece.h
	struct recent_count {
		const struct tap *tap;
		struct pool_count *count;
		uint32_t members;
	} recent_counts[RECENT_COUNTS];  // of taps that go from pool to pool, by that one's label
	struct u64_map heap_blocks;      // by address
	struct u64_map likely_owners;    // static variables that led to a heap block just before an attach
	struct u64_map allocation_sites; // by return address
	struct chain_pool *chains;
	struct u64_map pools; // by object
	uint64_t node_count;
	struct span node_hull,
		sequence_hull; // round all the linked nodes so far; and vectors, deques and growable arrays
	struct u64_map count_words; // the growable array whose count may be at each address
	struct u64_map deque_words; // the deque that each word of a header belongs to
	block_table blocks;
	VEC(struct traced_thread *) threads;
	VEC(struct ring) rings;
	VEC(struct placed_image) known_images;
	unsigned known_version;
	uint64_t snapshot_time;
	bool was_running;               // we attached to it
	VEC(struct marked_steps) marks; // see RING_MARKS
	VEC(struct counter) counters;   // see counters.h
	struct code_cache *cache;       // the translate engine's
	struct u64_map stepped;         // the step engine's, by address
	struct watch_list *watch_list;  // the watch engine's
};

// storage.c
/** Ends whatever was there. */
struct region *storage_add(struct traced_process *process, struct span span, enum storage storage,
                           struct traced_object *object, uint64_t owner);
void storage_give_object(struct traced_process *process, struct region *region, struct traced_object *object);
/** Looks up the static variables that -var names, so that they are within reach. */
void storage_find_selected(struct traced_process *process, const struct placed_image *placed);
void storage_remove(struct traced_process *process, struct region *region);
void storage_clear(struct traced_process *process, struct span span);
/** `size` stands in for that of a variable-length array. */
void storage_add_variable(struct traced_process *process, const struct variable *variable, ph_addr address,
                          uint64_t size, enum storage storage, uint64_t owner);
/** Static variables are looked up here, when first touched. */
struct region *storage_find(struct traced_process *process, ph_addr address);
bool storage_is_empty(struct traced_process *process, ph_addr begin, ph_addr end);
/** Gives it an instance id, if it is traced and has none. */
void storage_announce(struct traced_process *process, struct region *region, uint32_t access_size);
/** Reports an access that may cross regions. */
void storage_access_range(struct traced_thread *thread, struct span span, const struct site_key *site);

// stack.c
void stack_call(struct traced_thread *thread, struct probe *probe, ph_addr sp);
void stack_returned(struct traced_thread *thread, ph_addr sp);
void stack_unwound(struct traced_thread *thread, ph_addr sp);
void stack_frame_entered(struct traced_thread *thread, const struct function_plan *plan, ph_addr cfa);
void stack_frame_left(struct traced_thread *thread, ph_addr cfa);
struct placing stack_locate_variable(const struct traced_thread *thread, const struct function_plan *plan,
                                     const struct variable *variable, const struct frame_state *frame);
void stack_place_variable(struct traced_thread *thread, const struct variable *variable,
                          const struct placing *placing);
/** For a thread that is yet to run: whether it may leave accesses out until it comes to -function. */
void thread_choose_recording(struct traced_thread *thread);
/** For a thread that was running before we came. */
void stack_adopt(struct traced_thread *thread, const stack_frames *frames);
void stack_clear(struct traced_thread *thread);

/** The site of an instruction, or with no `point`, of what `via` does for the current call. */
struct site_key thread_site(const struct traced_thread *thread, struct code_point *point, const char *via,
                            uint32_t size, enum direction direction);

// thread_locals.c
void tls_set_thread_pointer(struct traced_thread *thread, ph_addr fs_base);
void tls_place_block(struct traced_thread *thread, struct image *image, ph_addr address);
uint64_t tls_block_of(const struct traced_thread *thread, const struct image *image);
/** Of one image, or of all if that is NULL. */
void tls_clear(struct traced_thread *thread, const struct image *image);

static inline bool process_may_trace(const struct traced_process *process, struct span span)
{
	const struct span *reach = &process->reach;
	return span.address - reach->address < reach->size ||
	       (reach->size && reach->address - span.address < span.size);
}

static inline bool thread_takes_shortcut(const struct traced_thread *thread, enum shortcut shortcut)
{
	return shortcut_is_on(thread->process->trace->program.shortcuts, shortcut) &&
	       shortcut_is_on(thread->shortcuts, shortcut);
}

/** A counter knows no callers, so these have none under any engine. */
static inline struct site_key countable_site(struct code_point *point, uint32_t size,
                                             enum direction direction)
{
	return (struct site_key){ point, .size = size, .direction = direction, .counts = true,
		                  .is_countable = true };
}

static inline struct site_key probe_site(const struct traced_thread *thread, const struct probe *probe)
{
	if (probe->is_countable)
		return countable_site(probe->point, probe->size, probe->direction);
	return thread_site(thread, probe->point, NULL, probe->size, probe->direction);
}

static inline bool probe_site_is_current(const struct traced_thread *thread, const struct probe *probe)
{
	return probe->site_context == thread->contexts[probe->is_users];
}
