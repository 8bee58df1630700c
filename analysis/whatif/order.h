// analysis/whatif/order.h: accesses in some order, each with the iterations that it lies in. Private.
// A transformation rewrites the paths and sorts the rows of each entry; it never changes the accesses.
#pragma once

#include "analysis/whatif/nest.h"

enum { NO_ACCESS = UINT32_MAX };

struct coordinate {
	uint32_t loop;
	uint32_t entry; // unique in a settled order
	int32_t value;  // rises from one iteration to the next; equal values stand for equal counters
};

struct row {
	uint32_t access; // NO_ACCESS stands for an iteration that has none
	uint32_t path;   // its first coordinate, the outermost
	uint16_t group;  // for sorting
	uint8_t depth;
};

struct order_loop {
	char *name;
	const struct loop_finding *finding;
	const struct loop_finding *fused; // or NULL; the last loop that was fused into it
	uint32_t first_line, end_line;    // the part of the body that it kept
	int64_t first, step;              // its counter is first + step * value; no step if that is not known
	bool has_moved;                   // its iterations, or the loops around them, are not the program's
	bool is_part;                     // of a distribution
	// Set by order_settle:
	uint32_t parent;
	unsigned depth;
	uint64_t rows;     // 0 if it no longer runs
	bool has_repeated; // some entry has two iterations
};

struct order {
	VEC(struct row) rows;
	VEC(struct coordinate) coordinates;
	VEC(struct order_loop) loops;
	uint32_t focus; // the loop that a step means if it names none
};

/** The rows of one entry or iteration. */
struct row_range {
	struct row *begin, *end;
};

static inline struct coordinate *row_path(const struct order *order, const struct row *row)
{
	return &order->coordinates.items[row->path];
}

static inline bool row_is_in(const struct order *order, const struct row *row, uint32_t loop)
{
	unsigned depth = order->loops.items[loop].depth;
	return row->depth > depth && row_path(order, row)[depth].loop == loop;
}

static inline bool loop_keeps_line(const struct order_loop *loop, uint32_t line)
{
	return line >= loop->first_line && line < loop->end_line;
}

/** How many iterations, from the outermost, both lie in. */
unsigned rows_shared_depth(const struct order *order, const struct row *a, const struct row *b);
/** Whether both lie in one entry at `depth`, given that they share all that is above. */
bool rows_share_entry(const struct order *order, const struct row *a, const struct row *b, unsigned depth);

/** The entry of `loop` after `entry`, which starts as all zeros. False after the last. */
bool order_next_entry(const struct order *order, uint32_t loop, struct row_range *entry);
/** The same for the iterations of an entry. */
bool order_next_iteration(const struct order *order, struct row_range entry, unsigned depth,
                          struct row_range *iteration);
/** By group, then by the values at the depths from `from` to `to`, which every row must have. Stable. */
void order_sort(struct order *order, struct row_range rows, unsigned from, unsigned to);

void order_push_row(struct order *order, uint32_t access, const struct coordinate *path, unsigned depth);
/** Takes over the name, and makes it unique. Returns the index. */
uint32_t order_add_loop(struct order *order, struct order_loop like, char *name);
/** Call it after each change of the paths. */
void order_settle(struct order *order);
/** The inner loop with the most rows, or NO_LOOP. */
uint32_t order_main_inner(const struct order *order, uint32_t loop);
/** `numbers` count each depth's iterations from 0. NULL has them counted, in O(rows). */
char *order_iteration_name(const struct order *order, const struct row *row, const uint32_t *numbers);
struct order order_copy(const struct order *order);
void order_free(struct order *order);
