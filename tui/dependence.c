#include "tui/dependence.h"

#include "events/figures.h"
#include "tui/pager.h"
#include "tui/source.h"
#include "tui/words.h"

enum { DEFAULT_PROCESSORS = 4, CUT_STEPS = 64, LEAST_SHOWN = 4, ANSWER_ROWS = 6 };

struct dependences {
	struct view view; // first; its rows are the arrays, for searching
	const struct loop_finding *loop;
	struct nest *original;
	struct whatif *whatif; // or NULL
	bool shows_before;
	unsigned processors;
	struct nest_plot plot;
};

static struct nest_plot *plot_of(struct view *view)
{
	return &((struct dependences *)view)->plot;
}

static void show_everything(struct view *view, int unused)
{
	(void)unused;
	axis_show_all(&plot_of(view)->planes);
	axis_show_all(&plot_of(view)->positions);
}

static void cut_at_outer_iteration(struct view *view, int step)
{
	struct nest_plot *plot = plot_of(view);
	uint64_t plane = plot->planes.cursor + step;
	while (plane < plot->nest->planes.count && plot->nest->planes.items[plane].begins)
		plane += step;
	if (plane < plot->nest->planes.count)
		axis_set_cursor(&plot->planes, plane);
}

/** So that zooming in finds something. A write says more than a read. */
static void choose_row_at_cut(struct nest_plot *plot)
{
	const struct nest *nest = plot->nest;
	size_t at = nest->planes.items[plot->planes.cursor].first_access;
	while (at + 1 < nest_plane_end(nest, plot->planes.cursor) && !nest->accesses.items[at].is_write)
		at++;
	if (at < nest->accesses.count)
		axis_set_cursor(&plot->positions, nest->accesses.items[at].position);
}

/** Where two processors would part the loop, if that is in sight. */
static void cut_in_the_middle(struct view *view)
{
	struct axis *planes = &plot_of(view)->planes;
	if (planes->length < planes->high)
		return;
	axis_set_cursor(planes, planes->high / 2 + 1);
	cut_at_outer_iteration(view, -1);
	if (!planes->cursor)
		cut_at_outer_iteration(view, 1);
	choose_row_at_cut(plot_of(view));
}

/** What was zoomed in stays so, to be compared. */
static void fit_axis(struct axis *axis, uint64_t count)
{
	bool showed_all = axis->length == axis->high;
	axis_bound(axis, 0, count);
	if (showed_all)
		axis_show_all(axis);
}

static void choose_nest(struct dependences *own)
{
	const struct nest *nest = !own->whatif        ? own->original
	                          : own->shows_before ? own->whatif->before
	                                              : own->whatif->after;
	own->plot.nest = nest;
	own->plot.row_starts.count = 0;
	own->view.list = (struct list){ .count = nest->arrays.count, .page = 1 };
	fit_axis(&own->plot.planes, nest->planes.count);
	fit_axis(&own->plot.positions, nest->positions);
}

/** The first `count` steps so far, and then `more`. The caller frees it. */
static char *steps_text(const struct whatif *whatif, size_t count, const char *more)
{
	char *text = ph_strdup(more);
	while (count--) {
		char *longer = ph_format("%s%s%s", whatif->steps.items[count].text, *text ? ", " : "", text);
		free(text);
		text = longer;
	}
	return text;
}

static size_t step_count(const struct dependences *own)
{
	return own->whatif ? own->whatif->steps.count : 0;
}

static void try_steps(struct dependences *own, size_t kept, const char *more)
{
	struct app *app = own->view.app;
	struct whatif *whatif = NULL;
	char *text = steps_text(own->whatif, kept, more);
	app_show_busy("Trying it.");
	struct ph_error *err = *text ? whatif_try(feed_samples(app->scene.feed), app->scene.findings->loops,
	                                          own->loop->about.id, text, own->processors, &whatif)
	                             : NULL;
	free(text);
	if (err) {
		app_say(app, "%s%s%s", err->message, err->hint ? "; " : "", err->hint ?: "");
		ph_error_free(err);
		return;
	}
	whatif_destroy(own->whatif);
	own->whatif = whatif;
	own->shows_before = false;
	choose_nest(own);
	cut_in_the_middle(&own->view);
}

static void add_steps(struct view *view, const char *text)
{
	struct dependences *own = (struct dependences *)view;
	try_steps(own, step_count(own), text);
}

enum step {
	STEP_INTERCHANGE,
	STEP_REVERSE,
	STEP_FUSE,
	STEP_DISTRIBUTE,
	STEP_SEARCH,
	STEP_TILE,
	STEP_UNROLL,
	STEP_REROLL,
	STEP_ANY
};

static void take_step(struct view *view, int step)
{
	static const char *const texts[] = { "interchange", "reverse", "fuse",
		                             "distribute",  "search",  "tile ",
		                             "unroll ",     "reroll ", "" };
	if (step < STEP_TILE)
		add_steps(view, texts[step]);
	else
		app_ask(view->app, "What if: ", texts[step], add_steps);
}

static bool has_steps(const struct view *view)
{
	return ((const struct dependences *)view)->whatif;
}

static void undo(struct view *view, int unused)
{
	(void)unused;
	struct dependences *own = (struct dependences *)view;
	try_steps(own, ph_max(step_count(own), 1) - 1, "");
}

static void compare(struct view *view, int unused)
{
	(void)unused;
	struct dependences *own = (struct dependences *)view;
	own->shows_before = !own->shows_before;
	choose_nest(own);
}

static void set_processors(struct view *view, const char *answer)
{
	char *end;
	unsigned long count = strtoul(answer, &end, 10);
	if (*end || count < 2 || count > WHATIF_MAX_PROCESSORS) {
		app_say(view->app, "Give a number from 2 to %d.", WHATIF_MAX_PROCESSORS);
		return;
	}
	((struct dependences *)view)->processors = count;
	add_steps(view, "");
}

static void ask_processors(struct view *view, int unused)
{
	(void)unused;
	app_ask(view->app, "Processors: ", "", set_processors);
}

static void show_answer(struct view *view, int unused)
{
	(void)unused;
	struct dependences *own = (struct dependences *)view;
	struct text text = { 0 };
	char *title = own->whatif ? steps_text(own->whatif, step_count(own), "")
	                          : ph_strdup(short_place(&own->loop->about.place).text);
	if (own->whatif)
		word_whatif(own->whatif, &text);
	else
		word_loop(&view->app->scene.findings->loops->plan, own->loop, &text);
	pager_open(view->app, title, text);
	free(title);
}

static void show_source(struct view *view, int unused)
{
	(void)unused;
	source_open(view->app, &((struct dependences *)view)->loop->about.place);
}

static void move_cut(struct view *view, int parts)
{
	axis_step_cursor(&plot_of(view)->planes, parts);
}

static void pan_planes(struct view *view, int parts)
{
	axis_pan(&plot_of(view)->planes, parts);
}

static void move_rows(struct view *view, int rows)
{
	nest_plot_step_rows(plot_of(view), rows);
}

static void move_pages(struct view *view, int pages)
{
	move_rows(view, pages * (int)ph_max(plot_of(view)->row_starts.count, 2) - pages);
}

static void zoom_planes(struct view *view, int in)
{
	axis_zoom(&plot_of(view)->planes, in, LEAST_SHOWN);
}

static void zoom_positions(struct view *view, int in)
{
	struct nest_plot *plot = plot_of(view);
	size_t rows = ph_max(plot->row_starts.count, LEAST_SHOWN + 1) - 1;
	axis_zoom(&plot->positions, in, rows);
}

static void next_layers(struct view *view, int unused)
{
	(void)unused;
	plot_of(view)->layers = (plot_of(view)->layers + 1) % LAYERS_COUNT;
}

static void draw_title(const struct dependences *own, struct area area)
{
	const struct nest *nest = own->plot.nest;
	char *coverage = coverage_words(&nest->coverage);
	struct pen pen = pen_begin_rule(area, short_place(&own->loop->about.place).text);
	if (own->whatif)
		pen_put(&pen, STYLE_WARNING, own->shows_before ? "before " : "after ");
	else
		pen_put(&pen, verdict_style(own->loop->verdict), "%s ", verdict_name(own->loop->verdict));
	pen_put(&pen, STYLE_PLAIN, "loops");
	vec_each(loop, &nest->loops)
		pen_put(&pen, STYLE_STRONG, " %s", loop->name);
	pen_put(&pen, STYLE_FAINT, "; %s ", coverage);
	pen_end_rule(&pen);
	free(coverage);
}

static void draw_cut(const struct nest_plot *plot, struct area area)
{
	struct crossing crossing = nest_crossing(plot->nest, plot->planes.cursor);
	char *iteration = nest_iteration_name(plot->nest, plot->planes.cursor);
	struct pen pen = pen_at(area, 0);
	pen_put(&pen, STYLE_TITLE, " Cut before %s: ", iteration);
	pen_put(&pen, STYLE_STRONG, "%s %s", figure_exact(crossing.written).text,
	        crossing.written == 1 ? "byte crosses" : "bytes cross");
	pen_put(&pen, STYLE_PLAIN, "; both sides read %s of input",
	        figure_counted(crossing.inputs, "byte", "bytes").text);
	free(iteration);
}

static void draw_answer(const struct dependences *own, struct area *area)
{
	struct text text = { 0 };
	char *steps = steps_text(own->whatif, step_count(own), ""), *title = ph_format("What if: %s", steps);
	word_whatif(own->whatif, &text);
	draw_detail(area, ph_min(ANSWER_ROWS + area->height / 20, area->height / 3), title, &text,
	            " Enter shows all ");
	text_free(&text);
	free(title);
	free(steps);
}

static void draw(struct view *view, struct area area)
{
	struct dependences *own = (struct dependences *)view;
	draw_title(own, area_take_top(&area, 1));
	if (own->whatif)
		draw_answer(own, &area);
	draw_cut(&own->plot, area_take_bottom(&area, 1));
	if (own->plot.nest->positions)
		nest_plot_draw(&own->plot, area);
	else
		draw_notice(area, "These iterations touch no memory; all stays in registers.");
}

static char *row_text(const struct view *view, size_t row)
{
	return ph_strdup(((const struct dependences *)view)->plot.nest->arrays.items[row].name);
}

static void go_to_array(struct view *view)
{
	struct nest_plot *plot = plot_of(view);
	if (view->list.count)
		axis_set_cursor(&plot->positions, plot->nest->arrays.items[view->list.selected].first);
}

static void deinit(struct view *view)
{
	struct dependences *own = (struct dependences *)view;
	whatif_destroy(own->whatif);
	nest_destroy(own->original);
	vec_free(&own->plot.row_starts);
}

static const struct binding bindings[] = {
	{ { KEY_LEFT, 'h' }, move_cut, -CUT_STEPS, "Left Right", "cut", "move the cut; also h and l", NULL },
	{ { KEY_RIGHT, 'l' }, move_cut, .argument = CUT_STEPS },
	{ { '[' },
	  cut_at_outer_iteration,
	  -1,
	  "[ ]",
	  NULL,
	  "move it to an iteration of the outermost loop",
	  NULL },
	{ { ']' }, cut_at_outer_iteration, .argument = 1 },
	{ { KEY_SLEFT, 'H' }, pan_planes, -2, "H L", NULL, "pan by half a screen", NULL },
	{ { KEY_SRIGHT, 'L' }, pan_planes, .argument = 2 },
	{ { KEY_UP, 'k' }, move_rows, .argument = -1 },
	{ { KEY_DOWN, 'j' }, move_rows, .argument = 1 },
	{ { KEY_PPAGE, 'K' }, move_pages, .argument = -1 },
	{ { KEY_NPAGE, 'J' }, move_pages, .argument = 1 },
	{ { '+', '=' },
	  zoom_planes,
	  true,
	  "+ -",
	  "zoom",
	  "zoom in and out on the iterations, around the cut",
	  NULL },
	{ { '-', '_' }, zoom_planes, .argument = false },
	{ { '>', '.' },
	  zoom_positions,
	  true,
	  "> <",
	  NULL,
	  "zoom in and out on the elements, around the chosen row",
	  NULL },
	{ { '<', ',' }, zoom_positions, .argument = false },
	{ { '0', 'a' }, show_everything, 0, "0", NULL, "undo all zooming", NULL },
	{ { 'o' }, next_layers, 0, "o", NULL, "show only the poles, only the accesses, or both", NULL },
	{ { 'z', KEY_BACKSPACE, KEY_DELETE }, undo, 0, "z", "undo", "undo the last step", has_steps },
	{ { 'c' }, compare, 0, "c", "compare", "switch between the orders before and after", has_steps },
	{ { 'x' }, take_step, STEP_INTERCHANGE, "x", "interchange", "interchange the two outer loops", NULL },
	{ { 't' }, take_step, STEP_TILE, "t", "tile", "tile [LOOP] SIZE[xSIZE...]", NULL },
	{ { 'b' }, take_step, STEP_SEARCH, "b", "best", "search for the best legal order", NULL },
	{ { 'r' }, take_step, STEP_REVERSE, "r", "reverse", "reverse the outer loop", NULL },
	{ { 'u' }, take_step, STEP_UNROLL, "u", "unroll", "unroll [LOOP] N", NULL },
	{ { 'U' }, take_step, STEP_REROLL, "U", NULL, "reroll [LOOP] N", NULL },
	{ { 'f' }, take_step, STEP_FUSE, "f", "fuse", "fuse the loop with the next", NULL },
	{ { 'd' },
	  take_step,
	  STEP_DISTRIBUTE,
	  "d",
	  "distribute",
	  "distribute the loop over its statements",
	  NULL },
	{ { ':' },
	  take_step,
	  STEP_ANY,
	  ":",
	  NULL,
	  "type steps, as for phtrace whatif: interchange j k, reverse j",
	  NULL },
	{ { 'P' }, ask_processors, 0, "P", NULL, "set the number of processors", NULL },
	{ { KEY_RETURN, 'i' },
	  show_answer,
	  0,
	  "Enter",
	  NULL,
	  "the whole answer, or all that is known of the loop",
	  NULL },
	{ { 's' }, show_source, 0, "s", NULL, "the loop's source", NULL },
	{ .act = NULL },
};

static const struct view_ops dependence_view = {
	.name = "Dependences",
	.size = sizeof(struct dependences),
	.bindings = bindings,
	.legend = "Elements and scalars run downward, as the map lays them out. Steps run to the right: each "
		  "is an "
		  "innermost iteration, or the code between two inner loops. Grid lines stand where an inner "
		  "loop "
		  "starts again. A lifetime pole runs from a write to the last read of that value, and an "
		  "anti-dependence pole from a read to the next write. The lifetime poles that cross the cut "
		  "are the "
		  "bytes that one side must send to the other. Values that stay in registers do not show.",
	.draw = draw,
	.row_text = row_text,
	.on_select = go_to_array,
	.deinit = deinit,
};

struct ph_error *dependence_open(struct app *app, const struct loop_finding *loop)
{
	struct nest *nest;
	app_show_busy("Laying the iterations out.");
	struct ph_error *err = nest_open(feed_samples(app->scene.feed), app->scene.findings->loops,
	                                 loop->about.id, 0, &nest);
	if (err)
		return err;
	struct dependences *own = (struct dependences *)app_open(app, &dependence_view);
	own->loop = loop;
	own->original = nest;
	own->processors = app->options->processors > 1
	                          ? ph_min(app->options->processors, WHATIF_MAX_PROCESSORS)
	                          : DEFAULT_PROCESSORS;
	choose_nest(own);
	cut_in_the_middle(&own->view);
	return NULL;
}
