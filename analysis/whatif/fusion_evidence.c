// What speaks against a fusion. The findings compare no two loops, so this leans on their source.
#include "analysis/whatif/attempt.h"

/** The samples leave local scalars out, so the text must show that the other loop has no use for them. */
static void weigh_scalars(struct attempt *attempt, const struct loop_finding *writer,
                          const struct loop_finding *other, struct text_span between)
{
	const struct source_text *text = recording_facts(attempt->recording, other)->text;
	struct text_span body = source_text_span(text, other->about.place.line, other->about.last_line);
	bool is_first = line_of(writer) < line_of(other);
	if (!writer->source || writer->source->unread || !text->bytes) {
		attempt_object(attempt, LEGALITY_UNKNOWN, NULL,
		               "only the source can tell whether the loops share a local variable, and it "
		               "was not read");
		return;
	}
	vec_each(written, &writer->source->written) {
		const struct loop_variable *theirs = variable_named(other, written->name);
		struct carried_record carried = { .kind = is_first ? DEPENDENCE_FLOW : DEPENDENCE_ANTI,
			                          .object = written->name };
		carried.source.line = is_first ? written->write_line : line_of(other);
		carried.sink.line = is_first ? line_of(other) : written->write_line;
		if (written->form != WRITTEN_SCALAR || written->role == ROLE_COUNTER ||
		    (is_first && !written->read_later) || (theirs && theirs->sharing < SHARING_LINEAR))
			continue;
		if (span_mentions(between, written->name) && (is_first || span_mentions(body, written->name)))
			attempt_object(
				attempt, LEGALITY_UNKNOWN, NULL,
				"the code between the loops uses %s, which the loop on line %u changes",
				written->name, line_of(writer));
		else if (span_mentions(body, written->name) &&
		         !(theirs && theirs->reduction && theirs->reduction == written->reduction))
			attempt_object(
				attempt, LEGALITY_ILLEGAL, &carried,
				"the loop on line %u uses %s, which line %u would be changing meanwhile",
				line_of(other), written->name, written->write_line);
	}
}

/** What ran between two outermost loops is in no sample. */
static void weigh_between(struct attempt *attempt, const struct loop_finding *first,
                          const struct loop_finding *second, struct text_span between)
{
	if (!span_has_names(between))
		return;
	attempt_require(attempt, "move what lies between lines %u and %u before the fused loop",
	                first->about.last_line, line_of(second));
	if (!attempt->recording->misses_between)
		return;
	bool may_touch = span_has_call(between);
	vec_each(array, &attempt->recording->arrays)
		may_touch |= span_mentions(between, array->name);
	if (may_touch || memchr(between.begin, '[', between.end - between.begin))
		attempt_object(
			attempt, LEGALITY_UNKNOWN, NULL,
			"the code between lines %u and %u may use the loops' data, and was not recorded",
			first->about.last_line, line_of(second));
}

/** Whether one loop writes an array that the other uses. */
static bool overwrites(const struct recording *recording, const struct loop_finding *writer,
                       const struct loop_finding *user)
{
	enum { WRITTEN = 1, USED = 2 };
	const struct order *order = &recording->order;
	uint32_t writing = recording_facts(recording, writer)->loop,
		 using = recording_facts(recording, user)->loop;
	uint8_t *marks = ph_calloc(recording->arrays.count + 1, 1);
	bool found = false;
	vec_each(row, &order->rows) {
		if (row->access == NO_ACCESS)
			continue;
		const struct recorded_access *access = &recording->accesses.items[row->access];
		uint8_t *mark = &marks[recording->variables.items[access->variable].array];
		*mark |= (access->is_write && row_is_in(order, row, writing) ? WRITTEN : 0) |
		         (row_is_in(order, row, using) ? USED : 0);
		found |= *mark == (WRITTEN | USED);
	}
	free(marks);
	return found;
}

/** Two functions of a library may share it, as rand and random do. */
static bool keeps_library_state(const struct loop_finding *loop)
{
	vec_each(carried, &loop->dependences)
		if (carried->medium == MEDIUM_LIBRARY)
			return true;
	return false;
}

static void weigh_fusion_of(struct attempt *attempt, const struct loop_finding *first,
                            const struct loop_finding *second)
{
	struct text_span between = source_text_span(recording_facts(attempt->recording, first)->text,
	                                            first->about.last_line + 1, line_of(second) - 1);
	weigh_course(attempt, first);
	weigh_course(attempt, second);
	if (overwrites(attempt->recording, second, first))
		weigh_forwarding(attempt, first, CARRIED_RELOADED | CARRIED_STORED);
	vec_each(carried, &first->dependences)
		if (carried->medium >= MEDIUM_LIBRARY && find_twin(second, carried))
			object_to(attempt, LEGALITY_ILLEGAL, first, carried);
		else if (carried->medium == MEDIUM_LIBRARY && keeps_library_state(second))
			object_to(attempt, LEGALITY_UNKNOWN, first, carried);
	if (first == second)
		return;
	weigh_scalars(attempt, first, second, between);
	weigh_scalars(attempt, second, first, between);
	weigh_between(attempt, first, second, between);
}

void weigh_fusion(struct attempt *attempt, uint32_t first, uint32_t second)
{
	const struct order_loop *into = attempt_loop(attempt, first), *other = attempt_loop(attempt, second);
	weigh_fusion_of(attempt, into->finding, other->finding);
	if (into->fused)
		weigh_fusion_of(attempt, into->fused, other->finding);
	rest_on_record(attempt);
}
