// Finds, for each function that ran, the branches that did not and that would share something between
// iterations. The text of a callee in another unit is not read, so only its code can tell.
#include "events/loop_run.h"
#include "tracer/loops/survey.h"
#include "tracer/program/sharing.h"

enum { MOST_SITES = 4096 };

static void add_site(struct function_record *record, const struct loop_step *step, struct text_site site)
{
	struct inline_frame frames[MAX_INLINE_DEPTH], *frame = frames;
	size_t count = module_inline_frames(step->map->image->module, loop_step_code(step)->insn.address,
	                                    frames, MAX_INLINE_DEPTH);
	while (frame < frames + count && (frame->in_system_header || !frame->path))
		frame++;
	if (frame == frames + count || record->sites.count == MOST_SITES)
		return;
	site.file = basename(frame->path);
	site.first_line = site.last_line = frame->place.line;
	if (!record->sites.count || !text_sites_are_equal(&vec_last(&record->sites), &site))
		vec_push(&record->sites, site);
}

static void add_step(struct function_record *record, const struct loop_step *step, bool returns)
{
	const struct step *code = loop_step_code(step);
	const char *callee = insn_is_call(&code->insn) || code->is_tail_call ? loop_step_callee(step) : NULL;
	if (step->has_run && callee)
		add_site(record, step, (struct text_site){ .kind = SITE_CALL, .callee = callee });
	else if (!step->has_run && returns && callee && code->call.shares)
		add_site(record, step, (struct text_site){ .kind = SITE_LIBRARY_CALL, .callee = callee });
	else if (!step->has_run && returns && step_writes_static(&step->map->routine, code))
		add_site(record, step, (struct text_site){ .kind = SITE_STORE });
}

void survey_send_untaken(struct survey *survey, const struct loop_map *map)
{
	struct function_record record = { .name = map->function->place.function };
	bool *returns = routine_returning_blocks(&map->routine);
	for (const struct loop_step *step = map->steps; step < map->steps + map->routine.steps.count;
	     step++) {
		uint32_t block = loop_step_code(step)->block;
		if (step->is_users)
			add_step(&record, step,
			         returns[block] && map->routine.blocks.items[block].is_reachable);
	}
	if (record.name && record.sites.count) {
		function_record_encode(&survey->packet, &record);
		survey_send(survey);
	}
	vec_free(&record.sites);
	free(returns);
}
