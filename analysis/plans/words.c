#include "analysis/plans/words.h"

#include <math.h>

#include "analysis/plans/tasks.h"
#include "analysis/verdicts/order.h"
#include "core/utf8.h"

enum { INDENT = 2, STEP_INDENT = 3, MOST_PIPELINES = 2, LABEL_WIDTH = 9, COLUMN_WIDTH = 8 };

static const double LEAST_PIPELINE_SHARE = 0.1, LEAST_PIPELINE_SPEEDUP = 1.25, NOTABLY_MORE = 1.05;

const char SWAP_WARNING[] =
	"This can change the meaning: the first test may guard the second, or either may have effects.";

struct figure figure_speedup(double speedup)
{
	struct figure figure;
	snprintf(figure.text, sizeof(figure.text), "%.*fx", speedup < 9.995 ? 2 : 1, speedup);
	return figure;
}

struct figure figure_estimate(double seconds)
{
	struct figure figure = figure_duration((uint64_t)ph_min(seconds * 1e9, 1e18));
	if (seconds < 1e-7)
		snprintf(figure.text, sizeof(figure.text), "%.0f ns", ph_max(seconds * 1e9, 1.0));
	else if (seconds < 1e-3)
		snprintf(figure.text, sizeof(figure.text), "%.*f us", seconds < 1e-5 ? 2 : 0, seconds * 1e6);
	return figure;
}

static struct figure figure_cores(const struct plan *plan, unsigned cores)
{
	struct figure figure;
	snprintf(figure.text, sizeof(figure.text), "%u core%s%s", cores, cores == 1 ? "" : "s",
	         plan_extrapolates(plan, cores) ? "*" : "");
	return figure;
}

struct plan_line *plan_lines_add(plan_lines *lines, const struct plan_style *style, enum plan_line_kind kind,
                                 unsigned indent, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = ph_vformat(format, arguments);
	va_end(arguments);
	struct plan_line *line = vec_push(
		lines, (struct plan_line){ kind, indent, .text = utf8_printable(text, style->unicode) });
	free(text);
	return line;
}

void plan_lines_free(plan_lines *lines)
{
	vec_each(line, lines)
		free(line->text);
	vec_free(lines);
}

static char *limit_words(const struct loop_finding *loop)
{
	const struct farm *farm = &loop->farm;
	uint64_t entries = ph_max(loop->about.entries, 1);
	switch (farm->limit) {
	case LIMIT_SIZE:
		return ph_format("%s: about %s an entry", farm->pays ? "small" : "too small for threads",
		                 figure_estimate(farm->seconds / (double)entries).text);
	case LIMIT_MEMORY:
		return ph_format("bound by memory: it moves %.0f MB an entry",
		                 farm->memory_bytes / (double)entries / 1e6);
	case LIMIT_ITERATIONS:
		return ph_format(
			"%s an entry are too few to share evenly",
			figure_counted(loop->about.iterations / entries, "iteration", "iterations").text);
	case LIMIT_SERIAL_STAGE:
		return ph_strdup(farm->appends ? "bound by putting its output in order"
		                 : farm->skeleton == SKELETON_WAVEFRONT ? "bound by the length of its rows"
		                 : farm->skeleton != SKELETON_PIPELINE ? "bound by folding its terms in order"
		                                                       : "bound by its serial stage");
	case LIMIT_NEW_PAGES:
		return ph_format("bound by page faults, if it reads %.0f MB that nothing has written yet: "
		                 "write that first",
		                 ceil(farm->updated_bytes / 1e6));
	default:
		return NULL;
	}
}

// Takes over `text`.
static char *with_other_order(const struct plan *plan, const struct loop_finding *loop, char *text)
{
	double other = loop->farm.other_speedup, own = loop_speedup(plan, loop, plan->cores);
	if (fmax(other, own) <= 1 || !other)
		return text;
	char *both = ph_format("%s; %s %s -reassociate", text, figure_speedup(other).text,
	                       plan->reassociates ? "without" : "with");
	free(text);
	return both;
}

char *farm_summary(const struct plan *plan, const struct loop_finding *loop)
{
	const struct farm *farm = &loop->farm;
	if (farm->nest)
		return ph_format("%s: %s on %s", farm->nest->steps,
		                 figure_speedup(loop_speedup(plan, loop, plan->cores)).text,
		                 figure_cores(plan, plan->cores).text);
	if (!farm->skeleton)
		return NULL;
	char *limit = limit_words(loop), *text;
	if (farm->is_threaded)
		text = ph_format("%s, on OpenMP's threads already", skeleton_name(farm->skeleton));
	else if (farm->limit == LIMIT_SIZE && !farm->pays)
		text = ph_format("%s, %s", skeleton_name(farm->skeleton), limit);
	else if (!loop_edit(loop)->is_possible && !farm->is_ordered && farm->other_speedup)
		text = ph_format("%s, serial to keep the order of its terms", skeleton_name(farm->skeleton));
	else
		text = ph_format("%s in chunks of %s: %s on %s, %s for the program%s%s",
		                 skeleton_name(farm->skeleton), figure_count(farm->chunk).text,
		                 figure_speedup(loop_speedup(plan, loop, plan->cores)).text,
		                 figure_cores(plan, plan->cores).text,
		                 figure_speedup(program_speedup(plan, &loop, 1, plan->cores)).text,
		                 limit ? "; " : "", limit ?: "");
	free(limit);
	return with_other_order(plan, loop, text);
}

char *farm_action(const struct loop_finding *loop)
{
	const struct farm *farm = &loop->farm;
	if (farm->nest)
		return ph_format("%s%s; `phtrace patch` does that", farm->nest->steps,
		                 farm->nest->threaded_share > 0 ? ", and add a pragma" : "");
	if (farm->is_ordered)
		return ph_format("%s; `phtrace patch` does that", ordering_words(loop->ordering));
	if (loop->pragma)
		return ph_strdup("add its pragma; `phtrace patch` does that");
	if (loop_edit(loop)->is_possible && !farm->packet_pragma)
		return ph_strdup(loop->why_no_pragma);
	if (loop->why_no_pragma && strcmp(loop->why_no_pragma, OBSTACLE_HAS_OPENMP) == 0)
		return ph_strdup("compile with -fopenmp: its OpenMP pragma was not in force");
	if (farm->packet_pragma)
		return ph_strdup("let each chunk collect its own output, and join those in order; `phtrace "
		                 "patch` does that");
	if (farm->appends)
		return ph_strdup(
			farm->skeleton == SKELETON_MAP
				? "by hand: size the output first, and fill it in parallel"
				: "by hand: let each chunk collect its own output, and join those in order");
	if (farm->skeleton == SKELETON_PIPELINE)
		return ph_strdup("by hand: run the serial stages in order, and farm out the others");
	return loop->why_no_pragma ? ph_format("by hand, since %s", loop->why_no_pragma)
	                           : ph_strdup("by hand: make it parallel");
}

static void add_step(const struct plan *plan, const struct plan_step *step, const struct plan_style *style,
                     plan_lines *lines)
{
	const struct loop_finding *loop = step->loop;
	char *place = figure_place(&loop->about.place), *action = farm_action(loop),
	     *limit = limit_words(loop);
	plan_lines_add(lines, style, PLAN_LINE_TEXT, 0, "%td. %s: %s, %s itself; the program is then at %s",
	               step - plan->steps.items + 1, place ?: "?",
	               loop->farm.nest ? "a new order" : skeleton_name(loop->farm.skeleton),
	               figure_speedup(loop_speedup(plan, loop, plan->cores)).text,
	               figure_speedup(step->program_speedup).text)
		->loop = loop;
	plan_lines_add(lines, style, PLAN_LINE_TEXT, STEP_INDENT, "%s", action)->loop = loop;
	if (limit)
		plan_lines_add(lines, style, PLAN_LINE_NOTE, STEP_INDENT, "%s", limit)->loop = loop;
	free(place);
	free(action);
	free(limit);
}

static void add_larger_nest(const struct plan *plan, const struct loop_finding *loop,
                            const struct plan_style *style, plan_lines *lines)
{
	char *place = figure_place(&loop->about.place), *action = farm_action(loop);
	plan_lines_add(lines, style, PLAN_LINE_TEXT, 0,
	               "With %s, a new order would give the nest at %s %s: %s.",
	               *loop->farm.nest->sizes ? loop->farm.nest->sizes : "its real sizes", place ?: "?",
	               figure_speedup(loop_speedup(plan, loop, plan->cores)).text, action)
		->loop = loop;
	free(place);
	free(action);
}

/** Without a label it is the row of core counts; without a loop, the program's. */
static void add_row(const struct plan *plan, const char *label, const struct loop_finding *loop,
                    const struct plan_style *style, plan_lines *lines)
{
	char row[MOST_CORE_COUNTS * sizeof(struct figure)], *end = row;
	for (unsigned at = 0; at < plan->core_count_count; at++) {
		unsigned cores = plan->core_counts[at];
		struct figure cell =
			figure_speedup(loop ? loop_speedup(plan, loop, cores) : plan_speedup(plan, cores));
		if (!label)
			snprintf(cell.text, sizeof(cell.text), "%u%s", cores,
			         plan_extrapolates(plan, cores) ? "*" : "");
		end += sprintf(end, "%*s", COLUMN_WIDTH, cell.text);
	}
	plan_lines_add(lines, style, PLAN_LINE_TABLE, STEP_INDENT, "%-*s%s", LABEL_WIDTH, label ?: "cores",
	               row)
		->loop = loop;
}

static void add_table(const struct plan *plan, const struct plan_style *style, plan_lines *lines)
{
	add_row(plan, NULL, NULL, style, lines);
	vec_each(step, &plan->steps) {
		char *label = ph_format("step %td", step - plan->steps.items + 1);
		add_row(plan, label, step->loop, style, lines);
		free(label);
	}
	add_row(plan, "program", NULL, style, lines);
}

static char *rewrite_places(const struct rewrite *rewrite)
{
	const struct source_place *left = &rewrite->left->about.place, *right = &rewrite->right->about.place;
	return left->file == right->file ? ph_format("lines %u and %u", left->line, right->line)
	                                 : ph_format("%s:%u and %s:%u", left->file ?: "?", left->line,
	                                             right->file ?: "?", right->line);
}

static void add_rewrite(const struct rewrite *rewrite, const struct plan_style *style, plan_lines *lines)
{
	bool is_swap = rewrite->rule == RULE_SWAP;
	char *places = rewrite_places(rewrite);
	plan_lines_add(lines, style, PLAN_LINE_TEXT, INDENT, "rule %d, %s: %s %s, for %s%s", rewrite->rule,
	               rule_name(rewrite->rule), is_swap ? "consider swapping" : "fuse", places,
	               figure_speedup(rewrite->gain).text, is_swap ? " on those two" : "")
		->loop = rewrite->left;
	free(places);
	if (is_swap)
		plan_lines_add(lines, style, PLAN_LINE_WARNING, 2 * INDENT, "%s", SWAP_WARNING);
}

static void pipeline_add_lines(const struct plan *plan, const struct pipeline *pipeline,
                               const struct plan_style *style, plan_lines *lines)
{
	const struct network *before = &pipeline->written, *after = &pipeline->rewritten;
	char *place = figure_place(&pipeline->loops[0]->about.place);
	char *then = after->count < before->count
	                     ? ph_format(", or %s as %s", figure_speedup(after->speedup).text,
	                                 figure_counted(after->count, "farm", "farms").text)
	                     : NULL;
	plan_lines_add(lines, style, PLAN_LINE_HEADING, 0, "%s: a pipeline of %s: %s on %s%s", place ?: "?",
	               (pipeline->loop_count > 1 ? figure_counted(before->count, "farm", "farms")
	                                         : figure_counted(before->count, "stage", "stages"))
	                       .text,
	               figure_speedup(before->speedup).text, figure_cores(plan, pipeline->cores).text,
	               then ?: "")
		->loop = pipeline->loops[0];
	vec_each(rewrite, &pipeline->rewrites)
		add_rewrite(rewrite, style, lines);
	if (style->leaves_drawing)
		plan_lines_add(lines, style, PLAN_LINE_DRAWING, INDENT, "%s", "")->pipeline = pipeline;
	else
		network_add_lines(pipeline, after, style, lines);
	free(place);
	free(then);
}

static bool pipeline_pays(const struct plan *plan, const struct pipeline *pipeline)
{
	if (pipeline->loop_count == 1)
		return pipeline->loops[0]->farm.is_planned;
	return pipeline->seconds >= LEAST_PIPELINE_SHARE * plan->seconds &&
	       pipeline->rewritten.speedup >= LEAST_PIPELINE_SPEEDUP;
}

static void add_notes(const struct plan *plan, bool extrapolates, const struct plan_style *style,
                      plan_lines *lines)
{
	struct figure other = figure_speedup(plan->other_speedup);
	if (plan->other_speedup &&
	    strcmp(other.text, figure_speedup(plan_speedup(plan, plan->cores)).text) != 0)
		plan_lines_add(
			lines, style, PLAN_LINE_TEXT, 0,
			plan->reassociates
				? "Without -reassociate, which keeps every bit of floating-point sums: %s"
				: "With -reassociate, which may change the last digits of sums: %s",
			other.text);
	if (plan->has_threads)
		plan_lines_add(
			lines, style, PLAN_LINE_WARNING, 0,
			"The program has threads of its own. The figures take all their work as done on one "
			"core, so more threads may gain less.");
	if (!plan->machine.calibration)
		plan_lines_add(lines, style, PLAN_LINE_NOTE, 0,
		               "* A model's figures, for a typical machine: the trace holds no calibration.");
	else if (extrapolates)
		plan_lines_add(lines, style, PLAN_LINE_NOTE, 0,
		               "* A model's figures: only %s measured, and more would share this memory.",
		               figure_counted(plan->machine.cores, "core was", "cores were").text);
	if (plan->machine.calibration == CALIBRATION_BUSY && plan->steps.count)
		plan_lines_add(lines, style, PLAN_LINE_NOTE, 0,
		               "The machine was busy while it was calibrated, so typical figures stand in.");
}

void plan_add_lines(const struct plan *plan, const struct plan_style *style, plan_lines *lines)
{
	if (plan->steps.count)
		plan_lines_add(lines, style, PLAN_LINE_HEADING, 0,
		               "Plan for %s: expect %s on a run of about %s",
		               figure_cores(plan, plan->cores).text,
		               figure_speedup(plan_speedup(plan, plan->cores)).text,
		               figure_estimate(plan->seconds).text);
	else
		plan_lines_add(lines, style, PLAN_LINE_HEADING, 0,
		               "Plan for %s: no loop pays for %s threads on a run of about %s",
		               figure_cores(plan, plan->cores).text, plan->has_threads ? "more" : "its",
		               figure_estimate(plan->seconds).text);
	vec_each(step, &plan->steps)
		add_step(plan, step, style, lines);
	if (plan->steps.count && !plan->cores_are_given)
		add_table(plan, style, lines);
	vec_each(nest, &plan->nests)
		if (!(*nest)->farm.is_planned)
			add_larger_nest(plan, *nest, style, lines);
	if (plan->growing_loops)
		plan_lines_add(lines, style, PLAN_LINE_TEXT, 0,
		               "A larger input would pay for %s, with %.0f%% of the time; `phtrace patch` "
		               "includes %s.",
		               figure_counted(plan->growing_loops, plan->steps.count ? "more loop" : "loop",
		                              plan->steps.count ? "more loops" : "loops")
		                       .text,
		               ph_max(1, 100 * plan->growing_share),
		               plan->growing_loops == 1 ? "it" : "them");
	if (plan->larger_speedup > NOTABLY_MORE * plan_speedup(plan, plan->cores))
		plan_lines_add(lines, style, PLAN_LINE_TEXT, 0,
		               "On a large input, expect about %s from the patch.",
		               figure_speedup(plan->larger_speedup).text);
	unsigned shown = 0, most_cores = plan->steps.count && !plan->cores_are_given
	                                         ? plan->core_counts[plan->core_count_count - 1]
	                                         : plan->cores;
	vec_each(pipeline, &plan->pipelines)
		if (style->all || (pipeline_pays(plan, pipeline) && shown++ < MOST_PIPELINES)) {
			pipeline_add_lines(plan, pipeline, style, lines);
			most_cores = ph_max(most_cores, pipeline->cores);
		}
	recursions_add_lines(plan, style, lines);
	add_notes(plan, plan_extrapolates(plan, most_cores), style, lines);
}
