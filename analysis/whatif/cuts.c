// The data that crosses cuts between processors, and cuts in time.
#include "analysis/whatif/attempt.h"

enum { CACHE_LINE = 64, RECENT_LINES = 8, NO_PROCESSOR = UINT16_MAX };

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

struct cache_line {
	uint32_t array;
	uint64_t number; // from 1
};

typedef VEC(struct cache_line) cache_lines;

static int by_address(const void *left, const void *right)
{
	const struct cache_line *a = left, *b = right;
	return a->array != b->array ? a->array < b->array ? -1 : 1
	                            : (a->number > b->number) - (a->number < b->number);
}

/** Each once and in the order of their addresses, since the compiler chooses the order and number of loads.
 */
static void list_lines(const struct nest *nest, uint64_t plane, cache_lines *lines)
{
	size_t count = lines->count = 0;
	for (uint32_t at = nest->planes.items[plane].first_access; at < nest_plane_end(nest, plane); at++) {
		const struct nest_access *access = &nest->accesses.items[at];
		const struct nest_array *array = &nest->arrays.items[access->array];
		uint64_t offset =
			(access->position - array->first + array->first_index) * array->element_size;
		struct cache_line line = { access->array, offset / CACHE_LINE + 1 };
		if (!lines->count || by_address(&line, &vec_last(lines)))
			vec_push(lines, line);
	}
	vec_sort(lines, by_address);
	vec_each(line, lines)
		if (!count || by_address(line, &lines->items[count - 1]))
			lines->items[count++] = *line;
	lines->count = count;
}

static unsigned place_among(const uint64_t recent[static RECENT_LINES], uint64_t number)
{
	unsigned at = 0;
	while (at < RECENT_LINES - 1 && recent[at] != number)
		at++;
	return at;
}

/** A statement may walk several rows of one array, so a few recent places of each array count as near. */
static uint64_t count_jumps(const struct nest *nest)
{
	uint64_t(*recent)[RECENT_LINES] = ph_calloc(nest->arrays.count + 1, sizeof(*recent)), jumps = 0;
	cache_lines lines = { 0 };
	for (uint64_t plane = 0; plane < nest->planes.count; plane++) {
		list_lines(nest, plane, &lines);
		vec_each(line, &lines)
			jumps += recent[line->array][place_among(recent[line->array], line->number)] !=
			         line->number;
		vec_each(line, &lines) {
			uint64_t *own = recent[line->array];
			memmove(own + 1, own, place_among(own, line->number) * sizeof(*own));
			own[0] = line->number;
		}
	}
	vec_free(&lines);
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
