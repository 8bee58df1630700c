#include "analysis/phases/nest_parts.h"

enum { LEAST_EVEN_ROWS = 6 };

/** A bit for each. */
struct chosen_columns {
	uint32_t inner, outer;
	bool are_shifted, are_listed; // some inner one is
};

static struct chosen_columns columns_of(const struct event_nest *nest, uint32_t instance)
{
	struct chosen_columns chosen = { 0 };
	for (uint32_t at = 0; at < nest->inner.column_count; at++)
		if (nest->inner.columns[at].instance == instance) {
			chosen.inner |= 1U << at;
			chosen.are_shifted |= nest->shifts[at] != NULL;
			chosen.are_listed |= nest->inner.columns[at].listed != NULL;
		}
	for (uint32_t at = 0; at < nest->outer.column_count; at++)
		chosen.outer |= (uint32_t)(nest->outer.columns[at].instance == instance) << at;
	return chosen;
}

static bool has_even_lengths(const struct event_nest *nest)
{
	uint64_t row = 1;
	while (row < nest->outer.iterations && nest->lengths[row] == nest->lengths[0])
		row++;
	return row == nest->outer.iterations && row >= LEAST_EVEN_ROWS;
}

static uint64_t offset_in(const struct run_column *column, const uint64_t *shifts, uint64_t length,
                          uint64_t row, uint64_t iteration)
{
	return run_column_offset(column, row * length + iteration) + (shifts ? shifts[row] : 0);
}

/** False unless it has one stride, and the pitch of the others. */
static bool add_even_column(struct instance_rows *rows, struct run_column *columns,
                            const struct run_column *column, const uint64_t *shifts, uint64_t length)
{
	uint64_t first = offset_in(column, shifts, length, 0, 0);
	uint64_t stride = offset_in(column, shifts, length, 0, length > 1) - first;
	uint64_t pitch = offset_in(column, shifts, length, 1, 0) - first;
	uint64_t differences = rows->column_count ? pitch ^ rows->pitch : 0;
	for (uint64_t row = 0; (shifts || column->listed) && !differences && row < rows->count; row++)
		for (uint64_t at = 0; at < (column->listed ? length : 1); at++)
			differences |= offset_in(column, shifts, length, row, at) ^
			               (first + row * pitch + at * stride);
	rows->pitch = (int64_t)pitch;
	columns[rows->column_count++] =
		(struct run_column){ column->instance, column->site, first, (int64_t)stride, NULL };
	return !differences;
}

static bool add_even(struct nest_parts *parts, const struct event_nest *nest, struct chosen_columns chosen)
{
	struct run_column *columns = parts->even_columns;
	for (uint32_t at = 0; at < parts->even_count; at++)
		columns += parts->even[at].column_count;
	struct instance_rows rows = { nest->outer.iterations, nest->lengths[0], .columns = columns };
	for (uint32_t left = chosen.inner; left; left &= left - 1)
		if (!add_even_column(&rows, columns, &nest->inner.columns[__builtin_ctz(left)],
		                     nest->shifts[__builtin_ctz(left)], rows.length))
			return false;
	rows.inner_count = rows.column_count;
	for (uint32_t left = chosen.outer; left; left &= left - 1)
		if (!add_even_column(&rows, columns, &nest->outer.columns[__builtin_ctz(left)], NULL, 1))
			return false;
	parts->even[parts->even_count++] = rows;
	return true;
}

static struct event_run run_of(const struct event_run *whole, uint32_t chosen, struct run_column *columns)
{
	uint32_t count = 0;
	for (; chosen; chosen &= chosen - 1)
		columns[count++] = whole->columns[__builtin_ctz(chosen)];
	return (struct event_run){ whole->iterations, count, columns };
}

static void sort_columns(const struct event_nest *nest, bool may_be_even, struct nest_parts *ret)
{
	struct chosen_columns straight = { .outer = (UINT64_C(1) << nest->outer.column_count) - 1 },
			      rest = { 0 };
	ret->even_count = 0;
	for (uint32_t left = (UINT64_C(1) << nest->inner.column_count) - 1; left;) {
		struct chosen_columns own =
			columns_of(nest, nest->inner.columns[__builtin_ctz(left)].instance);
		bool is_straight = !own.outer && !own.are_shifted;
		left &= ~own.inner;
		straight.outer &= ~own.outer;
		if (may_be_even && (!is_straight || own.are_listed) && add_even(ret, nest, own))
			continue;
		(is_straight ? &straight : &rest)->inner |= own.inner;
		rest.outer |= own.outer;
	}
	ret->straight[0] = run_of(&nest->inner, straight.inner, ret->straight_columns[0]);
	ret->straight[1] = run_of(&nest->outer, straight.outer, ret->straight_columns[1]);
	ret->rest = (struct event_nest){ run_of(&nest->inner, rest.inner, ret->rest_columns[0]),
		                         run_of(&nest->outer, rest.outer, ret->rest_columns[1]),
		                         nest->lengths, ret->shifts };
	for (uint32_t left = rest.inner, at = 0; left; left &= left - 1)
		ret->shifts[at++] = nest->shifts[__builtin_ctz(left)];
}

/** The first row after `from` that does not begin one pitch after the row before. */
static uint64_t next_jump(const struct event_nest *nest, uint32_t index, uint64_t from)
{
	uint64_t row = from, last = 0, pitch = 0;
	for (; row < nest->outer.iterations; row++) {
		uint64_t first =
			offset_in(&nest->inner.columns[index], nest->shifts[index], nest->lengths[0], row, 0);
		if (row > from + 1 && first - last != pitch)
			break;
		pitch = first - last;
		last = first;
	}
	return row;
}

/** A nest may run on into the next plane of a grid, or the next tile. */
static uint64_t rows_in_first_plane(const struct event_nest *nest)
{
	for (uint32_t at = 0; at < nest->inner.column_count; at++) {
		if (!nest->shifts[at] && !nest->inner.columns[at].listed)
			continue;
		uint64_t jump = next_jump(nest, at, 0);
		if (jump < nest->outer.iterations &&
		    (jump >= LEAST_EVEN_ROWS || next_jump(nest, at, jump) - jump >= LEAST_EVEN_ROWS))
			return jump;
	}
	return nest->outer.iterations;
}

void nest_parts_begin(struct nest_parts *parts, const struct event_nest *nest)
{
	parts->whole = nest;
	parts->row = 0;
	parts->has_even_lengths = has_even_lengths(nest);
}

bool nest_parts_next(struct nest_parts *parts)
{
	const struct event_nest *whole = parts->whole;
	uint64_t from = parts->row, length = whole->lengths[0];
	if (from == whole->outer.iterations)
		return false;
	if (!parts->has_even_lengths) {
		parts->row = whole->outer.iterations;
		sort_columns(whole, false, parts);
		return true;
	}
	struct run_column inner[RUN_MAX_COLUMNS], outer[RUN_MAX_COLUMNS];
	const uint64_t *shifts[RUN_MAX_COLUMNS];
	for (uint32_t at = 0; at < whole->inner.column_count; at++) {
		inner[at] = run_column_from(whole->inner.columns[at], from * length);
		shifts[at] = whole->shifts[at] ? whole->shifts[at] + from : NULL;
	}
	for (uint32_t at = 0; at < whole->outer.column_count; at++)
		outer[at] = run_column_from(whole->outer.columns[at], from);
	struct event_nest plane = { { 0, whole->inner.column_count, inner },
		                    { whole->outer.iterations - from, whole->outer.column_count, outer },
		                    whole->lengths,
		                    shifts };
	parts->row += plane.outer.iterations = rows_in_first_plane(&plane);
	plane.inner.iterations = plane.outer.iterations * length;
	sort_columns(&plane, plane.outer.iterations >= LEAST_EVEN_ROWS, parts);
	return true;
}
