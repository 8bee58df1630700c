// What was traced, how it ended, and the warnings.
#include "events/figures.h"
#include "tui/app.h"
#include "tui/pager.h"

static void word_ending(const struct scene *scene, struct text *out)
{
	const struct findings *findings = scene->findings;
	const char *label = "State     ";
	if (!findings->ended)
		text_add_labelled(out, STYLE_FAINT, label, "%s",
		                  scene->is_final ? "the trace stops before the end" : "not yet ended");
	else if (findings->end.how == ENDING_DETACHED)
		text_add_labelled(out, STYLE_FAINT, label, "detached; the program went on");
	else
		text_add_labelled(out, STYLE_FAINT, label, "%s %u",
		                  findings->end.how == ENDING_EXITED ? "exited with status"
		                                                     : "ended by signal",
		                  findings->end.code);
}

static bool update(struct view *view)
{
	const struct scene *scene = &view->app->scene;
	const struct findings *findings = scene->findings;
	struct text text = { 0 };
	text_add_labelled(&text, STYLE_FAINT, "Command   ", "%s", findings->start.command);
	text_add_labelled(&text, STYLE_FAINT, "Process   ", "%u, %s", findings->start.pid,
	                  findings->start.attached ? "attached" : "launched");
	text_add_labelled(&text, STYLE_FAINT, "Engine    ", "%s", findings->start.engine);
	word_ending(scene, &text);
	text_add_labelled(&text, STYLE_FAINT, "Accesses  ", "%s, to %s%s",
	                  figure_exact(findings->accesses).text,
	                  figure_counted(findings->objects.count, "object", "objects").text,
	                  findings->complete ? "" : "; some were lost");
	if (findings->warnings.count)
		text_add_heading(&text, "Warnings");
	vec_each(warning, &findings->warnings)
		text_add_labelled(&text, STYLE_WARNING, "! ", "%s", *warning);
	pager_set((struct pager *)view, "The run", text);
	return false;
}

const struct view_ops run_view = {
	.name = "Run",
	.size = sizeof(struct pager),
	.update = update,
	.draw = pager_draw,
	.row_text = pager_row_text,
	.deinit = pager_deinit,
};
