// Says which lines of the functions that ran have code, stores and calls, and which of those ran.
#include "events/loop_run.h"
#include "source/moved_sources.h"
#include "tracer/loops/survey.h"

enum { LINES_IN_PACKET = 1 << 14, CALLS_IN_PACKET = 1 << 10 };

struct coverage {
	VEC(struct coverage_record) files; // with a line for each instruction, in no order
	struct u64_map by_path;            // to an index
};

static struct coverage_record *file_of(struct coverage *coverage, const struct inline_frame *frame)
{
	size_t *index = u64_map_get(&coverage->by_path, (uintptr_t)frame->path);
	if (!index) {
		u64_map_put(&coverage->by_path, (uintptr_t)frame->path, index = ph_new(size_t));
		*index = coverage->files.count;
		vec_push(&coverage->files,
		         (struct coverage_record){ .file = frame->place.file, .path = frame->path });
	}
	return &coverage->files.items[*index];
}

const char *loop_step_callee(const struct loop_step *step)
{
	const struct insn *insn = &loop_step_code(step)->insn;
	const struct function *own =
		insn->flow == FLOW_CALL || insn->flow == FLOW_JUMP || insn->flow == FLOW_BRANCH
			? module_function_at(step->map->image->module, insn->target)
			: NULL;
	return own ? own->place.function : step->callee;
}

static uint32_t flags_of(const struct loop_step *step, bool is_inlined, bool is_borrowed)
{
	const struct step *code = loop_step_code(step);
	bool stores = !code->slot && code->effect.targets & PLACE_BIT(PLACE_MEMORY);
	if (is_borrowed)
		return stores && step->has_run && !code->insn.stack_change ? LINE_STORED_NEAR : 0;
	uint32_t flags =
		(step->has_run ? LINE_RAN : LINE_SKIPPED) | (code->effect.converts ? LINE_CONVERTS : 0);
	if (stores && step->has_run && step->loop)
		flags |= step->stores_count ? LINE_STORED_COUNT : LINE_STORED_DATA;
	if (is_inlined)
		return flags | LINE_INLINES | (stores && step->has_run ? LINE_INLINED_STORE : 0);
	return flags | (!stores ? 0 : step->has_run ? LINE_STORED : LINE_SKIPPED_STORE);
}

static void add_step(struct coverage *coverage, const struct loop_step *step)
{
	const struct step *code = loop_step_code(step);
	struct inline_frame frames[MAX_INLINE_DEPTH];
	size_t count =
		module_inline_frames(step->map->image->module, code->insn.address, frames, MAX_INLINE_DEPTH);
	bool calls = insn_is_call(&code->insn) || code->is_tail_call;
	for (size_t at = 0; at < count; at++) {
		uint32_t flags = flags_of(step, at, !at && frames->is_borrowed && !calls);
		if (!flags || frames[at].in_system_header || !frames[at].path || !frames[at].place.file)
			continue;
		struct coverage_record *file = file_of(coverage, &frames[at]);
		struct covered_line line = { frames[at].place.line, flags };
		if (file->lines.count && vec_last(&file->lines).line == line.line)
			vec_last(&file->lines).flags |= line.flags;
		else
			vec_push(&file->lines, line);
		if (calls)
			vec_push(&file->calls, (struct covered_call){ line.line, loop_step_callee(step),
			                                              step->has_run, at > 0 });
	}
}

/** Padding and exception handlers are not code that was passed over. */
static void add_function(struct survey *survey, struct coverage *coverage, const struct loop_map *map)
{
	const struct loop_step *end = map->steps + map->routine.steps.count, *step = map->steps;
	while (step < end && !step->has_run)
		step++;
	if (step < end)
		survey_send_untaken(survey, map);
	for (step = step < end ? map->steps : end; step < end; step++)
		if (step->is_users &&
		    (step->has_run || map->routine.blocks.items[loop_step_code(step)->block].is_reachable))
			add_step(coverage, step);
}

static int by_line(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	return (a > b) - (a < b);
}

static int by_call(const void *left, const void *right)
{
	const struct covered_call *a = left, *b = right;
	return by_line(&a->line, &b->line) ?: strcmp(a->callee ?: "", b->callee ?: "") ?: a->is_inlined - b->is_inlined;
}

static void merge_copies(struct coverage_record *file)
{
	size_t lines = 0, calls = 0;
	vec_sort(&file->lines, by_line);
	vec_each(line, &file->lines)
		if (lines && file->lines.items[lines - 1].line == line->line)
			file->lines.items[lines - 1].flags |= line->flags;
		else
			file->lines.items[lines++] = *line;
	file->lines.count = lines;
	vec_sort(&file->calls, by_call);
	vec_each(call, &file->calls)
		if (calls && by_call(&file->calls.items[calls - 1], call) == 0)
			file->calls.items[calls - 1].has_run |= call->has_run;
		else
			file->calls.items[calls++] = *call;
	file->calls.count = calls;
}

static void send_file(struct survey *survey, const struct coverage_record *file)
{
	struct coverage_record part = *file;
	char *path = moved_source(file->path);
	part.path = path ?: file->path;
	for (size_t lines = 0, calls = 0; lines < file->lines.count || calls < file->calls.count;) {
		part.lines.items = file->lines.items + lines;
		lines += part.lines.count = ph_min(file->lines.count - lines, LINES_IN_PACKET);
		part.calls.items = calls ? file->calls.items + calls : file->calls.items;
		calls += part.calls.count = ph_min(file->calls.count - calls, CALLS_IN_PACKET);
		coverage_record_encode(&survey->packet, &part);
		survey_send(survey);
	}
	free(path);
}

void survey_send_coverage(struct survey *survey, const loop_maps *maps)
{
	struct coverage coverage = { 0 };
	vec_each(map, maps)
		add_function(survey, &coverage, *map);
	vec_each(file, &coverage.files) {
		merge_copies(file);
		send_file(survey, file);
		coverage_record_free(file);
	}
	vec_free(&coverage.files);
	u64_map_free(&coverage.by_path, free);
}
