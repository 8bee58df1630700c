// Chooses a safe loop's edit. Facts that are absent show nothing.
#include "analysis/verdicts/preconditions.h"

#include "events/loop_run.h"

// Cycles of an iteration. An ordered region in each is possible from the first, and the best from the second.
// On a busy machine each turn may wait for a time slice, so only a long one is worth its shorter diff.
static const double LEAST_TURN = 2000, LONG_TURN = 1e7;

static bool has(const struct loop_finding *loop, uint32_t hazards)
{
	return loop->edits.facts.hazards & hazards;
}

// Where the run says nothing of the program, `otherwise` stands for it.
static bool program_has(const struct loop_finding *loop, uint32_t traits, bool otherwise)
{
	const struct edit_setting *setting = loop->edits.setting;
	return setting && setting->has_traits ? setting->traits & traits : otherwise;
}

static bool may_fork(const struct loop_finding *loop)
{
	return program_has(loop, TRAIT_FORKS, has(loop, HAZARD_UNIT_FORKS));
}

static bool may_use_float_mode(const struct loop_finding *loop)
{
	return has(loop, HAZARD_USES_FLOATS) &&
	       program_has(loop, TRAIT_SETS_FLOAT_MODE | TRAIT_READS_FLOAT_FLAGS,
	                   has(loop, HAZARD_UNIT_SETS_FLOAT_MODE));
}

static bool may_round_differently(const struct loop_finding *loop)
{
	const struct edit_setting *setting = loop->edits.setting;
	return has(loop, HAZARD_USES_FLOATS) && setting && !setting->reassociates &&
	       (setting->has_fast_math || (setting->may_hide_fast_math && setting->traits & TRAIT_FAST_MATH));
}

static bool may_lose_exception(const struct loop_finding *loop)
{
	bool may_throw = has(loop, HAZARD_THROWS) ||
	                 (has(loop, HAZARD_UNSEEN_CALLEE) && program_has(loop, TRAIT_THROWS, true));
	return may_throw && (has(loop, HAZARD_CAUGHT) ||
	                     (has(loop, HAZARD_UNSEEN_CALLER) && program_has(loop, TRAIT_CATCHES, true)));
}

static bool may_lose_errno(const struct loop_finding *loop)
{
	return has(loop, HAZARD_SETS_ERRNO) && has(loop, HAZARD_UNSEEN_CALLER) &&
	       program_has(loop, TRAIT_USES_ERRNO, true);
}

static bool has_other_instances(const struct loop_finding *loop)
{
	return has(loop, HAZARD_OTHER_INSTANCES);
}

static bool may_overflow_stack(const struct loop_finding *loop)
{
	return has(loop, HAZARD_UNSIZED_FRAME) && program_has(loop, TRAIT_LARGE_STACK, true);
}

/** What rules out every edit. */
static const struct {
	bool (*holds)(const struct loop_finding *loop);
	const char *reason;
} refusals[] = {
	{ may_fork, "the program forks, and OpenMP hangs in a child whose parent has used its threads" },
	{ may_use_float_mode,
	  "the program uses the floating-point environment, and each thread has its own" },
	{ may_round_differently,
	  "with -ffast-math any edit may change last digits; -reassociate allows that" },
	{ may_lose_exception,
	  "it may throw what a caller catches, and no exception can leave a parallel loop" },
	{ may_lose_errno, "it may set errno for a caller, and each thread has its own" },
	{ may_overflow_stack,
	  "it has a local array of unknown length, and the program has more stack than a thread gets" },
	{ has_other_instances, "another unit may use its template with types that OpenMP cannot count with" },
};

const char *why_no_threads(struct loop_finding *loop)
{
	struct edit_facts *facts = &loop->edits.facts;
	if (!loop->edits.has_facts && loop->source) {
		edit_facts_free(facts);
		loop->edits.has_facts = edit_facts_decode(loop->source->edit, facts);
	}
	if (!loop->edits.has_facts)
		return "the trace does not show what an edit needs to know of its text; trace the program "
		       "again";
	for (size_t at = 0; at < ARRAY_LENGTH(refusals); at++)
		if (refusals[at].holds(loop))
			return refusals[at].reason;
	return facts->texts[TEXT_OBSTACLE];
}

static bool needs_guard(const struct loop_finding *loop, const struct edit *edit)
{
	bool needs_an_iteration = edit_handles(edit, HANDLING_COUNTER);
	vec_each(handled, &edit->variables)
		needs_an_iteration |= handled->handling == HANDLING_ACCUMULATOR &&
		                      (handled->object->hazards & (OBJECT_MAY_NOT_BE | OBJECT_SELDOM_USED)) ==
		                              OBJECT_MAY_NOT_BE;
	return has(loop, edit->has_fresh_counter ? HAZARD_FALSE_TRIPS : HAZARD_FALSE_ENTRY) ||
	       (needs_an_iteration && has(loop, HAZARD_NO_ITERATION));
}

// clang cannot pass a structured binding to the threads.
static char *add_aliases(const struct loop_finding *loop, struct edit *edit)
{
	vec_each(object, &loop->edits.facts.objects) {
		if (!(object->hazards & OBJECT_BINDING))
			continue;
		if (!object->mentions.count || edit->has_fresh_counter ||
		    edit_handles(edit, HANDLING_ACCUMULATOR))
			return ph_format("it uses the structured binding %s, which clang's OpenMP rejects",
			                 object->name);
		edit->handlings |= 1U << HANDLING_ALIAS;
		vec_push(&edit->variables, (struct handled){ .handling = HANDLING_ALIAS, .object = object });
	}
	return NULL;
}

static const char *why_not_written(const struct loop_finding *loop, const struct edit *edit)
{
	const struct edit_facts *facts = &loop->edits.facts;
	const char *const *texts = facts->texts;
	if (shares_part_of_block(loop, edit))
		return "a COMMON block would have to be threadprivate, and not all that it writes there can "
		       "be";
	if (loop->about.is_fortran)
		return (edit->has_fresh_counter || edit_handles(edit, HANDLING_ACCUMULATOR) ||
		        edit_handles(edit, HANDLING_ALLOCATABLE) || edit_handles(edit, HANDLING_STATIC)) &&
		                       has(loop, HAZARD_NO_DECLARATION)
		               ? "it needs a rewrite, and has a variable named kind or min"
		               : NULL;
	if (edit->has_fresh_counter && !(texts[TEXT_TRIPS] && texts[TEXT_SETTER] && texts[TEXT_SETTER_END]))
		return "OpenMP would count it wrongly, and its header cannot be rewritten";
	if (edit->has_guard &&
	    (!texts[TEXT_ENTRY_TEST] || (edit_handles(edit, HANDLING_COUNTER) && !texts[TEXT_FIRST])))
		return "OpenMP may go wrong if it has no iteration, and its header gives no test of that";
	return edit_is_plain(edit) || facts->whole.end
	               ? NULL
	               : "it needs a rewrite, and a macro hides where it ends";
}

static void edit_free(struct edit *edit)
{
	free(edit->why_not);
	vec_free(&edit->variables);
}

static struct edit try_edit(const struct loop_finding *loop, bool reassociates, bool takes_turns)
{
	struct edit edit = { 0 };
	struct variable_choice choice = { loop, reassociates, takes_turns, .edit = &edit };
	vec_each(variable, &loop->variables)
		edit.why_not = edit.why_not ?: choose_handling(&choice, variable);
	edit.why_not = edit.why_not ?: keep_windows_from_atomics(&edit);
	edit.has_fresh_counter = edit_has_blocks(&edit) || has(loop, HAZARD_MISCOUNT);
	edit.has_guard = needs_guard(loop, &edit);
	edit.why_not = edit.why_not ?: add_aliases(loop, &edit) ?: ph_strdup(why_not_written(loop, &edit));
	edit.is_possible = !edit.why_not;
	return edit;
}

static struct edit best_edit(const struct loop_finding *loop, bool reassociates)
{
	double mean = (double)loop->about.cost / (double)ph_max(loop->about.iterations, 1);
	struct edit in_blocks = try_edit(loop, reassociates, false);
	if (mean < (in_blocks.is_possible ? LONG_TURN : LEAST_TURN))
		return in_blocks;
	struct edit in_turn = try_edit(loop, reassociates, true);
	edit_free(in_turn.is_possible ? &in_blocks : &in_turn);
	return in_turn.is_possible ? in_turn : in_blocks;
}

// Takes over both.
static char *listed(char *list, char *item)
{
	if (!list || !item)
		return list ?: item;
	char *both = ph_format("%s, %s", list, item);
	free(list);
	free(item);
	return both;
}

static char *rewrite_words(const struct edit *edit)
{
	char *parts = edit->has_guard ? ph_strdup("a test for an entry with no iteration") : NULL;
	if (edit->has_fresh_counter && !edit_has_blocks(edit))
		parts = listed(parts, ph_strdup("a fresh counter"));
	vec_each(handled, &edit->variables)
		parts = listed(parts, handling_words(handled));
	char *own = own_copy_names(edit),
	     *words = own ? ph_format("give each thread its own %s; `phtrace patch` does that%s%s", own,
	                              parts ? ", with " : "", parts ?: "")
	                  : ph_format("`phtrace patch` rewrites it, with %s", parts);
	free(own);
	free(parts);
	return words;
}

static char *why_no_pragma(const struct loop_finding *loop)
{
	const struct edit *edit = loop_edit(loop), *free_order = &loop->edits.edits[true];
	char *why = edit->is_possible ? rewrite_words(edit) : ph_strdup(edit->why_not);
	if (edit == free_order || !loop->edits.has_float_fold || !free_order->is_possible)
		return why;
	char *more = ph_format("%s; -reassociate allows a reduction, whose last digits may differ", why);
	free(why);
	return more;
}

void loop_choose_edit(struct loop_finding *loop, const char *obstacle)
{
	obstacle = obstacle ?: why_no_threads(loop);
	vec_each(variable, &loop->variables)
		loop->edits.has_float_fold |= is_float_fold(variable);
	for (size_t reassociates = 0; reassociates < ARRAY_LENGTH(loop->edits.edits); reassociates++)
		loop->edits.edits[reassociates] = obstacle ? (struct edit){ .why_not = ph_strdup(obstacle) }
		                                           : best_edit(loop, reassociates);
	const struct edit *edit = loop_edit(loop);
	if (edit->is_possible && edit_is_plain(edit))
		loop->pragma = edit_directive(loop, edit, NULL);
	else
		loop->why_no_pragma = why_no_pragma(loop);
}

char *loop_packet_pragma(struct loop_finding *loop)
{
	const struct edit_setting *setting = loop->edits.setting;
	if (why_no_threads(loop) || has(loop, HAZARD_FALSE_TRIPS) || !loop->edits.facts.whole.end)
		return NULL;
	struct edit edit = try_edit(loop, setting && setting->reassociates, false);
	bool needs_only_clauses = edit.is_possible && !(edit.handlings & ~(1U << HANDLING_CLAUSE));
	char *pragma = needs_only_clauses
	                       ? directive_ending_with(loop, &edit, true, "ordered schedule(dynamic)")
	                       : NULL;
	edit_free(&edit);
	return pragma;
}

void loop_edits_free(struct loop_finding *loop)
{
	free(loop->pragma);
	free(loop->why_no_pragma);
	for (size_t at = 0; at < ARRAY_LENGTH(loop->edits.edits); at++)
		edit_free(&loop->edits.edits[at]);
	edit_facts_free(&loop->edits.facts);
}
