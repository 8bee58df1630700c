// `phtrace patch -check`: builds the program in two copies of its folder, one of them patched, and runs both.
#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "analysis/plans/words.h"
#include "cli/patch.h"
#include "core/clock.h"
#include "patch/check/check.h"
#include "report/json/value.h"

enum {
	LEAST_RUNS = 2,
	MOST_RUNS = 15,
	ENOUGH_SECONDS = 5,
	INPUT_WAIT_MILLISECONDS = 200,
	MOST_SHOWN_BYTES = 4000
};
enum side { ORIGINAL, PATCHED, SIDES };

struct copy {
	char *root, *directory; // the second is where commands run
	double seconds;         // of its fastest run
};

/** What each run of one copy left. */
struct runs {
	int endings[MOST_RUNS]; // wait statuses
	byte_buffer outputs[MOST_RUNS], errors[MOST_RUNS];
	output_files files[MOST_RUNS];
};

struct check {
	const struct options *options;
	const char *build;
	char *root, *directory; // the user's
	char *scratch;
	struct copy copies[SIDES];
	byte_buffer input;
	struct trace_patch patch;
	const struct loop_findings *loops;
	char *diff;
	unsigned runs;
	size_t unsteady_lines, files, unsteady_files;
	bool has_printed, errors_differ;
};

typedef VEC(char *) word_list;

static const char *const side_names[SIDES] = { "original", "patched" };
static volatile sig_atomic_t stop_signal;

static void note_stop(int number)
{
	stop_signal = number;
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

/** With each mention of the user's folder turned into one of the copy. */
static char *moved(const struct check *check, const struct copy *copy, const char *word)
{
	size_t length = strlen(check->root);
	const char *found = strstr(word, check->root);
	if (!found)
		return ph_strdup(word);
	bool is_whole =
		strchr("/ \t\n\"';&|):", found[length]) && (found == word || !strchr("/.", found[-1]));
	char *rest = moved(check, copy, found + length);
	char *text =
		ph_format("%.*s%s%s", (int)(found - word), word, is_whole ? copy->root : check->root, rest);
	free(rest);
	return text;
}

static void add_program(const struct check *check, enum side side, word_list *words)
{
	for (char **word = check->options->operands + check->options->operands_before_dashes; *word; word++)
		vec_push(words, moved(check, &check->copies[side], *word));
}

/** Takes over `words`. */
static struct ph_error *run_words(word_list words, struct subprocess subprocess,
                                  struct subprocess_result *ret)
{
	vec_push(&words, NULL);
	subprocess.command = (const char *const *)words.items;
	struct ph_error *err = subprocess_run(&subprocess, ret);
	vec_each(word, &words)
		free(*word);
	vec_free(&words);
	return stop_signal ? ph_error_first(ph_error_new("the check was interrupted"), err) : err;
}

static word_list words_of(const char *const *words)
{
	word_list list = { 0 };
	for (; *words; words++)
		vec_push(&list, ph_strdup(*words));
	return list;
}

static void show_end(const byte_buffer *output)
{
	size_t size = ph_min(output->count, MOST_SHOWN_BYTES);
	fwrite(output->items + output->count - size, 1, size, stderr);
}

/** Shows what it printed only if it fails. */
static struct ph_error *run_step(const char *const *command, struct subprocess subprocess, const char *what,
                                 enum side side)
{
	struct subprocess_result result;
	struct ph_error *err = run_words(words_of(command), subprocess, &result);
	if (!err && result.wait_status) {
		show_end(&result.output);
		show_end(&result.errors);
		err = ph_error_new("%s the %s copy failed", what, side_names[side]);
	}
	subprocess_result_free(&result);
	return err;
}

static struct ph_error *make_copy(struct check *check, enum side side)
{
	struct copy *copy = &check->copies[side];
	copy->root = ph_format("%s/%s", check->scratch, side_names[side]);
	copy->directory = ph_format("%s%s", copy->root, path_in_folder(check->directory, check->root));
	copy->seconds = INFINITY;
	return copy_project(check->root, copy->root, check->scratch);
}

static struct ph_error *build(const struct check *check, enum side side)
{
	char *command = moved(check, &check->copies[side], check->build);
	struct ph_error *err =
		run_step((const char *[]){ "sh", "-c", command, NULL },
	                 (struct subprocess){ .directory = check->copies[side].directory }, "building", side);
	free(command);
	return err && !stop_signal
	               ? ph_error_hint(
				 err, "BUILD runs in a copy of %s, which lacks .git and what CMake generated",
				 check->root)
	               : err;
}

static struct subprocess program_run(const struct check *check, enum side side)
{
	return (struct subprocess){ .directory = check->copies[side].directory,
		                    .input = check->input.items,
		                    .input_size = check->input.count };
}

static struct ph_error *make_diff(struct check *check, char *const *paths, size_t count);

static struct ph_error *trace_copy(struct check *check)
{
	char *path = ph_format("%s/run.pht", check->scratch), *self = realpath("/proc/self/exe", NULL);
	word_list words = words_of(
		(const char *[]){ self ?: "phtrace", "-loops", "-batch", "-sample", "1", "-o", path, NULL });
	if (check->options->compiler_flags) {
		vec_push(&words, ph_strdup("-cflags"));
		vec_push(&words, ph_strdup(check->options->compiler_flags));
	}
	vec_push(&words, ph_strdup("--"));
	add_program(check, ORIGINAL, &words);
	struct subprocess_result result;
	struct ph_error *err = run_words(words, program_run(check, ORIGINAL), &result);
	if (!err && access(path, R_OK) != 0) {
		show_end(&result.errors);
		err = ph_error_hint(ph_error_new("tracing the copy failed"), "BUILD must make PROG, with -g");
	}
	err = err ?: make_diff(check, &path, 1);
	subprocess_result_free(&result);
	free(path);
	free(self);
	return err;
}

static struct ph_error *make_diff(struct check *check, char *const *paths, size_t count)
{
	size_t size;
	FILE *out = open_memstream(&check->diff, &size);
	if (!out)
		ph_out_of_memory();
	struct ph_error *err = trace_patch_write(check->options, paths, count, out, &check->patch);
	check->loops = err ? NULL : check->patch.findings->loops;
	fclose(out);
	if (!err && !check->patch.summary.directory)
		return ph_error_hint(ph_error_new("the patch is empty, so there is nothing to check"),
		                     "-all tries the loops that are not expected to pay");
	return err;
}

// Commands run where the user is, if that is in the project or above it, and else where the compiler ran.
static void choose_root(struct check *check)
{
	const char *project = check->patch.summary.directory;
	if (!path_in_folder(project, check->directory) && !path_in_folder(check->directory, project)) {
		free(check->directory);
		check->directory = ph_strdup(project);
	}
	check->root = ph_strdup(path_in_folder(project, check->directory) ? check->directory : project);
}

static struct ph_error *prepare_from_traces(struct check *check)
{
	const struct options *options = check->options;
	struct ph_error *err = make_diff(check, options->operands, options->operands_before_dashes);
	if (err)
		return err;
	choose_root(check);
	return make_copy(check, ORIGINAL) ?: build(check, ORIGINAL);
}

static struct ph_error *prepare_by_tracing(struct check *check)
{
	check->root = ph_strdup(check->directory);
	return make_copy(check, ORIGINAL) ?: build(check, ORIGINAL) ?: trace_copy(check);
}

static struct ph_error *apply(const struct check *check)
{
	const char *traced =
		check->options->operands_before_dashes ? check->root : check->copies[ORIGINAL].root;
	const char *inside = path_in_folder(check->patch.summary.directory, traced);
	if (!inside)
		return ph_error_hint(ph_error_new("the patch changes files outside %s", check->root),
		                     "run the check in a folder that holds all the sources");
	char *directory = ph_format("%s%s", check->copies[PATCHED].root, inside);
	struct ph_error *err = run_step((const char *[]){ "patch", "-p1", "--batch", NULL },
	                                (struct subprocess){ .directory = directory,
	                                                     .input = check->diff,
	                                                     .input_size = strlen(check->diff) },
	                                "patching", PATCHED);
	free(directory);
	return err;
}

static bool file_lacks_openmp(const char *path)
{
	char *text = NULL;
	size_t capacity = 0;
	FILE *in = fopen(path, "re");
	bool lacks = in && getdelim(&text, &capacity, 0, in) > 0 &&
	             strncmp(text, "\177ELF", strlen("\177ELF")) == 0;
	while (lacks && getdelim(&text, &capacity, 0, in) > 0)
		lacks = !strstr(text, "GOMP_parallel") && !strstr(text, "__kmpc_fork_call");
	free(text);
	if (in)
		fclose(in);
	return lacks;
}

static void warn_of_missing_openmp(const struct check *check)
{
	const struct copy *copy = &check->copies[PATCHED];
	const char *name = check->options->operands[check->options->operands_before_dashes];
	char *program = moved(check, copy, name),
	     *path = ph_format("%s/%s", *program == '/' ? "" : copy->directory, program);
	if (file_lacks_openmp(path))
		fprintf(stderr, "phtrace: %s does not use OpenMP; BUILD must make it, with -fopenmp\n", name);
	free(program);
	free(path);
}

static struct ph_error *run_copy(struct check *check, enum side side, struct timespec since,
                                 struct runs *runs)
{
	struct copy *copy = &check->copies[side];
	struct subprocess_result result;
	word_list words = { 0 };
	add_program(check, side, &words);
	double began = monotonic_seconds();
	struct ph_error *err = run_words(words, program_run(check, side), &result);
	copy->seconds = fmin(copy->seconds, monotonic_seconds() - began);
	runs->endings[check->runs] = result.wait_status;
	runs->outputs[check->runs] = result.output;
	runs->errors[check->runs] = result.errors;
	return err ?: list_output_files(copy->root, since, &runs->files[check->runs]);
}

static struct figure figure_ending(int status)
{
	struct figure figure;
	snprintf(figure.text, sizeof(figure.text), WIFSIGNALED(status) ? "signal %d" : "exit status %d",
	         WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
	return figure;
}

static struct ph_error *compare_run(struct check *check, const struct runs *original,
                                    const struct runs *patched, unsigned run)
{
	if (patched->endings[run] != original->endings[0]) {
		show_end(&patched->errors[run]);
		return ph_error_new("the patched program ends with %s instead of %s",
		                    figure_ending(patched->endings[run]).text,
		                    figure_ending(original->endings[0]).text);
	}
	// Standard error is where timings and progress go, so a difference there is only mentioned.
	size_t unsteady;
	struct ph_error *difference =
		compare_outputs(original->errors, check->runs, &patched->errors[run], &unsteady);
	check->errors_differ |= difference != NULL;
	ph_error_free(difference);
	check->has_printed = original->outputs->count || original->errors->count;
	check->files = original->files->count;
	return compare_outputs(original->outputs, check->runs, &patched->outputs[run], &check->unsteady_lines)
	               ?: compare_files(original->files, check->runs, &patched->files[run],
	                                &check->unsteady_files);
}

// In turns, so that a busy spell slows both alike.
static struct ph_error *run_in_turns(struct check *check)
{
	struct runs runs[SIDES] = { 0 };
	struct ph_error *err = NULL;
	struct timespec since = file_clock_tick();
	double began = monotonic_seconds();
	for (; !err && check->runs < MOST_RUNS &&
	       (check->runs < LEAST_RUNS || monotonic_seconds() - began < ENOUGH_SECONDS);
	     check->runs++)
		err = run_copy(check, ORIGINAL, since, &runs[ORIGINAL])
		              ?: run_copy(check, PATCHED, since, &runs[PATCHED]);
	for (unsigned run = 0; !err && run < check->runs; run++)
		err = compare_run(check, &runs[ORIGINAL], &runs[PATCHED], run);
	for (struct runs *side = runs; side < runs + SIDES; side++)
		for (unsigned run = 0; run < check->runs; run++) {
			vec_free(&side->outputs[run]);
			vec_free(&side->errors[run]);
			output_files_free(&side->files[run]);
		}
	return err;
}

static double predicted(const struct check *check)
{
	const struct plan *plan = &check->loops->plan;
	return program_speedup(plan, check->patch.summary.loops.items, check->patch.summary.loops.count,
	                       plan->cores);
}

static double measured(const struct check *check)
{
	return check->copies[ORIGINAL].seconds / check->copies[PATCHED].seconds;
}

static struct ph_error *write_json(const void *what, FILE *out)
{
	const struct check *check = what;
	json_t *json = json_object();
	json_put_number(json, "schema", 1);
	json_put_number(json, "threads", check->loops->plan.cores);
	json_put_number(json, "patched_loops", check->patch.summary.loops.count);
	json_put_number(json, "runs", check->runs);
	json_put_number(json, "unsteady_lines", check->unsteady_lines);
	json_put_number(json, "files", check->files);
	json_put_number(json, "unsteady_files", check->unsteady_files);
	json_put(json, "errors_differ", json_boolean(check->errors_differ));
	json_put(json, "original_seconds", json_real(check->copies[ORIGINAL].seconds));
	json_put(json, "patched_seconds", json_real(check->copies[PATCHED].seconds));
	json_put(json, "measured_speedup", json_real(measured(check)));
	json_put(json, "predicted_speedup", json_real(predicted(check)));
	return json_write(json, "the result", out);
}

static void print_comparison(const struct check *check)
{
	printf("%s patched; ", figure_counted(check->patch.summary.loops.count, "loop", "loops").text);
	if (!check->has_printed && !check->files) {
		puts("there is no output to compare, but the exit status is the same.");
		return;
	}
	printf("the output is the same in %u runs", check->runs);
	if (check->unsteady_lines)
		printf(", but for %s that the original changes too",
		       figure_counted(check->unsteady_lines, "line", "lines").text);
	puts(check->errors_differ ? ". Standard error differs." : ".");
	if (check->files > check->unsteady_files)
		printf("That includes %s that it wrote.\n",
		       figure_counted(check->files - check->unsteady_files, "file", "files").text);
	if (check->unsteady_files)
		printf("Not compared: %s that the original changes from run to run.\n",
		       figure_counted(check->unsteady_files, "file", "files").text);
}

static struct ph_error *print_result(const struct check *check)
{
	const struct plan *plan = &check->loops->plan;
	print_comparison(check);
	printf("original  %s\npatched   %s on %s\n",
	       figure_duration((uint64_t)(check->copies[ORIGINAL].seconds * 1e9)).text,
	       figure_duration((uint64_t)(check->copies[PATCHED].seconds * 1e9)).text,
	       figure_counted(plan->cores, "thread", "threads").text);
	printf("speed-up  %s measured, %s predicted", figure_speedup(measured(check)).text,
	       figure_speedup(predicted(check)).text);
	if (plan_extrapolates(plan, plan->cores))
		printf(" by a model for more cores than the %u measured", plan->machine.cores);
	return puts("") >= 0 && fflush(stdout) == 0 ? NULL
	                                            : ph_error_os(errno, "cannot write to standard output");
}

static struct ph_error *make_scratch(struct check *check)
{
	const char *folder = getenv("TMPDIR");
	char *pattern = ph_format("%s/phtrace-check-XXXXXX", folder && *folder ? folder : "/tmp");
	struct ph_error *err = NULL;
	if (!(check->directory = realpath(".", NULL)))
		err = ph_error_os(errno, "cannot find the current folder");
	else if (!mkdtemp(pattern) || !(check->scratch = realpath(pattern, NULL)))
		err = ph_error_hint(ph_error_os(errno, "cannot make %s", pattern),
		                    "set TMPDIR to a folder that can be written");
	free(pattern);
	return err;
}

static struct ph_error *try_patch(struct check *check)
{
	struct ph_error *err =
		make_scratch(check)
			?: (check->options->operands_before_dashes ? prepare_from_traces(check)
	                                                           : prepare_by_tracing(check));
	if ((err = err ?: make_copy(check, PATCHED) ?: apply(check) ?: build(check, PATCHED)))
		return err;
	warn_of_missing_openmp(check);
	char *threads = ph_format("%u", check->loops->plan.cores);
	setenv("OMP_NUM_THREADS", threads, true);
	free(threads);
	return run_in_turns(check);
}

static void check_free(struct check *check)
{
	if (check->scratch)
		remove_tree(check->scratch);
	for (enum side side = ORIGINAL; side < SIDES; side++) {
		free(check->copies[side].root);
		free(check->copies[side].directory);
	}
	free(check->root);
	free(check->directory);
	free(check->scratch);
	free(check->diff);
	vec_free(&check->input);
	trace_patch_free(&check->patch);
}

struct ph_error *patch_check(const struct options *options, const char *build, struct trace_outcome *outcome)
{
	if (options->operand_count == options->operands_before_dashes)
		return ph_error_hint(ph_error_new("-check needs a program to run"),
		                     "as in: phtrace patch run.pht -check 'cc -O2 -fopenmp a.c' -- ./a.out");
	struct check check = { .options = options, .build = build };
	struct json_output json;
	struct ph_error *err = json_output_open(options->json_path, &json);
	for (int at = 0; !err && at < options->operands_before_dashes; at++)
		err = check_distinct("-json", options->json_path, options->operands[at]);
	read_input(&check.input);
	// The terminal's signal ends the step that is running, and the copies are then removed.
	sigaction(SIGINT, &(struct sigaction){ .sa_handler = note_stop }, NULL);
	err = err ?: try_patch(&check) ?: json_output_write(&json, write_json, &check);
	if (!err && !json_output_is_stdout(&json))
		err = print_result(&check);
	if (stop_signal)
		outcome->error_status = 128 + stop_signal;
	json_output_close(&json);
	check_free(&check);
	return err;
}
