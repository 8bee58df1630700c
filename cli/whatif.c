// `phtrace whatif`: tries loop transformations on a saved trace.
#include "report/whatif.h"
#include "cli/commands.h"
#include "cli/saved_run.h"

enum { DEFAULT_PROCESSORS = 4 };

struct whatif_options {
	const char *loop, *steps;
};

static char *join_steps(const struct options *options)
{
	const struct whatif_options *own = options->own;
	char *text = ph_strdup(own->steps ?: "");
	for (int at = 1; at < options->operand_count; at++) {
		char *longer = ph_format("%s %s", text, options->operands[at]);
		free(text);
		text = longer;
	}
	return text;
}

static struct ph_error *write_json(const void *whatif, FILE *out)
{
	return whatif_json(whatif, out);
}

static struct ph_error *answer(const struct options *options, const char *steps, struct output *json)
{
	const struct whatif_options *own = options->own;
	struct text_style style = text_style_for(options, stdout);
	struct saved_run run;
	struct whatif *whatif = NULL;
	uint32_t index = 0;
	struct ph_error *err =
		saved_run_read(options, SAVED_SAMPLES, &run) ?: saved_run_find_loop(&run, own->loop, &index);
	err = err
	              ?: whatif_try(run.samples, run.findings->loops, index, steps,
	                            options->cores ?: DEFAULT_PROCESSORS, &whatif);
	err = err ?: output_write(json, write_json, whatif);
	if (!err && !output_is_stdout(json))
		err = whatif_text(whatif, &style, stdout);
	whatif_destroy(whatif);
	saved_run_close(&run);
	return err;
}

static struct ph_error *run_whatif(const struct options *options, struct trace_outcome *outcome)
{
	(void)outcome;
	if (!options->operand_count)
		return ph_error_hint(ph_error_new("whatif needs a trace file"),
		                     "save one with: phtrace -loops -o FILE -- PROG");
	char *steps = join_steps(options);
	struct outputs outputs = { .options = options };
	struct output *json;
	struct ph_error *err = whatif_check_syntax(steps) ?: outputs_add_json(&outputs, &json) ?: answer(options, steps, json);
	outputs_close(&outputs);
	free(steps);
	return error_made_printable(err);
}

static const struct option_row rows[] = {
	{ "loop", "SRC:LINE", "the outermost loop of the nest to transform",
	  .field = offsetof(struct whatif_options, loop) },
	{ "do", "STEPS", "interchange order reverse tile unroll reroll fuse distribute search",
	  .field = offsetof(struct whatif_options, steps), .choice = whatif_verb },
	{ 0 },
};

const struct command command_whatif = {
	.name = "whatif",
	.usage = "whatif FILE -loop SRC:LINE STEP...\ttry loop transformations",
	.example = "whatif run.pht -loop prog.c:14 interchange, tile 32",
	.manual = "phtrace-whatif",
	.rewordings = { { "cores", "deal the loops out to this many cores (4)" },
	                { "all", "list every loop, and every order of a search" } },
	.shared = "json cores all cflags source-dir force",
	.rows = rows,
	.own_size = sizeof(struct whatif_options),
	.run = run_whatif,
};
