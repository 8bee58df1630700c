// tracer/loops/lessons.h: the hot path of -loops. What an access means depends only on its site, on the sites
// of the cell's last write and read, and on where their times fall among the running loops. Those make a key,
// and a *lesson* says over which addresses and times an access with that key has nothing more to teach.
// Each function needs a running loop.
#pragma once

#include "tracer/loops/conflicts.h"

typedef uint64_t cell_words __attribute__((vector_size(sizeof(struct cell)), may_alias));

static inline uint64_t key_of_time(const struct level *level, uint64_t key, uint64_t time)
{
	key = 2 * key + (time < level->iteration_begin);
	return 2 * key + (time < level->part_begin) + level->key;
}

/** `salt` is the same only for accesses of one site. Those of one instruction keep to the same storage best.
 */
static inline uint64_t key_of_read(const struct level *written_in, const struct cell *cell, uint64_t salt)
{
	return key_of_time(written_in, salt ^ cell->write << (62 - TOUCH_TIME_SHIFT),
	                   touch_time(cell->write));
}

static inline uint64_t key_of_write(const struct level *written_in, const struct level *read_in,
                                    const struct cell *cell, uint64_t salt)
{
	uint64_t key = key_of_read(written_in, cell, salt) * UINT64_C(0xbf58476d1ce4e5b9);
	return key_of_time(read_in, (key ^ key >> 62) + (cell->read & (touch_at(1, 0) - 1)),
	                   touch_time(cell->read));
}

/** True if no loop has gone round since the earlier access, and both or neither are a fold's. It needs no
 * key. */
static inline bool is_harmless(const struct tracker *tracker, const struct level *level, uint64_t earlier,
                               uint64_t now)
{
	return touch_time(earlier) >= level->iteration_begin &&
	       !folds_differ(tracker->survey, touch_site(earlier), touch_site(now));
}

static inline struct lesson *lessons_for(struct tracker *tracker, uint64_t key)
{
	return tracker->lessons[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - LESSON_SET_BITS)];
}

/** For the bytes from `address` to `last`. */
static inline bool lesson_covers(const struct lesson *lesson, uint64_t key, ph_addr address, ph_addr last)
{
	return lesson->key == key && address >= lesson->lowest && last <= lesson->highest;
}

static inline bool is_within(const struct tracker *tracker, uint64_t word, uint16_t ticks)
{
	return ticks && level_has_within(level_or_ground(tracker, touch_time(word)), touch_time(word), ticks);
}

static inline bool may_shorten_distance(struct tracker *tracker, const struct lesson *lesson,
                                        const struct cell *cell, ph_addr address)
{
	if (is_within(tracker, cell->write, lesson->within.write) ||
	    is_within(tracker, cell->read, lesson->within.read))
		return true;
	const struct level *level = &tracker->levels[lesson->within.displaced_level];
	const struct displaced_read *displaced = displaced_of(tracker, address, level);
	return lesson->within.displaced && displaced->address == address &&
	       level_has_within(level, touch_time(displaced->read), lesson->within.displaced);
}

__attribute__((always_inline)) static inline bool
is_familiar(struct tracker *tracker, uint64_t key, const struct cell *cell, ph_addr address, ph_addr last)
{
	const struct lesson *lesson = lessons_for(tracker, key);
	if (ph_unlikely(!lesson_covers(lesson, key, address, last)) &&
	    !lesson_covers(++lesson, key, address, last))
		return false;
	return ph_likely(!lesson->within.any) || !may_shorten_distance(tracker, lesson, cell, address);
}

static inline bool is_unwritten(const struct tracker *tracker, const struct cell *cell)
{
	return touch_time(cell->write) < tracker->levels[0].entry;
}

/** The cell's last read is from an earlier iteration of `level`, or it is this one that is. */
static inline cell_words displace(struct tracker *tracker, const struct level *level, ph_addr address,
                                  uint64_t read)
{
	*displaced_of(tracker, address, level) = (struct displaced_read){ address, read };
	return *(const cell_words *)&level->bit;
}

/** Unless the last read is another copy's. */
__attribute__((always_inline)) static inline void cell_note_read(struct tracker *tracker, struct cell *cell,
                                                                 ph_addr address, uint64_t word)
{
	uint64_t time = touch_time(cell->read);
	const struct level *level = level_or_ground(tracker, time);
	cell_words words = *(cell_words *)cell & *(const cell_words *)&level->kept;
	if (time < level->iteration_begin)
		words |= displace(tracker, level, address, cell->read);
	*(cell_words *)cell = words | (cell_words){ 0, word };
}

static inline void cell_note_write(struct cell *cell, uint64_t word)
{
	*(cell_words *)cell = (cell_words){ word, 0 };
}

/** False if the access must go to cell_touch, which may be after its read has been noted. */
__attribute__((always_inline)) static inline bool cell_try(struct tracker *tracker, struct cell *cell,
                                                           struct timed_access touch,
                                                           enum direction direction, uint64_t salt)
{
	ph_addr last = touch.address + touch.alike;
	if (direction & DIRECTION_READ && !is_unwritten(tracker, cell)) {
		const struct level *level = level_or_ground(tracker, touch_time(cell->write));
		if (!is_harmless(tracker, level, cell->write, touch.word) &&
		    !is_familiar(tracker, key_of_read(level, cell, salt), cell, touch.address, last))
			return false;
	}
	if (direction & DIRECTION_READ)
		cell_note_read(tracker, cell, touch.address, touch.word);
	if (direction & DIRECTION_WRITE) {
		const struct level *written_in = level_or_ground(tracker, touch_time(cell->write)),
				   *read_in = level_or_ground(tracker, touch_time(cell->read));
		if (!(is_harmless(tracker, written_in, cell->write, touch.word) &&
		      is_harmless(tracker, read_in, cell->read, touch.word) &&
		      !((cell->write | cell->read) & TOUCH_LEVELS)) &&
		    !is_familiar(tracker, key_of_write(written_in, read_in, cell, salt), cell, touch.address,
		                 last))
			return false;
		cell_note_write(cell, touch.word);
	}
	return true;
}

/** No key tells the copies of an unrolled loop apart. */
static inline bool is_in_other_copy(const struct tracker *tracker, const struct cell *cell, uint64_t word)
{
	return is_other_copy(tracker, cell->write, word) || is_other_copy(tracker, cell->read, word);
}

/** The cells of one access mostly are, as where a word shares its page with single bytes. */
static inline bool cells_are_alike(const struct cell *cells, size_t count)
{
	const cell_words *words = (const cell_words *)cells;
	cell_words differences = { 0 };
#pragma GCC unroll 8
	for (size_t at = 1; at < count; at++)
		differences |= words[at] ^ words[0];
	return !(differences[0] | differences[1]);
}

static inline void cells_spread(struct cell *cells, size_t count)
{
	cell_words *words = (cell_words *)cells, first = *words;
#pragma GCC unroll 8
	for (size_t at = 1; at < count; at++)
		words[at] = first;
}
