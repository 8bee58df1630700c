// Takes a question's steps on one loop of one reading.
#include "source/nests/answer.h"

#include "source/nests/schedule.h"

static const double LEAST_PLANNED_GAIN = 1.5;

/** A search takes the best of its trials, and gives them all. */
static const char *take_step(struct schedule *schedule, struct nest_step step,
                             const struct nest_question *question, trial_list *trials)
{
	struct route route;
	if (step.verb != VERB_SEARCH)
		return schedule_apply(schedule, step);
	const char *why = schedule_find_loop(schedule, step.loops[0], &route);
	if (why)
		return why;
	*trials = search_trials(schedule, route.loops[route.count - 1], question);
	if (!trials->count)
		return explain_shallow_nest(route.loops[route.count - 1]);
	size_t earlier = strlen(schedule->steps);
	vec_each(trial, trials)
		trial->variant.choice = trial->variant.steps + earlier + (earlier ? strlen(", ") : 0);
	*schedule = schedule_copy(&trials->items[0].schedule);
	return NULL;
}

static struct nest_variant written(const struct trial *judged, const struct nest_question *question,
                                   double own_cycles, bool has_threads)
{
	const struct schedule *schedule = &judged->schedule;
	struct trial trial = { schedule_copy(schedule), .variant = judged->variant };
	struct nest_variant *variant = &trial.variant;
	trial.schedule.promotions = schedule->promotions;
	variant->doubts = (typeof(variant->doubts)){ 0 };
	vec_each(doubt, &judged->variant.doubts)
		vec_push(&variant->doubts, *doubt);
	variant->serial_cycles = variant->cycles;
	if (!variant->is_proved || !schedule->is_changed ||
	    (question->is_for_plan && !question->threaded &&
	     LEAST_PLANNED_GAIN * variant->cycles > own_cycles))
		return *variant;
	schedule_drop_empty(&trial.schedule);
	if (has_threads)
		variant->serial_cycles = ph_max(
			variant->cycles - schedule_thread(&trial.schedule, question->threaded, variant), 0);
	variant->refusal = schedule_write(&trial.schedule, &variant->edit);
	return *variant;
}

// The run may not show enough for threads, so a plan gets the order without them too.
static void add_variants(struct nest_answer *answer, const struct schedule *schedule,
                         const struct nest_question *question, const trial_list *trials)
{
	struct trial judged = trial_of(schedule, question);
	if (question->is_for_plan) {
		struct nest_variant threaded = written(&judged, question, answer->cycles, true);
		if (threaded.edit.lines && threaded.threaded)
			vec_push(&answer->variants, threaded);
	}
	vec_push(&answer->variants, written(&judged, question, answer->cycles, false))->choice =
		trials->count ? trials->items[0].variant.choice : NULL;
	for (size_t at = 1; !question->is_for_plan && at < trials->count; at++)
		vec_push(&answer->variants, trials->items[at].variant);
}

static bool is_vectorised(const struct unit_request *request)
{
	const char *producer = request->build->producer ?: "";
	return strstr(producer, "clang") || strstr(producer, " -O3") || strstr(producer, " -Ofast") ||
	       strstr(producer, " -ftree-vectorize");
}

static struct loop_nest *nest_for(const struct unit_request *request, const struct node *loop,
                                  const struct nest_question *question)
{
	struct loop_nest *nest = keep_new(struct loop_nest);
	nest->reassociates = question->reassociates;
	nest->is_vectorised = is_vectorised(request);
	if (!is_in_fortran(loop))
		return nest;
	nest->form = source_form_of(loop->span.file->path, request->build->producer);
	vec_each(flag, &request->flags)
		source_form_apply(&nest->form, *flag);
	return nest;
}

/** Returns why a step does not apply, or NULL. */
static const char *take_steps(struct schedule *schedule, const struct nest_steps *steps,
                              const struct nest_question *question, trial_list *trials)
{
	const char *why = NULL;
	vec_each(step, &steps->list)
		why = why ?: take_step(schedule, *step, question, trials);
	return why;
}

// The conflicts take most of the time, so this goes first and supposes that there are none.
static bool may_pay(struct loop_nest *nest, const struct nest_steps *steps,
                    const struct nest_question *question, double own_cycles)
{
	struct schedule schedule = schedule_of(nest, question);
	trial_list trials = { 0 };
	return !take_steps(&schedule, steps, question, &trials) &&
	       LEAST_PLANNED_GAIN * schedule_price(&schedule) <= own_cycles;
}

struct nest_answer answer_for_loop(struct node *loop, const struct unit_request *request,
                                   const struct nest_question *question, unsigned followers,
                                   bool *lacks_follower_ret)
{
	struct loop_nest *nest = nest_for(request, loop, question);
	struct text text = file_text(loop->span.file);
	struct nest_answer answer = { .digest = loop_source_digest(text.bytes, text.size) };
	struct nest_steps steps;
	struct ph_error *err = steps_parse(question->steps, &steps);
	if ((answer.failure = err ? err->message : nest_read(nest, loop, followers)))
		return answer;
	answer.sizes = sizes_settle(nest, question);
	struct schedule schedule = schedule_of(nest, question), own = schedule_copy(&schedule);
	answer.cycles = schedule_price(&own);
	trial_list trials = { 0 };
	const char *why = NULL;
	if (question->is_for_plan && !question->threaded && !may_pay(nest, &steps, question, answer.cycles))
		why = "no order would gain enough";
	if (!why && steps.list.count && (answer.failure = find_conflicts(nest)))
		return answer;
	why = why ?: take_steps(&schedule, &steps, question, &trials);
	*lacks_follower_ret = why && schedule.lacks_follower;
	if (why)
		vec_push(&answer.variants, (struct nest_variant){ question->steps, .refusal = why });
	else
		add_variants(&answer, &schedule, question, &trials);
	return answer;
}
