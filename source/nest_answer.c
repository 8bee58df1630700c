#include "source/nest_answer.h"

#include <string.h>

char *nest_sizes_text(const nest_sizes *sizes)
{
	static const char *const origins[] = { "", "", " (as run)", " (a guess)" };
	char *text = ph_strdup("");
	vec_each(size, sizes) {
		char *longer = ph_format("%s%s%s = %.0f%s", text, *text ? ", " : "", size->name, size->value,
		                         origins[size->origin]);
		free(text);
		text = longer;
	}
	return text;
}

char *nest_assumptions_text(const struct nest_variant *variant)
{
	char *text = NULL;
	vec_each(doubt, &variant->doubts) {
		bool is_new = doubt->kind != NEST_DOUBT_THREADS;
		for (const struct nest_doubt *earlier = variant->doubts.items; earlier < doubt; earlier++)
			is_new &= strcmp(earlier->assumption, doubt->assumption) != 0;
		if (!is_new)
			continue;
		char *longer = ph_format("%s%s%s", text ?: "", text ? "; " : "", doubt->assumption);
		free(text);
		text = longer;
	}
	return text;
}

static void sizes_encode(byte_buffer *out, const nest_sizes *sizes)
{
	append_number(out, sizes->count);
	vec_each(size, sizes) {
		append_string(out, size->name);
		append_real(out, size->value);
		append_number(out, size->origin);
	}
}

static void sizes_decode(struct byte_reader *in, nest_sizes *ret)
{
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		struct nest_size *size = vec_push(ret, (struct nest_size){ .name = get_string(in) ?: "" });
		size->value = get_real(in);
		size->origin = get_up_to(in, SIZE_GUESSED);
	}
}

void nest_question_encode(byte_buffer *out, const struct nest_question *question)
{
	append_number(out, question->place);
	append_string(out, question->steps);
	append_number(out, question->reassociates);
	append_number(out, question->is_for_plan);
	append_number(out, question->operations);
	sizes_encode(out, &question->sizes);
	append_number(out, question->loops.count);
	vec_each(loop, &question->loops) {
		append_number(out, loop->line);
		append_string(out, loop->name);
		append_number(out, loop->longest);
		append_number(out, loop->is_dependent);
		append_number(out, loop->mean);
		append_number(out, loop->cycles);
	}
}

bool nest_question_decode(struct byte_reader *in, struct nest_question *ret)
{
	*ret = (struct nest_question){ .place = get_u32(in) };
	ret->steps = get_string(in) ?: "";
	ret->reassociates = get_number(in);
	ret->is_for_plan = get_number(in);
	ret->operations = get_number(in);
	sizes_decode(in, &ret->sizes);
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		struct traced_loop *loop = vec_push(&ret->loops, (struct traced_loop){ .line = get_u32(in) });
		loop->name = get_string(in);
		loop->longest = get_number(in);
		loop->is_dependent = get_number(in);
		loop->mean = get_number(in);
		loop->cycles = get_number(in);
	}
	return !in->bad;
}

void nest_question_free(struct nest_question *question)
{
	vec_free(&question->sizes);
	vec_free(&question->loops);
}

bool variant_has_doubt(const struct nest_variant *variant, struct nest_doubt doubt)
{
	vec_each(known, &variant->doubts)
		if (known->kind == doubt.kind && known->line == doubt.line &&
		    known->other_line == doubt.other_line && strcmp(known->assumption, doubt.assumption) == 0)
			return true;
	return false;
}

void variant_add_doubt(struct nest_variant *variant, struct nest_doubt doubt)
{
	if (!variant_has_doubt(variant, doubt))
		vec_push(&variant->doubts, doubt);
}

static void variant_encode(byte_buffer *out, const struct nest_variant *variant)
{
	append_string(out, variant->steps);
	append_string(out, variant->choice);
	append_string(out, variant->threaded);
	append_string(out, variant->refusal);
	append_number(out, variant->is_illegal);
	append_number(out, variant->is_proved);
	append_number(out, variant->doubts.count);
	vec_each(doubt, &variant->doubts) {
		append_number(out, doubt->kind);
		append_number(out, doubt->line);
		append_number(out, doubt->other_line);
		append_string(out, doubt->assumption);
	}
	append_real(out, variant->cycles);
	append_real(out, variant->serial_cycles);
	append_number(out, variant->edit.start);
	append_number(out, variant->edit.end);
	append_string(out, variant->edit.lines);
}

static struct nest_variant variant_decode(struct byte_reader *in)
{
	struct nest_variant variant = { .steps = get_string(in) ?: "" };
	variant.choice = get_string(in);
	variant.threaded = get_string(in);
	variant.refusal = get_string(in);
	variant.is_illegal = get_number(in);
	variant.is_proved = get_number(in);
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		struct nest_doubt *doubt = vec_push(
			&variant.doubts, (struct nest_doubt){ .kind = get_up_to(in, NEST_DOUBT_THREADS) });
		doubt->line = get_u32(in);
		doubt->other_line = get_u32(in);
		doubt->assumption = get_string(in) ?: "";
	}
	variant.cycles = get_real(in);
	variant.serial_cycles = get_real(in);
	variant.edit.start = get_number(in);
	variant.edit.end = get_number(in);
	variant.edit.lines = get_string(in);
	return variant;
}

void nest_answer_encode(byte_buffer *out, const struct nest_answer *answer)
{
	append_string(out, answer->failure);
	append_number(out, answer->digest);
	sizes_encode(out, &answer->sizes);
	append_real(out, answer->cycles);
	append_number(out, answer->variants.count);
	vec_each(variant, &answer->variants)
		variant_encode(out, variant);
}

bool nest_answer_decode(struct byte_reader *in, struct nest_answer *ret)
{
	*ret = (struct nest_answer){ .failure = get_string(in) };
	ret->digest = get_number(in);
	sizes_decode(in, &ret->sizes);
	ret->cycles = get_real(in);
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&ret->variants, variant_decode(in));
	return !in->bad && (ret->failure || ret->variants.count);
}

void nest_answer_free(struct nest_answer *answer)
{
	vec_each(variant, &answer->variants)
		vec_free(&variant->doubts);
	vec_free(&answer->variants);
	vec_free(&answer->sizes);
}
