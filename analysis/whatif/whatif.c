// Applies the steps twice: to every recorded entry for the ruling, and to the longest for the picture.
#include "analysis/whatif/attempt.h"
#include "core/in_parallel.h"
#include "core/text.h"

struct subject {
	struct recording *recording;
	carryings original;
	struct ph_error *failure; // of its opening; it is handed on
};

struct workbench {
	struct recording_request request;
	unsigned processors;
	struct subject all, longest; // the second is unused if there is one entry
	struct nest *before;         // NULL until it is laid out
	struct cuts cuts_before;
	struct whatif *prepared; // or NULL
	char *prepared_text;
};

struct inquiry {
	struct attempt all, longest;
	struct attempt *checked, *shown;
	struct whatif *whatif;
};

const char *legality_name(enum legality legality)
{
	static const char *const names[] = { "legal", "legal-as-recorded", "unknown", "illegal" };
	return names[legality];
}

static void subject_open(const struct workbench *bench, bool takes_all, struct subject *ret)
{
	struct recording_request request = bench->request;
	request.takes_all = takes_all;
	if (!(ret->failure = recording_create(&request, &ret->recording)))
		ret->original = find_carryings(ret->recording, &ret->recording->order);
}

static void subject_close(struct subject *subject)
{
	vec_free(&subject->original);
	recording_release(subject->recording);
	subject->recording = NULL;
}

static struct attempt attempt_on(const struct subject *subject)
{
	return (struct attempt){ subject->recording, &subject->original,
		                 .order = order_copy(&subject->recording->order) };
}

static void clear(struct workbench *bench)
{
	subject_close(&bench->all);
	subject_close(&bench->longest);
	nest_destroy(bench->before);
	bench->before = NULL;
}

static void open_all(void *subject)
{
	struct workbench *bench = subject;
	subject_open(bench, true, &bench->all);
}

static void show(struct workbench *bench, struct recording *shown)
{
	if (!shown)
		return;
	bench->before = nest_create(shown, order_copy(&shown->order));
	bench->cuts_before = measure_cuts(shown, &shown->order, bench->before, bench->processors);
}

static void show_longest(void *subject)
{
	struct workbench *bench = subject;
	subject_open(bench, false, &bench->longest);
	show(bench, bench->longest.recording);
}

static struct ph_error *lay_out(struct workbench *bench, unsigned followers)
{
	if (bench->before && bench->request.followers == followers)
		return NULL;
	clear(bench);
	bench->request.followers = followers;
	if (recording_has_several(bench->request)) { // so neither fails
		run_in_parallel((struct job){ open_all, bench }, (struct job){ show_longest, bench });
	} else {
		open_all(bench);
		show(bench, bench->all.recording);
	}
	return bench->all.failure;
}

struct workbench *workbench_create(const struct samples *samples, const struct loop_findings *loops,
                                   uint32_t index, unsigned processors)
{
	struct workbench bench = { { samples, loops, .index = index },
		                   .processors = ph_max(1, ph_min(processors, WHATIF_MAX_PROCESSORS)) };
	return ph_memdup(&bench, sizeof(bench));
}

void workbench_prepare(struct workbench *bench, const char *text)
{
	struct nest_steps steps;
	bool searches = false;
	ph_error_free(steps_parse(text, &steps));
	vec_each(step, &steps.list)
		searches |= step->verb == VERB_SEARCH;
	steps_free(&steps);
	ph_error_free(searches ? lay_out(bench, 0) : workbench_try(bench, text, &bench->prepared));
	bench->prepared_text = ph_strdup(text);
}

/** As they were typed, or with their loops filled in. */
static bool is_prepared(const struct workbench *bench, const char *text)
{
	if (!bench->prepared || strcmp(text, bench->prepared_text) == 0)
		return bench->prepared;
	vec_each(step, &bench->prepared->steps) {
		if (!starts_with(text, step->text))
			return false;
		text += strlen(step->text);
		text += strspn(text, ", ");
	}
	return !*text;
}

void workbench_destroy(struct workbench *bench)
{
	whatif_destroy(bench->prepared);
	clear(bench);
	free(bench->prepared_text);
	free(bench);
}

static struct ph_error *take_step(struct inquiry *inquiry, struct nest_step step)
{
	struct ph_error *err = step.verb == VERB_SEARCH ? search_orders(inquiry->shown, inquiry->checked,
	                                                                &step, inquiry->whatif)
	                                                : NULL;
	if (err || (err = attempt_apply(inquiry->shown, &step)))
		return err;
	char *text = step_text(&step);
	if (inquiry->checked != inquiry->shown)
		err = attempt_apply(inquiry->checked, &step);
	vec_push(&inquiry->whatif->steps,
	         (struct whatif_step){ text, err ? (struct ruling){ 0 } : attempt_rule(inquiry->checked) });
	return err;
}

static void judge_loops(const struct inquiry *inquiry)
{
	struct whatif *whatif = inquiry->whatif;
	carryings carried = find_carryings(inquiry->checked->recording, &inquiry->checked->order);
	vec_each(loop, &whatif->after->loops) {
		uint32_t index;
		ph_error_free(attempt_find_loop(inquiry->checked, loop->name, &index));
		bool is_same =
			index != NO_LOOP && attempt_loop(inquiry->checked, index)->finding == loop->finding;
		vec_push(&whatif->loops,
		         is_same ? judge_loop(inquiry->checked, &carried, index)
		                 : (struct whatif_loop){ loop->finding->verdict, VERDICT_UNKNOWN, NULL });
	}
	vec_free(&carried);
}

static void conclude(const struct workbench *bench, const struct inquiry *inquiry)
{
	struct whatif *whatif = inquiry->whatif;
	struct recording *recording = inquiry->shown->recording;
	if (whatif->steps.count) {
		whatif->ruling = vec_last(&whatif->steps).ruling;
		whatif->ruling.reason = ph_strdup(whatif->ruling.reason);
	}
	if (whatif->ruling.legality != LEGALITY_ILLEGAL)
		vec_each(condition, &inquiry->checked->conditions)
			vec_push(&whatif->conditions, ph_strdup(*condition));
	vec_each(facts, &inquiry->checked->recording->facts)
		whatif->is_by_number |= facts->start_varies;
	whatif->coverage = inquiry->checked->recording->coverage;
	whatif->before = nest_share(bench->before);
	whatif->after = nest_create(recording, order_copy(&inquiry->shown->order));
	whatif->cuts_before = bench->cuts_before;
	whatif->cuts_after =
		measure_cuts(recording, &inquiry->shown->order, whatif->after, whatif->processors);
	judge_loops(inquiry);
}

static struct ph_error *inquire(const struct workbench *bench, const struct nest_steps *steps,
                                struct whatif *whatif, bool *lacks_follower)
{
	struct inquiry inquiry = { attempt_on(&bench->all), .checked = &inquiry.all, &inquiry.all, whatif };
	struct ph_error *err = NULL;
	if (bench->longest.recording) {
		inquiry.longest = attempt_on(&bench->longest);
		inquiry.shown = &inquiry.longest;
	}
	vec_each(step, &steps->list)
		err = err ?: take_step(&inquiry, *step);
	if (!err)
		conclude(bench, &inquiry);
	*lacks_follower = err && inquiry.shown->lacks_follower;
	attempt_free(&inquiry.all);
	attempt_free(&inquiry.longest);
	return err;
}

struct ph_error *workbench_try(struct workbench *bench, const char *text, struct whatif **ret)
{
	if (is_prepared(bench, text)) {
		*ret = bench->prepared;
		bench->prepared = NULL;
		return NULL;
	}
	struct nest_steps steps;
	struct ph_error *err = steps_parse(text, &steps);
	bool again = !err;
	for (unsigned followers = 0; again && followers <= steps.list.count; followers++) {
		struct whatif *whatif = ph_new(struct whatif);
		whatif->loop = &bench->request.findings->loops.items[bench->request.index];
		whatif->processors = bench->processors;
		ph_error_free(err);
		again = false;
		if ((err = lay_out(bench, followers) ?: inquire(bench, &steps, whatif, &again)))
			whatif_destroy(whatif);
		else
			*ret = whatif;
	}
	steps_free(&steps);
	return err;
}

struct ph_error *whatif_try(const struct samples *samples, const struct loop_findings *loops, uint32_t index,
                            const char *text, unsigned processors, struct whatif **ret)
{
	struct workbench *bench = workbench_create(samples, loops, index, processors);
	struct ph_error *err = workbench_try(bench, text, ret);
	workbench_destroy(bench);
	return err;
}

struct ph_error *whatif_check_syntax(const char *text)
{
	struct nest_steps steps;
	struct ph_error *err = steps_parse(text, &steps);
	steps_free(&steps);
	return err;
}

void whatif_destroy(struct whatif *whatif)
{
	if (!whatif)
		return;
	vec_each(step, &whatif->steps) {
		free(step->text);
		free(step->ruling.reason);
	}
	vec_each(condition, &whatif->conditions)
		free(*condition);
	vec_each(candidate, &whatif->candidates)
		free(candidate->text);
	free(whatif->ruling.reason);
	nest_destroy(whatif->before);
	nest_destroy(whatif->after);
	vec_free(&whatif->steps);
	vec_free(&whatif->conditions);
	vec_free(&whatif->loops);
	vec_free(&whatif->candidates);
	vec_free(&whatif->text.sizes);
	free(whatif->text.assumptions);
	free(whatif->text.why_no_edit);
	free(whatif);
}
