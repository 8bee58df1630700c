#include "patch/check/check.h"

#include <ctype.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/clock.h"
#include "core/companion.h"
#include "events/figures.h"
#include "patch/check/probe.h"

enum { LEAST_RUNS = 2, MOST_RUNS = 15, MOST_RUNS_OF_PART = 5, ENOUGH_SECONDS = 5, LONGEST_EXTENSION = 5 };
// A patched run may take this many times as long as the original, and these seconds more.
enum { HANG_FACTOR = 20, HANG_SECONDS = 10 };

/** One of the programs that are compared. */
struct side {
	const char *name;
	struct layer *built;
	VEC(struct run_record) runs;
};

struct sides {
	struct side original, patched, existing;
	struct side jumped; // the original with clocks that jump; it has at most one run
	bool is_whole;      // a part of the diff may hold only loops that this input leaves serial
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
	struct ph_error *err = ph_error_hint(
		ph_error_new("the unpatched program fails, with %s", figure_ending(status).text),
		"give it the arguments and input of a run that works");
	return step_failed(check, printed, sandbox_explain(check->sandbox, err));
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
	return layer_has(check->sandbox, side->built, word);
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
	check->result->timed_out = printed->timed_out;
	if (printed->timed_out)
		return ph_error_new("%s does not end within %.0f s", side->name, check->most_patched_seconds);
	return step_failed(check, printed,
	                   ph_error_new("%s ends with %s instead of %s", side->name,
	                                figure_ending(printed->wait_status).text,
	                                figure_ending(wanted).text));
}

static struct ph_error *run_side(const struct check *check, struct sides *sides, struct side *side)
{
	char *step = ph_format("running %s, %zu", side->name, side->runs.count + 1);
	step_show(check, step);
	free(step);
	struct run_record *run = vec_push(&side->runs, (struct run_record){ 0 });
	return step_run(check, side->built, side == &sides->patched ? check->most_patched_seconds : 0, run)
	               ?: run == sides->original.runs.items
	                  ? judge_original(check, &run->printed)
	                  : judge_ending(check, side, &run->printed, &sides->original);
}

static struct ph_error *build_original(const struct check *check, struct layer *layer)
{
	return step_open(check, layer) ?: step_touch(check, layer) ?: step_build(check, layer, "original");
}

static struct ph_error *build_patched(const struct check *check, struct layer *layer)
{
	struct ph_error *err = step_open(check, layer) ?: step_touch(check, layer) ?: step_apply(check, layer);
	return err ?: step_blame_patch(check, step_build(check, layer, "patched"));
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
	struct ph_error *err =
		step_open(check, sides->existing.built) ?: run_side(check, sides, &sides->existing);
	return err && !err->os_error && !*check->request->stop ? blame_build(err) : err;
}

static struct ph_error *run_probe(const struct check *check, struct sides *sides)
{
	struct probe probe = { 0 };
	step_show(check, "looking for threads");
	struct ph_error *err = probe_run(check, sides->patched.built, sides->original.built, &probe);
	err = err
	              ?: step_blame_patch(check, judge_ending(check, &sides->patched, &probe.printed,
	                                                      &sides->original));
	check->result->took_part = probe.binaries.count && (probe.ran_in_parallel || check->diff->has_nest);
	if (!err && (sides->is_whole || check->result->took_part))
		err = probe_judge(check, &probe) ?: run_existing(check, sides, &probe.binaries);
	probe_free(&probe);
	return err;
}

static struct ph_error *run_first(struct check *check, struct sides *sides)
{
	struct ph_error *err =
		run_side(check, sides, &sides->original) ?: judge_input(check, &sides->original);
	check->most_patched_seconds =
		HANG_FACTOR * sides->original.runs.items->printed.seconds + HANG_SECONDS;
	return err ?: run_probe(check, sides);
}

// In turns, so that a busy spell slows both alike. The original runs first and last, so that a date or a
// counter that changes for the others has changed for it too.
static struct ph_error *run_in_turns(struct check *check, struct sides *sides)
{
	double began = monotonic_seconds();
	struct ph_error *err = run_first(check, sides);
	for (unsigned *runs = &check->result->runs;
	     !err && *runs < (sides->is_whole ? MOST_RUNS : MOST_RUNS_OF_PART) &&
	     (*runs < LEAST_RUNS || monotonic_seconds() - began < ENOUGH_SECONDS);
	     ++*runs)
		err = step_blame_patch(check, run_side(check, sides, &sides->patched))
		              ?: run_side(check, sides, &sides->original);
	return err;
}

/** A timing that is too coarse to vary between the original's runs does vary in this one. False if it failed.
 */
static bool run_with_jumps(const struct check *check, struct sides *sides)
{
	char *library = NULL, *before = ph_strdup(getenv("LD_PRELOAD"));
	struct run_record run = { 0 };
	struct ph_error *err = companion_find("libphtrace-clock.so", &library);
	char *both = ph_format("%s %s", before ?: "", library ?: "");
	step_show(check, "looking for timings");
	setenv("LD_PRELOAD", both, true);
	err = err ?: step_run(check, sides->original.built, check->most_patched_seconds, &run);
	before ? setenv("LD_PRELOAD", before, true) : unsetenv("LD_PRELOAD");
	if (!err && run.printed.wait_status == sides->original.runs.items->printed.wait_status)
		vec_push(&sides->jumped.runs, run);
	else
		run_record_free(&run);
	ph_error_free(err);
	free(both);
	free(before);
	free(library);
	return sides->jumped.runs.count;
}

static struct ph_error *compare_sides(const struct check *check, const struct sides *sides,
                                      const struct side *side, struct tally *tally)
{
	const struct side *const all[] = { &sides->original, side, &sides->jumped };
	struct comparison comparison = { side->name,
		                         check->request->tolerance,
		                         .references = sides->original.runs.count,
		                         .count = sides->original.runs.count + side->runs.count,
		                         .tally = tally,
		                         .is_other_build = side == &sides->existing,
		                         .has_jumped = sides->jumped.runs.count };
	struct text outputs[2 * MOST_RUNS + 2], errors[2 * MOST_RUNS + 2];
	struct written files[2 * MOST_RUNS + 2];
	for (size_t at = 0, each = 0; each < ARRAY_LENGTH(all); each++)
		vec_each(run, &all[each]->runs) {
			outputs[at] = text_of(&run->printed.output);
			errors[at] = text_of(&run->printed.errors);
			files[at++] = run->written;
			// A program may print the processor time of all its threads.
			comparison.longest_seconds = fmax(comparison.longest_seconds,
			                                  run->printed.seconds * check->request->threads);
		}
	return compare_texts(&comparison, "", outputs)
	               ?: compare_written(&comparison, files, check->sandbox->directory)
	                          ?: compare_texts(&comparison, " in standard error", errors);
}

/** Only a difference is worth the run with jumps. */
static struct ph_error *compare_but_for_timings(const struct check *check, struct sides *sides,
                                                const struct side *side, struct tally *tally)
{
	struct ph_error *err = compare_sides(check, sides, side, tally);
	if (!err || sides->jumped.runs.count || !run_with_jumps(check, sides))
		return err;
	ph_error_free(err);
	tally_free(tally);
	*tally = (struct tally){ 0 };
	return compare_sides(check, sides, side, tally);
}

static struct ph_error *compare_all(const struct check *check, struct sides *sides)
{
	struct tally ignored = { 0 }, *tally = &check->result->tally;
	struct ph_error *err =
		sides->existing.runs.count
			? blame_build(compare_but_for_timings(check, sides, &sides->existing, &ignored))
			: NULL;
	tally_free(&ignored);
	err = err ?: step_blame_patch(check, compare_but_for_timings(check, sides, &sides->patched, tally));
	if (err || tally_shows_results(tally))
		return err;
	return ph_error_hint(
		ph_error_new("the program gives no result that is the same from run to run"),
		"make it print or write its results, with a fixed seed if it uses random numbers");
}

static int by_value(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;
	return (a > b) - (a < b);
}

/** The time of the run with this rank; the fastest has 0. */
static double ranked_seconds(const struct side *side, size_t rank)
{
	double seconds[MOST_RUNS + 1] = { 0 };
	for (size_t at = 0; at < side->runs.count; at++)
		seconds[at] = side->runs.items[at].printed.seconds;
	qsort(seconds, side->runs.count, sizeof(*seconds), by_value);
	return seconds[rank];
}

static void side_free(struct side *side)
{
	vec_each(run, &side->runs)
		run_record_free(run);
	vec_free(&side->runs);
}

struct ph_error *check_patch(struct sandbox *sandbox, const struct check_request *request,
                             const struct check_diff *diff, struct layer *original,
                             struct check_result *result)
{
	struct check check = { sandbox, request, result, .diff = diff };
	struct layer patched = { 0 }, existing = { 0 };
	struct sides sides = { { "the unpatched program", .built = original },
		               { "the patched program", .built = &patched },
		               { "your existing binary", .built = &existing },
		               .is_whole = !original->written };
	char *threads = ph_format("%u", request->threads);
	setenv("OMP_NUM_THREADS", threads, true);
	free(threads);
	struct ph_error *err = sides.is_whole ? build_original(&check, original) : NULL;
	err = err ?: build_patched(&check, &patched) ?: run_in_turns(&check, &sides);
	err = err ?: compare_all(&check, &sides);
	result->original_seconds = ranked_seconds(&sides.original, 0);
	result->usual_original_seconds = ranked_seconds(&sides.original, sides.original.runs.count / 2);
	result->patched_seconds = ranked_seconds(&sides.patched, 0);
	side_free(&sides.original);
	side_free(&sides.patched);
	side_free(&sides.existing);
	side_free(&sides.jumped);
	layer_discard(&patched);
	layer_discard(&existing);
	return err;
}

struct ph_error *check_trace(struct sandbox *sandbox, const struct check_request *request,
                             const char *const *tracer, const char *trace_path, struct check_result *result)
{
	struct check check = { sandbox, request, .result = result };
	struct layer layer;
	struct subprocess_result printed = { 0 };
	struct ph_error *err = step_open(&check, &layer) ?: step_build(&check, &layer, "original");
	step_show(&check, "tracing");
	err = err ?: step_command(&check, &layer, tracer, 0, &printed);
	if (!err && access(trace_path, R_OK) != 0)
		err = step_failed(&check, &printed,
		                  ph_error_hint(ph_error_new("tracing the copy failed"),
		                                "BUILD must make PROG, with -g"));
	err = err ?: judge_original(&check, &printed);
	subprocess_result_free(&printed);
	layer_discard(&layer);
	return err;
}

void check_result_free(struct check_result *result)
{
	tally_free(&result->tally);
	vec_free(&result->failed_output);
}
