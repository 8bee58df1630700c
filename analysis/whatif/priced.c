#include "analysis/whatif/priced.h"

#include <assert.h>

#include "analysis/verdicts/nest_doubts.h"
#include "analysis/whatif/recording.h"
#include "core/in_parallel.h"
#include "source/nest_steps.h"

static const struct loop_finding *loop_of(const struct priced_request *request)
{
	return &request->findings->loops->loops.items[request->index];
}

static struct traced_loop traced_loop_of(const struct recording *outline, const struct loop_finding *finding)
{
	const struct loop_facts *facts = recording_facts(outline, finding);
	const struct loop_record *about = &finding->about;
	return (struct traced_loop){ .line = about->place.line,
		                     .name = facts ? outline->order.loops.items[facts->loop].name : NULL,
		                     .longest = about->longest,
		                     .is_dependent = finding->verdict == VERDICT_DEPENDENT,
		                     .mean = about->iterations / ph_max(about->entries, 1),
		                     .cycles = about->cost / ph_max(about->iterations, 1) };
}

static uint32_t id_in_last_run(const struct priced_request *request)
{
	const struct loop_findings *loops = request->findings->loops;
	vec_each(index, &loops->indices)
		if (*index == request->index)
			return index - loops->indices.items;
	return NO_LOOP;
}

static struct nest_answer ask(const struct priced_request *request, const char *steps)
{
	const struct loop_findings *loops = request->findings->loops;
	const struct source_place *place = &loop_of(request)->about.place;
	const struct loop_source *source = loop_of(request)->source;
	if (source && source->is_huge) // which would take long to find out again
		return (struct nest_answer){ .failure = TOO_MANY_TOUCHES };
	struct nest_question question = { .steps = steps,
		                          .operations = WHATIF_OPERATIONS,
		                          .reassociates = loops->setting.reassociates,
		                          .sizes = request->sizes };
	struct recording *outline = recording_outline(
		&(struct recording_request){ request->samples, loops, .index = request->index });
	vec_each(loop, &loops->loops)
		if (loop->about.place.file == place->file)
			vec_push(&question.loops, traced_loop_of(outline, loop));
	struct nest_answer answer =
		nest_reader_ask(request->reader, id_in_last_run(request), request->flags, &question);
	vec_free(&question.loops);
	recording_release(outline);
	return answer;
}

/** Names keep their objects through an entry, so a part of it shows whether they overlap. */
static bool record_settles(const struct nest_doubt *doubt, enum legality recorded)
{
	return doubt->kind <= NEST_DOUBT_DATA &&
	       recorded <= (doubt->kind == NEST_DOUBT_OVERLAP ? LEGALITY_RECORDED : LEGALITY_LEGAL);
}

static const struct nest_doubt *open_doubt(const struct priced_request *request,
                                           const struct nest_variant *variant, enum legality recorded)
{
	vec_each(doubt, &variant->doubts)
		if (!record_settles(doubt, recorded) &&
		    !run_settles(request->findings, loop_of(request), doubt))
			return doubt;
	return NULL;
}

/** For steps that the record cannot take, as where the compiler left no loop. */
static struct whatif *whatif_of_text(const struct priced_request *request, const struct nest_variant *variant)
{
	struct whatif *whatif = ph_new(struct whatif);
	struct ruling ruling = { LEGALITY_UNKNOWN,
		                 .reason = ph_strdup(variant->refusal
		                                             ?: "the trace has no record of these loops") };
	*whatif = (struct whatif){ loop_of(request), .ruling = ruling, .processors = request->processors };
	ruling.reason = ph_strdup(ruling.reason);
	vec_push(&whatif->steps, (struct whatif_step){ ph_strdup(variant->steps), ruling });
	return whatif;
}

static void overrule(struct whatif *whatif, enum legality legality, const char *reason)
{
	struct ruling *const rulings[] = { &whatif->ruling, &vec_last(&whatif->steps).ruling };
	for (size_t at = 0; at < ARRAY_LENGTH(rulings); at++) {
		free(rulings[at]->reason);
		*rulings[at] = (struct ruling){ legality, .reason = ph_strdup(reason) };
	}
}

static bool blames(const struct nest_variant *variant, const char *object)
{
	char *words = ph_format("dependence on %s,", object ?: "");
	bool does = object && strstr(variant->refusal ?: "", words);
	free(words);
	return does;
}

// The text knows every counter, so where the record lacks some, it has ruled on another order. The text
// cannot show alone that an order is illegal: its conflicts may be on scratch, whose values no one needs.
static void weigh_text(const struct priced_request *request, struct whatif *whatif,
                       const struct nest_variant *variant)
{
	bool is_proved = variant->is_proved && !open_doubt(request, variant, LEGALITY_UNKNOWN);
	enum legality recorded = whatif->ruling.legality;
	if (is_proved && (recorded != LEGALITY_ILLEGAL || whatif->is_by_number))
		overrule(whatif, LEGALITY_LEGAL, NULL);
	else if (variant->is_illegal && blames(variant, whatif->ruling.suspect))
		overrule(whatif, LEGALITY_ILLEGAL, variant->refusal);
	else if (variant->is_illegal && whatif->is_by_number && recorded < LEGALITY_UNKNOWN)
		overrule(whatif, LEGALITY_UNKNOWN, variant->refusal);
}

static char *why_no_edit(const struct priced_request *request, const struct whatif *whatif,
                         const struct nest_variant *variant)
{
	if (whatif->ruling.legality == LEGALITY_ILLEGAL || variant->refusal)
		return ph_strdup(whatif->ruling.legality == LEGALITY_ILLEGAL ? whatif->ruling.reason
		                                                             : variant->refusal);
	const struct nest_doubt *doubt = open_doubt(
		request, variant, whatif->is_by_number ? LEGALITY_UNKNOWN : whatif->ruling.legality);
	return !doubt ? NULL
	              : ph_format("nothing shows that %s%s%s", doubt->assumption,
	                          whatif->ruling.legality == LEGALITY_UNKNOWN ? ", since " : "",
	                          whatif->ruling.legality == LEGALITY_UNKNOWN ? whatif->ruling.reason : "");
}

static double seconds_of(const struct priced_request *request, double cycles)
{
	return cycles * request->findings->loops->plan.machine.figures[MACHINE_CYCLE];
}

/** Takes over the record's answer, which is NULL if the steps do not apply there. */
static struct whatif *joined(const struct priced_request *request, struct whatif *whatif,
                             const struct nest_variant *variant)
{
	whatif = whatif ?: whatif_of_text(request, variant);
	if (whatif->steps.count)
		weigh_text(request, whatif, variant);
	whatif->text.why_no_edit = why_no_edit(request, whatif, variant);
	whatif->text.seconds_after = seconds_of(request, variant->cycles);
	vec_each(doubt, &variant->doubts)
		whatif->text.needs_objects |= doubt->kind == NEST_DOUBT_APART;
	return whatif;
}

static struct whatif *try_variant(const struct priced_request *request, struct workbench *bench,
                                  const struct nest_variant *variant)
{
	struct whatif *whatif = NULL;
	ph_error_free(workbench_try(bench, variant->steps, &whatif));
	return joined(request, whatif, variant);
}

static unsigned parallel_depth(const struct whatif *whatif, const char *choice)
{
	struct nest_steps steps;
	unsigned depth = 0;
	ph_error_free(steps_parse(choice, &steps));
	for (unsigned at = steps.list.count ? steps.list.items[0].loop_count : 0; at--;)
		for (size_t loop = 0; loop < whatif->loops.count; loop++)
			if (whatif->loops.items[loop].after == VERDICT_PARALLEL &&
			    strcmp(whatif->after->loops.items[loop].name, steps.list.items[0].loops[at]) == 0)
				depth = at + 1;
	steps_free(&steps);
	return depth;
}

static unsigned rank_of(const struct whatif_candidate *candidate)
{
	return candidate->legality == LEGALITY_ILLEGAL ? 2 : candidate->is_refused;
}

/** The text has ranked them by time. Those that the run speaks against go behind the others. */
static const struct nest_variant *rank(const struct priced_request *request, struct workbench *bench,
                                       const struct nest_answer *answer, struct whatif **ret)
{
	const struct nest_variant *best = NULL;
	whatif_candidates candidates = { 0 };
	bool needs_objects = false;
	vec_each(variant, &answer->variants) {
		struct whatif *whatif = try_variant(request, bench, variant);
		struct whatif_candidate candidate = { ph_strdup(variant->choice ?: ""),
			                              whatif->ruling.legality,
			                              parallel_depth(whatif, variant->choice ?: ""),
			                              whatif->cuts_after,
			                              whatif->text.seconds_after,
			                              whatif->text.why_no_edit,
			                              !whatif->after };
		size_t at = candidates.count;
		while (at && rank_of(&candidates.items[at - 1]) > rank_of(&candidate))
			at--;
		vec_insert(&candidates, at, candidate);
		needs_objects |= whatif->text.needs_objects;
		whatif_destroy(at ? whatif : *ret);
		*ret = at ? *ret : whatif;
		best = at ? best : variant;
		if (!request->needs_candidates && !rank_of(&candidate))
			break;
	}
	assert(*ret); // an answer has a variant
	(*ret)->candidates = candidates;
	(*ret)->text.needs_objects = needs_objects;
	return best;
}

static struct ph_error *without_text(const struct priced_request *request, struct workbench *bench,
                                     const char *why, struct whatif **ret)
{
	struct ph_error *err = workbench_try(bench, request->steps, ret);
	if (!err)
		(*ret)->text.why_no_edit =
			ph_strdup((*ret)->ruling.legality == LEGALITY_ILLEGAL ? (*ret)->ruling.reason : why);
	return err;
}

static struct ph_error *take_steps(const struct priced_request *request, struct workbench *bench,
                                   const struct nest_variant *variant, struct whatif **ret)
{
	struct ph_error *err = workbench_try(bench, *variant->steps ? variant->steps : request->steps, ret);
	bool is_proved = variant->is_proved && !open_doubt(request, variant, LEGALITY_UNKNOWN);
	if (err && !request->wants_edit && !(is_proved && *request->steps))
		return err;
	ph_error_free(err);
	*ret = joined(request, *ret, variant);
	return NULL;
}

// Only a search's first variant comes with its edit.
static void take_edit(const struct priced_request *request, const struct nest_answer *answer,
                      const struct nest_variant *variant, struct whatif *whatif)
{
	struct nest_answer again =
		variant == answer->variants.items ? (struct nest_answer){ 0 } : ask(request, variant->steps);
	variant = again.variants.count ? again.variants.items : variant;
	whatif->text.why_no_edit = whatif->text.why_no_edit ?: ph_strdup(again.failure) ?: why_no_edit(request, whatif, variant);
	if (!whatif->text.why_no_edit) {
		whatif->text.edit = variant->edit;
		whatif->text.assumptions = nest_assumptions_text(variant);
	}
	nest_answer_free(&again);
}

struct preparation {
	const struct priced_request *request;
	struct workbench *bench;
	struct nest_answer answer;
};

static void prepare_text(void *subject)
{
	struct preparation *preparation = subject;
	preparation->answer = ask(preparation->request, preparation->request->steps);
}

static void prepare_record(void *subject)
{
	const struct preparation *preparation = subject;
	workbench_prepare(preparation->bench, preparation->request->steps);
}

/** The steps are taken on the record while phtrace-source reads the text. */
static struct nest_answer ask_and_prepare(const struct priced_request *request, struct workbench *bench)
{
	struct preparation preparation = { request, .bench = bench };
	run_in_parallel((struct job){ prepare_text, &preparation },
	                (struct job){ prepare_record, &preparation });
	return preparation.answer;
}

static struct ph_error *price(const struct priced_request *request, struct workbench *bench,
                              struct whatif **ret)
{
	struct nest_answer answer = ask_and_prepare(request, bench);
	const struct nest_variant *variant = answer.variants.items;
	struct ph_error *err = NULL;
	*ret = NULL;
	if (answer.failure || !variant->cycles) {
		err = answer.failure && request->wants_edit ? ph_error_new("the nest was not rewritten: %s", answer.failure) : without_text(request, bench, answer.failure ?: variant->refusal ?: "", ret);
		nest_answer_free(&answer);
		return err;
	}
	if (variant->choice)
		variant = rank(request, bench, &answer, ret);
	else
		err = take_steps(request, bench, variant, ret);
	if (!err) {
		take_edit(request, &answer, variant, *ret);
		(*ret)->text.digest = answer.digest;
		(*ret)->text.seconds_before = seconds_of(request, answer.cycles);
		(*ret)->text.sizes = answer.sizes;
		answer.sizes = (nest_sizes){ 0 };
	}
	nest_answer_free(&answer);
	return err;
}

struct ph_error *whatif_priced(const struct priced_request *request, struct whatif **ret)
{
	struct workbench *bench = workbench_create(request->samples, request->findings->loops, request->index,
	                                           request->processors);
	struct ph_error *err = price(request, bench, ret);
	workbench_destroy(bench);
	return err;
}
