// Finds the repeats in a list of disjoint ranges.
#include "events/launch_ranges.h"

enum { LONGEST_MOTIF = 6, LEAST_REPEATS = 3 };

static int64_t length_of(const struct byte_range *range)
{
	return range->end - range->begin;
}

/** Marks the plain range as used, if there is one with just these ends. */
static bool take(range_list *plain, int64_t begin, int64_t length)
{
	struct byte_range key = { .begin = begin };
	struct byte_range *found =
		plain->count ? bsearch(&key, plain->items, plain->count, sizeof(key), range_compare_begins)
			     : NULL;
	if (!found || !found->count || length_of(found) != length)
		return false;
	found->count = 0;
	return true;
}

static void absorb_neighbours(struct byte_range *range, range_list *plain)
{
	for (; take(plain, range->begin - range->stride, length_of(range)); range->count++) {
		range->begin -= range->stride;
		range->end -= range->stride;
	}
	while (take(plain, range->begin + range->count * range->stride, length_of(range)))
		range->count++;
}

static int compare_tracks(const void *a, const void *b)
{
	const struct byte_range *left = a, *right = b;
	int64_t order = left->stride - right->stride;
	order = order ?: left->begin % left->stride - right->begin % right->stride;
	return order ? (order > 0) - (order < 0) : range_compare_begins(a, b);
}

static void join_strided(range_list *strided, range_list *out)
{
	vec_sort(strided, compare_tracks);
	vec_each(range, strided) {
		struct byte_range *last = out->count ? &vec_last(out) : NULL;
		if (last && last->stride == range->stride && length_of(last) == length_of(range) &&
		    last->begin + last->count * last->stride == range->begin)
			last->count += range->count;
		else
			vec_push(out, *range);
	}
}

/** How often the first `motif` ranges come at an even distance. */
static size_t count_repeats(const struct byte_range *plain, size_t count, size_t motif)
{
	size_t at = motif;
	while (at < count && length_of(&plain[at]) == length_of(&plain[at - motif]) &&
	       plain[at].begin - plain[at - motif].begin == plain[motif].begin - plain->begin)
		at++;
	return at / motif;
}

/** Returns how many ranges it has used. */
static size_t fold_front(const struct byte_range *plain, size_t count, range_list *out)
{
	size_t motif = 1, repeats = 1;
	for (size_t tried = 1; tried <= LONGEST_MOTIF; tried++) {
		size_t found = count_repeats(plain, count, tried);
		if (found >= LEAST_REPEATS && found * tried > repeats * motif) {
			motif = tried;
			repeats = found;
		}
	}
	int64_t stride = repeats > 1 ? plain[motif].begin - plain->begin : 0;
	for (size_t at = 0; at < motif; at++)
		vec_push(out, (struct byte_range){ plain[at].begin, plain[at].end, stride, repeats });
	return motif * repeats;
}

void ranges_fold(range_list *list)
{
	range_list plain = { 0 }, strided = { 0 };
	vec_each(range, list)
		vec_push(range->count > 1 ? &strided : &plain, *range);
	vec_sort(&plain, range_compare_begins);
	vec_each(range, &strided)
		absorb_neighbours(range, &plain);
	list->count = 0;
	join_strided(&strided, list);
	size_t left = 0;
	vec_each(range, &plain)
		if (range->count)
			plain.items[left++] = *range;
	for (size_t at = 0; at < left;)
		at += fold_front(plain.items + at, left - at, list);
	vec_sort(list, range_compare_begins);
	vec_free(&plain);
	vec_free(&strided);
}
