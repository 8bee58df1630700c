// What the whole run's findings say of a change. They confirm it where a loop carries nothing, and they alone
// know of registers, input and output, early exits and the iterations that were not recorded.
#include "analysis/whatif/attempt.h"

bool is_off_the_record(const struct carried_record *carried)
{
	return carried->medium == MEDIUM_REGISTER || carried->medium >= MEDIUM_LIBRARY;
}

static const char *object_of(const struct carried_record *carried)
{
	return carried->object ?: carried->medium == MEDIUM_IO ? "a call" : "a value";
}

static bool is_counter(const struct recording *recording, const char *name)
{
	vec_each(counter, &recording->counters)
		if (names_agree(name, *counter))
			return true;
	return false;
}

bool attempt_has_seen(const struct attempt *attempt, const struct loop_finding *loop,
                      const struct carried_record *carried)
{
	const struct recording *recording = attempt->recording;
	bool is_missed = !recording->coverage.is_whole || is_counter(recording, carried->object);
	vec_each(seen, attempt->original) {
		if (recording->order.loops.items[seen->loop].finding != loop ||
		    !names_agree(carried->object, seen->name))
			continue;
		if (seen->is_plain || (seen->is_folded && seen->is_mixed))
			return true;
		is_missed |= seen->is_folded; // then a register passes the running value to another use
	}
	return !is_missed;
}

void rest_on_record(struct attempt *attempt)
{
	attempt->rests_on_record = true;
	if (!attempt->recording->coverage.is_whole)
		attempt_object(
			attempt, LEGALITY_RECORDED, NULL,
			"no dependence turns round in the recorded iterations, but the others were not "
			"checked; a larger -sample records more");
}

void object_to(struct attempt *attempt, enum legality legality, const struct loop_finding *loop,
               const struct carried_record *carried)
{
	if (carried->medium == MEDIUM_IO)
		attempt_object(attempt, legality, carried,
		               "%s does input or output on line %u, whose order %s change",
		               object_of(carried), carried->sink.line,
		               legality == LEGALITY_ILLEGAL ? "would" : "may");
	else
		attempt_object(
			attempt, legality, carried,
			"the loop on line %u carries %s %s dependence on %s, from line %u to line %u, which "
			"%s",
			line_of(loop), carried->kind == DEPENDENCE_FLOW ? "a" : "an",
			dependence_kind_name(carried->kind), object_of(carried), carried->source.line,
			carried->sink.line,
			legality == LEGALITY_ILLEGAL ? "would turn round"
			: is_off_the_record(carried)
				? "is in a register or a library, where the trace cannot follow it"
				: "the recorded iterations do not show; a larger -sample records more");
}

void weigh_course(struct attempt *attempt, const struct loop_finding *loop)
{
	const struct loop_source *source = loop->source && !loop->source->unread ? loop->source : NULL;
	uint32_t exit_line = source && source->leaving_line ? source->leaving_line : loop->about.exit_line;
	if (loop->about.early_exits && !(source && source->is_counted && !source->leaving_line))
		attempt_object(attempt, LEGALITY_ILLEGAL, NULL,
		               "a test of data on line %u ends the loop on line %u, so iterations would run "
		               "that did not",
		               exit_line, line_of(loop));
	else if (source ? source->leaving_line : loop->about.doubts & DOUBT_UNTAKEN_EXIT)
		attempt_object(attempt, LEGALITY_UNKNOWN, NULL,
		               "line %u can end the loop on line %u early, though with this input it did not",
		               exit_line, line_of(loop));
	else if (loop->about.doubts & (DOUBT_UNWOUND | DOUBTS_OF_ACCESSES | DOUBT_UNREAD_CODE))
		attempt_object(
			attempt, LEGALITY_UNKNOWN, NULL,
			"not all that the loop on line %u does could be followed; phtrace report says why",
			line_of(loop));
}

/** Its dependences in memory are for the recorded iterations to judge, if those show them. */
static void weigh_memory(struct attempt *attempt, const struct loop_finding *loop)
{
	weigh_course(attempt, loop);
	if (loop->verdict == VERDICT_UNKNOWN)
		attempt_object(attempt, LEGALITY_UNKNOWN, NULL, "the loop on line %u has no verdict: %s",
		               line_of(loop), loop->reason);
	vec_each(carried, &loop->dependences)
		if (!is_off_the_record(carried) && !attempt_has_seen(attempt, loop, carried))
			object_to(attempt, LEGALITY_UNKNOWN, loop, carried);
	if (!verdict_is_safe(loop->verdict))
		rest_on_record(attempt);
}

void weigh_forwarding(struct attempt *attempt, const struct loop_finding *loop, uint32_t flags)
{
	const struct loop_facts *facts = recording_facts(attempt->recording, loop);
	if (facts->forwards & flags && !facts->has_restored_reads)
		attempt_object(
			attempt, LEGALITY_UNKNOWN, NULL,
			"the loop on line %u takes elements from registers, so not all of its reads were "
			"recorded; a build with -O1 or -O0 gives a sharper answer",
			line_of(loop));
}

const struct loop_variable *variable_named(const struct loop_finding *loop, const char *name)
{
	vec_each(variable, &loop->variables)
		if (names_agree(variable->name, name))
			return variable;
	return NULL;
}

/** Of any loop in the nest. */
static bool is_header_counter(const struct recording *recording, const char *name)
{
	vec_each(facts, &recording->facts)
		if (name && names_agree(facts->header.counter, name))
			return true;
	return false;
}

static void require_closed_forms(struct attempt *attempt, const struct loop_finding *loop)
{
	vec_each(variable, &loop->variables)
		if (variable->sharing == SHARING_LINEAR &&
		    !is_header_counter(attempt->recording, variable->name))
			attempt_require(attempt, "compute %s from the counters instead of stepping it",
			                variable->name ?: "the stepped value");
}

static void require_any_fold_order(struct attempt *attempt, const struct loop_variable *variable)
{
	if (variable->sharing == SHARING_REDUCTION && variable->is_floating)
		attempt_require(attempt, "%s is folded in another order, so it may round differently",
		                variable->name ?: "a value");
}

bool loop_keeps(const struct order_loop *loop, const struct carried_record *carried)
{
	return !place_is_in_loop(&carried->sink, loop->finding) || loop_keeps_line(loop, carried->sink.line);
}

static void weigh_last_value(struct attempt *attempt, const struct order_loop *loop,
                             const struct loop_finding *finding, const struct loop_variable *variable)
{
	if (!finding->source ||
	    (variable->sharing != SHARING_LAST_PRIVATE && variable->sharing != SHARING_FIRST_AND_LAST) ||
	    is_header_counter(attempt->recording, variable->name))
		return;
	vec_each(written, &finding->source->written) {
		struct carried_record carried = { .kind = DEPENDENCE_OUTPUT, .object = written->name };
		carried.source.line = carried.sink.line = written->write_line;
		if (written->name == variable->name && written->role != ROLE_COUNTER &&
		    loop_keeps_line(loop, written->write_line))
			attempt_object(attempt, LEGALITY_ILLEGAL, &carried,
			               "the output dependence on %s would turn round: it may be read after "
			               "the loop, and another "
			               "iteration would be the last to set it on line %u",
			               written->name, written->write_line);
	}
}

static void weigh_reversal_of(struct attempt *attempt, const struct order_loop *loop,
                              const struct loop_finding *finding)
{

	vec_each(carried, &finding->dependences)
		if (loop_keeps(loop, carried) && (is_off_the_record(carried) || !attempt->steps))
			object_to(attempt,
			          carried->flags & (CARRIED_DOUBTFUL | CARRIED_ACROSS_PARTS) ||
			                          loop->has_moved
			                  ? LEGALITY_UNKNOWN
			                  : LEGALITY_ILLEGAL,
			          finding, carried);
	weigh_memory(attempt, finding);
	require_closed_forms(attempt, finding);
	vec_each(variable, &finding->variables) {
		require_any_fold_order(attempt, variable);
		weigh_last_value(attempt, loop, finding, variable);
	}
}

void weigh_reversal(struct attempt *attempt, uint32_t index)
{
	const struct order_loop *loop = attempt_loop(attempt, index);
	weigh_reversal_of(attempt, loop, loop->finding);
	if (loop->fused)
		weigh_reversal_of(attempt, loop, loop->fused);
}

const struct carried_record *find_twin(const struct loop_finding *loop, const struct carried_record *like)
{
	vec_each(carried, &loop->dependences)
		if (carried->medium == like->medium &&
		    (like->medium == MEDIUM_IO || (like->object && carried->object == like->object)))
			return carried;
	return NULL;
}

static bool is_recorded_array(const struct recording *recording, const char *name)
{
	vec_each(array, &recording->arrays)
		if (name && !array->is_scalar &&
		    span_mentions((struct text_span){ name, name + strlen(name) }, array->name))
			return true;
	return false;
}

/** What the inner loop keeps in a register for one outer iteration is then needed for all of them at once. */
static void require_expansions(struct attempt *attempt, const struct order_loop *outer,
                               const struct order_loop *inner)
{
	vec_each(variable, &inner->finding->variables) {
		const struct loop_variable *around = variable_named(outer->finding, variable->name);
		if (around && around->sharing == SHARING_REDUCTION)
			require_any_fold_order(attempt, around);
		else if (variable->sharing == SHARING_REDUCTION &&
		         !is_recorded_array(attempt->recording, variable->name))
			attempt_require(attempt, "keep one %s for each iteration of %s",
			                variable->name ?: "running value", outer->name);
	}
	vec_each(carried, &inner->finding->dependences)
		if (carried->medium == MEDIUM_REGISTER &&
		    !(carried->flags & (CARRIED_STORED | CARRIED_RELOADED)))
			attempt_require(attempt, "keep one %s for each iteration of %s",
			                carried->object ?: "running value", outer->name);
}

static void weigh_overtaken(struct attempt *attempt, const struct order_loop *outer,
                            const struct loop_finding *finding, const struct order_loop *inner)
{
	// A chain that both loops carry runs through all the iterations.
	vec_each(carried, &finding->dependences)
		if (is_off_the_record(carried) && loop_keeps(outer, carried))
			object_to(attempt,
			          find_twin(inner->finding, carried) && !outer->has_moved &&
			                          !(carried->flags & CARRIED_DOUBTFUL)
			                  ? LEGALITY_ILLEGAL
			                  : LEGALITY_UNKNOWN,
			          finding, carried);
	weigh_memory(attempt, finding);
	require_closed_forms(attempt, finding);
}

void weigh_overtaking(struct attempt *attempt, uint32_t outer_index, uint32_t inner_index)
{
	const struct order_loop *outer = attempt_loop(attempt, outer_index),
				*inner = attempt_loop(attempt, inner_index);
	const struct loop_facts *facts = recording_facts(attempt->recording, inner->finding);
	weigh_course(attempt, inner->finding);
	weigh_overtaken(attempt, outer, outer->finding, inner);
	if (outer->fused)
		weigh_overtaken(attempt, outer, outer->fused, inner);
	if (inner->finding->verdict == VERDICT_UNKNOWN && !verdict_is_safe(outer->finding->verdict))
		weigh_memory(attempt, inner->finding);
	if (!verdict_is_safe(outer->finding->verdict))
		weigh_forwarding(attempt, inner->finding, CARRIED_RELOADED);
	require_closed_forms(attempt, inner->finding);
	require_expansions(attempt, outer, inner);
	if (facts->start_varies)
		attempt_require(attempt,
		                "count the loop on line %u from 0 in each entry: its start may vary, and its "
		                "iterations were matched by their number",
		                line_of(inner->finding));
	if (!is_same_function(&outer->finding->about.place, &inner->finding->about.place))
		attempt_require(attempt, "inline %s first",
		                inner->finding->about.place.function ?: "the function");
}

static bool is_cut_between(const line_list *cuts, uint32_t low, uint32_t high)
{
	vec_each(cut, cuts)
		if (*cut > low && *cut <= high)
			return true;
	return false;
}

void weigh_split(struct attempt *attempt, uint32_t index, const line_list *cuts)
{
	const struct order_loop *loop = attempt_loop(attempt, index);
	const struct loop_finding *finding = loop->finding;
	vec_each(carried, &finding->dependences) {
		uint32_t from = carried->source.line, to = carried->sink.line;
		if (!is_off_the_record(carried))
			continue;
		if (!place_is_in_loop(&carried->source, finding) ||
		    !place_is_in_loop(&carried->sink, finding))
			object_to(attempt, LEGALITY_UNKNOWN, finding, carried);
		else if (is_cut_between(cuts, to, from) ||
		         (carried->medium != MEDIUM_REGISTER && is_cut_between(cuts, from, to)))
			object_to(attempt, LEGALITY_ILLEGAL, finding, carried);
	}
	weigh_memory(attempt, finding);
	if (!verdict_is_safe(finding->verdict))
		weigh_forwarding(attempt, finding, CARRIED_RELOADED);
	attempt_require(attempt,
	                "a local variable that passes from one part of %s to another must become an array",
	                loop->name);
}
