#include "tracer/playback/recorder.h"

#include "tracer/process/fixed_layout.h"

/** Higher writers are serials. Nothing depends on the leftovers in a dead frame or a call's fresh block. */
enum { WRITER_UNSEEN, WRITER_DEAD, WRITER_FIRST };

#define DEEPEST_STACK (UINT64_C(1) << 40)

/** A comma inside a template's arguments is part of the name. */
static size_t name_length(const char *names)
{
	size_t length = 0;
	for (int depth = 0; names[length] && (names[length] != ',' || depth > 0); length++)
		depth += (names[length] == '<') - (names[length] == '>');
	return length;
}

static void fragment_destroy(struct recorded_fragment *fragment)
{
	play_inputs_free(&fragment->inputs);
	vec_free(&fragment->writes);
	vec_free(&fragment->slots_read);
	vec_free(&fragment->slots_written);
	vec_free(&fragment->allocations);
	free(fragment);
}

struct recorder *recorder_create(const char *names, uint64_t stack_limit)
{
	struct recorder *recorder = ph_new(struct recorder);
	do {
		names += strspn(names, " ");
		size_t length = name_length(names);
		vec_push(&recorder->names, ph_format("%.*s", (int)length, names));
		names += length;
	} while (*names++);
	recorder->first_wary = NEVER;
	recorder->playback.stack_limit = stack_limit;
	recorder->playback.lowest_frame = STACK_TOP - 1;
	recorder->stack_floor = STACK_TOP - ph_min(stack_limit, DEEPEST_STACK);
	return recorder;
}

void recorder_destroy(struct recorder *recorder)
{
	vec_each(name, &recorder->names)
		free(*name);
	vec_each(fragment, &recorder->opened)
		fragment_destroy(*fragment);
	vec_free(&recorder->names);
	vec_free(&recorder->places);
	vec_free(&recorder->opened);
	vec_free(&recorder->closed);
	vec_free(&recorder->strands);
	vec_free(&recorder->read);
	vec_free(&recorder->written);
	u64_map_free(&recorder->entries.functions, NULL);
	u64_map_free(&recorder->entries.streams, NULL);
	u64_map_free(&recorder->entries.library_functions, NULL);
	fragment_loops_free(&recorder->entries.loops);
	chunker_free(&recorder->chunker);
	u64_map_free(&recorder->heap_sizes, NULL);
	writers_free(&recorder->writers);
	playback_free(&recorder->playback);
	free(recorder);
}

static void open_fragment(struct strand *strand, uint32_t thread, uint32_t function)
{
	strand->serial = strand->recorder->opened.count;
	strand->frames = (struct extent){ 0 };
	strand->open = *vec_push(&strand->recorder->opened, ph_new(struct recorded_fragment));
	*strand->open =
		(struct recorded_fragment){ .id = STILL_OPEN, .function = function, .thread = thread };
}

static void close_fragment(struct strand *strand)
{
	struct recorded_fragment *fragment = strand->open;
	fragment->id = strand->recorder->closed.count;
	fragment->accesses = strand->accesses;
	strand->accesses = 0;
	vec_push(&strand->recorder->closed, fragment);
	vec_each(input, &fragment->inputs)
		extents_normalise(&input->bytes);
	extents_normalise(&fragment->writes);
	u64_map_free(&strand->inputs, NULL);
}

struct strand *strand_create(struct recorder *recorder, const struct address_space *space)
{
	if (space != recorder->space)
		return NULL;
	struct strand *strand = ph_new(struct strand);
	strand->recorder = recorder;
	open_fragment(strand, recorder->strands.count, BETWEEN_CALLS);
	return *vec_push(&recorder->strands, strand);
}

void strand_destroy(struct strand *strand)
{
	if (!strand)
		return;
	struct recorder *recorder = strand->recorder;
	if (strand_is_in_call(strand))
		strand_obstruct(strand, "never returns");
	strand_settle(strand);
	chunks_end_program(strand);
	close_fragment(strand);
	recorder->strands.items[strand->open->thread] = NULL;
	bool is_last = true;
	vec_each(other, &recorder->strands)
		is_last &= !*other;
	if (is_last)
		recorder->space = NULL;
	marks_free(&strand->marks);
	marks_free(&strand->slots);
	free(strand);
}

/** Another thread's code between calls ends where it is first needed. A call cannot be cut in two. */
static bool close_producer(struct recorder *recorder, const struct recorded_fragment *producer)
{
	struct strand *other = recorder->strands.items[producer->thread];
	if (strand_is_in_call(other)) {
		recorder->has_overlaps = true;
		return false;
	}
	close_fragment(other);
	open_fragment(other, producer->thread, BETWEEN_CALLS);
	return true;
}

static void add_input(struct strand *strand, uint32_t serial, struct extent range)
{
	struct recorded_fragment *consumer = strand->open, *producer = strand->recorder->opened.items[serial];
	if (producer == consumer || (fragment_is_pinned(producer) && fragment_is_pinned(consumer)) ||
	    (producer->id == STILL_OPEN && !close_producer(strand->recorder, producer)))
		return;
	uintptr_t place = (uintptr_t)u64_map_get(&strand->inputs, serial);
	if (!place) {
		vec_push(&consumer->inputs, (struct play_input){ .producer = producer->id });
		u64_map_put(&strand->inputs, serial, (void *)(place = consumer->inputs.count));
	}
	extents_add_again(&consumer->inputs.items[place - 1].bytes, range.begin, range.end);
}

void strand_await(struct strand *strand, uint32_t serial)
{
	add_input(strand, serial, (struct extent){ 0 });
}

bool recorder_is_constant(const struct recorder *recorder, ph_addr address)
{
	const struct placed_image *placed = address_space_image_at(recorder->space, address);
	const struct module_info *info = placed ? module_info(placed->image->module) : NULL;
	for (size_t at = 0; info && at < info->segment_count; at++)
		if (address - placed->bias - info->segments[at].address < info->segments[at].size)
			return !info->segments[at].writable;
	return false;
}

static void resolve_read(struct strand *strand, struct extent range)
{
	struct recorder *recorder = strand->recorder;
	for (struct extent run = range; run.begin < range.end; run.begin = run.end) {
		uint32_t writer =
			writers_run(&recorder->writers, (struct extent){ run.begin, range.end }, &run.end);
		if (writer == WRITER_UNSEEN && strand_is_in_call(strand) &&
		    !recorder_is_constant(recorder, run.begin))
			writers_set(&recorder->writers, run, writer = WRITER_FIRST + recorder->latest_mapper);
		if (writer < WRITER_FIRST)
			continue;
		add_input(strand, writer - WRITER_FIRST, run);
		strand->open->is_informed |=
			recorder->opened.items[writer - WRITER_FIRST]->function != BETWEEN_CALLS;
	}
}

/** Takes the call's own frames off the front of `range`, and declares them dead. */
static void drop_own_frames(struct strand *strand, struct extent *range, bool is_written)
{
	struct recorder *recorder = strand->recorder;
	if (!strand_is_in_call(strand) || range->begin < recorder->stack_floor ||
	    range->begin >= strand->open->frames_top)
		return;
	struct extent frames = { range->begin, ph_min(range->end, strand->open->frames_top) };
	recorder->playback.lowest_frame = ph_min(recorder->playback.lowest_frame, frames.begin);
	if (is_written)
		writers_set(&recorder->writers, frames, WRITER_DEAD);
	range->begin = frames.end;
}

/** Of the marks that have just been taken. */
static void resolve_taken(struct strand *strand)
{
	struct recorder *recorder = strand->recorder;
	vec_each(range, &recorder->read) {
		drop_own_frames(strand, range, false);
		resolve_read(strand, *range);
	}
	vec_each(range, &recorder->written) {
		drop_own_frames(strand, range, true);
		writers_set(&recorder->writers, *range, WRITER_FIRST + strand->serial);
		if (strand_is_in_call(strand))
			extents_add_again(&strand->open->writes, range->begin, range->end);
	}
	recorder->read.count = recorder->written.count = 0;
}

void strand_own_frames(struct strand *strand, ph_addr top)
{
	strand->open->frames_top = strand->lowest_frame = top;
	if (top > strand->recorder->stack_floor)
		strand->frames = (struct extent){ strand->recorder->stack_floor, top };
}

void strand_settle(struct strand *strand)
{
	if (strand->frames.end) {
		drop_own_frames(strand, &(struct extent){ strand->lowest_frame, strand->frames.end }, true);
		strand->lowest_frame = strand->frames.end;
	}
	marks_take(&strand->marks, &strand->recorder->read, &strand->recorder->written);
	resolve_taken(strand);
}

/** A call may allocate millions of small blocks. */
static void settle_range(struct strand *strand, struct extent range)
{
	struct recorder *recorder = strand->recorder;
	if (recorder->is_threaded ||
	    (range.end - range.begin) / MARK_PAGE_BYTES > strand->marks.touched.count)
		marks_take(&strand->marks, &recorder->read, &recorder->written);
	else
		marks_take_range(&strand->marks, range, &recorder->read, &recorder->written);
	resolve_taken(strand);
}

static void take_slots(struct strand *strand, uint32_t writer)
{
	marks_take(&strand->slots, &strand->open->slots_read, &strand->open->slots_written);
	vec_each(range, &strand->open->slots_written)
		writers_set(&strand->recorder->writers, *range, writer);
}

struct recorded_fragment *strand_next(struct strand *strand, uint32_t function)
{
	strand_settle(strand);
	take_slots(strand, WRITER_DEAD);
	chunks_end_fragment(strand, function);
	close_fragment(strand);
	uint64_t top = strand->open->frames_top;
	strand->dead_below = top >= strand->recorder->stack_floor ? top : 0;
	open_fragment(strand, strand->open->thread, function);
	if (strand->serial > strand->recorder->first_wary)
		strand_gather(strand);
	return strand->open;
}

typedef void run_visitor(struct strand *strand, uint32_t serial, struct extent run);

/** Visits what a call has written, and nothing has since overwritten. */
static void visit_writes(struct strand *strand, uint32_t serial, run_visitor *visit)
{
	const struct recorder *recorder = strand->recorder;
	vec_each(range, &recorder->opened.items[serial]->writes)
		for (struct extent run = *range; run.begin < range->end; run.begin = run.end)
			if (writers_run(&recorder->writers, (struct extent){ run.begin, range->end },
			                &run.end) == WRITER_FIRST + serial)
				visit(strand, serial, run);
}

static void hand_back(struct strand *strand, uint32_t serial, struct extent run)
{
	writers_set(&strand->recorder->writers, run, WRITER_FIRST + serial - 1);
}

/** With one thread, ids are serials. */
void strand_dissolve(struct strand *strand)
{
	struct recorder *recorder = strand->recorder;
	struct recorded_fragment *dissolved = strand->open;
	strand_settle(strand);
	take_slots(strand, WRITER_FIRST + strand->serial - 1);
	visit_writes(strand, strand->serial, hand_back);
	u64_map_free(&strand->inputs, NULL);
	recorder->opened.count--;
	recorder->closed.count--;
	strand->open = recorder->opened.items[--strand->serial];
	strand->frames = (struct extent){ 0 };
	strand->open->id = STILL_OPEN;
	strand->open->stop = (struct play_stop){ 0 };
	strand->accesses += strand->open->accesses;
	strand->dead_below = dissolved->frames_top;
	for (uintptr_t at = 0; at < strand->open->inputs.count; at++)
		u64_map_put(&strand->inputs, strand->open->inputs.items[at].producer, (void *)(at + 1));
	vec_each(input, &dissolved->inputs)
		vec_each(range, &input->bytes)
			add_input(strand, input->producer, *range);
	strand->open->is_informed |= dissolved->is_informed;
	fragment_destroy(dissolved);
}

void strand_forget(struct strand *strand, struct extent range)
{
	bool is_in_call = strand_is_in_call(strand);
	settle_range(strand, range);
	writers_set(&strand->recorder->writers, range, is_in_call ? WRITER_DEAD : WRITER_UNSEEN);
	if (!is_in_call)
		strand->recorder->latest_mapper = strand->serial;
}

void strand_move(struct strand *strand, struct extent range, ph_addr to)
{
	settle_range(strand, range);
	for (struct extent run = range; run.begin < range.end; run.begin = run.end) {
		if (writers_run(&strand->recorder->writers, (struct extent){ run.begin, range.end },
		                &run.end) == WRITER_DEAD)
			continue;
		marks_add(&strand->marks, run.begin, run.end - run.begin, DIRECTION_READ);
		marks_add(&strand->marks, to + (run.begin - range.begin), run.end - run.begin,
		          DIRECTION_WRITE);
	}
}

void strand_pop_frames(struct strand *strand, ph_addr sp)
{
	if (!strand->dead_below || sp <= strand->dead_below || sp > STACK_TOP)
		return;
	strand_settle(strand);
	writers_set(&strand->recorder->writers, (struct extent){ strand->dead_below, sp }, WRITER_DEAD);
	strand->dead_below = sp;
}

void strand_gather(struct strand *strand)
{
	struct recorder *recorder = strand->recorder;
	if (strand_is_in_call(strand) || recorder->is_threaded) // neither can be played
		return;
	strand_settle(strand);
	while (recorder->gathered < recorder->closed.count) // with one thread, ids are serials
		visit_writes(strand, recorder->gathered++, add_input);
	recorder->latest_mapper = strand->serial;
}

void strand_grow_wary(struct strand *strand)
{
	strand->recorder->first_wary = ph_min(strand->recorder->first_wary, strand->serial);
}

void strand_obstruct(struct strand *strand, const char *deed)
{
	struct playback *playback = &strand->recorder->playback;
	if (strand->loop)
		chunk_abandon(strand, deed);
	else
		playback_obstruct(playback, "a call of %s %s",
		                  playback->functions.items[strand->open->function].name, deed);
}
