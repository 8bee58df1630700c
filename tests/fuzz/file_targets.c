// Traces, plans and graphs, through the commands that users give them to. So what a damaged file claims
// reaches the analyses and the reports too.
#include <libgen.h>

#include "analysis/analysis.h"
#include "analysis/verdicts/findings.h"
#include "cli/options.h"
#include "events/file/trace_file.h"
#include "events/playback.h"
#include "tests/fuzz/target.h"

enum { MOST_WORDS = 16, MOST_LOOPS_TRIED = 3 };

/** `words` are split at spaces. */
static bool run_command(const char *name, const char *path, const char *words)
{
	char *copy = ph_strdup(words), *rest = copy;
	char *argv[MOST_WORDS] = { "phtrace", (char *)name, (char *)path };
	int argc = 3;
	while (rest)
		argv[argc++] = strsep(&rest, " ");
	struct options options;
	if (!succeeded(options_parse(argc, argv, &options)))
		abort();
	bool is_accepted = succeeded(options.command->run(&options, &(struct trace_outcome){ 0 }));
	options_free(&options);
	free(copy);
	return is_accepted;
}

static bool run_trace(const uint8_t *bytes, size_t size)
{
	char *path = scratch_file("run.pht", bytes, size);
	bool is_accepted = run_command("report", path, "-all -devices 2");
	run_command("report", path, "-json -");
	free(path);
	return is_accepted;
}

static bool run_export(const uint8_t *bytes, size_t size)
{
	static const char *const others[] = { "-format svg", "-format chrome", "-format naraview",
		                              "-format sarif", "-format csv" };
	char *path = scratch_file("run.pht", bytes, size);
	bool is_accepted = run_command("export", path, "-format html");
	run_command("export", path, others[size % ARRAY_LENGTH(others)]);
	free(path);
	return is_accepted;
}

static bool run_whatif(const uint8_t *bytes, size_t size)
{
	static const char *const steps[] = {
		"search", "interchange reverse", "tile 2x2", "unroll 2 reroll 2", "distribute",
		"fuse",   "skew 2 interchange"
	};
	char *path = scratch_file("run.pht", bytes, size);
	struct analysis *analysis = analysis_create();
	const struct loop_findings *loops = succeeded(trace_read(path, analysis_sink(analysis)))
	                                            ? analysis_finish(analysis)->loops
	                                            : NULL;
	bool is_accepted = false;
	for (size_t at = 0; loops && at < ph_min(loops->loops.count, MOST_LOOPS_TRIED); at++) {
		char *words = ph_format("-loop %u %s", loops->loops.items[at].about.place.line,
		                        steps[(size + at) % ARRAY_LENGTH(steps)]);
		is_accepted |= run_command("whatif", path, words);
		free(words);
	}
	run_command("patch", path, "-all");
	analysis_destroy(analysis);
	free(path);
	return is_accepted;
}

static bool balance(const char *path, size_t choice, const char *more)
{
	static const char *const outputs[] = { "-all", "-json -", "-html -", "-chrome -" };
	char *words = ph_format("%s%s", outputs[choice % ARRAY_LENGTH(outputs)], more);
	bool is_accepted = run_command("balance", path, words);
	free(words);
	return is_accepted;
}

static bool run_plan(const uint8_t *bytes, size_t size)
{
	char *path = scratch_file("plan", bytes, size);
	struct play_plan plan;
	bool is_accepted = succeeded(play_plan_read(path, &plan));
	play_plan_free(&plan);
	balance(path, size, size % 3 ? " -nodes 3" : " -cores 2");
	free(path);
	return is_accepted;
}

static bool run_graph(const uint8_t *bytes, size_t size)
{
	char *path = scratch_file("graph.json", bytes, size);
	bool is_accepted = balance(path, size, size % 3 ? " -nodes 3" : "");
	free(path);
	return is_accepted;
}

/** A form feed parts the files of two ranks. */
static bool run_vt(const uint8_t *bytes, size_t size)
{
	const uint8_t *end = bytes + size, *split = memchr(bytes, '\f', size) ?: end;
	free(scratch_file("data.0.json", bytes, split - bytes));
	split += split < end;
	char *path = scratch_file("data.1.json", split, end - split);
	bool is_accepted = balance(dirname(path), size, " -phase 1 -comm-cost 1e-3");
	free(path);
	return is_accepted;
}

const struct target file_targets[] = {
	{ "trace", run_trace, true },
	{ "export", run_export, true },
	{ "whatif", run_whatif, true },
	{ "plan", run_plan, true },
	{ "graph", run_graph, false },
	{ "vt", run_vt, false },
	{ 0 },
};
