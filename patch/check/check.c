#include "patch/check/check.h"

#include <ctype.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/clock.h"
#include "events/figures.h"
#include "patch/check/probe.h"

enum { LEAST_RUNS = 2, MOST_RUNS = 15, ENOUGH_SECONDS = 5, LONGEST_EXTENSION = 5 };

/** One of the programs that are compared. */
struct side {
	const char *name;
	struct layer built;
	VEC(struct run_record) runs;
};

struct sides {
	struct side original, patched, existing;
};

static struct figure figure_ending(int status)
{
	struct figure figure;
	snprintf(figure.text, sizeof(figure.text), WIFSIGNALED(status) ? "signal %d" : "exit status %d",
	         WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
	return figure;
}

static struct ph_error *judge_original(const struct check *check, const struct subprocess_result *printed)
{
	int status = printed->wait_status;
	if (WIFEXITED(status) &&
	    (!WEXITSTATUS(status) || WEXITSTATUS(status) == check->request->usual_status))
		return NULL;
	return step_failed(check, printed,
	                   ph_error_hint(ph_error_new("the unpatched program fails, with %s",
	                                              figure_ending(status).text),
	                                 "give it the arguments and input of a run that works"));
}

static bool looks_like_file(const char *word)
{
	const char *dot = strrchr(word, '.');
	return dot && isalpha((unsigned char)dot[1]) && strlen(dot + 1) <= LONGEST_EXTENSION &&
	       *word != '-' && !strpbrk(word, " \t\n=:");
}

static bool is_there_or_written(const struct check *check, const struct side *side, const char *word)
{
	vec_each(path, &side->runs.items->written.paths)
		if (strstr(*path, basename(word)))
			return true;
	return layer_has(check->sandbox, &side->built, word);
}

// A program may say that it has no input and exit with 0, or go on with its defaults.
static struct ph_error *judge_input(const struct check *check, const struct side *original)
{
	for (const char *const *word = check->request->program + 1; *word; word++)
		if (looks_like_file(*word) && !is_there_or_written(check, original, *word))
			return ph_error_hint(
				ph_error_new("the program finds no %s, and does not write it", *word),
				"if that is meant, put the command in: sh -c '...'");
	return NULL;
}

static struct ph_error *judge_ending(const struct check *check, const struct side *side,
                                     const struct subprocess_result *printed, const struct side *original)
{
	int wanted = original->runs.items->printed.wait_status;
	if (printed->wait_status == wanted)
		return NULL;
	return step_failed(check, printed,
	                   ph_error_new("%s ends with %s instead of %s", side->name,
	                                figure_ending(printed->wait_status).text,
	                                figure_ending(wanted).text));
}

static struct ph_error *run_side(const struct check *check, struct side *side, const struct side *original)
{
	struct run_record *run = vec_push(&side->runs, (struct run_record){ 0 });
	return step_run(check, &side->built, run)
	               ?: run == original->runs.items ? judge_original(check, &run->printed)
	                                              : judge_ending(check, side, &run->printed, original);
}

// The original's files are patched and put back, so that make compiles the same ones for both.
static struct ph_error *build_both(const struct check *check, struct sides *sides)
{
	struct layer *original = &sides->original.built, *patched = &sides->patched.built;
	struct ph_error *err = step_open(check, original);
	err = err ?: step_apply(check, original, false) ?: step_apply(check, original, true);
	err = err ?: step_build(check, original, "original") ?: step_open(check, patched);
	return err ?: step_apply(check, patched, false) ?: step_build(check, patched, "patched");
}

static struct ph_error *blame_build(struct ph_error *err)
{
	return err ? ph_error_hint(
			     err,
			     "BUILD does not make the program that you have; give it the same sources and "
			     "options, or build yours again")
	           : NULL;
}

static struct ph_error *run_existing(const struct check *check, struct sides *sides,
                                     const path_list *binaries)
{
	vec_each(path, binaries)
		if (access(*path, F_OK) != 0)
			return NULL;
	check->result->has_seen_existing = true;
	struct ph_error *err = step_open(check, &sides->existing.built)
	                               ?: run_side(check, &sides->existing, &sides->original);
	return err && !err->os_error && !*check->request->stop ? blame_build(err) : err;
}

static struct ph_error *run_first(const struct check *check, struct sides *sides)
{
	struct probe probe = { 0 };
	struct ph_error *err = run_side(check, &sides->original, &sides->original);
	err = err ?: judge_input(check, &sides->original);
	err = err ?: probe_run(check, &sides->patched.built, &sides->original.built, &probe);
	err = err ?: judge_ending(check, &sides->patched, &probe.printed, &sides->original);
	err = err ?: probe_judge(check, &probe) ?: run_existing(check, sides, &probe.binaries);
	probe_free(&probe);
	return err;
}

// In turns, so that a busy spell slows both alike. The original runs first and last, so that a date or a
// counter that changes for the others has changed for it too.
static struct ph_error *run_in_turns(const struct check *check, struct sides *sides)
{
	double began = monotonic_seconds();
	struct ph_error *err = run_first(check, sides);
	for (unsigned *runs = &check->result->runs;
	     !err && *runs < MOST_RUNS &&
	     (*runs < LEAST_RUNS || monotonic_seconds() - began < ENOUGH_SECONDS);
	     ++*runs)
		err = run_side(check, &sides->patched, &sides->original)
		              ?: run_side(check, &sides->original, &sides->original);
	return err;
}

static struct ph_error *compare_sides(const struct check *check, const struct side *original,
                                      const struct side *side, struct tally *tally)
{
	struct comparison comparison = { side->name, check->request->tolerance,
		                         .references = original->runs.count,
		                         .count = original->runs.count + side->runs.count, .tally = tally };
	struct text outputs[2 * MOST_RUNS + 1], errors[2 * MOST_RUNS + 1];
	struct written files[2 * MOST_RUNS + 1];
	for (size_t at = 0; at < comparison.count; at++) {
		const struct run_record *run = at < comparison.references
		                                       ? &original->runs.items[at]
		                                       : &side->runs.items[at - comparison.references];
		outputs[at] = text_of(&run->printed.output);
		errors[at] = text_of(&run->printed.errors);
		files[at] = run->written;
		// A program may print the processor time of all its threads.
		comparison.longest_seconds =
			fmax(comparison.longest_seconds, run->seconds * check->request->threads);
	}
	return compare_texts(&comparison, "", outputs)
	               ?: compare_written(&comparison, files, check->sandbox->directory)
	                          ?: compare_texts(&comparison, " in standard error", errors);
}

static struct ph_error *compare_all(const struct check *check, const struct sides *sides)
{
	struct tally ignored = { 0 }, *tally = &check->result->tally;
	struct ph_error *err =
		sides->existing.runs.count
			? blame_build(compare_sides(check, &sides->original, &sides->existing, &ignored))
			: NULL;
	tally_free(&ignored);
	if ((err = err ?: compare_sides(check, &sides->original, &sides->patched, tally)) ||
	    tally_shows_results(tally))
		return err;
	return ph_error_hint(
		ph_error_new("the program gives no result that is the same from run to run"),
		"make it print or write its results, with a fixed seed if it uses random numbers");
}

static double fastest(const struct side *side)
{
	double seconds = INFINITY;
	vec_each(run, &side->runs)
		seconds = fmin(seconds, run->seconds);
	return seconds;
}

static void side_free(struct side *side)
{
	vec_each(run, &side->runs)
		run_record_free(run);
	vec_free(&side->runs);
	layer_close(&side->built);
}

struct ph_error *check_patch(struct sandbox *sandbox, const struct check_request *request,
                             struct check_result *result)
{
	struct check check = { sandbox, request, result };
	struct sides sides = { { .name = "the unpatched program" },
		               { .name = "the patched program" },
		               { .name = "your existing binary" } };
	char *threads = ph_format("%u", request->threads);
	setenv("OMP_NUM_THREADS", threads, true);
	free(threads);
	struct ph_error *err = build_both(&check, &sides) ?: run_in_turns(&check, &sides) ?: compare_all(&check, &sides);
	result->original_seconds = fastest(&sides.original);
	result->patched_seconds = fastest(&sides.patched);
	side_free(&sides.original);
	side_free(&sides.patched);
	side_free(&sides.existing);
	return err;
}

struct ph_error *check_trace(struct sandbox *sandbox, const struct check_request *request,
                             const char *const *tracer, const char *trace_path, struct check_result *result)
{
	struct check check = { sandbox, request, result };
	struct layer layer;
	struct subprocess_result printed = { 0 };
	struct ph_error *err = step_open(&check, &layer)
	                               ?: step_build(&check, &layer, "original") ?: step_command(&check, &layer, tracer, &printed);
	if (!err && access(trace_path, R_OK) != 0)
		err = step_failed(&check, &printed,
		                  ph_error_hint(ph_error_new("tracing the copy failed"),
		                                "BUILD must make PROG, with -g"));
	err = err ?: judge_original(&check, &printed);
	subprocess_result_free(&printed);
	layer_close(&layer);
	return err;
}

void check_result_free(struct check_result *result)
{
	tally_free(&result->tally);
	vec_free(&result->failed_output);
}
