// Unrolling and fusion merge planes, and rerolling splits them.
#include "analysis/whatif/attempt.h"

enum { MOST_KINDS = 256, LARGEST_VALUE = 1 << 29 };

void unroll_loop(struct attempt *attempt, uint32_t index, uint32_t factor)
{
	struct order *order = &attempt->order;
	struct order_loop *loop = attempt_loop(attempt, index);
	for (struct row_range entry = { 0 }; order_next_entry(order, index, &entry);) {
		int32_t first = row_path(order, entry.begin)[loop->depth].value;
		for (struct row *row = entry.begin; row < entry.end; row++) {
			int32_t *value = &row_path(order, row)[loop->depth].value;
			*value = ((int64_t)*value - first) / factor;
		}
		loop->step = first ? 0 : loop->step;
	}
	loop->step = llabs(loop->step) > INT32_MAX / factor ? 0 : loop->step * factor;
	loop->has_moved = true;
	order_settle(order);
}

/** The reads, or the writes, of one array in one iteration. */
struct kind {
	uint32_t array;
	bool is_write;
	uint32_t count, dealt;
};

struct kinds {
	struct kind items[MOST_KINDS];
	unsigned count;
};

static struct kind *kind_of(struct kinds *kinds, const struct recording *recording, const struct row *row)
{
	const struct recorded_access *access = &recording->accesses.items[row->access];
	struct kind like = { recording->variables.items[access->variable].array,
		             .is_write = access->is_write };
	for (struct kind *kind = kinds->items; kind < kinds->items + kinds->count; kind++)
		if ((kind->array == like.array && kind->is_write == like.is_write) ||
		    kind == kinds->items + MOST_KINDS - 1)
			return kind;
	kinds->items[kinds->count] = like;
	return &kinds->items[kinds->count++];
}

/** The compiler may have mixed the copies, so each array's accesses are dealt out by themselves. */
static struct ph_error *reroll_iteration(struct attempt *attempt, struct row_range iteration, unsigned depth,
                                         uint32_t factor)
{
	struct kinds kinds;
	kinds.count = 0;
	for (const struct row *row = iteration.begin; row < iteration.end; row++)
		if (row->access != NO_ACCESS)
			kind_of(&kinds, attempt->recording, row)->count++;
	for (struct row *row = iteration.begin; row < iteration.end; row++) {
		struct kind *kind =
			row->access == NO_ACCESS ? NULL : kind_of(&kinds, attempt->recording, row);
		int32_t *value = &row_path(&attempt->order, row)[depth].value;
		if (kind && kind->count % factor)
			return ph_error_hint(
				ph_error_new("the body is not %u copies of one: an iteration %s %s %u time%s",
			                     factor, kind->is_write ? "writes" : "reads",
			                     attempt->recording->arrays.items[kind->array].name, kind->count,
			                     kind->count == 1 ? "" : "s"),
				"reroll undoes an unrolling by hand; give it the number of copies");
		if (abs(*value) >= (int64_t)(LARGEST_VALUE / factor))
			return ph_error_new("rerolling would make too many iterations");
		*value = *value * (int32_t)factor +
		         (int32_t)(kind && kind->count ? (uint64_t)kind->dealt++ * factor / kind->count : 0);
	}
	return NULL;
}

struct ph_error *reroll_loop(struct attempt *attempt, uint32_t index, uint32_t factor)
{
	struct order *order = &attempt->order;
	struct order_loop *loop = attempt_loop(attempt, index);
	struct ph_error *err = NULL;
	for (struct row_range entry = { 0 }; !err && order_next_entry(order, index, &entry);) {
		for (struct row_range iteration = { 0 };
		     !err && order_next_iteration(order, entry, loop->depth, &iteration);)
			err = reroll_iteration(attempt, iteration, loop->depth, factor);
		order_sort(order, entry, loop->depth, loop->depth + 1);
	}
	loop->step = loop->step % factor ? 0 : loop->step / factor;
	loop->has_moved = true;
	attempt_require(
		attempt,
		"the %u parts of the body of %s must compute the same; only their accesses were compared",
		factor, loop->name);
	order_settle(order);
	return err;
}

/** The first row of the next loop in the iteration that `entry` is in, or NULL. */
static struct row *next_loop_after(const struct order *order, struct row_range entry, unsigned depth)
{
	for (struct row *row = entry.end; row < order->rows.items + order->rows.count &&
	                                  rows_shared_depth(order, entry.begin, row) >= depth;
	     row++)
		if (row->depth > depth)
			return row;
	return NULL;
}

static const struct row *first_in_loop(const struct order *order)
{
	const struct row *row = order->rows.items;
	while (!row->depth)
		row++;
	return row;
}

uint32_t loop_following(const struct attempt *attempt, uint32_t loop)
{
	unsigned depth = attempt_loop(attempt, loop)->depth;
	for (struct row_range entry = { 0 }; order_next_entry(&attempt->order, loop, &entry);) {
		const struct row *next = next_loop_after(&attempt->order, entry, depth);
		uint32_t found = next ? row_path(&attempt->order, next)[depth].loop : loop;
		// Outermost entries of the chosen loop are unrelated to what is before them.
		if (found != loop &&
		    (depth || row_path(&attempt->order, first_in_loop(&attempt->order))->loop != found))
			return found;
	}
	return NO_LOOP;
}

/** What ran between the two goes before both. */
static void fuse_entries(struct order *order, struct row_range first, struct row_range second, unsigned depth,
                         int64_t shift)
{
	struct coordinate into = row_path(order, first.begin)[depth];
	size_t between = second.begin - first.end;
	for (struct row *row = first.begin; row < second.end; row++) {
		row->group = row->depth > depth;
		if (row >= second.begin) {
			struct coordinate *at = &row_path(order, row)[depth];
			*at = (struct coordinate){ into.loop, into.entry, at->value + shift };
		}
	}
	order_sort(order, (struct row_range){ first.begin, second.end }, 0, 0);
	order_sort(order, (struct row_range){ first.begin + between, second.end }, depth, depth + 1);
}

static int32_t value_of(const struct order *order, const struct row *row, unsigned depth)
{
	return row_path(order, row)[depth].value;
}

void fuse_loops(struct attempt *attempt, uint32_t first, uint32_t second)
{
	struct order *order = &attempt->order;
	struct order_loop *into = attempt_loop(attempt, first), *other = attempt_loop(attempt, second);
	unsigned depth = into->depth;
	bool counts_alike = into->step && into->step == other->step &&
	                    (other->first - into->first) % into->step == 0 &&
	                    llabs(other->first - into->first) < LARGEST_VALUE;
	bool ranges_differ = false;
	weigh_fusion(attempt, first, second);
	for (struct row_range entry = { 0 }; order_next_entry(order, first, &entry);) {
		struct row_range next = { .end = next_loop_after(order, entry, depth) };
		if (!next.end || !row_is_in(order, next.end, second) ||
		    !order_next_entry(order, second, &next))
			continue;
		int64_t shift = counts_alike ? (other->first - into->first) / into->step
		                             : (int64_t)value_of(order, entry.begin, depth) -
		                                       value_of(order, next.begin, depth);
		ranges_differ |=
			value_of(order, next.begin, depth) + shift != value_of(order, entry.begin, depth) ||
			(value_of(order, next.end - 1, depth) + shift !=
		                 value_of(order, entry.end - 1, depth) &&
		         !attempt->recording->coverage.is_cut);
		fuse_entries(order, entry, next, depth, shift);
		entry.end = next.end;
	}
	if (ranges_differ)
		attempt_require(
			attempt,
			"%s and %s cover different ranges, so guard or peel the iterations that only one has",
			into->name, other->name);
	if (!counts_alike && (ranges_differ || into->step || other->step))
		attempt_require(
			attempt,
			"pair the iterations of %s and %s from the first of each, whatever their counters",
			into->name, other->name);
	into->fused = other->fused ?: other->finding;
	into->has_moved = true;
	order_settle(order);
}
