#include "events/loop_edit.h"

void text_range_encode(byte_buffer *out, struct text_range range)
{
	append_number(out, range.begin);
	append_number(out, range.end - range.begin);
}

struct text_range text_range_decode(struct byte_reader *in)
{
	uint64_t begin = get_u32(in);
	return (struct text_range){ begin, begin + get_u32(in) };
}

const char *get_line(struct byte_reader *in)
{
	const char *text = get_string(in);
	if (text && strpbrk(text, "\r\n"))
		reader_fail(in);
	return text;
}

static void scatter_encode(byte_buffer *out, const struct scatter_facts *scatter)
{
	append_number(out, scatter->folds.count);
	vec_each(fold, &scatter->folds) {
		text_range_encode(out, fold->target);
		text_range_encode(out, fold->value);
		append_number(out, fold->is_passed ? 2 : fold->subtracts);
	}
	if (!scatter->folds.count)
		return;
	append_string(out, scatter->type);
	append_string(out, scatter->term_type);
	append_string(out, scatter->most_text);
	append_number(out, scatter->most);
}

static struct scatter_facts scatter_decode(struct byte_reader *in)
{
	struct scatter_facts scatter = { 0 };
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		struct scattered_fold fold = { .target = text_range_decode(in) };
		fold.value = text_range_decode(in);
		uint64_t form = get_up_to(in, 2);
		fold.subtracts = form == 1;
		fold.is_passed = form == 2;
		if (fold.value.begin < fold.target.end)
			reader_fail(in);
		vec_push(&scatter.folds, fold);
	}
	if (!scatter.folds.count)
		return scatter;
	scatter.type = get_line(in);
	scatter.term_type = get_line(in);
	scatter.most_text = get_line(in);
	scatter.most = get_u32(in);
	if (!scatter.type || !scatter.term_type || !scatter.most_text)
		reader_fail(in);
	return scatter;
}

size_t folds_in_common(const struct scatter_facts *a, const struct scatter_facts *b)
{
	size_t count = 0;
	vec_each(fold, &a->folds)
		vec_each(other, &b->folds)
			count += fold->target.begin == other->target.begin;
	return count;
}

static void object_encode(byte_buffer *out, const struct edit_object *object)
{
	append_string(out, object->name);
	append_string(out, object->spelling);
	append_string(out, object->type);
	append_number(out, object->hazards);
	append_number(out, object->size);
	append_number(out, object->rule);
	append_string(out, object->leader);
	append_string(out, object->vector);
	append_number(out, object->atomics.count);
	vec_each(begin, &object->atomics)
		append_number(out, *begin);
	append_number(out, object->mentions.count);
	vec_each(mention, &object->mentions)
		text_range_encode(out, *mention);
	append_number(out, object->terms.count);
	vec_each(term, &object->terms) {
		text_range_encode(out, term->statement);
		text_range_encode(out, term->range);
		append_string(out, term->type);
	}
	scatter_encode(out, &object->scatter);
}

static struct fold_term term_decode(struct byte_reader *in)
{
	struct fold_term term = { .statement = text_range_decode(in) };
	term.range = text_range_decode(in);
	term.type = get_line(in);
	if (!term.type || term.range.begin < term.statement.begin || term.range.end > term.statement.end)
		reader_fail(in);
	return term;
}

static struct edit_object object_decode(struct byte_reader *in)
{
	struct edit_object object = { .name = get_line(in) };
	object.spelling = get_line(in);
	object.type = get_line(in);
	object.hazards = get_u32(in);
	object.size = get_number(in);
	object.rule = get_up_to(in, EXTREME_RULES - 1);
	object.leader = get_string(in);
	object.vector = get_line(in);
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&object.atomics, get_u32(in));
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&object.mentions, text_range_decode(in));
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&object.terms, term_decode(in));
	object.scatter = scatter_decode(in);
	if (!object.name)
		reader_fail(in);
	return object;
}

void edit_facts_encode(byte_buffer *out, const struct edit_facts *facts)
{
	append_number(out, facts->hazards);
	for (size_t at = 0; at < LOOP_TEXTS; at++)
		append_string(out, facts->texts[at]);
	text_range_encode(out, facts->whole);
	text_range_encode(out, facts->body);
	append_number(out, facts->header_end);
	append_number(out, facts->inner_loop);
	text_range_encode(out, facts->folding);
	append_number(out, facts->objects.count);
	vec_each(object, &facts->objects)
		object_encode(out, object);
	packed_facts_encode(out, facts->order);
	append_number(out, facts->copies.count);
	vec_each(copy, &facts->copies)
		copy_facts_encode(out, copy);
	append_string(out, facts->downward);
}

bool edit_facts_decode(struct packed_facts packed, struct edit_facts *ret)
{
	*ret = (struct edit_facts){ 0 };
	if (!packed.size)
		return false;
	struct byte_reader in = { .at = packed.bytes, .end = packed.bytes + packed.size };
	ret->hazards = get_u32(&in);
	for (size_t at = 0; at < LOOP_TEXTS; at++)
		ret->texts[at] = get_line(&in);
	ret->whole = text_range_decode(&in);
	ret->body = text_range_decode(&in);
	ret->header_end = get_u32(&in);
	ret->inner_loop = get_u32(&in);
	ret->folding = text_range_decode(&in);
	for (uint64_t left = get_number(&in); left && !in.bad; left--)
		vec_push(&ret->objects, object_decode(&in));
	ret->order = packed_facts_decode(&in);
	for (uint64_t left = get_number(&in); left && !in.bad; left--)
		vec_push(&ret->copies, copy_facts_decode(&in));
	ret->downward = get_line(&in);
	return !in.bad;
}

const struct edit_object *edit_object_named(const struct edit_facts *facts, const char *name)
{
	vec_each(object, &facts->objects)
		if (name && strcmp(object->name, name) == 0)
			return object;
	return NULL;
}

static const char *if_same(const char *a, const char *b)
{
	return a && b && strcmp(a, b) == 0 ? a : NULL;
}

static bool have_same_terms(const struct edit_object *a, const struct edit_object *b)
{
	for (size_t at = 0; a->terms.count == b->terms.count && at < a->terms.count; at++)
		if (a->terms.items[at].range.end != b->terms.items[at].range.end ||
		    !if_same(a->terms.items[at].type, b->terms.items[at].type))
			return false;
	return a->terms.count == b->terms.count;
}

static bool have_same_atomics(const struct edit_object *a, const struct edit_object *b)
{
	return a->atomics.count && a->atomics.count == b->atomics.count &&
	       memcmp(a->atomics.items, b->atomics.items, a->atomics.count * sizeof(*a->atomics.items)) == 0;
}

// Frees both.
static bool are_alike(byte_buffer *a, byte_buffer *b)
{
	bool are = a->count == b->count && memcmp(a->items, b->items, a->count) == 0;
	vec_free(a);
	vec_free(b);
	return are;
}

static bool have_same_scatter(const struct edit_object *a, const struct edit_object *b)
{
	byte_buffer left = { 0 }, right = { 0 };
	scatter_encode(&left, &a->scatter);
	scatter_encode(&right, &b->scatter);
	return are_alike(&left, &right);
}

static bool has_same_copy(const struct edit_facts *facts, const struct copy_facts *copy)
{
	vec_each(other, &facts->copies) {
		byte_buffer left = { 0 }, right = { 0 };
		copy_facts_encode(&left, copy);
		copy_facts_encode(&right, other);
		if (are_alike(&left, &right))
			return true;
	}
	return false;
}

static void merge_object(struct edit_object *into, const struct edit_object *other)
{
	into->spelling = if_same(into->spelling, other->spelling);
	into->type = if_same(into->type, other->type);
	into->leader = into->leader ?: other->leader;
	into->vector =
		into->mentions.count == other->mentions.count ? if_same(into->vector, other->vector) : NULL;
	if (!have_same_atomics(into, other))
		into->atomics.count = 0;
	if (!have_same_scatter(into, other))
		into->scatter.folds.count = 0;
	into->hazards |= other->hazards;
	into->size = ph_max(into->size, other->size);
	into->rule = into->rule == other->rule ? into->rule : EXTREME_UNKNOWN;
	if (into->mentions.count != other->mentions.count)
		into->mentions.count = 0;
	if (!have_same_terms(into, other))
		into->terms.count = 0;
}

void edit_facts_merge(struct edit_facts *into, const struct edit_facts *other)
{
	const char *obstacle = into->texts[TEXT_OBSTACLE] ?: other->texts[TEXT_OBSTACLE];
	into->hazards |= other->hazards;
	size_t kept = 0;
	vec_each(copy, &into->copies)
		if (has_same_copy(other, copy))
			into->copies.items[kept++] = *copy;
	into->copies.count = kept;
	into->downward = if_same(into->downward, other->downward);
	into->inner_loop = into->inner_loop == other->inner_loop ? into->inner_loop : 0;
	for (size_t at = 0; at < LOOP_TEXTS; at++)
		into->texts[at] = if_same(into->texts[at], other->texts[at]);
	into->texts[TEXT_OBSTACLE] = obstacle;
	if (into->order.size != other->order.size ||
	    (into->order.size && memcmp(into->order.bytes, other->order.bytes, into->order.size) != 0))
		into->order = (struct packed_facts){ 0 };
	if (into->folding.begin != other->folding.begin || into->folding.end != other->folding.end)
		into->folding = (struct text_range){ 0 };
	vec_each(object, &into->objects)
		merge_object(object, edit_object_named(other, object->name)
		                             ?: &(struct edit_object){ .hazards = OBJECT_UNNAMEABLE });
}

void edit_facts_free(struct edit_facts *facts)
{
	vec_each(object, &facts->objects) {
		vec_free(&object->mentions);
		vec_free(&object->terms);
		vec_free(&object->atomics);
		vec_free(&object->scatter.folds);
	}
	vec_free(&facts->objects);
	vec_free(&facts->copies);
}

void packed_facts_encode(byte_buffer *out, struct packed_facts packed)
{
	append_number(out, packed.size);
	for (size_t at = 0; at < packed.size; at++)
		vec_push(out, packed.bytes[at]);
}

struct packed_facts packed_facts_decode(struct byte_reader *in)
{
	uint64_t size = get_number(in);
	if (size > (uint64_t)(in->end - in->at))
		size = reader_fail(in);
	in->at += size;
	return (struct packed_facts){ size ? in->at - size : NULL, size };
}
