// The data that crosses cuts between processors, and cuts in time.
#include "analysis/whatif/attempt.h"

enum { CACHE_LINE = 64, NO_PROCESSOR = UINT16_MAX };

/** A processor's read of one value: a cell's write, by its row. */
struct delivery {
	uint32_t write, cell;
	uint16_t reader;
};

/** Each outermost entry's iterations go out in equal blocks. What is outside the loops runs on the first. */
static uint16_t *deal_rows(const struct order *order, unsigned processors)
{
	uint16_t *owners = ph_calloc(order->rows.count, sizeof(*owners));
	for (uint32_t loop = 0; loop < order->loops.count; loop++) {
		if (!order->loops.items[loop].rows || order->loops.items[loop].depth)
			continue;
		for (struct row_range entry = { 0 }; order_next_entry(order, loop, &entry);) {
			uint64_t count = 0, number = 0;
			for (struct row_range iteration = { 0 };
			     order_next_iteration(order, entry, 0, &iteration);)
				count++;
			for (struct row_range iteration = { 0 };
			     number < count && order_next_iteration(order, entry, 0, &iteration); number++)
				for (const struct row *row = iteration.begin; row < iteration.end; row++)
					owners[row - order->rows.items] = number * processors / count;
		}
	}
	return owners;
}

static int by_value(const void *left, const void *right)
{
	const struct delivery *a = left, *b = right;
	if (a->write != b->write)
		return a->write < b->write ? -1 : 1;
	return a->cell != b->cell ? a->cell < b->cell ? -1 : 1 : a->reader - b->reader;
}

static uint64_t bytes_between(const struct recording *recording, const struct order *order,
                              unsigned processors)
{
	uint16_t *owners = deal_rows(order, processors);
	struct delivery *cells =
		ph_calloc(recording->cells.count, sizeof(*cells)); // `write` is one more than the row
	VEC(struct delivery) deliveries = { 0 };
	uint64_t bytes = 0;
	for (uint32_t at = 0; at < order->rows.count; at++) {
		if (order->rows.items[at].access == NO_ACCESS)
			continue;
		const struct recorded_access *access =
			&recording->accesses.items[order->rows.items[at].access];
		for (uint32_t cell = access->first_cell; cell < access->end_cell; cell++) {
			struct delivery *value = &cells[cell];
			if (access->is_write) {
				*value = (struct delivery){ at + 1, cell, NO_PROCESSOR };
			} else if (value->write && owners[value->write - 1] != owners[at] &&
			           value->reader != owners[at]) {
				value->reader = owners[at];
				vec_push(&deliveries, *value);
			}
		}
	}
	vec_sort(&deliveries, by_value);
	vec_each(delivery, &deliveries)
		if (delivery == deliveries.items || by_value(delivery - 1, delivery))
			bytes += cell_size(recording, delivery->cell);
	vec_free(&deliveries);
	free(cells);
	free(owners);
	return bytes;
}

/** A statement may walk several rows of one array, so a few recent places of each array count as near. */
static uint64_t count_jumps(const struct nest *nest)
{
	enum { RECENT = 8 };
	uint64_t(*recent)[RECENT] = ph_calloc(nest->arrays.count + 1, sizeof(*recent)), jumps = 0;
	vec_each(access, &nest->accesses) {
		const struct nest_array *array = &nest->arrays.items[access->array];
		uint64_t line = (access->position - array->first + array->first_index) * array->element_size /
		                        CACHE_LINE +
		                1,
			 *lines = recent[access->array];
		unsigned at = 0;
		while (at < RECENT - 1 && lines[at] != line)
			at++;
		jumps += lines[at] != line;
		memmove(lines + 1, lines, at * sizeof(*lines));
		lines[0] = line;
	}
	free(recent);
	return jumps;
}

struct cuts measure_cuts(const struct recording *recording, const struct order *order,
                         const struct nest *nest, unsigned processors)
{
	struct cuts cuts = { bytes_between(recording, order, processors), .jumps = count_jumps(nest) };
	for (uint64_t plane = 0; plane < nest->planes.count; plane++) {
		struct crossing crossing = nest_crossing(nest, plane);
		cuts.peak_live = ph_max(cuts.peak_live, crossing.written + crossing.inputs);
	}
	return cuts;
}
