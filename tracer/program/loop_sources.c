// Finds the source loop that each instruction and each machine loop belongs to. A machine loop is known by
// its own branches, since the lines of other instructions wander in and out of loops.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "source/fortran/statements.h"
#include "source/moved_sources.h"
#include "tracer/program/call_marks.h"

enum { MAX_TEXT_BYTES = 64 << 20, CLOCK_SLACK_SECONDS = 2 };

struct source_text {
	bool is_read;
	bool is_newer; // than the program
	struct text_loops loops;
};

static void scan_text(const char *path, struct unit_info unit, char *bytes, size_t size,
                      struct text_loops *ret)
{
	if (unit.is_fortran) {
		text_loops_of_fortran(bytes, size, source_form_of(path, unit.producer), ret);
		return;
	}
	for (char *at = bytes; (at = strchr(at, '\r')); at++)
		if (at[1] != '\n') // to a C compiler, that ends a line too
			*at = '\n';
	text_loops_of_c(bytes, size, ret);
}

static void read_text(const struct loop_map *map, const struct inline_frame *frame, struct source_text *text)
{
	struct stat source, program;
	char *moved = frame->in_system_header ? NULL : moved_source(frame->path);
	int fd = open(moved ?: frame->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd >= 0 && fstat(fd, &source) == 0 && S_ISREG(source.st_mode) &&
	    source.st_size <= MAX_TEXT_BYTES) {
		char *bytes = ph_calloc(source.st_size + 1, 1);
		text->is_newer = !frame->in_system_header && stat(map->image->path, &program) == 0 &&
		                 source.st_mtime > program.st_mtime + CLOCK_SLACK_SECONDS;
		// A copy or a checkout is always newer.
		text->is_read =
			(moved || !text->is_newer) && read(fd, bytes, source.st_size) == source.st_size;
		if (text->is_read)
			scan_text(frame->path, function_unit(map->function), bytes, source.st_size,
			          &text->loops);
		free(bytes);
	}
	if (fd >= 0)
		close(fd);
	free(moved);
}

static const struct source_text *text_of(const struct loop_map *map, const struct inline_frame *frame)
{
	struct source_text *text = u64_map_get(&map->image->texts, (uintptr_t)frame->path);
	if (!text) {
		u64_map_put(&map->image->texts, (uintptr_t)frame->path, text = ph_new(struct source_text));
		if (frame->path)
			read_text(map, frame, text);
	}
	return text;
}

const struct text_loop *loop_map_text_at(const struct loop_map *map, const char *path, uint32_t line,
                                         uint32_t column)
{
	const struct source_text *text = u64_map_get(&map->image->texts, (uintptr_t)path);
	return text ? text_loop_at(&text->loops, line, column) : NULL;
}

void source_text_destroy(void *text)
{
	text_loops_free(&((struct source_text *)text)->loops);
	free(text);
}

static uint64_t position_key(const struct inline_frame *frame, text_position position)
{
	return (u64_mix((uintptr_t)frame->path + frame->call) ^ position) | UINT64_C(1) << 63;
}

static const char *algorithm_named(const char *function)
{
	static const char *const names[] = { "std::transform", "std::copy_if",       "std::accumulate",
		                             "std::for_each",  "std::inner_product", "std::generate" };
	for (size_t at = 0; function && at < ARRAY_LENGTH(names); at++) {
		size_t length = strlen(names[at]);
		if (strncmp(function, names[at], length) == 0 &&
		    (!function[length] || function[length] == '<'))
			return names[at];
	}
	return NULL;
}

/** The loop of an algorithm that the user calls is the user's. Unless it is inlined, the call is found as it
 * runs. */
static void adopt_algorithm(struct source_loop *source, const struct inline_frame *frames, size_t count)
{
	struct loop_record *record = &source->record;
	if ((count > 1 && frames[1].in_system_header) ||
	    !(record->via = algorithm_named(frames->place.function)))
		return;
	source->is_users = true;
	record->place = count > 1 ? frames[1].place : (struct source_place){ 0 };
	record->path = count > 1 && text_of(source->map, frames + 1)->is_read ? frames[1].path : NULL;
}

void source_loop_place_at_call(struct source_loop *source, const struct code_point *call)
{
	struct inline_frame frames[MAX_INLINE_DEPTH];
	source->record.place = call->place;
	source->record.last_line = call->place.line;
	if (source->record.via && call->image == source->map->image &&
	    module_inline_frames(call->image->module, call->pc, frames, MAX_INLINE_DEPTH) &&
	    frames->place.file == call->place.file && text_of(source->map, frames)->is_read)
		source->record.path = frames->path;
}

/** `frames` are the loop's own and its callers'. */
static struct source_loop *add_source(struct loop_map *map, const struct inline_frame *frames, size_t count,
                                      text_position begin)
{
	struct unit_info unit = function_unit(map->function);
	const struct source_text *text = text_of(map, frames);
	struct source_loop *source = ph_new(struct source_loop);
	*source = (struct source_loop){
		.record = { .id = NO_LOOP,
		            .parent = NO_LOOP,
		            .place = { frames->place.function, frames->place.file, text_line(begin) },
		            .last_line = text_line(begin),
		            .path = text->is_read ? frames->path : NULL,
		            .directory = unit.folder,
		            .unit = unit.name,
		            .is_fortran = unit.is_fortran,
		            .doubts = text->is_newer && !text->is_read ? DOUBT_STALE_SOURCE : 0 },
		.map = map,
		.call = frames->call,
		.inline_depth = count - 1,
		.has_newer_text = text->is_newer && text->is_read,
		.is_users = !frames->in_system_header && frames->place.file
	};
	for (size_t at = 0; at < count && map->image->program->function; at++)
		source->in_function |=
			frames[at].place.function &&
			source_name_matches(frames[at].place.function, map->image->program->function);
	if (!source->is_users)
		adopt_algorithm(source, frames, count);
	u64_map_put(&map->sources, position_key(frames, begin), source);
	return source;
}

struct source_loop *loop_map_whole_function(struct loop_map *map)
{
	struct inline_frame frame;
	module_inline_frames(map->image->module, map->function->entry, &frame, 1);
	text_position position = text_at(map->function->place.line, WHOLE_FUNCTION);
	struct source_loop *whole = add_source(map, &frame, 1, position);
	u64_map_remove(&map->sources, position_key(&frame, position));
	whole->record.column = WHOLE_FUNCTION;
	return whole;
}

static struct source_loop *source_around(struct loop_map *map, const struct inline_frame *frames,
                                         size_t count);

static struct source_loop *source_of_text(struct loop_map *map, const struct inline_frame *frames,
                                          size_t count, const struct text_loop *text)
{
	struct source_loop *source = u64_map_get(&map->sources, position_key(frames, text->begin));
	if (source)
		return source;
	source = add_source(map, frames, count, text->begin);
	source->text = text;
	source->record.column = source->record.via ? 0 : (uint32_t)text->begin;
	source->record.last_line = source->record.via ? source->record.place.line : text_line(text->end);
	source->parent = text->parent < 0
	                         ? source_around(map, frames + 1, count - 1)
	                         : source_of_text(map, frames, count,
	                                          &text_of(map, frames)->loops.loops.items[text->parent]);
	return source;
}

static struct source_loop *source_around(struct loop_map *map, const struct inline_frame *frames,
                                         size_t count)
{
	for (; count; frames++, count--) {
		const struct text_loop *text =
			text_loop_at(&text_of(map, frames)->loops, frames->place.line, frames->column);
		if (text)
			return source_of_text(map, frames, count, text);
	}
	return NULL;
}

static size_t frames_of(const struct loop_step *step, struct inline_frame ret[MAX_INLINE_DEPTH])
{
	return module_inline_frames(step->map->image->module, loop_step_code(step)->insn.address, ret,
	                            MAX_INLINE_DEPTH);
}

static void place_step(struct loop_step *step)
{
	struct inline_frame frames[MAX_INLINE_DEPTH];
	size_t count = frames_of(step, frames);
	if (!count)
		return;
	step->source = source_around(step->map, frames, count);
	for (size_t at = count; at-- > 0;)
		if (!frames[at].in_system_header) {
			step->inline_depth = count - 1 - at;
			step->is_users = true;
		}
	// The copies of an inlined call are not always one call to the debug information, so it goes by
	// lines.
	for (size_t at = 0; at < count && !frames->is_borrowed; at++) {
		step->position =
			u64_mix(step->position ^ text_at(frames[at].place.line, frames[at].column)) | 1;
		step->lines = u64_mix(step->lines ^ frames[at].place.line) | 1;
	}
	if (step->source) {
		const struct inline_frame *own = &frames[count - 1 - step->source->inline_depth];
		step->in_control = text_loop_controls(step->source->text, own->place.line, own->column);
	}
}

bool source_loop_encloses(const struct source_loop *outer, const struct source_loop *inner)
{
	while (inner && inner != outer)
		inner = inner->parent;
	return inner;
}

static struct source_loop *common_source(struct source_loop *first, const struct source_loop *second)
{
	while (first && !source_loop_encloses(first, second))
		first = first->parent;
	return first;
}

/** True for a branch of the loop itself that leaves it or goes round again. */
static bool steers(const struct routine *routine, uint32_t loop, uint32_t block)
{
	const struct basic_block *self = &routine->blocks.items[block];
	bool found = false;
	vec_each(next, &self->successors)
		found |= *next == routine->loops.items[loop].header || !loop_holds(routine, loop, *next);
	return found && self->loop == loop && self->successors.count > 1;
}

struct vote {
	struct source_loop *source;     // the innermost around all the branches
	const struct loop_step *branch; // the last one, or else the header
	bool is_from_control;
};

static struct vote take_vote(struct loop_map *map, uint32_t loop)
{
	const struct routine *routine = &map->routine;
	const struct loop_step *header =
		&map->steps[routine->blocks.items[routine->loops.items[loop].header].first];
	struct vote vote = { 0 };
	vec_each(block, &routine->loops.items[loop].blocks) {
		const struct loop_step *branch = &map->steps[routine->blocks.items[*block].end - 1];
		if (!steers(routine, loop, *block))
			continue;
		vote.branch = ph_max(vote.branch, branch);
		if (!branch->source || (!branch->position && vote.source))
			continue;
		struct source_loop *common = common_source(vote.source ?: branch->source, branch->source);
		vote.is_from_control &= !common || common == vote.source;
		vote.source = common ?: vote.source;
		vote.is_from_control |= branch->source == vote.source && branch->in_control;
	}
	return vote.branch ? vote : (struct vote){ header->source, header, false };
}

/** For a loop that has no keyword in sight: in a macro, made of gotos, or in a file that is not to be had. */
static struct source_loop *source_of_line(struct loop_map *map, const struct loop_step *branch)
{
	struct inline_frame frames[MAX_INLINE_DEPTH];
	size_t count = frames_of(branch, frames);
	if (!count)
		return NULL;
	const struct source_text *text = text_of(map, frames);
	if (text->is_read && !text_line_is_odd(&text->loops, frames->place.line) &&
	    !function_unit(map->function).is_fortran)
		return NULL; // the compiler's own, as for a recursion
	text_position begin = text_at(frames->place.line, frames->column) | UINT32_C(1) << 31;
	return u64_map_get(&map->sources, position_key(frames, begin))
	               ?: add_source(map, frames, count, begin);
}

static bool is_bound_above(const struct loop_map *map, uint32_t loop, const struct source_loop *source)
{
	while ((loop = map->routine.loops.items[loop].parent) != NO_INDEX)
		if (map->machines[loop].source == source)
			return true;
	return false;
}

static bool has_vote(const struct loop_map *map, const struct vote *votes, const struct source_loop *source)
{
	for (size_t at = 0; at < map->routine.loops.count; at++)
		if (votes[at].source == source)
			return true;
	return false;
}

/** Whether the cycle has a part of that loop's header, outside the cycles that it holds. */
static bool steps_source(const struct loop_map *map, uint32_t loop, const struct source_loop *source)
{
	const struct routine *routine = &map->routine;
	vec_each(index, &routine->loops.items[loop].blocks) {
		const struct basic_block *block = &routine->blocks.items[*index];
		for (uint32_t at = block->first; block->loop == loop && at < block->end; at++)
			if (map->steps[at].source == source && map->steps[at].in_control)
				return true;
	}
	return false;
}

/** Where an outer loop's test is the same as an inner one's guard, the compiler keeps only the guard. */
static void lift_vote(const struct loop_map *map, struct vote *votes, uint32_t inner)
{
	uint32_t parent = map->routine.loops.items[inner].parent;
	struct source_loop *below = votes[inner].source,
			   *above = parent == NO_INDEX ? NULL : votes[parent].source;
	if (!below || !above || !votes[inner].is_from_control ||
	    (above != below && source_loop_encloses(above, below)))
		return;
	struct source_loop *common = common_source(below->parent, above);
	// The way past an empty inner loop may be a cycle of its own, and has the outer loop's test.
	bool is_beside = above == below && votes[parent].is_from_control && steps_source(map, parent, common);
	if (common && (is_beside || !has_vote(map, votes, common)))
		votes[parent] = (struct vote){ common, votes[parent].branch, true };
}

/**
 * A vector loop's branch has the line of some statement, which may lie in an inner loop that was unrolled
 * whole. Then the scalar version beside it tells which loop it is.
 */
static void follow_scalar_version(const struct loop_map *map, struct vote *votes, uint32_t loop)
{
	const struct cycle *cycles = map->routine.loops.items;
	struct source_loop *outer = NULL;
	if (!votes[loop].source || votes[loop].is_from_control)
		return;
	for (size_t at = 0; at < map->routine.loops.count; at++) {
		if (!votes[at].is_from_control)
			continue;
		if (votes[at].source == votes[loop].source)
			return;
		if (cycles[at].parent == cycles[loop].parent &&
		    source_loop_encloses(votes[at].source, votes[loop].source))
			outer = votes[at].source;
	}
	for (size_t at = 0; outer && at < map->routine.loops.count; at++)
		if (cycles[at].parent != NO_INDEX && votes[cycles[at].parent].source == outer)
			return;
	votes[loop].source = outer ?: votes[loop].source;
}

static struct source_loop *choose_source(struct loop_map *map, uint32_t loop, struct vote vote)
{
	if (vote.source && (vote.is_from_control ||
	                    (!vote.source->text->is_macro && !is_bound_above(map, loop, vote.source))))
		return vote.source;
	return source_of_line(map, vote.branch);
}

/** Jump threading can make two nested cycles of one loop. */
static void merge_with_parent(struct loop_map *map, uint32_t loop)
{
	struct cycle *cycle = &map->routine.loops.items[loop];
	struct machine_loop *inner = &map->machines[loop];
	if (map->machines[cycle->parent].source == inner->source &&
	    loop_always_passes(&map->routine, cycle->parent, cycle->header))
		loop_dissolve(&map->routine, loop);
	else
		inner->source->record.doubts |= DOUBT_REORDERED;
	inner->source = NULL;
}

uint32_t loop_step_line_within(const struct loop_step *step, const struct source_loop *source)
{
	struct inline_frame frames[MAX_INLINE_DEPTH];
	size_t count = frames_of(step, frames);
	const struct inline_frame *own =
		count > source->inline_depth ? &frames[count - 1 - source->inline_depth] : NULL;
	return own && own->call == source->call && own->place.file == source->record.place.file
	               ? own->place.line
	               : 0;
}

/**
 * With no text to go by, a loop spans the lines of its instructions. A call just after those may be a last
 * statement that the compiler made a memset of.
 */
static void guess_extent(struct loop_map *map, const struct machine_loop *loop)
{
	struct source_loop *source = loop->source;
	uint32_t parent = map->routine.loops.items[loop->index].parent;
	machine_loop_each_step(step, map, loop) source->record.last_line =
		ph_max(source->record.last_line, step->position ? loop_step_line_within(step, source) : 0);
	if (parent != NO_INDEX && !source_loop_encloses(source, map->machines[parent].source))
		source->parent = map->machines[parent].source;
	for (struct loop_step *step = map->steps; step < map->steps + map->routine.steps.count; step++) {
		uint32_t line = loop_step_line_within(step, source),
			 slack = step->callee && strncmp(step->callee, "mem", 3) == 0;
		if (line >= source->record.place.line && line <= source->record.last_line + slack &&
		    (!step->source || source_loop_encloses(step->source, source))) {
			step->source = source;
			step->in_control = line == source->record.place.line;
		}
	}
}

void loop_map_find_sources(struct loop_map *map)
{
	for (size_t at = 0; at < map->routine.steps.count; at++)
		place_step(&map->steps[at]);
	struct vote *votes = ph_calloc(map->routine.loops.count + 1, sizeof(*votes));
	for (uint32_t at = 0; at < map->routine.loops.count; at++)
		votes[at] = take_vote(map, at);
	for (uint32_t at = map->routine.loops.count; at-- > 0;)
		lift_vote(map, votes, at);
	for (uint32_t at = 0; at < map->routine.loops.count; at++)
		follow_scalar_version(map, votes, at);
	for (uint32_t at = 0; at < map->routine.loops.count; at++) {
		struct machine_loop *machine = &map->machines[at];
		machine->index = at;
		machine->copies = 1;
		machine->source = choose_source(map, at, votes[at]);
		if (machine->source && is_bound_above(map, at, machine->source))
			merge_with_parent(map, at);
	}
	free(votes);
	for (uint32_t at = 0; at < map->routine.loops.count; at++)
		if (map->machines[at].source && !map->machines[at].source->text &&
		    map->machines[at].source->is_users)
			guess_extent(map, &map->machines[at]);
}

uint64_t machine_loop_stored_lines(struct loop_map *map, const struct machine_loop *loop)
{
	uint64_t lines = 0;
	machine_loop_each_step(step, map, loop)
	{
		const struct step *code = loop_step_code(step);
		if (!insn_is_call(&code->insn) &&
		    (code->slot || !(code->effect.targets & PLACE_BIT(PLACE_MEMORY))))
			continue;
		if (!step->position)
			return UINT64_MAX;
		lines |= loop_line_bit(loop_step_line_within(step, loop->source));
	}
	return lines;
}
