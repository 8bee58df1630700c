#include "events/loop_run.h"

void program_traits_encode(byte_buffer *out, uint32_t traits)
{
	append_number(out, LOOP_PACKET_TRAITS);
	append_number(out, traits);
}

bool program_traits_decode(struct byte_reader *in, uint32_t *ret)
{
	*ret = get_u32(in);
	return !in->bad;
}

void coverage_record_encode(byte_buffer *out, const struct coverage_record *coverage)
{
	append_number(out, LOOP_PACKET_COVERAGE);
	append_string(out, coverage->file);
	append_string(out, coverage->path);
	append_number(out, coverage->lines.count);
	vec_each(line, &coverage->lines) {
		append_number(out, line->line);
		append_number(out, line->flags);
	}
	append_number(out, coverage->calls.count);
	vec_each(call, &coverage->calls) {
		append_number(out, call->line);
		append_string(out, call->callee);
		append_number(out, call->has_run);
		append_number(out, call->is_inlined);
	}
}

bool coverage_record_decode(struct byte_reader *in, struct coverage_record *ret)
{
	*ret = (struct coverage_record){ 0 };
	ret->file = get_string(in);
	ret->path = get_string(in);
	for (uint32_t left = get_u32(in); left && !in->bad; left--) {
		struct covered_line *line =
			vec_push(&ret->lines, (struct covered_line){ .line = get_u32(in) });
		line->flags = get_u32(in);
	}
	for (uint32_t left = get_u32(in); left && !in->bad; left--) {
		struct covered_call *call =
			vec_push(&ret->calls, (struct covered_call){ .line = get_u32(in) });
		call->callee = get_string(in);
		call->has_run = get_up_to(in, 1);
		call->is_inlined = get_up_to(in, 1);
	}
	return !in->bad && ret->file && ret->path;
}

void coverage_record_free(struct coverage_record *coverage)
{
	vec_free(&coverage->lines);
	vec_free(&coverage->calls);
}

void hidden_record_encode(byte_buffer *out, const struct hidden_record *hidden)
{
	append_number(out, LOOP_PACKET_HIDDEN);
	append_number(out, hidden->loop);
	append_number(out, hidden->kind);
	append_string(out, hidden->name);
	append_place(out, &hidden->declared);
	append_place(out, &hidden->place);
	append_number(out, hidden->directions);
}

bool hidden_record_decode(struct byte_reader *in, struct hidden_record *ret)
{
	ret->loop = get_u32(in);
	ret->kind = get_up_to(in, HIDDEN_KINDS - 1);
	ret->name = get_string(in);
	get_place(in, &ret->declared);
	get_place(in, &ret->place);
	ret->directions = get_up_to(in, DIRECTION_UPDATE);
	return !in->bad;
}

void function_record_encode(byte_buffer *out, const struct function_record *function)
{
	append_number(out, LOOP_PACKET_FUNCTION);
	append_string(out, function->name);
	vec_each(site, &function->sites)
		text_site_encode(out, site);
}

bool function_record_decode(struct byte_reader *in, struct function_record *ret)
{
	*ret = (struct function_record){ .name = get_string(in) };
	while (in->at < in->end)
		vec_push(&ret->sites, text_site_decode(in, 0));
	return !in->bad && ret->name;
}
