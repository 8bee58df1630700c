#include "tracer/loops/tracker.h"

#include "tracer/loops/sampler.h"
#include "tracer/loops/settling.h"

enum { RED_ZONE = 128, LARGEST_STACK = 1 << 30, ROOMY_PAGES = 1024 };
enum { FIRST_THREADS_PAGES = 8192, OTHER_THREADS_PAGES = 16, TOLD_ITERATIONS = 8 };

_Static_assert(offsetof(struct tracker, levels) - offsetof(struct tracker, ground) == sizeof(struct level),
               "the search for a level ends there");

#define LAST_TIME (UINT64_MAX >> TOUCH_TIME_SHIFT)

/** The first thread's stack grows, until its limit or whatever lies below. */
static struct span find_stack(const struct traced_thread *thread)
{
	mappings list = { 0 };
	struct span span = { 0 };
	ph_error_free(procfs_mappings(thread->tid, &list));
	const struct mapping *mapping = mappings_find(&list, thread->first_regs.rsp - 1);
	if (mapping) {
		span.address = mapping->begin;
		if (strcmp(mapping->path, "[stack]") == 0 && mapping > list.items)
			span.address = ph_max(mapping[-1].end, mapping->begin - LARGEST_STACK);
		span.size = mapping->end - span.address;
	}
	mappings_free(&list);
	return span;
}

/** A read from further back than a few iterations keeps its loop, but not its distance. */
static uint64_t round_read(void *context, uint64_t read)
{
	struct tracker *tracker = context;
	uint64_t time = touch_time(read);
	if (!tracker->top || (tracker->has_paused_level && time >= tracker->levels[tracker->depth].entry))
		return read;
	if (!level_of(tracker, read))
		return 0;
	struct level *level = &tracker->levels[level_of(tracker, read)->index];
	uint64_t rest = read - touch_at(time, 0);
	if (time >= level->iteration_begin)
		return level->copies > 1 ? read : touch_at(level->iteration_begin, 0) | rest;
	if (time >= level_tick_time(level, level->ticks - ph_min(level->ticks, TOLD_ITERATIONS)))
		return read;
	level->last_read_ahead = ph_max(level->last_read_ahead, level->part_begin);
	tracker->survey->sites.items[touch_site(read)].is_read_ahead = true;
	return touch_at(time < level->part_begin ? level->entry : level->part_begin, 0) | rest;
}

struct tracker *tracker_create(struct survey *survey, struct traced_thread *thread)
{
	struct tracker *tracker = ph_new(struct tracker);
	tracker->survey = survey;
	tracker->thread = thread;
	tracker->shadow.written_pages = thread->number ? OTHER_THREADS_PAGES : FIRST_THREADS_PAGES;
	tracker->shadow.round_read = round_read;
	tracker->shadow.context = tracker;
	tracker->lessons =
		(void *)(tracker->lesson_room + -(uintptr_t)tracker->lesson_room % CACHE_LINE_BYTES);
	tracker->ground.kept.write = ~(uint64_t)TOUCH_LEVELS;
	tracker_note_change(tracker);
	tracker->stack = find_stack(thread);
	tracker->shadow.roomy_pages = thread->number ? 0 : ROOMY_PAGES;
	return tracker;
}

void tracker_tick(struct tracker *tracker)
{
	struct level *level = tracker_top(tracker);
	uint64_t cost = tracker->cost - level->cost_at_tick;
	// An iteration cannot repeat one that got other blocks.
	uint64_t blocks = tracker->blocks - level->blocks_at_tick;
	bool is_due = cost >= LEAST_PERIOD_COST || (level->ticks + 1) % TICKS_BETWEEN_LOOKS == 0;
	if (is_due && cost == level->last_cost &&
	    (cost < LEAST_PERIOD_COST || blocks == level->last_blocks[0] || blocks == level->last_blocks[1]))
		period_consider(tracker, level, cost);
	level->blocks_at_tick = tracker->blocks;
	level->last_blocks[level->ticks % 2] = blocks;
	tracker_tick_plainly(tracker);
	if (ph_unlikely(tracker->is_sampled))
		sampler_iterate(tracker);
	if (is_due && level->source->hard_flows)
		settling_consider(tracker);
}

void tracker_tick_evenly(struct tracker *tracker, uint64_t count, uint64_t cost)
{
	struct level *level = tracker_top(tracker);
	level_charge_ticks(level, cost, count);
	level->cost_at_tick += count * cost;
	tracker->cost += count * cost;
	level->even_ticks = level->ticks += count;
	tracker->clock = level->iteration_begin += count * level->copies;
}

void level_repeat_ticks(struct level *level, unsigned count)
{
	uint64_t *times = level->tick_times, first = level->ticks - count;
	level->ticks += count;
	// The iterations before those take no time now.
	for (uint64_t tick = level->ticks; tick > first; tick--)
		times[tick % REMEMBERED_ITERATIONS] =
			times[ph_max(tick - count, first) % REMEMBERED_ITERATIONS];
}

static uint32_t copies_of(const struct level *level)
{
	return level->machine ? level->machine->copies : 1;
}

static struct cell cell_of_levels(uint64_t bits)
{
	return (struct cell){ bits >> 8, bits & TOUCH_LEVELS };
}

static void begin_level(struct level *level, unsigned index)
{
	unsigned bit = 1U << ph_min(index, SHARED_LEVEL);
	level->index = index;
	level->displacement = index * 67;
	level->bit = cell_of_levels(bit);
	level->kept = cell_of_levels(2 * bit - 1);
	level->kept.write |= ~(uint64_t)TOUCH_LEVELS;
}

static void begin_entry(struct tracker *tracker, struct level *level, struct source_loop *source)
{
	const struct level *parent = tracker->depth ? level - 1 : NULL;
	if (ph_unlikely(source->record.id == NO_LOOP))
		survey_add_loop(tracker->survey, source, parent ? parent->source : NULL);
	if (ph_unlikely(tracker->calls.recursion))
		calls_note_loop(&tracker->calls, source);
	level->source = source;
	level->entry = tracker->clock;
	level->context =
		(parent ? parent->context : 0) * UINT64_C(0x9e3779b97f4a7c15) + source->record.id + 1;
	level->iterations = 0;
	level->is_recursive = false;
	for (const struct level *outer = tracker->levels; outer < level; outer++)
		level->is_recursive |= outer->source == source;
}

static bool is_wanted(const struct tracker *tracker, struct source_loop *source)
{
	const struct traced_thread *thread = tracker->thread;
	if (ph_unlikely(!source->record.place.file) && thread->caller)
		source_loop_place_at_call(source, thread->caller);
	return tracker->depth || !source->map->image->program->function || thread->inside ||
	       source->in_function;
}

static struct level *push(struct tracker *tracker, struct source_loop *source, struct machine_loop *machine)
{
	if (!is_wanted(tracker, source))
		return NULL;
	if (tracker->depth == MAX_LEVELS || tracker->clock > LAST_TIME / 2) {
		survey_add_loop(tracker->survey, source,
		                tracker->depth ? tracker_top(tracker)->source : NULL);
		source->record.doubts |= DOUBT_LOST_ACCESSES;
		return NULL;
	}
	struct level *level = &tracker->levels[tracker->depth];
	bool goes_on = tracker->has_paused_level && level->source == source &&
	               (!machine || level->machine != machine);
	tracker->clock += tracker->depth ? copies_of(level - 1) : 1;
	if (!goes_on)
		begin_entry(tracker, level, source);
	level->machine = machine;
	level->part_begin = level->iteration_begin = tracker->clock;
	level->cfa = level->sp = level->floor = level->fresh_bytes = level->ticks = level->even_ticks = 0;
	level->cost_squares = level->cost_moment = 0;
	level->cost_at_entry = level->cost_at_tick = tracker->cost;
	level->blocks_at_tick = tracker->blocks;
	level->read_at_entry = tracker->bytes_read;
	level->written_at_entry = tracker->bytes_written;
	level->copies = copies_of(level);
	level->is_settled = false;
	level->is_watched = true;
	if (ph_unlikely(!level->kept.write))
		begin_level(level, tracker->depth);
	tracker->top = level;
	if (!tracker->depth++)
		thread_state_refresh(tracker);
	tracker->has_paused_level = false;
	if (ph_unlikely(tracker->survey->sampler))
		sampler_enter(tracker, goes_on);
	tracker_note_change(tracker);
	return level;
}

static inline double to_double(unsigned __int128 number)
{
	return number <= INT64_MAX ? (double)(int64_t)number : (double)number;
}

static void add_costs(struct tracker *tracker, struct level *level)
{
	struct loop_record *record = &level->source->record;
	uint64_t cost = tracker->cost - level->cost_at_entry;
	double ticks = (double)(int64_t)level->ticks;
	level_charge_ticks(level, tracker->cost - level->cost_at_tick, 1);
	record->cost += cost;
	uint32_t parent = level > tracker->levels ? level[-1].source->record.id : NO_LOOP;
	if (ph_unlikely(parent != record->parent))
		loop_record_charge(record, parent, cost);
	record->cost_squares += to_double(level->cost_squares) / copies_of(level);
	record->mean_squares += (double)cost * (double)cost / (ticks + 1) / copies_of(level);
	// That is what the halves of a straight line with this slope would differ by.
	record->cost_trend +=
		3 * (to_double(level->cost_moment) - ticks / 2 * (double)(int64_t)cost) / (ticks + 1);
	record->bytes_read += tracker->bytes_read - level->read_at_entry;
	record->bytes_written += tracker->bytes_written - level->written_at_entry;
}

static void add_iterations(struct level *level, uint64_t count)
{
	struct loop_record *record = &level->source->record;
	record->entries += count && !level->iterations;
	record->iterations += count;
	level->iterations += count;
	record->longest = ph_max(record->longest, level->iterations);
}

static void count_iterations(struct level *level, const struct loop_step *exit)
{
	struct loop_record *record = &level->source->record;
	bool is_own = exit && exit->loop == level->machine;
	add_iterations(level, (level->ticks + !(is_own && exit->exits_before_body)) * copies_of(level));
	if (exit && !(is_own && (exit->exits_by_count || exit->exits_to_version)) && !record->early_exits++)
		record->exit_line = code_point_resolve(code_point_at(exit->map->image,
		                                                     loop_step_code(exit)->insn.address))
		                            ->place.line;
}

/** `exit` is the branch that left it, if that is known. */
static void pop(struct tracker *tracker, const struct loop_step *exit)
{
	struct level *level = tracker_top(tracker);
	if (level->machine)
		count_iterations(level, exit && exit->map == level->source->map ? exit : NULL);
	if (!level->is_recursive)
		add_costs(tracker, level);
	if (ph_unlikely(tracker->is_sampled))
		sampler_leave(tracker);
	tracker->clock = ph_max(tracker->clock, level->iteration_begin + copies_of(level) - 1);
	tracker->top = --tracker->depth ? level - 1 : NULL;
	tracker->has_paused_level = true;
	tracker_note_change(tracker);
}

static bool is_around(const struct machine_loop *outer, const struct machine_loop *loop)
{
	while (loop && loop != outer)
		loop = loop->parent;
	return loop;
}

/** A leaf has no frame on record, and nothing runs inside it. On the way to one, no other loop has ended. */
static bool is_in_frame(const struct level *level, const struct loop_step *step, ph_addr cfa)
{
	return level->source->map == step->map && (!level->cfa || !cfa || level->cfa == cfa);
}

static void enter(struct tracker *tracker, struct machine_loop *loop, const struct machine_loop *running,
                  ph_addr cfa, ph_addr sp)
{
	if (loop == running)
		return;
	enter(tracker, loop->parent, running, cfa, sp);
	struct level *level = push(tracker, loop->source, loop);
	if (!level)
		return;
	loop->has_run = true;
	level->cfa = cfa;
	level->sp = sp;
	level->floor = sp && !loop->source->map->makes_calls ? sp - RED_ZONE : sp;
	if (level->floor - tracker->stack.address <= tracker->stack.size)
		level->fresh_bytes = level->floor - tracker->stack.address;
	level_set_key(level);
	tracker_note_change(tracker);
	if (ph_unlikely(loop->source->hard_flows))
		settling_consider(tracker);
	if (!sp && loop->parent && running) // the same frame
		level->cfa = level[-1].cfa, level->sp = level[-1].sp;
}

void tracker_arrive(struct tracker *tracker, struct loop_step *step, ph_addr cfa, ph_addr sp)
{
	const struct loop_step *exit = tracker->exit;
	const struct machine_loop *running = NULL;
	tracker->exit = NULL;
	while (tracker->depth && !running) {
		struct level *top = tracker_top(tracker);
		bool is_own =
			is_in_frame(top, step, cfa) && !(step->is_restart && !step->loop && top->cfa != cfa);
		if (is_own && is_around(top->machine, step->loop))
			running = top->machine;
		else if ((is_own && (cfa || !top->cfa)) ||
		         (cfa && top->cfa && cfa - top->cfa - 1 < tracker->stack.size))
			pop(tracker, exit);
		else
			break;
	}
	if (step->is_restart)
		tracker->has_paused_level = false;
	if (running == step->loop && step->is_header)
		tracker_tick(tracker);
	else
		enter(tracker, step->loop, running, cfa, sp);
}

void tracker_unwind(struct tracker *tracker, ph_addr sp)
{
	calls_unwind(tracker, sp);
	// A handler's code is in no machine loop, so the loops of the frame that it is in end too.
	while (tracker->depth && tracker_top(tracker)->sp <= sp) {
		tracker_top(tracker)->source->record.doubts |= DOUBT_UNWOUND;
		pop(tracker, NULL);
	}
	tracker->has_paused_level = false;
}

void tracker_note_once(struct tracker *tracker, bool begins)
{
	if (!tracker->depth)
		return;
	tracker->clock += copies_of(tracker_top(tracker));
	if (begins) {
		vec_push(&tracker->once_begins, tracker->clock);
	} else if (tracker->once_begins.count) {
		uint64_t begin = tracker->once_begins.items[--tracker->once_begins.count];
		vec_push(&tracker->initialised, (struct span){ begin, tracker->clock - begin });
	}
}

bool tracker_enter_peeled(struct tracker *tracker, struct source_loop *source)
{
	const struct level *before = &tracker->levels[tracker->depth];
	// Peeled accesses in a row are one part, since nothing says where one iteration of theirs ends.
	uint64_t begin = tracker->has_paused_level && before->source == source && !before->machine
	                         ? before->part_begin
	                         : 0;
	struct level *level = push(tracker, source, NULL);
	if (level)
		level_set_key(level);
	if (level && begin)
		level->part_begin = level->iteration_begin = begin;
	return level;
}

void tracker_leave_peeled(struct tracker *tracker, uint32_t bytes)
{
	struct source_loop *source = tracker_top(tracker)->source;
	if (bytes) {
		add_iterations(tracker_top(tracker),
		               (source->peeled_bytes + bytes) / source->iteration_bytes);
		source->peeled_bytes = (source->peeled_bytes + bytes) % source->iteration_bytes;
	}
	pop(tracker, NULL);
}

void tracker_destroy(struct tracker *tracker)
{
	while (tracker->depth)
		pop(tracker, NULL);
	if (tracker->survey->sampler)
		sampler_forget_thread(tracker);
	period_abandon(tracker);
	calls_end(tracker);
	tracker->survey->cost += tracker->cost;
	shadow_free(&tracker->shadow);
	vec_free(&tracker->once_begins);
	vec_free(&tracker->initialised);
	free(tracker);
}
