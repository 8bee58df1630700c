// NaraView's program structure view: the loops in program order, with their depth and degree of parallelism.
#include "events/figures.h"
#include "tui/app.h"
#include "tui/dependence.h"
#include "tui/pager.h"
#include "tui/source.h"
#include "tui/table.h"
#include "tui/words.h"

enum { MOST_INDENTS = 12 };

struct node {
	uint32_t first_child, next_sibling; // or NO_LOOP
	bool is_folded;
};

struct loops {
	struct table table; // first
	struct node *nodes; // by loop; NULL until the findings have them
	uint32_t first_root;
};

static const struct loop_findings *findings_of(const struct view *view)
{
	return view->app->scene.findings->loops;
}

static const struct loop_finding *chosen(const struct view *view)
{
	return &findings_of(view)->loops.items[table_item(view, view->list.selected)];
}

static uint32_t next_row(const struct loops *loops, uint32_t loop)
{
	bool is_open = !loops->nodes[loop].is_folded || table_is_rearranged(&loops->table.view);
	if (is_open && loops->nodes[loop].first_child != NO_LOOP)
		return loops->nodes[loop].first_child;
	while (loop != NO_LOOP && loops->nodes[loop].next_sibling == NO_LOOP)
		loop = findings_of(&loops->table.view)->loops.items[loop].about.parent;
	return loop == NO_LOOP ? NO_LOOP : loops->nodes[loop].next_sibling;
}

static void build_tree(struct loops *loops, const struct loop_findings *findings)
{
	uint32_t count = findings->loops.count, costliest = 0;
	loops->nodes = ph_calloc(count, sizeof(*loops->nodes));
	loops->first_root = NO_LOOP;
	for (uint32_t loop = 0; loop < count; loop++) {
		loops->nodes[loop].first_child = NO_LOOP;
		if (loop_cycles(&findings->loops.items[loop]) >
		    loop_cycles(&findings->loops.items[costliest]))
			costliest = loop;
	}
	for (uint32_t loop = count; loop--;) {
		uint32_t parent = findings->loops.items[loop].about.parent;
		uint32_t *first = parent == NO_LOOP ? &loops->first_root : &loops->nodes[parent].first_child;
		loops->nodes[loop].next_sibling = *first;
		*first = loop;
	}
	loops->table.has_choice = true;
	loops->table.choice = costliest;
}

static bool update(struct view *view)
{
	struct loops *loops = (struct loops *)view;
	bool is_new = !loops->nodes && findings_of(view);
	if (is_new)
		build_tree(loops, findings_of(view));
	VEC(size_t) items = { 0 };
	for (uint32_t loop = loops->nodes ? loops->first_root : NO_LOOP; loop != NO_LOOP;
	     loop = next_row(loops, loop))
		vec_push(&items, loop);
	table_arrange(view, items.items, items.count);
	vec_free(&items);
	return is_new;
}

/** Its place, under the branches of the tree. The caller frees it. */
static char *place_in_tree(const struct loops *loops, const struct loop_finding *loop)
{
	const struct loop_findings *findings = findings_of(&loops->table.view);
	const struct node *node = &loops->nodes[loop->about.id];
	char *text = ph_format("%s%s",
	                       node->first_child == NO_LOOP ? (loop->depth ? glyph("─ ", "- ") : "  ")
	                       : node->is_folded            ? glyph("▸ ", "+ ")
	                                                    : glyph("▾ ", "v "),
	                       short_place(&loop->about.place).text);
	for (unsigned indents = 0; loop_parent(findings, loop) && indents < MOST_INDENTS; indents++) {
		bool goes_on = loops->nodes[loop->about.id].next_sibling != NO_LOOP;
		const char *branch = indents   ? (goes_on ? glyph("│ ", "| ") : "  ")
		                     : goes_on ? glyph("├─", "|-")
		                               : glyph("└─", "`-");
		char *longer = ph_format("%s%s", branch, text);
		free(text);
		text = longer;
		loop = loop_parent(findings, loop);
	}
	return text;
}

static void fill(const struct view *view, size_t item, struct cell *cells)
{
	const struct loop_finding *loop = &findings_of(view)->loops.items[item];
	const struct loop_record *about = &loop->about;
	enum style style = verdict_style(loop->verdict);
	(cells++)->text = table_is_rearranged(view) ? ph_strdup(short_place(&about->place).text)
	                                            : place_in_tree((const struct loops *)view, loop);
	*cells++ = text_cell(about->place.function);
	*cells++ = count_cell(loop->depth + 1);
	*cells++ = about->iterations ? count_cell(about->iterations) : text_cell("?");
	*cells++ =
		figure_cell(loop->time_share,
	                    about->iterations ? figure_share(loop_cycles(loop), loop->run_cycles).text : "?");
	*cells++ = (struct cell){ NULL, loop->time_share, style };
	*cells++ = (struct cell){ ph_strdup(verdict_name(loop->verdict)), .style = style };
	*cells = loop_parallelism(loop) ? count_cell(loop_parallelism(loop)) : text_cell("?");
}

static const char *why_empty(const struct view *view)
{
	const struct tui_options *options = view->app->options;
	if (findings_of(view))
		return findings_of(view)->loops.count ? "No loop passes the filter."
		                                      : "No loop of the program's own code ran.";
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
	if (table_has_rows(view)) {
		struct text text = { 0 };
		word_loop(&findings_of(view)->plan, chosen(view), &text);
		int rows = ph_max(area.height * 2 / 5,
		                  area.height - (int)ph_min(findings_of(view)->loops.count, INT32_MAX) - 2);
		draw_detail(&area, rows, short_place(&chosen(view)->about.place).text, &text,
		            " i shows all ");
		text_free(&text);
	} else {
		draw_notice(area, why_empty(view));
	}
	table_draw(view, area);
}

static bool is_tree(const struct view *view)
{
	return table_has_rows(view) && !table_is_rearranged(view);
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
	loops->table.has_choice = true;
	loops->table.choice = goes_up ? about->parent : about->id;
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
	table_deinit(view);
}

static const struct binding bindings[] = {
	{ { KEY_RETURN },
	  show_dependences,
	  0,
	  "Enter",
	  "dependences",
	  "the dependence view, or the source if no iteration was recorded",
	  table_has_rows },
	{ { 's' }, show_source, 0, "s", "source", "the source, with its lines annotated", table_has_rows },
	{ { KEY_LEFT, 'h' },
	  fold,
	  true,
	  "Left Right",
	  "fold",
	  "hide and show the inner loops; also h and l",
	  is_tree },
	{ { KEY_RIGHT, 'l' }, fold, false, .applies = is_tree },
	{ { 'i' }, show_details, 0, "i", NULL, "all that is known of the loop", table_has_rows },
	{ .act = NULL },
};

static const struct table_ops table = {
	{
		{ "LOOP", COLUMN_NAME, STYLE_STRONG, 0 },
		{ "FUNCTION", COLUMN_NAME, STYLE_FAINT, 60 },
		{ "DEPTH", COLUMN_FIGURE, STYLE_PLAIN, 70 },
		{ "ITERS", COLUMN_FIGURE, STYLE_PLAIN, 70 },
		{ "TIME", COLUMN_FIGURE, STYLE_PLAIN, 0 },
		{ "", COLUMN_METER, STYLE_PLAIN, 0 },
		{ "VERDICT", COLUMN_NAME, STYLE_PLAIN, 0 },
		{ "DEGREE", COLUMN_FIGURE, STYLE_PLAIN, 0 },
	},
	.fill = fill,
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
	.table = &table,
	.row_text = table_row_text,
	.on_select = table_keep_choice,
	.deinit = deinit,
};
