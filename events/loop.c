#include "events/loop.h"

#define MOST_COUNTED (UINT64_C(1) << 60) // so that sums of a few stay in range

const char *reduction_operator(enum reduction reduction)
{
	static const char *const names[REDUCTION_KINDS] = { "",  "+", "*",  "min", "max", "&",
		                                            "|", "^", "&&", "||",  "^" };
	return names[reduction];
}

const char *dependence_kind_name(enum dependence_kind kind)
{
	static const char *const names[DEPENDENCE_KINDS] = { "flow", "anti", "output" };
	return names[kind];
}

void loop_record_charge(struct loop_record *loop, uint32_t parent, uint64_t cost)
{
	uint32_t at = 0;
	while (at < loop->other_parent_count && loop->other_parents[at].id != parent)
		at++;
	if (parent == loop->parent || parent == loop->id || at == MOST_OTHER_PARENTS)
		return;
	if (at == loop->other_parent_count)
		loop->other_parents[loop->other_parent_count++] = (struct other_parent){ parent, 0 };
	loop->other_parents[at].cost = ph_min(loop->other_parents[at].cost + cost, MOST_COUNTED);
}

void loop_record_encode(byte_buffer *out, const struct loop_record *loop)
{
	const uint64_t counts[] = {
		loop->entries,  loop->iterations, loop->longest,       loop->cost,
		loop->run_cost, loop->bytes_read, loop->bytes_written, loop->early_exits
	};
	append_number(out, LOOP_PACKET_LOOP);
	append_number(out, loop->id);
	append_number(out, loop->parent);
	append_place(out, &loop->place);
	append_number(out, loop->column);
	append_number(out, loop->last_line);
	append_string(out, loop->via);
	append_string(out, loop->path);
	append_string(out, loop->directory);
	append_string(out, loop->unit);
	for (size_t at = 0; at < ARRAY_LENGTH(counts); at++)
		append_number(out, counts[at]);
	append_real(out, loop->cost_squares);
	append_real(out, loop->cost_trend);
	append_number(out, loop->doubts);

	append_number(out, loop->exit_line);
	append_number(out, loop->rewritten);
	append_number(out, loop->is_fortran);
	append_number(out, loop->unstored_lines);
	append_number(out, loop->has_unsure_count);
	append_number(out, loop->is_unoptimised);
	append_real(out, loop->mean_squares);
	append_number(out, loop->other_parent_count);
	for (uint32_t at = 0; at < loop->other_parent_count; at++) {
		append_number(out, loop->other_parents[at].id);
		append_number(out, loop->other_parents[at].cost);
	}
}

bool loop_record_decode(struct byte_reader *in, struct loop_record *ret)
{
	uint64_t *const counts[] = {
		&ret->entries,  &ret->iterations, &ret->longest,       &ret->cost,
		&ret->run_cost, &ret->bytes_read, &ret->bytes_written, &ret->early_exits
	};
	ret->id = get_u32(in);
	ret->parent = get_u32(in);
	get_place(in, &ret->place);
	ret->column = get_u32(in);
	ret->last_line = get_u32(in);
	ret->via = get_string(in);
	ret->path = get_string(in);
	ret->directory = get_string(in);
	ret->unit = get_string(in);
	for (size_t at = 0; at < ARRAY_LENGTH(counts); at++)
		*counts[at] = get_up_to(in, MOST_COUNTED);
	ret->cost_squares = get_real(in);
	ret->cost_trend = get_real(in);
	ret->doubts = get_u32(in);

	ret->exit_line = get_u32(in);
	ret->rewritten = get_up_to(in, 1);
	ret->is_fortran = get_up_to(in, 1);
	ret->unstored_lines = get_number(in);
	ret->has_unsure_count = in->at < in->end && get_up_to(in, 1);
	ret->is_unoptimised = in->at < in->end && get_up_to(in, 1);
	ret->mean_squares = in->at < in->end ? get_real(in) : 0;
	ret->other_parent_count = in->at < in->end ? get_up_to(in, MOST_OTHER_PARENTS) : 0;
	for (uint32_t at = 0; at < ret->other_parent_count; at++) {
		ret->other_parents[at].id = get_u32(in);
		ret->other_parents[at].cost = get_up_to(in, MOST_COUNTED);
	}
	return !in->bad;
}

void carried_record_encode(byte_buffer *out, const struct carried_record *carried)
{
	append_number(out, LOOP_PACKET_CARRIED);
	append_number(out, carried->loop);
	append_number(out, carried->kind);
	append_number(out, carried->medium);
	append_string(out, carried->object);
	append_place(out, &carried->source);
	append_place(out, &carried->sink);
	append_number(out, carried->distance);
	append_number(out, carried->reduction);
	append_number(out, carried->flags);
	append_place(out, &carried->declared);
	append_string(out, carried->member);
}

bool carried_record_decode(struct byte_reader *in, struct carried_record *ret)
{
	ret->loop = get_u32(in);
	ret->kind = get_up_to(in, DEPENDENCE_KINDS - 1);
	ret->medium = get_up_to(in, MEDIUM_KINDS - 1);
	ret->object = get_string(in);
	get_place(in, &ret->source);
	get_place(in, &ret->sink);
	ret->distance = get_up_to(in, MOST_COUNTED);
	ret->reduction = get_up_to(in, REDUCTION_KINDS - 1);
	ret->flags = get_u32(in);
	ret->declared = (struct source_place){ 0 };
	if (in->at < in->end)
		get_place(in, &ret->declared);
	ret->member = in->at < in->end ? get_string(in) : NULL;
	return !in->bad;
}
