// events/launch.h: one OpenCL launch as the analyser found it, and the packets of TOPIC_LAUNCHES that carry
// it. Offsets are bytes from the pointer that the kernel received. docs/internals/packets.md gives the
// encoding. Saved files depend on the numbers of every enum here.
#pragma once

#include "events/bytes.h"
#include "events/launch_system.h"

enum { DIMENSIONS = 3, SIZE_UNKNOWN = -1, LAUNCH_MOST_DEVICES = 64 };
/** The CPU time that one stage may spend on one launch. */
enum { LAUNCH_SECONDS = 5 };

/** No launch has more work-items in one dimension, or a larger offset. */
#define LAUNCH_MOST_ITEMS ((uint64_t)1 << 48)

struct launch_shape {
	unsigned dimensions;
	uint64_t offset[DIMENSIONS], global[DIMENSIONS]; // 0 and 1 beyond `dimensions`
	uint64_t local[DIMENSIONS];                      // all 0 if the driver chooses
};

/** Where an argument points. Arguments with one `allocation` may overlap. */
struct launch_memory {
	uint64_t allocation; // 0 for a null pointer
	int64_t offset;      // of the pointer in the allocation
	int64_t lead, size;  // the bytes that are valid before it and from it on; `size` may be SIZE_UNKNOWN
};

enum argument_kind {
	ARGUMENT_BUFFER,
	ARGUMENT_SCALAR, // also a vector, struct or sampler passed by value
	ARGUMENT_LOCAL,
	ARGUMENT_IMAGE,
	ARGUMENT_PIPE,
	ARGUMENT_GLOBAL, // no parameter: a variable at program scope
	ARGUMENT_KINDS,
};

/** Why a footprint is a superset. */
enum doubt {
	DOUBT_DATA = 1,       // an address or a condition comes from memory
	DOUBT_ARGUMENT = 2,   // or from an argument with no value
	DOUBT_LOCAL_SIZE = 4, // or from a local size that the driver chooses
	DOUBT_DEVICE = 8,     // or from sub-groups, rounding or undefined behaviour
	DOUBT_BUDGET = 16,    // it is not affine, and too large to evaluate
	DOUBT_CODE = 32,      // the code is not known or not understood
};

/** The true sets lie between the `surely_` lists and the others. All are tidy. */
struct footprint {
	range_list read, written;
	range_list surely_read, surely_written;
	bool exact; // the two are equal
};

enum answer { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES };

struct launch_argument {
	char *name, *type;
	char *value; // or NULL; a scalar's, if an address or condition may depend on it
	enum argument_kind kind;
	bool used;
	bool missing; // its value is unknown, and that costs precision
	int64_t element_size;
	struct launch_memory memory;
	unsigned doubts;
	struct footprint whole, group, item; // the last two are those of the launch's `focus_` ids
};

/** A line of the kernel's source that reads or writes an argument. */
struct launch_site {
	uint32_t argument;
	char *file; // or NULL for the program's own text
	uint32_t line;
	bool writes, atomic;
};

/** Bytes outside a buffer. */
struct launch_overrun {
	uint32_t site;
	bool certain;
	range_list bytes;
};

/** Two work-groups that touch one byte. The first writes it. */
struct launch_conflict {
	uint32_t sites[2];
	uint64_t groups[2][DIMENSIONS];
	int64_t byte; // in the first site's argument
	bool certain;
};

/**
 * What a site touches, for any set of work-groups: a linear_system whose first three variables are the group
 * ids. Together the regions cover every access.
 */
struct launch_region {
	uint32_t site;
	bool certain; // each of its bytes is really accessed
	int64_t size;
	uint8_t variables, row_count;
	int64_t *cells; // the lower bounds, the upper ones, the address and the rows; a row's constant is
	                // first
};
typedef VEC(struct launch_region) region_list;

/** The work-item functions whose result changes when a launch is cut into parts with global offsets. */
enum geometry_use {
	USES_GROUP_ID = 1,
	USES_NUM_GROUPS = 2,
	USES_GLOBAL_SIZE = 4,
	USES_GLOBAL_OFFSET = 8,
	USES_LINEAR_ID = 16,
	USES_LOCAL_SHAPE = 32, // local ids or sizes, where the driver chooses them
};

struct launch {
	char *kernel;
	char *problem; // or NULL; why the code was not analysed, so that any byte may be accessed
	struct launch_shape shape;
	unsigned uses[DIMENSIONS];
	bool reaches_further; // it may access memory that is behind none of its arguments
	enum answer groups_independent;
	uint64_t focus_group[DIMENSIONS], focus_item[DIMENSIONS]; // the item's is a global id
	VEC(struct launch_argument) arguments;
	VEC(struct launch_site) sites;
	VEC(struct launch_overrun) overruns;
	VEC(struct launch_conflict)
	conflicts; // certain ones first; one for each pair of sites, up to a limit
	region_list regions;
};

/** Work-groups from `first` to `last`, both included. */
struct group_box {
	int64_t first[DIMENSIONS], last[DIMENSIONS];
};

/** Where the driver chooses the local size, each work-item counts as a group. */
uint64_t shape_groups(const struct launch_shape *shape, unsigned dimension);
struct group_box shape_all_groups(const struct launch_shape *shape);
bool argument_is_memory(const struct launch_argument *argument);

struct launch_region region_pack(const struct linear_system *system, uint32_t site, bool certain,
                                 int64_t size);
/** Keeps only the groups in `box`, unless that is NULL. False if none is left. */
bool region_unpack(const struct launch_region *region, const struct group_box *box,
                   struct linear_system *ret);
size_t region_cell_count(const struct launch_region *region);
void regions_free(region_list *regions);

/** What the groups in `box` do to an argument. `budget` is as in system_list. */
struct footprint footprint_of(const struct launch *launch, const region_list *regions, uint32_t argument,
                              const struct group_box *box, int64_t budget);
void footprint_free(struct footprint *footprint);
void launch_free(struct launch *launch);

/** A packet begins with its kind. */
enum launch_packet {
	LAUNCH_PACKET_BEGIN = 1,  // launches were looked for
	LAUNCH_PACKET_LAUNCH = 2, // a new one; they are numbered from 0
	LAUNCH_PACKET_SEQUENCE =
		3,              // pairs of a launch's number and how often it ran in a row; 0 is a transfer
	LAUNCH_PACKET_RUNS = 4, // pairs of a launch's number and a launch_run
};

/** How a launch ran once under -split. */
struct launch_run {
	unsigned devices; // or 0, for bytes that an earlier run wrote and the host has now asked for
	uint64_t groups[LAUNCH_MOST_DEVICES]; // of several devices, each one's along the cut
	uint64_t bytes_moved;
	enum answer verified; // whether it gave the same bytes when run whole
	const char *reason;   // or NULL; why it ran on one device
};

void shape_encode(const struct launch_shape *shape, byte_buffer *out);
void shape_decode(struct byte_reader *in, struct launch_shape *ret);
void memory_encode(const struct launch_memory *memory, byte_buffer *out);
void memory_decode(struct byte_reader *in, struct launch_memory *ret);
void run_encode(const struct launch_run *run, byte_buffer *out);
/** The reason points into the reader's bytes. */
void run_decode(struct byte_reader *in, struct launch_run *ret);
void launch_encode(const struct launch *launch, byte_buffer *out);
/** Checks every number. Call launch_free even if this returns false. */
bool launch_decode(struct byte_reader *in, struct launch *ret);
