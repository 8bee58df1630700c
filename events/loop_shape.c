#include "events/loop_shape.h"

uint64_t shape_call_bit(const char *function)
{
	uint32_t hash = 0;
	for (unsigned depth = 0; *function; function++) {
		depth += *function == '<';
		if (!depth)
			hash = *function == ':' ? 0 : hash * 31 + (uint8_t)*function;
		depth -= depth && *function == '>';
	}
	return UINT64_C(1) << hash % 61;
}

size_t loop_shape_strings(struct loop_shape *shape, const char **ret[SHAPE_STRINGS])
{
	struct packing *packing = &shape->packing;
	const char **fixed[] = { &shape->append.output, &shape->append.cursor,  &packing->element,
		                 &packing->counter,     &packing->counter_type, &packing->start,
		                 &packing->bound,       &packing->prologue,     &shape->needs };
	memcpy(ret, fixed, sizeof(fixed));
	for (unsigned at = 0; at < shape->array_count; at++)
		ret[ARRAY_LENGTH(fixed) + at] = &shape->arrays[at].name;
	return ARRAY_LENGTH(fixed) + shape->array_count;
}

static void append_encode(byte_buffer *out, const struct append *append)
{
	append_number(out, append->kind);
	if (!append->kind)
		return;
	append_string(out, append->output);
	append_string(out, append->cursor);
	append_number(out, append->first_line);
	append_number(out, append->last_line);
	append_number(out, append->callee_first_line);
	append_number(out, append->callee_last_line);
}

static void append_decode(struct byte_reader *in, struct append *ret)
{
	if (!(ret->kind = get_up_to(in, APPEND_KINDS - 1)))
		return;
	ret->output = get_string(in);
	ret->cursor = get_string(in);
	ret->first_line = get_u32(in);
	ret->last_line = get_u32(in);
	ret->callee_first_line = get_u32(in);
	ret->callee_last_line = get_u32(in);
	if (!ret->output || !ret->cursor)
		reader_fail(in);
}

static void packing_encode(byte_buffer *out, const struct packing *packing)
{
	append_string(out, packing->element);
	if (!packing->element)
		return;
	append_number(out, packing->element_size);
	append_string(out, packing->counter);
	append_string(out, packing->counter_type);
	append_string(out, packing->start);
	append_string(out, packing->bound);
	append_string(out, packing->prologue);
	const struct text_range ranges[] = { packing->body, packing->target, packing->step };
	for (size_t at = 0; at < ARRAY_LENGTH(ranges); at++) {
		append_number(out, ranges[at].begin);
		append_number(out, ranges[at].end - ranges[at].begin);
	}
	append_number(out, packing->is_container);
}

static struct text_range range_decode(struct byte_reader *in)
{
	uint64_t begin = get_u32(in);
	return (struct text_range){ begin, begin + get_u32(in) };
}

static void packing_decode(struct byte_reader *in, struct packing *ret)
{
	if (!(ret->element = get_string(in)))
		return;
	ret->element_size = get_number(in);
	ret->counter = get_string(in);
	ret->counter_type = get_string(in);
	ret->start = get_string(in);
	ret->bound = get_string(in);
	ret->prologue = get_string(in);
	ret->body = range_decode(in);
	ret->target = range_decode(in);
	ret->step = range_decode(in);
	ret->is_container = get_up_to(in, 1);
	if (!ret->element_size || !ret->counter || !ret->counter_type || !ret->start || !ret->bound)
		reader_fail(in);
}

static void statement_encode(byte_buffer *out, const struct shape_statement *statement)
{
	const uint64_t numbers[] = { statement->first_line,
		                     statement->last_line,
		                     statement->reads,
		                     statement->writes,
		                     statement->calls,
		                     statement->weight,
		                     statement->hides | statement->has_loop << 1 };
	for (size_t at = 0; at < ARRAY_LENGTH(numbers); at++)
		append_number(out, numbers[at]);
}

static void statement_decode(struct byte_reader *in, struct shape_statement *ret)
{
	ret->first_line = get_u32(in);
	ret->last_line = get_u32(in);
	ret->reads = get_number(in);
	ret->writes = get_number(in);
	ret->calls = get_number(in);
	ret->weight = get_u32(in);
	uint64_t flags = get_number(in);
	ret->hides = flags & 1;
	ret->has_loop = flags & 2;
}

void loop_shape_encode(byte_buffer *out, const struct loop_shape *shape)
{
	append_number(out, shape->folds_elements | shape->has_more_arrays << 1 | shape->scatters << 2 |
	                           shape->needs_count << 3 | !!shape->needs << 4);
	if (shape->needs)
		append_string(out, shape->needs);
	append_encode(out, &shape->append);
	packing_encode(out, &shape->packing);
	append_number(out, shape->array_count);
	for (const struct array_read *read = shape->arrays; read < shape->arrays + shape->array_count;
	     read++) {
		append_string(out, read->name);
		append_number(out, read->lines);
		append_number(out, read->is_elementwise);
	}
	append_number(out, shape->statement_count);
	for (unsigned at = 0; at < shape->statement_count; at++)
		statement_encode(out, &shape->statements[at]);
}

void loop_shape_decode(struct byte_reader *in, struct loop_shape *ret)
{
	uint64_t flags = get_number(in);
	*ret = (struct loop_shape){ .is_known = true,
		                    .folds_elements = flags & 1,
		                    .has_more_arrays = flags & 2,
		                    .scatters = flags & 4,
		                    .needs_count = flags & 8,
		                    .needs = flags & 16 ? get_string(in) : NULL };
	append_decode(in, &ret->append);
	packing_decode(in, &ret->packing);
	ret->array_count = get_up_to(in, SHAPE_ARRAYS);
	for (struct array_read *read = ret->arrays; read < ret->arrays + ret->array_count; read++) {
		read->name = get_string(in) ?: "";
		read->lines = get_number(in);
		read->is_elementwise = get_up_to(in, 1);
	}
	ret->statement_count = get_up_to(in, SHAPE_STATEMENTS);
	for (unsigned at = 0; at < ret->statement_count; at++)
		statement_decode(in, &ret->statements[at]);
}
