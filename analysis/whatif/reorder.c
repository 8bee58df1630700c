// Reversal, interchange and tiling: the same planes in another order.
#include "analysis/whatif/attempt.h"

void reverse_loop(struct attempt *attempt, uint32_t loop)
{
	struct order *order = &attempt->order;
	unsigned depth = attempt_loop(attempt, loop)->depth;
	weigh_reversal(attempt, loop);
	for (struct row_range entry = { 0 }; order_next_entry(order, loop, &entry);) {
		for (struct row *row = entry.begin; row < entry.end; row++)
			row_path(order, row)[depth].value *= -1;
		order_sort(order, entry, depth, depth + 1);
	}
	attempt_loop(attempt, loop)->step *= -1;
}

static struct ph_error *make_band_perfect(struct attempt *attempt, const struct band *band)
{
	struct ph_error *err = NULL;
	for (unsigned at = band->count - 1; at && !err; at--)
		err = make_perfect(attempt, band->loops[at - 1], band->loops[at]);
	return err;
}

static void weigh_permutation(struct attempt *attempt, const struct band *wanted)
{
	for (unsigned first = 0; first < wanted->count; first++)
		for (unsigned second = first + 1; second < wanted->count; second++) {
			struct order_loop *inner = attempt_loop(attempt, wanted->loops[first]);
			struct order_loop *outer = attempt_loop(attempt, wanted->loops[second]);
			if (outer->depth < inner->depth) {
				weigh_overtaking(attempt, wanted->loops[second], wanted->loops[first]);
				inner->has_moved = outer->has_moved = true;
			}
		}
}

static void permute_perfect(struct attempt *attempt, uint32_t outermost, const struct band *wanted)
{
	struct order *order = &attempt->order;
	unsigned top = attempt_loop(attempt, outermost)->depth;
	weigh_permutation(attempt, wanted);
	for (struct row_range entry = { 0 }; order_next_entry(order, outermost, &entry);) {
		for (struct row *row = entry.begin; row < entry.end; row++) {
			struct coordinate old[SAMPLES_MAX_DEPTH], *path = row_path(order, row);
			memcpy(old, path, row->depth * sizeof(*path));
			for (unsigned at = 0; at < wanted->count; at++) {
				path[top + at] = old[attempt_loop(attempt, wanted->loops[at])->depth];
				path[top + at].entry = old[top].entry;
			}
		}
		order_sort(order, entry, top, top + wanted->count);
	}
	order_settle(order);
}

struct ph_error *permute_band(struct attempt *attempt, const struct band *band, const struct band *wanted)
{
	unsigned first = 0, end = band->count;
	while (first < end && band->loops[first] == wanted->loops[first])
		first++;
	while (first < end && band->loops[end - 1] == wanted->loops[end - 1])
		end--;
	if (first == end)
		return NULL;
	// Loops that keep their place need not be perfectly nested.
	struct band from = { .count = end - first }, to = from;
	memcpy(from.loops, band->loops + first, from.count * sizeof(*from.loops));
	memcpy(to.loops, wanted->loops + first, to.count * sizeof(*to.loops));
	struct ph_error *err = make_band_perfect(attempt, &from);
	if (!err)
		permute_perfect(attempt, from.loops[0], &to);
	return err;
}

static int32_t least_value(const struct order *order, uint32_t loop)
{
	int32_t least = INT32_MAX;
	vec_each(row, &order->rows)
		if (row_is_in(order, row, loop))
			least = ph_min(least, row_path(order, row)[order->loops.items[loop].depth].value);
	return least;
}

/** Puts a loop over strips around it, and returns that. */
static uint32_t strip(struct order *order, uint32_t loop, uint32_t size)
{
	struct order_loop like = order->loops.items[loop];
	int32_t least = least_value(order, loop);
	like.has_moved = order->loops.items[loop].has_moved = true;
	like.first += like.step * least;
	like.step = llabs(like.step) > INT32_MAX / size ? 0 : like.step * size;
	uint32_t strips = order_add_loop(order, like, ph_format("%s_tile", like.name));
	struct order old = *order;
	order->rows = (typeof(order->rows)){ 0 };
	order->coordinates = (typeof(order->coordinates)){ 0 };
	vec_each(row, &old.rows) {
		struct coordinate path[SAMPLES_MAX_DEPTH + 1];
		bool is_in = row_is_in(&old, row, loop);
		memcpy(path, row_path(&old, row), row->depth * sizeof(*path));
		if (is_in) {
			memmove(path + like.depth + 1, path + like.depth,
			        (row->depth - like.depth) * sizeof(*path));
			path[like.depth].loop = strips;
			path[like.depth].value = ((int64_t)path[like.depth].value - least) / size;
		}
		order_push_row(order, row->access, path, row->depth + is_in);
	}
	vec_free(&old.rows);
	vec_free(&old.coordinates);
	order_settle(order);
	return strips;
}

struct ph_error *tile_band(struct attempt *attempt, const struct band *band, const uint32_t *sizes)
{
	struct band wanted = { .count = 2 * band->count };
	vec_each(loop, &attempt->order.loops)
		if (loop->rows && loop->depth + band->count >= SAMPLES_MAX_DEPTH)
			return ph_error_new("the tiled loops would nest over %d deep", SAMPLES_MAX_DEPTH);
	struct ph_error *err = make_band_perfect(attempt, band);
	if (err)
		return err;
	for (unsigned at = 0; at < band->count; at++) {
		wanted.loops[at] = strip(&attempt->order, band->loops[at], sizes[at]);
		wanted.loops[band->count + at] = band->loops[at];
	}
	permute_perfect(attempt, wanted.loops[0], &wanted);
	return NULL;
}

struct ph_error *skew_loop(struct attempt *attempt, uint32_t outer, uint32_t inner, uint32_t factor)
{
	struct order *order = &attempt->order;
	unsigned by = attempt_loop(attempt, outer)->depth, depth = attempt_loop(attempt, inner)->depth;
	vec_each(row, &order->rows) {
		struct coordinate *path = row_path(order, row);
		int32_t shift;
		if (row_is_in(order, row, inner) &&
		    (__builtin_mul_overflow(path[by].value, factor, &shift) ||
		     __builtin_add_overflow(path[depth].value, shift, &path[depth].value)))
			return ph_error_new("the factor of skew is too large");
	}
	attempt_loop(attempt, inner)->step = 0;
	return NULL;
}
