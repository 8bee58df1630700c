#include "report/text/pattern.h"

static int by_accesses(const void *left, const void *right)
{
	const struct pattern_part *a = left, *b = right;
	if (a->accesses != b->accesses)
		return a->accesses < b->accesses ? 1 : -1;
	return (a->order > b->order) - (a->order < b->order);
}

static void add_part(struct pattern *pattern, struct pattern_part part)
{
	if (!part.repeats)
		return;
	part.order = pattern->parts.count;
	// The accesses of a hand-written sort are in its phases too.
	pattern->unexplained -= ph_min(part.accesses, pattern->unexplained);
	vec_push(&pattern->parts, part);
}

static void add_phase(struct pattern *pattern, const struct object_finding *object,
                      const struct phase_finding *phase)
{
	const struct phase_totals *totals = phase_telling_totals(object, phase);
	enum action action = phase_action(phase->kind);
	uint64_t accesses = phase_is_linear(phase->kind)
	                            ? totals->accesses
	                            : object_edit_accesses(object, action, totals->accesses);
	add_part(pattern, (struct pattern_part){ phase, totals, action, &phase->place, totals->repeats,
	                                         .accesses = accesses });
}

static void add_operations(struct pattern *pattern, const struct line_finding *line)
{
	static const enum action shown[] = { ACTION_SEARCH, ACTION_SORT, ACTION_REVERSE, ACTION_CLEAR };
	for (size_t at = 0; at < ARRAY_LENGTH(shown); at++) {
		struct amount amount = line->work.actions[shown[at]];
		// A hand-written search is there already, as read phases, and a memset as a write phase.
		if (shown[at] == ACTION_SEARCH ? !line->is_search : !line->is_fill)
			add_part(pattern, (struct pattern_part){ .action = shown[at],
			                                         .place = &line->place,
			                                         .repeats = amount.times,
			                                         .accesses = amount.accesses });
	}
}

struct pattern pattern_of(const struct object_finding *object)
{
	struct pattern pattern = { .unexplained = object_accesses(object) - object->work.upkeep };
	vec_each(phase, &object->phases)
		add_phase(&pattern, object, phase);
	vec_each(line, &object->lines)
		add_operations(&pattern, line);
	vec_sort(&pattern.parts, by_accesses);
	return pattern;
}

void pattern_deinit(struct pattern *pattern)
{
	vec_free(&pattern->parts);
}
