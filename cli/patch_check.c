// `phtrace patch -check`: gives patch/check its request, and reports the result.
#include <poll.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/patch.h"
#include "cli/saved_run.h"
#include "report/check.h"

enum { INPUT_WAIT_MILLISECONDS = 200, LEAST_THREADS = 2, STATUS_ONLY_A_PART_PASSES = 125 };

#define DEFAULT_TOLERANCE 1e-9

struct check_command {
	const struct options *options;
	struct sandbox sandbox;
	struct check_request request;
	struct check_result tracing;
	struct trace_patch *patch;
	struct tuning tuning;
	struct output *json, *diff;
};

static volatile sig_atomic_t stop_signal;

static void note_stop(int number)
{
	stop_signal = number;
}

// The signal ends the step that is running too, and the scratch folder is then removed.
static void catch_stops(void)
{
	static const int numbers[] = { SIGINT, SIGHUP, SIGTERM };
	for (size_t at = 0; at < ARRAY_LENGTH(numbers); at++)
		if (signal(numbers[at], note_stop) == SIG_IGN)
			signal(numbers[at], SIG_IGN);
}

static void clear_step(void)
{
	if (terminal_width(stderr))
		fputs("\r\033[K", stderr);
}

static void show_step(const char *trial, const char *step)
{
	unsigned width = terminal_width(stderr);
	char *line = ph_format("phtrace: %s: %s", trial, step);
	clear_step();
	if (width)
		fprintf(stderr, "%.*s", (int)width - 1, line);
	free(line);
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
	clear_step();
	struct ph_error *err = trace_patch_make(&options, paths, count, command->patch);
	if (!err && !command->patch->summary.directory)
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
		check_trace(&command->sandbox, &command->request, words.items, path, &command->tracing)
			?: make_diff(command, &path, 1);
	vec_free(&words);
	free(path);
	free(self);
	return err;
}

static struct ph_error *try_patch(struct check_command *command)
{
	const struct options *options = command->options;
	struct ph_error *err = sandbox_open(&command->sandbox);
	if (!err && !command->patch->diff)
		err = options->operands_before_dashes
		              ? make_diff(command, options->operands, options->operands_before_dashes)
		              : trace_and_make_diff(command);
	if (err)
		return err;
	const struct findings *findings = command->patch->findings;
	command->request.diff = command->patch->diff;
	command->request.project = command->patch->summary.directory;
	command->request.threads = command->patch->summary.has_directives
	                                   ? ph_max(findings->loops->plan.cores, LEAST_THREADS)
	                                   : 1;
	command->request.usual_status = findings->end.how == ENDING_EXITED ? (int)findings->end.code : 0;
	return tune_patch(
		&command->sandbox, &command->request,
		&(struct whole_patch){ findings->loops, command->patch->choice, &command->patch->summary },
		&command->tuning);
}

static struct ph_error *write_json(const void *report, FILE *out)
{
	return check_json(report, out);
}

static void print_failed_output(const struct check_result *result)
{
	if (result && result->failed_output.count)
		fwrite(result->failed_output.items, 1, result->failed_output.count, stderr);
}

// The diff follows the text, which patch(1) skips.
static struct ph_error *report_on(const struct check_command *command, struct ph_error *err)
{
	const struct tuning *tuning = &command->tuning;
	print_failed_output(&command->tracing);
	print_failed_output(tuning->failed);
	if (!tuning->trials.count)
		return err;
	struct check_report report = { tuning, &command->patch->findings->loops->plan,
		                       command->request.threads };
	bool is_taken = output_is_stdout(command->json) || output_is_stdout(command->diff);
	err = err ?: output_write(command->json, write_json, &report);
	if (!is_taken || output_is_stdout(command->diff) || tuning->dropped.count)
		err = ph_error_first(err, check_text(&report, is_taken ? stderr : stdout));
	if (err || !(command->diff->path || (tuning->dropped.count && !is_taken)))
		return err;
	err = output_diff(command->diff, tuning->kept ? tuning->kept->diff.text : "");
	if (!err && tuning->kept)
		patch_print_usage(&tuning->kept->summary, stderr);
	return err;
}

static struct ph_error *check_and_report(struct check_command *command, struct trace_outcome *outcome)
{
	read_input(&command->request.input);
	catch_stops();
	struct ph_error *err = try_patch(command);
	clear_step();
	sandbox_close(&command->sandbox);
	err = report_on(command, err);
	if (stop_signal)
		outcome->error_status = 128 + stop_signal;
	outcome->ended = tuning_found_failure(&command->tuning);
	outcome->wait_status = W_EXITCODE(STATUS_ONLY_A_PART_PASSES, 0);
	tuning_free(&command->tuning);
	check_result_free(&command->tracing);
	vec_free(&command->request.input);
	return error_made_printable(err);
}

struct ph_error *patch_check_program(const struct options *options)
{
	if (options->operand_count == options->operands_before_dashes)
		return ph_error_hint(ph_error_new("-check needs a program to run"),
		                     "as in: phtrace patch run.pht -check 'cc -O2 -fopenmp a.c' -- ./a.out");
	return NULL;
}

struct ph_error *patch_check(const struct options *options, struct trace_patch *patch,
                             struct trace_outcome *outcome)
{
	const struct patch_options *own = options->own;
	struct check_command command = {
		options,
		.patch = patch,
		.request = { own->build,
		             (const char *const *)options->operands + options->operands_before_dashes,
		             .tolerance = own->tolerance, .stop = &stop_signal, .show_step = show_step },
	};
	struct outputs outputs = { .options = options };
	struct ph_error *err =
		outputs_add_json(&outputs, &command.json) ?: outputs_add_diff(&outputs, &command.diff);
	err = err ?: check_and_report(&command, outcome);
	outputs_close(&outputs);
	return err;
}
