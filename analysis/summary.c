#include "analysis/summary.h"

#include <stddef.h>

enum { VERSION = 4 }; // rises when a sum changes its meaning, or the history that goes with the sums

// The sums are structs of 64-bit counts, and are saved word by word.
enum { FLOW_SUMS = sizeof(struct flow) - offsetof(struct flow, accesses) };

static void append_words(byte_buffer *out, const void *words, size_t size)
{
	for (size_t at = 0; at < size / sizeof(uint64_t); at++)
		append_number(out, ((const uint64_t *)words)[at]);
}

static void get_words(struct byte_reader *in, void *words, size_t size)
{
	for (size_t at = 0; at < size / sizeof(uint64_t); at++)
		((uint64_t *)words)[at] = get_number(in);
}

static void append_heading(byte_buffer *out, const struct thresholds *thresholds)
{
	static const uint64_t layout[] = { VERSION,
		                           sizeof(struct object_finding),
		                           sizeof(struct phase_finding),
		                           sizeof(struct line_finding),
		                           sizeof(struct picture),
		                           sizeof(struct flow) };
	byte_buffer heading = { 0 };
	append_words(&heading, layout, sizeof(layout));
	for (size_t at = 0; at < THRESHOLD_KINDS; at++)
		append_real(&heading, thresholds->of[at]);
	append_number(out, heading.count);
	vec_each(byte, &heading)
		vec_push(out, *byte);
	vec_free(&heading);
}

bool summary_suits(struct byte_reader in, const struct thresholds *thresholds)
{
	byte_buffer heading = { 0 };
	append_heading(&heading, thresholds);
	bool suits =
		heading.count <= (size_t)(in.end - in.at) && memcmp(in.at, heading.items, heading.count) == 0;
	vec_free(&heading);
	return suits;
}

static void append_object(byte_buffer *out, const struct object_finding *object)
{
	const uint64_t counts[] = { object->about.id,       object->about.length_is_bound,
		                    object->length,         object->instances,
		                    object->reads,          object->writes,
		                    object->picture->clock, object->picture->shift };
	append_words(out, counts, sizeof(counts));
	append_words(out, object->picture->cells, sizeof(object->picture->cells));
	append_words(out, &object->work, sizeof(object->work));
	append_words(out, &object->reallocations, sizeof(object->reallocations));
	append_number(out, object->phases.count);
	vec_each(phase, &object->phases) {
		append_number(out, phase->kind);
		append_number(out, phase->strict);
		append_place(out, &phase->place);
		append_string(out, phase->via);
		append_words(out, &phase->all, sizeof(phase->all));
		append_words(out, &phase->long_ones, sizeof(phase->long_ones));
	}
	append_number(out, object->lines.count);
	vec_each(line, &object->lines) {
		append_place(out, &line->place);
		append_words(out, &line->work, sizeof(line->work));
		append_words(out, line->in_phases, sizeof(line->in_phases));
		append_number(out, line->is_search);
		append_number(out, line->is_fill);
		append_number(out, line->use);
	}
}

void summary_encode(byte_buffer *out, const struct findings *findings, const struct site_traffic *traffic,
                    const struct thresholds *thresholds)
{
	append_heading(out, thresholds);
	append_number(out, findings->accesses);
	append_number(out, findings->objects.count);
	vec_each(object, &findings->objects)
		append_object(out, object);
	vec_each(footprint, &traffic->footprints)
		append_number(out, footprint->peak);
	append_number(out, traffic->flows.count);
	vec_each(flow, &traffic->flows) {
		append_number(out, flow->site);
		append_number(out, flow->object);
		append_words(out, &flow->accesses, FLOW_SUMS);
	}
}

static struct source_place get_kept_place(struct byte_reader *in, struct catalog *catalog)
{
	struct source_place place;
	get_place(in, &place);
	return catalog_place(catalog, place);
}

static void get_parts(struct byte_reader *in, struct catalog *catalog, struct object_finding *object)
{
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		struct phase_finding phase = { .kind = get_up_to(in, PHASE_KINDS - 1) };
		phase.strict = get_up_to(in, 1);
		phase.place = get_kept_place(in, catalog);
		phase.via = catalog_string(catalog, get_string(in));
		get_words(in, &phase.all, sizeof(phase.all));
		get_words(in, &phase.long_ones, sizeof(phase.long_ones));
		if (phase.all.repeats)
			vec_push(&object->phases, phase);
	}
	for (uint64_t left = get_number(in); left && !in->bad; left--) {
		struct line_finding line = { .place = get_kept_place(in, catalog) };
		get_words(in, &line.work, sizeof(line.work));
		get_words(in, line.in_phases, sizeof(line.in_phases));
		line.is_search = get_up_to(in, 1);
		line.is_fill = get_up_to(in, 1);
		line.use = get_up_to(in, USE_OPERAND);
		vec_push(&object->lines, line);
	}
}

static void get_object(struct byte_reader *in, struct catalog *catalog, struct findings *findings)
{
	enum { MOST_SHIFT = 56 };
	uint64_t id = get_number(in);
	if (id >= catalog->objects.count) {
		reader_fail(in);
		return;
	}
	struct history *history = catalog->objects.items[id];
	struct object_finding *object =
		vec_push(&findings->objects,
	                 (struct object_finding){ .about = history->about, .picture = &history->picture });
	object->about.length_is_bound = get_up_to(in, 1);
	object->length = get_number(in) ?: 1;
	object->instances = get_number(in) ?: 1;
	object->reads = get_number(in);
	object->writes = get_number(in);
	history->picture.clock = get_number(in);
	history->picture.shift = get_up_to(in, MOST_SHIFT);
	get_words(in, history->picture.cells, sizeof(history->picture.cells));
	get_words(in, &object->work, sizeof(object->work));
	get_words(in, &object->reallocations, sizeof(object->reallocations));
	get_parts(in, catalog, object);
}

bool summary_decode(struct byte_reader in, struct catalog *catalog, struct findings *findings,
                    struct site_traffic *traffic)
{
	uint64_t heading = get_number(&in);
	in.at += ph_min(heading, (uint64_t)(in.end - in.at));
	findings->accesses = get_number(&in);
	for (uint64_t left = get_number(&in); left && !in.bad; left--)
		get_object(&in, catalog, findings);
	vec_each(footprint, &traffic->footprints)
		footprint->peak = get_number(&in);
	for (uint64_t left = get_number(&in); left && !in.bad; left--) {
		struct flow flow = { .site = get_u32(&in) };
		flow.object = get_u32(&in);
		get_words(&in, &flow.accesses, FLOW_SUMS);
		if (flow.site >= catalog->sites.count || flow.object >= traffic->footprints.count ||
		    (flow.strided && !flow.stride))
			return false;
		vec_push(&traffic->flows, flow);
	}
	return !in.bad;
}
