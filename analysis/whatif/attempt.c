#include "analysis/whatif/attempt.h"

#include "core/words.h"

struct attempt attempt_copy(const struct attempt *attempt)
{
	struct attempt copy = { attempt->recording,
		                attempt->original,
		                order_copy(&attempt->order),
		                attempt->steps,
		                .evidence = attempt->evidence,
		                .rests_on_record = attempt->rests_on_record,
		                .guesses_lines = attempt->guesses_lines };
	copy.evidence.reason = ph_strdup(attempt->evidence.reason);
	vec_each(condition, &attempt->conditions)
		vec_push(&copy.conditions, ph_strdup(*condition));
	return copy;
}

void attempt_free(struct attempt *attempt)
{
	order_free(&attempt->order);
	free(attempt->evidence.reason);
	vec_each(condition, &attempt->conditions)
		free(*condition);
	vec_free(&attempt->conditions);
}

void attempt_object(struct attempt *attempt, enum legality legality, const struct carried_record *carried,
                    const char *format, ...)
{
	if (legality <= attempt->evidence.legality)
		return;
	va_list args;
	va_start(args, format);
	free(attempt->evidence.reason);
	attempt->evidence = (struct ruling){ legality, ph_vformat(format, args), .has_dependence = carried };
	va_end(args);
	if (carried)
		attempt->evidence.dependence =
			(struct broken_dependence){ carried->kind, carried->object, carried->source.line,
			                            carried->sink.line };
}

void attempt_require(struct attempt *attempt, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *condition = ph_vformat(format, args);
	va_end(args);
	if (vec_has_text(&attempt->conditions, condition))
		free(condition);
	else
		vec_push(&attempt->conditions, condition);
}

const struct loop_facts *find_blurred(const struct recording *recording)
{
	vec_each(facts, &recording->facts)
		if (facts->is_blurred ||
		    facts->finding->about.doubts & (DOUBT_REORDERED | DOUBT_MERGED_STORES))
			return facts;
	return NULL;
}

struct ruling attempt_rule(struct attempt *attempt)
{
	struct ruling seen = compare_with_original(attempt), ruling = attempt->evidence;
	const struct loop_facts *blurred = find_blurred(attempt->recording);
	if (seen.legality && !blurred && !attempt->guesses_lines)
		return seen;
	free(seen.reason);
	bool needs_record =
		ruling.legality != LEGALITY_ILLEGAL && (seen.legality || attempt->rests_on_record);
	if (needs_record && attempt->guesses_lines)
		return (struct ruling){ LEGALITY_UNKNOWN,
			                .reason = ph_strdup("the body calls functions, and the trace does "
			                                    "not say from which of its lines") };
	if (needs_record && blurred)
		return (struct ruling){
			LEGALITY_UNKNOWN,
			.reason = ph_format(
				"the compiler rewrote the loop on line %u, so its recorded iterations are "
				"not the source's; a build with -O1 or -O0 gives a sharper answer",
				blurred->finding->about.place.line),
			.suspect = seen.dependence.object
		};
	ruling.reason = ph_strdup(ruling.reason);
	return ruling;
}
