#include "analysis/verdicts/verdict.h"

#include "analysis/verdicts/order_trial.h"
#include "analysis/verdicts/preconditions.h"

void trial_doubt(struct trial *trial, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	trial->doubt = trial->doubt ?: ph_vformat(format, args);
	va_end(args);
}

void trial_obstruct(struct trial *trial, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	trial->obstacle = trial->obstacle ?: ph_vformat(format, args);
	va_end(args);
}

const char *trial_advice(const struct trial *trial)
{
	return trial->loop->about.is_unoptimised ? "" : "; a build with -O0 gives a sharper answer";
}

static void weigh_rewriting(struct trial *trial)
{
	const struct loop_record *about = &trial->loop->about;
	const struct loop_source *source = trial->source;
	bool is_proved = text_proves_independence(source), is_sure = is_proved && !source->may_alias;
	if (about->doubts & DOUBT_NO_MACHINE_LOOP && !(is_sure && source->is_counted))
		trial_doubt(trial, "the compiler unrolled it whole, or made a library call of it%s",
		            trial_advice(trial));
	if (about->doubts & DOUBT_REORDERED && !is_sure)
		trial_doubt(trial, "the compiler rearranged its nest%s", trial_advice(trial));
	if (about->doubts & DOUBT_MOVED_STORE && !(source && !source->hides_writes))
		trial_doubt(trial, "the compiler moved a store out of it%s", trial_advice(trial));
	if (about->doubts & DOUBT_MERGED_STORES && !is_proved)
		trial_doubt(trial, "the compiler mixed the work of several iterations%s",
		            trial_advice(trial));
	if (about->doubts & DOUBT_UNREAD_CODE && !is_proved)
		trial_doubt(trial, "its function is too large to follow the registers");
	if (about->doubts & DOUBT_SETTLED && !is_sure)
		trial_doubt(trial, "it was not watched to its end; trace a smaller input");
	if (about->doubts & DOUBT_LOST_ACCESSES && !is_sure)
		trial_doubt(trial, "some of its accesses were not seen: the trace is incomplete, or loops "
		                   "nest too deep");
}

static void weigh_course(struct trial *trial)
{
	const struct loop_record *about = &trial->loop->about;
	if (about->doubts & DOUBT_UNWOUND)
		trial_doubt(trial, "an exception or longjmp passed through it");
	if (about->longest < 2 && !(about->doubts & DOUBT_NO_MACHINE_LOOP))
		trial_doubt(trial, "it was never seen to go round twice");
	if (trial->source ? trial->source->leaving_line : about->doubts & DOUBT_UNTAKEN_EXIT && !about->via)
		trial_doubt(trial, "line %u can end it early, so its length is not known at the start",
		            trial->source ? trial->source->leaving_line : about->exit_line);
}

/** Machine code can make a plain count look like a test of data, as a call of size() does. */
static bool stops_on_data(const struct trial *trial)
{
	const struct loop_source *source = trial->source;
	return trial->loop->about.early_exits && !trial->loop->about.via &&
	       !(source && source->is_counted && !source->leaving_line);
}

// What the optimiser hid, only the text can show.
static void weigh_source(struct trial *trial)
{
	const struct loop_finding *loop = trial->loop;
	const char *file = loop->about.place.file ?: "its source";
	if (trial->source && trial->source->is_tentative)
		trial_doubt(trial, "%s", trial->source->unread);
	else if (trial->source && trial->source->obstacle)
		trial_obstruct(trial, "%s", trial->source->obstacle);
	else if (trial->source)
		return;
	else if (is_read_algorithm(loop))
		trial_obstruct(trial,
		               "it is a call of %s; use a parallel algorithm, or write it as a for loop",
		               loop->about.via);
	else if (loop->source)
		trial_doubt(trial, "its source was not read: %s", loop->source->unread);
	else if (loop->about.doubts & DOUBT_STALE_SOURCE)
		trial_doubt(trial, "%s is newer than the program; build that again", file);
	else
		trial_doubt(trial, "%s was not found; say where it is with -source-dir", file);
	if (loop->about.doubts & DOUBT_NO_LOADS && strcmp(loop->about.via ?: "", "std::transform") == 0)
		trial_doubt(trial, "its input may overlap its output, since the compiler removed the reads%s",
		            trial_advice(trial));
	if (trial->source && trial->source->hides_writes && !trial->source->has_sites)
		trial_doubt(trial, "only a run can vouch for its calls, and this trace is too old to say "
		                   "what ran; trace again");
}

// Which elements the vector version gets would change, and its last bits differ from the plain one's.
static void weigh_vector_math(struct trial *trial)
{
	const struct loop_record *about = &trial->loop->about;
	const struct edit_setting *setting = trial->loop->edits.setting;
	struct text_site lines = { .file = about->path,
		                   .first_line = about->place.line,
		                   .last_line = about->last_line };
	if (trial->coverage && about->path && !(setting && setting->reassociates) &&
	    coverage_has_vector_math(trial->coverage, &lines))
		trial_obstruct(trial, "it calls vector versions of mathematical functions, so threads may "
		                      "change its last digits; -reassociate allows that");
}

static bool trial_doubt_reading(struct trial *trial)
{
	const struct loop_source *source = trial->source;
	for (size_t at = 0; source && trial->coverage && at < source->sites.count; at++) {
		const struct text_site *site = &source->sites.items[at];
		if (!site->takes_open_macro || !(coverage_flags(trial->coverage, site) & LINE_CONVERTS))
			continue;
		trial_doubt(trial,
		            "line %u converts floating-point numbers, so the macro %s may be no integer; "
		            "give the compiler's options with -cflags",
		            site->first_line, source->open_macro ?: "there");
		return true;
	}
	return false;
}

// The run vouches for the text that was compiled, and a proof holds for the one at hand.
static void weigh_copy(struct trial *trial)
{
	char *assumption = trial->source && trial->source->is_unverified ? assumption_of(trial->loop) : NULL;
	if (assumption)
		trial_doubt(trial, DOUBT_OF_COPY);
	free(assumption);
}

static void assume(struct loop_finding *loop, const char *what)
{
	char *all = ph_format("%s%s%s", loop->assumption ?: "", loop->assumption ? "; " : "", what);
	free(loop->assumption);
	loop->assumption = all;
}

void loop_assume_setting(struct loop_finding *loop)
{
	if (loop->edits.facts.hazards & HAZARD_UNSIZED_FRAME)
		assume(loop, "its variable-length arrays fit on a thread's stack");
	if (loop->source && loop->source->trusts_library)
		assume(loop, "no -D changes what the installed headers do");
}

static bool has_reduction(const struct loop_finding *loop)
{
	vec_each(row, &loop->storage)
		if (row->resolution.remedy == REMEDY_REDUCTION)
			return true;
	return false;
}

static void conclude(struct trial *trial)
{
	struct loop_finding *loop = trial->loop;
	const struct carried_record *first = loop->dependences.count ? loop->dependences.items : NULL;
	if (first || stops_on_data(trial)) {
		uint32_t line = trial->source && trial->source->leaving_line ? trial->source->leaving_line
		                                                             : loop->about.exit_line;
		loop->verdict = VERDICT_DEPENDENT;
		loop->reason = first && (first->kind == DEPENDENCE_FLOW || !stops_on_data(trial))
		                       ? dependence_reason(loop, first)
		                       : ph_format("a test of data on line %u ends it, so its length is not "
		                                   "known at the start",
		                                   line);
	} else if (trial->doubt) {
		loop->verdict = VERDICT_UNKNOWN;
		loop->reason = ph_strdup(trial->doubt);
	} else {
		loop->verdict = has_reduction(loop) ? VERDICT_REDUCTION : VERDICT_PARALLEL;
		loop->assumption = assumption_of(loop);
		loop_choose_edit(loop, trial->obstacle);
		loop_assume_setting(loop);
	}
}

void loop_judge(struct loop_finding *loop, const struct loop_findings *all, const struct coverage *coverage)
{
	struct trial trial = { .loop = loop,
		               .all = all,
		               .source = loop->source && (!loop->source->unread || loop->source->is_tentative)
		                                 ? loop->source
		                                 : NULL,
		               .coverage = coverage };
	weigh_source(&trial);
	weigh_course(&trial);
	weigh_binding(&trial);
	join_storage(&trial);
	classify_storage(&trial);
	if (trial.source && trial.source->stack_test)
		vec_push(&loop->conditions, trial.source->stack_test);
	struct ordering *ordering = trial_doubt_reading(&trial) ? NULL : choose_ordering(&trial);
	apply_remedies(&trial);
	weigh_copy(&trial);
	weigh_rewriting(&trial);
	weigh_vector_math(&trial);
	order_dependences(loop, all);
	conclude(&trial);
	// Atomics that add half to the loop gain next to nothing, where an ordered region may.
	if (loop_edit(loop)->is_possible &&
	    2 * atomic_cycles(loop, loop_edit(loop)) <= (double)loop->about.cost)
		ordering_destroy(ordering);
	else
		loop->ordering = ordering;
	vec_free(&trial.owners);
	vec_free(&trial.rivals);
	free(trial.doubt);
	free(trial.obstacle);
}
