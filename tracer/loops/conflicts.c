#include "tracer/loops/conflicts.h"

#include "dwarf/elf/names.h"

enum { MANY_BLOCKS = 4096, INITIALISED = CARRIED_EXPOSED /* of a flow, which is never that */ };

enum { MIXED = DEPENDENCE_KINDS, WAYS = 4, UNSURE_GAP = 16 };

struct conflict {
	unsigned kind;    // enum dependence_kind, or MIXED
	uint64_t earlier; // a cell's word, or 0 if all that is known is that there was one
	struct timed_access touch;
	uint32_t flags; // CARRIED_EXPOSED
};

/** The tick of this part that a time lies in. False if that is too long ago. */
static bool find_tick(const struct level *level, uint64_t time, uint64_t *tick_ret, uint64_t *begin_ret)
{
	uint64_t copies = level->machine->copies, low = (time - level->part_begin) / copies,
		 high = level->ticks;
	if (low < level->even_ticks || level->even_ticks == level->ticks) {
		*tick_ret = low;
		*begin_ret = level->part_begin + low * copies;
		return true;
	}
	low = ph_max(level->even_ticks, high - ph_min(high, REMEMBERED_ITERATIONS - 1));
	if (time < level->tick_times[low % REMEMBERED_ITERATIONS])
		return false;
	while (low < high) {
		uint64_t middle = (low + high + 1) / 2;
		if (level->tick_times[middle % REMEMBERED_ITERATIONS] <= time)
			low = middle;
		else
			high = middle - 1;
	}
	*tick_ret = low;
	*begin_ret = level->tick_times[low % REMEMBERED_ITERATIONS];
	return true;
}

/** For level_has_within: how far back a shorter distance can reach. */
static uint16_t telling_ticks(const struct level *level, uint64_t distance)
{
	return distance ? ph_min((distance + level->copies - 2) / level->copies, UINT16_MAX) : UINT16_MAX;
}

static void measure(struct edge *edge, const struct level *level, uint64_t then, uint64_t now)
{
	uint64_t tick, begin, copies = level->machine->copies;
	if ((then < level->iteration_begin &&
	     !level_has_within(level, then, telling_ticks(level, edge->distance))) ||
	    !find_tick(level, then, &tick, &begin))
		return;
	uint64_t from = tick * copies + ph_min(then - begin, copies - 1);
	uint64_t to = level->ticks * copies + ph_min(now - level->iteration_begin, copies - 1);
	uint64_t distance = to > from ? to - from : from - to;
	if (distance && (!edge->distance || distance < edge->distance))
		edge->distance = distance;
}

/** Where a site that folds meets one that does not, none of the loops around both has a reduction. */
static void note_mixed(struct tracker *tracker, const struct level *level, const struct holder *holder)
{
	for (const struct level *outer = tracker->levels; outer <= level; outer++)
		survey_note_mixed(tracker->survey, outer->source, holder);
}

/** Only the function that declares a static local can reach it, and only after its initialiser. */
static bool is_behind_guard(const struct holder *holder)
{
	return holder->medium == MEDIUM_HEAP ||
	       (holder->medium == MEDIUM_STATIC && holder->is.declared.function);
}

/** True if the two accesses meet in memory, but the program passes nothing from one to the other. */
static bool is_no_dependence(const struct tracker *tracker, const struct edge *edge, ph_addr address)
{
	const struct holder *holder = &edge->holder;
	bool is_anti = edge->kind == DEPENDENCE_ANTI;
	const struct loop_site *writer = &tracker->survey->sites.items[is_anti ? edge->sink : edge->source],
			       *reader = &tracker->survey->sites.items[is_anti ? edge->source : edge->sink];
	if (holder->is_fresh ||
	    (edge->kind == DEPENDENCE_FLOW && edge->flags & INITIALISED && is_behind_guard(holder)))
		return true;
	// A string's code loads the capacity before it knows whether there is one.
	if (holder->is_temporary)
		return (edge->kind != DEPENDENCE_FLOW && !(edge->flags & CARRIED_EXPOSED)) ||
		       reader->keeps_string;
	return holder->medium != MEDIUM_HEAP && (starts_with(writer->callee ?: "", "__cxa_guard_") ||
	                                         is_cxx_librarys_upkeep(tracker, address, writer));
}

__attribute__((noinline)) static void learn(struct tracker *tracker, const struct level *level,
                                            const struct conflict *conflict, struct known_conflict *ret)
{
	const struct survey *survey = tracker->survey;
	struct edge like = { .loop = level->source,
		             .kind = conflict->kind,
		             .source = touch_site(conflict->earlier),
		             .sink = touch_site(conflict->touch.word),
		             .flags = conflict->flags };
	like.holder = holder_in_detail(
		tracker, level, (struct span){ conflict->touch.address, conflict->touch.size }, like.sink);
	bool is_mixed = folds_differ(survey, like.source, like.sink),
	     is_dropped =
		     conflict->kind == MIXED || is_no_dependence(tracker, &like, conflict->touch.address);
	if (is_mixed)
		note_mixed(tracker, level, &like.holder);
	like.flags &= like.kind == DEPENDENCE_FLOW ? ~INITIALISED : ~0;
	ret->span = like.holder.span;
	ret->is_on_heap = like.holder.medium == MEDIUM_HEAP && like.holder.is.object;
	ret->edge = is_dropped ? NULL : survey_edge(tracker->survey, &like);
	// Nothing could make this one harmless, so there is no need to tell one heap block from the next.
	if (ret->edge && like.kind == DEPENDENCE_FLOW && !like.flags && like.holder.medium >= MEDIUM_HEAP &&
	    !is_mixed && !(survey->traits[like.sink] & ~SITE_HAS_COPY))
		ret->span = (struct span){ 0, UINT64_MAX };
}

static bool was_read_ahead(const struct tracker *tracker, const struct level *level,
                           const struct conflict *conflict)
{
	return touch_time(conflict->earlier) <= level->last_read_ahead && conflict->kind == DEPENDENCE_ANTI &&
	       tracker->survey->sites.items[touch_site(conflict->earlier)].is_read_ahead;
}

/** True if the compiler made this iteration's own read at the end of the one before. */
static bool was_read_early(const struct tracker *tracker, const struct level *level, uint64_t read)
{
	const struct machine_loop *loop = tracker->survey->sites.items[touch_site(read)].early_in;
	uint64_t tick, begin;
	return loop && loop == level->machine && loop->copies == 1 && touch_time(read) >= level->part_begin &&
	       find_tick(level, touch_time(read), &tick, &begin) && tick + 1 == level->ticks;
}

/** The first iteration's head runs before the loop. Where the others end a pass, the loop is in doubt. */
static bool was_for_next_pass(const struct tracker *tracker, const struct level *level, uint64_t earlier)
{
	return level->machine && level->machine->is_rotated &&
	       !(level->machine->ticks_at_head && level->ticks) &&
	       tracker->survey->sites.items[touch_site(earlier)].early_in == level->machine;
}

/** True if the time lies in the initialiser of a static local that the loop came to. */
static bool was_initialised(const struct tracker *tracker, const struct level *level, uint64_t time)
{
	for (size_t at = tracker->initialised.count; at--;) {
		struct span times = tracker->initialised.items[at];
		if (times.address + times.size <= time)
			break;
		if (times.address <= time)
			return times.address > level->entry;
	}
	return false;
}

/** Two lines that have met in very many heap blocks are taken to do so in all the memory between. */
static void generalise(struct known_conflict *latest)
{
	const struct known_conflict *before = latest + 1;
	while (before < latest + WAYS - 1 && before->key != latest->key)
		before++;
	latest->streak = latest->is_on_heap && before->key == latest->key && before->is_on_heap
	                         ? before->streak + 1
	                         : 0;
	if (latest->streak < MANY_BLOCKS || latest->span.size == UINT64_MAX)
		return;
	uint64_t begin = ph_min(latest->span.address, before->span.address),
		 end = ph_max(latest->span.address + latest->span.size,
	                      before->span.address + before->span.size);
	latest->span = (struct span){ begin, end - begin };
}

static struct known_conflict *get_to_know(struct tracker *tracker, const struct level *level,
                                          const struct conflict *conflict)
{
	uint64_t key =
		(level->context << 40 | level->context >> 24) ^
		((uint64_t)touch_site(conflict->earlier) << 20 |
	         (uint64_t)touch_site(conflict->touch.word) << 4 | conflict->kind << 2 | conflict->flags);
	// Several, since one line may touch several objects.
	struct known_conflict *ways = &tracker->conflicts[(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) %
	                                                  KNOWN_CONFLICTS / WAYS * WAYS];
	for (struct known_conflict *known = ways; known < ways + WAYS; known++)
		if (known->key == key && conflict->touch.address - known->span.address < known->span.size)
			return known;
	memmove(ways + 1, ways, (WAYS - 1) * sizeof(*ways));
	ways->key = key;
	learn(tracker, level, conflict, ways);
	generalise(ways);
	return ways;
}

enum { NO_LESSON = UINT16_MAX + 1 };

/** Returns the ticks within which the same again could shorten the edge's distance, or NO_LESSON. */
static uint32_t measure_edge(const struct tracker *tracker, const struct level *level,
                             const struct conflict *conflict, struct edge *edge)
{
	const uint8_t *traits = tracker->survey->traits;
	uint64_t then = touch_time(conflict->earlier);
	if (!edge || edge->distance == 1 || conflict->flags & CARRIED_ACROSS_PARTS || !then ||
	    (level->machine->is_rotated && !level->machine->ticks_at_head) ||
	    (level->machine->copies > 1 && !(traits[edge->source] & traits[edge->sink] & SITE_HAS_COPY)))
		return 0;
	if (was_read_ahead(tracker, level, conflict))
		return NO_LESSON;
	measure(edge, level, then, touch_time(conflict->touch.word));
	return telling_ticks(level, edge->distance);
}

static void narrow(struct lesson *lesson, struct span span)
{
	lesson->lowest = ph_max(lesson->lowest, span.address);
	lesson->highest = ph_min(lesson->highest, span.address + span.size - 1);
}

/** Narrows the lesson to the side of the level's floor that the address is on. */
static bool is_fresh_for(const struct tracker *tracker, const struct level *level, ph_addr address,
                         struct lesson *lesson)
{
	bool is_fresh = is_fresh_stack(tracker, level, address);
	if (is_fresh)
		narrow(lesson, (struct span){ tracker->stack.address, level->fresh_bytes });
	else if (level->fresh_bytes && address >= tracker->stack.address)
		lesson->lowest = ph_max(lesson->lowest, tracker->stack.address + level->fresh_bytes);
	else if (level->fresh_bytes)
		lesson->highest = ph_min(lesson->highest, tracker->stack.address - 1);
	return is_fresh;
}

/** Returns as measure_edge does. */
static uint32_t note_conflict(struct tracker *tracker, const struct level *level, struct conflict *conflict,
                              struct lesson *lesson)
{
	uint64_t then = touch_time(conflict->earlier);
	uint32_t within = 0;
	if (is_fresh_for(tracker, level, conflict->touch.address, lesson) ||
	    (conflict->kind != MIXED && level->is_settled))
		return 0;
	if (conflict->kind != MIXED && was_for_next_pass(tracker, level, conflict->earlier))
		return level->machine->ticks_at_head ? NO_LESSON : 0;
	if ((tracker->is_replaying && level != tracker->reading_ahead) ||
	    (conflict->kind == DEPENDENCE_ANTI && was_read_early(tracker, level, conflict->earlier)))
		return NO_LESSON;
	if (level == tracker->reading_ahead) {
		tracker->has_read_too_early = true;
		return NO_LESSON;
	}
	if (!level->machine || (then && then < level->part_begin))
		conflict->flags |= CARRIED_ACROSS_PARTS;
	if (conflict->kind == DEPENDENCE_FLOW && was_initialised(tracker, level, then))
		conflict->flags |= INITIALISED, within = NO_LESSON;
	for (ph_addr last = conflict->touch.address + conflict->touch.alike;
	     conflict->touch.address <= last;) {
		const struct known_conflict *known = get_to_know(tracker, level, conflict);
		within = ph_max(within, measure_edge(tracker, level, conflict, known->edge));
		narrow(lesson, known->span);
		conflict->touch.address =
			ph_max(known->span.address + known->span.size, conflict->touch.address + 1);
	}
	return within;
}

/** The same for an earlier access that may or may not be carried. */
static uint32_t compare(struct tracker *tracker, struct conflict conflict, struct lesson *lesson)
{
	const struct level *level = level_of(tracker, conflict.earlier);
	if (!level)
		return 0;
	if (touch_time(conflict.earlier) >= level->iteration_begin &&
	    !is_other_copy(tracker, conflict.earlier, conflict.touch.word)) {
		if (!folds_differ(tracker->survey, touch_site(conflict.earlier),
		                  touch_site(conflict.touch.word)))
			return 0;
		conflict.kind = MIXED;
	}
	return note_conflict(tracker, level, &conflict, lesson);
}

static uint32_t exposure(const struct cell *cell, const struct level *level)
{
	return touch_time(cell->write) < level->entry ? CARRIED_EXPOSED : 0;
}

/** For the reads before the last, which lies within `last`. False if the same again may teach more. */
static bool compare_earlier_reads(struct tracker *tracker, const struct level *last, const struct cell *cell,
                                  const struct timed_access *touch, struct lesson *lesson)
{
	unsigned levels = (cell->read & last->kept.read) | (cell->write & last->kept.write & TOUCH_LEVELS)
	                                                           << 8;
	for (const struct level *level = &tracker->levels[SHARED_LEVEL];
	     levels >> SHARED_LEVEL && level <= last; level++)
		if (!is_fresh_for(tracker, level, touch->address, lesson))
			level->source->record.doubts |= DOUBT_LOST_ACCESSES;
	// No key says which read was displaced, so some more are looked at.
	bool is_lasting = !levels || ++tracker->unsure_lessons % UNSURE_GAP == 0,
	     has_distance_pending = false;
	for (levels &= ~(1U << SHARED_LEVEL); levels; levels &= levels - 1) {
		const struct level *level = &tracker->levels[__builtin_ctz(levels)];
		const struct displaced_read *displaced = displaced_of(tracker, touch->address, level);
		bool is_known = displaced->address == touch->address &&
		                level_of(tracker, displaced->read) == level &&
		                touch_time(displaced->read) >= touch_time(cell->write);
		uint32_t within =
			note_conflict(tracker, level,
		                      &(struct conflict){ DEPENDENCE_ANTI, is_known ? displaced->read : 0,
		                                          *touch, exposure(cell, level) },
		                      lesson);
		is_lasting &= within != NO_LESSON && !(within && has_distance_pending);
		has_distance_pending |= within;
		// Another time its line may be known.
		if (within || (!is_known && !has_distance_pending)) {
			lesson->within.displaced = is_known ? within : UINT16_MAX;
			lesson->within.displaced_level = level->index;
		}
	}
	return is_lasting;
}

bool cell_judge(struct tracker *tracker, const struct cell *cell, const struct timed_access *touch,
                enum direction direction, struct lesson *lesson)
{
	bool writes = direction == DIRECTION_WRITE;
	const struct level *level = writes ? level_of(tracker, cell->read) : NULL;
	*lesson = (struct lesson){ lesson->key, .highest = UINT64_MAX };
	uint32_t write = compare(
		tracker,
		(struct conflict){ writes ? DEPENDENCE_OUTPUT : DEPENDENCE_FLOW, cell->write, *touch, 0 },
		lesson);
	uint32_t read = level ? compare(tracker,
	                                (struct conflict){ DEPENDENCE_ANTI, cell->read, *touch,
	                                                   exposure(cell, level) },
	                                lesson)
	                      : 0;
	lesson->within.write = write;
	lesson->within.read = read;
	return (!level || compare_earlier_reads(tracker, level, cell, touch, lesson)) &&
	       ph_max(write, read) != NO_LESSON;
}
