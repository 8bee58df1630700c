// A reading as bytes, for the way from its process to the one that compares them.
#include "source/config/reading.h"

static void alternative_encode(byte_buffer *out, const struct alternative *alternative)
{
	append_number(out, alternative->is_number);
	append_number(out, alternative->is_suspect);
	append_number(out, alternative->id);
	append_number(out, alternative->settings.count);
	vec_each(setting, &alternative->settings) {
		append_string(out, setting->name);
		append_string(out, setting->value);
		append_number(out, setting->is_open);
	}
	append_number(out, alternative->matters.count);
	vec_each(flag, &alternative->matters)
		append_number(out, *flag);
}

static struct alternative alternative_decode(struct byte_reader *in)
{
	struct alternative alternative = { .is_number = get_number(in) };
	alternative.is_suspect = get_number(in);
	alternative.id = get_number(in);
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		const char *name = get_string(in), *value = get_string(in);
		vec_push(&alternative.settings, (struct setting){ name, value, get_number(in) });
	}
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&alternative.matters, get_number(in));
	return alternative;
}

void facts_encode(byte_buffer *out, const struct loop_source *facts)
{
	byte_buffer packet = { 0 };
	if (facts)
		loop_source_encode(&packet, facts);
	append_number(out, packet.count);
	vec_each(byte, &packet)
		vec_push(out, *byte);
	vec_free(&packet);
}

struct loop_source *facts_decode(struct byte_reader *in)
{
	uint64_t size = get_number(in);
	size = size <= (size_t)(in->end - in->at) ? size : reader_fail(in);
	struct byte_reader packet = { .at = in->at, .end = in->at + size };
	struct loop_source *facts = size ? keep_new(struct loop_source) : NULL;
	in->at += size;
	if (facts && (get_number(&packet) != LOOP_PACKET_SOURCE || !loop_source_decode(&packet, facts)))
		*facts = (struct loop_source){ .unread = "phtrace-source gave no answer" };
	return facts;
}

static void place_encode(byte_buffer *out, const struct loop_place *place, const struct loop_source *facts)
{
	append_string(out, place->path);
	append_number(out, place->line);
	append_number(out, place->column);
	facts_encode(out, facts);
}

static void place_decode(struct byte_reader *in, struct reading *reading)
{
	struct loop_place *place = vec_push(&reading->places, (struct loop_place){ .path = get_string(in) });
	place->line = get_u32(in);
	place->column = get_u32(in);
	vec_push(&reading->facts, facts_decode(in));
}

void reading_encode(byte_buffer *out, const struct reading *reading)
{
	append_string(out, reading->failure);
	append_number(out, reading->mismatch.unexplained);
	append_number(out, reading->mismatch.errors);
	append_number(out, reading->mismatch.uncompiled);
	append_number(out, reading->is_contradicted);
	append_number(out, reading->text_size);
	append_number(out, reading->sizes.count);
	vec_each(size, &reading->sizes)
		append_number(out, *size);
	append_number(out, reading->found_flags.count);
	vec_each(flag, &reading->found_flags)
		append_string(out, *flag);
	append_number(out, reading->alternatives.count);
	vec_each(alternative, &reading->alternatives)
		alternative_encode(out, alternative);
	append_number(out, reading->places.count);
	for (size_t at = 0; at < reading->places.count; at++)
		place_encode(out, &reading->places.items[at], reading->facts.items[at]);
	for (const uint8_t *byte = reading->errand.at; byte < reading->errand.end; byte++)
		vec_push(out, *byte);
}

bool reading_decode(struct byte_reader *in, struct reading *ret)
{
	*ret = (struct reading){ .failure = get_string(in) };
	ret->mismatch.unexplained = get_number(in);
	ret->mismatch.errors = get_number(in);
	ret->mismatch.uncompiled = get_number(in);
	ret->is_contradicted = get_number(in);
	ret->text_size = get_number(in);
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&ret->sizes, get_number(in));
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&ret->found_flags, get_string(in));
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		vec_push(&ret->alternatives, alternative_decode(in));
	for (uint64_t left = get_number(in); left && !in->bad; left--)
		place_decode(in, ret);
	ret->errand = *in;
	return !in->bad;
}
