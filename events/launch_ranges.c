// Between two places where a range begins or ends, the result repeats with the least common multiple of the
// strides. So one period is worked out, whatever the counts.
#include "events/launch_ranges.h"

enum { FEW_REPEATS = 16384, MOST_WORK = 3000000, LEAST_PERIODS = 4 };

struct operand {
	range_list waiting; // by `begin`
	size_t next;
	int64_t solid_until; // by plain ranges
	range_list active;   // strided
	range_list spelled;
};

struct sweep {
	struct operand operands[2];
	enum set_operation operation;
	enum rounding rounding;
	range_list plain, strided, pattern;
	int64_t work, visits; // repeats that were spelled out, and ranges that were looked at
	bool rounded;
};

int range_compare_begins(const void *a, const void *b)
{
	const struct byte_range *left = a, *right = b;
	return (left->begin > right->begin) - (left->begin < right->begin);
}

void ranges_append(range_list *list, const range_list *from, int64_t shift)
{
	vec_each(range, from) {
		struct byte_range *moved = vec_push(list, *range);
		moved->begin += shift;
		moved->end = range->end == RANGE_OPEN_END ? ph_max(range->end, moved->begin + 1)
		                                          : range->end + shift;
	}
}

static void extend(range_list *plain, int64_t begin, int64_t end)
{
	if (plain->count && begin <= vec_last(plain).end)
		vec_last(plain).end = ph_max(vec_last(plain).end, end);
	else
		ranges_add(plain, begin, end);
}

static int64_t first_repeat_after(const struct byte_range *range, int64_t at)
{
	return at < range->end ? 0 : (at - range->end) / range->stride + 1;
}

static void spell_out(const struct byte_range *range, int64_t from, int64_t to, range_list *out)
{
	for (int64_t at = first_repeat_after(range, from);
	     at < range->count && range->begin + at * range->stride < to; at++)
		ranges_add(out, ph_max(range->begin + at * range->stride, from),
		           ph_min(range->end + at * range->stride, to));
}

static bool holds(enum set_operation operation, bool first, bool second)
{
	return operation == SET_UNION ? first || second : first && second == (operation == SET_INTERSECTION);
}

static void spell_operand(struct operand *operand, int64_t from, int64_t to)
{
	operand->spelled.count = 0;
	if (operand->solid_until > from) {
		ranges_add(&operand->spelled, from, to);
		return;
	}
	vec_each(range, &operand->active)
		spell_out(range, from, to, &operand->spelled);
	if (operand->active.count > 1)
		vec_sort(&operand->spelled, range_compare_begins);
}

/** Whether the byte `at` is in the list. Lowers `*until` to where that may change. */
static bool step_over(const range_list *list, size_t *next, int64_t at, int64_t *until)
{
	while (*next < list->count && list->items[*next].end <= at)
		++*next;
	if (*next == list->count)
		return false;
	const struct byte_range *range = &list->items[*next];
	*until = ph_min(*until, range->begin <= at ? range->end : range->begin);
	return range->begin <= at;
}

static void merge(const range_list *first, enum set_operation operation, const range_list *second,
                  int64_t from, int64_t to, range_list *out)
{
	size_t next[2] = { 0 };
	for (int64_t at = from, until = to; at < to; at = until, until = to) {
		bool in_first = step_over(first, &next[0], at, &until),
		     in_second = step_over(second, &next[1], at, &until);
		if (holds(operation, in_first, in_second))
			extend(out, at, until);
	}
}

static void work_out(struct sweep *sweep, int64_t from, int64_t to, range_list *out)
{
	for (int side = 0; side < 2; side++)
		spell_operand(&sweep->operands[side], from, to);
	merge(&sweep->operands[0].spelled, sweep->operation, &sweep->operands[1].spelled, from, to, out);
}

/** Whether the pattern is one range at even distances, also from one period to the next. */
static bool is_even(const range_list *pattern, int64_t period)
{
	int64_t stride = period / (int64_t)ph_max(pattern->count, 1);
	for (size_t at = 1; at < pattern->count; at++)
		if (pattern->items[at].begin - pattern->items[at - 1].begin != stride ||
		    pattern->items[at].end - pattern->items[at - 1].end != stride)
			return false;
	return stride * (int64_t)pattern->count == period;
}

static void work_out_periods(struct sweep *sweep, int64_t from, int64_t to, int64_t period)
{
	range_list *pattern = &sweep->pattern;
	pattern->count = 0;
	work_out(sweep, from, from + period, pattern);
	if (!pattern->count)
		return;
	if (pattern->items->end - pattern->items->begin == period) {
		extend(&sweep->plain, from, to);
		return;
	}
	// Periods that begin in a gap cut no range in two.
	int64_t origin = pattern->items->begin == from ? pattern->items->end : from;
	int64_t count = (to - origin) / period;
	work_out(sweep, from, origin, &sweep->plain);
	pattern->count = 0;
	work_out(sweep, origin, origin + period, pattern);
	int64_t parts = is_even(pattern, period) ? (int64_t)pattern->count : 1;
	pattern->count /= parts;
	vec_each(range, pattern)
		vec_push(&sweep->strided,
		         (struct byte_range){ range->begin, range->end, period / parts, count * parts });
	work_out(sweep, origin + count * period, to, &sweep->plain);
}

static void sweep_segment(struct sweep *sweep, int64_t from, int64_t to)
{
	wide period = 1, repeats = 0;
	for (struct operand *operand = sweep->operands; operand < sweep->operands + 2; operand++)
		vec_each(range, &operand->active)
			if (operand->solid_until <= from && period <= LAUNCH_MOST && period % range->stride)
				period *= range->stride / wide_gcd(period, range->stride);
	bool is_periodic = period * LEAST_PERIODS <= to - from;
	int64_t span = is_periodic ? (int64_t)period * LEAST_PERIODS : to - from;
	for (struct operand *operand = sweep->operands; operand < sweep->operands + 2; operand++)
		vec_each(range, &operand->active)
			repeats += operand->solid_until <= from ? span / range->stride + 1 : 1;
	if (repeats && sweep->work + repeats > MOST_WORK) {
		sweep->rounded = true;
		if (sweep->rounding == ROUND_OUT)
			extend(&sweep->plain, from, to);
		return;
	}
	sweep->work += (int64_t)repeats;
	if (is_periodic)
		work_out_periods(sweep, from, to, (int64_t)period);
	else
		work_out(sweep, from, to, &sweep->plain);
}

/** Returns the next place after `at` where one of its ranges begins or ends. */
static int64_t advance(struct operand *operand, int64_t at)
{
	const range_list *waiting = &operand->waiting;
	for (; operand->next < waiting->count && waiting->items[operand->next].begin <= at; operand->next++) {
		const struct byte_range *range = &waiting->items[operand->next];
		if (range->count > 1)
			vec_push(&operand->active, *range);
		else
			operand->solid_until = ph_max(operand->solid_until, range->end);
	}
	int64_t until = operand->next < waiting->count ? waiting->items[operand->next].begin : INT64_MAX;
	size_t kept = 0;
	vec_each(range, &operand->active)
		if (range_limit(range) > at) {
			until = ph_min(until, range_limit(range));
			operand->active.items[kept++] = *range;
		}
	operand->active.count = kept;
	return operand->solid_until > at ? ph_min(until, operand->solid_until) : until;
}

static struct operand operand_of(const range_list *list)
{
	struct operand operand = { .solid_until = INT64_MIN };
	if (!list)
		return operand;
	wide repeats = 0;
	vec_each(range, list)
		repeats += range->count - 1;
	vec_each(range, list)
		if (range->count > 1 && repeats <= FEW_REPEATS)
			spell_out(range, range->begin, INT64_MAX, &operand.waiting);
		else
			vec_push(&operand.waiting, *range);
	vec_sort(&operand.waiting, range_compare_begins);
	return operand;
}

static void round_rest(struct sweep *sweep, int64_t from)
{
	const range_list *first = &sweep->operands[0].waiting, *second = &sweep->operands[1].waiting;
	int64_t to = first->count ? ranges_limit(first) : from;
	if (sweep->operation == SET_UNION && second->count)
		to = ph_max(to, ranges_limit(second));
	sweep->rounded = true;
	if (sweep->rounding == ROUND_OUT && from < to)
		extend(&sweep->plain, from, to);
}

static void sweep_all(struct sweep *sweep)
{
	for (int64_t at = INT64_MIN;;) {
		int64_t first = advance(&sweep->operands[0], at), second = advance(&sweep->operands[1], at);
		int64_t until = ph_min(first, second);
		if (until == INT64_MAX)
			return;
		sweep->visits += (int64_t)(sweep->operands[0].active.count + sweep->operands[1].active.count);
		if (sweep->visits > 2 * MOST_WORK) {
			round_rest(sweep, at);
			return;
		}
		if (at != INT64_MIN)
			sweep_segment(sweep, at, until);
		at = until;
	}
}

bool ranges_combine(range_list *list, enum set_operation operation, const range_list *other,
                    enum rounding rounding)
{
	struct sweep sweep = { { operand_of(list), operand_of(other) }, operation, .rounding = rounding };
	sweep_all(&sweep);
	for (struct operand *operand = sweep.operands; operand < sweep.operands + 2; operand++) {
		vec_free(&operand->waiting);
		vec_free(&operand->active);
		vec_free(&operand->spelled);
	}
	vec_free(list);
	*list = sweep.plain;
	ranges_append(list, &sweep.strided, 0);
	vec_free(&sweep.strided);
	vec_free(&sweep.pattern);
	ranges_fold(list);
	return ranges_shorten(list, RANGES_MOST, rounding) && !sweep.rounded;
}

bool ranges_tidy(range_list *list, enum rounding rounding)
{
	bool is_tidy = !list->count || (list->count == 1 && list->items->count != 2);
	return is_tidy || ranges_combine(list, SET_UNION, NULL, rounding);
}

bool ranges_shorten(range_list *list, size_t most, enum rounding rounding)
{
	if (list->count <= most)
		return true;
	if (rounding == ROUND_IN) {
		list->count = most;
		return false;
	}
	range_list hulls = { 0 };
	size_t share = (list->count + most - 1) / most;
	for (size_t at = 0; at < list->count; at++)
		extend(&hulls, list->items[at - at % share].begin, range_limit(&list->items[at]));
	vec_free(list);
	*list = hulls;
	return false;
}

bool ranges_meet(const range_list *a, const range_list *b, enum rounding rounding)
{
	if (!a->count || !b->count)
		return false;
	range_list common = { 0 };
	ranges_append(&common, a, 0);
	ranges_combine(&common, SET_INTERSECTION, b, rounding);
	bool meet = common.count;
	vec_free(&common);
	return meet;
}

uint64_t ranges_bytes(const range_list *list)
{
	uint64_t bytes = 0;
	vec_each(range, list)
		bytes += (range->end - range->begin) * range->count;
	return bytes;
}

int64_t ranges_limit(const range_list *list)
{
	int64_t limit = list->count ? INT64_MIN : 0;
	vec_each(range, list)
		limit = ph_max(limit, range_limit(range));
	return limit;
}

bool ranges_touch(const range_list *list, int64_t begin, int64_t end)
{
	vec_each(range, list)
		if (begin < range_limit(range) &&
		    range->begin + first_repeat_after(range, begin) * range->stride < end)
			return true;
	return false;
}

void spans_combine(range_list *spans, enum set_operation operation, const range_list *other)
{
	range_list result = { 0 };
	merge(spans, operation, other, INT64_MIN, INT64_MAX, &result);
	vec_free(spans);
	*spans = result;
}

static bool is_solid(const struct byte_range *range, int64_t gap)
{
	return range->count == 1 || range->stride - (range->end - range->begin) <= gap;
}

bool spans_cover(const range_list *list, int64_t gap, range_list *ret)
{
	range_list spelled = { 0 };
	wide count = 0;
	ret->count = 0;
	vec_each(range, list)
		count += is_solid(range, gap) ? 0 : range->count;
	if (count > RANGES_MOST)
		return false;
	vec_each(range, list)
		if (is_solid(range, gap))
			ranges_add(&spelled, range->begin, range_limit(range));
		else
			spell_out(range, range->begin, INT64_MAX, &spelled);
	vec_sort(&spelled, range_compare_begins);
	vec_each(span, &spelled)
		extend(ret,
		       ret->count && span->begin - vec_last(ret).end <= gap ? vec_last(ret).end : span->begin,
		       span->end);
	vec_free(&spelled);
	return true;
}
