// Learns what a conflict that conflicts.h has not seen before means for its loop.
#include "tracer/loops/conflicts.h"

#include "dwarf/elf/names.h"
#include "tracer/loops/sampler.h"

enum { MANY_BLOCKS = 4096, INITIALISED = CARRIED_EXPOSED /* of a flow, which is never that */ };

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

/** Spares the search when it cannot lead to a shorter distance. */
static bool is_too_long_ago(const struct level *level, uint64_t time, uint64_t distance)
{
	uint64_t back =
		distance && distance < REMEMBERED_ITERATIONS ? distance - 1 : REMEMBERED_ITERATIONS - 1;
	return level->machine->copies == 1 && level->ticks - level->even_ticks >= back &&
	       time < level->tick_times[(level->ticks - back) % REMEMBERED_ITERATIONS];
}

static void measure(struct edge *edge, const struct level *level, uint64_t then, uint64_t now)
{
	uint64_t tick, begin, copies = level->machine->copies;
	if (is_too_long_ago(level, then, edge->distance) || !find_tick(level, then, &tick, &begin))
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
	ret->heap_part = like.holder.medium == MEDIUM_HEAP
	                         ? (uintptr_t)like.holder.is.object + (uintptr_t)like.holder.is.member
	                         : 0;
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
	uint64_t tick, begin;
	return ph_unlikely(tracker->survey->sites.items[touch_site(read)].early_in) &&
	       tracker->survey->sites.items[touch_site(read)].early_in == level->machine &&
	       level->machine->copies == 1 && touch_time(read) >= level->part_begin &&
	       find_tick(level, touch_time(read), &tick, &begin) && tick + 1 == level->ticks;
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

/** Two lines that have met in very many nodes of one structure are taken to do so in all the memory between.
 */
static void generalise(struct known_conflict *latest)
{
	const struct known_conflict *before = latest + 1;
	while (before < latest + WAYS - 1 && before->key != latest->key)
		before++;
	latest->streak =
		latest->heap_part && before->key == latest->key && before->heap_part == latest->heap_part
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
	uint64_t key = key_of(level, *conflict);
	struct known_conflict *ways = ways_of(tracker, key);
	for (struct known_conflict *known = ways; known < ways + WAYS; known++)
		if (is_known_as(known, key, conflict->touch.address))
			return known;
	memmove(ways + 1, ways, (WAYS - 1) * sizeof(*ways));
	ways->key = key;
	learn(tracker, level, conflict, ways);
	generalise(ways);
	return ways;
}

void study_conflict(struct tracker *tracker, const struct level *level, unsigned kind, uint64_t earlier,
                    ph_addr address, uint64_t size, uint64_t word, uint32_t flags)
{
	struct timed_access touch = { address, size, word };
	struct conflict conflict = { kind, earlier, touch, flags };
	if (is_fresh_stack(tracker, level, address) ||
	    (tracker->is_replaying && level != tracker->reading_ahead) ||
	    (kind == DEPENDENCE_ANTI && was_read_early(tracker, level, earlier)))
		return;
	if (ph_unlikely(level == tracker->reading_ahead)) {
		tracker->has_read_too_early = true;
		return;
	}
	if (kind == DEPENDENCE_FLOW && was_initialised(tracker, level, touch_time(earlier)))
		conflict.flags |= INITIALISED;
	struct known_conflict *known = get_to_know(tracker, level, &conflict);
	struct edge *edge = known->edge;
	const uint8_t *traits = tracker->survey->traits;
	if (!edge || edge->distance == 1 || flags & CARRIED_ACROSS_PARTS)
		known->edge = NULL;
	else if (touch_time(earlier) &&
	         (level->machine->copies == 1 || traits[edge->source] & traits[edge->sink] & SITE_HAS_COPY) &&
	         !was_read_ahead(tracker, level, &conflict))
		measure(edge, level, touch_time(earlier), touch_time(word));
}

void doubt_deep_levels(struct tracker *tracker, const struct level *last, ph_addr address)
{
	for (const struct level *level = &tracker->levels[SHARED_LEVEL]; level <= last; level++)
		if (!is_fresh_stack(tracker, level, address))
			level->source->record.doubts |= DOUBT_LOST_ACCESSES;
}

void cell_touch(struct tracker *tracker, struct cell *cell, const struct timed_access *touch,
                enum direction direction)
{
	cell_apply(tracker, cell, *touch, direction);
}

void touch_otherwise(struct tracker *tracker, ph_addr address, uint64_t size, uint64_t word,
                     enum direction direction)
{
	struct timed_access touch = { address, size, word };
	struct packed_cells *packed = shadow_sole_packed(&tracker->shadow, address, size);
	if (!packed) {
		shadow_touch(tracker, &touch, direction);
		return;
	}
	size_t index = address % SHADOW_PAGE_BYTES >> (size - 1);
	struct cell cell = packed_cell(packed, index);
	cell_touch(tracker, &cell, &touch, direction);
	if (!packed_cell_set(packed, index, cell))
		shadow_set(&tracker->shadow, address, 1, cell);
}

void shadow_read(struct tracker *tracker, const struct timed_access *touch)
{
	shadow_apply(tracker, *touch, DIRECTION_READ);
}

void tracker_touch(struct tracker *tracker, const struct timed_access *touch, enum direction direction)
{
	if (ph_unlikely(tracker->is_sampled) &&
	    !is_fresh_stack(tracker, tracker_top(tracker), touch->address))
		sampler_access(tracker, touch, direction);
	tracker_apply(tracker, *touch, direction);
}
