// The samples number iterations, but a transformation matches them by their counters. The header says how.
#include "analysis/whatif/recording.h"

static struct source_text *text_of(struct recording *recording, const struct loop_finding *finding)
{
	vec_each(facts, &recording->facts)
		if (facts->finding->about.path == finding->about.path)
			return facts->text;
	struct source_text *text = *vec_push(&recording->texts, ph_new(struct source_text));
	source_text_of_loop(finding, text);
	return text;
}

static bool follows_counter(const struct recording *recording, struct text_span span, const uint32_t *around,
                            unsigned depth)
{
	for (unsigned at = 0; at < depth; at++) {
		const char *counter = recording->facts.items[around[at]].header.counter;
		if (counter && span_mentions(span, counter))
			return true;
	}
	return false;
}

uint32_t loop_forwards(const struct recording *recording, const struct loop_finding *finding)
{
	const struct loop_findings *findings = recording->findings;
	uint32_t flags = 0;
	vec_each(each, &recording->samples->forwardings)
		if (each->loop < findings->indices.count &&
		    findings->indices.items[each->loop] == finding->about.id)
			flags |= each->flags;
	return flags;
}

uint32_t facts_for(struct recording *recording, const struct loop_finding *finding, const uint32_t *around,
                   unsigned depth)
{
	const struct loop_facts *known = recording_facts(recording, finding);
	if (known)
		return known - recording->facts.items;
	struct loop_facts facts = { finding, .text = text_of(recording, finding),
		                    .forwards = loop_forwards(recording, finding) };
	const struct loop_header *header = &facts.header;
	facts.header = loop_header_scan(facts.text, finding);
	if (follows_counter(recording, header->start, around, depth)) {
		facts.ends_alike = header->step && !follows_counter(recording, header->bound, around, depth);
		facts.start_varies = !facts.ends_alike;
	}
	struct order_loop loop = { .finding = finding,
		                   .end_line = UINT32_MAX,
		                   .first = header->first,
		                   .step = header->start_is_number ? header->step : 0 };
	facts.loop = order_add_loop(&recording->order, loop,
	                            ph_strdup(header->counter) ?: ph_format("%u", finding->about.place.line));
	vec_push(&recording->facts, facts);
	return recording->facts.count - 1;
}
