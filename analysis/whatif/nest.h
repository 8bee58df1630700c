// analysis/whatif/nest.h: one recorded entry of a loop, as NaraView's dependence view draws it (Okuda,
// Nakanishi, Sasakura, Joe and Fukuda). docs/whatif.md defines the terms.
//
// One axis is *planes*: the innermost iterations in their order, and the parts of an outer iteration
// between its inner loops. The other is *positions*: every array's elements and every scalar, end to end.
// A nest borrows from the samples and the findings. Names come from the target and may hold any bytes.
#pragma once

#include "analysis/verdicts/findings.h"
#include "analysis/whatif/samples.h"
#include "analysis/whatif/subscripts.h"

/** A part of the map. Storage with one name is one array; each lifetime of it takes positions of its own. */
struct nest_array {
	const char *name;      // never NULL
	uint64_t first, count; // positions; only the range that was touched has any
	uint64_t first_index;  // the element at `first`
	uint64_t element_size;
	uint64_t row_length; // or 0
	uint64_t reads, writes;
	bool is_scalar;
	struct subscript_form form;
};

/** A loop as it runs in this order. */
struct nest_loop {
	char *name;                         // its counter, else its line; as steps name it
	const struct loop_finding *finding; // the source loop that it comes from
	uint32_t parent;                    // an index, or NO_LOOP
	unsigned depth;
};

struct nest_access {
	uint64_t position, count; // the elements that it touches
	uint32_t array;
	uint32_t site; // in the samples
	bool is_write;
};

struct nest_plane {
	uint32_t first_access; // the next plane's is its end
	uint32_t loop;         // the innermost that it is in, or NO_LOOP between two outermost ones
	// The depth of the outermost loop that begins an iteration here. Those inside it are then at their
	// first, which is what the grid marks. NEST_NO_BEGINNING if an iteration just goes on.
	uint8_t begins;
};

enum { NEST_NO_BEGINNING = UINT8_MAX };

enum pole_kind {
	POLE_LIFETIME, // from a write to the last read of that value
	POLE_ANTI,     // from the last read of a value to the next write
	POLE_INPUT,    // from the first to the last read of a value from before the nest
};

struct pole {
	uint64_t position, count, bytes;
	uint32_t from, to; // planes; `from` is the lower
	enum pole_kind kind;
};

/** How much of the loop's work in the whole run the nest or an answer rests on. */
struct coverage {
	uint64_t entries, iterations, accesses; // that were recorded
	uint64_t run_entries, run_iterations;
	bool is_cut;   // a recorded entry stops short
	bool is_whole; // nothing is missing
};

struct nest {
	const struct samples *samples;
	const struct loop_finding *loop;
	struct coverage coverage;
	uint64_t positions;
	VEC(struct nest_array) arrays; // by position
	VEC(struct nest_loop) loops;   // in the order of their first entry
	VEC(struct nest_access) accesses;
	VEC(struct nest_plane) planes; // at least one
	VEC(struct pole) poles;        // those that leave their plane
	struct nest_details *details;  // private
};

typedef VEC(struct loop_record) loop_records;

/** Copies of their records, the costliest first. The caller frees the vector. */
loop_records loops_by_cost(const struct loop_findings *loops);
/** Whether nest_open would find an entry. O(entries). */
bool nest_is_recorded(const struct samples *samples, const struct loop_findings *loops, uint32_t index);
/**
 * Takes the longest recorded entry of `loops->loops.items[index]`. O(n log n) in its accesses. Unless it is
 * 0, the entry is cut soon after `enough` of them.
 */
struct ph_error *nest_open(const struct samples *samples, const struct loop_findings *loops, uint32_t index,
                           size_t enough, struct nest **ret);
/** Takes NULL. */
void nest_destroy(struct nest *nest);

/** The bytes whose poles cross the cut just before a plane. */
struct crossing {
	uint64_t written; // lifetime poles: what one side must send to the other
	uint64_t inputs;  // what both sides read
};

/** O(1). All zeros for the first plane, and beyond the last. */
struct crossing nest_crossing(const struct nest *nest, uint64_t plane);
/** NULL beyond the map. */
const struct nest_array *nest_array_at(const struct nest *nest, uint64_t position);
/** Further lifetimes of an array, such as rows that were allocated one by one, count on from the first. */
uint64_t nest_element_index(const struct nest *nest, uint64_t position);
/** The number, from 0 in its entry, of the iteration at each depth. Returns how many there are. */
unsigned nest_iteration(const struct nest *nest, uint64_t plane, uint32_t ret[static SAMPLES_MAX_DEPTH]);

static inline uint32_t nest_plane_end(const struct nest *nest, uint64_t plane)
{
	return plane + 1 < nest->planes.count ? nest->planes.items[plane + 1].first_access
	                                      : nest->accesses.count;
}

// The caller frees these.
/** "a[3][4]", "sum". */
char *nest_element_name(const struct nest *nest, uint64_t position);
/** "i=3 j=4" where the counters are known, else with numbers from 0, as in "i#3" or "12#3" for line 12. */
char *nest_iteration_name(const struct nest *nest, uint64_t plane);
/** "all 64 iterations", "40 of 512 iterations, in 1 of 8 entries". */
char *coverage_words(const struct coverage *coverage);

// grid.c

enum grid_mark {
	GRID_READ = 1,
	GRID_WRITE = 2,
	GRID_BOTH = 4, // one plane both reads and writes one element
	GRID_LIFETIME = 8,
	GRID_ANTI = 16,
	GRID_INPUT = 32,
};

/** Half-open ranges. They may reach beyond the nest, and have fewer items than bins. */
struct grid_window {
	uint64_t first_plane, end_plane;
	uint64_t first_position, end_position;
	uint32_t plane_bins, position_bins;
};

struct grid {
	struct grid_window window;
	uint8_t *marks;  // enum grid_mark, at [plane_bin * position_bins + position_bin]
	uint8_t *begins; // for each plane bin, the least `begins` of the planes that start in it
};

/** O(accesses in the window + poles + bins). */
struct grid nest_grid(const struct nest *nest, struct grid_window window);
void grid_free(struct grid *grid);

/** The first item of `bin`, when `bins` share the range from `first` to `end`. */
static inline uint64_t grid_bin_start(uint64_t first, uint64_t end, uint32_t bins, uint32_t bin)
{
	return first + (uint64_t)((unsigned __int128)(end - first) * bin / bins);
}
