// `phtrace patch -check`: gives patch/check its request, and reports the result.
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/patch.h"
#include "report/check.h"

enum { INPUT_WAIT_MILLISECONDS = 200, LEAST_THREADS = 2 };

#define DEFAULT_TOLERANCE 1e-9

struct check_command {
	const struct options *options;
	struct sandbox sandbox;
	struct check_request request;
	struct check_result result;
	struct trace_patch patch;
	char *diff;
};

static volatile sig_atomic_t stop_signal;

static void note_stop(int number)
{
	stop_signal = number;
}

// The signal ends the step that is running too, and the scratch folder is then removed.
static void catch_stops(void)
{
	static const int numbers[] = { SIGINT, SIGHUP };
	for (size_t at = 0; at < ARRAY_LENGTH(numbers); at++)
		if (signal(numbers[at], note_stop) == SIG_IGN)
			signal(numbers[at], SIG_IGN);
}

struct ph_error *patch_set_tolerance(struct options *options, char *value)
{
	char *end = "";
	double relative = value ? strtod(value, &end) : DEFAULT_TOLERANCE;
	if (*end || !(relative >= 0 && relative < 1))
		return ph_error_new(
			"-tolerance takes a relative difference below 1, such as 1e-6, not \"%s\"", value);
	((struct patch_options *)options->own)->tolerance =
		(struct tolerance){ relative, .last_digit = !value };
	return NULL;
}

// Each run needs the same input. A terminal, or a pipe that nothing comes through, gives none.
static void read_input(byte_buffer *input)
{
	struct stat status;
	if (fstat(STDIN_FILENO, &status) != 0 || !(S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode)) ||
	    poll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN }, 1, INPUT_WAIT_MILLISECONDS) != 1)
		return;
	for (ssize_t got = 1; got > 0; input->count += ph_max(got, 0)) {
		vec_reserve(input, input->count + BUFSIZ);
		got = read(STDIN_FILENO, input->items + input->count, BUFSIZ);
	}
}

static struct ph_error *make_diff(struct check_command *command, char *const *paths, size_t count)
{
	// A trace of our own has just read the source, in the sandbox, where generated headers exist too.
	struct options options = *command->options;
	if (!options.operands_before_dashes)
		options.compiler_flags = NULL;
	size_t size;
	FILE *out = open_memstream(&command->diff, &size);
	if (!out)
		ph_out_of_memory();
	struct ph_error *err = trace_patch_write(&options, paths, count, out, &command->patch);
	fclose(out);
	if (!err && !command->patch.summary.directory)
		return ph_error_hint(ph_error_new("the patch is empty, so there is nothing to check"),
		                     "-all tries the loops that are not expected to pay");
	return err;
}

static struct ph_error *trace_and_make_diff(struct check_command *command)
{
	char *path = ph_format("%s/run.pht", command->sandbox.scratch),
	     *self = realpath("/proc/self/exe", NULL);
	const char *start[] = { self ?: "phtrace", "-loops", "-batch", "-sample", "1", "-o", path };
	VEC(const char *) words = { 0 };
	for (size_t at = 0; at < ARRAY_LENGTH(start); at++)
		vec_push(&words, start[at]);
	if (command->options->compiler_flags) {
		vec_push(&words, "-cflags");
		vec_push(&words, command->options->compiler_flags);
	}
	vec_push(&words, "--");
	for (const char *const *word = command->request.program; *word; word++)
		vec_push(&words, *word);
	vec_push(&words, NULL);
	struct ph_error *err =
		check_trace(&command->sandbox, &command->request, words.items, path, &command->result)
			?: make_diff(command, &path, 1);
	vec_free(&words);
	free(path);
	free(self);
	return err;
}

static struct ph_error *try_patch(struct check_command *command)
{
	const struct options *options = command->options;
	struct ph_error *err =
		sandbox_open(&command->sandbox)
			?: options->operands_before_dashes
			   ? make_diff(command, options->operands, options->operands_before_dashes)
			   : trace_and_make_diff(command);
	if (err)
		return err;
	const struct findings *findings = command->patch.findings;
	command->request.diff = command->diff;
	command->request.project = command->patch.summary.directory;
	command->request.threads = ph_max(findings->loops->plan.cores, LEAST_THREADS);
	command->request.usual_status = findings->end.how == ENDING_EXITED ? (int)findings->end.code : 0;
	return check_patch(&command->sandbox, &command->request, &command->result);
}

static struct ph_error *write_json(const void *report, FILE *out)
{
	return check_json(report, out);
}

static struct ph_error *report_on(const struct check_command *command, struct output *json)
{
	const struct patch_summary *summary = &command->patch.summary;
	struct check_report report = { &command->result, &command->patch.findings->loops->plan,
		                       summary->loops.count, .threads = command->request.threads };
	report.predicted_speedup =
		program_speedup(report.plan, summary->loops.items, report.loops, report.threads);
	struct ph_error *err = output_write(json, write_json, &report);
	return err || output_is_stdout(json) ? err : check_text(&report, stdout);
}

static struct ph_error *check_and_report(const struct options *options, struct output *json)
{
	const struct patch_options *own = options->own;
	struct check_command command = {
		options,
		.request = { own->build,
		             (const char *const *)options->operands + options->operands_before_dashes,
		             .tolerance = own->tolerance, .stop = &stop_signal },
	};
	read_input(&command.request.input);
	catch_stops();
	struct ph_error *err = try_patch(&command);
	sandbox_close(&command.sandbox);
	if (command.result.failed_output.count)
		fwrite(command.result.failed_output.items, 1, command.result.failed_output.count, stderr);
	err = err ?: report_on(&command, json);
	check_result_free(&command.result);
	trace_patch_free(&command.patch);
	vec_free(&command.request.input);
	free(command.diff);
	return err;
}

struct ph_error *patch_check(const struct options *options, struct trace_outcome *outcome)
{
	if (options->operand_count == options->operands_before_dashes)
		return ph_error_hint(ph_error_new("-check needs a program to run"),
		                     "as in: phtrace patch run.pht -check 'cc -O2 -fopenmp a.c' -- ./a.out");
	struct outputs outputs = { .options = options };
	struct output *json;
	struct ph_error *err = outputs_add_json(&outputs, &json) ?: check_and_report(options, json);
	if (stop_signal)
		outcome->error_status = 128 + stop_signal;
	outputs_close(&outputs);
	return err;
}
