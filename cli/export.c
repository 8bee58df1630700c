// `phtrace export`: the findings of a saved trace, in another program's format.
#include "analysis/balance/input.h"
#include "cli/commands.h"
#include "cli/saved_run.h"
#include "report/exports.h"

enum { DEFAULT_NODES = 4 };

static struct ph_error *export_sarif(const struct exhibit *exhibit, FILE *out)
{
	return report_sarif(exhibit->findings, out);
}

static struct ph_error *export_csv(const struct exhibit *exhibit, FILE *out)
{
	return report_csv(exhibit->findings, out);
}

static const struct format {
	const char *name;
	enum file_kind kind;
	struct ph_error *(*write)(const struct exhibit *exhibit, FILE *out);
	unsigned parts; // enum saved_part
	bool takes_object, takes_loop, shows_balance;
} formats[] = {
	{ "html", FILE_HTML, export_html, SAVED_OBJECTS | SAVED_SAMPLES | SAVED_HISTORY, true, true, true },
	{ "svg", FILE_SVG, export_svg, SAVED_OBJECTS | SAVED_HISTORY, .takes_object = true },
	{ "naraview", FILE_NARAVIEW, export_naraview, SAVED_SAMPLES, .takes_loop = true },
	{ "chrome", FILE_CHROME, export_chrome, SAVED_OBJECTS | SAVED_HISTORY, .shows_balance = true },
	{ "sarif", FILE_SARIF, export_sarif, .parts = SAVED_OBJECTS },
	{ "csv", FILE_CSV, export_csv, .parts = SAVED_OBJECTS },
};

struct export_options {
	const char *format, *path, *object, *loop, *nodes;
};

struct document {
	const struct format *format;
	struct exhibit exhibit;
};

static const struct format *find_format(const char *name)
{
	for (size_t at = 0; name && at < ARRAY_LENGTH(formats); at++)
		if (strcmp(name, formats[at].name) == 0)
			return &formats[at];
	return NULL;
}

static const char *format_choice(size_t at)
{
	return at < ARRAY_LENGTH(formats) ? formats[at].name : NULL;
}

static struct ph_error *format_error(const char *name)
{
	char *names = ph_strdup(formats[0].name);
	for (size_t at = 1; at < ARRAY_LENGTH(formats); at++) {
		char *longer = ph_format("%s, %s", names, formats[at].name);
		free(names);
		names = longer;
	}
	struct ph_error *err = name ? ph_error_new("there is no format named \"%s\"", name)
	                            : ph_error_new("export needs -format");
	ph_error_hint(err, "the formats are: %s", names);
	free(names);
	return err;
}

static struct ph_error *write_document(const void *what, FILE *out)
{
	const struct document *document = what;
	return document->format->write(&document->exhibit, out);
}

static void notify(const char *text)
{
	fprintf(stderr, "phtrace: %s\n", text);
}

static struct ph_error *read_fragments(const struct saved_run *run, const char *asked, struct graph *graph)
{
	struct ph_error *err = graph_read(run->path, NO_PHASE, graph);
	unsigned nodes = graph->nodes > 1 ? graph->nodes : DEFAULT_NODES;
	if (!err && asked)
		err = parse_count("-nodes", asked, MOST_NODES, &nodes);
	return err ?: graph_set_nodes(graph, nodes, nodes == graph->nodes ? 0 : 1);
}

static struct ph_error *write_with_balance(const struct saved_run *run, const char *nodes,
                                           struct document *document, struct output *output)
{
	struct graph graph;
	struct ph_error *err = read_fragments(run, nodes, &graph);
	if (!err) {
		struct balance_settings settings = balance_defaults();
		struct balance balance = balance_graph(&graph, &settings);
		document->exhibit.balance = &balance;
		err = output_write(output, write_document, document);
		document->exhibit.balance = NULL;
		balance_free(&balance);
	} else if (!nodes) {
		fprintf(stderr, "phtrace: the fragments were left out: %s\n",
		        error_made_printable(err)->message);
		ph_error_free(err);
		err = output_write(output, write_document, document);
	}
	graph_free(&graph);
	return err;
}

static struct ph_error *convert(const struct options *options, const struct format *format,
                                struct output *output)
{
	const struct export_options *own = options->own;
	struct saved_run run;
	struct ph_error *err = saved_run_read(options, format->parts | (own->loop ? 0 : SAVED_BRIEFLY), &run);
	struct document document = { format,
		                     { run.findings, run.samples, run.timeline, .loop = NO_LOOP, notify } };
	if (!err && own->object)
		err = saved_run_find_object(&run, own->object, &document.exhibit.object);
	if (!err && own->loop)
		err = saved_run_find_loop(&run, own->loop, &document.exhibit.loop);
	if (!err && format->shows_balance && (run.has_fragments || own->nodes))
		err = write_with_balance(&run, own->nodes, &document, output);
	else if (!err)
		err = output_write(output, write_document, &document);
	saved_run_close(&run);
	return error_made_printable(err);
}

static struct ph_error *check_options(const struct export_options *own, const struct format *format)
{
	const char *idle = own->object && !format->takes_object   ? "-var"
	                   : own->loop && !format->takes_loop     ? "-loop"
	                   : own->nodes && !format->shows_balance ? "-nodes"
	                                                          : NULL;
	return idle ? ph_error_new("%s does not apply to the format %s", idle, format->name) : NULL;
}

static struct ph_error *run_export(const struct options *options, struct trace_outcome *outcome)
{
	(void)outcome;
	const struct export_options *own = options->own;
	if (options->operand_count != 1)
		return ph_error_hint(ph_error_new("export takes one trace file"),
		                     "save one with: phtrace -o FILE -- PROG");
	const struct format *format = find_format(own->format);
	if (!format)
		return format_error(own->format);
	struct outputs outputs = { .options = options };
	struct output *output;
	struct ph_error *err = check_options(own, format);
	err = err ?: outputs_add(&outputs, "-o", own->path ?: "-", format->kind, &output) ?: convert(options, format, output);
	outputs_close(&outputs);
	return err;
}

static const struct option_row rows[] = {
	{ "format", "FORMAT", "html, svg, naraview, chrome, sarif or csv",
	  .field = offsetof(struct export_options, format), .choice = format_choice },
	{ "o", "FILE", "write here, not to standard output", .field = offsetof(struct export_options, path) },
	{ "var", "NAME", "the object to plot; by default the busiest",
	  .field = offsetof(struct export_options, object) },
	{ "loop", "SRC:LINE", "the loop to log, or to show first",
	  .field = offsetof(struct export_options, loop) },
	{ "nodes", "N", "balance the fragments over this many nodes",
	  .field = offsetof(struct export_options, nodes) },
	{ 0 },
};

const struct command command_export = {
	.name = "export",
	.usage = "export FILE -format FORMAT\tconvert a saved trace",
	.example = "export run.pht -format html -o run.html",
	.manual = "phtrace-export",
	.shared = "threshold cores reassociate devices cflags source-dir force",
	.rows = rows,
	.own_size = sizeof(struct export_options),
	.run = run_export,
};
