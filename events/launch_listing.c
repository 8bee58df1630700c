// Cuts a system into boxes. The addresses of a box are a sum of arithmetic progressions.
#include "events/launch_system.h"

enum { STEP_COST = 8, MOST_DEPTH = 200 };

struct listing {
	int64_t size;
	enum rounding rounding;
	int64_t *budget;
	range_list *out;
	bool rounded;
};

struct progression {
	int64_t stride, count;
};

static int compare_strides(const void *a, const void *b)
{
	const struct progression *left = a, *right = b;
	return (left->stride > right->stride) - (left->stride < right->stride);
}

/** Keeps the common stride. */
static void round_box(struct listing *listing, const struct linear_system *box)
{
	listing->rounded = true;
	if (listing->rounding == ROUND_IN)
		return;
	struct interval span = system_span(box, &box->address);
	wide stride = 0;
	for (unsigned at = 0; at < box->variables; at++)
		stride = wide_gcd(box->address.factors[at], stride);
	if (span.low < -LAUNCH_MOST || span.high + listing->size > LAUNCH_MOST)
		ranges_add(listing->out, ph_min(ph_max(span.low, -LAUNCH_MOST), LAUNCH_MOST - 1),
		           RANGE_OPEN_END);
	else if (!stride || stride <= listing->size || span.low == span.high)
		ranges_add(listing->out, span.low, span.high + listing->size);
	else
		vec_push(listing->out, (struct byte_range){ span.low, span.low + listing->size, stride,
		                                            (span.high - span.low) / stride + 1 });
}

static void repeat_range(struct byte_range range, const struct progression *rest, unsigned count,
                         range_list *out)
{
	if (!count)
		vec_push(out, range);
	for (int64_t at = 0; count && at < rest->count; at++) {
		repeat_range(range, rest + 1, count - 1, out);
		range.begin += rest->stride;
		range.end += rest->stride;
	}
}

/** Of sorted ones: a progression absorbs another whose steps land on it or continue it. Returns the count. */
static unsigned join_progressions(struct progression *all, unsigned count)
{
	unsigned kept = 0;
	for (unsigned at = 0; at < count; at++) {
		struct progression *finer = all;
		while (finer < all + kept &&
		       (all[at].stride % finer->stride || all[at].stride / finer->stride > finer->count))
			finer++;
		if (finer < all + kept)
			finer->count += all[at].stride / finer->stride * (all[at].count - 1);
		else
			all[kept++] = all[at];
	}
	return kept;
}

static void list_box(struct listing *listing, const struct linear_system *box)
{
	struct interval span = system_span(box, &box->address);
	if (span.low < -LAUNCH_MOST || span.high + listing->size > LAUNCH_MOST) {
		round_box(listing, box);
		return;
	}
	struct progression all[SYSTEM_VARIABLES], *rest = all;
	unsigned count = 0;
	for (unsigned at = 0; at < box->variables; at++)
		if (box->address.factors[at] && box->high[at] > box->low[at])
			all[count++] = (struct progression){ llabs(box->address.factors[at]),
				                             box->high[at] - box->low[at] + 1 };
	qsort(all, count, sizeof(*all), compare_strides);
	count = join_progressions(all, count);
	struct byte_range range = { span.low, span.low + listing->size, 0, 1 };
	for (; count && rest->stride <= range.end - range.begin; rest++, count--)
		range.end += rest->stride * (rest->count - 1);
	// The longest progression becomes the range's own; the others are spelled out.
	wide copies = 1;
	for (unsigned at = 1; at < count; at++) {
		struct progression other = rest[at];
		if (other.count > rest->count) {
			rest[at] = *rest;
			*rest = other;
		}
		copies = ph_min(copies * rest[at].count, LAUNCH_MOST);
	}
	if (copies > 1 && copies > *listing->budget) {
		round_box(listing, box);
		return;
	}
	*listing->budget -= (int64_t)copies - 1;
	if (count) {
		range.stride = rest->stride;
		range.count = rest->count;
	}
	repeat_range(range, rest + (count > 0), count - (count > 0), listing->out);
}

/** The most significant digit of a row; among equals, that of the address. */
static unsigned variable_to_cut(const struct linear_system *system, const struct linear_row *row)
{
	const int64_t *address = system->address.factors;
	unsigned best = SYSTEM_VARIABLES;
	for (unsigned at = 0; at < system->variables; at++) {
		if (!row->factors[at] || system->low[at] == system->high[at])
			continue;
		int64_t order =
			best == SYSTEM_VARIABLES ? 1 : llabs(row->factors[at]) - llabs(row->factors[best]);
		if (order > 0 || (!order && llabs(address[at]) > llabs(address[best])))
			best = at;
	}
	return best;
}

/** Moves a part of `system` to `part`: one where the row always holds, or else a half. */
static void cut(struct linear_system *system, unsigned variable, struct linear_system *part)
{
	const struct linear_row *row = system->rows;
	wide factor = wide_abs(row->factors[variable]),
	     width = system->high[variable] - system->low[variable];
	wide doubtful = (factor - 1 - system_span(system, row).low) / factor;
	int64_t kept = (int64_t)(doubtful > 0 && doubtful <= width ? doubtful : (width + 1) / 2);
	system_copy(part, system);
	if (row->factors[variable] > 0) {
		part->low[variable] += kept;
		system->high[variable] = part->low[variable] - 1;
	} else {
		part->high[variable] -= kept;
		system->low[variable] = part->high[variable] + 1;
	}
}

static void list_system(struct listing *listing, struct linear_system *system, int depth)
{
	while (system_reduce(system)) {
		if (!system->row_count) {
			list_box(listing, system);
			return;
		}
		if ((*listing->budget -= STEP_COST) < 0 || depth > MOST_DEPTH) {
			round_box(listing, system);
			return;
		}
		unsigned variable = variable_to_cut(system, system->rows);
		if (variable == SYSTEM_VARIABLES)
			continue; // the next narrowing decides that row
		struct linear_system part;
		cut(system, variable, &part);
		list_system(listing, &part, depth + 1);
	}
}

bool system_list(struct linear_system *system, int64_t size, enum rounding rounding, int64_t *budget,
                 range_list *out)
{
	struct listing listing = { size, rounding, budget, out, false };
	list_system(&listing, system, 0);
	return !listing.rounded;
}
