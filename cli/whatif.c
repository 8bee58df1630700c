// `phtrace whatif`: tries loop transformations on a saved trace, and writes them as a diff.
#include "report/whatif.h"
#include "analysis/whatif/priced.h"
#include "cli/commands.h"
#include "cli/patch.h"
#include "cli/saved_run.h"
#include "core/huge_pages.h"
#include "core/sizes.h"
#include "source/nest_steps.h"

enum { DEFAULT_PROCESSORS = 4 };

#define LARGEST_SIZE (UINT64_C(1) << 40)

struct whatif_options {
	struct patch_options patch; // first, for -check
	const char *steps;
	bool wants_diff;
	nest_sizes sizes;
};

struct inquiry {
	const struct options *options;
	char *steps;
	struct saved_run run;
	struct whatif *whatif;
	struct nest_change change;
	struct trace_patch patch;
};

static bool wants_edit(const struct whatif_options *own)
{
	return own->wants_diff || own->patch.build || own->patch.diff_path;
}

/** Those that are no part of the program to check. */
static int own_operands(const struct options *options)
{
	const struct whatif_options *own = options->own;
	return own->patch.build ? options->operands_before_dashes : options->operand_count;
}

static char *join_steps(const struct options *options)
{
	const struct whatif_options *own = options->own;
	char *text = ph_strdup(own->steps ?: "");
	for (int at = 1; at < own_operands(options); at++) {
		char *longer = ph_format("%s%s%s", text, *text ? " " : "", options->operands[at]);
		free(text);
		text = longer;
	}
	return text;
}

static void inquiry_close(struct inquiry *inquiry)
{
	trace_patch_free(&inquiry->patch);
	whatif_destroy(inquiry->whatif);
	saved_run_close(&inquiry->run);
	*inquiry = (struct inquiry){ inquiry->options, .steps = inquiry->steps };
}

static struct ph_error *check_sizes(const nest_sizes *given, const struct text_answer *text)
{
	vec_each(size, given) {
		bool is_used = !text->seconds_before;
		vec_each(used, &text->sizes)
			is_used |= strcmp(used->name, size->name) == 0;
		if (is_used)
			continue;
		char *sizes = nest_sizes_text(&text->sizes);
		struct ph_error *err =
			ph_error_hint(ph_error_new("no loop of the nest ends at %s", size->name),
		                      "its sizes are: %s", *sizes ? sizes : "none");
		free(sizes);
		return err;
	}
	return NULL;
}

static struct ph_error *ask(struct inquiry *inquiry, unsigned parts)
{
	const struct options *options = inquiry->options;
	const struct whatif_options *own = options->own;
	struct saved_run *run = &inquiry->run;
	struct priced_request request = { .reader = &run->nests,
		                          .flags = options->compiler_flags,
		                          .steps = inquiry->steps,
		                          .processors = options->cores ?: DEFAULT_PROCESSORS,
		                          .sizes = own->sizes,
		                          .wants_edit = wants_edit(own),
		                          .needs_candidates = !wants_edit(own) ||
		                                              (options->json_path && !own->patch.build) };
	struct ph_error *err = saved_run_read(options, parts | SAVED_SAMPLES | SAVED_NESTS, run)
	                               ?: saved_run_find_loop(run, own->patch.loop, &request.index);
	request.samples = run->samples;
	request.findings = run->findings;
	return err ?: whatif_priced(&request, &inquiry->whatif) ?: check_sizes(&own->sizes, &inquiry->whatif->text);
}

// Most answers need none of the run's accesses, which take long to read.
static struct ph_error *inquire(struct inquiry *inquiry)
{
	struct ph_error *err = ask(inquiry, 0);
	if (err || !inquiry->whatif->text.needs_objects)
		return err;
	inquiry_close(inquiry);
	return ask(inquiry, SAVED_OBJECTS);
}

static struct ph_error *why_refused(const struct inquiry *inquiry)
{
	const struct whatif *whatif = inquiry->whatif;
	if (!inquiry->run.findings->ended)
		return ph_error_hint(ph_error_new("the trace is cut short or damaged"),
		                     "trace the program again");
	if (!whatif->text.why_no_edit)
		return NULL;
	return ph_error_new("%s: %s",
	                    whatif->ruling.legality == LEGALITY_ILLEGAL ? "the steps are illegal"
	                                                                : "the nest was not rewritten",
	                    whatif->text.why_no_edit);
}

static struct ph_error *make_patch(struct inquiry *inquiry)
{
	const struct text_answer *text = &inquiry->whatif->text;
	struct ph_error *err = why_refused(inquiry);
	inquiry->change =
		(struct nest_change){ .edit = text->edit,
		                      text->digest,
		                      .serial_share = text->seconds_after / (text->seconds_before ?: 1),
		                      .assumptions = text->assumptions };
	inquiry->patch =
		(struct trace_patch){ .findings = inquiry->run.findings,
		                      .choice = { .only = inquiry->whatif->loop, .nest = &inquiry->change } };
	if (err)
		return err;
	whatif_print_edit(inquiry->whatif, stderr);
	return text->edit.lines ? trace_patch_write(&inquiry->patch) : NULL;
}

static struct ph_error *write_json(const void *whatif, FILE *out)
{
	return whatif_json(whatif, out);
}

static struct ph_error *answer(struct inquiry *inquiry, struct outputs *outputs)
{
	struct text_style style = text_style_for(inquiry->options, stdout);
	bool is_edit = wants_edit(inquiry->options->own);
	struct output *json, *diff;
	struct ph_error *err = outputs_add_json(outputs, &json) ?: outputs_add_diff(outputs, &diff);
	if (!err && is_edit && output_is_stdout(json) && !diff->path)
		return ph_error_hint(ph_error_new("the diff and the JSON cannot both go to standard output"),
		                     "give one of them a file, with -o or -json");
	err = err ?: inquire(inquiry) ?: output_write(json, write_json, inquiry->whatif);
	if (err || !is_edit)
		return err ?: output_is_stdout(json) ? NULL : whatif_text(inquiry->whatif, &style, stdout);
	if (!(err = make_patch(inquiry) ?: output_diff(diff, inquiry->patch.diff ?: "")))
		patch_print_usage(&inquiry->patch.summary, stderr);
	return err;
}

static struct ph_error *check(struct inquiry *inquiry, struct trace_outcome *outcome)
{
	struct ph_error *err = patch_check_program(inquiry->options) ?: inquire(inquiry) ?: make_patch(inquiry);
	if (!err && !inquiry->patch.diff)
		return ph_error_new("the diff is empty, so there is nothing to check");
	return err ?: patch_check(inquiry->options, &inquiry->patch, outcome);
}

static struct ph_error *run_whatif(const struct options *options, struct trace_outcome *outcome)
{
	const struct whatif_options *own = options->own;
	if (!own_operands(options))
		return ph_error_hint(ph_error_new("whatif needs a trace file"),
		                     "save one with: phtrace -loops -o FILE -- PROG");
	if (own->patch.tolerance.relative && !own->patch.build)
		return ph_error_new("-tolerance applies to whatif only with -check");
	ph_prefer_huge_pages();
	struct inquiry inquiry = { options, .steps = join_steps(options) };
	struct outputs outputs = { .options = options };
	struct ph_error *err = whatif_check_syntax(inquiry.steps);
	if (!err && wants_edit(own) && !*inquiry.steps)
		err = ph_error_hint(ph_error_new("a diff needs a step"), "search finds the fastest order");
	err = err ?: own->patch.build ? check(&inquiry, outcome) : answer(&inquiry, &outputs);
	outputs_close(&outputs);
	inquiry_close(&inquiry);
	free(inquiry.steps);
	return error_made_printable(err);
}

static struct ph_error *set_size(struct options *options, char *value)
{
	struct whatif_options *own = options->own;
	const char *equals = strrchr(value, '=');
	uint64_t size;
	if (!equals || equals == value || !sizes_parse(equals + 1, LARGEST_SIZE, &size, 1))
		return ph_error_new("-size takes a name and a number, such as n=2000, not \"%s\"", value);
	vec_push(&own->sizes, (struct nest_size){ ph_format("%.*s", (int)(equals - value), value),
	                                          (double)size, SIZE_GIVEN });
	return NULL;
}

static void free_sizes(void *subject)
{
	struct whatif_options *own = subject;
	vec_each(size, &own->sizes)
		free((char *)size->name);
	vec_free(&own->sizes);
}

static const struct option_row rows[] = {
	{ "loop", "SRC:LINE", "the outermost loop of the nest to transform",
	  .field = offsetof(struct whatif_options, patch.loop) },
	{ "do", "STEPS", "steps such as interchange, tile 32 or search",
	  .field = offsetof(struct whatif_options, steps), .choice = step_verb },
	{ "size", "NAME=N", "predict the times for this value of a bound", .set = set_size },
	{ "patch", NULL, "print the steps as a diff", .field = offsetof(struct whatif_options, wants_diff) },
	{ "o", "FILE", "save that diff; with -check, only if it passes",
	  .field = offsetof(struct whatif_options, patch.diff_path) },
	{ "check", "BUILD", "build a patched copy with this, and compare the two",
	  .field = offsetof(struct whatif_options, patch.build) },
	{ "tolerance", "[X]", "let -check pass last digits, or a relative difference of X",
	  .set = patch_set_tolerance, .may_lack_number = true },
	{ 0 },
};

const struct command command_whatif = {
	.name = "whatif",
	.usage = "whatif FILE -loop SRC:LINE STEP...\ttry loop transformations",
	.example = "whatif run.pht -loop prog.c:14 search -patch | patch -p1",
	.manual = "phtrace-whatif",
	.rewordings = { { "cores", "deal the loops out to this many cores (4)" },
	                { "all", "list every loop, and every order of a search" } },
	.shared = "json cores all reassociate cflags source-dir force",
	.rows = rows,
	.own_size = sizeof(struct whatif_options),
	.free_own = free_sizes,
	.run = run_whatif,
};
