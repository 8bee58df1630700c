#include "analysis/history/trail.h"

#include "analysis/copies.h"

enum { THINNING = 4, WATCHED_STROKES = 3 };

static const uint64_t LONGEST_GAP = UINT64_C(1) << 62;

static uint64_t weight_in(const struct trail_level *level, const struct stroke *stroke)
{
	return ph_max(stroke->count, level->gap);
}

// The gaps are irregular, since a fixed one would fall in step with a loop.
static inline bool level_takes(struct trail_level *level, const struct stroke *stroke, uint64_t weight)
{
	if (level->until_next >= weight) {
		level->until_next -= weight;
		return false;
	}
	level->until_next =
		(uint64_t)((unsigned __int128)u64_mix(stroke->time) * level->gap >> 64) + level->gap / 2;
	return true;
}

static inline void level_push(struct trail_level *level, struct trail_limits *limits,
                              const struct stroke *stroke)
{
	size_t capacity = level->strokes.capacity;
	vec_push(&level->strokes, *stroke);
	limits->strokes += level->strokes.capacity - capacity;
}

static struct trail_level thinned(const struct trail_level *level, struct trail_limits *limits)
{
	unsigned __int128 weight = 0;
	vec_each(stroke, &level->strokes)
		weight += weight_in(level, stroke);
	struct trail_level coarser = { .gap = ph_min(weight * THINNING / ph_max(level->strokes.count, 1),
		                                     LONGEST_GAP) };
	vec_each(stroke, &level->strokes)
		if (level_takes(&coarser, stroke, weight_in(level, stroke)))
			level_push(&coarser, limits, stroke);
	return coarser;
}

static void forget_all_but(struct trail_level *level, size_t kept)
{
	struct stroke *first = level->strokes.items + level->strokes.count - kept;
	level->since = stroke_last_time(first - 1) + 1;
	memmove(level->strokes.items, first, kept * sizeof(*first));
	level->strokes.count = kept;
}

static void make_room(struct trail *trail, size_t at)
{
	struct trail_limits *limits = trail->limits;
	if (at + 1 == trail->levels.count) {
		struct trail_level coarser = thinned(&trail->levels.items[at], limits);
		if (!limits->keeps_recent) {
			limits->strokes -= trail->levels.items[at].strokes.capacity;
			vec_free(&trail->levels.items[at].strokes);
			trail->levels.items[at] = coarser;
			return;
		}
		vec_push(&trail->levels, coarser);
	}
	forget_all_but(&trail->levels.items[at], limits->detail / 2);
}

static bool is_in_window(const struct trail *trail, const struct stroke *stroke)
{
	const struct window_bounds *window = &trail->limits->window;
	if (!window->end)
		return true;
	uint64_t last = stroke_offset(stroke, stroke->count - 1);
	return stroke->time < window->end && stroke_last_time(stroke) >= window->begin &&
	       ph_min(stroke->offset, last) / trail->element_size < window->high &&
	       (ph_max(stroke->offset, last) + trail->kind.size - 1) / trail->element_size >= window->low;
}

/** Where strokes are short, most of the way to the next is passed over. The rest leaves it time to begin. */
static void plan_to_pass(struct trail *trail, const struct stroke *taken)
{
	struct trail_level *level = trail->levels.items;
	if (trail->limits->window.end || taken->count >= level->until_next / WATCHED_STROKES)
		return;
	trail->to_pass = level->until_next - taken->count * WATCHED_STROKES;
	level->until_next -= trail->to_pass;
}

void trail_close_stroke(struct trail *trail)
{
	const struct stroke *stroke = &trail->open;
	trail->accesses += stroke->count;
	if (!stroke->count || !is_in_window(trail, stroke))
		return;
	if (ph_unlikely(!trail->levels.count))
		vec_push(&trail->levels, (struct trail_level){ 0 });
	uint64_t weight = stroke->count;
	for (size_t at = 0; at < trail->levels.count; at++) {
		struct trail_level *level = &trail->levels.items[at];
		if (level->gap && !level_takes(level, stroke, weight))
			return;
		weight = weight_in(level, stroke);
		if (ph_unlikely(level->strokes.count >= trail->limits->detail))
			make_room(trail, at);
		level_push(&trail->levels.items[at], trail->limits, stroke);
	}
	plan_to_pass(trail, stroke);
}

void trail_add(struct trail *trail, const struct stroke *stroke)
{
	struct stroke *open = &trail->open;
	if (stroke->count == 1) {
		trail_add_access(trail, stroke->time, stroke->offset);
		return;
	}
	if (open->count && stroke->time == trail->next_time && stroke->offset == trail->next_offset &&
	    stroke->stride == open->stride && stroke->period == open->period) {
		open->count += stroke->count;
	} else {
		trail_close_stroke(trail);
		*open = *stroke;
	}
	trail->next_time = stroke_last_time(open) + open->period;
	trail->next_offset = stroke_offset(open, open->count);
}

void trail_shrink(struct trail *trail)
{
	size_t detail = trail->limits->detail;
	for (size_t at = 0; at < trail->levels.count; at++) {
		if (trail->levels.items[at].strokes.count > detail)
			make_room(trail, at);
		stroke_list *strokes = &trail->levels.items[at].strokes;
		if (strokes->capacity > detail && strokes->count <= detail) {
			trail->limits->strokes -= strokes->capacity - detail;
			strokes->items = ph_realloc(strokes->items, detail, sizeof(struct stroke));
			strokes->capacity = detail;
		}
	}
}

static size_t first_reaching(const stroke_list *strokes, uint64_t time)
{
	size_t low = 0, high = strokes->count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (stroke_last_time(&strokes->items[middle]) < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

uint64_t trail_copy_strokes(const struct trail *trail, uint64_t begin, uint64_t end, stroke_list *out)
{
	const struct stroke *open = &trail->open;
	uint64_t gap = 0;
	vec_each(level, &trail->levels) {
		if (level->since > begin)
			continue;
		const stroke_list *strokes = &level->strokes;
		for (size_t at = first_reaching(strokes, begin);
		     at < strokes->count && strokes->items[at].time < end; at++)
			vec_push(out, strokes->items[at]);
		gap = open->time > begin ? level->gap : 0;
		break;
	}
	if (open->count && open->time < end && stroke_last_time(open) >= begin)
		vec_push(out, *open);
	return gap;
}

struct trail *trail_copy(const struct trail *trail)
{
	struct trail *copy = ph_memdup(trail, sizeof(*trail));
	copy->limits = NULL;
	vec_unshare(&copy->levels);
	vec_each(level, &copy->levels)
		vec_unshare(&level->strokes);
	return copy;
}

void trail_destroy(void *trail)
{
	struct trail *own = trail;
	vec_each(level, &own->levels)
		vec_free(&level->strokes);
	vec_free(&own->levels);
	free(own);
}
