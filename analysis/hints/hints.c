#include <math.h>

#include "analysis/hints/source.h"
#include "analysis/plans/words.h"

static const struct hint_rule *const rules[] = {
	&rule_sort_after_insert, &rule_frequent_search, &rule_frequent_long_read, &rule_queue,
	&rule_long_insert,       &rule_use_deque,       &rule_column_walk,        &rule_never_read,
	&rule_reserve,           &rule_many_sorts,      &rule_keep_tail,
};

const struct hint_kind *hint_kind_at(size_t index)
{
	return index < ARRAY_LENGTH(rules) ? &rules[index]->kind : NULL;
}

struct source_place busiest_line_by(const struct object_finding *object, size_t offset)
{
	struct source_place place = { 0 };
	uint64_t most = 0;
	vec_each(line, &object->lines) {
		uint64_t measure = *(const uint64_t *)((const char *)&line->work + offset);
		if (measure > most) {
			most = measure;
			place = line->place;
		}
	}
	return place;
}

static const char *advice_of(const struct hint_rule *rule, enum language language, enum object_kind kind)
{
	const struct advice *special = &rule->advice_for[kind], *usual = &rule->advice;
	return special->in[language] ?: special->in[LANGUAGE_OTHER] ?: usual->in[language] ?: usual->in[LANGUAGE_OTHER];
}

static uint64_t work_of_run(const struct findings *findings)
{
	uint64_t work = findings->accesses;
	vec_each(object, &findings->objects)
		work += object->work.actions[ACTION_INSERT].times + object->work.actions[ACTION_DELETE].times;
	return ph_max(work, 1);
}

/** The plan's step that has this loop inside it, or is it; or NULL. */
static const struct loop_finding *step_over(const struct loop_findings *loops,
                                            const struct loop_finding *loop)
{
	while (loop && !loop->farm.is_planned)
		loop = loop_parent(loops, loop);
	return loop;
}

static const char *why_not_planned(const struct loop_finding *loop)
{
	if (loop->farm.is_threaded)
		return "runs on threads already";
	if (verdict_is_safe(loop->verdict))
		return "is safe, but threads would not pay";
	return loop->verdict == VERDICT_DEPENDENT ? "is dependent, so threads will not do"
	                                          : "is not known to be safe for threads";
}

/** Threads are advised outright only for a step of the plan. Returns the cycles that the new advice saves. */
static double advise_on_loop(struct hint *hint, const struct hint_rule *rule, const struct run_time *time,
                             double saved)
{
	const struct loop_findings *loops = time->findings->loops;
	const struct loop_finding *loop = loop_around(time, &hint->place), *step = step_over(loops, loop);
	char *usual = hint->advice, *place = loop ? figure_place(&(step ?: loop)->about.place) : NULL;
	char *action = step ? farm_action(step) : NULL;
	if (step)
		hint->advice = ph_format("the plan runs the loop at %s on threads: %s", place, action);
	else if (loop)
		hint->advice = ph_format("the loop at %s %s%s%s", place, why_not_planned(loop),
		                         rule->otherwise ? "; " : "", rule->otherwise ?: "");
	else if (loops)
		hint->advice = ph_format("if the plan has the loop that leads here: %s", usual);
	else
		hint->advice =
			ph_format("trace with -loops to see whether its loop is safe; if so, %s", usual);
	hint->is_in_plan = step;
	free(action);
	free(place);
	free(usual);
	return step ? saved_by_step(time, step) : loops ? 0 : saved;
}

/** An operator has no loop to change, so the hint goes to the line that most uses it. Returns that one's
 * share. */
static double leave_operator(const struct profile *profile, struct source_place *place)
{
	if (!is_operator(place->function))
		return 1;
	vec_each(function, &profile->functions) {
		const struct caller *caller = function->callers.items;
		if (function->place.function != place->function || function->place.file != place->file ||
		    !function->callers.count || !caller->cycles)
			continue;
		*place = caller->place;
		return fmin(1, caller->cycles / (function->cycles + function->inlined_cycles));
	}
	return 1;
}

static struct hint hint_of(const struct hint_rule *rule, const struct rule_input *input,
                           struct evidence evidence, uint64_t all_work)
{
	const struct object_finding *object = input->object;
	struct source_place place =
		evidence.place.file && evidence.place.line ? evidence.place : object->about.place;
	double share = leave_operator(&input->run->profile, &place);
	evidence.saved *= rule->threading == THREADS_IN_LOOP ? share : 1;
	uint64_t score = (unsigned __int128)ph_min(evidence.work, all_work) * HINT_FULL_SCORE / all_work;
	struct hint hint = {
		.kind = &rule->kind,
		.object = object,
		.work = evidence.work,
		.score = ph_max(score, 1),
		.place = place,
		.class_name = class_of(place.function),
		.reason = evidence.reason,
		.advice = ph_strdup(
			evidence.advice
				?: advice_of(rule, language_at(&place, &object->about), object->about.kind)),
		.is_of_part = input->run->start.partial || input->run->start.attached,
		.cores = rule->threading ? input->time->cores : 0,
	};
	double saved = rule->threading == THREADS_IN_LOOP
	                       ? advise_on_loop(&hint, rule, input->time, evidence.saved)
	                       : evidence.saved;
	hint.gain = fmax(0, fmin(1, saved / input->run->profile.run_cycles));
	return hint;
}

static int by_rank(const void *left, const void *right)
{
	const struct hint *a = left, *b = right;
	if (a->gain != b->gain)
		return a->gain < b->gain ? 1 : -1;
	if (a->work != b->work)
		return a->work < b->work ? 1 : -1;
	return a->object != b->object ? (a->object > b->object ? 1 : -1) : strcmp(a->kind->id, b->kind->id);
}

/** Neighbouring lines are mostly in one loop or its twins, which need one change. */
static bool share_a_loop(const struct hint *a, const struct hint *b)
{
	enum { REACH_LINES = 16 };
	return a->kind == b->kind && a->place.file == b->place.file &&
	       a->place.function == b->place.function &&
	       a->place.line - b->place.line + REACH_LINES <= 2 * REACH_LINES;
}

/** The sum of its loop's gains, one for each line. Adds those lines to `lines`. */
static double gain_of_loop(const struct findings *findings, struct hint *hint, struct u64_map *lines)
{
	double gain = 0;
	for (struct hint *other = hint; other < findings->hints.items + findings->hints.count && other->gain;
	     other++)
		if (share_a_loop(hint, other) && !u64_map_get(lines, place_key(&other->place))) {
			u64_map_put(lines, place_key(&other->place), other);
			gain += other->gain;
		}
	return fmin(gain, 1 - 1.0 / hint->cores);
}

/** One line's hints are about one piece of time, so the best speaks for all. */
static void choose_shown(struct findings *findings, double least_gain)
{
	// Without -loops, what the program computes is not seen, and a small gain from threads drowns in it.
	enum { MARGIN_OF_THREADS = 5 };
	struct u64_map lines = { 0 }, loops = { 0 };
	vec_each(hint, &findings->hints) {
		uint64_t key = place_key(&hint->place);
		bool is_guess = hint->cores && !findings->loops;
		if (hint->is_in_plan || (hint->place.line && (u64_map_get(&lines, key) ||
		                                              (is_guess && u64_map_get(&loops, key)))))
			continue;
		if (is_guess)
			hint->gain = fmax(hint->gain, gain_of_loop(findings, hint, &loops));
		hint->is_shown = hint->gain >= least_gain * (is_guess ? MARGIN_OF_THREADS : 1);
		if (hint->is_shown)
			u64_map_put(&lines, key, hint);
	}
	u64_map_free(&lines, NULL);
	u64_map_free(&loops, NULL);
}

void hints_find(struct findings *findings, const struct thresholds *thresholds, unsigned cores)
{
	uint64_t all_work = work_of_run(findings);
	struct run_time time = run_time_of(findings, cores);
	vec_each(object, &findings->objects) {
		struct rule_input input = { findings, object, thresholds->of, &time };
		for (size_t at = 0; at < ARRAY_LENGTH(rules); at++) {
			struct evidence evidence;
			if (!rules[at]->matches(&input, &evidence))
				continue;
			vec_push(&findings->hints, hint_of(rules[at], &input, evidence, all_work));
			object->hint_count++;
		}
	}
	run_time_deinit(&time);
	vec_sort(&findings->hints, by_rank);
	choose_shown(findings, thresholds->of[THRESHOLD_GAIN]);
	vec_sort(&findings->hints, by_rank);
}
