#include "tracer/loops/lessons.h"

#include "tracer/loops/sampler.h"

static void judge(struct tracker *tracker, const struct cell *cell, const struct timed_access *touch,
                  enum direction direction, uint64_t key)
{
	struct lesson lesson = { .key = key }, *lessons = lessons_for(tracker, key);
	bool has_key = !is_in_other_copy(tracker, cell, touch->word);
	if (has_key && is_familiar(tracker, key, cell, touch->address, touch->address + touch->alike))
		return;
	if (!cell_judge(tracker, cell, touch, direction, &lesson) || !has_key ||
	    !thread_takes_shortcut(tracker->thread, SHORTCUT_LESSONS))
		return;
	if (lessons[0].key != key || lessons[0].lowest != lesson.lowest)
		lessons[1] = lessons[0];
	lessons[0] = lesson;
}

/** Copies need not run in their order. */
static void note_copys_read(struct tracker *tracker, struct cell *cell, const struct timed_access *touch)
{
	const struct level *top = tracker_top(tracker);
	*(cell_words *)cell = (*(cell_words *)cell & *(const cell_words *)&top->kept) |
	                      displace(tracker, top, touch->address, ph_min(cell->read, touch->word)) |
	                      (cell_words){ 0, ph_max(cell->read, touch->word) & ~(uint64_t)TOUCH_LEVELS };
}

__attribute__((noinline)) static void touch_unfamiliar(struct tracker *tracker, struct cell *cell,
                                                       const struct timed_access *touch,
                                                       enum direction direction, uint64_t salt)
{
	const struct level *written_in = level_or_ground(tracker, touch_time(cell->write));
	if (direction & DIRECTION_READ && !is_unwritten(tracker, cell))
		judge(tracker, cell, touch, DIRECTION_READ, key_of_read(written_in, cell, salt));
	if (direction & DIRECTION_READ && is_other_copy(tracker, cell->read, touch->word))
		note_copys_read(tracker, cell, touch);
	else if (direction & DIRECTION_READ)
		cell_note_read(tracker, cell, touch->address, touch->word);
	if (direction & DIRECTION_WRITE) {
		judge(tracker, cell, touch, DIRECTION_WRITE,
		      key_of_write(written_in, level_or_ground(tracker, touch_time(cell->read)), cell, salt));
		cell_note_write(cell, touch->word);
	}
}

static uint64_t salt_of(const struct tracker *tracker, const struct timed_access *touch)
{
	return touch->salt ?: (uint64_t) !!tracker->reading_ahead << 16 | touch_site(touch->word);
}

void cell_touch(struct tracker *tracker, struct cell *cell, const struct timed_access *touch,
                enum direction direction)
{
	uint64_t salt = salt_of(tracker, touch);
	if (is_in_other_copy(tracker, cell, touch->word) ||
	    !(direction == DIRECTION_READ ? cell_try(tracker, cell, *touch, DIRECTION_READ, salt)
	                                  : cell_try(tracker, cell, *touch, direction, salt)))
		touch_unfamiliar(tracker, cell, touch, direction, salt);
}

static void touch_few_cells(struct tracker *tracker, struct cell *cells, unsigned shift,
                            struct timed_access touch, enum direction direction)
{
	for (size_t at = 0, count = touch.size >> shift, alike; at < count; at += alike) {
		for (alike = 1; at + alike < count && cells_are_equal(&cells[at + alike], &cells[at]);)
			alike++;
		touch.alike = (alike - 1) << shift;
		cell_touch(tracker, &cells[at], &touch, direction);
		cells_spread(&cells[at], alike);
		touch.address += alike << shift;
	}
}

static void touch_sole_cell(struct tracker *tracker, const struct shadow_page *page,
                            const struct timed_access *touch, enum direction direction)
{
	struct cell cell = shadow_get(page, touch->address);
	cell_touch(tracker, &cell, touch, direction);
	shadow_set(&tracker->shadow, touch->address, 1, cell);
}

void shadow_apply(struct tracker *tracker, const struct timed_access *touch, enum direction direction)
{
	const struct shadow_page *page =
		shadow_page(&tracker->shadow, touch->address, touch->address | touch->size);
	if (page->cells && touch->size == 1U << page->shift)
		cell_touch(tracker, shadow_cell(page, touch->address), touch, direction);
	else if (shadow_has_few_cells(page, touch->address, touch->size))
		touch_few_cells(tracker, shadow_cell(page, touch->address), page->shift, *touch, direction);
	else if (shadow_use_sole_cell(&tracker->shadow, touch->address, touch->size))
		touch_sole_cell(tracker, page, touch, direction);
	else
		shadow_touch(tracker, touch, direction);
}

void shadow_read_listed(struct tracker *tracker, const uint64_t *listed, size_t step, size_t count,
                        const struct timed_access *like)
{
	uint64_t salt = salt_of(tracker, like);
	for (size_t at = 0; at < count; at++) {
		struct timed_access touch = { like->address + listed[at * step], like->size,
			                      .word = like->word };
		struct cell *cell = shadow_cached_cell(&tracker->shadow, touch.address, touch.size);
		if (at + FETCHED_AHEAD < count)
			shadow_prefetch(&tracker->shadow,
			                like->address + listed[(at + FETCHED_AHEAD) * step]);
		if (!cell || is_in_other_copy(tracker, cell, touch.word) ||
		    !cell_try(tracker, cell, touch, DIRECTION_READ, salt))
			shadow_apply(tracker,
			             &(struct timed_access){ touch.address, touch.size, .word = touch.word },
			             DIRECTION_READ);
	}
}

void tracker_touch(struct tracker *tracker, const struct timed_access *touch, enum direction direction)
{
	if (is_fresh_stack(tracker, tracker_top(tracker), touch->address))
		return;
	if (ph_unlikely(tracker->is_sampled))
		sampler_access(tracker, touch, direction);
	tracker_count_access(tracker, touch->address, touch->size, touch_site(touch->word), direction);
	if (tracker_watches(tracker))
		shadow_apply(tracker, touch, direction);
}
