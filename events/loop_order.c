#include "events/loop_order.h"

static void statements_encode(byte_buffer *out, const struct order_facts *facts)
{
	append_number(out, facts->statements.count);
	vec_each(statement, &facts->statements) {
		text_range_encode(out, statement->range);
		append_string(out, statement->type);
		append_number(out, statement->first_line);
		append_number(out, statement->last_line);
		append_number(out, statement->traits);
		append_number(out, statement->weight);
		append_number(out, statement->conflicts);
	}
	append_number(out, facts->callees.count);
	vec_each(callee, &facts->callees) {
		append_string(out, callee->file);
		append_number(out, callee->first);
		append_number(out, callee->last);
		append_number(out, callee->callers);
	}
}

static void statements_decode(struct byte_reader *in, struct order_facts *facts)
{
	for (uint64_t left = get_up_to(in, MOST_STATEMENTS); left && !in->bad; left--) {
		struct body_statement *statement = vec_push(
			&facts->statements, (struct body_statement){ .range = text_range_decode(in) });
		statement->type = get_line(in);
		statement->first_line = get_u32(in);
		statement->last_line = get_u32(in);
		statement->traits = get_u32(in);
		statement->weight = get_u32(in);
		statement->conflicts = get_u32(in);
	}
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		struct callee_lines *callee =
			vec_push(&facts->callees, (struct callee_lines){ .file = get_line(in) ?: "" });
		callee->first = get_u32(in);
		callee->last = get_u32(in);
		callee->callers = get_u32(in);
	}
}

static void uses_encode(byte_buffer *out, const struct order_facts *facts)
{
	append_number(out, facts->rows.count);
	vec_each(row, &facts->rows) {
		append_number(out, row->uses);
		append_number(out, row->writes);
		append_number(out, row->variable);
		append_number(out, row->is_stream);
		append_number(out, row->is_lent);
	}
	append_number(out, facts->variables.count);
	vec_each(variable, &facts->variables) {
		append_string(out, variable->name);
		append_string(out, variable->type);
		append_number(out, variable->declared);
		append_number(out, variable->uses);
		append_number(out, variable->writes);
		append_number(out, variable->addressed);
		append_number(out, variable->is_copyable);
		append_number(out, variable->is_element);
	}
}

static void uses_decode(struct byte_reader *in, struct order_facts *facts)
{
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		struct row_use *row = vec_push(&facts->rows, (struct row_use){ .uses = get_u32(in) });
		row->writes = get_u32(in);
		row->variable = get_u32(in);
		row->is_stream = get_number(in);
		row->is_lent = get_number(in);
	}
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		struct body_variable *variable =
			vec_push(&facts->variables, (struct body_variable){ .name = get_line(in) ?: "" });
		variable->type = get_line(in);
		variable->declared = get_u32(in);
		variable->uses = get_u32(in);
		variable->writes = get_u32(in);
		variable->addressed = get_u32(in);
		variable->is_copyable = get_number(in);
		variable->is_element = get_number(in);
	}
}

static void search_encode(byte_buffer *out, const struct search_facts *search)
{
	append_number(out, search->exits.count);
	vec_each(exit, &search->exits)
		text_range_encode(out, *exit);
	append_number(out, search->ends_with_exit);
	append_string(out, search->before_start);
	append_string(out, search->after_start);
}

static void search_decode(struct byte_reader *in, struct search_facts *search)
{
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&search->exits, text_range_decode(in));
	search->ends_with_exit = get_number(in);
	search->before_start = get_line(in) ?: "";
	search->after_start = get_line(in) ?: "";
}

#define WAVEFRONT_TEXTS(wave)                                                                                \
	{                                                                                                    \
		&(wave)->outer, &(wave)->inner, &(wave)->declaration, &(wave)->start, &(wave)->bound,        \
			&(wave)->test, &(wave)->step                                                         \
	}

static void wavefront_encode(byte_buffer *out, const struct wavefront_facts *wave)
{
	const char *const *texts[] = WAVEFRONT_TEXTS(wave);
	text_range_encode(out, wave->header);
	text_range_encode(out, wave->whole);
	for (size_t at = 0; at < ARRAY_LENGTH(texts); at++)
		append_string(out, *texts[at]);
	append_number(out, wave->outer_descends | wave->inner_descends << 1 | wave->is_inclusive << 2 |
	                           wave->is_wide_unsigned << 3 | wave->looks_ahead << 4);
	append_number(out, wave->rows);
}

static void wavefront_decode(struct byte_reader *in, struct wavefront_facts *wave)
{
	const char **texts[] = WAVEFRONT_TEXTS(wave);
	wave->header = text_range_decode(in);
	wave->whole = text_range_decode(in);
	for (size_t at = 0; at < ARRAY_LENGTH(texts); at++)
		*texts[at] = get_line(in) ?: "";
	uint64_t flags = get_number(in);
	wave->outer_descends = flags & 1;
	wave->inner_descends = flags & 2;
	wave->is_inclusive = flags & 4;
	wave->is_wide_unsigned = flags & 8;
	wave->looks_ahead = flags & 16;
	wave->rows = get_number(in);
}

static void bands_encode(byte_buffer *out, const struct band_facts *bands)
{
	append_number(out, bands->passes.count);
	vec_each(pass, &bands->passes) {
		append_number(out, pass->digest);
		text_range_encode(out, pass->whole);
		append_number(out, pass->header_end);
		append_number(out, pass->body);
		append_number(out, pass->waits | !!pass->reversed << 1);
		append_string(out, pass->reversed);
	}
	append_number(out, bands->switches.count);
	vec_each(condition, &bands->switches)
		append_string(out, *condition);
	append_number(out, bands->rows);
}

static void bands_decode(struct byte_reader *in, struct band_facts *bands)
{
	for (uint64_t left = get_up_to(in, MOST_PASSES); left && !in->bad; left--) {
		struct band_pass *pass =
			vec_push(&bands->passes, (struct band_pass){ .digest = get_number(in) });
		pass->whole = text_range_decode(in);
		pass->header_end = get_number(in);
		pass->body = get_number(in);
		uint64_t flags = get_number(in);
		const char *reversed = get_line(in) ?: "";
		pass->waits = flags & 1;
		pass->reversed = flags & 2 ? reversed : NULL;
	}
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&bands->switches, get_line(in) ?: "");
	bands->rows = get_number(in);
}

void band_facts_free(struct band_facts *bands)
{
	vec_free(&bands->passes);
	vec_free(&bands->switches);
}

void order_facts_encode(byte_buffer *out, const struct order_facts *facts)
{
	append_string(out, facts->obstacle);
	append_number(out, facts->jumps_out);
	append_number(out, facts->is_canonical);
	statements_encode(out, facts);
	uses_encode(out, facts);
	search_encode(out, &facts->search);
	wavefront_encode(out, &facts->wavefront);
	if (facts->bands.passes.count)
		bands_encode(out, &facts->bands);
}

bool order_facts_decode(struct packed_facts packed, struct order_facts *ret)
{
	*ret = (struct order_facts){ 0 };
	if (!packed.size)
		return false;
	struct byte_reader in = { .at = packed.bytes, .end = packed.bytes + packed.size };
	ret->obstacle = get_line(&in);
	ret->jumps_out = get_number(&in);
	ret->is_canonical = get_number(&in);
	statements_decode(&in, ret);
	uses_decode(&in, ret);
	search_decode(&in, &ret->search);
	wavefront_decode(&in, &ret->wavefront);
	if (in.at < in.end)
		bands_decode(&in, &ret->bands);
	return !in.bad;
}

void order_facts_free(struct order_facts *facts)
{
	vec_free(&facts->statements);
	vec_free(&facts->callees);
	vec_free(&facts->rows);
	vec_free(&facts->variables);
	vec_free(&facts->search.exits);
	band_facts_free(&facts->bands);
}
