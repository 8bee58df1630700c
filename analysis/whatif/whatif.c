// Applies the steps twice: to every recorded entry for the ruling, and to the longest for the picture.
#include "analysis/whatif/attempt.h"

struct subject {
	struct recording *recording;
	carryings original;
	struct attempt attempt;
};

struct inquiry {
	struct subject all, longest; // the second is unused if there is one entry
	struct attempt *checked, *shown;
	struct whatif *whatif;
};

const char *legality_name(enum legality legality)
{
	static const char *const names[] = { "legal", "legal-as-recorded", "unknown", "illegal" };
	return names[legality];
}

static struct ph_error *subject_open(struct recording_request request, bool takes_all, struct subject *ret)
{
	request.takes_all = takes_all;
	struct ph_error *err = recording_create(&request, &ret->recording);
	if (err)
		return err;
	ret->original = find_carryings(ret->recording, &ret->recording->order);
	ret->attempt = (struct attempt){ ret->recording, &ret->original,
		                         .order = order_copy(&ret->recording->order) };
	return NULL;
}

static void subject_close(struct subject *subject)
{
	attempt_free(&subject->attempt);
	vec_free(&subject->original);
	recording_release(subject->recording);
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

static void conclude(const struct inquiry *inquiry)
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
	whatif->before = nest_create(recording, order_copy(&recording->order));
	whatif->after = nest_create(recording, order_copy(&inquiry->shown->order));
	whatif->cuts_before = measure_cuts(recording, &recording->order, whatif->before, whatif->processors);
	whatif->cuts_after =
		measure_cuts(recording, &inquiry->shown->order, whatif->after, whatif->processors);
	judge_loops(inquiry);
}

static struct ph_error *inquire(const struct recording_request *request, const struct nest_steps *steps,
                                struct whatif *whatif, bool *lacks_follower)
{
	struct inquiry inquiry = { .checked = &inquiry.all.attempt,
		                   .shown = &inquiry.all.attempt,
		                   .whatif = whatif };
	struct ph_error *err = subject_open(*request, true, &inquiry.all);
	if (!err && inquiry.all.recording->coverage.entries > 1 &&
	    !(err = subject_open(*request, false, &inquiry.longest)))
		inquiry.shown = &inquiry.longest.attempt;
	vec_each(step, &steps->list)
		err = err ?: take_step(&inquiry, *step);
	if (!err)
		conclude(&inquiry);
	*lacks_follower = err && inquiry.shown->lacks_follower;
	subject_close(&inquiry.all);
	subject_close(&inquiry.longest);
	return err;
}

struct ph_error *whatif_try(const struct samples *samples, const struct loop_findings *loops, uint32_t index,
                            const char *text, unsigned processors, struct whatif **ret)
{
	struct recording_request request = { samples, loops, .index = index };
	struct nest_steps steps;
	struct ph_error *err = steps_parse(text, &steps);
	for (bool again = !err; again; request.followers++) {
		struct whatif *whatif = ph_new(struct whatif);
		whatif->loop = &loops->loops.items[index];
		whatif->processors = ph_max(1, ph_min(processors, WHATIF_MAX_PROCESSORS));
		ph_error_free(err);
		if ((err = inquire(&request, &steps, whatif, &again)))
			whatif_destroy(whatif);
		else
			*ret = whatif;
		again &= request.followers < steps.list.count;
	}
	steps_free(&steps);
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
