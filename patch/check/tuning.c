#include "patch/check/tuning.h"

#include <math.h>

#include "analysis/plans/plan.h"

// Less than both together is noise, or the start of the threads.
static const double NOTICEABLE_SHARE = 0.05, NOTICEABLE_SECONDS = 0.002;

struct tuner {
	struct sandbox *sandbox;
	struct check_request request;
	const struct whole_patch *whole;
	struct layer original;
	VEC(const struct loop_finding *) loops, kept;
	struct tuning *tuning;
};

double trial_speedup(const struct trial *trial)
{
	return trial ? trial->result.original_seconds / trial->result.patched_seconds : 1;
}

static struct ph_error *write_part(const struct tuner *tuner, struct trial *trial)
{
	struct patch_choice choice = tuner->whole->choice;
	choice.part = tuner->kept.items;
	choice.part_count = tuner->kept.count;
	char *said;
	size_t size, said_size;
	FILE *out = open_memstream(&trial->diff.text, &size), *notes = open_memstream(&said, &said_size);
	if (!out || !notes)
		ph_out_of_memory();
	struct ph_error *err = patch_write(tuner->whole->findings, choice, out, notes, &trial->summary);
	fclose(out);
	fclose(notes);
	free(said); // the user has seen the notes on the whole diff
	trial->diff.directory = trial->summary.directory;
	trial->diff.has_nest = trial->summary.nests;
	return err;
}

/** Tries the edits in `kept`. Their own failure is no error. */
static struct ph_error *try_kept(struct tuner *tuner, struct trial *trial)
{
	struct tuning *tuning = tuner->tuning;
	trial->loop_count = tuner->kept.count;
	trial->diff.name = ph_format("trial %zu, %zu of %zu edits", tuning->trials.count, tuner->kept.count,
	                             tuner->loops.count);
	struct ph_error *err = write_part(tuner, trial)
	                               ?: check_patch(tuner->sandbox, &tuner->request, &trial->diff,
	                                              &tuner->original, &trial->result);
	const struct patch_choice *choice = &tuner->whole->choice;
	trial->predicted_speedup =
		choice->nest
			? 1 / (1 - choice->only->time_share * (1 - choice->nest->serial_share))
			: speedup_at_size(&tuner->whole->findings->plan, tuner->kept.items, tuner->kept.count,
	                                  tuner->request.threads, trial->result.original_seconds);
	bool is_blamed = err && trial->result.is_patch_to_blame;
	if (err && !(is_blamed && tuning->failed))
		tuning->failed = &trial->result;
	trial->failure = is_blamed ? err : NULL;
	return is_blamed ? NULL : err;
}

static bool is_clearly_longer(double seconds, double other)
{
	return seconds > other * (1 + NOTICEABLE_SHARE) + NOTICEABLE_SECONDS;
}

bool trial_clearly_gains(const struct trial *trial)
{
	return is_clearly_longer(trial->result.original_seconds, trial->result.patched_seconds);
}

// Each trial times the original anew, so two are compared by their speed-ups. The best patched run must lose
// to a usual one of the rival.
static bool does_harm(const struct trial *trial, const struct trial *kept)
{
	const struct check_result *result = &trial->result;
	if (trial->failure)
		return true;
	double rival = result->usual_original_seconds / fmax(trial_speedup(kept), 1);
	return is_clearly_longer(result->patched_seconds, rival);
}

/** Keeps the group, or sets `harmful_ret` to the trial that speaks against it. */
static struct ph_error *try_group(struct tuner *tuner, size_t first, size_t count,
                                  const struct trial **harmful_ret)
{
	struct tuning *tuning = tuner->tuning;
	struct trial *trial = ph_calloc(1, sizeof(*trial));
	vec_push(&tuning->trials, trial);
	for (size_t at = first; at < first + count; at++)
		vec_push(&tuner->kept, tuner->loops.items[at]);
	struct ph_error *err = try_kept(tuner, trial);
	*harmful_ret = err || does_harm(trial, tuning->kept) ? trial : NULL;
	if (*harmful_ret)
		tuner->kept.count -= count;
	else
		tuning->kept = trial;
	return err;
}

static struct ph_error *copy_failure(const struct trial *trial)
{
	const struct ph_error *failure = trial->failure;
	struct ph_error *err = ph_error_new("%s", failure->message);
	return failure->hint ? ph_error_hint(err, "%s", failure->hint) : err;
}

static double time_share_of(const struct tuner *tuner, size_t first, size_t count)
{
	double share = 0;
	for (size_t at = first; at < first + count; at++)
		share += tuner->loops.items[at]->time_share;
	return share;
}

/**
 * Keeps or drops each edit of a group. `earlier` is NULL, or a harmful trial of just the kept edits and this
 * group. That saves a build, but a single edit is tried again, since a race may be in an edit that has
 * passed.
 */
static struct ph_error *sift(struct tuner *tuner, size_t first, size_t count, const struct trial *earlier)
{
	const struct trial *harmful = earlier;
	struct ph_error *err = earlier && count > 1 ? NULL : try_group(tuner, first, count, &harmful);
	if (err || !harmful)
		return err;
	// Each of many small loops may be slow, and none of them could gain enough to be worth two builds.
	if (count == 1 || (!harmful->failure && time_share_of(tuner, first, count) < NOTICEABLE_SHARE)) {
		for (size_t at = first; at < first + count; at++)
			vec_push(&tuner->tuning->dropped,
			         (struct dropped_edit){ tuner->loops.items[at], harmful, tuner->tuning->kept,
			                                count - 1 });
		return NULL;
	}
	size_t half = count / 2, with_half = tuner->kept.count + half;
	return sift(tuner, first, half, NULL)
	               ?: sift(tuner, first + half, count - half,
	                       tuner->kept.count == with_half ? harmful : NULL);
}

// Of two edits that fail only together, the one for the lesser loop is dropped.
static int by_cost(const void *left, const void *right)
{
	const struct loop_finding *a = *(const struct loop_finding *const *)left,
				  *b = *(const struct loop_finding *const *)right;
	return a->about.cost != b->about.cost ? (a->about.cost < b->about.cost ? 1 : -1) : (a > b) - (a < b);
}

static char *describe_size_test(const struct tuner *tuner)
{
	struct patch_choice choice = tuner->whole->choice;
	const struct loop_finding *loop = NULL;
	vec_each(other, &tuner->loops) {
		if (!patch_size_test(choice, *other))
			return NULL;
		loop = loop ?: *other;
	}
	if (!loop)
		return NULL;
	return ph_format("if(%s) at %s:%u", patch_size_test(choice, loop), loop->about.place.file ?: "?",
	                 loop->about.place.line);
}

/** A part that ran out of time is only slow, if the whole did end and no edit is to blame for it. */
static const struct trial *first_failure(const struct tuning *tuning)
{
	bool is_blamed = tuning->trials.count && tuning->trials.items[0]->failure;
	vec_each(edit, &tuning->dropped)
		is_blamed |= edit->with->failure != NULL;
	vec_each(trial, &tuning->trials)
		if ((*trial)->failure && (is_blamed || !(*trial)->result.timed_out))
			return *trial;
	return NULL;
}

// Edits that are each slow may together take too long.
static bool is_explained(const struct tuning *tuning, const struct trial *failed)
{
	vec_each(edit, &tuning->dropped)
		vec_each(loop, &failed->summary.loops)
			if ((edit->with->failure || failed->result.timed_out) && edit->loop == *loop)
				return true;
	return false;
}

static struct ph_error *finish(struct tuning *tuning)
{
	vec_each(trial, &tuning->trials)
		if ((*trial)->failure && !is_explained(tuning, *trial))
			return ph_error_hint(copy_failure(*trial),
			                     "the failure did not repeat, so no edit can be blamed; there "
			                     "may be a race, so do not apply the diff");
	tuning->is_finished = true;
	if (tuning->kept && !tuning->kept->result.took_part)
		tuning->kept = NULL;
	const struct trial *failed = first_failure(tuning);
	return failed && !tuning->kept ? copy_failure(failed) : NULL;
}

struct ph_error *tune_patch(struct sandbox *sandbox, const struct check_request *request,
                            const struct whole_patch *whole, struct tuning *ret)
{
	struct tuner tuner = { sandbox, *request, whole, .tuning = ret };
	vec_each(loop, &whole->summary->loops)
		vec_push(&tuner.loops, *loop);
	vec_sort(&tuner.loops, by_cost);
	char *size_test = describe_size_test(&tuner);
	tuner.request.size_test = size_test;
	struct ph_error *err = sift(&tuner, 0, tuner.loops.count, NULL) ?: finish(ret);
	layer_close(&tuner.original);
	vec_free(&tuner.loops);
	vec_free(&tuner.kept);
	free(size_test);
	return err;
}

bool tuning_found_failure(const struct tuning *tuning)
{
	return first_failure(tuning);
}

const struct trial *tuning_outcome(const struct tuning *tuning)
{
	return tuning->kept ?: tuning->trials.items[0];
}

void tuning_free(struct tuning *tuning)
{
	vec_each(item, &tuning->trials) {
		struct trial *trial = *item;
		patch_summary_free(&trial->summary);
		free(trial->diff.text);
		free(trial->diff.name);
		check_result_free(&trial->result);
		ph_error_free(trial->failure);
		free(trial);
	}
	vec_free(&tuning->trials);
	vec_free(&tuning->dropped);
}
