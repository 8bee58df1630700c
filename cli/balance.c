// `phtrace balance`: spreads fragments over nodes, and reports the run before and after.
#include "report/balance.h"

#include <errno.h>
#include <signal.h>

#include "analysis/balance/input.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "core/utf8.h"
#include "events/file/trace_file.h"

enum { MOST_ROUNDS = 1000 };

/** As typed; NULL if not given. */
struct balance_options {
	const char *nodes, *algorithm, *quantum, *threshold, *rounds, *bandwidth, *latency, *comm_cost,
		*phase, *start;
	const char *plan_path, *html_path, *chrome_path;
};

/** Leaves `*ret` alone if there is no value. */
static struct ph_error *parse_real(const char *option, const char *value, const char *example, double least,
                                   double most, double *ret)
{
	if (!value)
		return NULL;
	char *end;
	double number = strtod(value, &end);
	if (end == value || end[strspn(end, " \t\r\n")] || !(number >= least && number <= most))
		return ph_error_hint(ph_error_new("%s needs %s, not \"%s\"", option, example, value),
		                     "give a plain number from %g to %g", least, most);
	*ret = number ?: 0; // not -0
	return NULL;
}

static struct ph_error *parse_phase(const char *value, int64_t *ret)
{
	*ret = NO_PHASE;
	if (!value)
		return NULL;
	char *end;
	errno = 0;
	*ret = strtoll(value, &end, 10);
	if (end == value || end[strspn(end, " \t\r\n")] || errno || *ret < 0)
		return ph_error_new("-phase needs a whole number from 0, not \"%s\"", value);
	return NULL;
}

static const char *algorithm_choice(size_t at)
{
	return at < ALGORITHM_COUNT ? algorithm_name(at) : NULL;
}

static struct ph_error *parse_algorithm(const char *name, enum algorithm *ret)
{
	for (*ret = ALGORITHM_AUTO; *ret < ALGORITHM_COUNT; ++*ret)
		if (!name || strcmp(name, algorithm_name(*ret)) == 0)
			return NULL;
	return ph_error_hint(ph_error_new("there is no algorithm named \"%s\"", name),
	                     "choose auto, quantum, lpt, heft or refine");
}

static struct ph_error *parse_settings(const struct balance_options *own, struct balance_settings *ret)
{
	*ret = balance_defaults();
	struct ph_error *err = parse_algorithm(own->algorithm, &ret->algorithm);
	err = err
	              ?: parse_real("-quantum", own->quantum, "seconds, such as 0.5", LEAST_QUANTUM,
	                            MOST_SECONDS, &ret->quantum);
	err = err
	              ?: parse_real("-threshold", own->threshold, "an imbalance, such as 0.1", 0, 1e9,
	                            &ret->threshold);
	if (!err && own->rounds)
		err = parse_count("-iterate", own->rounds, MOST_ROUNDS, &ret->rounds);
	if (!err && (own->quantum || own->threshold || own->rounds) && ret->algorithm > ALGORITHM_QUANTUM)
		return ph_error_new("-quantum, -threshold and -iterate do not apply to -algo %s",
		                    own->algorithm);
	return err;
}

/** The options override what the input says. */
static struct ph_error *set_machine(const struct options *options, struct graph *graph)
{
	const struct balance_options *own = options->own;
	unsigned nodes = graph->nodes;
	struct ph_error *err = own->nodes ? parse_count("-nodes", own->nodes, MOST_NODES, &nodes) : NULL;
	err = err
	              ?: parse_real("-bandwidth", own->bandwidth, "bytes a second, such as 125e6",
	                            LEAST_BANDWIDTH, MOST_BANDWIDTH, &graph->bandwidth);
	err = err
	              ?: parse_real("-latency", own->latency, "seconds, such as 50e-6", 0, MOST_SECONDS,
	                            &graph->latency);
	err = err
	              ?: parse_real("-comm-cost", own->comm_cost, "seconds for each byte, such as 1e-8", 0,
	                            MOST_COMM_COST, &graph->comm_cost);
	if (!err && own->start && !graph->deal_seconds)
		return ph_error_new("-start applies only to a trace that can be played");
	err = err
	              ?: parse_real("-start", own->start, "seconds, such as 2", 0, MOST_SECONDS,
	                            &graph->start_seconds);
	if (!err && (own->bandwidth || own->latency) && graph->messages.count && !graph->needs.count)
		vec_push(&graph->warnings, ph_strdup("-bandwidth and -latency do not apply to messages; "
		                                     "-comm-cost gives them a price"));
	return err ?: graph_set_nodes(graph, nodes, options->cores ?: own->nodes != NULL);
}

static void print_warnings(const struct graph *graph)
{
	vec_each(warning, &graph->warnings) {
		char *text = utf8_printable(*warning, true);
		fprintf(stderr, "phtrace: %s\n", text);
		free(text);
	}
}

struct document {
	const char *option, *path;
	enum file_kind kind;
	struct ph_error *(*write)(const struct balance *balance, FILE *out); // NULL for a trace's plan
	const struct balance *balance;
	struct output *output;
};

static struct ph_error *write_document(const void *what, FILE *out)
{
	const struct document *document = what;
	return document->write(document->balance, out);
}

static struct ph_error *draft_trace_plan(struct output *output, const struct balance *balance)
{
	struct trace_writer *writer = NULL;
	const char *path;
	signal(SIGXFSZ, SIG_IGN);
	struct ph_error *err = output_begin(output, &path) ?: trace_writer_open(path, &writer)
	                               ?: plan_from_trace(balance, trace_writer_sink(writer));
	return output_error(output, ph_error_first(err, trace_writer_close(writer)));
}

static struct ph_error *add_document(struct outputs *outputs, struct document *document)
{
	struct ph_error *err =
		outputs_add(outputs, document->option, document->path, document->kind, &document->output);
	if (!err && !document->write && output_is_stdout(document->output))
		return ph_error_new("the plan of a trace is binary; give %s a file", document->option);
	return err;
}

// They take their places only when all are whole.
static struct ph_error *write_documents(struct document *documents, size_t count,
                                        const struct balance *balance)
{
	struct ph_error *err = NULL;
	for (struct document *each = documents; !err && each < documents + count; each++) {
		each->balance = balance;
		err = each->write || !each->path ? output_draft(each->output, write_document, each)
		                                 : draft_trace_plan(each->output, balance);
	}
	for (size_t at = 0; !err && at < count; at++)
		err = output_commit(documents[at].output);
	return err;
}

static struct ph_error *print_balance(const struct options *options, const struct outputs *outputs,
                                      const struct balance *balance)
{
	bool is_stdout_taken = false;
	for (size_t at = 0; at < outputs->count; at++)
		is_stdout_taken |= output_is_stdout(&outputs->items[at]);
	struct text_style style = text_style_for(options, stdout);
	if (!is_stdout_taken)
		return balance_text(balance, &style, stdout);
	if (!options->json_path)
		print_warnings(balance->graph);
	return NULL;
}

static struct ph_error *balance_and_report(const struct options *options, const struct graph *graph,
                                           const struct balance_settings *settings)
{
	const struct balance_options *own = options->own;
	struct document documents[] = {
		{ "-o", own->plan_path, FILE_PLAN,
		  .write = graph->format == FORMAT_TRACE ? NULL : balance_plan_json },
		{ "-json", options->json_path, FILE_REPORT, .write = balance_json },
		{ "-html", own->html_path, FILE_HTML, .write = balance_html },
		{ "-chrome", own->chrome_path, FILE_CHROME, .write = balance_chrome },
	};
	struct outputs outputs = { .options = options };
	struct ph_error *err = NULL;
	vec_each(path, &graph->files)
		outputs_add_input(&outputs, *path);
	for (size_t at = 0; !err && at < ARRAY_LENGTH(documents); at++)
		err = add_document(&outputs, &documents[at]);
	if (!err) {
		struct balance balance = balance_graph(graph, settings);
		err = write_documents(documents, ARRAY_LENGTH(documents), &balance)
		              ?: print_balance(options, &outputs, &balance);
		balance_free(&balance);
	}
	outputs_close(&outputs);
	return err;
}

/** An error may quote the input's ids, which must not steer the terminal. */
static struct ph_error *made_printable(struct ph_error *err)
{
	if (err) {
		char *message = utf8_printable(err->message, true);
		free(err->message);
		err->message = message;
	}
	return err;
}

static struct ph_error *run_balance(const struct options *options, struct trace_outcome *outcome)
{
	(void)outcome;
	const struct balance_options *own = options->own;
	if (options->operand_count != 1)
		return ph_error_hint(
			ph_error_new("balance takes one file or folder"),
			"give a saved trace, a fragment graph, a WfFormat file or a folder of vt data");
	struct balance_settings settings;
	struct graph graph = graph_empty();
	int64_t phase = NO_PHASE;
	struct ph_error *err = parse_settings(own, &settings) ?: parse_phase(own->phase, &phase);
	err = err ?: graph_read(options->operands[0], phase, &graph) ?: set_machine(options, &graph);
	err = err ?: balance_and_report(options, &graph, &settings);
	graph_free(&graph);
	return made_printable(err);
}

#define FIELD(name) .field = offsetof(struct balance_options, name)

static const struct option_row rows[] = {
	{ "nodes", "N", "spread over this many nodes, not the input's", FIELD(nodes) },
	{ "algo", "NAME", "auto (the default), quantum, lpt, heft or refine", FIELD(algorithm),
	  .choice = algorithm_choice },
	{ "quantum", "SECONDS", "the length of a quantum; by default several are tried", FIELD(quantum) },
	{ "threshold", "X", "correct a quantum whose imbalance is above this (0.02)", FIELD(threshold) },
	{ "iterate", "N", "correct up to this many times (3)", FIELD(rounds) },
	{ "bandwidth", "B/S", "bytes a second between two nodes (the input's, or 1e9)", FIELD(bandwidth) },
	{ "latency", "SECONDS", "of each transfer (the input's, or 0)", FIELD(latency) },
	{ "comm-cost", "S/B", "a node's work for each byte that it exchanges (0)", FIELD(comm_cost) },
	{ "start", "SECONDS", "what it takes to start a playback (0.25)", FIELD(start) },
	{ "phase", "N", "the phase of vt data to balance", FIELD(phase) },
	{ "o", "PLAN", "save the plan", FIELD(plan_path) },
	{ "html", "FILE", "also write the report as a web page", FIELD(html_path) },
	{ "chrome", "FILE", "also write both schedules for Perfetto", FIELD(chrome_path) },
	{ 0 },
};

const struct command command_balance = {
	.name = "balance",
	.usage = "balance FILE [-nodes N]\tbalance fragments over nodes\n"
		 "balance DIR -phase N\tthe same for a folder of vt data",
	.example = "balance run.pht -nodes 4 -o plan",
	.manual = "phtrace-balance",
	.rewordings = { { "all", "show every node, and every correction" },
	                { "cores", "of each node (the input's, or 1 with -nodes)" } },
	.shared = "cores json all force",
	.rows = rows,
	.own_size = sizeof(struct balance_options),
	.run = run_balance,
};
