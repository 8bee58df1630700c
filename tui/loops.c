// NaraView's program structure view: the loops in program order, with their depth and degree of parallelism.
#include "events/figures.h"
#include "tui/app.h"
#include "tui/dependence.h"
#include "tui/pager.h"
#include "tui/source.h"
#include "tui/words.h"

enum { METER_COLUMNS = 10, MOST_INDENTS = 12 };

struct node {
	uint32_t first_child, next_sibling; // or NO_LOOP
	bool is_folded;
};

struct loops {
	struct view view;   // first
	struct node *nodes; // by loop; NULL until the findings have them
	uint32_t first_root;
	VEC(uint32_t) rows;
};

static const struct loop_findings *findings_of(const struct view *view)
{
	return view->app->scene.findings->loops;
}

static const struct loop_finding *loop_at(const struct view *view, size_t row)
{
	return &findings_of(view)->loops.items[((const struct loops *)view)->rows.items[row]];
}

static const struct loop_finding *chosen(const struct view *view)
{
	return loop_at(view, view->list.selected);
}

static bool has_loops(const struct view *view)
{
	return view->list.count;
}

static uint32_t next_row(const struct loops *loops, uint32_t loop)
{
	if (!loops->nodes[loop].is_folded && loops->nodes[loop].first_child != NO_LOOP)
		return loops->nodes[loop].first_child;
	while (loop != NO_LOOP && loops->nodes[loop].next_sibling == NO_LOOP)
		loop = findings_of(&loops->view)->loops.items[loop].about.parent;
	return loop == NO_LOOP ? NO_LOOP : loops->nodes[loop].next_sibling;
}

static void list_rows(struct loops *loops, uint32_t choice)
{
	loops->rows.count = 0;
	for (uint32_t loop = loops->first_root; loop != NO_LOOP; loop = next_row(loops, loop)) {
		if (loop == choice)
			loops->view.list.selected = loops->rows.count;
		vec_push(&loops->rows, loop);
	}
	loops->view.list.count = loops->rows.count;
}

static bool update(struct view *view)
{
	struct loops *loops = (struct loops *)view;
	const struct loop_findings *findings = findings_of(view);
	if (loops->nodes || !findings)
		return false;
	uint32_t count = findings->loops.count, costliest = 0;
	loops->nodes = ph_calloc(count, sizeof(*loops->nodes));
	loops->first_root = NO_LOOP;
	for (uint32_t loop = 0; loop < count; loop++) {
		loops->nodes[loop].first_child = NO_LOOP;
		if (findings->loops.items[loop].about.cost > findings->loops.items[costliest].about.cost)
			costliest = loop;
	}
	for (uint32_t loop = count; loop--;) {
		uint32_t parent = findings->loops.items[loop].about.parent;
		uint32_t *first = parent == NO_LOOP ? &loops->first_root : &loops->nodes[parent].first_child;
		loops->nodes[loop].next_sibling = *first;
		*first = loop;
	}
	list_rows(loops, costliest);
	return true;
}

static void put_branches(const struct loops *loops, const struct loop_finding *loop, unsigned indents,
                         struct pen *pen)
{
	const struct loop_finding *parent = loop_parent(findings_of(&loops->view), loop);
	if (!parent || indents == MOST_INDENTS)
		return;
	put_branches(loops, parent, indents + 1, pen);
	bool goes_on = loops->nodes[loop->about.id].next_sibling != NO_LOOP;
	if (indents)
		pen_put(pen, STYLE_FAINT, "%s", goes_on ? glyph("│ ", "| ") : "  ");
	else
		pen_put(pen, STYLE_FAINT, "%s", goes_on ? glyph("├─", "|-") : glyph("└─", "`-"));
}

struct columns {
	int loop, meter;
	bool has_counts;
};

static struct columns columns_for(int width)
{
	struct columns columns = { .meter = width >= 80 ? METER_COLUMNS : 0, .has_counts = width >= 70 };
	columns.loop = width - 6 - 10 - 7 - (columns.meter ? columns.meter + 1 : 0) -
	               (columns.has_counts ? 6 + 8 : 0) - 1;
	return columns;
}

static void put_header(const struct view *view, struct pen pen, struct columns columns)
{
	struct pen name = pen_take(&pen, columns.loop + 1);
	pen_put(&name, STYLE_PLAIN, " LOOP");
	list_put_position(&view->list, &name);
	if (columns.has_counts) {
		pen_figure(&pen, STYLE_PLAIN, 5, "DEPTH");
		pen_figure(&pen, STYLE_PLAIN, 7, "ITERS");
	}
	pen_figure(&pen, STYLE_PLAIN, 5, "TIME");
	pen_take(&pen, columns.meter + (columns.meter > 0));
	pen_cell(&pen, STYLE_PLAIN, 9, "VERDICT");
	pen_figure(&pen, STYLE_PLAIN, 6, "DEGREE");
}

static void put_loop(const struct loops *loops, const struct loop_finding *loop, struct pen pen,
                     struct columns columns)
{
	const struct loop_record *about = &loop->about;
	const struct node *node = &loops->nodes[about->id];
	struct pen name = pen_take(&pen, columns.loop + 1);
	pen_take(&name, 1);
	put_branches(loops, loop, 0, &name);
	pen_put(&name, STYLE_FAINT, "%s",
	        node->first_child == NO_LOOP ? (loop->depth ? glyph("─ ", "- ") : "  ")
	        : node->is_folded            ? glyph("▸ ", "+ ")
	                                     : glyph("▾ ", "v "));
	pen_put(&name, STYLE_STRONG, "%s", short_place(&about->place).text);
	pen_put(&name, STYLE_FAINT, " %s", about->place.function ?: "");
	if (columns.has_counts) {
		pen_figure(&pen, STYLE_PLAIN, 5, figure_exact(loop->depth + 1).text);
		pen_figure(&pen, STYLE_PLAIN, 7,
		           about->iterations ? figure_count(about->iterations).text : "?");
	}
	pen_figure(&pen, STYLE_PLAIN, 5,
	           about->iterations ? figure_share(about->cost, about->run_cost).text : "?");
	if (columns.meter)
		pen_meter(&pen, verdict_style(loop->verdict), columns.meter, loop->time_share);
	pen_cell(&pen, verdict_style(loop->verdict), 9, verdict_name(loop->verdict));
	pen_figure(&pen, STYLE_PLAIN, 6,
	           loop_parallelism(loop) ? figure_count(loop_parallelism(loop)).text : "?");
}

static const char *why_empty(const struct view *view)
{
	const struct tui_options *options = view->app->options;
	if (findings_of(view))
		return "No loop of the program's own code ran.";
	if (!view->app->scene.is_final && options->subject == TUI_FILE)
		return "The loops come at the end of the trace, which is still being read.";
	if (view->app->scene.is_final || !options->finds_loops)
		return "This run has no loops to show. Trace with -loops to get them.";
	if (options->subject == TUI_ATTACHED)
		return "The loops are being followed. Their totals and verdicts arrive when tracing ends; D "
		       "ends it now.";
	return "The loops are being followed. Their totals and verdicts arrive when the program ends.";
}

static void draw(struct view *view, struct area area)
{
	struct columns columns = columns_for(area.width);
	struct area header = area_take_top(&area, 1);
	if (has_loops(view)) {
		struct text text = { 0 };
		word_loop(&findings_of(view)->plan, chosen(view), &text);
		int rows = ph_max(area.height * 2 / 5,
		                  area.height - (int)ph_min(findings_of(view)->loops.count, INT32_MAX) - 1);
		draw_detail(&area, rows, short_place(&chosen(view)->about.place).text, &text,
		            " i shows all ");
		text_free(&text);
	} else {
		draw_notice(area, why_empty(view));
	}
	for (size_t end = list_fit(&view->list, area.height), row = view->list.top; row < end; row++)
		put_loop((struct loops *)view, loop_at(view, row), list_pen(&view->list, area, row), columns);
	put_header(view, pen_washed(header, 0, STYLE_HEADER), columns);
}

static char *row_text(const struct view *view, size_t row)
{
	const struct loop_finding *loop = loop_at(view, row);
	return ph_format("%s %s %s", short_place(&loop->about.place).text, loop->about.place.function ?: "",
	                 verdict_name(loop->verdict));
}

/** Folding what is folded already goes to its parent. */
static void fold(struct view *view, int folds)
{
	struct loops *loops = (struct loops *)view;
	const struct loop_record *about = &chosen(view)->about;
	struct node *node = &loops->nodes[about->id];
	bool goes_up = folds && (node->is_folded || node->first_child == NO_LOOP) && about->parent != NO_LOOP;
	if (!goes_up)
		node->is_folded = folds;
	list_rows(loops, goes_up ? about->parent : about->id);
}

static void show_source(struct view *view, int unused)
{
	(void)unused;
	source_open(view->app, &chosen(view)->about.place);
}

static void show_dependences(struct view *view, int unused)
{
	struct ph_error *err = dependence_open(view->app, chosen(view));
	if (!err)
		return;
	show_source(view, unused);
	app_say(view->app, "%s", err->message);
	ph_error_free(err);
}

static void show_details(struct view *view, int unused)
{
	(void)unused;
	struct text text = { 0 };
	word_loop(&findings_of(view)->plan, chosen(view), &text);
	pager_open(view->app, short_place(&chosen(view)->about.place).text, text);
}

static void deinit(struct view *view)
{
	struct loops *loops = (struct loops *)view;
	free(loops->nodes);
	vec_free(&loops->rows);
}

static const struct binding bindings[] = {
	{ { KEY_RETURN },
	  show_dependences,
	  0,
	  "Enter",
	  "dependences",
	  "the dependence view, or the source if no iteration was recorded",
	  has_loops },
	{ { 's' }, show_source, 0, "s", "source", "the source, with its lines annotated", has_loops },
	{ { KEY_LEFT, 'h' },
	  fold,
	  true,
	  "Left Right",
	  "fold",
	  "hide and show the inner loops; also h and l",
	  has_loops },
	{ { KEY_RIGHT, 'l' }, fold, false, .applies = has_loops },
	{ { 'i' }, show_details, 0, "i", NULL, "all that is known of the loop", has_loops },
	{ .act = NULL },
};

const struct view_ops loops_view = {
	.name = "Loops",
	.size = sizeof(struct loops),
	.bindings = bindings,
	.legend = "Loops stand in the order in which they first ran, under the loop that they ran in, in any "
		  "function. "
		  "TIME includes all that a loop calls. DEGREE is how many iterations could run at once: all "
		  "of an "
		  "average entry, or the shortest distance of its dependences.",
	.is_at_ease_with_output = true,
	.update = update,
	.draw = draw,
	.row_text = row_text,
	.deinit = deinit,
};
