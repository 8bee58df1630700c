// events/event.h: the stream that the tracer emits, the trace file holds and analysis consumes.
// A site, object or instance is announced before any event uses its id. Site and object ids count up
// from 0. An instance id is at most one above the highest so far, and is reused after its death.
// Pointers in an event are valid only during the call. Strings may be NULL where marked "or NULL".
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/error.h"

enum direction { DIRECTION_READ = 1, DIRECTION_WRITE = 2, DIRECTION_UPDATE = 3 /* a read, then a write */ };

struct source_place {
	const char *function; // or NULL; qualified, without parameters
	const char *file;     // or NULL; as the compiler was given it
	uint32_t line;        // or 0
};

/** What an access is part of. Only with NONE and FOR_EACH is it a read or write in its own right. */
enum operation {
	OPERATION_NONE,
	OPERATION_INSERT, // the new element, the shift, the links and the copy on growth; see EVENT_EDIT
	OPERATION_DELETE,
	OPERATION_SEARCH, // a linear one
	OPERATION_CLEAR,
	OPERATION_COPY,
	OPERATION_REVERSE,
	OPERATION_SORT,
	OPERATION_FOR_EACH,
	OPERATION_BISECT, // a binary search
	OPERATION_UPKEEP, // reserve, a destructor, or relinking that is none of the above
	OPERATION_COUNT,
};

struct event_start {
	const char *engine;
	const char *command; // the target's command line, for display
	uint32_t pid;
	bool attached;
	bool partial;         // by request, some of the run is not traced, as with -duration or -function
	uint32_t name_length; // of the program's name, with which `command` begins; 0 if unknown
};

/** One memory operand, or one range of a library or system call, as seen from one line of the user's code. */
/** What the code does with a site's value. A key is fixed in its loop, and the comparison can end that loop.
 */
enum site_use {
	USE_UNKNOWN,
	USE_COMPUTED, // it stores the result of arithmetic
	USE_ORDERED_KEY,
	USE_EQUAL_KEY,
	USE_COUNTED, // of a scalar; such a site and its accesses may be sent out of turn
	USE_OPERAND, // it loads a factor, dividend or divisor, and a branch tests the result
};

struct event_site {
	uint32_t id;
	uint32_t size; // bytes in each access; 0 for a site that appears only in EVENT_RANGE
	enum direction direction;
	struct source_place place;
	const char *via; // or NULL; the library function or system call that acts for that line
	// From the library call that it is in, also by way of a callback such as a comparison, which may
	// touch other objects too. `place` is then the line of that call, except in a for-each.
	enum operation operation;
	enum site_use use;
};

enum object_kind {
	OBJECT_ARRAY,
	OBJECT_SCALAR,
	OBJECT_VECTOR,   // std::vector
	OBJECT_GROWABLE, // a C array that realloc grows as it fills
	OBJECT_DEQUE,
	OBJECT_LINKED, // std::list, std::forward_list, or nodes that the program links itself
	OBJECT_STRING,
	OBJECT_TREE, // a map or set
	OBJECT_HASH,
	OBJECT_NODES, // other structs on the heap
	OBJECT_KINDS,
};

static inline bool object_kind_is_keyed(enum object_kind kind)
{
	return kind == OBJECT_TREE || kind == OBJECT_HASH;
}

/** Scalars and single structs have none, and so no phases. */
static inline bool object_kind_has_index(enum object_kind kind)
{
	return kind != OBJECT_SCALAR && kind != OBJECT_NODES;
}

enum storage { STORAGE_STATIC, STORAGE_THREAD, STORAGE_STACK, STORAGE_HEAP };

/**
 * A source-level object. A known id comes again when a better name is found: all but `element_size` may
 * change. Several ids with equal name, type, element size and place are one object to the user.
 */
struct event_object {
	uint32_t id;
	enum object_kind kind;
	enum storage storage;
	const char *name;
	const char *type;          // or NULL
	struct source_place place; // the declaration, or the allocation if the object has no variable
	uint64_t element_size;     // at least 1; the innermost element of a multi-dimensional array
	uint64_t row_length;       // elements in the last dimension if there are several, else 0
	bool length_is_bound;      // the storage may be somewhat larger than the array
};

/** One lifetime of an object's storage. It is announced at its first access. */
struct event_birth {
	uint32_t instance, object;
	uint64_t size; // bytes, at least 1
};

/**
 * A list's storage has grown or moved, and the instance goes on. `size` never falls. In a deque or linked
 * list, an offset is the element's position at that moment times the element size, and `size` covers the
 * longest that the list has been.
 */
struct event_resize {
	uint32_t instance;
	uint64_t size;
	bool reallocated; // the elements were moved to new storage, which a reserve would have spared
};

enum edit_kind {
	EDIT_INSERT,  // `count` elements, the first now at `index`
	EDIT_DELETE,  // `count` elements, the first was at `index`
	EDIT_CLEAR,   // all `count` elements; not sent when the list just ends
	EDIT_REVERSE, // by relinking all `count` elements
	EDIT_SORT,    // the same
	EDIT_LENGTH,  // no operation: a constructor, resize or assignment, or elements found on attaching
	EDIT_KINDS,
};

/** A change to a list's structure. Its own accesses, before or after it, have a site with an operation. */
struct event_edit {
	uint32_t instance, site; // only the site's place and `via` matter
	enum edit_kind kind;
	uint64_t index, count;
	uint64_t length; // elements afterwards; the instance's size covers them
};

/** `size` bytes of the site at `offset` bytes into the instance; always wholly inside it. */
struct access {
	uint32_t instance, site;
	uint64_t offset;
};

struct event_accesses {
	uint32_t count;
	const struct access *items;
};

/** One access of `size` bytes (at least 1), such as a memcpy's, wholly inside the instance. */
struct event_range {
	struct access access;
	uint64_t size;
};

/** So many accesses of the site, each to one element. Their places and their order are not kept. */
struct event_count {
	uint32_t instance, site;
	uint64_t accesses; // at least 1
};

/**
 * One site of a loop. Iteration i is at `offset + i * stride`, or, if `listed` is not NULL, at
 * `offset + listed[i * stride]` (both modulo 2^64).
 */
struct run_column {
	uint32_t instance, site;
	uint64_t offset;
	int64_t stride;
	const uint64_t *listed;
};

enum { RUN_MAX_COLUMNS = 32 };

/** `iterations` times each column in turn. It means the same as those accesses one by one. */
struct event_run {
	uint64_t iterations;
	uint32_t column_count;
	const struct run_column *columns;
};

static inline uint64_t run_column_offset(const struct run_column *column, uint64_t iteration)
{
	uint64_t step = iteration * (uint64_t)column->stride;
	return column->offset + (column->listed ? column->listed[(int64_t)step] : step);
}

static inline struct run_column run_column_from(struct run_column column, uint64_t iteration)
{
	if (column.listed)
		column.listed += (int64_t)iteration * column.stride;
	else
		column.offset = run_column_offset(&column, iteration);
	return column;
}

struct event_warning {
	const char *text;
	bool accesses_lost;
};

/** Saved files depend on these numbers. */
enum topic {
	TOPIC_LOOPS = 1,
	TOPIC_LAUNCHES = 2,
	TOPIC_FRAGMENTS = 3,
	TOPIC_SITES = 4,
	TOPIC_SORTS = 5, // empty; the thread begins a library's sort
	TOPIC_HISTORY = 6,
};

enum { PACKET_MAX_BYTES = 4 << 20 };

/** Facts other than accesses, in the topic's own encoding (events/bytes.h). Whoever decodes them checks them.
 */
struct event_packet {
	uint32_t topic; // a consumer passes over those that it does not know
	uint32_t size;  // at most PACKET_MAX_BYTES
	const uint8_t *bytes;
};

enum ending { ENDING_DETACHED, ENDING_EXITED, ENDING_SIGNALLED };

struct event_end {
	enum ending how;
	uint32_t code;        // the exit status or signal
	uint64_t nanoseconds; // wall time under the tracer
};

enum event_kind {
	EVENT_START,
	EVENT_SITE,
	EVENT_OBJECT,
	EVENT_BIRTH,
	EVENT_DEATH,
	EVENT_THREAD, // the accesses that follow are this thread's; threads count from 0, which is current at
	              // first
	EVENT_ACCESSES,
	EVENT_RANGE,
	EVENT_RUN,
	EVENT_WARNING,
	EVENT_END, // instances still alive end here
	EVENT_RESIZE,
	EVENT_EDIT,
	EVENT_PACKET,
	EVENT_COUNT,
};

/** Those that a trace's summary stands for. */
static inline bool event_is_summarised(enum event_kind kind)
{
	return kind == EVENT_ACCESSES || kind == EVENT_RANGE || kind == EVENT_RUN || kind == EVENT_EDIT ||
	       kind == EVENT_COUNT || kind == EVENT_BIRTH || kind == EVENT_DEATH || kind == EVENT_RESIZE;
}

struct event {
	enum event_kind kind;
	union {
		struct event_start start;
		struct event_site site;
		struct event_object object;
		struct event_birth birth;
		uint32_t dead_instance;
		uint32_t thread;
		struct event_accesses accesses;
		struct event_range range;
		struct event_run run;
		struct event_count count;
		struct event_warning warning;
		struct event_end end;
		struct event_resize resize;
		struct event_edit edit;
		struct event_packet packet;
	};
};

/** An initialiser would clear the whole union, which costs more than most events do. */
#define EVENT_OF(into, event_kind, member, ...)                                                              \
	((into).kind = (event_kind), (into).member = (typeof((into).member)){ __VA_ARGS__ }, &(into))

/** Embed this in a consumer. After an error the producer winds down, and still sends EVENT_END. */
struct event_sink {
	struct ph_error *(*accept)(struct event_sink *sink, const struct event *event);
};
