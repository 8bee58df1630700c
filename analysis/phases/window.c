#include "analysis/phases/window.h"

static bool overlaps_earlier(const struct piece *pieces, size_t at)
{
	for (size_t i = 0; i < at; i++)
		if (pieces[i].begin < pieces[at].end && pieces[at].begin < pieces[i].end)
			return true;
	return false;
}

/** The largest number of leading pieces that fill a range exactly. */
static size_t filling_prefix(const struct piece *pieces, size_t count)
{
	uint64_t begin = pieces[0].begin, end = pieces[0].end, bytes = end - begin;
	size_t filling = 1;
	for (size_t at = 1; at < count; at++) {
		if (pieces[at].begin < end && pieces[at].end > begin && overlaps_earlier(pieces, at))
			break;
		begin = ph_min(begin, pieces[at].begin);
		end = ph_max(end, pieces[at].end);
		bytes += pieces[at].end - pieces[at].begin;
		if (bytes == end - begin)
			filling = at + 1;
	}
	return filling;
}

static struct element_range joined(const struct piece *pieces, size_t count,
                                   const struct divisor *element_size)
{
	struct element_range touch = { .accesses = pieces->elements,
		                       .line = pieces->line,
		                       .interrupted = pieces->interrupted,
		                       .descending = count > 1 };
	uint64_t begin = pieces->begin, end = pieces->end;
	for (size_t at = 1; at < count; at++) {
		begin = ph_min(begin, pieces[at].begin);
		end = ph_max(end, pieces[at].end);
		touch.accesses += pieces[at].elements;
		touch.mixed |= pieces[at].interrupted;
		touch.descending &= pieces[at].begin < pieces[at - 1].begin;
	}
	touch.low = (int64_t)divide(begin, element_size);
	touch.high = (int64_t)divide(end - 1, element_size);
	return touch;
}

void window_flush(struct window *window, struct monotone_run *monotone, const struct divisor *element_size)
{
	for (size_t at = 0; at < window->pieces.count;) {
		const struct piece *rest = window->pieces.items + at;
		size_t count = filling_prefix(rest, window->pieces.count - at);
		struct element_range touch = joined(rest, count, element_size);
		monotone_run_add(monotone, &touch);
		at += count;
	}
	window->pieces.count = 0;
}
