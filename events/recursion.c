#include "events/recursion.h"

static void depths_encode(byte_buffer *out, const uint64_t *numbers)
{
	for (size_t depth = 0; depth < WATCHED_DEPTHS; depth++)
		append_number(out, numbers[depth]);
}

static void depths_decode(struct byte_reader *in, uint64_t *numbers)
{
	for (size_t depth = 0; depth < WATCHED_DEPTHS; depth++)
		numbers[depth] = get_number(in);
}

void recursion_record_encode(byte_buffer *out, const struct recursion_record *record)
{
	append_number(out, LOOP_PACKET_RECURSION);
	append_number(out, record->loop);
	append_number(out, record->doubts);
	depths_encode(out, record->largest);
	append_number(out, record->sites.count);
	vec_each(site, &record->sites) {
		append_number(out, site->line);
		append_number(out, site->column);
		append_number(out, site->follows);
		append_number(out, site->conflicts);
		depths_encode(out, site->calls);
		depths_encode(out, site->costs);
	}
	append_number(out, record->inner_loops.count);
	vec_each(loop, &record->inner_loops)
		append_number(out, *loop);
}

bool recursion_record_decode(struct byte_reader *in, struct recursion_record *ret)
{
	*ret = (struct recursion_record){ .loop = get_u32(in) };
	ret->doubts = get_u32(in);
	depths_decode(in, ret->largest);
	for (uint64_t left = get_up_to(in, MOST_CALL_SITES); left; left--) {
		struct call_site *site = vec_push(&ret->sites, (struct call_site){ .line = get_u32(in) });
		site->column = get_u32(in);
		site->follows = get_number(in);
		site->conflicts = get_number(in);
		depths_decode(in, site->calls);
		depths_decode(in, site->costs);
	}
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&ret->inner_loops, get_u32(in));
	return !in->bad;
}

void recursion_record_free(struct recursion_record *record)
{
	vec_free(&record->sites);
	vec_free(&record->inner_loops);
}

unsigned recursion_site_at(struct recursion_record *record, uint32_t line, uint32_t column)
{
	unsigned at = 0;
	while (at < record->sites.count &&
	       (record->sites.items[at].line != line || record->sites.items[at].column != column))
		at++;
	if (at == record->sites.count && at < MOST_CALL_SITES)
		vec_push(&record->sites, (struct call_site){ .line = line, .column = column });
	return at;
}

static void offsets_encode(byte_buffer *out, const offset_list *offsets)
{
	append_number(out, offsets->count);
	vec_each(offset, offsets)
		append_number(out, *offset);
}

static void task_loop_encode(byte_buffer *out, const struct task_loop_facts *loop)
{
	const char *const texts[] = { loop->first_privates, loop->privates, loop->path,
		                      loop->depth,          loop->limit,    loop->cursor };
	const uint64_t numbers[] = { loop->whole.begin,       loop->whole.end, loop->task.begin,
		                     loop->task.end,          loop->is_proved, loop->is_lone,
		                     loop->has_one_statement, loop->continues };
	for (size_t at = 0; at < ARRAY_LENGTH(numbers); at++)
		append_number(out, numbers[at]);
	for (size_t at = 0; at < ARRAY_LENGTH(texts); at++)
		append_string(out, texts[at]);
	offsets_encode(out, &loop->atomics);
	offsets_encode(out, &loop->path_mentions);
	offsets_encode(out, &loop->callers);
}

void recursion_facts_encode(byte_buffer *out, const struct recursion_facts *facts)
{
	const char *const texts[] = { facts->obstacle, facts->name, facts->result_type, facts->arguments };
	const uint64_t numbers[] = { facts->hazards,        facts->is_proved, facts->needs_static,
		                     facts->whole.begin,    facts->whole.end, facts->name_offset,
		                     facts->parameters_end, facts->body,      facts->calls.count };
	for (size_t at = 0; at < ARRAY_LENGTH(texts); at++)
		append_string(out, texts[at]);
	for (size_t at = 0; at < ARRAY_LENGTH(numbers); at++)
		append_number(out, numbers[at]);
	vec_each(call, &facts->calls) {
		const uint64_t parts[] = { call->form,          call->group,       call->line,
			                   call->column,        call->last_line,   call->last_column,
			                   call->range.begin,   call->range.end,   call->statement.begin,
			                   call->statement.end, call->name,        call->declared,
			                   call->ends_function, call->guard.begin, call->guard.end,
			                   call->is_negated,    call->needs_braces };
		for (size_t at = 0; at < ARRAY_LENGTH(parts); at++)
			append_number(out, parts[at]);
	}
	if (facts->loop.whole.end)
		task_loop_encode(out, &facts->loop);
}

static uint64_t get_between(struct byte_reader *in, uint64_t least, uint64_t most)
{
	uint64_t value = get_up_to(in, most);
	return value >= least ? value : reader_fail(in);
}

static struct text_range get_within(struct byte_reader *in, uint64_t least, uint64_t most)
{
	uint64_t begin = get_between(in, least, most);
	return (struct text_range){ begin, get_between(in, begin, most) };
}

static struct self_call call_decode(struct byte_reader *in, const struct recursion_facts *facts)
{
	struct self_call call = { .form = get_up_to(in, CALL_HOISTED) };
	call.group = get_u32(in);
	call.line = get_u32(in);
	call.column = get_u32(in);
	call.last_line = get_u32(in);
	call.last_column = get_u32(in);
	call.range = get_within(in, facts->body, facts->whole.end);
	call.statement.begin = get_between(in, facts->body + 1, call.range.begin);
	call.statement.end = get_between(in, call.range.end, facts->whole.end);
	call.name = get_between(in, call.range.begin, call.range.end);
	call.declared = get_up_to(in, call.range.begin);
	call.ends_function = get_up_to(in, 1);
	call.guard = get_within(in, 0, call.range.begin);
	call.is_negated = get_up_to(in, 1);
	call.needs_braces = get_up_to(in, 1);
	if (call.name + strlen(facts->name) >= call.range.end ||
	    (call.declared && call.declared < call.statement.begin))
		reader_fail(in);
	return call;
}

static offset_list offsets_decode(struct byte_reader *in, uint64_t least, uint64_t most)
{
	offset_list offsets = { 0 };
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		least = *vec_push(&offsets, get_between(in, least, most)) + 1;
	return offsets;
}

static void task_loop_decode(struct byte_reader *in, struct recursion_facts *facts)
{
	struct task_loop_facts *loop = &facts->loop;
	const char **const texts[] = { &loop->first_privates, &loop->privates, &loop->path,
		                       &loop->depth,          &loop->limit,    &loop->cursor };
	bool *const flags[] = { &loop->is_proved, &loop->is_lone, &loop->has_one_statement,
		                &loop->continues };
	loop->whole = get_within(in, facts->body + 1, facts->whole.end);
	loop->task = get_within(in, loop->whole.begin, loop->whole.end);
	for (size_t at = 0; at < ARRAY_LENGTH(flags); at++)
		*flags[at] = get_up_to(in, 1);
	for (size_t at = 0; at < ARRAY_LENGTH(texts); at++)
		*texts[at] = get_line(in);
	loop->atomics = offsets_decode(in, loop->task.begin, loop->task.end);
	loop->path_mentions = offsets_decode(in, loop->task.begin, loop->task.end);
	loop->callers = offsets_decode(in, facts->whole.end, UINT32_MAX);
	if (!facts->calls.count || (loop->path ? !loop->depth || !loop->limit : loop->path_mentions.count))
		reader_fail(in);
}

bool recursion_facts_decode(struct packed_facts packed, struct recursion_facts *ret)
{
	struct byte_reader reader = { .at = packed.bytes, .end = packed.bytes + packed.size }, *in = &reader;
	*ret = (struct recursion_facts){ .obstacle = get_string(in) };
	ret->name = get_string(in);
	ret->result_type = get_string(in);
	ret->arguments = get_string(in);
	if (ret->obstacle || !ret->name || !ret->arguments)
		return ret->obstacle;
	ret->hazards = get_u32(in);
	ret->is_proved = get_up_to(in, 1);
	ret->needs_static = get_up_to(in, 1);
	ret->whole = get_within(in, 0, UINT32_MAX);
	ret->name_offset = get_between(in, ret->whole.begin, ret->whole.end);
	ret->parameters_end = get_between(in, ret->name_offset + strlen(ret->name), ret->whole.end);
	ret->body = get_between(in, ret->parameters_end, ret->whole.end - 1);
	for (uint64_t left = get_up_to(in, MOST_CALL_SITES); left && !in->bad; left--)
		vec_push(&ret->calls, call_decode(in, ret));
	if (in->at < in->end)
		task_loop_decode(in, ret);
	return !in->bad;
}

void task_loop_facts_free(struct task_loop_facts *facts)
{
	vec_free(&facts->atomics);
	vec_free(&facts->path_mentions);
	vec_free(&facts->callers);
	*facts = (struct task_loop_facts){ 0 };
}

void recursion_facts_free(struct recursion_facts *facts)
{
	vec_free(&facts->calls);
	task_loop_facts_free(&facts->loop);
}
